"""The page's requests."""

import io
import mimetypes
import re
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, jsonify, redirect, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from arborvec import exporters
from arborvec.api import changes, concepts, exchange
from arborvec.api.browser import browse
from arborvec.api.search import search as by_meaning
from arborvec.errors import ArborvecError, DatabaseError, InputError, StateError
from arborvec.exporters import FORMATS
from arborvec.loader.core.keys import Key
from arborvec.loader.curation.newcomers import is_learnt
from arborvec.review_page import actions, queues, rows, views
from arborvec.review_page.fields import Fields
from arborvec.review_page.findings import PlacerCache
from arborvec.review_page.guard import guard
from arborvec.review_page.mirror import Mirror
from arborvec.review_page.views import Json

_MOST_BYTES = 16_000_000
_MOST_ROWS = 5_000
_MATCHES = 30
_MEANT = 8
_QUEUES = ("newcomers", "duplicates", "misplaced", "names")


def create_app(
    mirror: Mirror, placers: PlacerCache, secret: str, reconnect: Callable[[], None]
) -> Flask:
    # Windows' registry may call scripts plain text, and a browser runs no module of that type.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__, static_url_path=f"/{secret}/static")
    app.config["MAX_CONTENT_LENGTH"] = _MOST_BYTES
    guard(app, secret)
    app.add_url_rule(f"/{secret}/", "page", lambda: app.send_static_file("index.html"))

    @app.get(f"/{secret}/static/tree_view.<any(js, css):suffix>")
    def shared_with_the_export(suffix: str) -> ResponseReturnValue:
        return send_file(Path(exporters.__file__).with_name(f"tree_view.{suffix}"))

    for routes in (_tree_routes(mirror), _review_routes(mirror, placers)):
        app.register_blueprint(routes, url_prefix=f"/{secret}/api")

    @app.errorhandler(ArborvecError)
    def explain(error: ArborvecError) -> ResponseReturnValue:
        if isinstance(error, DatabaseError):
            reconnect()
        status = {InputError: 400, StateError: 409}.get(type(error), 503)
        return {"error": str(error), "cause": type(error).__name__}, status

    @app.errorhandler(HTTPException)
    def explain_plainly(error: HTTPException) -> ResponseReturnValue:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(Exception)
    def apologise(error: Exception) -> ResponseReturnValue:
        traceback.print_exception(error)
        return {"error": "That failed. The terminal of `arborvec review` has the cause."}, 500

    return app


def _body() -> Json:
    if not isinstance(body := request.get_json(), dict):
        raise InputError("The request is not a JSON object. Reload the page.")
    return body


def _tree_routes(mirror: Mirror) -> Blueprint:
    routes = Blueprint("tree", __name__)

    @routes.post("/rows")
    def shown_rows() -> Json:
        asked = Fields(_body())
        wanted = range(asked["first"], asked["first"] + min(asked["count"], _MOST_ROWS))
        with mirror.current():
            return rows.window(mirror.outline, set(asked["keys"]), wanted, asked["key"])

    @routes.post("/selection")
    def selection() -> list[Json]:
        with mirror.current():
            return rows.selection(mirror.outline, Fields(_body())["keys"])

    @routes.get("/ancestors")
    def ancestors() -> list[str]:
        with mirror.current():
            return list(mirror.outline.ancestors(request.args["key"]))

    @routes.get("/node")
    def node() -> Json:
        key = request.args["key"]
        with mirror.current():
            if key not in mirror.outline.entities:
                return {"node": None}
            concept = concepts.concept(Key(key), mirror.name, db=mirror.db)
            found = views.details(mirror.outline, concept)
        predicted = mirror.db.read("queries/hypernyms", tree=mirror.name, name=key)
        return {"node": found | {"hypernyms": predicted}}

    @routes.get("/search")
    def search() -> list[Json]:
        asked = request.args
        with mirror.current():
            if asked["text"].strip() or "near" not in asked:
                first = "parents" in asked
                return views.matches(mirror.outline, asked["text"], _MATCHES, parents_first=first)
            return views.nearby(mirror.outline, asked["near"], asked.getlist("recent"), _MATCHES)

    @routes.get("/history")
    def history() -> list[Json]:
        entity = Key(key) if (key := request.args.get("key")) else None
        return list(changes.history(mirror.name, entity=entity, db=mirror.db))

    @routes.get("/browser")
    def browser() -> ResponseReturnValue:
        return redirect(browse(Key(request.args["key"]), mirror.name, db=mirror.db).url)

    @routes.get("/export")
    def export() -> ResponseReturnValue:
        kind, under = request.args["format"], request.args.get("under")
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "tree" + FORMATS.get(kind, ""))
            exchange.export(
                out, mirror.name, format=kind, under=Key(under) if under else None, db=mirror.db
            )
            content = io.BytesIO(out.read_bytes())
        with mirror.current():
            top = mirror.outline.entities.get(under or "")
        name = _file_name(mirror.name, top and top.name, kind)
        return send_file(content, as_attachment=True, download_name=name)

    return routes


def _file_name(tree: str, top: str | None, kind: str) -> str:
    """It names the subtree, and a format that its suffix does not tell."""
    is_shared = list(FORMATS.values()).count(FORMATS[kind]) > 1 and FORMATS[kind] != f".{kind}"
    parts = filter(None, [tree, top and top[:60], kind if is_shared else None])
    return re.sub(r"\W+", "-", " ".join(parts)).strip("-") + FORMATS[kind]


def _review_routes(mirror: Mirror, placers: PlacerCache) -> Blueprint:
    routes = Blueprint("review", __name__)

    def items(kind: str) -> list[queues.Item]:
        outline, apart = mirror.outline, mirror.record.apart
        found = placers.findings[kind].found if kind in placers.findings else []
        if kind == "newcomers":
            return queues.newcomers(outline, apart, placers.later)
        if kind == "duplicates":
            return queues.duplicates(outline, found, apart)
        if kind == "names":
            return queues.doubtful_names(outline) if mirror.record.categories else []
        return queues.misplaced(outline, found)

    @routes.get("/state")
    def state() -> Json:
        with mirror.current():
            record, findings = mirror.record, dict(placers.findings)
            placers.later.follow()
            done = [kind for kind, each in findings.items() if not each.running]
            return {
                "tree": record.name,
                "revision": record.revision,
                "entities": len(mirror.outline.entities),
                "counts": {"newcomers": len(mirror.outline.waiting)}
                | {kind: len(items(kind)) for kind in [*done, "names"]},
                "looking": [kind for kind in findings if kind not in done],
                "ranking": placers.later.running,
                "ranked": placers.later.round,
                "latest": mirror.latest,
                "undone": mirror.undone,
                "language": mirror.outline.language,
                "languages": sorted(+mirror.outline.languages),
                "warm": placers.is_warm,
                "takes_terms": bool(record.encoder or not record.width),
                "has_kinds": bool(record.categories),
                "calibrated": bool(record.guide) or is_learnt(record),
                "formats": list(FORMATS.items()),
            }

    @routes.get(f"/queue/<any{_QUEUES}:kind>")
    def queue(kind: str) -> Json:
        is_searched_for = kind in ("duplicates", "misplaced")
        if is_searched_for and (kind not in placers.findings or "again" in request.args):
            placers.look_for(kind)
        findings = placers.findings.get(kind)
        running = bool(findings and findings.running)
        with mirror.current():
            found, limit = items(kind), request.args.get("limit", 100, type=int)
            # The item in hand stays, although a rejection may have sent it far down the queue.
            held = [item for item in found[limit:] if item.id == request.args.get("with")]
            return {
                "total": len(found),
                "items": [queues.shown(mirror.outline, item) for item in found[:limit] + held],
                "looking": running,
                "error": findings and findings.error,
            }

    @routes.get("/search-by-meaning")
    def search_by_meaning() -> ResponseReturnValue:
        """Null while the tree's vectors are being made, which a search would do a second time."""
        # A tree of the user's own vectors has nothing to read a text with.
        if mirror.record.width and not mirror.record.encoder:
            return []
        if placers.is_learning:
            return jsonify(None)
        found = by_meaning(request.args["text"], mirror.name, top=_MEANT, db=mirror.db)
        with mirror.current():
            keys = [row["key"] for row in found if row["key"] in mirror.outline.entities]
            return [views.placed(mirror.outline, key) | {"by": "meaning"} for key in keys]

    @routes.get("/best-parents")
    def best_parents() -> Json:
        with mirror.current():
            return queues.best_parents(mirror.outline, items("newcomers"))

    @routes.post("/do/<action>")
    def do(action: str) -> dict[str, Any]:
        with mirror.current():
            before = mirror.latest
        result = actions.perform(action, _body(), mirror, placers)
        try:
            now = state()
        except ArborvecError:
            # The change is saved, and must not be reported as failed.
            return {"result": result, "state": None, "entry": None}
        is_new = action != "undo" and now["latest"] != before
        return {"result": result, "state": now, "entry": now["latest"] if is_new else None}

    return routes

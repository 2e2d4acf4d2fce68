"""Looking at a tree: in the terminal, and in Neo4j Browser."""

import json
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from arborvec import settings
from arborvec.api.connection import opened
from arborvec.cypher import statements
from arborvec.cypher.database import Database, Row
from arborvec.errors import InputError
from arborvec.loader.core.keys import Reference
from arborvec.loader.core.siblings import sibling_key
from arborvec.loader.store import access
from arborvec.loader.store.lookup import find_entity
from arborvec.loader.store.records import TreeRecord
from arborvec.output import printable, replacing
from arborvec.server.local import LocalServer

_ANCESTORS_SHOWN = 30


@dataclass(frozen=True)
class BrowserLink:
    url: str
    query: str
    # Drop these two files on Browser's window, once.
    style: Path
    favourites: Path
    password_file: str | None


def show(
    entity: Reference = "", tree: str | None = None, *, limit: int = 25, db: Database | None = None
) -> str:
    """A drawing of `entity` (default: the root) with its ancestors and `limit` of its children.

    print(arborvec.show("banana", "demo"))
    """
    with opened(db) as db, access.reading(db, tree) as record:
        found = _find_or_offer(db, record, entity)
        asked = {"tree": record.name, "name": found["key"]}
        above = [row["name"] for row in db.read("queries/ancestors", **asked)]
        (near,) = db.read(
            "tree/around", tree=record.name, key=found["key"], limit=max(0, limit) + 1
        )
    if len(above) > _ANCESTORS_SHOWN:
        above[_ANCESTORS_SHOWN - 2 : -1] = [f"({len(above) - _ANCESTORS_SHOWN + 1:,} more levels)"]
    path = [*reversed(above), f"{found['name']}  ◀{_also_under(near['further_parents'])}"]
    lines = [path[0]] + ["   " * level + f"└─ {name}" for level, name in enumerate(path[1:])]
    children = sorted(
        near["children"],
        key=lambda row: sibling_key(row["key"], row["name"], row["is_category"], row["rank"]),
    )
    labels = list(map(_child_label, children[: max(0, limit) + 1]))
    if len(labels) > limit:
        labels[-1] = "(more: raise --limit)"
    for place, label in enumerate(labels, 1):
        lines.append("   " * len(above) + ("└─ " if place == len(labels) else "├─ ") + label)
    return "\n".join(map(printable, lines))


def _child_label(child: Row) -> str:
    length = "" if child["distance"] is None else f"  {child['distance']:.3f}"
    return f"{child['name']}{length}{_also_under(sorted(child['other_parents']))}"


def _also_under(names: list[str]) -> str:
    return f"  (also under {'; '.join(names)})" if names else ""


def _find_or_offer(db: Database, tree: TreeRecord, entity: Reference) -> Row:
    """The entity. If no entity has that name, the error offers those nearest in meaning."""
    try:
        return find_entity(db, tree, entity)
    except InputError as error:
        # Only this needs the search, which takes a while to import.
        from arborvec.loader.curation.searching import names_by_meaning

        is_unknown = isinstance(entity, str) and str(error).startswith("The tree has no entity")
        if not is_unknown or not (near := names_by_meaning(db, tree, str(entity))):
            raise
        raise InputError(f"{error} Nearest in meaning: {', '.join(map(repr, near))}.") from None


def browse(
    entity: Reference | None = None, tree: str | None = None, *, db: Database | None = None
) -> BrowserLink:
    """A link that opens Neo4j Browser on `entity` of `tree`, and the files that style it.

    print(arborvec.browse("banana", "demo").url)
    """
    with opened(db) as db, access.reading(db, tree) as record:
        key = find_entity(db, record, entity or "")["key"]
        address = db.address or "bolt://localhost:7687"
    template = statements.statement("browser/around").text.rpartition("\n// ")[2].partition("\n")[2]
    before, between, after = template.replace("$key", "$tree").strip().split("$tree")
    query = f"{before}{_literal(record.name)}{between}{_literal(key)}{after}"
    local, server = LocalServer().status(), urlsplit(address)
    if local and local.uri != address:
        local = None
    page = local.browser if local else f"http://{server.netloc.rsplit(':', 1)[0]}:7474/browser/"
    dbms = f"{server.scheme}://neo4j@{server.netloc}"
    url = f"{page}?dbms={quote(dbms, safe='')}&cmd=edit&arg={quote(query, safe='')}"
    return BrowserLink(url, query, *_browser_files(), local.password_file if local else None)


def _literal(text: str) -> str:
    """A Cypher string. Browser cuts a query short at & or #, so those are escaped too."""
    escaped = json.dumps(text, ensure_ascii=False)
    return escaped.translate({ord(mark): f"\\u{ord(mark):04x}" for mark in "&#%+;"})


def _browser_files() -> tuple[Path, Path]:
    folder = settings.home() / "browser"
    folder.mkdir(parents=True, exist_ok=True)
    style, favourites = folder / "arborvec.grass", folder / "arborvec-queries.zip"
    shutil.copyfile(statements.FOLDER / "browser.grass", style)
    with replacing(favourites) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, stored in statements.stored_queries().items():
            # Browser names a favourite after its first comment.
            archive.writestr(f"arborvec/{name}.cypher", f"// {name}\n{stored.text}")
    return style, favourites

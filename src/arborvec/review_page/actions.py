"""What the page can change. Each action is one call of a public function."""

import csv
import tempfile
from pathlib import Path
from typing import Any

from arborvec.api import cards, changes, edits, newcomers
from arborvec.errors import InputError, StateError
from arborvec.loader.core.keys import Key
from arborvec.loader.core.terms import Terms
from arborvec.loader.placement import kinds
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.placement.placer import ITEM
from arborvec.loader.readers.files import check_text
from arborvec.loader.store.nodes import decision_of
from arborvec.review_page.fields import Fields
from arborvec.review_page.findings import PlacerCache
from arborvec.review_page.mirror import Mirror
from arborvec.review_page.pasted import Paste
from arborvec.review_page.views import Json

# Pasted terms wait for review, whatever their score.
_CERTAIN = 1.0


def perform(action: str, body: Json, mirror: Mirror, placers: PlacerCache) -> Any:
    given = Fields({"expect": {}, "keep_alias": False} | body)
    check_text("The request", list(given["expect"]))
    try:
        return _call(action, given, mirror, placers)
    except StateError:
        mirror.doubt(given["expect"])
        raise


def _call(action: str, given: Fields, mirror: Mirror, placers: PlacerCache) -> Any:
    where: Json = {"tree": mirror.name, "db": mirror.db}
    unchanged: Json = where | {"expect": given["expect"]}

    def keys() -> list[Key]:
        return list(map(Key, given["keys"]))

    def placer_for(keys: list[str], kind: str | None = None) -> LearntPlacer | None:
        """The placer, if any of these waits."""
        with mirror.current():
            nodes = list(filter(None, map(mirror.outline.waiting.get, keys)))
        are_items = kind == ITEM if kind else not all(decision_of(n).is_category for n in nodes)
        return placers.placer(for_items=are_items) if nodes else None

    match action:
        case "move":
            return edits.move(keys(), Key(given["under"]), **unchanged)
        case "rename":
            keep = given["keep_alias"]
            return edits.rename(Key(given["key"]), given["name"], keep_alias=keep, **unchanged)
        case "edit":
            placer = placer_for([given["key"]])
            return edits.edit(Key(given["key"]), **_edited(given), placer=placer, **unchanged)
        case "correct":
            wording = given["key"], given["name"], given["definition"]
            return cards.correct(*wording, placer=placer_for([given["key"]]), **where)
        case "merge":
            return edits.merge(Key(given["key"]), Key(given["other"]), **unchanged)
        case "remove":
            return edits.remove(keys(), **unchanged)
        case "reject":
            key, parents = given["key"], given["keys"]
            placer = placer_for([key]) if _needs_suggestions(mirror, key, parents) else None
            return edits.reject(Key(key), keys(), placer=placer, **unchanged)
        case "kind":
            placer = placer_for(given["keys"], given["kind"])
            return edits.set_kind(keys(), given["kind"], placer=placer, **unchanged)
        case "category":
            more = {
                "definition": Fields({"definition": ""} | given)["definition"],
                "members": keys(),
            }
            return edits.category(given["name"], Key(given["under"]), **more, **unchanged)
        case "keep_apart":
            return edits.keep_apart(Key(given["key"]), Key(given["other"]), **where)
        case "accept":
            check_text("The request", given["parents"], given["parents"].values())
            return cards.file_under(given["parents"], **where)
        case "add":
            with mirror.current():
                paste = Paste(mirror.outline, given["text"])
            return _add(paste.table, placers, where) | {"notes": paste.notes}
        case "undo":
            return changes.undo(expect=_number_of(mirror, given["stamp"]), **where)
        case "redo":
            return changes.redo(expect=given["number"] - 1, **where)
    raise InputError(f"There is no action {action!r}. Reload the page.")


def _edited(given: Fields) -> Json:
    """The arguments of `edit` that the request has."""
    plain = given.keys() & {"definition", "alias", "drop_alias", "label", "kind", "unpin"}
    parents = given.keys() & {"also_under", "not_under", "unreject"}
    return {name: given[name] for name in plain} | {
        name: list(map(Key, given[name])) for name in parents
    }


def _number_of(mirror: Mirror, stamp: str) -> int:
    """Another tab may have undone that entry, and given its number to a new one."""
    with mirror.current():
        return next((each["number"] for each in mirror.entries if each["stamp"] == stamp), -1)


def _needs_suggestions(mirror: Mirror, key: str, rejected: list[str]) -> bool:
    with mirror.current():
        node = mirror.outline.waiting.get(key)
        return node is not None and set(node.targets("SUGGESTED_PARENT")) <= set(rejected)


def _add(table: list[list[str]], placers: PlacerCache, where: Json) -> dict[str, int]:
    if not table:
        return {"added": 0, "skipped": 0, "waiting": 0}
    header, *rows = table
    if placer := placers.placer():
        # What items need is read before the write lock is taken.
        terms = Terms.without_vectors([row[0] for row in rows])
        has_kinds = "kind" in map(str.lower, header)
        if has_kinds or ITEM in (kinds.with_kinds(placer.tree, terms).kinds or ()):
            placer = placers.placer(for_items=True)
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "pasted.csv")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(table)
        try:
            return newcomers.add(path, confidence=_CERTAIN, placer=placer, **where)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "The pasted text")) from error

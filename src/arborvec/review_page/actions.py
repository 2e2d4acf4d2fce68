"""What the page can change. Each action is one call of a public function."""

import tempfile
from pathlib import Path
from typing import Any

from arborvec.api import changes, edits, newcomers
from arborvec.errors import InputError, StateError
from arborvec.loader.core.keys import Key
from arborvec.loader.readers.files import check_text
from arborvec.review_page.fields import Fields
from arborvec.review_page.findings import PlacerCache
from arborvec.review_page.mirror import Mirror
from arborvec.review_page.views import Json

# Pasted terms wait for review, whatever their score.
_CERTAIN = 1.0


def perform(action: str, body: Json, mirror: Mirror, placers: PlacerCache) -> Any:
    given = Fields({"expect": {}, "definition": ""} | body)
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

    match action:
        case "move":
            return edits.move(keys(), Key(given["under"]), **unchanged)
        case "rename":
            return edits.rename(Key(given["key"]), given["name"], **unchanged)
        case "merge":
            return edits.merge(Key(given["key"]), Key(given["other"]), **unchanged)
        case "remove":
            return edits.remove(keys(), **unchanged)
        case "reject":
            key, parents = given["key"], given["keys"]
            placer = placers.placer() if _needs_suggestions(mirror, key, parents) else None
            return edits.reject(Key(key), keys(), placer=placer, **unchanged)
        case "kind":
            placer = placers.placer() if _any_waits(mirror, given["keys"]) else None
            return edits.set_kind(keys(), given["kind"], placer=placer, **unchanged)
        case "category":
            more = {"definition": given["definition"], "members": keys()}
            return edits.category(given["name"], Key(given["under"]), **more, **unchanged)
        case "keep_apart":
            return edits.keep_apart(Key(given["key"]), Key(given["other"]), **where)
        case "accept":
            return newcomers.accept(given["confidence"], keys=given["keys"], **where)
        case "add":
            return _add(given["text"], where | {"placer": placers.placer()})
        case "undo":
            return changes.undo(expect=_number_of(mirror, given["stamp"]), **where)
    raise InputError(f"There is no action {action!r}. Reload the page.")


def _number_of(mirror: Mirror, stamp: str) -> int:
    """Another tab may have undone that entry, and given its number to a new one."""
    with mirror.current():
        return next((each["number"] for each in mirror.entries if each["stamp"] == stamp), -1)


def _any_waits(mirror: Mirror, keys: list[str]) -> bool:
    with mirror.current():
        return any(key in mirror.outline.waiting for key in keys)


def _needs_suggestions(mirror: Mirror, key: str, rejected: list[str]) -> bool:
    with mirror.current():
        node = mirror.outline.waiting.get(key)
        return node is not None and set(node.targets("SUGGESTED_PARENT")) <= set(rejected)


def _add(text: str, options: Json) -> dict[str, int]:
    """One term a line; or, with tabs, cells from a spreadsheet, which are read as its file is."""
    check_text("The pasted text", [text])
    if not (lines := [line.strip() for line in text.splitlines() if line.strip()]):
        raise InputError("There is no term to add. Paste one a line.")
    if not any("\t" in line for line in lines):
        return newcomers.add(lines, confidence=_CERTAIN, **options)
    with tempfile.TemporaryDirectory() as folder:
        (table := Path(folder, "pasted.tsv")).write_text(text, "utf-8")
        try:
            return newcomers.add(table, confidence=_CERTAIN, **options)
        except InputError as error:
            raise InputError(str(error).replace(str(table), "The pasted text")) from error

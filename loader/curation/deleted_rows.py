"""Telling the rows that a person deleted from a sheet from the entities that it never had."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from arborvec.cypher.database import Row
from arborvec.errors import StateError
from arborvec.loader.core import shape
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.curation.origins import Export, Origin, digest
from arborvec.loader.store import history, older_formats
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import IN_TREE
from arborvec.output import some


class Missing(NamedTuple):
    """The keys of the entities that a sheet lacks."""

    deleted: list[str]
    # They came after its export.
    later: list[str]


def find(draft: Draft, file: Hierarchy, origins: Mapping[str, Origin]) -> Missing:
    tree, export = draft.stored_tree(), next((each.export for each in origins.values()), None)
    missing = [key for key in tree.keys if key not in file.rows]
    if export is None or not missing:
        return Missing(missing, [])
    if export.last_rank is not None:
        draft.load(missing)
        later = {key for key in missing if (draft[key].rank or 0) > export.last_rank}
        later |= _arrivals(draft, lambda entry: "format" in entry, moves=False)
        return Missing([key for key in missing if key not in later], sorted(later & set(missing)))
    is_part = bool(export.top or export.levels)
    if len(origins) >= export.rows:
        return Missing([], [] if is_part else missing)
    later = _arrivals(draft, lambda entry: entry["millis"] > export.time, moves=is_part)
    deleted = [key for key in missing if key not in later]
    if is_part:
        deleted = _within(tree, file, export, set(deleted))
    if len(deleted) > export.rows - len(origins):
        raise StateError(
            f"The file has lost {export.rows - len(origins):,} rows, and the history no longer "
            f"shows which of {some(deleted)} those are. Export the tree again, or use `remove`."
        )
    return Missing(deleted, [] if is_part else [key for key in missing if key in later])


def _arrivals(draft: Draft, is_later: Callable[[Row], bool], *, moves: bool) -> set[str]:
    """The keys that later entries brought into the tree, and if asked those that they moved."""
    found = set()
    for entry in filter(is_later, history.entries(draft.db, draft.record)):
        if older_formats.is_whole_tree(entry):
            continue
        for key, before, after in history.rows_of(draft.db, draft.record, entry):
            entered = before.get("label", "Entity") not in IN_TREE
            ends = [side["edge"] and side["edge"][0] for side in (before, after) if "edge" in side]
            if entered or (moves and len(set(ends)) > 1):
                found.add(key)
    return found


def _within(tree: Hierarchy, file: Hierarchy, export: Export, missing: set[str]) -> list[str]:
    """Those of the `missing` keys that lie in the part that was exported."""
    top = next((key for key in file.keys if digest(key) == export.top and key in tree.rows), None)
    inside = set(file.keys) if export.top else {"", *file.keys}
    start = tree.depth[tree.rows[top]] if top else 0
    found = []
    for row in shape.preorder(tree.parents).tolist():
        key = tree.keys[row]
        is_shallow = not export.levels or tree.depth[row] <= start + export.levels
        if key in missing and tree.parent_keys[row] in inside and is_shallow:
            inside.add(key)
            found.append(key)
    return found

"""The entries of a tree's history that changed one entity, and how."""

from collections.abc import Iterator
from typing import Any

from arborvec.cypher.database import Row
from arborvec.loader.core.details import columns_of, decided_in, opened
from arborvec.loader.store import history, older_formats
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.node_writer import Fields

_STATES = {"Entity": "item", "Category": "category", "Newcomer": "waiting"}
_OF_KEYS = ("parent", "also_under", "rejected")


def entries_of(draft: Draft, key: str) -> list[Row]:
    """Those entries, the latest first. Each has `changes`: a `field`, its `before` and `after`."""
    rows, found = history.rows_about(draft.db, draft.record, key), []
    was_there = draft[key].exists
    for entry in history.entries(draft.db, draft.record):
        changes = []
        if entry["number"] in rows and not older_formats.is_whole_tree(entry):
            _, before, after = rows[entry["number"]]
            changes = list(_changes(draft, before, after))
            was_there = before["label"] in _STATES if "label" in before else was_there
        if changes or (was_there and "before" not in entry):
            found.append(entry | {"changes": changes})
    return found


def _changes(draft: Draft, before: Fields, after: Fields) -> Iterator[Row]:
    old, new = _shown(before), _shown(after)
    fields = [*dict.fromkeys([*old, *new])]
    if "kind" in old and not (old["kind"] and new["kind"]):
        # It came or went, and all its other fields with it.
        fields = [field for field in fields if field in ("kind", "parent")]
    for field in fields:
        sides = [side.get(field) or None for side in (old, new)]
        if sides[0] != sides[1] or (field == "parent" and old[field] != new[field]):
            if field in _OF_KEYS:
                sides = [_names(draft, side[field]) for side in (old, new)]
            yield {"field": field, "before": sides[0], "after": sides[1]}


def _shown(fields: Fields) -> dict[str, Any]:
    """Those of a node's fields that a person would know."""
    shown = {name: fields[name] for name in ("name", "definition") if name in fields}
    shown |= {name: list(fields[name]) for name in ("aliases", "merged_keys") if name in fields}
    if "label" in fields:
        shown["kind"] = _STATES.get(fields["label"])
    if "edge" in fields:
        edge = fields["edge"]
        shown |= {"parent": edge[0] if edge else None, "pinned": bool(edge and edge[3])}
    if "links" in fields:
        for name, kind in (("also_under", "ALSO_UNDER"), ("rejected", "REJECTED_PARENT")):
            shown[name] = [link[1] for link in fields["links"] if link[0] == kind]
    if "details" in fields:
        details = opened(fields["details"])
        shown |= {f"label {tag}": text for tag, text in decided_in(details, "labels").items()}
        shown |= {f"column {name}": text for name, text in columns_of(fields["details"]).items()}
    return shown


def _names(draft: Draft, keys: str | list[str] | None) -> str | list[str] | None:
    """The names that these keys have now."""
    if isinstance(keys, list):
        return [draft[key].name or key for key in keys] or None
    return None if keys is None else draft[keys].name or keys

"""What a draft changes, for a person."""

from collections.abc import Iterator
from typing import Any

from arborvec.loader.core.details import columns_of, decided_in, opened
from arborvec.loader.core.differences import KINDS, Difference, difference, differences
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Node


def listed(draft: Draft) -> list[Difference]:
    """One row for each entity that is added, removed, moved or renamed, and for each other field
    that changes. Those have the `change` "changed", and the `field`.
    """
    before = {key: _place(node) for key in draft.nodes if (node := draft.stored(key)).in_tree}
    after = {key: _place(node) for key, node in draft.nodes.items() if node.in_tree}
    draft.load(parent for side in (before, after) for parent, _ in side.values())
    found = differences(
        before, after, lambda key: draft.stored(key).name or "", lambda key: draft[key].name or ""
    )
    return found + [
        difference("changed", key, after[key][1], sides) | {"field": field}
        for key in after
        if key in before
        for field, sides in _other_changes(draft, key, draft.stored(key), draft[key])
    ]


def counts(draft: Draft) -> dict[str, int]:
    """How many entities are added, removed, moved, renamed, or changed in another way."""
    found = dict.fromkeys((*KINDS, "changed"), 0)
    for key, after in draft.nodes.items():
        before = draft.stored(key)
        if before.in_tree != after.in_tree:
            found["added" if after.in_tree else "removed"] += 1
        elif not after.in_tree:
            found["changed"] += before != after and "Newcomer" in (before.label, after.label)
        elif before != after or key in draft.new_vectors:
            found["moved"] += before.parent != after.parent
            found["renamed"] += before.name != after.name
            found["changed"] += any(_other_changes(draft, key, before, after))
    found["changed"] += len(draft.clusters)
    return found


def fields_of(draft: Draft, key: str) -> list[str]:
    """The fields of one entity or newcomer that change."""
    before, after = draft.stored(key), draft[key]
    own = [field for field in ("name", "parent") if getattr(before, field) != getattr(after, field)]
    return own + [field for field, _ in _other_changes(draft, key, before, after)]


def _place(node: Node) -> tuple[str, str]:
    return node.parent or "", node.name or ""


def _other_changes(
    draft: Draft, key: str, before: Node, after: Node
) -> Iterator[tuple[str, tuple[Any, Any]]]:
    """The fields that differ, less those that follow from other changes, such as the depth."""
    for field in ("definition", "aliases", "merged_keys", "power"):
        if (old := getattr(before, field)) != (new := getattr(after, field)):
            yield field, (_plain(old), _plain(new))
    if before.details != after.details:
        yield _detail_that_differs(before.details, after.details), (None, None)
    if before.label != after.label:
        kinds = {"Category": "category"}
        yield "kind", (kinds.get(before.label or "", "item"), kinds.get(after.label or "", "item"))
    # An encoder's vector follows the text.
    if key in draft.new_vectors and not draft.record.encoder:
        yield "vector", (None, None)
    if {node.id for node in before.sources} != {node.id for node in after.sources}:
        yield "matches", (len(before.sources), len(after.sources))
    if before.links or after.links:
        if (old := before.targets("ALSO_UNDER")) != (new := after.targets("ALSO_UNDER")):
            yield "also_under", (old, new)
        old, new = before.targets("REJECTED_PARENT"), after.targets("REJECTED_PARENT")
        if old != new and before.parent == after.parent:
            yield "rejected", (old, new)
    if before.edge and after.edge and before.parent == after.parent:
        for field in ("pinned", "known"):
            if (old := getattr(before.edge, field)) != (new := getattr(after.edge, field)):
                yield field, (old, new)


def _detail_that_differs(before: str | None, after: str | None) -> str:
    if decided_in(opened(before), "labels") != decided_in(opened(after), "labels"):
        return "labels"
    return "columns" if columns_of(before) != columns_of(after) else "details"


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value

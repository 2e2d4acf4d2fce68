"""What differs between two trees, by key."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from arborvec.loader.core.hierarchy import Hierarchy

KINDS = ("added", "removed", "moved", "renamed")


class Position(NamedTuple):
    name: str
    # The parent's key, which for the root is empty.
    parent: str


# `before` and `after` are names for a rename, and otherwise the keys of the parent.
# `before_name` and `after_name` are the same two as a person knows them.
Difference = dict[str, Any]


def differences(
    before: Mapping[str, Position],
    after: Mapping[str, Position],
    old_name: Callable[[str], str],
    new_name: Callable[[str], str],
) -> list[Difference]:
    """Only the top of a moved subtree has a new parent, so it is one change."""
    found: list[Difference] = []

    def note(change: str, key: str, old: Position | None, new: Position | None) -> None:
        shown = old and old_name(old.parent), new and new_name(new.parent)
        sides = old and old.parent, new and new.parent
        if change == "renamed":
            shown = sides = old and old.name, new and new.name
        name = new.name if new else before[key].name
        found.append(
            {
                "change": change,
                "key": key,
                "before": sides[0],
                "after": sides[1],
                "name": name,
                "before_name": shown[0],
                "after_name": shown[1],
            }
        )

    for key, new in after.items():
        if (old := before.get(key)) is None:
            note("added", key, None, new)
        elif old != new:
            if old.parent != new.parent:
                note("moved", key, old, new)
            if old.name != new.name:
                note("renamed", key, old, new)
    for key in before:
        if key not in after:
            note("removed", key, before[key], None)
    return sorted(found, key=lambda row: KINDS.index(row["change"]))


def positions(tree: Hierarchy) -> dict[str, Position]:
    keys = [*tree.keys, ""]
    parents = map(keys.__getitem__, tree.parents.tolist())
    return dict(zip(tree.keys, map(Position, tree.names, parents), strict=True))


def between(first: Hierarchy, second: Hierarchy) -> list[Difference]:
    def namer(side: Mapping[str, Position]) -> Callable[[str], str]:
        return lambda key: side[key].name if key else "(root)"

    before, after = positions(first), positions(second)
    return differences(before, after, namer(before), namer(after))


def counts(first: Hierarchy, second: Hierarchy) -> dict[str, int]:
    """How many changes of each kind `between` would list."""
    before, after = positions(first), positions(second)
    shared = [(old, after[key]) for key, old in before.items() if key in after]
    return {
        "added": len(after) - len(shared),
        "removed": len(before) - len(shared),
        "moved": sum(old.parent != new.parent for old, new in shared),
        "renamed": sum(old.name != new.name for old, new in shared),
    }

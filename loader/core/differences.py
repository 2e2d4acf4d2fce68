"""What differs between two trees, by key."""

from collections.abc import Callable, Mapping
from typing import Any

from arborvec.loader.core.hierarchy import Hierarchy, Place

KINDS = ("added", "removed", "moved", "renamed")

# `before` and `after` are names for a rename, and otherwise the keys of the parent.
# `before_name` and `after_name` are the same two as a person knows them.
Difference = dict[str, Any]


def difference(
    change: str, key: str, name: str, sides: tuple[Any, Any], shown: tuple[Any, Any] | None = None
) -> Difference:
    before_name, after_name = shown or sides
    return {
        "change": change,
        "key": key,
        "before": sides[0],
        "after": sides[1],
        "name": name,
        "before_name": before_name,
        "after_name": after_name,
    }


def differences(
    before: Mapping[str, Place],
    after: Mapping[str, Place],
    old_name: Callable[[str], str],
    new_name: Callable[[str], str],
) -> list[Difference]:
    """The entities that are added, removed, moved or renamed. A moved subtree is one change."""
    found: list[Difference] = []

    def note(change: str, key: str, name: str, old: str | None, new: str | None) -> None:
        shown = None if old is None else old_name(old), None if new is None else new_name(new)
        found.append(difference(change, key, name, (old, new), shown))

    for key, (parent, name) in after.items():
        if (old := before.get(key)) is None:
            note("added", key, name, None, parent)
            continue
        if old[0] != parent:
            note("moved", key, name, old[0], parent)
        if old[1] != name:
            found.append(difference("renamed", key, name, (old[1], name)))
    for key, (parent, name) in before.items():
        if key not in after:
            note("removed", key, name, parent, None)
    return sorted(found, key=lambda row: KINDS.index(row["change"]))


def between(first: Hierarchy, second: Hierarchy) -> list[Difference]:
    def namer(side: Mapping[str, Place]) -> Callable[[str], str]:
        return lambda key: side[key][1] if key else "(root)"

    before, after = first.places(), second.places()
    return differences(before, after, namer(before), namer(after))

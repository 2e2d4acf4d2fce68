"""The proof, before each commit, that a draft leaves a tree in which every decision holds.

The stored tree is taken to be sound, so only what the draft touches is looked at.
"""

from collections.abc import Iterator

from arborvec.errors import InputError, StateError
from arborvec.loader.core.decisions import Decision
from arborvec.loader.core.details import with_decided
from arborvec.loader.core.invariants import cycle_above
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Node
from arborvec.output import some


def check(draft: Draft, entities: int) -> None:
    """Refuse a draft that breaks the tree. `entities` is how many that will have."""
    if not entities:
        raise InputError("That would leave the tree empty. `arborvec drop` removes a tree.")
    if fault := next(_faults(draft), None):
        raise StateError(
            f"Nothing was written, since {fault}. That is a fault of arborvec's, unless the tree "
            "was changed in plain Cypher: please report it."
        )


def _faults(draft: Draft) -> Iterator[str]:
    moved, leaving = [], []
    owners: dict[str, str] = {}
    for key, node in draft.nodes.items():
        before = draft.stored(key)
        if node.in_tree != (node.edge is not None):
            yield f"{key!r} would have no place in the tree"
        if node.above != before.above:
            moved.append(key)
        if before.in_tree and not node.in_tree:
            leaving.append(key)
        for target in (*node.above[:1], *(link.target for link in node.links)):
            if not draft.has(target):
                yield f"{key!r} would point at {target!r}, which is not in the tree"
        if node.exists and not before.exists and draft.survivor(key):
            yield f"the key {key!r} would name two things"
        for each in node.merged_keys:
            if owners.setdefault(each, key) != key or draft[each].exists:
                yield f"the key {each!r} would name two things"
        if said := draft.decision(key):
            yield from (
                f"your {what} of {key!r} would be lost" for what in _broken(draft, node, said)
            )
    if leaving and (orphans := draft.pointing_at(leaving)):
        yield f"{some(orphans)} would point at what has left the tree"
    if cycle := cycle_above(moved, draft.above):
        yield f"there would be a cycle through {some(cycle, 10)}"


def _broken(draft: Draft, node: Node, said: Decision) -> list[str]:
    """The decisions that do not hold of a node. Those of one that is absent wait for it."""
    if not node.exists:
        return [] if node.label == "Removed" else ["decisions"]
    pin = said.parent if said.parent is not None and draft.has(said.parent) else None
    further = [key for key in said.also_under if draft.has(key) and node.in_tree]
    holds = {
        "removal": not said.removed,
        "move": pin is None or node.parent == pin,
        "rejection": set(said.rejected).intersection(node.above) <= {pin},
        "further parents": set(further) <= set(node.above)
        and set(said.not_under).isdisjoint(node.above[1:]),
        "name": said.name in (None, node.name),
        "kind": not node.in_tree or said.is_category in (None, node.label == "Category"),
        "definition": said.definition in (None, node.definition or ""),
        "aliases": set(said.aliases) <= {*node.aliases, node.name}
        and set(said.dropped_aliases).isdisjoint(node.aliases),
        "labels or cells": with_decided(node.details, said) == node.details,
        "merge": set(said.merged) <= set(node.merged_keys),
    }
    return [what for what, held in holds.items() if not held]

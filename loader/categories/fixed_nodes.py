"""The edges and categories that the user has decided, as rows of the list and rows beyond it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.decisions import Decisions
from arborvec.loader.core.forest import Forest
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import KEY_PREFIX
from arborvec.loader.core.term_matches import identity, match_terms
from arborvec.loader.core.terms import Terms
from arborvec.output import log, some


class Unlisted(NamedTuple):
    """A category that the list lacks."""

    key: str
    name: str
    definition: str | None = None


@dataclass(frozen=True)
class FixedNodes:
    """Nodes are the list's `count` rows, and then the `unlisted` categories."""

    count: int
    parents: dict[int, int] = field(default_factory=dict)
    pinned: frozenset[int] = frozenset()
    unlisted: Sequence[Unlisted] = ()
    # The nodes that are categories.
    categories: frozenset[int] = frozenset()

    def apart(self, groups: Sequence[list[int]]) -> list[list[int]]:
        """Groups of variants, split wherever folding would undo a decision."""
        found = []
        for group in groups:
            decided = [row for row in group if row in self.parents or row in self.categories]
            decided.sort(key=lambda row: (row not in self.categories, row not in self.pinned))
            own = [
                row
                for row in decided[1:]
                if row in self.categories or self.parents[row] != self.parents.get(decided[0])
            ]
            found += [[r for r in dict.fromkeys(decided + group) if r not in own]]
            found += [[row] for row in own]
        return sorted(found)

    def folded(self, groups: Sequence[list[int]]) -> "FixedNodes":
        """For the list that has one row a group."""
        nodes = {group[0]: row for row, group in enumerate(groups)} | {ROOT: ROOT}
        nodes |= {self.count + n: len(groups) + n for n in range(len(self.unlisted))}
        return replace(
            self,
            count=len(groups),
            parents={nodes[c]: nodes[p] for c, p in self.parents.items() if c in nodes},
            pinned=frozenset(nodes[node] for node in self.pinned if node in nodes),
            categories=frozenset(nodes[node] for node in self.categories),
        )


def fixed_nodes_of(items: Terms, decisions: Decisions, earlier: Hierarchy | None) -> FixedNodes:
    """The nodes and edges that `decisions` fix. Pins win a clash, and then the earlier edge does.

    A category of the `earlier` tree stays if anything is decided of it.
    """
    present = {*items.keys, *(earlier.keys if earlier else ()), ""}
    pins = [
        pin
        for pin in decisions.pins
        if pin.hyponym in present
        and (pin.hypernym in present or pin.hypernym.startswith(KEY_PREFIX))
    ]
    known, staying = decisions.known, _decided_categories(earlier, decisions)
    terms = {identity(term): term for pair in (*pins, *known) for term in pair.ends if term}
    terms = dict(zip(staying, staying, strict=True)) | terms
    matches = match_terms(terms.values(), items.keys, items.names, aliases=items.aliases)
    nodes, ambiguous = dict(matches.rows), set(map(identity, matches.ambiguous))
    missing = [term for key, term in terms.items() if key not in nodes and key not in ambiguous]
    stored = match_terms(missing, earlier.keys, earlier.names).rows if earlier else {}
    above = {identity(pair.ends[1]) for pair in (*pins, *known)}
    listed_as_known = {identity(pair.ends[0]) for pair in known}
    unlisted: dict[Unlisted, int] = {}
    for term in missing:
        key = identity(term)
        if earlier and key in stored:
            row = stored[key]
            if not earlier.categories[row] and key not in above:
                continue
            found = Unlisted(earlier.keys[row], earlier.names[row], earlier.definitions[row])
        elif key.startswith(KEY_PREFIX):
            found = Unlisted(key, str(term).removeprefix(KEY_PREFIX))
        elif key in above or key in listed_as_known:
            found = Unlisted(key, str(term))
        else:
            continue
        nodes[key] = unlisted.setdefault(found, len(items) + len(unlisted))

    forest, nodes[""] = Forest(len(items) + len(unlisted)), ROOT
    parents, pinned = {}, set()
    left_out: dict[str, list[str]] = {"name no single entity": [], "clash with earlier ones": []}
    for number, pair in enumerate((*pins, *known)):
        child, parent = (nodes.get(identity(term)) for term in pair.ends)
        if child is None or child == ROOT or parent is None:
            left_out["name no single entity"].append(f"{pair.hyponym} > {pair.hypernym}")
        elif forest.attach(child, parent):
            parents[child] = parent
            pinned |= {child} if number < len(pins) else set()
        elif parents.get(child) != parent:
            left_out["clash with earlier ones"].append(f"{pair.hyponym} > {pair.hypernym}")
    for reason, edges in left_out.items():
        if edges:
            log.warning("Left out %d decided edges that %s: %s.", len(edges), reason, some(edges))
    categories = {*parents.values(), *unlisted.values()} - {ROOT}
    categories |= {nodes[key] for key in staying if key in nodes}
    return FixedNodes(len(items), parents, frozenset(pinned), list(unlisted), frozenset(categories))


def _decided_categories(earlier: Hierarchy | None, decisions: Decisions) -> list[str]:
    """The keys of the categories that a person placed, named, described or merged another into."""
    if earlier is None:
        return []

    def is_decided(row: int) -> bool:
        said = decisions[earlier.keys[row]]
        return bool(decided[row] or said.name or said.definition or said.merged or said.is_category)

    decided = earlier.decided
    return [
        earlier.keys[row] for row in np.flatnonzero(earlier.categories).tolist() if is_decided(row)
    ]

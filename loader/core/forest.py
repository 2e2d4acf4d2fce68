"""Choosing edges one at a time without ever closing a cycle."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from arborvec.loader.core.arrays import NOBODY, ROOT, Ints
from arborvec.loader.core.pairs import Pair, folded
from arborvec.loader.core.term_matches import match_terms
from arborvec.output import log, some


class Forest:
    def __init__(self, size: int) -> None:
        self.parents = [NOBODY] * size
        self._towards_top = list(range(size))

    def _top(self, entity: int) -> int:
        towards = self._towards_top
        while towards[entity] != entity:
            towards[entity] = towards[towards[entity]]
            entity = towards[entity]
        return entity

    def attach(self, child: int, parent: int) -> bool:
        """Add the edge, unless the child has a parent or the edge would close a cycle."""
        if self.parents[child] != NOBODY or parent == NOBODY:
            return False
        if parent != ROOT:
            if self._top(parent) == child:
                return False
            self._towards_top[child] = parent
        self.parents[child] = parent
        return True


def first_choices(fixed: Mapping[int, int], offers: Iterable[tuple[int, int]], size: int) -> Ints:
    """Parents from `fixed`, then from each offered (child, parent) that fits, then the root."""
    forest = Forest(size)
    for edges in (fixed.items(), offers):
        for child, parent in edges:
            forest.attach(child, parent)
    return np.maximum(forest.parents, ROOT)


def fixed_edges(
    known: Sequence[Pair],
    keys: Sequence[str],
    names: Sequence[str],
    kind: str,
    earlier: Mapping[int, int] | None = None,
) -> dict[int, int]:
    """`earlier` and those `known` edges that fit it, as rows. An empty hypernym is the root."""
    fixed = dict(earlier or {})
    if not known:
        return fixed
    found = match_terms((term for pair in known for term in pair.ends if term), keys, names)
    forest = Forest(len(keys))
    for edge in fixed.items():
        forest.attach(*edge)
    unplaced: dict[str, list[str]] = {"name no single entity": [], "clash with earlier ones": []}
    for pair in known:
        low, high = pair.ends
        child, parent = found.row(low), found.row(high) if high else ROOT
        if child is None and parent == ROOT and kind == "known":
            continue  # The edges of its children are reported.
        if child is None or parent is None:
            unplaced["name no single entity"].append(f"{pair.hyponym} > {pair.hypernym}")
        elif forest.attach(child, parent):
            fixed[child] = parent
        elif fixed.get(child) != parent:
            unplaced["clash with earlier ones"].append(f"{pair.hyponym} > {pair.hypernym}")
    for reason, edges in unplaced.items():
        if edges:
            log.warning("Left out %d %s edges that %s: %s.", len(edges), kind, reason, some(edges))
    return fixed


def row_finder(keys: Sequence[str], names: Sequence[str]) -> dict[str, int | None]:
    """Rows by key, else by name, else by folded name. None where several entities share it."""
    found: dict[str, int | None] = {}
    for labels in (map(folded, names), names, keys):
        level: dict[str, int | None] = {}
        for row, label in enumerate(labels):
            level[label] = None if label in level else row
        found |= level
    return found

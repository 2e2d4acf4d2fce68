"""Walks over a tree given as an array of parents. None recurses, so a long chain is safe."""

import numpy as np

from arborvec.loader.core.arrays import ROOT, Flags, Ints, group_by


def depths(parents: Ints) -> Ints:
    """Edges from each entity to the root; -1 where the way up runs into a cycle."""
    up = np.append(parents, ROOT)
    steps = np.append(np.ones(len(parents), np.int64), 0)
    for _ in range(len(parents).bit_length()):
        if (up == ROOT).all():
            break
        steps, up = steps + steps[up], up[up]
    found: Ints = np.where(up == ROOT, steps, -1)[:-1]
    return found


def cycle(parents: Ints) -> list[int]:
    """The entities on one cycle, or none."""
    stuck = np.flatnonzero(depths(parents) < 0)
    if not len(stuck):
        return []
    path: dict[int, int] = {}
    entity = int(stuck[0])
    while entity not in path:
        path[entity], entity = len(path), int(parents[entity])
    return list(path)[path[entity] :]


def tops(parents: Ints, cut: Flags) -> Ints:
    """The top of each entity's subtree, once the edges above `cut` and to the root are gone."""
    up = np.where(cut | (parents == ROOT), np.arange(len(parents)), parents)
    while (up != up[up]).any():
        up = up[up]
    return up


def preorder(parents: Ints) -> Ints:
    """The entities with each subtree in one run, its top first."""
    by_parent = np.argsort(parents, kind="stable")
    starts = np.searchsorted(parents[by_parent], np.arange(ROOT, len(parents) + 1)).tolist()
    children, order, stack = by_parent.tolist(), [], [ROOT]
    while stack:
        entity = stack.pop()
        order.append(entity)
        stack += children[starts[entity + 1] : starts[entity + 2]][::-1]
    return np.array(order[1:], np.int64)


def children(parents: Ints) -> list[Ints]:
    """Each entity's children. The root's come last, where `ROOT` indexes them."""
    return group_by(np.where(parents == ROOT, len(parents), parents), len(parents) + 1)


def subtree_sizes(parents: Ints) -> Ints:
    sizes, ups = [1] * (len(parents) + 1), parents.tolist()
    for entity in preorder(parents)[::-1].tolist():
        sizes[ups[entity]] += sizes[entity]
    return np.array(sizes[:-1], np.int64)


class LcaIndex:
    """Lowest common ancestors in constant time a pair, after one O(n log n) pass.

    Between two entities in preorder, the first one left out, lies a child of their LCA, and
    nothing whose parent comes earlier. A sparse table holds those minima.
    """

    def __init__(self, parents: Ints) -> None:
        self._order = np.append(ROOT, preorder(parents))
        self._place = np.empty(len(self._order), np.int32)
        self._place[self._order] = np.arange(len(self._order))
        self._table = np.zeros((len(self._order).bit_length(), len(self._order)), np.int32)
        self._table[0, 1:] = self._place[parents[self._order[1:]]]
        for level in range(1, len(self._table)):
            half, below = 2 ** (level - 1), self._table[level - 1]
            np.minimum(below[:-half], below[half:], out=self._table[level, :-half])

    def __call__(self, first: Ints, second: Ints) -> Ints:
        """The LCA of each pair of rows. The root is `ROOT`, which is -1."""
        places = self._place[first], self._place[second]
        low, high = np.minimum(*places), np.maximum(*places)
        start = np.minimum(low + 1, high)
        level = np.frexp(high - start + 1)[1] - 1
        least = np.minimum(self._table[level, start], self._table[level, high + 1 - 2**level])
        found: Ints = self._order[np.where(low == high, low, least)]
        return found

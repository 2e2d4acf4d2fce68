"""Sums and maxima over the children of many candidates at once."""

import numpy as np

from arborvec.loader.core.arrays import ROOT, Floats, Ints
from arborvec.loader.models.taxonomy.descriptions import runs
from arborvec.loader.models.taxonomy.graph import Graph


class ChildGroups:
    """The children of each newcomer's candidates, and of their parents, laid end to end.

    The methods give one value a group. `own` and `parent` pick those of each candidate.
    """

    def __init__(self, graph: Graph, candidates: Ints) -> None:
        heads = np.stack([candidates, graph.parents[candidates]])
        pairs = np.arange(len(candidates))[:, None] * len(graph) + heads
        pairs[(heads == ROOT) | (graph.children[heads] == 0)] = -1
        # Family 0 is the empty one.
        wanted, places = np.unique(np.append(pairs, -1), return_inverse=True)
        self.own, self.parent = places[:-1].reshape(pairs.shape)
        newcomers, parents = np.divmod(wanted[1:], len(graph))
        positions, self._sizes = runs(graph.down.indptr, parents)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self.children = graph.down.indices[positions]
        self.newcomers = np.repeat(newcomers, self._sizes)
        self._cells = self.newcomers * len(graph) + self.children

    def members(self, alike: Floats) -> Floats:
        """From a matrix of newcomers by nodes, one value for each child of each group."""
        values: Floats = alike.ravel()[self._cells]
        return values

    def _each(self, reduction: np.ufunc, values: Floats) -> Floats:
        return np.append(np.float32(0), reduction.reduceat(values, self._starts))

    def total(self, values: Floats) -> Floats:
        return self._each(np.add, values)

    def mean(self, values: Floats) -> Floats:
        means: Floats = self.total(values) / np.append(1, self._sizes)
        return means

    def best(self, values: Floats) -> Floats:
        return self._each(np.maximum, values)

    def second_best(self, values: Floats, best: Floats) -> Floats:
        return self.best(np.where(values < np.repeat(best[1:], self._sizes), values, 0))

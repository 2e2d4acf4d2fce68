"""A taxonomy's edges, as the ranker sees them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT, Flags, Ints
from arborvec.loader.core.ranking import Sparse

_HOPS = 6


@dataclass(frozen=True)
class Graph:
    """A taxonomy's edges, with some nodes hidden.

    Nodes are rows. Hiding some keeps the rows, so that all folds share the nodes' vectors.
    """

    # One row an edge: child, parent. A child's first edge is its main one.
    edges: Ints
    present: Flags
    # The nodes that a newcomer may go under.
    candidates: Flags

    @classmethod
    def of(cls, edges: Ints, size: int) -> "Graph":
        return cls(edges.reshape(-1, 2), np.ones(size, bool), np.ones(size, bool))

    def __len__(self) -> int:
        return len(self.present)

    def without(self, rows: Ints) -> "Graph":
        present = self.present.copy()
        present[rows] = False
        edges = self.edges[present[self.edges].all(axis=1)]
        return replace(self, edges=edges, present=present, candidates=self.candidates & present)

    @cached_property
    def parents(self) -> Ints:
        """Each node's main parent."""
        children, firsts = np.unique(self.edges[:, 0], return_index=True)
        parents = np.full(len(self), ROOT)
        parents[children] = self.edges[firsts, 1]
        return parents

    @cached_property
    def up(self) -> Sparse:
        """Children by parents."""
        ones = np.ones(len(self.edges), np.float32)
        return sparse.csr_array((ones, tuple(self.edges.T)), shape=(len(self), len(self)))

    @cached_property
    def down(self) -> Sparse:
        """Parents by children."""
        return self.up.T.tocsr()

    @cached_property
    def above(self) -> Sparse:
        """Nodes by their ancestors, up to a few hops away."""
        reach = self.up
        for _ in range(_HOPS - 1):
            reach = self.up + reach @ self.up
        return (reach > 0).astype(np.float32)

    @cached_property
    def children(self) -> Ints:
        """How many children each node has."""
        counts: Ints = np.diff(self.down.indptr)
        return counts

    @cached_property
    def depth(self) -> Ints:
        return np.maximum(shape.depths(self.parents), 1)

    @cached_property
    def leaves(self) -> Ints:
        """The nodes that have a parent and no child."""
        return np.flatnonzero((self.children == 0) & (self.parents != ROOT))

    def is_parent(self, children: Ints, candidates: Ints) -> Flags:
        """For one row of candidates a child, which of them are its parents."""
        pairs = children[:, None] * len(self) + candidates
        return np.isin(pairs, self.edges[:, 0] * len(self) + self.edges[:, 1]) & (candidates >= 0)

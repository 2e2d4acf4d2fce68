"""The training pairs as a graph, and the votes that neighbours cast from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from arborvec.loader.arrays import Flags, Floats, Ints, smallest, spans, unit
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.pairs import Pair

Sparse = Any
NEIGHBOURS = 32


@dataclass(frozen=True)
class Memory:
    """True pairs, as rows of `terms`."""

    terms: Terms
    hyponyms: Ints
    hypernyms: Ints
    hops: Ints
    weights: Floats

    @classmethod
    def of(cls, pairs: Iterable[Pair], terms: Terms) -> "Memory":
        """The true pairs whose two sides `terms` has, over just the terms that they use."""
        pairs = [pair for pair in pairs if pair.true]
        low, high = terms.rows([p.hyponym for p in pairs]), terms.rows([p.hypernym for p in pairs])
        hops = np.array([pair.hops for pair in pairs], np.int8)
        weights = np.array([pair.weight for pair in pairs], np.float32)
        kept = np.flatnonzero((low >= 0) & (high >= 0) & (low != high))
        kept = kept[np.argsort(hops[kept], kind="stable")]
        kept = kept[np.unique(low[kept] * len(terms) + high[kept], return_index=True)[1]]
        used, ends = np.unique(np.concatenate([low[kept], high[kept]]), return_inverse=True)
        return cls(
            terms.take(used), ends[: len(kept)], ends[len(kept) :], hops[kept], weights[kept]
        )

    def where(self, kept: Flags) -> "Memory":
        """Some of the pairs, over the same terms."""
        columns = (self.hyponyms, self.hypernyms, self.hops, self.weights)
        return Memory(self.terms, *(column[kept] for column in columns))  # type: ignore[arg-type]

    def _matrix(self, kept: Flags) -> Sparse:
        ends = (self.hyponyms[kept], self.hypernyms[kept])
        weights = np.sqrt(np.maximum(self.weights[kept], 1e-4))
        return sparse.csr_array((weights, ends), shape=(len(self.terms),) * 2)

    @cached_property
    def direct(self) -> Sparse:
        """Hyponyms by their one-hop hypernyms."""
        return self._matrix(self.hops == 1)

    @cached_property
    def above(self) -> Sparse:
        """Hyponyms by all their hypernyms."""
        return self._matrix(self.hops >= 1)

    @cached_property
    def steps(self) -> Sparse:
        """Hyponyms by all their hypernyms, holding the hops between them."""
        ends = (self.hyponyms, self.hypernyms)
        return sparse.csr_array((self.hops, ends), shape=(len(self.terms),) * 2)

    @cached_property
    def voters(self) -> Ints:
        return np.unique(self.hyponyms)

    def knows(self, names: Sequence[str]) -> Flags:
        """Whether a training pair has each name as its hyponym."""
        return np.isin(self.terms.rows(names), self.voters)

    @cached_property
    def centre(self) -> Floats:
        centre: Floats = unit(self.terms.vectors).mean(axis=0)
        return centre

    @cached_property
    def points(self) -> Floats:
        return self.place(self.terms.vectors)

    def place(self, vectors: Floats) -> Floats:
        """Vectors as the model takes them: centred on the training terms, at unit length."""
        return unit(unit(vectors) - self.centre)

    def neighbours(self, points: Floats, own_rows: Ints, count: int = NEIGHBOURS) -> Sparse:
        """Points by the training hyponyms nearest to them, holding cosines. None sees itself."""
        voters, found, cosines = self.points[self.voters], [], []
        for span in spans(len(points), 256):
            costs = -points[span] @ voters.T
            np.putmask(costs, own_rows[span, None] == self.voters, 1)
            found.append(smallest(costs, count))
            cosines.append(-np.take_along_axis(costs, found[-1], axis=1))
        columns = self.voters[np.concatenate(found)]
        starts = np.arange(len(points) + 1) * columns.shape[1]
        values = np.concatenate(cosines).ravel()
        shape = (len(points), len(self.terms))
        return sparse.csr_array((values, columns.ravel(), starts), shape=shape)

    def look_alikes(self, rows: Ints) -> Sparse:
        """Terms by the others that have the same hyponyms, and so are likely their synonyms."""
        profiles = (self.direct.T > 0).astype(np.float32).tocsr()
        profiles = sparse.diags_array(np.maximum(profiles.sum(axis=1), 1) ** -0.5) @ profiles
        own = selector(rows, len(self.terms))
        alike = (own @ profiles) @ profiles.T
        return (alike - alike * own).power(2)


def selector(rows: Ints, size: int) -> Sparse:
    """The matrix that picks `rows` out of `size`. A row of -1 picks nothing."""
    present = np.flatnonzero(rows >= 0)
    ones = np.ones(len(present), np.float32)
    return sparse.csr_array((ones, (present, rows[present])), shape=(len(rows), size))


def shares(matrix: Sparse) -> Sparse:
    """Each row scaled to sum to 1."""
    return (sparse.diags_array(1 / np.maximum(matrix.sum(axis=1), 1e-30)) @ matrix).tocsr()


def softened(cosines: Sparse, temperature: float) -> Sparse:
    """A softmax over each row's neighbours."""
    weights = cosines.copy()
    weights.data = np.exp((weights.data - 1) / temperature)
    return shares(weights)

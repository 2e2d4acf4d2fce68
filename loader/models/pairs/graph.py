"""The training pairs as a graph over their terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import Flags, Floats, Ints, spans, unit
from arborvec.loader.core.pairs import Pair, spaced
from arborvec.loader.core.ranking import Sparse
from arborvec.loader.core.terms import Terms

PAIR_COLUMNS = ("hyponyms", "hypernyms", "hops", "weights")


@dataclass(frozen=True)
class TrainingGraph:
    """True pairs, as rows of `terms`."""

    terms: Terms
    hyponyms: Ints
    hypernyms: Ints
    hops: Ints
    weights: Floats
    # Format 1 took "Apple" and "apple" for one term.
    caseless: bool = False

    @classmethod
    def of(cls, pairs: Iterable[Pair], terms: Terms) -> "TrainingGraph":
        """The true pairs whose two sides `terms` has, over just the terms that they use."""
        pairs = [pair for pair in pairs if pair.true]
        low, high = terms.rows(p.hyponym for p in pairs), terms.rows(p.hypernym for p in pairs)
        hops = np.array([pair.hops for pair in pairs], np.int8)
        weights = np.array([pair.weight for pair in pairs], np.float32)
        kept = np.flatnonzero((low >= 0) & (high >= 0) & (low != high))
        kept = kept[np.argsort(hops[kept], kind="stable")]
        kept = kept[np.unique(low[kept] * len(terms) + high[kept], return_index=True)[1]]
        used, ends = np.unique(np.concatenate([low[kept], high[kept]]), return_inverse=True)
        return cls(
            terms.take(used), ends[: len(kept)], ends[len(kept) :], hops[kept], weights[kept]
        )

    def where(self, kept: Flags) -> "TrainingGraph":
        """Some of the pairs, over the same terms."""
        return replace(self, **{name: getattr(self, name)[kept] for name in PAIR_COLUMNS})

    def rows_of(self, names: Sequence[str]) -> Ints:
        """The graph's row for each name of a vocabulary, or -1.

        "Apple" stands for the graph's "apple" only in a vocabulary that has no "apple" too.
        """
        rows = self.terms.rows(names)
        if not self.caseless:
            found, own = np.flatnonzero(rows >= 0), self.terms.names
            same = np.array(
                [spaced(names[n]) == spaced(own[rows[n]]) for n in found.tolist()], bool
            )
            rows[found[~same & np.isin(rows[found], rows[found[same]])]] = -1
        return rows

    def has_hyponyms(self, names: Sequence[str]) -> Flags:
        """Whether a pair has each name as its hyponym."""
        return np.isin(self.rows_of(names), self.children)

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
    def children(self) -> Ints:
        """The terms that have a hypernym."""
        return np.unique(self.hyponyms)

    @cached_property
    def centre(self) -> Floats:
        centre: Floats = unit(self.terms.vectors).mean(axis=0)
        return centre

    @cached_property
    def points(self) -> Floats:
        return self.centred(self.terms.vectors)

    def centred(self, vectors: Floats) -> Floats:
        """Vectors as the model takes them: centred on the training terms, at unit length."""
        points = np.empty(vectors.shape, np.float32)
        for span in spans(len(vectors), 4096):
            points[span] = unit(unit(vectors[span]) - self.centre)
        return points


def selector(rows: Ints, size: int) -> Sparse:
    """The matrix that picks `rows` out of `size`. A row of -1 picks nothing."""
    present = np.flatnonzero(rows >= 0)
    ones = np.ones(len(present), np.float32)
    return sparse.csr_array((ones, (present, rows[present])), shape=(len(rows), size))


def shares(matrix: Sparse) -> Sparse:
    """Each row scaled to sum to 1."""
    return (sparse.diags_array(1 / np.maximum(matrix.sum(axis=1), 1e-30)) @ matrix).tocsr()

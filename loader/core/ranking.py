"""Candidates for parent, best first. A search and a model both give one of these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arborvec.loader.core.arrays import NOBODY, Floats, Ints

# SciPy's compressed rows, which have no type annotations.
Sparse = Any
ScoresByRow = Sequence[Mapping[int, float]]


@dataclass(frozen=True)
class Ranking:
    """One row a child. `ROOT` is the root, and `NOBODY` is padding, whose score is nan."""

    parents: Ints
    scores: Floats
    # Children by terms: the probability of being an ancestor at any height, if a model gives it.
    ancestors: Sparse | None = None
    # In a whole tree, a child whose every parent scores less than this is left at the top.
    least_score: float = 0.0

    @classmethod
    def of(
        cls, direct: ScoresByRow, ancestors: ScoresByRow | None = None, terms: int | None = None
    ) -> "Ranking":
        """From each child's scores by candidate, out of `terms` (default: as many as children)."""
        shape = (len(direct), max([1, *map(len, direct)]))
        parents, scores = np.full(shape, NOBODY), np.full(shape, np.nan)
        for row, scored in enumerate(direct):
            best = sorted(scored, key=scored.__getitem__, reverse=True)
            parents[row, : len(best)] = best
            scores[row, : len(best)] = [scored[parent] for parent in best]
        return cls(parents, scores, ancestors and sparse_rows(ancestors, terms or len(direct)))

    def scores_of(self, row: int) -> dict[int, float]:
        """One child's scores as a parent, by candidate, best first."""
        scored = dict(zip(self.parents[row].tolist(), self.scores[row].tolist(), strict=True))
        scored.pop(NOBODY, None)
        return scored

    def ancestors_of(self, row: int) -> dict[int, float]:
        """One child's scores as an ancestor, by candidate."""
        if self.ancestors is None:
            return {}
        matrix = self.ancestors
        span = slice(matrix.indptr[row], matrix.indptr[row + 1])
        return dict(zip(matrix.indices[span].tolist(), matrix.data[span].tolist(), strict=True))


def sparse_rows(rows: ScoresByRow, width: int) -> Sparse:
    from scipy import sparse

    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    columns = np.fromiter((column for row in rows for column in row), np.int32)
    values = np.fromiter((value for row in rows for value in row.values()), np.float32)
    return sparse.csr_array((values, columns, starts), shape=(len(rows), width))


def entries(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    """The values at (row, column) pairs."""
    found: Floats = np.asarray(matrix[rows, columns], np.float32)
    return found

"""Landmarks that cut a space into cells, and finding the nearest of them."""

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, group_by, in_threads, spans, unit
from arborvec.loader.search import processor
from arborvec.loader.search.kmeans import centre_costs

_ROUNDS = 3
_POINTS_A_LANDMARK = 32
# In fewer dimensions, directions would cut the space into long, thin wedges.
_WIDTH_FOR_DIRECTIONS = 32
_SHORT_LIST = 8


class Landmarks:
    def __init__(self, points: Floats, mean: Floats) -> None:
        """`mean` is that of the data."""
        self.points, self.mean, self._coded = points, mean, None
        if processor.byte_instructions():
            from arborvec.loader.search.quantised import Groups

            self._coded = Groups(points, [np.arange(len(points))], mean)

    def __len__(self) -> int:
        return len(self.points)

    @classmethod
    def fit(cls, points: Floats, count: int, seed: int, on_sphere: bool) -> "Landmarks":
        """Up to `count` k-means centres of a sample.

        Unit vectors are grouped by their direction from their mean. What they all share says
        nothing about who is near whom, and would draw every search to a few large cells.
        """
        size = min(len(points), count * _POINTS_A_LANDMARK)
        drawn = points[np.random.default_rng(seed).choice(len(points), size, replace=False)]
        mean = drawn.mean(axis=0)
        directions = on_sphere and points.shape[1] >= _WIDTH_FOR_DIRECTIONS
        radius = np.linalg.norm(drawn[:count] - mean, axis=1).mean()

        def placed(centres: Floats) -> "Landmarks":
            return cls(mean + radius * unit(centres - mean) if directions else centres, mean)

        landmarks = placed(drawn[:count])
        for _ in range(_ROUNDS):
            cells = group_by(landmarks.nearest(drawn, np.arange(size), 1)[:, 0], len(landmarks))
            landmarks = placed(np.stack([drawn[c].sum(axis=0) / len(c) for c in cells if len(c)]))
        return landmarks

    def nearest(self, points: Floats, rows: Ints, count: int) -> Ints:
        """Each row's `count` nearest landmarks, the nearest first."""
        found = np.empty((len(rows), min(count, len(self))), np.min_scalar_type(-len(self)))

        def fill(span: slice) -> None:
            found[span] = self._nearest(points, rows[span], found.shape[1])

        in_threads(fill, spans(len(rows), 2048))
        return found

    def _nearest(self, points: Floats, rows: Ints, count: int) -> Ints:
        if self._coded and count <= _SHORT_LIST:
            from arborvec.loader.search.quantised import Shortlists

            shortlists = Shortlists(self._coded, points, rows, count)
            shortlists.visit(np.zeros((len(rows), 1), np.int32))
            return shortlists.rows
        parts = (self._gaps(points, rows[span]) for span in spans(len(rows), 256))
        return np.concatenate([_least_first(gaps, count) for gaps in parts])

    def _gaps(self, points: Floats, rows: Ints) -> Floats:
        if self._coded:
            return self._coded.gaps(points, rows)
        queries = points[rows]
        gaps = centre_costs(queries, self.points)
        gaps += np.einsum("ij,ij->i", queries, queries)[:, None] / 2
        return gaps


def _least_first(gaps: Floats, count: int) -> Ints:
    """The columns of each row's `count` least gaps, in order."""
    if count == 1:
        least: Ints = gaps.argmin(axis=1)[:, None]
        return least
    # Positive floats order as their bits do. With the column in the last bits, a plain partition
    # does the work of `argpartition`, several times faster.
    last_bits = np.int32(2 ** gaps.shape[1].bit_length() - 1)
    keys = gaps.view(np.int32) & ~last_bits
    keys |= np.arange(gaps.shape[1], dtype=np.int32)
    keys.partition(count - 1, axis=1)
    columns: Ints = np.sort(keys[:, :count], axis=1) & last_bits
    return columns

"""The parent formula, and the entities that it is applied to.

Both metrics work on one quantity, the *gap*: half the squared Euclidean distance between two
points. For unit vectors that is the cosine distance itself.
"""

from typing import Any

import numpy as np

from arborvec.loader.core.arrays import ROOT, Floats, Ints, spans
from arborvec.loader.core.options import Metric

Precision = type[np.floating[Any]]


class Problem:
    """Entities in insertion order, each looking for a parent among those before it."""

    def __init__(
        self,
        points: Floats,
        root: Floats | None,
        power: Floats,
        metric: Metric,
        horizon: int | None = None,
    ) -> None:
        """`power` is at least 1. No entity from `horizon` on may be a parent.

        `root` is None where it has no direction, which puts it at cosine distance 1 from all.
        """
        self.points, self.metric, self.size = points, metric, len(points)
        self.half_norms = np.einsum("ij,ij->i", points, points, dtype=np.float64) / 2
        self.weight = np.log(power)
        self.visible = np.minimum(np.arange(self.size), self.size if horizon is None else horizon)
        # The formula squares a ratio of distances. A Euclidean gap is a square already.
        self.ratio_power = 2 if metric == "cosine" else 1
        self._root = root
        last = np.maximum(self.visible - 1, 0)
        self.root_weight = np.log(np.cumsum(power)[last] / (last + 1))
        top = np.maximum.accumulate(self.weight)[last]
        self._weight_scale = np.divide(1, top, out=np.zeros(self.size), where=top > 0)

    def gaps(self, rows: Ints, columns: Ints, precision: Precision) -> Floats:
        """Gaps from ascending `rows` to `columns`; infinite where the column comes too late."""
        left = self.points[rows].astype(precision, copy=False)
        gaps: Floats = left @ self.points[columns].astype(precision, copy=False).T
        np.subtract(self.half_norms[columns].astype(precision), gaps, out=gaps)
        gaps += self.half_norms[rows, None].astype(precision)
        visible = self.visible[rows]
        early = np.searchsorted(visible, columns[-1], side="right")
        np.putmask(gaps[:early], columns >= visible[:early, None], np.inf)
        return gaps

    def noise(self, rows: Ints, precision: Precision) -> Floats:
        """The gap up to which each row's gaps are rounding, and count as zero."""
        noise: Floats = self.half_norms[rows] * float(np.finfo(precision).eps) * 32 + 1e-30
        return noise

    def root_gaps(self, rows: Ints) -> Floats:
        gaps = np.ones(len(rows))
        if self._root is not None:
            for span in spans(len(rows), 1024):
                gaps[span] = _half_square(self.points[rows[span]] - self._root)
        return gaps

    def distances(self, rows: Ints, parents: Ints) -> Floats:
        """Each row's distance to its parent, in the metric's own units."""
        gaps = np.empty(len(rows))
        for span in spans(len(rows), 1024):
            gaps[span] = _half_square(self.points[rows[span]] - self.points[parents[span]])
        gaps[parents == ROOT] = self.root_gaps(rows[parents == ROOT])
        return gaps if self.metric == "cosine" else np.sqrt(2 * gaps)

    def weight_share(self, p: float, rows: Ints) -> Floats:
        """What a unit of a candidate's weight adds to its score."""
        share: Floats = (1 - p) * self._weight_scale[rows]
        return share

    def scores(self, p: float, rows: Ints, nearest: Floats, gaps: Floats, weight: Floats) -> Floats:
        """The formula, for a matrix of `gaps`. `nearest` is each row's least gap, above zero."""
        nearest = nearest[:, None].astype(gaps.dtype)
        scores: Floats = np.maximum(gaps, nearest)
        np.divide(nearest, scores, out=scores)
        if self.ratio_power == 2:
            scores *= scores
        scores *= p
        share = self.weight_share(p, rows)[:, None].astype(gaps.dtype)
        scores += share * weight.astype(gaps.dtype)
        np.putmask(scores, gaps == np.inf, -np.inf)
        return scores


def _half_square(differences: Floats) -> Floats:
    halved: Floats = np.einsum("ij,ij->i", differences, differences) / 2
    return halved

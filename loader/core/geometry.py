"""How raw vectors and powers become the points and weights that the formula works on."""

from dataclasses import dataclass, replace

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, in_threads, spans, unit
from arborvec.loader.core.options import Metric

_COMPONENTS = 3
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Geometry:
    """Stored with a tree, so that later entities are placed as the first ones were."""

    metric: Metric
    root: Floats
    power_scale: float = 1.0
    # With PCA power: the mean vector, and under it the principal components.
    pca: Floats | None = None

    @classmethod
    def fit(cls, vectors: Floats, metric: Metric, with_pca: bool) -> "Geometry":
        mean = vectors.mean(axis=0, dtype=np.float64)
        if not with_pca:
            # Opposite vectors cancel only up to rounding.
            cancelled = np.abs(mean).max() <= 1e-7 * np.abs(vectors[:_ROWS_AT_ONCE]).max()
            return cls(metric, mean * (not cancelled))
        scatter = np.zeros((len(mean),) * 2)
        for span in spans(len(vectors), _ROWS_AT_ONCE):
            centred = vectors[span] - mean
            scatter += centred.T @ centred
        components = np.linalg.eigh(scatter)[1].T[::-1][:_COMPONENTS]
        placement = cls(metric, mean, pca=np.vstack([mean, components]))
        return replace(placement, root=placement._debiased(mean[None])[0])

    def scaled_for(self, power: Floats) -> "Geometry":
        return replace(self, power_scale=float(power[power > 0].min(initial=1.0)))

    def pca_power(self, vectors: Floats) -> Floats:
        assert self.pca is not None
        power: Floats = np.linalg.norm(vectors @ self.pca[1:].T.astype(np.float32), axis=1)
        return power.astype(np.float64)

    def _debiased(self, vectors: Floats) -> Floats:
        if self.pca is None:
            return vectors
        debiased: Floats = vectors - self.pca[0] - (vectors @ self.pca[1:].T) @ self.pca[1:]
        return debiased

    def points(self, vectors: Floats, rows: Ints | None = None) -> Floats:
        """The points of `rows` (default: all), made without a second copy of the matrix."""
        count = len(vectors) if rows is None else len(rows)
        points = np.empty((count, vectors.shape[1]), np.float32)

        def fill(span: slice) -> None:
            part = self._debiased(vectors[span if rows is None else rows[span]])
            points[span] = unit(part) if self.metric == "cosine" else part - self.root

        # Small pieces stay in the processor's cache.
        in_threads(fill, spans(count, 512))
        return points

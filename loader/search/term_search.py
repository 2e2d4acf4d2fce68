"""The terms that are nearest to one query, in meaning and in wording."""

from collections.abc import Sequence

import numpy as np

from arborvec.loader.core.arrays import Flags, Floats, Ints, unit
from arborvec.loader.core.options import Metric
from arborvec.loader.search.processor import byte_instructions
from arborvec.loader.text.trigrams import TrigramIndex

# From here on, a pass over 8-bit codes is quicker than one over the floats.
_NUMBERS_FOR_CODES = 2_000_000
# That pass is rough, so this many more than are asked for are measured again.
_SPARE = 200
# Wording counts by this power, so a few shared letters add little and a near spelling much.
_WORDING_POWER = 1.5


class TermSearch:
    """One row a term: its labels, and its vector, which is NaN where it has none."""

    def __init__(self, labels: Sequence[Sequence[str]], vectors: Floats, metric: Metric) -> None:
        self._metric = metric
        self._blank = np.isnan(vectors[:, 0])
        self._points = np.nan_to_num(unit(vectors) if metric == "cosine" else vectors)
        self._wording = TrigramIndex([label for own in labels for label in own])
        self._owners = np.repeat(np.arange(len(labels)), [len(own) for own in labels])
        self._codes = None
        if self._points.size > _NUMBERS_FOR_CODES and byte_instructions():
            from arborvec.loader.search.quantised import Groups

            everyone = [np.arange(len(vectors))]
            self._codes = Groups(self._points, everyone, self._points.mean(axis=0))

    def best(
        self, vector: Floats, text: str | None, top: int, allowed: Flags
    ) -> tuple[Ints, Floats]:
        """Up to `top` of the `allowed` rows with their scores, the best first."""
        point = unit(vector[None])[0] if self._metric == "cosine" else vector
        wording = self._wording_of(text)
        rows = np.flatnonzero(allowed & ~self._blank if text is None else allowed)
        if len(rows) > top + _SPARE:
            rough = _combined(self._rough_meaning(point), wording)[rows]
            rows = np.sort(rows[np.argpartition(-rough, top + _SPARE)[: top + _SPARE]])
        meaning = self._meaning(point, rows)
        scores = _combined(meaning, wording[rows])
        # Namesakes all score 1, and then their meaning decides.
        order = np.lexsort((-meaning, -scores))[:top]
        return rows[order], scores[order]

    def _wording_of(self, text: str | None) -> Floats:
        """For each term, the similarity of its nearest label."""
        found = np.zeros(len(self._points), np.float32)
        if text is not None:
            np.maximum.at(found, self._owners, self._wording.similarities(text))
        return found

    def _meaning(self, point: Floats, rows: Ints | slice) -> Floats:
        """The cosine, or for Euclidean vectors 1 / (1 + squared distance), as Neo4j has it."""
        points = self._points[rows]
        if self._metric == "cosine":
            return np.clip(points @ point, -1, 1)
        return np.where(self._blank[rows], 0, 1 / (1 + np.square(points - point).sum(axis=1)))

    def _rough_meaning(self, point: Floats) -> Floats:
        if self._codes is None:
            return self._meaning(point, slice(None))
        # A gap is half the squared distance.
        gaps = self._codes.gaps(point[None], np.zeros(1, np.int32))[0]
        rough = 1 - gaps if self._metric == "cosine" else 1 / (1 + 2 * gaps.clip(0))
        return np.where(self._blank, 0, rough)


def _combined(meaning: Floats, wording: Floats) -> Floats:
    """Wording closes a share of the gap between the meaning and 1."""
    share = wording**_WORDING_POWER
    return meaning * (1 - share) + share

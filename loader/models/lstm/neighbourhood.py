"""Features that need no training: where two terms lie in their vocabulary, and their wording."""

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, smallest
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.model import Features, of_both_sides
from arborvec.loader.models.wording_features import WordingFeatures
from arborvec.loader.search.nearest import REACH, NearestIndex
from arborvec.loader.search.neighbours import hubness, hubness_from

_FORMAT_1_HUBNESS_UP_TO = 30_000


class Neighbourhood:
    """One vocabulary, with `points` as its vectors. `exact` compares every pair of terms."""

    def __init__(
        self,
        terms: Terms,
        points: Floats,
        lang: str,
        *,
        exact: bool = False,
        format_1: bool = False,
    ) -> None:
        self.terms, self.points = terms, points
        self.exact = exact or format_1 or len(terms) <= REACH
        self.wording = WordingFeatures(terms.names, "eng" if format_1 else lang, caseless=format_1)
        self.index = NearestIndex(points, exact=self.exact)
        # How many have a term among their nearest says how general it is within this vocabulary.
        counts = [min(count, len(terms) - 1) for count in (5, min(50, len(terms) // 5 + 1))]
        if not format_1:
            self.neighbours = self.index.search(points, max(1, *counts), np.arange(len(terms))).rows
            few, many = (hubness_from(self.neighbours[:, :count]) for count in counts)
        elif len(terms) <= _FORMAT_1_HUBNESS_UP_TO:
            few, many = (hubness(points, count, 0) for count in counts)
        else:
            few = many = np.ones(len(terms))
        centrality = points @ points.mean(axis=0)
        power = np.ones(len(terms)) if terms.counts is None else terms.counts
        stronger = len(power) - np.searchsorted(np.sort(power), power, side="right")
        self._traits = {
            "centrality": centrality,
            "standard_centrality": (centrality - centrality.mean()) / (centrality.std() + 1e-6),
            "count_rank": np.log((stronger + 1) / len(power)) * (terms.counts is not None),
            "close_hubness": np.log(few),
            "hubness": np.log(many / many.mean()),
        }

    def features(
        self, children: Ints, columns: Ints, cosines: Floats, places: Ints, slots: Ints
    ) -> Features:
        """The features of some pairs, by name.

        `cosines` is `children` by `columns`, and (`places`, `slots`) are the pairs in it.
        """
        low, high, cosine = children[places], columns[slots], cosines[places, slots]
        around = smallest(-cosines, 64)
        close = np.take_along_axis(cosines, around, axis=1)
        nearest = -np.sort(-close, axis=1)[places]
        hub = self._traits["hubness"]
        hubs = np.where(hub[columns[around]] > hub[children, None], close, -1)[places]
        return {
            "cosine": cosine,
            "nearest_cosine": nearest[:, 0],
            "mean_nearest_cosine": nearest[:, :10].mean(axis=1),
            "nearer_terms": np.log1p((nearest > cosine[:, None]).sum(axis=1)),
            "nearer_hubs": np.log1p((hubs > cosine[:, None]).sum(axis=1)),
            "cosine_over_nearest_hub": cosine - hubs.max(axis=1).clip(0),
            "vocabulary_size": np.full(len(low), np.log(len(self.terms))),
            **of_both_sides(self._traits, low, high),
            **self.wording.features(low, high),
        }

"""The default hypernym model: experts give evidence on a shortlist, and a judge weighs it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from arborvec.loader.arrays import NOBODY, Floats, Ints, places_in_runs
from arborvec.loader.hypernyms.evidence import SHORTLIST, Evidence, Expert
from arborvec.loader.hypernyms.judge import Judge
from arborvec.loader.hypernyms.terms import Terms
from arborvec.output import progress


@dataclass(frozen=True)
class Guesses:
    """One row a query: candidates (padded with `NOBODY`) and two probabilities for each."""

    candidates: Ints
    direct: Floats
    above: Floats

    def top(self, count: int) -> "Guesses":
        return Guesses(self.candidates[:, :count], self.direct[:, :count], self.above[:, :count])


@dataclass(frozen=True)
class Ranker:
    # The first holds the pairs that it was trained for; any other is background knowledge.
    experts: Sequence[Expert]
    judge: Judge
    uses_power: bool

    def _evidence(self, terms: Terms) -> Evidence:
        return Evidence(self.experts, terms if self.uses_power else replace(terms, power=None))

    def guess(self, terms: Terms, rows: Ints, allowed: int | None = None) -> Guesses:
        """The likeliest direct hypernyms of `rows` among the first `allowed` terms, best first."""
        evidence, shape = self._evidence(terms), (len(rows), SHORTLIST)
        guesses = Guesses(np.full(shape, NOBODY), np.zeros(shape), np.zeros(shape))
        place_of = np.zeros(len(terms), np.int64)
        place_of[rows] = np.arange(len(rows))
        with progress("Predicting", len(rows), "terms") as advance:
            for batch in evidence.batches(rows):
                low, high, features = evidence.of(batch, allowed=allowed)
                odds = self.judge.probabilities(features)
                order = np.lexsort((high, -odds[:, 0], place_of[low]))
                places = place_of[low[order]]
                cells = (places, places_in_runs(places))
                guesses.candidates[cells] = high[order]
                guesses.direct[cells], guesses.above[cells] = (
                    odds[order, 0],
                    odds[order].max(axis=1),
                )
                advance(len(batch))
        return guesses

"""Simple scorers, which a model has to beat."""

from collections.abc import Sequence

import numpy as np

from arborvec.loader.core.arrays import NOBODY, Floats, Ints, smallest
from arborvec.loader.core.ranking import Sparse, entries
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.model import PairScores, Priors, Scorer
from arborvec.loader.models.pairs.graph import TrainingGraph, selector
from arborvec.loader.models.pairs.votes import Voters
from arborvec.loader.text.wording import LONGEST_HEAD, Wording

_VOTERS = 20


class MostFrequent(Scorer):
    """The commonest direct hypernyms of the training pairs, whatever the child."""

    def __init__(self, graph: TrainingGraph, terms: Terms) -> None:
        super().__init__(terms)
        self._graph_rows = graph.rows_of(terms.names)
        to_terms = selector(self._graph_rows, len(graph.terms)).T
        self._direct = ((graph.direct > 0).astype(np.float32) @ to_terms).tocsr()
        self._share = self._direct.sum(axis=0) / max(1, self._direct.sum())

    def _commonest(self, allowed: int) -> Ints:
        commonest: Ints = smallest(-self._share[None, :allowed], self.shortlist_size)[0]
        return commonest

    def priors(self, children: Ints, allowed: int) -> Priors:
        commonest = self._commonest(allowed)
        return Priors(commonest, np.tile(self._share[commonest], (len(children), 1)))

    def score(self, children: Ints, candidates: Ints) -> PairScores:
        return PairScores(self._share[candidates.clip(0)])


class NeighbourVote(MostFrequent):
    """The nearest training terms vote for their own direct hypernyms. Frequency breaks ties."""

    def __init__(self, graph: TrainingGraph, terms: Terms) -> None:
        super().__init__(graph, terms)
        self._voters = Voters(graph)

    def batches(self, children: Ints) -> Sequence[Ints]:
        self._voters.expect(len(children))
        return super().batches(children)

    def _votes(self, children: Ints) -> Sparse:
        points = self._voters.graph.centred(self.terms.vectors[children])
        return self._voters.nearest(points, self._graph_rows[children], _VOTERS) @ self._direct

    def priors(self, children: Ints, allowed: int) -> Priors:
        votes = self._votes(children)
        columns = np.union1d(votes.indices[votes.indices < allowed], self._commonest(allowed))
        return Priors(columns, votes[:, columns].toarray() + 1e-3 * self._share[columns])

    def score(self, children: Ints, candidates: Ints) -> PairScores:
        votes = _at(self._votes(children), candidates)
        return PairScores((votes + 1e-3 * super().score(children, candidates).direct) / _VOTERS)


class WordingRules(Scorer):
    """A term goes under its longest head, or else its ending, or else any term inside it.

    The candidates that it holds in a weaker way than `weakest` are not offered.
    """

    def __init__(self, terms: Terms, lang: str, weakest: int) -> None:
        super().__init__(terms)
        inside = Wording(terms.names, lang).inside
        self._inside = inside.multiply(inside >= weakest).tocsr()

    def priors(self, children: Ints, allowed: int) -> Priors:
        inside = self._inside[children]
        columns = np.union1d(inside.indices[inside.indices < allowed], [0])
        values = inside[:, columns].toarray()
        return Priors(np.where(values > 0, columns, NOBODY), values)

    def score(self, children: Ints, candidates: Ints) -> PairScores:
        return PairScores(_at(self._inside[children], candidates) / LONGEST_HEAD)


def _at(matrix: Sparse, candidates: Ints) -> Floats:
    places = np.arange(len(candidates)).repeat(candidates.shape[1])
    return entries(matrix, places, candidates.clip(0).ravel()).reshape(candidates.shape)

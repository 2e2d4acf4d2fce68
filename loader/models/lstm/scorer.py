"""Features and scores of pairs within one vocabulary, a batch of children at a time.

In a small vocabulary, each child meets every term. In a large one, a batch of nearby children
meets a pool: their neighbours, the terms that wording and votes name, and a sample of the rest
that favours likely hypernyms. The sample also estimates the softmax's denominator.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, spans
from arborvec.loader.core.ranking import Ranking, Sparse
from arborvec.loader.models.lstm.ensemble import EnsembleFeatures, Logits, Votes
from arborvec.loader.models.lstm.neighbourhood import Neighbourhood
from arborvec.loader.models.lstm.tree_scores import with_known_pairs, with_known_senses
from arborvec.loader.models.model import Features, PairScores, Priors, Scorer
from arborvec.loader.models.senses import SenseChains

ROLES = ("own", "background")

_SAMPLED_TERMS = 4096
_POOLED_CHILDREN = 256
_POOLED_NEIGHBOURS = 24
_FAINTEST_POOLED_VOTE = 0.02

# Features -> for each pair, the probabilities of a direct hypernym and of any.
Rerank = Callable[[Features], Floats]


@dataclass(frozen=True)
class _Batch:
    children: Ints
    # The terms that these children meet, ascending.
    columns: Ints
    cosines: Floats
    logits: list[Logits]
    votes: list[Votes]


class LstmScorer(Scorer):
    """Scores candidates with the LSTMs and the reranker.

    Without `rerank` it gives only shortlists and features, from which a reranker is trained.
    """

    def __init__(
        self,
        neighbourhood: Neighbourhood,
        ensembles: Sequence[EnsembleFeatures],
        rerank: Rerank | None = None,
        chains: SenseChains | None = None,
    ) -> None:
        super().__init__(neighbourhood.terms)
        self._neighbourhood, self._ensembles, self._rerank = neighbourhood, ensembles, rerank
        self._chains = chains
        # Shortlisting and scoring need the same products, so the last batch's are kept.
        self._last: _Batch | None = None

    def batches(self, children: Ints) -> list[Ints]:
        around = self._neighbourhood
        for ensemble in self._ensembles:
            ensemble.expect(len(children))
        if around.exact:
            order, size = np.arange(len(children)), int(np.clip(8e6 // len(self.terms), 32, 512))
        else:
            order, size = np.argsort(self._locality[children]), _POOLED_CHILDREN
        return [order[span] for span in spans(len(children), size)]

    def priors(self, children: Ints, allowed: int) -> Priors:
        batch = self._batch(children)
        values = 0.05 * np.exp(8 * (batch.cosines - batch.cosines.max(axis=1, keepdims=True)))
        _add(values, batch.columns, self._neighbourhood.wording.inside[children])
        for logits, votes in zip(batch.logits, batch.votes, strict=True):
            direct, ancestor = logits.probabilities()
            values += direct + 0.7 * ancestor
            _add(values, batch.columns, 0.1 * votes.for_parents)
        end = max(1, int(np.searchsorted(batch.columns, allowed)))
        return Priors(batch.columns[:end], values[:, :end])

    def features(self, children: Ints, candidates: Ints) -> Features:
        """The features of each pair that is no padding, row by row."""
        places, wanted = np.nonzero(candidates >= 0)[0], candidates[candidates >= 0]
        batch = self._batch(children, wanted)
        columns, slots = batch.columns, np.searchsorted(batch.columns, wanted)
        found = self._neighbourhood.features(children, columns, batch.cosines, places, slots)
        for number, ensemble in enumerate(self._ensembles):
            outputs = batch.logits[number], batch.votes[number]
            own = ensemble.features(children, columns, *outputs, places, slots)
            found |= {f"{ROLES[number]}.{name}": values for name, values in own.items()}
        return found

    def score(self, children: Ints, candidates: Ints) -> PairScores:
        assert self._rerank is not None
        scores = np.zeros((*candidates.shape, 2), np.float32)
        if (real := candidates >= 0).any():
            scores[real] = self._rerank(self.features(children, candidates))
        return PairScores(scores[..., 0], scores.max(axis=-1))

    def for_tree(self, children: Ints, ranking: Ranking, allowed: int) -> Ranking:
        own, inside = self._ensembles[0], self._neighbourhood.wording.inside[children]
        if self._chains:
            return with_known_senses(ranking, self._chains, children, inside, allowed)
        return with_known_pairs(
            ranking, own.graph, own.graph_rows[children], own.to_terms, inside, allowed
        )

    @cached_property
    def _locality(self) -> Ints:
        return np.argsort(self._neighbourhood.index.by_locality(self._neighbourhood.points))

    @cached_property
    def _sample(self) -> tuple[Ints, Floats]:
        """Terms drawn by their demand, and the log of how many terms each stands for."""
        demand = sum(ensemble.demand.sum(axis=0) for ensemble in self._ensembles)
        chances = np.asarray(demand, np.float64) + 1e-3
        for _ in range(20):
            chances = np.minimum(1, chances * _SAMPLED_TERMS / chances.sum())
        drawn = np.flatnonzero(np.diff(np.floor(np.cumsum(chances)), prepend=0))
        return drawn, -np.log(chances[drawn])

    def _batch(self, children: Ints, wanted: Ints | None = None) -> _Batch:
        last, around = self._last, self._neighbourhood
        wanted = children if wanted is None else wanted
        if last and np.array_equal(last.children, children) and np.isin(wanted, last.columns).all():
            return last
        last = self._last = None
        votes = [ensemble.votes(children) for ensemble in self._ensembles]
        if around.exact:
            columns, log_weights, points = np.arange(len(self.terms)), None, around.points
        else:
            columns, log_weights = self._pool(children, wanted, votes)
            points = around.points[columns]
        cosines = around.points[children] @ points.T
        cosines[np.arange(len(children)), np.searchsorted(columns, children)] = -1
        logits = [ensemble.logits(children, columns, log_weights) for ensemble in self._ensembles]
        self._last = _Batch(children, columns, cosines, logits, votes)
        return self._last

    def _pool(self, children: Ints, wanted: Ints, votes: list[Votes]) -> tuple[Ints, Floats]:
        around = self._neighbourhood
        near = around.neighbours[children, :_POOLED_NEIGHBOURS].ravel()
        named = [children, wanted, near, around.wording.inside[children].indices]
        named += [v.for_parents.indices[v.for_parents.data > _FAINTEST_POOLED_VOTE] for v in votes]
        certain, (drawn, log_weights) = np.unique(np.concatenate(named)), self._sample
        columns = np.union1d(certain, drawn)
        pooled = np.zeros(len(columns), np.float32)
        pooled[np.searchsorted(columns, drawn)] = log_weights
        pooled[np.searchsorted(columns, certain)] = 0
        return columns, pooled


def _add(values: Floats, columns: Ints, matrix: Sparse) -> None:
    """Add the entries of `matrix` that lie in `columns`."""
    cells = matrix.tocoo()
    slots = np.searchsorted(columns, cells.col).clip(max=len(columns) - 1)
    present = columns[slots] == cells.col
    values[cells.row[present], slots[present]] += cells.data[present]

"""Shortlisting and ranking, for any model or baseline."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import NOBODY, Ints, smallest, unit
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.models.model import PairScores, Priors, Scorer
from arborvec.loader.search.nearest import NearestIndex, worth_approximating
from arborvec.output import progress

# A tree weighs each of an entity's candidates against the others, again and again.
_CANDIDATES_FOR_A_TREE = 12


def shortlists(
    scorer: Scorer, children: Ints, allowed: int | None = None
) -> Iterator[tuple[Ints, Ints]]:
    """Batches of places in `children`, each with its candidates among the first `allowed` terms."""
    vectors = scorer.terms.vectors
    allowed = len(vectors) if allowed is None else allowed

    @cache
    def index() -> NearestIndex:
        exact = not worth_approximating(len(children), allowed)
        return NearestIndex(unit(vectors[:allowed]), exact=exact)

    for places in scorer.batches(children):
        batch = children[places]
        priors = scorer.priors(batch, allowed) or Priors(
            *index().search(unit(vectors[batch]), scorer.shortlist_size, batch)
        )
        best = smallest(-priors.values, scorer.shortlist_size)
        offered = np.broadcast_to(priors.candidates, priors.values.shape)
        candidates = np.take_along_axis(offered, best, axis=1)
        unfit = (candidates == batch[:, None]) | (candidates < 0) | (candidates >= allowed)
        yield places, np.where(unfit, NOBODY, candidates)


def rank(
    scorer: Scorer, children: Ints, allowed: int | None = None, top: int | None = None
) -> Ranking:
    """The `top` likeliest parents of each child, among the first `allowed` terms."""
    ranking = _blank(len(children), top or scorer.shortlist_size)
    for places, part in _ranked_batches(scorer, children, allowed):
        _fill(ranking, places, part)
    return ranking


def rank_for_tree(scorer: Scorer, children: Ints, allowed: int | None = None) -> Ranking:
    """`rank`, with the model's ancestors and with what it knows for sure."""
    ranking, order, ancestors = _blank(len(children), _CANDIDATES_FOR_A_TREE), [], []
    for places, part in _ranked_batches(scorer, children, allowed):
        part = scorer.for_tree(children[places], part, allowed or len(scorer.terms))
        _fill(ranking, places, part)
        if part.ancestors is not None:
            order.append(places)
            ancestors.append(part.ancestors)
    ranking = replace(ranking, least_score=scorer.least_score)
    if not ancestors:
        return ranking
    stacked = sparse.vstack(ancestors, format="csr")
    ancestors.clear()
    return replace(ranking, ancestors=stacked[np.argsort(np.concatenate(order))])


def _ranked_batches(
    scorer: Scorer, children: Ints, allowed: int | None
) -> Iterator[tuple[Ints, Ranking]]:
    with progress("Predicting", len(children), "terms") as advance:
        for places, candidates in shortlists(scorer, children, allowed):
            scores = scorer.score(children[places], candidates)
            yield places, _sorted(candidates, scores, len(scorer.terms))
            advance(len(places))


def _sorted(candidates: Ints, scores: PairScores, terms: int) -> Ranking:
    real = candidates >= 0
    direct = np.where(real, scores.direct, np.nan)
    order = np.lexsort((candidates, -direct), axis=1)
    ancestors = None
    if scores.ancestor is not None:
        cells = (np.nonzero(real)[0].astype(np.int32), candidates[real].astype(np.int32))
        ancestors = sparse.csr_array((scores.ancestor[real], cells), shape=(len(real), terms))
    return Ranking(
        np.take_along_axis(candidates, order, 1), np.take_along_axis(direct, order, 1), ancestors
    )


def _blank(children: int, width: int) -> Ranking:
    return Ranking(np.full((children, width), NOBODY), np.full((children, width), np.nan))


def _fill(whole: Ranking, places: Ints, part: Ranking) -> None:
    width = min(whole.parents.shape[1], part.parents.shape[1])
    whole.parents[places, :width] = part.parents[:, :width]
    whole.scores[places, :width] = part.scores[:, :width]

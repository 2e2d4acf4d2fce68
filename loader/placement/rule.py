"""Placing new entities after all of a tree's stored ones."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from arborvec.loader.core.arrays import NOBODY, ROOT, Ints, nullable
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.core.terms import Terms
from arborvec.loader.search.parents import exact_parents


@dataclass(frozen=True)
class Proposal:
    """One newcomer's possible parents by key, the best first. The root's key is empty."""

    parents: list[str]
    scores: list[float | None]
    reason: str | None = None
    # The key of an entity that it seems to be, under another name.
    duplicate: str | None = None
    distances: list[float | None] = field(default_factory=list)


def joined(stored: Terms, new: Terms) -> Terms:
    assert stored.counts is not None and new.counts is not None
    return Terms(
        stored.names + new.names,
        np.concatenate([stored.vectors, new.vectors]),
        stored.keys + new.keys,
        np.concatenate([stored.counts, new.counts]),
        encoder=stored.encoder,
    )


def place(
    everyone: Terms,
    stored: int,
    placement: Geometry,
    p: float,
    count: int,
    *,
    alone: bool,
    guide: Callable[[Terms, Ints, int | None], Ranking] | None = None,
) -> list[Proposal]:
    """The `count` best parents of the rows from `stored` on. If `alone`, none sees another."""
    assert everyone.counts is not None
    rows, horizon = np.arange(stored, len(everyone)), stored if alone else None
    problem = placement.problem(placement.points(everyone.vectors), everyone.counts, horizon)
    if guide:
        ranking = _earlier(guide(everyone, rows, horizon), rows, count)
    else:
        ranking = exact_parents(problem, rows, p, count)
    distances = np.stack(
        [problem.distances(rows, np.maximum(c, ROOT)) for c in ranking.parents.T], axis=1
    )
    keys = [*everyone.keys, ""]
    return [
        Proposal(
            [keys[up] for up in parents[real].tolist()],
            nullable(scores[real]),
            distances=nullable(lengths[real]),
        )
        for parents, scores, lengths, real in zip(
            ranking.parents, ranking.scores, distances, ranking.parents != NOBODY, strict=True
        )
    ]


def _earlier(ranking: Ranking, rows: Ints, count: int) -> Ranking:
    """The best offers that come before their row, so that no cycle can form; or else the root."""
    usable = (ranking.parents >= 0) & (ranking.parents < rows[:, None])
    best = np.argsort(~usable, axis=1, kind="stable")[:, :count]
    parents = np.take_along_axis(np.where(usable, ranking.parents, NOBODY), best, axis=1)
    parents[:, 0] = np.maximum(parents[:, 0], ROOT)
    return Ranking(parents, np.take_along_axis(np.where(usable, ranking.scores, np.nan), best, 1))

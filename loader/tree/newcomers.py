"""Placing new entities after all of a tree's stored ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from arborvec.loader.arrays import NOBODY, ROOT, Floats, Ints
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.search.decide import Ranking
from arborvec.loader.search.parents import exact_parents
from arborvec.loader.tree.hierarchy import Space
from arborvec.loader.tree.placement import Placement


@dataclass(frozen=True)
class Arrivals:
    """New entities in insertion order, each with its best parents' keys. The root's is empty."""

    keys: list[str]
    names: list[str]
    power: Floats
    space: Space
    parents: list[list[str]]
    distances: Floats
    scores: Floats


def place(
    everyone: Embeddings,
    stored: int,
    placement: Placement,
    p: float,
    count: int,
    *,
    alone: bool,
    guide: Callable[[Embeddings, Ints, int | None], Ranking] | None = None,
) -> Arrivals:
    """The `count` best parents of the rows from `stored` on. If `alone`, none sees another."""
    assert everyone.counts is not None
    rows, horizon = np.arange(stored, len(everyone)), stored if alone else None
    problem = placement.problem(placement.points(everyone.vectors), everyone.counts, horizon)
    if guide:
        ranking = _earlier(guide(everyone, rows, horizon), rows, count)
    else:
        ranking = exact_parents(problem, rows, p, count)
    distances = [problem.distances(rows, np.maximum(c, ROOT)) for c in ranking.parents.T]
    keys = [*everyone.keys, ""]
    return Arrivals(
        keys=everyone.keys[stored:],
        names=everyone.names[stored:],
        power=everyone.counts[stored:],
        space=Space(everyone.vectors, rows, placement),
        parents=[[keys[up] for up in row if up != NOBODY] for row in ranking.parents.tolist()],
        distances=np.stack(distances, axis=1),
        scores=ranking.scores,
    )


def _earlier(ranking: Ranking, rows: Ints, count: int) -> Ranking:
    """The best offers that come before their row, so that no cycle can form; or else the root."""
    usable = (ranking.parents >= 0) & (ranking.parents < rows[:, None])
    best = np.argsort(~usable, axis=1, kind="stable")[:, :count]
    parents = np.take_along_axis(np.where(usable, ranking.parents, NOBODY), best, axis=1)
    parents[:, 0] = np.maximum(parents[:, 0], ROOT)
    return Ranking(parents, np.take_along_axis(np.where(usable, ranking.scores, np.nan), best, 1))

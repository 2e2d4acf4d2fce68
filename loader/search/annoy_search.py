"""Approximate search with Annoy: it proposes landmarks, and the entities around them compete."""

import numpy as np
from annoy import AnnoyIndex

from arborvec.loader.core.arrays import Ints
from arborvec.loader.search.cells import Routes, landmarks_of, visit_count
from arborvec.loader.search.problem import Problem

_TREES = 4
# Annoy answers one query at a time, so fewer and larger cells pay here.
_DENSITY, _REACH = 1.0, 1.5
_FIRST_CELLS = 3
# How many landmarks Annoy inspects: about a leaf of its trees, and more for each one wanted.
_INSPECTED, _INSPECTED_A_VISIT = 300, 10


def annoy_routes(problem: Problem, effort: float, seed: int) -> Routes:
    landmarks = landmarks_of(problem, _DENSITY, seed)
    index = AnnoyIndex(problem.points.shape[1], "euclidean")
    # Annoy's seed is a non-zero C int, and repeats only with a fixed number of jobs.
    index.set_seed(seed % (2**31 - 1) + 1)
    for number, landmark in enumerate((landmarks.points - landmarks.mean).tolist()):
        index.add_item(number, landmark)
    index.build(_TREES, n_jobs=1)

    def propose(rows: Ints, counts: Ints) -> Ints:
        proposed = np.full((len(rows), counts.max()), -1, np.int32)
        queries = problem.points[rows] - landmarks.mean
        for place, (query, count) in enumerate(zip(queries, counts.tolist(), strict=True)):
            inspected = _INSPECTED + _INSPECTED_A_VISIT * count
            found = index.get_nns_by_vector(query.tolist(), count, inspected)
            proposed[place, : len(found)] = found
        return proposed

    visits = visit_count(problem, landmarks, _REACH * effort)
    first = landmarks.nearest(problem.points, np.arange(problem.size), min(visits, _FIRST_CELLS))
    return Routes(landmarks, first, propose, visits, early=25_000)

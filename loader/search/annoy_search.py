"""Approximate search with Annoy: it proposes landmarks, and the entities around them compete."""

import os
import numpy as np
from annoy import AnnoyIndex

from arborvec.loader.arrays import Ints
from arborvec.loader.search.cells import E, Routes, landmarks_of, visit_count
from arborvec.loader.search.problem import Problem

_IB=E("IB",0)
_TREES = int(E("TR",8))
_INSPECTED_A_VISIT = E("IN",10)


def annoy_routes(problem: Problem, effort: float, seed: int) -> Routes:
    landmarks = landmarks_of(problem, E("DE",1.5), seed)
    index = AnnoyIndex(problem.points.shape[1], os.environ.get("AM","euclidean"))
    # Annoy's seed is a non-zero C int, and repeats only with a fixed number of jobs.
    index.set_seed(seed % (2**31 - 1) + 1)
    for number, landmark in enumerate((landmarks.points - landmarks.mean).tolist()):
        index.add_item(number, landmark)
    index.build(_TREES, n_jobs=1)

    def propose(rows: Ints, counts: Ints) -> Ints:
        proposed = np.full((len(rows), counts.max()), -1, np.int32)
        queries = problem.points[rows] - landmarks.mean
        for place, (query, count) in enumerate(zip(queries, counts.tolist(), strict=True)):
            found = index.get_nns_by_vector(query.tolist(), count, int(_IB+_INSPECTED_A_VISIT * count))
            proposed[place, : len(found)] = found
        return proposed

    homes = landmarks.nearest(problem.points, np.arange(problem.size), 1)
    visits = visit_count(problem, landmarks, E("RE",2.7) * effort)
    return Routes(landmarks, homes, propose, visits, early=int(E("EA",25_000)))

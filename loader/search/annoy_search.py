"""Approximate search with Annoy: it proposes landmarks, and the entities around them compete."""

from collections.abc import Iterator

import numpy as np
from annoy import AnnoyIndex

from arborvec.loader.arrays import Ints, in_threads, spans
from arborvec.loader.search.cells import centres_of, probe_cells, visit_count
from arborvec.loader.search.decide import Probe
from arborvec.loader.search.kmeans import nearest_centres
from arborvec.loader.search.problem import Problem

_TREES = 12
_INSPECTED_A_VISIT = 48


def probes(problem: Problem, effort: float, seed: int) -> Iterator[Probe]:
    landmarks = centres_of(problem, 2, seed)
    index = AnnoyIndex(landmarks.shape[1], "angular" if problem.metric == "cosine" else "euclidean")
    # Annoy's seed is a non-zero C int, and repeats only with a fixed number of jobs.
    index.set_seed(seed % (2**31 - 1) + 1)
    for number, landmark in enumerate(landmarks):
        index.add_item(number, landmark.tolist())
    index.build(_TREES, n_jobs=1)
    visits = visit_count(problem, landmarks, 4 * effort)

    def route(rows: Ints) -> Ints:
        proposed = np.full((len(rows), visits), -1, np.int32)

        def ask(span: slice) -> None:
            for place, point in enumerate(problem.points[rows[span]].tolist(), span.start):
                found = index.get_nns_by_vector(point, visits, _INSPECTED_A_VISIT * visits)
                proposed[place, : len(found)] = found

        in_threads(ask, spans(len(rows), 256))
        return proposed

    return probe_cells(problem, nearest_centres(problem.points, landmarks), route, visits)

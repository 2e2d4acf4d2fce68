"""Approximate search with Annoy: it proposes the cells for entities whose neighbours are far."""

import numpy as np
from annoy import AnnoyIndex

from arborvec.loader.core.arrays import Floats, Ints
from arborvec.loader.search.cells import Router
from arborvec.loader.search.landmarks import Landmarks

# Annoy's trees lose near landmarks unless it inspects about this many for each one wanted. With
# one tree, it inspects none twice.
_INSPECTED_A_VISIT = 12


def annoy_router(points: Floats, landmarks: Landmarks, seed: int) -> Router:
    index = AnnoyIndex(points.shape[1], "euclidean")
    # Annoy's seed is a non-zero C int, and repeats only with a fixed number of jobs.
    index.set_seed(seed % (2**31 - 1) + 1)
    for number, landmark in enumerate((landmarks.points - landmarks.mean).tolist()):
        index.add_item(number, landmark)
    index.build(1, n_jobs=1)

    def propose(rows: Ints, counts: Ints) -> Ints:
        proposed = np.full((len(rows), counts.max()), -1, np.int32)
        queries = points[rows] - landmarks.mean
        for place, (query, count) in enumerate(zip(queries, counts.tolist(), strict=True)):
            found = index.get_nns_by_vector(query.tolist(), count, _INSPECTED_A_VISIT * count)
            proposed[place, : len(found)] = found
        return proposed

    return propose

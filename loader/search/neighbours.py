"""Nearest neighbours in any direction, for hubness and for sampling related pairs."""

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, in_threads, smallest, spans
from arborvec.loader.search.nearest import NearestIndex

EXACT_UP_TO = 30_000


def nearest_to(points: Floats, rows: Ints, count: int) -> Ints:
    """Each row's `count` nearest others, exactly, in no order."""
    half_norms = np.einsum("ij,ij->i", points, points) / 2

    def nearest(span: slice) -> Ints:
        costs = points[rows[span]] @ points.T
        np.subtract(half_norms, costs, out=costs)
        costs[np.arange(len(costs)), rows[span]] = np.inf
        return smallest(costs, min(count, len(points) - 1)).astype(np.int32)

    batch = int(np.clip(8e6 // len(points), 32, 256))
    return np.concatenate(in_threads(nearest, spans(len(rows), batch)))


def hubness(points: Floats, count: int, seed: int) -> Floats:
    """1 + how many points have each one among their `count` nearest."""
    rows = np.arange(len(points))
    if len(points) <= EXACT_UP_TO:
        return hubness_from(nearest_to(points, rows, count))
    return hubness_from(NearestIndex(points, exact=False, seed=seed).search(points, count, rows)[0])


def hubness_from(neighbours: Ints) -> Floats:
    """`hubness`, from each point's row of neighbours."""
    counts = np.ones(len(neighbours))
    for span in spans(len(neighbours), 200_000):
        counts += np.bincount(neighbours[span].ravel(), minlength=len(neighbours))
    return counts

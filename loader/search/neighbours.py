"""Nearest neighbours in any direction, for hubness and for sampling related pairs."""

import numpy as np

from arborvec.loader.arrays import Floats, Ints, group_by, in_threads, smallest, spans
from arborvec.loader.search.kmeans import centre_costs, kmeans, nearest_centres

EXACT_UP_TO = 30_000
_POOL = 12_000


def nearest_to(points: Floats, rows: Ints, count: int, pool: Ints | None = None) -> Ints:
    """Each row's `count` nearest others, in no order, from an ascending `pool` that holds it."""
    columns = np.arange(len(points)) if pool is None else pool
    others = points if pool is None else points[pool]
    half_norms = np.einsum("ij,ij->i", others, others) / 2

    def nearest(span: slice) -> Ints:
        costs = points[rows[span]] @ others.T
        np.subtract(half_norms, costs, out=costs)
        costs[np.arange(len(costs)), np.searchsorted(columns, rows[span])] = np.inf
        return columns[smallest(costs, min(count, len(columns) - 1))].astype(np.int32)

    batch = int(np.clip(8e6 // len(columns), 32, 256))
    return np.concatenate(in_threads(nearest, spans(len(rows), batch)))


def hubness(points: Floats, count: int, seed: int) -> Floats:
    """1 + how many points have each one among their `count` nearest."""
    if len(points) <= EXACT_UP_TO:
        found = nearest_to(points, np.arange(len(points)), count)
        return 1.0 + np.bincount(found.ravel(), minlength=len(points))
    centres = kmeans(points, round(len(points) ** 0.5), seed, spherical=False)
    cells = group_by(nearest_centres(points, centres), len(centres))
    sizes, power = np.array([len(cell) for cell in cells]), np.ones(len(points))
    for cell, costs in zip(cells, centre_costs(centres, centres), strict=True):
        around = np.argsort(costs)
        around = around[: 1 + np.searchsorted(np.cumsum(sizes[around]), _POOL)]
        nearby = np.concatenate([cells[number] for number in around])[: 2 * _POOL]
        for span in spans(len(cell), _POOL):
            pool = np.union1d(nearby, cell[span])
            np.add.at(power, nearest_to(points, cell[span], count, pool).ravel(), 1)
    return power

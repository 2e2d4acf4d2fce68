"""A few rounds of k-means on a sample: enough to cut a space into cells."""

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, group_by, in_threads, spans, unit

_POINTS_A_CENTRE = 64


def centre_costs(points: Floats, centres: Floats) -> Floats:
    """Values that order the centres as their distances from each point do."""
    costs: Floats = points @ centres.T
    np.subtract(np.einsum("ij,ij->i", centres, centres) / 2, costs, out=costs)
    return costs


def nearest_centres(points: Floats, centres: Floats) -> Ints:
    def nearest(span: slice) -> Ints:
        found: Ints = centre_costs(points[span], centres).argmin(axis=1)
        return found

    return np.concatenate(in_threads(nearest, spans(len(points), 1024)))


def kmeans(points: Floats, count: int, seed: int, spherical: bool, rounds: int = 5) -> Floats:
    """Up to `count` centres."""
    drawn = points[np.random.default_rng(seed).permutation(len(points))[: count * _POINTS_A_CENTRE]]
    centres = drawn[:count]
    for _ in range(rounds):
        cells = group_by(nearest_centres(drawn, centres), len(centres))
        centres = np.stack([drawn[cell].mean(axis=0) for cell in cells if len(cell)])
        if spherical:
            centres = unit(centres)
    return centres

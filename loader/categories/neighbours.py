"""Cosines between items, and the graph of their nearest neighbours."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from arborvec.loader.categories import constants
from arborvec.loader.core.arrays import Floats, smallest, unit


def centred(vectors: Floats) -> Floats:
    points = unit(vectors)
    return unit(points - points.mean(axis=0))


def neighbour_weights(similarity: Floats) -> sparse.csr_array:
    """Each item's nearest others, in rows that add up to 1. Mutual neighbours count thrice."""
    size = len(similarity)
    count = max(1, min(round(constants.NEIGHBOURS * (size / 500) ** 0.3), size // 6))
    costs = -similarity
    np.fill_diagonal(costs, np.inf)
    columns = smallest(costs, count).ravel()
    starts = np.arange(0, len(columns) + 1, count)
    near = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), costs.shape)
    near = near + 2 * near.multiply(near.T)
    return sparse.csr_array(near / near.sum(axis=1)[:, None])


def incidence(rows: Sequence[Iterable[str]]) -> sparse.csr_array:
    """Rows by their distinct values, with a 1 where a row has one."""
    cells = sorted({(value, row) for row, values in enumerate(rows) for value in values})
    columns = {value: n for n, value in enumerate(dict.fromkeys(value for value, _ in cells))}
    places = np.array([(row, columns[value]) for value, row in cells], np.int64).reshape(-1, 2)
    return sparse.csr_array((np.ones(len(cells), np.float32), places.T), (len(rows), len(columns)))


def weighted_cosines(matrix: sparse.csr_array, weights: Floats, damping: float) -> Floats:
    """Cosines between weighted rows. `damping` shrinks those that have little in them."""
    weighted = sparse.csr_array(matrix * weights)
    lengths = np.sqrt(weighted.power(2).sum(axis=1) + damping)
    scaled = sparse.csr_array(weighted / lengths[:, None], dtype=np.float32)
    cosines: Floats = (scaled @ scaled.T).toarray()
    return cosines


def normalised(products: Floats) -> Floats:
    """Turn inner products into the cosines of the centred points, in place."""
    means = products.mean(axis=0)
    products -= means
    products -= (means - means.mean())[:, None]
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-6))
    products /= lengths
    products /= lengths[:, None]
    return products

"""How alike the items are, from their vectors, their words, their senses and their topics."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from arborvec.loader.categories.senses import HypernymChances
from arborvec.loader.categories.topics import Topics
from arborvec.loader.core.arrays import Floats, smallest, unit
from arborvec.loader.text.nouns import Nouns

# The weight of each source, where the items' own vectors have 1.
_WORDS, _HEADINGS = 0.35, 0.5
# Hypernyms weigh more in a list of which WordNet knows more.
_HYPERNYMS = 1.6
_NEIGHBOURS_OF_500 = 8
_SMOOTHING_STEPS = 2


def centred(vectors: Floats) -> Floats:
    points = unit(vectors)
    return unit(points - points.mean(axis=0))


def neighbour_weights(similarity: Floats) -> sparse.csr_array:
    """Each item's nearest others, in rows that add up to 1. Mutual neighbours count thrice."""
    size = len(similarity)
    count = max(1, min(round(_NEIGHBOURS_OF_500 * (size / 500) ** 0.3), size // 6))
    costs = -similarity
    np.fill_diagonal(costs, np.inf)
    columns = smallest(costs, count).ravel()
    starts = np.arange(0, len(columns) + 1, count)
    near = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), costs.shape)
    near = near + 2 * near.multiply(near.T)
    return sparse.csr_array(near / near.sum(axis=1)[:, None])


def incidence(rows: Sequence[Iterable[str]]) -> tuple[list[str], sparse.csr_array]:
    """The distinct values, sorted, and a matrix with a 1 where a row has one."""
    cells = sorted({(value, row) for row, values in enumerate(rows) for value in values})
    values = list(dict.fromkeys(value for value, _ in cells))
    columns = {value: column for column, value in enumerate(values)}
    places = np.array([(row, columns[value]) for value, row in cells], np.int64).reshape(-1, 2)
    ones = np.ones(len(cells), np.float32)
    return values, sparse.csr_array((ones, places.T), (len(rows), len(values)))


def combined_similarity(
    points: Floats,
    near: sparse.csr_array,
    words: Sequence[Iterable[str]],
    kinds: HypernymChances,
    topics: Topics | None,
    nouns: Nouns,
) -> Floats:
    """Cosines between the items, with every source weighed in."""
    size = len(points)
    similarity: Floats = points @ points.T
    shared = incidence(words)[1]
    similarity += _WORDS * _cosines(shared, np.log(size / shared.sum(axis=0)) + 1, 1e-9)
    if kinds.synsets:
        held = kinds.chances.sum(axis=0)
        # A hypernym tells little if most of the list has it, or much of WordNet.
        narrowness = np.log(20_000 / np.array([nouns.sizes[synset] for synset in kinds.synsets]))
        weights = np.log((size + 1) / (held + 1)) * (held > 1.2) * np.clip(narrowness / 4, 0, 1)
        weight = _HYPERNYMS * kinds.known.mean() ** 2
        # A term that WordNet lacks follows its neighbours.
        doubt = 1 - kinds.chances.max(axis=1).toarray()
        chances = kinds.chances + 0.8 * (near @ kinds.chances) * doubt[:, None]
        similarity += weight * _cosines(chances, np.sqrt(weights), 2)
    if topics:
        held = topics.shares.sum(axis=0)
        weights = np.sqrt(np.log((size + 1) / (held + 1)) * (held > 1.2))
        similarity += _HEADINGS * _cosines(
            sparse.csr_array(topics.shares * (topics.shares > 0.02)), weights, 1
        )
    return _normalised(similarity)


def smoothed(similarity: Floats) -> Floats:
    """The cosines after each item has moved towards its neighbours, which sharpens clusters."""
    for _ in range(_SMOOTHING_STEPS):
        itself = sparse.eye_array(len(similarity), dtype=np.float32)
        step = neighbour_weights(similarity) + itself
        similarity = _normalised(step @ (step @ similarity).T)
    return similarity


def _cosines(matrix: sparse.csr_array, weights: Floats, damping: float) -> Floats:
    """Cosines between weighted rows. `damping` shrinks those that have little in them."""
    weighted = sparse.csr_array(matrix * weights)
    lengths = np.sqrt(weighted.power(2).sum(axis=1) + damping)
    scaled = sparse.csr_array(weighted / lengths[:, None], dtype=np.float32)
    cosines: Floats = (scaled @ scaled.T).toarray()
    return cosines


def _normalised(products: Floats) -> Floats:
    """Turn inner products into the cosines of the centred points, in place."""
    means = products.mean(axis=0)
    products -= means
    products -= (means - means.mean())[:, None]
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-6))
    products /= lengths
    products /= lengths[:, None]
    return products

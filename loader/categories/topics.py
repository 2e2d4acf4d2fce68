"""Which names of a catalogue each item belongs under, in the light of the whole list."""

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from arborvec.loader.categories import constants
from arborvec.loader.categories.catalogues import Catalogue
from arborvec.loader.categories.space import NameSpace
from arborvec.loader.core.arrays import ROOT, Floats, unit


def fields_of(points: Floats, neighbours: sparse.csr_array, space: NameSpace) -> Floats:
    """For each top heading, how far it applies to this list, from 0 to 1.

    Among a thousand programs, the ten that are named after animals make no zoo.
    """
    chances = space.fields(unit(points + neighbours @ points + points.mean(axis=0)))
    shares = (chances * (chances > 0.5)).sum(axis=0) + 1e-3
    applies: Floats = np.minimum(shares / shares.max() / (constants.LEAST_FIELD + 1e-9), 1) ** 3
    return applies


def vectors_of(catalogue: Catalogue, space: NameSpace) -> Floats:
    """Each name's vector, with some of its parent's: "Filters" are not all of one kind."""
    own, parents = space.embed(catalogue.names), np.array(catalogue.parents)
    return unit(own + 0.4 * own[parents] * (parents != ROOT)[:, None])


def find_topics(
    cosines: Floats, applies: Floats, neighbours: sparse.csr_array, catalogue: Catalogue
) -> sparse.csr_array:
    """Items by names: the chance that the item belongs under the name.

    `applies` says how far each name's field does. Where an item could go to several branches, it
    leans to the one that the list uses.
    """
    # Only the names that are some item's first choices matter, and a catalogue has thousands.
    context = cosines + constants.CONTEXT * (neighbours @ cosines)
    context += np.log(applies + 1e-4, dtype=np.float32) / constants.SHARPNESS
    tried = np.flatnonzero((context >= context.max(axis=1, keepdims=True) - 0.1).any(axis=0))
    under, evidence = catalogue.under[tried], constants.SHARPNESS * context[:, tried]
    cosines, parents = cosines[:, tried], np.array(catalogue.parents)
    sizes = catalogue.under.sum(axis=0)
    sure = expit(20 * (cosines.max(axis=1) - constants.FLOOR_IF_BROAD))
    best = softmax(evidence, axis=1)
    for _ in range(3):
        used = np.append(sure @ best @ under, sure.sum())
        even = sizes / np.append(sizes, len(sizes))[parents]
        steps = np.log((used[:-1] + 12 * even) / (used[parents] + 12) / even**0.5)
        best = softmax(evidence + constants.PRIOR * (under @ steps).astype(np.float32), axis=1)
    chosen = sparse.csr_array(best * (best > 0.01))
    chances = sparse.coo_array(chosen @ under)
    near = sparse.csr_array(chosen.multiply(cosines) @ under)[chances.row, chances.col]
    breadth = np.clip(np.log(sizes) / np.log(12), 0, 1)
    floors = constants.FLOOR + (constants.FLOOR_IF_BROAD - constants.FLOOR) * breadth
    chances.data *= expit(20 * (near / chances.data - floors[chances.col]))
    chances.data *= np.minimum(1, 3 * applies[chances.col])
    return sparse.csr_array(chances, dtype=np.float32)

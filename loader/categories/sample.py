"""A long list gets its categories from a sample, and its other items are filed under them."""

import hashlib
from collections.abc import Sequence

import numpy as np

from arborvec.loader.categories import constants
from arborvec.loader.categories.outline import Category
from arborvec.loader.core.arrays import Floats, Ints, group_by, spans, unit


def sample_of(keys: Sequence[str], seed: int) -> Ints:
    """Ascending rows, drawn by a hash of their keys so that a changed list keeps most of them."""
    if len(keys) <= constants.SAMPLE_SIZE:
        return np.arange(len(keys))
    hashes = [hashlib.blake2b(f"{seed} {key}".encode(), digest_size=8).digest() for key in keys]
    return np.sort(np.argsort(np.frombuffer(b"".join(hashes), ">u8"))[: constants.SAMPLE_SIZE])


def file_the_rest(root: Category, sample: Ints, vectors: Floats) -> Ints:
    """Renumber the outline from the sample's rows to the list's, and add the other items.

    Each joins the category whose own items it is nearest on average. Gives every item's proxy:
    the number in the sample of the nearest item in its category, or -1 where it has none.
    """
    proxies = np.full(len(vectors), -1)
    proxies[sample] = np.arange(len(sample))
    rest = np.flatnonzero(proxies < 0)
    homes = [category for category in list(root.walk())[1:] if category.items]
    drawn = [np.array(home.items) for home in homes]
    for category in root.walk():
        category.items = sample[category.items].tolist()
    if not homes or not len(rest):
        root.items += rest.tolist()
        return proxies
    mean = unit(vectors[sample]).mean(axis=0)
    points = unit(unit(vectors[sample]) - mean)
    centres = unit(np.array([points[rows].mean(axis=0) for rows in drawn]))
    for span in spans(len(rest), 20_000):
        others = unit(unit(vectors[rest[span]]) - mean)
        cosines = others @ centres.T
        choices = np.where(
            cosines.max(axis=1) < constants.LEAST_COSINE, len(homes), cosines.argmax(axis=1)
        )
        *filed, unfit = group_by(choices, len(homes) + 1)
        root.items += rest[span][unfit].tolist()
        for home, rows, places in zip(homes, drawn, filed, strict=True):
            home.items += rest[span][places].tolist()
            proxies[rest[span][places]] = rows[(others[places] @ points[rows].T).argmax(axis=1)]
    return proxies

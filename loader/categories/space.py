"""The space in which items are compared with names."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import softmax

from arborvec.loader.categories.catalogues import Catalogue
from arborvec.loader.core.arrays import Floats, unit

Encode = Callable[[Sequence[str]], Floats]


class NameSpace:
    """The encoder's space, stretched along what tells headings apart and not along spelling.

    The map is a shrunken linear discriminant, fitted on the headings' examples.
    """

    def __init__(self, headings: Catalogue, encode: Encode) -> None:
        self.encode = encode
        listed = zip(headings.names, headings.examples, strict=True)
        texts = [[name, name, *examples] for name, examples in listed]
        sizes = np.array(list(map(len, texts)))
        starts = sizes.cumsum() - sizes
        points = unit(encode([text for group in texts for text in group]))
        centres = np.add.reduceat(points, starts) / sizes[:, None]
        self._mean = points.mean(axis=0)
        spread = points - np.repeat(centres, sizes, axis=0)
        within, axes = np.linalg.eigh(spread.T @ spread)
        whitening = axes / np.sqrt(within + within.mean() + 1e-6)
        apart = (centres - self._mean) @ whitening
        between, axes = np.linalg.eigh(apart.T @ apart)
        stretch = (between / (between.mean() + 1e-9) + 0.1) ** 0.2
        self._map = (whitening @ axes * stretch).astype(np.float32)
        self.headings = unit(np.add.reduceat(self.project(points), starts))
        self._fields = headings.under[:, headings.tops].toarray()

    def project(self, vectors: Floats) -> Floats:
        return unit((unit(vectors) - self._mean) @ self._map)

    def embed(self, texts: Sequence[str]) -> Floats:
        return self.project(self.encode(texts)) if texts else self.headings[:0]

    def fields(self, points: Floats) -> Floats:
        """Points by the top headings, such as "nature": the chance that the point lies there."""
        chances: Floats = softmax(15 * points @ self.headings.T, axis=1) @ self._fields
        return chances

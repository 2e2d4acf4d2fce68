"""Everyday names for categories, and which of them suit each item."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from arborvec.loader.arrays import ROOT, Floats, unit
from arborvec.loader.categories.senses import Encode

# In cosines: a heading suits an item if it is within a gap of the best one, and above a floor.
_GAP, _FLOOR, _SLOPE = 0.08, 0.25, 30
_FIELD_PRIOR = 0.04
_SUBJECT = 0.16


class Headings(NamedTuple):
    """A tree, each heading before those under it. A name may stand in two places."""

    names: list[str]
    # The number of each one's parent, and of the broad heading of its field.
    parents: list[int]
    broad: list[int]

    def add(self, name: str, parent: int) -> int:
        self.broad.append(len(self.names) if parent == ROOT else self.broad[parent])
        self.parents.append(parent)
        self.names.append(name)
        return len(self.names) - 1


@cache
def read_headings() -> Headings:
    headings = Headings([], [], [])
    for line in Path(__file__).with_name("headings.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            broad, _, narrow = line.partition(": ")
            top = headings.add(broad, ROOT)
            for name, inner in re.findall(r"(\w[^,(]*\w)(?: \((.*?)\))?", narrow):
                parent = headings.add(name, top)
                for narrowest in inner.split(", ") if inner else ():
                    headings.add(narrowest, parent)
    return headings


class Topics:
    """How the headings suit the items, by the encoder. `items` are unit vectors."""

    def __init__(self, items: Floats, context: Floats, encode: Encode) -> None:
        self.items, self._encode = items, encode
        self._vectors: dict[str, Floats] = {}
        names, _, broad = read_headings()
        # What all headings share says only that a text is short and general.
        self._general = unit(encode(names)).mean(axis=0)
        self.headings = self.embed(names)
        # The broad heading that is true of the whole list, and so of no use within it.
        overall = np.quantile(items @ self.headings.T, 0.25, axis=0)
        field = max(set(broad), key=lambda number: (overall[number], number))
        self.subject = names[field] if overall[field] > _SUBJECT else None
        self._points = unit(items + context)
        starts, numbers = np.unique(broad, return_inverse=True)
        cosines = plain = self._points @ self.headings.T
        for _ in range(3):
            shares = softmax(20 * cosines, axis=1)
            fields = np.add.reduceat(shares, starts, axis=1)
            # In a list of kitchenware, a "drum grater" is no musical instrument.
            sizes = fields.sum(axis=0) + 1
            cosines = (
                plain
                + _FIELD_PRIOR * np.log(np.minimum(sizes / (0.05 * len(items) + 1), 1))[numbers]
            )
        self._bar = np.maximum(cosines.max(axis=1, keepdims=True) - _GAP, _FLOOR)
        # Items by headings: the chance that the item belongs under the heading.
        self.chances = self._chances(cosines, self.headings)
        # Each item as a blend of its best headings, and as a blend of broad ones.
        self.narrow, self.broad = unit(shares @ self.headings), np.sqrt(fields)
        self.shares = fields
        self.fields = np.zeros_like(self.chances)
        self.fields[:, starts] = np.minimum(3 * self.broad, 1)

    def embed(self, names: Sequence[str]) -> Floats:
        """Unit vectors for names of categories, to compare with `items`."""
        if new := sorted(set(names) - self._vectors.keys()):
            vectors = unit(unit(self._encode(new)) - self._general)
            self._vectors.update(zip(new, vectors, strict=True))
        return np.array([self._vectors[name] for name in names])

    def chances_of(self, names: Sequence[str]) -> Floats:
        """Items by names: as `chances`, for names that are not headings."""
        vectors = self.embed(names)
        return self._chances(self._points @ vectors.T, vectors)

    def _chances(self, cosines: Floats, names: Floats) -> Floats:
        """The context may choose between names, but the item itself must bring one to mind."""
        alone = expit(25 * (self.items @ names.T - _FLOOR))
        chances: Floats = expit(_SLOPE * (cosines - self._bar)) * alone
        return chances

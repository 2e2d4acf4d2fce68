"""Everyday names for categories, and which of them suit each item."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from arborvec.loader.arrays import Floats, unit
from arborvec.loader.categories.senses import Encode

P = {"gap": 0.09, "floor": 0.25, "slope": 30}


class Headings(NamedTuple):
    names: list[str]
    # For each heading, the number of the broad one above it. A broad one has its own.
    broad: list[int]


class Topics(NamedTuple):
    # Items by headings: the chance that the item belongs under the heading.
    chances: Floats
    fields: Floats
    # Each item as a blend of its best headings, and as a blend of broad ones.
    narrow: Floats
    broad: Floats


@cache
def read_headings() -> Headings:
    headings = Headings([], [])
    for line in Path(__file__).with_name("headings.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            broad, _, narrow = line.partition(": ")
            names = [broad, *narrow.split(", ")]
            headings.broad.extend([len(headings.names)] * len(names))
            headings.names.extend(names)
    return headings


def topics_of(vectors: Floats, encode: Encode) -> Topics:
    headings = read_headings()
    named = unit(encode(headings.names))
    # What all headings share says only that a text is short and general.
    named = unit(named - named.mean(axis=0))
    cosines = unit(vectors) @ named.T
    bar = np.maximum(cosines.max(axis=1, keepdims=True) - P["gap"], P["floor"])
    chances = expit(P["slope"] * (cosines - bar))
    shares = softmax(20 * cosines, axis=1)
    starts = np.unique(headings.broad)
    broad = np.sqrt(np.add.reduceat(shares, starts, axis=1))
    fields = np.zeros_like(chances)
    fields[:, starts] = np.minimum(3 * broad, 1)
    return Topics(chances, fields, unit(shares @ named), broad)

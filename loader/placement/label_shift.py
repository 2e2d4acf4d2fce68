"""Correcting for a list whose categories have other shares than the examples have.

Five examples of each category say nothing of a catalogue in which a quarter are T-shirts. The
list's own shares are estimated as Saerens, Latinne and Decaestecker (2002) do.
"""

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints

_ROUNDS = 3
# Only a demand of over this many times the expected one counts, since less may be confusion.
_EXCESS = 3
# As if every category were expected to get this many items more.
_SMOOTHING = 5
# Alike items are wrong together, so their number may choose a category, but not make it sure.
_SUREST = 0.6


def for_list_shares(chances: Floats, candidates: Ints, examples: Floats) -> Floats:
    """The items' `chances`, moved toward the categories that the other items crowd into.

    `examples` has the number of each category's examples. Each row keeps its sum.
    """
    sums, moved = chances.sum(axis=1, keepdims=True), chances
    expected = (examples * (sums.sum() / examples.sum()))[candidates]
    for _ in range(_ROUNDS):
        others = np.bincount(candidates.ravel(), moved.ravel())[candidates] - moved
        moved = chances * (1 + np.maximum(others - _EXCESS * expected, 0) / (expected + _SMOOTHING))
        moved *= sums / np.maximum(moved.sum(axis=1, keepdims=True), 1e-12)
    rise, room = moved - chances, np.maximum(_SUREST - chances, 0)
    allowed = np.divide(room, rise, out=np.ones_like(rise), where=rise > room + 1e-9)
    found: Floats = chances + allowed.min(axis=1, keepdims=True) * rise
    return found

"""Filing each item anew once the categories have names, so that the names stay true."""

from collections.abc import Mapping

import numpy as np

from arborvec.loader.arrays import Floats, Ints
from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.naming import Name
from arborvec.loader.categories.outline import Category

P = {"name": 0.8, "like": 1.0, "stay": 0.15, "bar": 0.65, "top": 0.4, "least": 0.5}


def refile(root: Category, names: Mapping[Category, Name], evidence: Evidence) -> None:
    """From the top down, an item enters the child that suits it best, if any does."""
    count = len(evidence.texts)
    suits: dict[Category, Floats] = {}
    named: dict[Category, Floats] = {}
    for category in reversed(list(root.walk())[1:]):
        members = category.members()
        inside = np.zeros(count, np.float32)
        inside[members] = 1
        holds = names[category].holds if category in names else np.zeros(count)
        # A name that is true of many items elsewhere says little of where one belongs.
        holds = holds * (holds[members].sum() / max(holds.sum(), 1e-6)) ** 0.5
        named[category] = np.max([holds, *(named[child] for child in category.children)], axis=0)
        suits[category] = (
            evidence.neighbours @ inside * max(1, 6 / len(members)) ** 0.5
            + P["like"] * _closeness(evidence.likeness, members)
            + P["name"] * named[category]
            + P["stay"] * inside
        )

    def file(category: Category, rows: Ints, bar: float) -> None:
        # An item enters only where it is about as much at home as the members are.
        passing = (
            np.where(suits[c][rows] >= bar * np.median(suits[c][c.members()]), suits[c][rows], 0)
            for c in category.children
        )
        scores = np.array([np.full(len(rows), P["least"]), *passing])
        choices = scores.argmax(axis=0)
        category.items = rows[choices == 0].tolist()
        for number, child in enumerate(category.children, 1):
            file(child, rows[choices == number], P["bar"])

    file(root, np.arange(count), P["top"])


def _closeness(likeness: Floats, members: list[int]) -> Floats:
    """Each item's mean likeness to the three other members that are most like it."""
    block = likeness[members]
    block[np.arange(len(members)), members] = -1
    count = max(1, min(3, len(members) - 1))
    closeness: Floats = np.partition(block, -count, axis=0)[-count:].mean(axis=0)
    return closeness

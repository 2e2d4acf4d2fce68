"""Filing each item anew once the categories have names, so that the names stay true."""

from collections.abc import Mapping

import numpy as np

from arborvec.loader.arrays import Floats, Ints
from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.naming import Name
from arborvec.loader.categories.outline import Category

# How well a category suits an item: the share of the item's neighbours in it, plus its likeness to
# the nearest members, plus this much for a true name, and for being in it already.
_NAME, _KEY_PHRASE, _STAYING = 1.3, 0.2, 0.15
# The least that will do: outright, and as a share of what the members have, at the top and below.
_LEAST, _SHARE_AT_THE_TOP, _SHARE_BELOW = 0.6, 0.4, 0.65
_SURELY_TRUE = 0.7
_CLAIM_ON_A_STRAY = 0.4


def refile(root: Category, names: Mapping[Category, Name], evidence: Evidence) -> None:
    """From the top down, an item enters the child that suits it best, if any does."""
    count = len(evidence.texts)
    # An item that the encoder does not know has neighbours too, but only by chance.
    nearness = evidence.neighbours.multiply(evidence.likeness).sum(axis=1)
    firmness = np.clip(nearness / max(np.median(nearness), 1e-6), 0, 1)
    suits: dict[Category, Floats] = {}
    named: dict[Category, Floats] = {}
    for category in reversed(list(root.walk())[1:]):
        members = category.members()
        inside = np.zeros(count, np.float32)
        inside[members] = 1
        holds = names[category].holds if category in names else np.zeros(count)
        # A name that is true of many items elsewhere says little of where one belongs.
        holds = holds * (holds[members].sum() / max(holds.sum(), 1e-6)) ** 0.5
        # Of two true names, the narrower says more.
        holds *= (5 / len(members)) ** 0.06
        named[category] = np.max([holds, *(named[child] for child in category.children)], axis=0)
        suits[category] = (
            firmness * (evidence.neighbours @ inside) * max(1, 6 / len(members)) ** 0.5
            + _closeness(evidence.likeness, members)
            + (_KEY_PHRASE if evidence.sentences else _NAME) * named[category]
            + _STAYING * inside
        )

    def file(category: Category, rows: Ints, bar: float) -> None:
        lax = 0.5 if evidence.sentences else 1
        # An item enters only where it is about as much at home as the members are.
        passing = (
            suits[c][rows]
            * (
                (suits[c][rows] >= lax * bar * np.median(suits[c][c.members()]))
                | (named[c][rows] > _SURELY_TRUE)
            )
            for c in category.children
        )
        scores = np.array([np.full(len(rows), lax * _LEAST), *passing])
        choices = scores.argmax(axis=0)
        category.items = rows[choices == 0].tolist()
        for number, child in enumerate(category.children, 1):
            file(child, rows[choices == number], _SHARE_BELOW)

    file(root, np.arange(count), _SHARE_AT_THE_TOP)


def file_strays(root: Category, names: Mapping[Category, Name], evidence: Evidence) -> None:
    """An item that is loose at the top joins the narrowest category whose name is true of it."""
    categories = list(root.walk())[1:]
    if not categories:
        return
    claims = np.array(
        [
            (
                names[c].holds * len(c.members()) ** -0.06
                + 0.5 * _closeness(evidence.likeness, c.members())
            )
            for c in categories
        ]
    )
    for row in list(root.items):
        if claims[:, row].max() > _CLAIM_ON_A_STRAY:
            root.items.remove(row)
            categories[claims[:, row].argmax()].items.append(row)


def rescue(root: Category, names: dict[Category, Name], evidence: Evidence, smallest: int) -> None:
    """The items that are loose at the top get new categories, where a name is true of enough."""
    vocabulary = evidence.vocabulary
    unused = ~np.isin(vocabulary.names, [names[c].text for c in root.walk() if c in names])
    while len(root.items) >= smallest and unused.any():
        holds = vocabulary.holds[root.items].toarray()
        holds[holds < 0.45] = 0
        # A name that is true mostly of items elsewhere would mislead.
        scores = (
            holds.sum(axis=0) * vocabulary.appeal * (holds.sum(axis=0) / vocabulary.totals) ** 0.5
        )
        scores *= unused & ((holds > 0).sum(axis=0) >= smallest) & (vocabulary.appeal > 0.6)
        if scores[best := int(scores.argmax())] < 0.3 * smallest:
            return
        category = Category(np.array(root.items)[holds[:, best] > 0].tolist())
        root.discard(set(category.items))
        root.children.append(category)
        names[category] = Name(vocabulary.names[best], vocabulary.held_by([best])[0], 1.0)
        unused[best] = False


def _closeness(likeness: Floats, members: list[int]) -> Floats:
    """Each item's mean likeness to the three other members that are most like it."""
    block = likeness[members]
    block[np.arange(len(members)), members] = -1
    count = max(1, min(3, len(members) - 1))
    closeness: Floats = np.partition(block, -count, axis=0)[-count:].mean(axis=0)
    return closeness

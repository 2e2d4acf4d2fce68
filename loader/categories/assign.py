"""Filing each item anew once the categories have names, so that the names stay true."""

from collections.abc import Mapping

import numpy as np

from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.names import Name
from arborvec.loader.categories.outline import Category
from arborvec.loader.core.arrays import Floats, Ints

# How well a category suits an item: the share of the item's neighbours in it, plus its similarity
# to the nearest members, plus this much for a true name, and for being in it already.
_NAME, _STAYING = 1.0, 0.15
# The least that will do: outright, and as a share of what the members have, at the top and below.
_LEAST, _SHARE_AT_THE_TOP, _SHARE_BELOW = 0.6, 0.4, 0.55
_SURELY_TRUE = 0.7
_LEAST_CLAIM = 0.4


def reassign_items(root: Category, names: Mapping[Category, Name], evidence: Evidence) -> None:
    """Assign every item anew, given the names.

    From the top down, an item enters the child that suits it best, if any does.
    """
    count = len(evidence.texts)
    # An item that the encoder does not know has neighbours too, but only by chance.
    nearness = evidence.neighbours.multiply(evidence.similarity).sum(axis=1)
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
            + _closeness(evidence.similarity, members)
            + _NAME * named[category]
            + _STAYING * inside
        )

    def file(category: Category, rows: Ints, bar: float) -> None:
        # An item enters only where it is about as much at home as the members are.
        passing = (
            suits[c][rows]
            * (
                (suits[c][rows] >= bar * np.median(suits[c][c.members()]))
                | (named[c][rows] > _SURELY_TRUE)
            )
            for c in category.children
        )
        scores = np.array([np.full(len(rows), _LEAST), *passing])
        choices = scores.argmax(axis=0)
        category.items = rows[choices == 0].tolist()
        for number, child in enumerate(category.children, 1):
            file(child, rows[choices == number], _SHARE_BELOW)

    file(root, np.arange(count), _SHARE_AT_THE_TOP)


def follow_names(root: Category, names: Mapping[Category, Name], evidence: Evidence) -> None:
    """Move each item under a heading that is surely true of it, whatever its neighbours do."""
    categories = list(root.walk())[1:]
    headed = [c for c in categories if names[c].text in evidence.vocabulary.headings]
    homes = {row: category for category in root.walk() for row in category.items}
    # Broad ones come first, so that an item ends under the narrowest.
    for category in headed:
        below = set(category.walk())
        for row in np.flatnonzero(names[category].holds > _SURELY_TRUE).tolist():
            home = homes[row]
            misled = home is root or names[home].holds[row] < 0.5
            if home not in below and (misled or category in home.walk()):
                home.items.remove(row)
                category.items.append(row)
                homes[row] = category
    # Among drinks, beer leaves "spirits".
    for parent in [c for c in reversed(headed) if c.children]:
        for child in parent.children:
            ours, theirs = names[child].holds, names[parent].holds
            if len(wrong := [r for r in child.items if ours[r] < 0.05 and theirs[r] > 0.9]):
                child.discard(set(wrong))
                parent.items += wrong


def assign_loose_items(root: Category, names: Mapping[Category, Name], evidence: Evidence) -> None:
    """Move items that are loose at the top into a category whose name and members suit them."""
    categories = [category for category in list(root.walk())[1:] if category.members()]
    if not categories:
        return
    claims = []
    for category in categories:
        name, members = names[category], category.members()
        claims.append(
            (name.holds + evidence.leaning(name.text, name.holds)) / 2 * len(members) ** -0.1
            + 0.5 * _closeness(evidence.similarity, members)
            + 0.3 * evidence.neighbours[:, members].sum(axis=1) * len(members) ** -0.2
        )
    best, choices = np.max(claims, axis=0), np.argmax(claims, axis=0)
    for row in [row for row in root.items if best[row] > _LEAST_CLAIM]:
        root.items.remove(row)
        categories[choices[row]].items.append(row)


def group_loose_items(
    root: Category, names: dict[Category, Name], evidence: Evidence, smallest: int
) -> None:
    """Make new categories of loose items, where a name is true of enough of them."""
    vocabulary = evidence.vocabulary
    unused = ~np.isin(vocabulary.names, [names[c].text for c in root.walk() if c in names])
    unused &= vocabulary.quality > 0.6
    for parent in list(root.walk()):
        # At the top, where the alternative is "Other", two items will do.
        least = max(2, smallest - 1) if parent is root else smallest
        bar = 0.3 if parent is root else 0.5
        while len(parent.items) >= least and unused.any() and (parent is root or parent.children):
            holds = vocabulary.holds[parent.items].toarray()
            holds[holds < 0.4] = 0
            # A name that is true mostly of items elsewhere would mislead.
            held = holds.sum(axis=0)
            scores = held * vocabulary.quality * (held / vocabulary.totals) ** 0.5
            scores *= unused & ((holds > 0).sum(axis=0) >= least)
            if scores[best := int(scores.argmax())] < bar * smallest:
                break
            category = Category(np.array(parent.items)[holds[:, best] > 0].tolist())
            parent.discard(set(category.items))
            parent.children.append(category)
            names[category] = Name(vocabulary.names[best], vocabulary.held_by([best])[0], 1.0)
            unused[best] = False


def _closeness(similarity: Floats, members: list[int]) -> Floats:
    """Each item's mean similarity to the three other members that are most like it."""
    block = similarity[members]
    block[np.arange(len(members)), members] = -1
    count = max(1, min(3, len(members) - 1))
    closeness: Floats = np.partition(block, -count, axis=0)[-count:].mean(axis=0)
    return closeness

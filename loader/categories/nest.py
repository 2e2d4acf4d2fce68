"""Moving whole categories, until each lies under a name that is true of it."""

import numpy as np

from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.names import Name
from arborvec.loader.categories.outline import Category
from arborvec.loader.categories.vocabulary import f_measure

# The mean chance that a parent's name is true of a child's items, under which the child leaves.
_LEAST_TRUE = 0.3
# How closely a category must be tied to a sibling to move into it, and where there are too many.
_TIE, _TIE_IF_CROWDED, _TIE_OF_A_TOPIC = 0.55, 0.4, 0.28
_TRUTH_OF_A_NEW_PARENT, _TRUTH_OF_A_BROAD_TOPIC = 0.5, 0.45


def lift_subcategories(root: Category, names: dict[Category, Name], evidence: Evidence) -> None:
    """Move a category out of a parent whose name is not true of it: "herbs" of "spices"."""
    for above in root.upwards():
        for parent in list(above.children):
            for child in list(parent.children):
                members = child.members()
                true = members and _mean_chance(names[parent], members, evidence) >= _LEAST_TRUE
                if not true or not _may_nest(names[child].text, names[parent].text, evidence):
                    parent.children.remove(child)
                    above.children.append(child)


def _may_nest(child: str, parent: str, evidence: Evidence) -> bool:
    """Whether one name may go under another. Two headings must be so in the tree of headings."""
    numbers, under = evidence.vocabulary.headings, evidence.headings.under
    if parent not in numbers:
        return True
    halves = [child] if child in numbers else child.split(" & ")
    return all(under[numbers[half], numbers[parent]] for half in halves if half in numbers)


def nest_under_siblings(
    root: Category, names: dict[Category, Name], evidence: Evidence, most: int
) -> None:
    """Move a category down into a larger sibling whose name is true of it."""
    for parent in [root] if evidence.sentences else list(root.walk()):
        for child in sorted(parent.children, key=lambda c: len(c.members())):
            members = child.members()
            near = evidence.neighbours[members].sum(axis=0)
            near[members] = 0
            near /= near.sum() + 0.1 * len(members)
            larger = [c for c in parent.children if len(c.members()) > 1.3 * len(members)]
            if evidence.sentences:
                larger = [c for c in larger if c.children and not child.children]
            else:
                larger = [
                    c for c in larger if _may_nest(names[child].text, names[c].text, evidence)
                ]
            ties = [
                0.75 * _mean_chance(names[c], members, evidence) + 0.35 * near[c.members()].sum()
                for c in larger
            ]
            bar = _TIE_IF_CROWDED if len(parent.children) > most else _TIE
            bar = _TIE_OF_A_TOPIC if evidence.sentences else bar
            if ties and max(ties) >= bar:
                parent.children.remove(child)
                larger[int(np.argmax(ties))].children.append(child)


def _mean_chance(name: Name, members: list[int], evidence: Evidence) -> float:
    """The mean chance that a name is true of these items, or that they lean to its heading."""
    return float(evidence.leaning(name.text, name.holds)[members].mean())


def add_parents(root: Category, names: dict[Category, Name], evidence: Evidence, most: int) -> None:
    """While the top is crowded, put the categories that one name is true of under it."""
    vocabulary, count = evidence.vocabulary, len(evidence.texts)
    while len(root.children) > most and vocabulary.names:
        members = [child.members() for child in root.children]
        sizes = np.array([len(rows) for rows in members])[:, None]
        shared = np.array([vocabulary.holds[rows].sum(axis=0) for rows in members])
        under = shared > 0.45 * sizes
        totals = vocabulary.totals
        if evidence.sentences:
            # "Fees" may head the fees that are left, once "cards" and "transfers" have theirs.
            done = np.array([bool(child.children) for child in root.children])
            under[done], totals = False, totals - 0.7 * shared[done].sum(axis=0)
        size = (under * sizes).sum(axis=0)
        scores = f_measure((under * shared).sum(axis=0), size, totals, count) * vocabulary.quality
        balanced = (under * sizes).max(axis=0) < 0.8 * size
        # A narrow topic yields its name, such as "transfers", and is named again later.
        keeping = [c for c in root.walk() if c in names and (c.children or not evidence.sentences)]
        unused = ~np.isin(vocabulary.names, [names[c].text for c in keeping])
        scores *= balanced & unused & (size < 0.45 * count)
        least = _TRUTH_OF_A_BROAD_TOPIC if evidence.sentences else _TRUTH_OF_A_NEW_PARENT
        if scores[best := int(scores.argmax())] < least:
            return
        parent = Category(
            children=[c for c, taken in zip(root.children, under[:, best], strict=True) if taken]
        )
        root.children = [c for c in root.children if c not in parent.children] + [parent]
        holds = vocabulary.held_by([best])[0]
        names[parent] = Name(vocabulary.names[best], holds, scores[best])

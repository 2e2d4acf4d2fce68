"""Moving whole categories, until each lies under a name that is true of it."""

from collections import defaultdict
from functools import cache

import numpy as np

from arborvec.loader.arrays import ROOT
from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.headings import read_headings
from arborvec.loader.categories.naming import Name
from arborvec.loader.categories.outline import Category
from arborvec.loader.categories.vocabulary import truth

# The mean chance that a parent's name is true of a child's items, under which the child leaves.
_LEAST_TRUE = 0.3
# How closely a category must be tied to a sibling to move into it, and where there are too many.
_TIE, _TIE_IF_CROWDED = 0.55, 0.4
_TRUTH_OF_A_NEW_PARENT = 0.55
_SHARE_OF_A_FIELD = 0.35


def hoist(root: Category, names: dict[Category, Name]) -> None:
    """A category leaves a parent whose name is not true of it: "herbs" are not "spices"."""
    for above in root.upwards():
        for parent in list(above.children):
            for child in list(parent.children):
                true = names[parent].holds[child.members()].mean() >= _LEAST_TRUE
                if not true or not _may_nest(names[child].text, names[parent].text):
                    parent.children.remove(child)
                    above.children.append(child)


@cache
def _may_nest(child: str, parent: str) -> bool:
    """Under a narrow heading, the only headings are those that the list of headings puts there."""
    names, parents, _ = read_headings()
    if " & " in child:
        return all(_may_nest(half, parent) for half in child.split(" & "))
    if child not in names or parent not in names or parents[names.index(parent)] == ROOT:
        return True
    return any(
        names[up] == parent
        for name, up in zip(names, parents, strict=True)
        if name == child and up != ROOT
    )


def adopt(root: Category, names: dict[Category, Name], evidence: Evidence, most: int) -> None:
    """A category moves down into a larger one beside it whose name is true of it."""
    for parent in [root] if evidence.sentences else list(root.walk()):
        for child in sorted(parent.children, key=lambda c: len(c.members())):
            members = child.members()
            near = evidence.neighbours[members].sum(axis=0)
            near[members] = 0
            near /= near.sum() + 0.1 * len(members)
            larger = [c for c in parent.children if len(c.members()) > 1.3 * len(members)]
            larger = [c for c in larger if _may_nest(names[child].text, names[c].text)]
            ties = [
                0.75 * names[c].holds[members].mean() + 0.35 * near[c.members()].sum()
                for c in larger
            ]
            bar = _TIE_IF_CROWDED if len(parent.children) > most else _TIE
            if ties and max(ties) >= bar:
                parent.children.remove(child)
                larger[int(np.argmax(ties))].children.append(child)


def gather(root: Category, names: dict[Category, Name], evidence: Evidence, most: int) -> None:
    """While the top is crowded, the categories that one name is true of go under it."""
    vocabulary, count = evidence.vocabulary, len(evidence.texts)
    while len(root.children) > most and vocabulary.names:
        members = [child.members() for child in root.children]
        sizes = np.array([len(rows) for rows in members])[:, None]
        shared = np.array([vocabulary.holds[rows].sum(axis=0) for rows in members])
        under = shared > 0.45 * sizes
        size = (under * sizes).sum(axis=0)
        scores = (
            truth((under * shared).sum(axis=0), size, vocabulary.totals, count) * vocabulary.appeal
        )
        balanced = (under * sizes).max(axis=0) < 0.8 * size
        unused = ~np.isin(vocabulary.names, [name.text for name in names.values()])
        scores *= balanced & unused & (size < 0.45 * count)
        if scores[best := int(scores.argmax())] < _TRUTH_OF_A_NEW_PARENT:
            return
        parent = Category(
            children=[c for c, taken in zip(root.children, under[:, best], strict=True) if taken]
        )
        root.children = [c for c in root.children if c not in parent.children] + [parent]
        holds = vocabulary.held_by([best])[0]
        names[parent] = Name(vocabulary.names[best], holds, scores[best])


def gather_by_field(root: Category, evidence: Evidence, most: int) -> None:
    """While the top is still crowded, the categories of one field go under its broad heading."""
    if not evidence.topics or not evidence.language.is_english:
        return
    stem, headings = evidence.language.stem, read_headings()
    broad = [headings.names[number] for number in np.unique(headings.broad)]
    own_field = {
        stem(name): headings.names[n]
        for name, n in zip(headings.names, headings.broad, strict=True)
    }
    fields = defaultdict(list)
    for child in root.children:
        shares = evidence.topics.shares[child.members()].mean(axis=0)
        if (named := own_field.get(stem(child.name))) in broad:
            shares[broad.index(named)] += 0.15
        if shares.max() >= _SHARE_OF_A_FIELD:
            fields[broad[shares.argmax()]].append(child)
    fields.pop(evidence.topics.subject or "", None)
    existing = {stem(category.name): category for category in root.walk()}
    for field, children in sorted(fields.items(), key=lambda entry: -len(entry[1])):
        parent = existing.get(stem(field), Category(name=field))
        others = [child for child in children if parent not in child.walk()]
        small = sum(len(child.members()) for child in others) < 0.5 * len(evidence.texts)
        if len(root.children) > most and small and len(others) >= (1 if parent.members() else 2):
            root.children = [child for child in root.children if child not in others]
            root.children += [] if parent.members() else [parent]
            parent.children += others

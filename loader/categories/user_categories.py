"""Putting the user's own categories into the computed outline, and filling them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from arborvec.loader.categories.describe import Description
from arborvec.loader.categories.fixed_nodes import FixedNodes
from arborvec.loader.categories.outline import Category
from arborvec.loader.core.arrays import ROOT, Floats, Ints, spans
from arborvec.loader.core.terms import Terms, described

_BAR = 0.5
_MOST = 0.6
_SYNONYM = 0.68


def own_categories(items: Terms, fixed_nodes: FixedNodes) -> dict[int, Category]:
    """By node, each with its decided items and children."""
    own = {}
    for node in sorted(fixed_nodes.categories):
        if node < fixed_nodes.count:
            definition = items.definitions[node] if items.definitions else None
            own[node] = Category(
                [], [], items.names[node], node, items.keys[node], definition, True
            )
        else:
            key, name, definition = fixed_nodes.unlisted[node - fixed_nodes.count]
            own[node] = Category([], [], name, None, key, definition, True)
    for child, parent in sorted(fixed_nodes.parents.items()):
        if parent != ROOT and child in own:
            own[parent].children.append(own[child])
        elif parent != ROOT:
            own[parent].items.append(child)
    return own


def fill(
    root: Category,
    own: Mapping[int, Category],
    fixed_nodes: FixedNodes,
    description: Description,
    proxies: Ints,
    former: Mapping[str, list[int]],
) -> None:
    """Move into each own category the items that suit it, and whole groups of such.

    `proxies` gives each item its row in the description, or that of one like it. `former` gives the
    members that each key had in the earlier tree.
    """
    fixed = {row for row in (*fixed_nodes.parents, *own) if row < fixed_nodes.count}
    computed = {category: set(category.members()) for category in list(root.walk())[1:]}
    categories = list(own.values())
    choices = _choices(categories, computed, description, proxies, former)
    root.discard(fixed)
    holders = {child: parent for parent in root.walk() for child in parent.children}
    moved: set[int] = set(fixed)
    for group in computed:
        rows = group.members()
        (choice, votes), *_ = Counter(choices[rows].tolist()).most_common(1) or [(-1, 0)]
        outside = holders[group] is root or holders[group] in holders
        if not outside:
            del holders[group]
        elif choice >= 0 and votes >= _MOST * len(rows) and _agree(group, choices, choice):
            holders.pop(group).children.remove(group)
            categories[choice].children.append(group)
            moved.update(rows)
    singles = {row for row in np.flatnonzero(choices >= 0).tolist() if row not in moved}
    root.discard(singles)
    for row in sorted(singles):
        categories[choices[row]].items.append(row)
    stem = description.language.stem
    for category in categories:
        size, waiting = len(category.members()), list(category.children)
        for child in waiting:
            same = len(child.members()) > 0.8 * size or stem(child.name) == stem(category.name)
            if same and not child.kept:
                waiting += child.children
                category.dissolve(child)

    # What is left of a computed category may be too little for its name.
    hosts = [g for g in holders if len(g.members()) >= 0.25 * len(computed[g])]
    taken = {stem(category.name) for category in categories}
    hosts = [group for group in hosts if stem(group.name) not in taken]
    for parent in root.upwards():
        for child in [child for child in parent.children if child not in hosts]:
            parent.dissolve(child)
    for node, category in own.items():
        if node not in fixed_nodes.parents:
            # The top of the user's own tree of categories stays at the top.
            held = set() if any(c.kept for c in category.children) else set(category.members())
            around = [g for g in hosts if len(held & computed[g]) > _MOST * len(held) > 0]
            smaller = (g for g in reversed(around) if len(held) < 0.75 * len(computed[g]))
            next(smaller, root).children.append(category)
        elif fixed_nodes.parents[node] == ROOT:
            root.children.append(category)
    root.items += [c for c, p in fixed_nodes.parents.items() if p == ROOT and c not in own]


def _agree(group: Category, choices: Ints, choice: int) -> bool:
    """A group moves whole only if each subgroup suits, and no other category wants much of it."""
    own, parts = choices[group.members()], (choices[child.members()] for child in group.children)
    is_contested = ((own >= 0) & (own != choice)).mean() >= 0.1
    return not is_contested and all(choice in part for part in parts if len(part))


def _choices(
    categories: Sequence[Category],
    computed: Mapping[Category, set[int]],
    description: Description,
    proxies: Ints,
    former: Mapping[str, list[int]],
) -> Ints:
    """For each item, the number of the own category that suits it best, or -1."""
    best, choices = np.full(len(proxies), _BAR), np.full(len(proxies), -1)
    examples = {row for category in categories for row in category.items}
    levels: Counter[Category] = Counter()
    for top in set(categories) - {child for c in categories for child in c.children}:
        for category in top.walk():
            levels.update(dict.fromkeys(category.children, levels[category] + 1))
    for span in spans(len(categories), 256):
        named = _named(categories[span], description)
        for number, (category, holds) in enumerate(zip(categories[span], named, strict=True)):
            suits = np.where(proxies >= 0, holds[proxies], 0)
            if (suits > _BAR).sum() < 3 or len(category.items) > 1:
                suits[_like_examples(category, computed, examples)] += _BAR + 0.1
            suits[former.get(category.key or "", [])] += 1
            # Of two that suit an item, the narrower takes it.
            suits = np.where(suits > _BAR, suits + 0.3 * min(levels[category], 3), 0)
            choices[suits > best] = span.start + number
            best = np.maximum(best, suits)
    return choices


def _named(categories: Sequence[Category], description: Description) -> Floats:
    """Categories by the description's items: the chance that the name is true of the item."""
    vocabulary, stem = description.vocabulary, description.language.stem
    columns = {stem(name): column for column, name in enumerate(vocabulary.names)}
    holds = np.zeros((len(categories), len(description.names)), np.float32)
    for row, category in enumerate(categories):
        parts = [category.name, *re.split(r",|&|/| and ", category.name)]
        if found := [columns[stem(part)] for part in parts if stem(part) in columns]:
            holds[row] = vocabulary.holds[:, found].max(axis=1)
    if space := description.space:
        texts = [described(category.name, category.definition) for category in categories]
        vectors = space.embed(texts)
        cosines = vectors @ description.points.T
        # A name that means much the same as another is true of what that is.
        synonyms = expit(25 * (vectors @ space.embed(vocabulary.names).T - _SYNONYM))
        # Cosines only stand in where nothing else tells: "carrot" is near "fruit", and none.
        unknown = holds.max(axis=1, keepdims=True) < _BAR
        for row in np.flatnonzero(unknown).tolist() if vocabulary.names else ():
            holds[row] = np.maximum(holds[row], (vocabulary.holds * synonyms[row]).max(axis=1))
        holds = np.maximum(holds, 0.8 * unknown * expit(20 * (cosines - 0.4))) + 0.2 * cosines
    smoothed: Floats = 0.7 * holds + 0.3 * (description.neighbours @ holds.T).T
    return smoothed


def _like_examples(
    category: Category, computed: Mapping[Category, set[int]], examples: set[int]
) -> list[int]:
    """The members of the computed groups in which the decided items are mostly this one's."""
    mine, found = set(category.items), set()
    # One example says too little to turn a term of the list into a category of others.
    least = 2 if category.row is not None else 1
    for group, members in computed.items() if len(mine) >= least else ():
        inside = members & mine
        if inside and len(inside) >= 0.75 * len(members & examples):
            spread = not any(inside <= computed[child] for child in group.children)
            # Tomato and cucumber under "Salad" say nothing of the root vegetables beside them.
            others = [computed[child] for child in group.children if not computed[child] & mine]
            found |= members.difference(*others) if spread else set()
    return sorted(found)

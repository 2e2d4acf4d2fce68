"""Step 5: the groups go under broader names, until the top is as short as a menu."""

from collections.abc import Sequence

import numpy as np

from arborvec.loader.categories import constants
from arborvec.loader.categories.describe import Description
from arborvec.loader.categories.doubtful import ELLIPSIS, is_doubtful
from arborvec.loader.categories.names import Group, joined, name_key, name_options
from arborvec.loader.categories.outline import Category


def nest(groups: Sequence[Group], description: Description, depth: int) -> Category:
    """The groups as a tree. The items that are in none are loose in its root."""
    count = len(description.names)
    loose = set(range(count)).difference(*(group.rows for group in groups))
    root = Category(sorted(loose), [Category(list(g.rows), name=g.name) for g in groups])
    # "Other" may need a place too.
    most = int(np.clip(1.3 * count**0.5, 10, constants.MOST_AT_THE_TOP - 1))
    _add_parents(root, root, description, most)
    _join_the_rest(root, description, most)
    for parent in list(root.children) if depth > 2 else ():
        _add_levels(parent, root, description, depth - 2)
    return root


def _add_levels(parent: Category, root: Category, description: Description, levels: int) -> None:
    if levels and parent.children:
        _add_parents(parent, root, description, constants.MOST_AT_THE_TOP // 2)
        for child in parent.children:
            _add_levels(child, root, description, levels - 1)


def _add_parents(parent: Category, root: Category, description: Description, most: int) -> None:
    """Put the children that one name is true of under it, while there is a good one."""
    vocabulary, language = description.vocabulary, description.language
    keys = [name_key(name, language) for name in vocabulary.names]
    fewest = constants.FEWEST_AT_THE_TOP if parent is root else 2
    while keys and len(narrow := [c for c in parent.children if not c.children]) > 1:
        sizes = np.array([[len(child.items)] for child in narrow])
        shared = np.array([vocabulary.holds[child.items].sum(axis=0) for child in narrow])
        cosines = np.array([vocabulary.cosines[child.items].sum(axis=0) for child in narrow])
        under = shared >= constants.LEAST_TRUE * sizes
        # A group that has the name already becomes the parent, and nothing else may have it.
        namesakes = {name_key(c.name, language): c for c in root.walk()}
        exists = np.array([key in namesakes for key in keys])
        for column in np.flatnonzero(exists):
            is_it = [child is namesakes[keys[column]] for child in narrow]
            under[:, column] = (under[:, column] | is_it) & any(is_it)
        size, taken = np.maximum((under * sizes).sum(axis=0), 1), under.sum(axis=0)
        scores = vocabulary.scores((under * shared).sum(0), (under * cosines).sum(0), size)
        crowded = len(parent.children) > most
        scores *= scores >= (
            constants.PARENT_SCORE_IF_CROWDED if crowded else constants.PARENT_SCORE
        )
        # However short the menu, birds of prey go under the birds that it has.
        is_short = exists & (len(parent.children) < fewest)
        scores *= (taken > 1) & ((len(parent.children) - taken + 1 >= fewest) | is_short)
        scores *= size <= (0.4 if parent is root else 0.85) * len(parent.members())
        # Of two true names the broader comes first, since the other can go inside it.
        if not scores[best := int((scores * np.maximum(taken, 1) ** 0.2).round(4).argmax())]:
            return
        children = [child for child, goes in zip(narrow, under[:, best], strict=True) if goes]
        made = Category([], list(children), vocabulary.names[best])
        parent.children = [c for c in parent.children if c not in children] + [made]
        if (namesake := namesakes.get(keys[best])) in children:
            # A few odd ones out of many watches are no subcategories.
            many = len(namesake.items) > max(constants.MANY, len(made.members()) / 2)
            for child in list(children) if many else [namesake]:
                made.dissolve(child)


def _join_the_rest(root: Category, description: Description, most: int) -> None:
    """Where true names are too few, join the nearest categories."""
    bunches = [[child] for child in root.children]
    if len(bunches) <= most:
        return
    members = np.zeros((len(bunches), len(description.names)), np.float32)
    for row, child in enumerate(root.children):
        members[row, child.members()] = 1
    products = members @ description.similarity @ members.T
    while len(bunches) > most:
        lengths = np.sqrt(np.maximum(products.diagonal(), 1e-6))
        counts = np.array([sum(1 + len(c.children) for c in bunch) for bunch in bunches])
        nearness = products / np.outer(lengths, lengths) - 0.03 * np.add.outer(counts, counts)
        np.fill_diagonal(nearness, -np.inf)
        a, b = sorted(np.unravel_index(nearness.round(4).argmax(), nearness.shape))
        bunches[a] += bunches.pop(b)
        products[a] += products[b]
        products[:, a] += products[:, b]
        products = np.delete(np.delete(products, b, axis=0), b, axis=1)
    lone, joint = [b[0] for b in bunches if not b[1:]], [b for b in bunches if b[1:]]
    used = {name_key(category.name, description.language) for category in root.walk()}
    root.children = lone + [_parent_of(bunch, description, used) for bunch in joint]


def _parent_of(
    children: list[Category], description: Description, used: set[frozenset[str]]
) -> Category:
    """A parent that lists its children, or else has an unused name that most of its items fit."""
    parent = Category([], children, _listed(children, description))
    for option in name_options(parent.members(), description) if is_doubtful(parent.name) else ():
        key = name_key(option.name, description.language)
        if option.score >= constants.PARENT_SCORE_IF_CROWDED and key not in used:
            parent.name = option.name
            used.add(key)
            break
    return parent


def _listed(children: Sequence[Category], description: Description) -> str:
    """The children's names as one. It is doubtful if it leaves some out."""
    ranked = sorted(children, key=lambda c: (is_doubtful(c.name), -len(c.members())))
    names = [child.name for child in ranked if not is_doubtful(child.name)]
    names = names or [child.name.removesuffix(ELLIPSIS).split(",")[0].strip() for child in ranked]
    if len(names) <= 3 and not is_doubtful(ranked[-1].name):
        last = joined(names[-2], names[-1], description.language) or ", ".join(names[-2:])
        if len(name := ", ".join([*names[:-2], last])) <= 48:
            return name
    return ", ".join([*names[: 3 if len("".join(names[:3])) < 36 else 2], ELLIPSIS])

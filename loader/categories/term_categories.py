"""From the evidence to named categories: group, then name, arrange and file until they agree."""

import numpy as np

from arborvec.loader.categories.assign import (
    assign_loose_items,
    follow_names,
    group_loose_items,
    reassign_items,
)
from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.groups import choose_groups, most_at_the_top, smallest_group
from arborvec.loader.categories.names import ELLIPSIS, Name, choose_names
from arborvec.loader.categories.nest import add_parents, lift_subcategories, nest_under_siblings
from arborvec.loader.categories.outline import Category

_LEAST_SCORE = 0.58
_LEAST_OF_BEST = 0.8
# At the top, the alternative to a weak name is "Other".
_LENIENCE_AT_THE_TOP = 0.8
_SHORT, _SCORE_IF_SHORT = 18, 1.0
_LARGEST_CHILD = 0.85
# The overlap of their items from which two names are synonyms.
_SYNONYMS = 0.66


def outline_of(evidence: Evidence, depth: int, detail: float) -> Category:
    """Group terms into named categories. Those that fit nowhere are loose in the root."""
    count = len(evidence.texts)
    root = choose_groups(evidence, depth, detail)
    smallest, tops = smallest_group(count, detail), most_at_the_top(count, detail)
    for _ in range(2):
        names = _named(root, evidence)
        lift_subcategories(root, names, evidence)
        _dissolve_by_size(root, smallest)
        if depth > 1:
            nest_under_siblings(root, names, evidence, tops)
        add_parents(root, names, evidence, tops)
        reassign_items(root, names, evidence)
        group_loose_items(root, names, evidence, smallest)
        _wrap_loose(root, smallest)
        _dissolve_by_size(root, smallest)
    root.prune(depth)
    names = _named(root, evidence)
    lift_subcategories(root, names, evidence)
    follow_names(root, names, evidence)
    _dissolve_by_size(root, smallest)
    group_loose_items(root, names, evidence, smallest)
    lift_subcategories(root, names, evidence)
    assign_loose_items(root, names, evidence)
    _dissolve_by_size(root, smallest - 1)
    _dissolve_small(root, smallest / detail if detail < 1 else 0)
    _clear_out_fillers(root, evidence)
    nest_under_siblings(root, names, evidence, tops)
    add_parents(root, names, evidence, tops)
    for category, name in names.items():
        category.name = name.text
    return root


def _named(root: Category, evidence: Evidence) -> dict[Category, Name]:
    """Name every category, and dissolve those that get no good name."""
    names = choose_names(root, evidence)
    for parent in root.upwards():
        for child in list(parent.children):
            if child not in names or not _is_worth_keeping(child, parent, names, evidence):
                parent.dissolve(child)
                names.pop(child, None)
    return names


def _is_worth_keeping(
    child: Category, parent: Category, names: dict[Category, Name], evidence: Evidence
) -> bool:
    name, above, members = names[child], names.get(parent), child.members()
    if name.text.endswith(ELLIPSIS):
        # Examples are a poor name, and are needed only where the parent's says too little.
        vague = not evidence.has_headings and len(parent.members()) > 40
        return not above or vague or bool(above.holds[members].mean() < 0.3)
    # "Meals & holidays" above "meals" and "holidays" adds little but a level.
    halves = set(name.text.split(" & ")) if name.text not in evidence.vocabulary.headings else set()
    stems = set(map(evidence.language.stem, halves))
    if len(halves) > 1 and stems & {evidence.language.stem(names[c].text) for c in child.children}:
        return False
    lenience = 1.0 if above or (child.children and len(halves) > 1) else _LENIENCE_AT_THE_TOP
    if name.score < lenience * _LEAST_SCORE or name.of_best < lenience * _LEAST_OF_BEST:
        return False
    if not above:
        return True
    # "Pasta & noodles" is no part of "pasta".
    if evidence.language.stem(above.text) in map(evidence.language.stem, name.text.split(" & ")):
        return False
    # A short shelf with an everyday name needs no finer ones, such as "food fish".
    headings = evidence.vocabulary.headings
    short = above.text in headings and len(parent.members()) <= _SHORT
    if short and name.text not in headings and name.score < _SCORE_IF_SHORT:
        return False
    both, either = np.minimum(name.holds, above.holds), np.maximum(name.holds, above.holds)
    rest = np.setdiff1d(parent.members(), members)
    tells_apart = len(rest) and name.holds[members].mean() - name.holds[rest].mean() >= 0.25
    return bool(tells_apart and both.sum() <= _SYNONYMS * either.sum())


def _wrap_loose(root: Category, smallest: int) -> None:
    """Make one more subcategory of the items beside the others. It stays if it finds a name."""
    for category in list(root.walk())[1:]:
        if category.children and len(category.items) >= smallest:
            category.children.append(Category(category.items))
            category.items = []


def _dissolve_by_size(root: Category, smallest: int) -> None:
    """Dissolve the categories that are tiny, or nearly all of their parent."""
    for parent in root.upwards():
        size = len(parent.members())
        largest = size if parent is root else min(_LARGEST_CHILD * size, size - 2)
        for child in list(parent.children):
            if not max(smallest, 2) <= len(child.members()) <= largest:
                parent.dissolve(child)


def _dissolve_small(root: Category, smallest: float) -> None:
    """Dissolve small subcategories. Those at the top stay, or their items would have no home."""
    for parent in root.upwards()[:-1]:
        for child in [child for child in parent.children if len(child.members()) < smallest]:
            parent.dissolve(child)


def _clear_out_fillers(root: Category, evidence: Evidence) -> None:
    """Move terms such as "misc" and "to do" to the root: they belong nowhere."""
    language = evidence.language
    fillers = {
        row
        for row, text in enumerate(evidence.texts)
        if language.is_english and text.islower() and set(text.split()) <= language.function_words
    }
    root.discard(fillers)
    root.items += sorted(fillers)

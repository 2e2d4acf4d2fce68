"""Step 3: for each group, the name that is truest of its items, and of few others."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from arborvec.loader.categories import constants
from arborvec.loader.categories.describe import Description
from arborvec.loader.categories.doubtful import name_by_examples
from arborvec.loader.categories.vocabulary import f_measure
from arborvec.loader.core.arrays import Floats
from arborvec.loader.text.language import Language


class Group(NamedTuple):
    rows: list[int]
    name: str
    # For every item of the list, the chance that the name is true of it.
    holds: Floats
    score: float


def name_groups(groups: Sequence[list[int]], description: Description) -> list[Group]:
    """Name the groups. Terms that get the same name become one group.

    Messages that share a word need not share a topic, so the worse fit takes its next best name.
    """
    named: dict[frozenset[str], Group] = {}
    options = [name_options(rows, description) for rows in groups if rows]
    for found in sorted(options, key=lambda found: -round(found[0].score, 4)):
        keys = {name_key(group.name, description.language): group for group in found[::-1]}
        free = [key for key in keys if key not in named and description.sentences]
        key = free[-1] if free else name_key(found[0].name, description.language)
        group = named.get(key, keys[key])
        named[key] = group._replace(rows=sorted({*group.rows, *found[0].rows}))
    return list(named.values())


def name_options(rows: list[int], description: Description) -> list[Group]:
    """True names, alone and in pairs, the best first; and last a name made of examples."""
    vocabulary = description.vocabulary
    scores = vocabulary.scores_of(rows)
    singles = [
        Group(rows, vocabulary.names[n], vocabulary.holds[:, n], float(scores[n]))
        for n in np.argsort(-scores.round(4), kind="stable")[:5]
    ]
    options = [*singles, *_pairs(rows, description)]
    options = [group for group in options if group.score >= constants.LEAST_SCORE]
    options.sort(key=lambda group: -round(group.score, 4))
    order = np.argsort(-description.similarity[np.ix_(rows, rows)].sum(1).round(3), kind="stable")
    name = name_by_examples([description.names[rows[place]] for place in order[:10]])
    return [*options, Group(rows, name, np.zeros(len(description.names), np.float32), 0.0)]


def name_key(name: str, language: Language) -> frozenset[str]:
    """What two names must share to count as one."""
    return frozenset(language.stem(name).split())


def _pairs(rows: list[int], description: Description) -> list[Group]:
    """Names such as "herbs & spices", of which each half is true of items that the other is not."""
    vocabulary, count, size = description.vocabulary, len(description.names), len(rows)
    inside = vocabulary.holds[rows]
    shared = inside.sum(axis=0)
    closeness = (vocabulary.cosines[rows] * inside).sum(axis=0) / (shared + 1e-6)
    alone = f_measure(shared, size, vocabulary.totals, count) * vocabulary.quality
    found = []
    for a, b in combinations(np.argsort(-alone.round(4), kind="stable")[:10].tolist(), 2):
        together = np.maximum(inside[:, a], inside[:, b]).sum()
        name = joined(vocabulary.names[a], vocabulary.names[b], description.language)
        adds = together - max(shared[a], shared[b]) >= max(0.9, 0.2 * size)
        if name and adds and together >= (constants.LEAST_TRUE + 0.1) * size:
            holds = np.maximum(vocabulary.holds[:, a], vocabulary.holds[:, b])
            score = (
                f_measure(together, size, holds.sum(), count) * vocabulary.quality[[a, b]].mean()
            )
            score += constants.CLOSENESS * (closeness[[a, b]].min() - 0.5)
            found.append(Group(rows, name, holds, constants.PAIR_QUALITY * float(score)))
    return found


def joined(first: str, second: str, language: Language) -> str | None:
    """Join two names, as in "hand & power tools". None if that is long or repeats a word."""
    left, right = first.split(), second.split()
    if len(left) > 1 < len(right) and left[-1] == right[-1]:
        left = left[:-1]
    # Five letters tell "verify" and "verification" for one word.
    stems = [language.singular(word.lower())[:5] for word in left + right]
    if len(stems) > 4 or len(set(stems)) < len(stems) or "&" in stems:
        return None
    return " ".join([*left, "&", *right])

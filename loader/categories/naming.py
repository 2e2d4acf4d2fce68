"""Giving each category the name that is truest of its items, and of few others."""

from collections.abc import Iterator
from itertools import combinations
from textwrap import shorten
from typing import NamedTuple

import numpy as np

from arborvec.loader.arrays import Floats, unit
from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.headings import read_headings
from arborvec.loader.categories.outline import OTHER, Category
from arborvec.loader.categories.vocabulary import truth

ELLIPSIS = "…"

_SINGLES, _PAIRS = 12, 3
# The weight of the cosine between a name and its category, and what stands in without an encoder.
_CLOSENESS, _USUAL_COSINE = 0.3, 0.55
_PAIR_APPEAL = 0.86
_LONGEST_EXAMPLE = 24


class Name(NamedTuple):
    text: str
    # For every item of the list, the chance that the name is true of it.
    holds: Floats
    # About 1 for a name that is true of all the category's items and no others.
    score: float
    # Its score over that of the category's best name, which another may have taken.
    of_best: float = 1.0


def choose_names(root: Category, evidence: Evidence) -> dict[Category, Name]:
    """No name is used twice: it goes to the category that it fits best. Some may get none."""
    offers = []
    for category in list(root.walk())[1:]:
        members = category.members()
        names = [*_true_names(members, evidence), *_nearest_heading(members, evidence)]
        cosines = np.full(len(names), _USUAL_COSINE)
        if (topics := evidence.topics) and names:
            centre = unit(topics.items[members].mean(axis=0)[None])[0]
            cosines = topics.embed([name.text for name in names]) @ centre
        for name, cosine in zip(names, cosines.tolist(), strict=True):
            offers.append((category, name._replace(score=name.score + _CLOSENESS * cosine)))
        # In a short list, or beside headings, a parent with such a name is worse than none.
        if not category.children or (len(evidence.texts) > 150 and not evidence.has_headings):
            offers += [(category, name) for name in _by_examples(members, evidence)]
    used = {frozenset([OTHER.lower()])}
    chosen: dict[Category, Name] = {}
    best: dict[Category, float] = {}
    for category, name in sorted(offers, key=lambda offer: -round(offer[1].score, 4)):
        best.setdefault(category, name.score)
        # Six letters tell "managers" and "management" for one name.
        words = frozenset(word[:6] for word in evidence.language.stem(name.text).split())
        if category not in chosen and words not in used and name.score > 0:
            chosen[category] = name._replace(of_best=name.score / best[category])
            used.add(words)
    return chosen


def _true_names(members: list[int], evidence: Evidence) -> list[Name]:
    """The vocabulary's best, alone and in pairs."""
    vocabulary, count = evidence.vocabulary, len(evidence.texts)
    inside = vocabulary.holds[members].sum(axis=0)
    scores = truth(inside, len(members), vocabulary.totals, count) * vocabulary.appeal
    ranked = np.argsort(-scores, kind="stable")[:_SINGLES].tolist()
    best = [column for column in ranked if inside[column] > 1 and scores[column] > 0]
    if not best:
        return []
    holds, appeal = vocabulary.held_by(best), vocabulary.appeal[best]
    texts = [vocabulary.names[column] for column in best]
    held = holds[:, members].sum(axis=1)
    # Two names make one only if their items are akin, and so are the names themselves.
    shares = holds[:, members] / held[:, None]
    kinship = shares @ evidence.smooth[np.ix_(members, members)] @ shares.T
    if evidence.topics and not evidence.sentences:
        vectors = evidence.topics.embed(texts)
        kinship = np.minimum(kinship, 0.2 + vectors @ vectors.T)
    pairs = []
    for a, b in combinations(range(len(best)), 2):
        either = np.maximum(holds[a], holds[b])
        together = either[members].sum()
        adds_enough = together - max(held[a], held[b]) >= max(0.9, 0.2 * len(members))
        if adds_enough and (text := _joined(texts[a], texts[b], evidence)):
            score = truth(together, len(members), either.sum(), count) * appeal[[a, b]].mean()
            score *= np.clip(0.4 + kinship[a, b], 0, _PAIR_APPEAL)
            pairs.append(Name(text, either, float(score)))
    singles = list(map(Name, texts, holds, scores[best].tolist()))
    return singles + sorted(pairs, key=lambda name: -name.score)[:_PAIRS]


def _joined(first: str, second: str, evidence: Evidence) -> str | None:
    """Such as "hand & power tools". None where that would be long, or say a thing twice."""
    left, right = first.split(), second.split()
    if len(left) > 1 < len(right) and left[-1] == right[-1]:
        left = left[:-1]
    elif len(left) > 1 < len(right) and left[0] == right[0]:
        right = right[1:]
    # Five letters tell "verify" and "verification" for one word.
    stems = [evidence.language.singular(word)[:5] for word in left + right]
    if len(stems) > 3 or len(set(stems)) < len(stems) or "and" in stems:
        return None
    return " ".join([*left, "&", *right])


def _nearest_heading(members: list[int], evidence: Evidence) -> Iterator[Name]:
    """Items may bring a heading to mind together that none does alone: react, vue and angular."""
    if (topics := evidence.topics) and evidence.has_headings and not evidence.sentences:
        cosines = topics.headings @ unit(topics.items[members].mean(axis=0)[None])[0]
        number = int(cosines.argmax())
        unfit = {topics.subject, *(evidence.texts[row].lower() for row in members)}
        if read_headings().names[number] in unfit:
            return
        holds = topics.chances[:, number].copy()
        holds[members] = np.maximum(holds[members], np.clip(2 * cosines[number] - 0.4, 0, 0.5))
        score = truth(holds[members].sum(), len(members), holds.sum(), len(holds))
        yield Name(read_headings().names[number], holds, 0.85 * float(score))


def _by_examples(members: list[int], evidence: Evidence) -> Iterator[Name]:
    """The last resort for a group that holds together: two of its typical items."""
    likeness = evidence.likeness[np.ix_(members, members)]
    inside = evidence.neighbours[members][:, members].sum() / len(members)
    tightness = (likeness.sum() - len(members)) / max(1, len(members) * (len(members) - 1))
    if inside < 0.35 or tightness < (0.15 if evidence.has_headings else 0.05):
        return
    typical = [
        evidence.texts[members[n]]
        for n in np.argsort(-likeness.sum(axis=1).round(3), kind="stable")
    ]
    short = [text for text in typical if len(text) <= _LONGEST_EXAMPLE]
    examples = (
        short[:2]
        if len(short) > 1
        else [
            shorten(typical[0], 2 * _LONGEST_EXAMPLE, placeholder="")
            or typical[0][:_LONGEST_EXAMPLE]
        ]
    )
    holds = np.zeros(len(evidence.texts), np.float32)
    holds[members] = 0.5
    # Smaller groups score a little more, so that the examples go to the narrowest.
    score = (0.55 if evidence.has_headings else 0.59) + 0.01 / len(members)
    yield Name(", ".join([*examples, ELLIPSIS]), holds, score)
    if len(short) > 3:
        yield Name(", ".join([short[2], short[-1], ELLIPSIS]), holds, score - 0.005)

"""Giving each category the name that is truest of its items, and of few others."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from textwrap import shorten
from typing import NamedTuple

import numpy as np

from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.outline import Category
from arborvec.loader.categories.vocabulary import f_measure, is_subject
from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.keys import OTHER

ELLIPSIS = "…"

_SINGLES, _PAIRS = 12, 3
# The weight of the cosine between a name and its category, and what stands in without an encoder.
_CLOSENESS, _USUAL_COSINE = 0.3, 0.55
_CLOSENESS_OF_A_PHRASE = 0.9
_PAIR_QUALITY = 0.78
_LONGEST_EXAMPLE = 24
# A group with this share of its items' neighbours inside it is a cluster of its own.
_APART = 0.9


class Name(NamedTuple):
    text: str
    # For every item of the list, the chance that the name is true of it.
    holds: Floats
    # About 1 for a name that is true of all the category's items and no others.
    score: float
    # Its score over that of the category's best name, which another may have taken.
    of_best: float = 1.0


def choose_names(
    root: Category, evidence: Evidence, fixed: Mapping[Category, Name] | None = None
) -> dict[Category, Name]:
    """Name the categories.

    No name is used twice: it goes to the category that it fits best. Some may get none.
    """
    offers, weight = [], _CLOSENESS_OF_A_PHRASE if evidence.sentences else _CLOSENESS
    chosen = dict(fixed or {})
    for category in [c for c in list(root.walk())[1:] if c not in chosen]:
        members = category.members()
        names = [*_true_names(members, evidence), *_nearest_heading(members, evidence)]
        cosines = np.full(len(names), _USUAL_COSINE)
        if evidence.space and names:
            vectors = evidence.space.embed([name.text for name in names])
            cosines = vectors @ evidence.centre(members)
        for name, cosine in zip(names, cosines.tolist(), strict=True):
            offers.append(
                (
                    category,
                    name._replace(
                        score=name.score
                        + weight * (cosine - _USUAL_COSINE)
                        + _CLOSENESS * _USUAL_COSINE
                    ),
                )
            )
        if _may_go_by_examples(category, evidence):
            offers += [(category, name) for name in _by_examples(members, evidence)]
    used = {_name_key(text, evidence) for text in (OTHER, *(name.text for name in chosen.values()))}
    best: dict[Category, float] = {}
    for category, name in sorted(offers, key=lambda offer: -round(offer[1].score, 4)):
        best.setdefault(category, name.score)
        words = _name_key(name.text, evidence)
        if category not in chosen and words not in used and name.score > 0:
            chosen[category] = name._replace(of_best=name.score / best[category])
            used.add(words)
    return chosen


def _may_go_by_examples(category: Category, evidence: Evidence) -> bool:
    """Whether a category may be named by its examples.

    In a short list, or beside headings, a parent with such a name is worse than none. That is
    unless it is one cluster, which its children only cut up.
    """
    if not category.children:
        return True
    cut_up = all(evidence.inside(child.members()) < _APART for child in category.children)
    whole = cut_up and evidence.inside(category.members()) >= _APART
    return not evidence.has_headings and (whole or len(evidence.texts) > 150)


def _name_key(name: str, evidence: Evidence) -> frozenset[str]:
    """What two names must share to count as one: "managers" and "management" do."""
    words = set(evidence.language.stem(name).split()) - evidence.language.function_words
    return frozenset(word[:6] for word in words or [name.lower()])


def _true_names(members: list[int], evidence: Evidence) -> list[Name]:
    """The vocabulary's best names for these items, alone and in pairs."""
    vocabulary, count = evidence.vocabulary, len(evidence.texts)
    inside = vocabulary.holds[members].sum(axis=0)
    scores = f_measure(inside, len(members), vocabulary.totals, count) * vocabulary.quality
    ranked = np.argsort(-scores, kind="stable")[: _SINGLES * (1 + evidence.sentences)].tolist()
    best = [column for column in ranked if inside[column] > 1 and scores[column] > 0]
    if not best:
        return []
    holds, quality = vocabulary.held_by(best), vocabulary.quality[best]
    texts = [vocabulary.names[column] for column in best]
    held = holds[:, members].sum(axis=1)
    # Two names make one only if their items are akin, and so are the names themselves.
    shares = holds[:, members] / held[:, None]
    kinship = shares @ evidence.smooth[np.ix_(members, members)] @ shares.T
    if evidence.space and not evidence.sentences:
        vectors = evidence.space.embed(texts)
        kinship = np.minimum(kinship, 0.2 + vectors @ vectors.T)
    pairs = []
    for a, b in combinations(range(min(len(best), _SINGLES)), 2):
        either = np.maximum(holds[a], holds[b])
        together = either[members].sum()
        adds_enough = together - max(held[a], held[b]) >= max(0.9, 0.2 * len(members))
        if adds_enough and (text := _joined(texts[a], texts[b], evidence)):
            score = f_measure(together, len(members), either.sum(), count) * quality[[a, b]].mean()
            score *= np.clip(0.4 + kinship[a, b], 0, _PAIR_QUALITY)
            pairs.append(Name(text, either, float(score)))
    singles = list(map(Name, texts, holds, scores[best].tolist()))
    return singles + sorted(pairs, key=lambda name: -name.score)[:_PAIRS]


def _joined(first: str, second: str, evidence: Evidence) -> str | None:
    """Join two names, as in "hand & power tools". None if that is long or repeats a word."""
    left, right = first.split(), second.split()
    if len(left) > 1 < len(right) and left[-1] == right[-1]:
        left = left[:-1]
    elif len(left) > 1 < len(right) and left[0] == right[0]:
        right = right[1:]
    elif evidence.sentences and len(left + right) > 2:
        return None
    # Five letters tell "verify" and "verification" for one word.
    stems = [evidence.language.singular(word)[:5] for word in left + right]
    if len(stems) > 3 or len(set(stems)) < len(stems) or "&" in stems:
        return None
    return " ".join([*left, "&", *right])


def _nearest_heading(members: list[int], evidence: Evidence) -> Iterator[Name]:
    """The heading nearest to the items' centre.

    Items may bring a heading to mind together that none does alone: react, vue and angular.
    """
    if evidence.space and evidence.has_headings and not evidence.sentences:
        cosines = evidence.space.headings @ evidence.centre(members)
        number = int((cosines + 0.3 * evidence.topics.best[members].mean(axis=0)).argmax())
        holds = evidence.topics.holds[:, number].copy()
        if is_subject(holds):
            return
        holds[members] = np.maximum(holds[members], np.clip(2 * cosines[number] - 0.7, 0, 0.5))
        score = f_measure(holds[members].sum(), len(members), holds.sum(), len(holds))
        yield Name(list(evidence.vocabulary.headings)[number], holds, 0.85 * float(score))


def _by_examples(members: list[int], evidence: Evidence) -> Iterator[Name]:
    """Names made of two typical terms or a typical message: a tight group's last resort."""
    similarity = evidence.similarity[np.ix_(members, members)]
    inside = evidence.inside(members)
    tightness = (similarity.sum() - len(members)) / max(1, len(members) * (len(members) - 1))
    if not evidence.sentences and (
        inside < 0.35 or tightness < 0.05 + 0.15 * evidence.has_headings
    ):
        return
    order = np.argsort(-similarity.sum(axis=1).round(3), kind="stable")
    typical = [" ".join(evidence.texts[members[n]].split()) for n in order]
    holds = np.zeros(len(evidence.texts), np.float32)
    holds[members] = 0.5
    # Smaller groups score a little more, so that the examples go to the narrowest.
    score = (0.55 if evidence.has_headings else 0.59) + 0.01 / len(members)
    short = [text for text in typical if len(text) <= _LONGEST_EXAMPLE]
    if evidence.sentences or len(short) < 2:
        brief = min(typical[:5], key=len).rstrip(".?! ")
        start = shorten(brief, 2 * _LONGEST_EXAMPLE, placeholder="") or brief[:_LONGEST_EXAMPLE]
        yield Name(f"{start} {ELLIPSIS}", holds, 0.4 if evidence.sentences else score)
        return
    yield Name(", ".join([*short[:2], ELLIPSIS]), holds, score)
    if len(short) > 3:
        yield Name(", ".join([short[2], short[-1], ELLIPSIS]), holds, score - 0.005)

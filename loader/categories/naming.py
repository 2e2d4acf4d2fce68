"""Giving each category the name that is truest of its items, and of few others."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from arborvec.loader.arrays import Floats, unit
from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.outline import OTHER, Category
from arborvec.loader.categories.vocabulary import truth

P = {"k0": 0.4, "close": 0.3, "rest": 0.5, "pair": 0.86, "both": 0.9}
_SINGLES, _PAIRS = 12, 3


class Name(NamedTuple):
    text: str
    # For every item of the list, the chance that the name is true of it.
    holds: Floats
    score: float
    # Its score over that of the best name, which another category may have taken.
    regret: float = 1.0


def choose_names(
    root: Category, evidence: Evidence, taken: Iterable[str] = ()
) -> dict[Category, Name]:
    """No name is used twice: it goes to the category that it fits best. Some may get none."""
    categories = list(root.walk())[1:]
    offers = [(c, name) for c in categories for name in _candidates(c.members(), evidence)]
    if evidence.encode and offers:
        vectors = unit(evidence.encode([name.text for _, name in offers]))
        everything = P["rest"] * evidence.vectors.mean(axis=0)
        centres = {c: evidence.vectors[c.members()].mean(axis=0) for c in categories}
        for place, ((category, name), vector) in enumerate(zip(offers, vectors, strict=True)):
            centre = centres[category]
            close = vector @ (centre - everything) / np.linalg.norm(centre)
            offers[place] = category, name._replace(score=name.score + P["close"] * float(close))
    stem = evidence.language.stem
    used = {_form(stem(text)) for text in (OTHER, *taken)}
    names: dict[Category, Name] = {}
    best: dict[Category, float] = {}
    for category, name in sorted(offers, key=lambda offer: -round(offer[1].score, 5)):
        best.setdefault(category, name.score)
        if category not in names and _form(stem(name.text)) not in used:
            names[category] = name._replace(regret=name.score / best[category])
            used.add(_form(stem(name.text)))
    return names


def _form(stem: str) -> frozenset[str]:
    return frozenset(stem.split())


def _candidates(members: list[int], evidence: Evidence) -> Iterator[Name]:
    vocabulary, count = evidence.vocabulary, len(evidence.texts)
    inside = vocabulary.holds[members].sum(axis=0)
    scores = truth(inside, len(members), vocabulary.holds.sum(axis=0), count) * vocabulary.appeal
    best = [
        c for c in np.argsort(-scores, kind="stable")[:_SINGLES] if inside[c] > 1 and scores[c] > 0
    ]
    if not best:
        return
    holds = vocabulary.holds[:, best].toarray().T
    names = [Name(vocabulary.names[c], holds[n], scores[c]) for n, c in enumerate(best)]
    yield from names
    words = [set(evidence.language.stem(name.text).split()) for name in names]
    within, appeal = holds[:, members], vocabulary.appeal[best]
    shares = within / within.sum(axis=1, keepdims=True)
    ties = shares @ evidence.smooth[np.ix_(members, members)] @ shares.T
    pairs = []
    for a, b in combinations(range(len(names)), 2):
        first, second = names[a].text, names[b].text
        repeats = words[a] <= words[b] or words[b] <= words[a]
        if repeats or " and " in first + second or len(words[a] | words[b]) > 3:
            continue
        either = np.maximum(holds[a], holds[b])
        held = either[members].sum()
        if held - within[[a, b]].sum(axis=1).max() >= max(0.9, 0.2 * len(members)):
            # Two names make one only if their items are akin.
            kinship = np.clip(P["k0"] + ties[a, b], 0, P["pair"])
            score = kinship * appeal[[a, b]].mean() * truth(held, len(members), either.sum(), count)
            pairs.append(Name(_joined(first, second), either, float(score)))
    yield from sorted(pairs, key=lambda name: -name.score)[:_PAIRS]


def _joined(first: str, second: str) -> str:
    """ "Hand & power tools" of "hand tools" and "power tools"."""
    start, _, last = first.rpartition(" ")
    return f"{start if start and second.endswith(f' {last}') else first} & {second}"

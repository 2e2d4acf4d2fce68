"""The names that a category of these items could have, and the items that each is true of."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from arborvec.loader.categories import constants
from arborvec.loader.categories.phrases import Phrase
from arborvec.loader.categories.senses import HypernymChances
from arborvec.loader.categories.space import NameSpace
from arborvec.loader.core.arrays import Floats, Ints
from arborvec.loader.text.language import Language, words_of
from arborvec.loader.text.nouns import Nouns

_LEAST_ITEMS = 1.5
_OFFENSIVE = re.compile(
    r"offensive (term|name)|slur|disparag|derogat|obscene|non-white|\w+oid race"
)
# True of anything, and so of no use on a menu.
_EMPTY_NAMES = """abstraction, act, action, activity, agent, area, article, artifact, attribute,
being, body, change, change of state, cognition, commodity, construction, content, covering,
creation, device, entity, event, food product, foodstuff, form, general, group, helping, implement,
instrumentality, instrumentation, item, kind, liquid, living thing, matter, measure, natural object,
nutrient, object, organism, other, part, piece, plant part, process, product, relation, set, solid,
state, structure, stuff, substance, thing, type, unit, whole"""


class Candidate(NamedTuple):
    name: str
    # How well it would read on a menu, from 0 to 1.
    quality: float
    # For every item, the chance that the name is true of it.
    holds: Floats


@dataclass(frozen=True)
class Vocabulary:
    names: list[str]
    quality: Floats
    # Items by names: the chance that the name is true of the item, and their cosine.
    holds: Floats
    cosines: Floats

    @cached_property
    def totals(self) -> Floats:
        """How many items each name is true of."""
        totals: Floats = self.holds.sum(axis=0)
        return totals

    def scores(self, shared: Floats, cosines: Floats, size: Floats | int) -> Floats:
        """How good each name is for groups that have these sums of `holds` and of `cosines`.

        It is about 1 for a name that is true of all a group's items and no others, and 0 for one
        that is not true of enough of them.
        """
        fit = f_measure(shared, size, self.totals, len(self.holds)) * self.quality
        scores: Floats = fit + constants.CLOSENESS * (cosines / size - 0.4)
        return np.where(shared >= constants.LEAST_TRUE * size, scores, 0)

    def scores_of(self, rows: Sequence[int] | Ints) -> Floats:
        return self.scores(self.holds[rows].sum(axis=0), self.cosines[rows].sum(axis=0), len(rows))


def f_measure(shared: Floats, size: Floats | int, held: Floats, count: int) -> Floats:
    """An F-measure between a group and a name's items, less what chance would give.

    Missing the group's items counts for more than taking in others.
    """
    chance = size * held / count
    measure: Floats = (shared - chance) / (0.65 * size + 0.35 * held - chance + 1e-6)
    return measure


def vocabulary_of(
    candidates: Iterable[Candidate], language: Language, space: NameSpace | None, points: Floats
) -> Vocabulary:
    """Candidates that differ only by case or a plural are one name, true of what any is true of."""
    empty = set(re.split(r",\s", _EMPTY_NAMES)) if language.is_english else set()
    by_stem: dict[str, Candidate] = {}
    for new in candidates:
        old = by_stem.get(stem := language.stem(new.name), new)
        best = max(old, new, key=lambda candidate: candidate.quality)
        by_stem[stem] = best._replace(holds=np.maximum(old.holds, new.holds))
    kept = [
        candidate
        for stem, candidate in sorted(by_stem.items())
        if stem not in empty
        and candidate.holds.sum() >= _LEAST_ITEMS
        and (candidate.holds > 0.3).mean() <= constants.SUBJECT
    ]
    names = [candidate.name for candidate in kept]
    holds = np.array([c.holds for c in kept], np.float32).reshape(len(kept), len(points)).T.copy()
    cosines = points @ space.embed(names).T if space else np.full_like(holds, 0.4)
    return Vocabulary(names, np.array([c.quality for c in kept], np.float32), holds, cosines)


def from_phrases(
    phrases: Sequence[Phrase], space: NameSpace | None, points: Floats, neighbours: sparse.csr_array
) -> Iterator[Candidate]:
    """A phrase is true of the items that have its words, unless they only mention it.

    It is also true of their neighbours, if these lie about as near to it.
    """
    cosines = space.embed([phrase.text for phrase in phrases]) @ points.T if space else None
    for number, (text, quality, rows) in enumerate(phrases):
        holds = np.zeros(len(points), np.float32)
        holds[rows] = 1
        if cosines is not None:
            near = cosines[number]
            holds *= expit(20 * (near - 0.15))
            alike = expit(25 * (near - max(0.3, 0.85 * near[rows].mean())))
            holds = np.maximum(holds, alike * np.minimum(0.9, 4 * (neighbours @ holds)))
        yield Candidate(text, constants.PHRASE_QUALITY * quality, holds * (holds > 0.1))


def from_catalogue(
    names: Sequence[str], topics: sparse.csr_array, quality: float
) -> Iterator[Candidate]:
    used = np.flatnonzero(topics.sum(axis=0) >= 1).tolist()
    for column, holds in zip(used, topics[:, used].T.toarray(), strict=True) if names else ():
        brevity = 1 - 0.04 * max(0, len(words_of(names[column])) - 2)
        yield Candidate(names[column], quality * brevity, holds)


def from_hypernyms(kinds: HypernymChances, language: Language, nouns: Nouns) -> Iterator[Candidate]:
    """Each synset under its most everyday word: one often used, and mostly in this sense."""
    used = np.flatnonzero(kinds.chances.sum(axis=0) >= _LEAST_ITEMS)
    for column, holds in zip(used, kinds.chances[:, used].T.toarray(), strict=True):
        synset, found = kinds.synsets[column], []
        if _OFFENSIVE.search(nouns.glosses[synset]) or nouns.sizes[synset] > 2500:
            continue
        # In English, a synset's further words may be slang.
        for word in nouns.lemmas[synset][: 1 if language.is_english else None]:
            parts = words_of(word)
            shares = nouns.senses[" ".join(parts)]
            share = shares[synset] / sum(shares.values())
            common = min(map(language.zipf, parts), default=0) - (len(parts) - 1)
            everyday = np.clip((common + np.log10(share + 0.01) - 1.5) / 2, 0, 1)
            quality = constants.HYPERNYM_QUALITY * (0.7 + 0.3 * everyday)
            # Nobody reads "birds" as meat.
            meant = holds * (1 if share > 0.06 or not language.is_english else 0.4)
            found.append(Candidate(language.plural(word), quality, meant))
        yield from sorted(found, key=lambda candidate: -candidate.quality)[:1]

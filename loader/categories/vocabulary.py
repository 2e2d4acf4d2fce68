"""The names that a category of these items could have, and the items that each is true of."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from arborvec.loader.categories.headings import Headings
from arborvec.loader.categories.phrases import Phrase
from arborvec.loader.categories.senses import HypernymChances
from arborvec.loader.categories.topics import HeadingSpace, Topics
from arborvec.loader.core.arrays import Floats, unit
from arborvec.loader.text.language import Language, words_of
from arborvec.loader.text.nouns import Nouns

_LEAST_ITEMS = 1.7
_SUBJECT, _SYNONYM = 0.7, 0.75
_WORDS_A_SYNSET = 3
_GAP, _PENALTY = 0.12, 2.2
_BREADTH = 0.04
_OFFENSIVE = re.compile(
    r"offensive (term|name)|slur|disparag|derogat|obscene|non-white|\w+oid race"
)
# True of anything, and so of no use on a menu.
_EMPTY_NAMES = """abstraction, act, action, activity, agent, area, article, artifact, attribute,
being, body, change, change of state, cognition, commodity, construction, content, covering,
creation, device, entity, event, food product, foodstuff, form, group, helping, implement,
instrumentality, instrumentation, item, kind, liquid, living thing, matter, measure, natural object,
nutrient, object, organism, other, part, piece, plant part, process, product, relation, set, solid,
state, structure, stuff, substance, thing, type, unit, whole"""


@dataclass(frozen=True)
class Vocabulary:
    names: list[str]
    # Items by names: the chance that the name is true of the item.
    holds: sparse.csr_array
    # How well each would read on a menu, from 0 to 1.
    quality: Floats
    # The number of the heading that has each name, where one has it.
    headings: dict[str, int]

    @cached_property
    def totals(self) -> Floats:
        """How many items each name is true of."""
        totals: Floats = self.holds.sum(axis=0)
        return totals

    @cached_property
    def _by_name(self) -> sparse.csr_array:
        return sparse.csr_array(self.holds.T)

    def held_by(self, columns: Sequence[int]) -> Floats:
        """These names by items."""
        held: Floats = self._by_name[columns].toarray()
        return held

    def name_scores(self, members: sparse.csr_array) -> Floats:
        """Groups by names: how true each name is of each group, times its quality."""
        shared, sizes = (members @ self.holds).toarray(), members.sum(axis=1)[:, None]
        return f_measure(shared, sizes, self.totals, members.shape[1]) * self.quality


def f_measure(shared: Floats, size: Floats | int, held: Floats, count: int) -> Floats:
    """An F-measure between a group and a name's items, less what chance would give.

    Missing the group's items counts for more than taking in others.
    """
    chance = size * held / count
    measure: Floats = (shared - chance) / (0.6 * size + 0.4 * held - chance + 1e-6)
    return measure


def is_subject(holds: Floats) -> bool:
    """Whether a name is true of most of the list, and so of no use within it."""
    return bool((holds > 0.3).mean() > _SUBJECT)


class _Entry(NamedTuple):
    name: str
    quality: float
    rows: list[int]
    chances: Floats


def vocabulary_of(
    texts: Sequence[str],
    phrases: Iterable[Phrase],
    kinds: HypernymChances,
    language: Language,
    nouns: Nouns,
    headings: Headings,
    topics: Topics,
    space: HeadingSpace | None,
    points: Floats,
    sentences: bool,
) -> Vocabulary:
    """Collect candidate names from phrases, hypernyms and headings.

    Entries that differ only by a plural are one name, true of whatever any is true of.
    """
    entries = [_Entry(*phrase, np.ones(len(phrase.rows))) for phrase in phrases]
    entries += _hypernyms(kinds, language, nouns)
    if space and entries and not sentences:
        entries = list(_penalise_obscure(entries, space, topics, points))
    listed = {language.stem(text) for text in texts}
    by_stem = defaultdict(list)
    for entry in entries:
        by_stem[language.stem(entry.name)].append(entry)
    numbers = {name: number for number, name in enumerate(headings.names_in(language.code))}
    # A word that an item shares with a heading counts only if no other heading is sure of it.
    narrow = headings.under.sum(axis=0) < 5
    unsure = 1 - 0.8 * topics.holds[:, narrow].max(axis=1, initial=0)
    for name, number in numbers.items():
        holds, alike = topics.holds[:, number], by_stem[language.stem(name)]
        field = topics.leaning[:, headings.under[number].argmax()]
        holds = np.maximum(holds, _held(alike, len(texts)) * unsure * np.minimum(1, 0.3 + field))
        rows = np.flatnonzero(holds > 0.05)
        # With no cosines to tell them apart, "birds" must still come before "animals".
        breadth = 0 if space else _BREADTH * np.log(headings.under[:, number].sum())
        alike[:] = [_Entry(name, (0.8 if sentences else 1) - breadth, rows.tolist(), holds[rows])]
    empty = set(re.split(r",\s", _EMPTY_NAMES)) if language.is_english else set()
    names, quality, columns = [], [], [sparse.csr_array((0, len(texts)), dtype=np.float32)]
    for stem, alike in sorted(by_stem.items()):
        held = _held(alike, len(texts))
        if held.sum() >= _LEAST_ITEMS and not is_subject(held) and stem not in empty:
            best = max(alike, key=lambda entry: entry.quality)
            columns.append(sparse.csr_array(held[None]))
            names.append(best.name)
            quality.append(best.quality + 0.03 * (stem in listed))
    vocabulary = Vocabulary(
        names, sparse.csr_array(sparse.vstack(columns).T), np.array(quality), numbers
    )
    return vocabulary if sentences else _without_synonyms(vocabulary, listed, language)


def _without_synonyms(vocabulary: Vocabulary, listed: set[str], language: Language) -> Vocabulary:
    """Lower the quality of names that hold the same items as a heading.

    Beside the heading "fruit", "edible fruits" says nothing new. A term of the list may stay.
    """
    names, totals = vocabulary.names, vocabulary.totals
    is_heading = np.isin(names, list(vocabulary.headings))
    held = vocabulary.held_by(np.flatnonzero(is_heading).tolist())
    shared = (held > 0.4) @ vocabulary.holds
    overlap = 2 * shared / ((held > 0.4).sum(axis=1)[:, None] + totals)
    quality = vocabulary.quality.copy()
    for column in np.flatnonzero(~is_heading & (overlap.max(axis=0, initial=0) > _SYNONYM)):
        quality[column] = (
            1.05
            if language.stem(names[column]) in listed
            and _is_half_of(
                names[column], np.array(names)[is_heading][overlap[:, column].argmax()], language
            )
            else 0.6 * quality[column]
        )
    return replace(vocabulary, quality=quality)


def _is_half_of(term: str, heading: str, language: Language) -> bool:
    return language.stem(term) in map(language.stem, heading.split(" & "))


def _penalise_obscure(
    entries: Sequence[_Entry], space: HeadingSpace, topics: Topics, points: Floats
) -> Iterator[_Entry]:
    """Lower the quality of names that lie much further from their items than a heading does.

    "Cuts" is true of steak and brisket, but nobody who reads it alone expects them.
    """
    centres = unit(np.array([entry.chances @ points[entry.rows] for entry in entries]))
    cosines = np.einsum("ij,ij->i", space.embed([entry.name for entry in entries]), centres)
    # Among snakes no heading is a rival, and "elapids" is the best that there is.
    rivals = topics.holds * [not is_subject(holds) for holds in topics.leaning.T]
    headed = rivals.max(axis=1)
    gaps = (centres @ space.headings.T).max(axis=1) - cosines
    for entry, gap in zip(entries, np.maximum(gaps - _GAP, 0).tolist(), strict=True):
        factor = 1 - _PENALTY * gap * max(0.3, float(headed[entry.rows].mean()))
        if factor > 0.55:
            yield entry._replace(quality=entry.quality * factor)


def _held(entries: Iterable[_Entry], count: int) -> Floats:
    held = np.zeros(count, np.float32)
    for entry in entries:
        held[entry.rows] = np.maximum(held[entry.rows], entry.chances)
    return held


def _hypernyms(kinds: HypernymChances, language: Language, nouns: Nouns) -> Iterator[_Entry]:
    """Each synset under its most everyday words: those often used, and mostly in this sense."""
    by_synset = kinds.chances.tocsc()
    totals = by_synset.sum(axis=0)
    for column in np.flatnonzero(totals >= _LEAST_ITEMS):
        synset, span = kinds.synsets[column], slice(*by_synset.indptr[column : column + 2])
        rows, chances = by_synset.indices[span].tolist(), by_synset.data[span]
        if _OFFENSIVE.search(nouns.glosses[synset]):
            continue
        entries = []
        # In English, a synset's further words may be slang.
        for place, word in enumerate(nouns.lemmas[synset][: 1 if language.is_english else None]):
            parts = words_of(word)
            shares = nouns.senses[" ".join(parts)]
            share = shares[synset] / sum(shares.values())
            common = min(map(language.zipf, parts), default=0) - (len(parts) - 1)
            everyday = np.clip((common + np.log10(share + 0.01) - 1.5) / 2, 0, 1)
            quality = 0.58 + 0.22 * everyday + 0.05 * (not place)
            quality *= 0.5 if nouns.sizes[synset] > 2500 else 1
            quality *= 1 if word.islower() else 0.85
            # Nobody reads "birds" as meat.
            meant = chances * (1 if share > 0.06 else 0.6)
            entries.append(_Entry(language.plural(word), quality, rows, meant))
        yield from sorted(entries, key=lambda entry: -entry.quality)[:_WORDS_A_SYNSET]

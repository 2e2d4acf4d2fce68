"""The names that a category of these items could have, and the items that each is true of."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from arborvec.loader.arrays import ROOT, Floats, unit
from arborvec.loader.categories.headings import Topics, read_headings
from arborvec.loader.categories.language import Language, words_of
from arborvec.loader.categories.nouns import Nouns
from arborvec.loader.categories.phrases import Phrase
from arborvec.loader.categories.senses import Kinds

_LEAST_ITEMS = 1.7
_WORDS_A_SYNSET = 3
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
    appeal: Floats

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

    def truths(self, members: sparse.csr_array) -> Floats:
        """Groups by names: how true each name is of each group, times its appeal."""
        shared, sizes = (members @ self.holds).toarray(), members.sum(axis=1)[:, None]
        return truth(shared, sizes, self.totals, members.shape[1]) * self.appeal


def truth(shared: Floats, size: Floats | int, held: Floats, count: int) -> Floats:
    """An F-measure between a group and a name's items, less what chance would give.

    Missing the group's items counts for more than taking in others.
    """
    chance = size * held / count
    measure: Floats = (shared - chance) / (0.6 * size + 0.4 * held - chance + 1e-6)
    return measure


class _Entry(NamedTuple):
    name: str
    appeal: float
    rows: list[int]
    chances: Floats
    from_wordnet: bool = False


def vocabulary_of(
    texts: Sequence[str],
    phrases: Iterable[Phrase],
    kinds: Kinds,
    topics: Topics | None,
    language: Language,
    nouns: Nouns,
    sentences: bool,
) -> Vocabulary:
    """Entries that differ only by a plural are one name, true of whatever any is true of."""
    entries = [_Entry(*phrase, np.ones(len(phrase.rows))) for phrase in phrases]
    entries += _hypernyms(kinds, language, nouns)
    if topics and entries:
        entries = list(_understood(entries, topics))
    listed = {language.stem(text) for text in texts}
    by_stem = defaultdict(list)
    for entry in entries:
        by_stem[language.stem(entry.name)].append(entry)
    if language.is_english:
        for entry in list(_headings(by_stem, listed, kinds, topics, language)):
            by_stem[language.stem(entry.name)] = [
                entry._replace(appeal=entry.appeal * (0.8 if sentences else 1))
            ]
    empty = set(re.split(r",\s", _EMPTY_NAMES)) if language.is_english else set()
    empty |= {language.stem(topics.subject)} if topics and topics.subject else set()
    names, appeal, columns = [], [], [sparse.csr_array((0, len(texts)), dtype=np.float32)]
    for stem, alike in sorted(by_stem.items()):
        held = _held(alike, len(texts))
        if held.sum() >= _LEAST_ITEMS and stem not in empty:
            best = max(alike, key=lambda entry: entry.appeal)
            columns.append(sparse.csr_array(held[None]))
            names.append(best.name)
            appeal.append(best.appeal + 0.03 * (stem in listed))
    return Vocabulary(names, sparse.csr_array(sparse.vstack(columns).T), np.array(appeal))


def _understood(entries: Sequence[_Entry], topics: Topics) -> Iterator[_Entry]:
    """A name loses appeal if it brings its items to mind less than the best heading does.

    "Cuts" is true of steak and brisket, but nobody who reads it alone expects them.
    """
    centres = unit(np.array([entry.chances @ topics.items[entry.rows] for entry in entries]))
    cosines = np.einsum("ij,ij->i", topics.embed([entry.name for entry in entries]), centres)
    gaps = (centres @ topics.headings.T).max(axis=1) - cosines
    for entry, factor in zip(entries, 1 - 2.2 * np.maximum(gaps - 0.05, 0), strict=True):
        if factor > 0.55:
            yield entry._replace(appeal=entry.appeal * factor)


def _held(entries: Iterable[_Entry], count: int) -> Floats:
    held = np.zeros(count, np.float32)
    for entry in entries:
        held[entry.rows] = np.maximum(held[entry.rows], entry.chances)
    return held


def _headings(
    by_stem: Mapping[str, list[_Entry]],
    listed: set[str],
    kinds: Kinds,
    topics: Topics | None,
    language: Language,
) -> Iterator[_Entry]:
    """Each heading, with all that is known of it. A broad one takes in its narrower ones."""
    headings, count = read_headings(), kinds.chances.shape[0]
    alike = [by_stem.get(language.stem(name), []) for name in headings.names]
    held = np.array([_held(entries, count) for entries in alike])
    narrower = held
    if topics:
        # Where WordNet knows both the item and the heading, a mere likeness counts for little.
        kinds_held = [_held((e for e in entries if e.from_wordnet), count) for entries in alike]
        known = np.outer(np.sum(kinds_held, axis=1) >= 0.6, kinds.known)
        # It counts least for a heading that is an item too: lemonade is like coffee, but is none.
        vetoes = [0.8 if language.stem(name) in listed else 0.35 for name in headings.names]
        guessed = topics.chances.T * (1 - np.array(vetoes)[:, None] * known)
        # A word can be shared by chance, as by a "dog leash" and a "hot dog".
        narrower = np.maximum(guessed, held * topics.fields.T[headings.broad])
        held = np.maximum(held, guessed)
    below: dict[str, Floats] = defaultdict(lambda: np.zeros(count))
    for number, parent in reversed(list(enumerate(headings.parents))):
        name = headings.names[number]
        below[name] = np.maximum(below[name], narrower[number])
        if parent != ROOT:
            above = headings.names[parent]
            below[above] = np.maximum(below[above], 0.95 * below[name])
    by_name = {
        name: np.maximum(own, below[name]) for name, own in zip(headings.names, held, strict=True)
    }
    for name, chances in by_name.items():
        if len(rows := np.flatnonzero(chances > 0.1)):
            yield _Entry(name, 1, rows.tolist(), chances[rows])


def _hypernyms(kinds: Kinds, language: Language, nouns: Nouns) -> Iterator[_Entry]:
    """Each synset under its most everyday words: those often used, and mostly in this sense."""
    by_synset = kinds.chances.tocsc()
    headings = {language.stem(name) for name in read_headings().names}
    totals = by_synset.sum(axis=0)
    for column in np.flatnonzero(totals >= 0.6):
        synset, span = kinds.synsets[column], slice(*by_synset.indptr[column : column + 2])
        rows, chances = by_synset.indices[span].tolist(), by_synset.data[span]
        if _OFFENSIVE.search(nouns.glosses[synset]):
            continue
        entries = []
        for place, word in enumerate(nouns.lemmas[synset]):
            # A synset's further words may be slang. With one item, it only informs a heading.
            unusual = totals[column] < _LEAST_ITEMS or (place and language.is_english)
            if unusual and language.stem(word) not in headings:
                continue
            parts = words_of(word)
            shares = nouns.senses[" ".join(parts)]
            share = shares[synset] / sum(shares.values())
            common = min(map(language.zipf, parts), default=0) - (len(parts) - 1)
            everyday = np.clip((common + np.log10(share + 0.01) - 1.5) / 2, 0, 1)
            appeal = 0.45 + 0.35 * everyday + 0.05 * (not place)
            appeal *= 0.5 if nouns.sizes[synset] > 2500 else 1
            appeal *= 1 if word.islower() else 0.85
            # Nobody reads "birds" as meat.
            meant = chances * (1 if share > 0.06 else 0.6)
            entries.append(_Entry(language.plural(word), appeal, rows, meant, True))
            if len(parts) > 1 and language.stem(parts[-1]) in headings and " of " not in word:
                yield _Entry(parts[-1], appeal, rows, 0.9 * chances, True)
        yield from sorted(entries, key=lambda entry: -entry.appeal)[:_WORDS_A_SYNSET]

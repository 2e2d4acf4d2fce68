"""The names that a category of these items could have, and the items that each is true of."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from arborvec.loader.arrays import Floats, unit
from arborvec.loader.categories.headings import Topics, read_headings
from arborvec.loader.categories.language import Language, words_of
from arborvec.loader.categories.nouns import Nouns
from arborvec.loader.categories.phrases import key_phrases, shared_words
from arborvec.loader.categories.senses import Encode, Kinds

_LEAST_ITEMS = 1.7
# True of anything, and so of no use on a menu.
_EMPTY_WORDS = """abstraction act action activity agent area article artifact attribute being body
cognition commodity construction content covering creation device entity event form group
implement instrumentality instrumentation item kind matter measure object organism other part
piece process product relation set state structure stuff substance thing type unit whole"""


@dataclass(frozen=True)
class Vocabulary:
    names: list[str]
    # Items by names: the chance that the name is true of the item.
    holds: sparse.csr_array
    # How well each would read on a menu, from 0 to 1.
    appeal: Floats

    def truths(self, members: sparse.csr_array) -> Floats:
        """Groups by names: how true each name is of each group, times its appeal."""
        shared, sizes = (members @ self.holds).toarray(), members.sum(axis=1)[:, None]
        return truth(shared, sizes, self.holds.sum(axis=0), members.shape[1]) * self.appeal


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


def vocabulary_of(
    texts: Sequence[str],
    sentences: bool,
    kinds: Kinds,
    topics: Topics | None,
    language: Language,
    nouns: Nouns,
) -> Vocabulary:
    """Entries that differ only by a plural are one name, true of whatever any is true of."""
    phrases = key_phrases(texts, language) if sentences else shared_words(texts, language)
    entries = [_Entry(*phrase, np.ones(len(phrase.rows))) for phrase in phrases]
    entries += _hypernyms(kinds, language, nouns)
    by_stem = defaultdict(list)
    for entry in entries:
        by_stem[language.stem(entry.name)].append(entry)
    if language.is_english:
        for entry in list(_headings(by_stem, topics, len(texts), language)):
            by_stem[language.stem(entry.name)].append(
                entry._replace(appeal=0.8 if sentences else 1)
            )
    listed = {language.stem(text) for text in texts}
    empty = set(_EMPTY_WORDS.split()) if language.is_english else set()
    names, appeal, columns = [], [], [sparse.csr_array((0, len(texts)), dtype=np.float32)]
    for stem, alike in sorted(by_stem.items()):
        held = _held(alike, len(texts))
        if held.sum() >= _LEAST_ITEMS and stem not in empty:
            best = max(alike, key=lambda entry: entry.appeal)
            columns.append(sparse.csr_array(held[None]))
            names.append(best.name)
            appeal.append(min(1.0, best.appeal + 0.1 * (stem in listed)))
    return Vocabulary(names, sparse.csr_array(sparse.vstack(columns).T), np.array(appeal))


def understood(vocabulary: Vocabulary, vectors: Floats, encode: Encode) -> Vocabulary:
    """A name loses appeal if, read alone, it does not bring its items to mind: "cuts" of meat."""
    if not vocabulary.names:
        return vocabulary
    centres = unit(vocabulary.holds.T @ vectors)
    cosines = np.einsum("ij,ij->i", unit(encode(vocabulary.names)), centres)
    return replace(vocabulary, appeal=vocabulary.appeal * np.clip(0.25 + 1.2 * cosines, 0.3, 1))


def _held(entries: Sequence[_Entry], count: int) -> Floats:
    held = np.zeros(count, np.float32)
    for entry in entries:
        held[entry.rows] = np.maximum(held[entry.rows], entry.chances)
    return held


def _headings(
    by_stem: Mapping[str, list[_Entry]], topics: Topics | None, count: int, language: Language
) -> Iterator[_Entry]:
    """A broad heading is true of whatever one of its narrower ones is true of."""
    headings = read_headings()
    held = np.array([_held(by_stem.get(language.stem(n), []), count) for n in headings.names])
    if topics:
        # A word can be shared by chance, as by a "dog leash" and a "hot dog".
        narrower = np.maximum(topics.chances.T, held * topics.fields.T[headings.broad])
        held = np.maximum(held, topics.chances.T)
    starts = np.unique(headings.broad)
    below = np.maximum.reduceat(narrower if topics else held, starts)
    held[starts] = np.maximum(held[starts], 0.95 * below)
    for name, chances in zip(headings.names, held, strict=True):
        rows = np.flatnonzero(chances > 0.1)
        yield _Entry(name, 1, rows.tolist(), chances[rows])


def _hypernyms(kinds: Kinds, language: Language, nouns: Nouns) -> Iterator[_Entry]:
    """Each synset under its most everyday word, and under any that is a heading."""
    headings = {language.stem(name) for name in read_headings().names if language.is_english}
    by_synset = kinds.chances.tocsc()
    for column in np.flatnonzero(by_synset.sum(axis=0) >= _LEAST_ITEMS):
        synset, span = kinds.synsets[column], slice(*by_synset.indptr[column : column + 2])
        appeals = {}
        for place, word in enumerate(nouns.lemmas[synset]):
            parts = words_of(word)
            shares = nouns.senses[" ".join(parts)]
            share = shares[synset] / sum(shares.values())
            common = min(map(language.zipf, parts), default=0) - 1.0 * (len(parts) - 1)
            everyday = np.clip((common + np.log10(share + 0.01) - 1.5) / 2, 0, 1)
            appeals[word] = 0.45 + 0.4 * everyday + 0.05 * (not place)
        broad = 0.5 if nouns.sizes[synset] > 2500 else 1
        best = max(appeals, key=appeals.__getitem__, default=None)
        for word, appeal in appeals.items():
            if word == best or language.stem(word) in headings:
                rows, chances = by_synset.indices[span].tolist(), by_synset.data[span]
                yield _Entry(language.plural(word), broad * appeal, rows, chances)

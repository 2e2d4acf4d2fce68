"""What the spelling of two terms says: "organic chemistry" is a "chemistry"."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import Literal, NamedTuple

import langcodes
import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import Ints, spans
from arborvec.loader.core.pairs import folded, spaced
from arborvec.loader.core.ranking import Sparse, entries, sparse_rows
from arborvec.loader.models.model import Features, of_both_sides

LONGEST_HEAD, HEAD, ENDING, PART = 4, 3, 2, 1

Words = tuple[str, ...]

_LONGEST_TERM = 12
# The head comes last, or last before one of these prepositions.
_HEAD_LAST = {
    "en": "of to for in on from by with against",
    "de": "für von vom mit ohne aus gegen in im zu zum zur auf der des",
    "nl": "van voor met zonder uit tegen in op",
    **dict.fromkeys(("da", "no", "nb", "nn", "sv"), "af av for för til till med mod mot i på"),
    **dict.fromkeys(("et", "fi", "hu", "ja", "ko", "tr", "zh"), ""),
}
_HEAD_FIRST = ("ar", "ca", "es", "fa", "fr", "gl", "he", "id", "it", "ms", "pl", "pt", "ro", "vi")
_PLURAL_IN_S = ("ca", "en", "es", "fr", "gl", "pt")
_WRITTEN_WITHOUT_SPACES = ("ja", "zh")


class _Grammar(NamedTuple):
    # None where no simple rule finds the head.
    head: Literal["first", "last"] | None
    prepositions: frozenset[str]
    plural_in_s: bool
    word: re.Pattern[str]


@cache
def _grammar(lang: str) -> _Grammar:
    known = langcodes.tag_is_valid(lang)
    code = langcodes.standardize_tag(lang, macro=True).partition("-")[0] if known else lang
    # There, each Chinese character counts as a word.
    word = r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+" if code in _WRITTEN_WITHOUT_SPACES else r"\w+"
    return _Grammar(
        "last" if code in _HEAD_LAST else "first" if code in _HEAD_FIRST else None,
        frozenset(_HEAD_LAST.get(code, "").split()),
        code in _PLURAL_IN_S,
        re.compile(word),
    )


def words_of(name: str, lang: str) -> Words:
    """The words of a term in lower case, with a plural s dropped."""
    grammar = _grammar(lang)
    words = grammar.word.findall(folded(name))[:_LONGEST_TERM]
    if not grammar.plural_in_s:
        return tuple(words)
    return tuple(w[:-1] if len(w) > 3 and w[-1] == "s" and w[-2] != "s" else w for w in words)


def head_word(name: str, lang: str) -> str:
    """The word that says what a term is: "chimie" in "chimie organique". Empty if unknown."""
    return _head_word(_head_phrases(words_of(name, lang), _grammar(lang)))


def _head_phrases(words: Words, grammar: _Grammar) -> list[Words]:
    """The runs of words that hold the head, from the longest down to the head word alone."""
    if grammar.head == "first":
        return [words[:end] for end in range(len(words), 0, -1)]
    if grammar.head is None:
        return []
    end = next((n for n in range(1, len(words)) if words[n] in grammar.prepositions), len(words))
    return [words[start:end] for start in range(end)]


def _head_word(phrases: list[Words]) -> str:
    return phrases[-1][0] if phrases else ""


class Wording:
    """Which terms of a vocabulary are found inside which.

    Of "Apple" and "apple", a term holds the one that it spells; or the first, if `caseless`.
    """

    def __init__(self, names: Sequence[str], lang: str, *, caseless: bool = False) -> None:
        self._names, self._grammar = names, _grammar(lang)
        self._words = [words_of(name, lang) for name in names]
        self._rows: dict[Words, int] = {}
        self._spelt_otherwise: dict[int, dict[str, int]] = defaultdict(dict)
        for row, words in enumerate(self._words):
            first = self._rows.setdefault(words, row) if words else row
            if not caseless and first != row and folded(names[first]) == folded(names[row]):
                self._spelt_otherwise[first].setdefault(spaced(names[row]), row)
        parts = [
            sparse_rows([self._parts(row) for row in range(span.start, span.stop)], len(names))
            for span in spans(len(names), 10_000)
        ]
        # Terms by the terms found inside them, holding how: LONGEST_HEAD, HEAD, ENDING or PART.
        self.inside: Sparse = sparse.vstack(parts, format="csr")
        self._has_head = (self.inside >= ENDING).sum(axis=1) > 0
        self._heads = _numbered(_head_word(_head_phrases(w, self._grammar)) for w in self._words)
        self._stems = _numbered(name[:5].lower() for name in names)
        self._traits = {
            "words": np.array([min(len(words), 4) for words in self._words]),
            "letters": np.log1p([len(name) for name in names]),
            "terms_headed": np.log1p((self.inside >= ENDING).sum(axis=0)),
            "terms_containing": np.log1p((self.inside > 0).sum(axis=0)),
        }

    def _parts(self, row: int) -> dict[int, int]:
        words = self._words[row]
        runs = {words[a:b]: PART for a in range(len(words)) for b in range(a + 1, len(words) + 1)}
        phrases = _head_phrases(words, self._grammar)
        word = _head_word(phrases)
        runs |= {(word[cut:],): ENDING for cut in range(2, len(word[:40]) - 3)}
        heads = [phrase for phrase in phrases if phrase in self._rows and phrase != words]
        runs |= dict.fromkeys(heads, HEAD) | dict.fromkeys(heads[:1], LONGEST_HEAD)
        runs.pop(words, None)
        found = {self._rows[run]: how for run, how in runs.items() if run in self._rows}
        return {self._as_spelt(part, row): how for part, how in found.items()}

    def _as_spelt(self, part: int, whole: int) -> int:
        if others := self._spelt_otherwise.get(part):
            text = spaced(self._names[whole])
            if spaced(self._names[part]) not in text:
                return next((row for name, row in others.items() if name in text), part)
        return part

    def features(self, children: Ints, candidates: Ints) -> Features:
        how, words = entries(self.inside, children, candidates), self._words
        pairs = zip(children.tolist(), candidates.tolist(), strict=True)
        return {
            "is_longest_head": how == LONGEST_HEAD,
            "is_shorter_head": how == HEAD,
            "is_ending": how == ENDING,
            "is_other_part": how == PART,
            "contains_child": entries(self.inside, candidates, children) > 0,
            "child_has_head": self._has_head[children],
            "same_head_word": self._heads[children] == self._heads[candidates],
            "same_stem": self._stems[children] == self._stems[candidates],
            "shared_words": np.array([len(set(words[a]).intersection(words[b])) for a, b in pairs]),
            **of_both_sides(self._traits, children, candidates),
        }


def _numbered(values: Iterable[Hashable]) -> Ints:
    """A number for each value, the same for equal ones."""
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(value, len(numbers)) for value in values), np.int32)

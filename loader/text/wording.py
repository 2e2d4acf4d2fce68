"""What the spelling of two terms says: "organic chemistry" is a "chemistry"."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import Ints, spans
from arborvec.loader.core.pairs import folded, spaced
from arborvec.loader.core.ranking import Sparse, entries, sparse_rows
from arborvec.loader.models.model import Features, of_both_sides
from arborvec.loader.text.language import Language

LONGEST_HEAD, HEAD, ENDING, PART = 4, 3, 2, 1

Words = tuple[str, ...]

_LONGEST_TERM = 12
_PLURAL_IN_S = ("ca", "en", "es", "fr", "gl", "pt")
_WRITTEN_IN_HAN = ("ja", "zh")
_WORD = re.compile(r"\w+")
_WORD_OR_HAN_CHARACTER = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def words_of(name: str, lang: str) -> Words:
    """The words of a term in lower case, with a plural s dropped."""
    tag = Language.of(lang).tag
    word = _WORD_OR_HAN_CHARACTER if tag in _WRITTEN_IN_HAN else _WORD
    words = word.findall(folded(name))[:_LONGEST_TERM]
    if tag not in _PLURAL_IN_S:
        return tuple(words)
    return tuple(w[:-1] if len(w) > 3 and w[-1] == "s" and w[-2] != "s" else w for w in words)


def head_word(name: str, lang: str) -> str:
    """The word that says what a term is: "chimie" in "chimie organique". Empty if unknown."""
    return _head_word(_head_phrases(words_of(name, lang), Language.of(lang)))


def _head_phrases(words: Words, language: Language) -> list[Words]:
    """The runs of words that hold the head, from the longest down to the head word alone."""
    if language.head_position == "first":
        return [words[:end] for end in range(len(words), 0, -1)]
    if language.head_position is None:
        return []
    end = next((n for n in range(1, len(words)) if words[n] in language.prepositions), len(words))
    return [words[start:end] for start in range(end)]


def _head_word(phrases: list[Words]) -> str:
    return phrases[-1][0] if phrases else ""


class Wording:
    """Which terms of a vocabulary are found inside which.

    Of "Apple" and "apple", a term holds the one that it spells; or the first, if `caseless`.
    """

    def __init__(self, names: Sequence[str], lang: str, *, caseless: bool = False) -> None:
        self._names, self._language = names, Language.of(lang)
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
        self._heads = _numbered(_head_word(_head_phrases(w, self._language)) for w in self._words)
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
        phrases = _head_phrases(words, self._language)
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

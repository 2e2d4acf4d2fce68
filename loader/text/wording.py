"""What the spelling of two terms says: "organic chemistry" is a "chemistry"."""

import re
from collections import defaultdict
from collections.abc import Sequence

from scipy import sparse

from arborvec.loader.core.arrays import spans
from arborvec.loader.core.pairs import folded, spaced
from arborvec.loader.core.ranking import Sparse, sparse_rows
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
        self.words = [words_of(name, lang) for name in names]
        self._rows: dict[Words, int] = {}
        self._spelt_otherwise: dict[int, dict[str, int]] = defaultdict(dict)
        for row, words in enumerate(self.words):
            first = self._rows.setdefault(words, row) if words else row
            if not caseless and first != row and folded(names[first]) == folded(names[row]):
                self._spelt_otherwise[first].setdefault(spaced(names[row]), row)
        parts = [
            sparse_rows([self._parts(row) for row in range(span.start, span.stop)], len(names))
            for span in spans(len(names), 10_000)
        ]
        # Terms by the terms found inside them, holding how: LONGEST_HEAD, HEAD, ENDING or PART.
        self.inside: Sparse = sparse.vstack(parts, format="csr")

    def head_words(self) -> list[str]:
        """Each term's head word, or "" where that is unknown."""
        return [_head_word(_head_phrases(words, self._language)) for words in self.words]

    def _parts(self, row: int) -> dict[int, int]:
        """The rows of the terms inside this one, each with how it is held."""
        words = self.words[row]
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

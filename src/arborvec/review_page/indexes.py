"""Indexes of labels and notes, which ignore case and accents."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from functools import lru_cache

from arborvec.loader.core.siblings import fold

_LATER_WORD = re.compile(r"(?<=\W)\w")
# Longer texts are told apart by the caller, which sees each candidate's whole name.
_CHARACTERS_INDEXED = 48
_WHOLE, _FROM_A_WORD = "0", "1"


@lru_cache(maxsize=20_000)
def stems(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in re.findall(r"\w{3,}", fold(text)))


@lru_cache(maxsize=100_000)
def spelling(name: str) -> str:
    """What two names share if they differ only in case, accents, hyphens or a plural's ending."""
    return re.sub(r"(?<=\w\w\w)(ies|y|es|e|(?<!s)s)\b", "", fold(name))


def _entries(key: str, label: str) -> Iterator[tuple[str, str]]:
    yield _WHOLE + label[:_CHARACTERS_INDEXED], key
    for word in _LATER_WORD.finditer(label):
        yield _FROM_A_WORD + label[word.start() : word.start() + _CHARACTERS_INDEXED], key


class TextIndex:
    """Folded texts, found by any part.

    It only grows. A key that it gives may have lost the text since, which the caller checks.
    """

    def __init__(self, texts: Iterable[tuple[str, str]]) -> None:
        keyed = [(key, fold(text)) for key, text in texts]
        self._text = "".join(f"{text}\n" for _, text in keyed)
        self._keys, self._ends, end = [key for key, _ in keyed], [], -1
        for _, text in keyed:
            self._ends.append(end := end + len(text) + 1)

    def add(self, key: str, text: str) -> None:
        self._text += f"{fold(text)}\n"
        self._keys.append(key)
        self._ends.append(len(self._text) - 1)

    def containing(self, wanted: str, most: int) -> Iterator[str]:
        at = 0
        for _ in range(most):
            if (at := self._text.find(wanted, at)) < 0:
                return
            text = bisect_left(self._ends, at)
            yield self._keys[text]
            at = self._ends[text]


class LabelIndex(TextIndex):
    """Labels are also sorted from each of their words on, so that a look-up is a bisection."""

    def __init__(self, labels: Iterable[tuple[str, str]]) -> None:
        super().__init__(labels)
        keyed = zip(self._keys, self._text.split("\n"), strict=False)
        self._sorted = sorted(entry for key, label in keyed for entry in _entries(key, label))

    def add(self, key: str, text: str) -> None:
        super().add(key, text)
        for entry in _entries(key, fold(text)):
            insort(self._sorted, entry)

    def starting(self, wanted: str, most: int) -> Iterator[str]:
        """Up to `most` keys whose label starts so, and as many with a later word that does."""
        for kind in (_WHOLE, _FROM_A_WORD):
            prefix = kind + wanted[:_CHARACTERS_INDEXED]
            first = bisect_left(self._sorted, (prefix, ""))
            for text, key in self._sorted[first : first + most]:
                if not text.startswith(prefix):
                    break
                yield key

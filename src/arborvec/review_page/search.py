"""Finding entities by name or alias as the user types, whatever the case or accents."""

import re
import unicodedata
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from functools import lru_cache

# Letters whose stroke or ligature Unicode does not take apart, and marks that stand for a space.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "_": " ", "-": " "}
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_LATER_WORD = re.compile(r"(?<=\W)\w")
# Longer texts are told apart by the caller, which sees each candidate's whole name.
_CHARACTERS_INDEXED = 48
_WHOLE, _FROM_A_WORD = "0", "1"


@lru_cache(maxsize=20_000)
def fold(text: str) -> str:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(plain.translate(_PLAIN).split())


@lru_cache(maxsize=20_000)
def stems(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in re.findall(r"\w{3,}", fold(text)))


def _entries(key: str, label: str) -> Iterator[tuple[str, str]]:
    yield _WHOLE + label[:_CHARACTERS_INDEXED], key
    for word in _LATER_WORD.finditer(label):
        yield _FROM_A_WORD + label[word.start() : word.start() + _CHARACTERS_INDEXED], key


class LabelIndex:
    """Folded labels, sorted from each of their words on, so that a look-up is a bisection.

    It only grows. A key that it gives may have lost the label since, which the caller checks.
    """

    def __init__(self, labels: Iterable[tuple[str, str]]) -> None:
        keyed = [(key, fold(label)) for key, label in labels]
        self._sorted = sorted(entry for key, label in keyed for entry in _entries(key, label))
        self._text = "".join(f"{label}\n" for _, label in keyed)
        self._keys, self._ends, end = [key for key, _ in keyed], [], -1
        for _, label in keyed:
            self._ends.append(end := end + len(label) + 1)

    def add(self, key: str, label: str) -> None:
        for entry in _entries(key, label := fold(label)):
            insort(self._sorted, entry)
        self._text += f"{label}\n"
        self._keys.append(key)
        self._ends.append(len(self._text) - 1)

    def starting(self, wanted: str, most: int) -> Iterator[str]:
        """Up to `most` keys whose label starts so, and as many with a later word that does."""
        for kind in (_WHOLE, _FROM_A_WORD):
            prefix = kind + wanted[:_CHARACTERS_INDEXED]
            first = bisect_left(self._sorted, (prefix, ""))
            for text, key in self._sorted[first : first + most]:
                if not text.startswith(prefix):
                    break
                yield key

    def containing(self, wanted: str, most: int) -> Iterator[str]:
        """For compounds, and for scripts without spaces."""
        at = 0
        for _ in range(most):
            if (at := self._text.find(wanted, at)) < 0:
                return
            label = bisect_left(self._ends, at)
            yield self._keys[label]
            at = self._ends[label]

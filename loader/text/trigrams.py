"""How alike a text is to each of many labels, by the runs of three characters that they share."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints

_ACCENTS = re.compile("[\u0300-\u036f]")
_BITS_A_CHARACTER = 21


class TrigramIndex:
    """An inverted index of labels. Case, accents, hyphens and underscores do not count."""

    def __init__(self, labels: Sequence[str]) -> None:
        trigrams, owners = _trigrams(labels)
        order = np.argsort(trigrams, kind="stable")
        self._trigrams, self._owners = trigrams[order], owners[order]
        self._sizes = np.bincount(owners, minlength=len(labels)).astype(np.float32)
        # Where a label has a trigram more than once, which time each is.
        places = np.arange(len(order))
        is_first = (np.diff(self._trigrams, prepend=-1) | np.diff(self._owners, prepend=-1)) != 0
        self._repeats = (places - np.maximum.accumulate(places * is_first)).astype(np.int32)

    def similarities(self, text: str) -> Floats:
        """Dice's coefficient for each label: 0 if it shares nothing, and 1 if it is the text."""
        asked, _ = _trigrams([text])
        shared = np.zeros(len(self._sizes), np.float32)
        for trigram, times in zip(*np.unique(asked, return_counts=True), strict=True):
            span = slice(*np.searchsorted(self._trigrams, [trigram, trigram + 1]))
            np.add.at(shared, self._owners[span], (self._repeats[span] < times).astype(np.float32))
        return 2 * shared / np.maximum(self._sizes + len(asked), 1)


def _plain(label: str) -> str:
    if not label.isascii():
        label = _ACCENTS.sub("", unicodedata.normalize("NFKD", label))
    return " ".join(label.casefold().replace("_", " ").replace("-", " ").split())


def _trigrams(labels: Sequence[str]) -> tuple[Ints, Ints]:
    """Each trigram as a number, and the label that has it. A space marks a label's ends."""
    joined = "".join(f" {_plain(label)} \n" for label in labels)
    characters = np.frombuffer(joined.encode("utf-32-le"), "<u4").astype(np.int64)
    ends = characters == ord("\n")
    inside = ~(ends[:-2] | ends[1:-1] | ends[2:])
    first, second, third = characters[:-2], characters[1:-1], characters[2:]
    trigrams = (first << _BITS_A_CHARACTER | second) << _BITS_A_CHARACTER | third
    return trigrams[inside], np.cumsum(ends)[:-2][inside]

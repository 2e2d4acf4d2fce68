"""What the spelling of two terms says: "organic chemistry" is a "chemistry"."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from arborvec.loader.arrays import Floats, Ints
from arborvec.loader.hypernyms.memory import Sparse
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.pairs import folded

_PREPOSITIONS = frozenset(["of", "to", "for", "in", "on", "from", "by", "with", "against"])
_LONGEST_TERM = 12
LONGEST_HEAD, HEAD, ENDING, PART = 4, 3, 2, 1


def words_of(name: str) -> tuple[str, ...]:
    """The words of a term, with a plural s dropped."""
    words = re.findall(r"\w+", folded(name))[:_LONGEST_TERM]
    return tuple(w[:-1] if len(w) > 3 and w[-1] == "s" and w[-2] != "s" else w for w in words)


def _before_preposition(words: tuple[str, ...]) -> tuple[str, ...]:
    ends = [place for place in range(1, len(words)) if words[place] in _PREPOSITIONS]
    return words[: ends[0]] if ends else words


class Wording:
    def __init__(self, terms: Terms) -> None:
        self._words = [words_of(name) for name in terms.names]
        self._rows = {words: row for row, words in reversed(list(enumerate(self._words))) if words}
        # Terms by the terms found inside them, holding how: LONGEST_HEAD, HEAD, ENDING or PART.
        self.inside: Sparse = self._matrix([self._parts(words) for words in self._words])
        self._headed = np.log1p((self.inside >= ENDING).sum(axis=0))
        self._contained = np.log1p((self.inside > 0).sum(axis=0))
        self._has_head = (self.inside >= ENDING).sum(axis=1) > 0
        self._lengths = np.array([min(len(words), 4) for words in self._words])
        self._letters = np.log1p([len(name) for name in terms.names])
        heads = [(_before_preposition(words) or ("",))[-1] for words in self._words]
        self._heads = np.unique(heads, return_inverse=True)[1]
        self._stems = np.unique([name[:5].lower() for name in terms.names], return_inverse=True)[1]

    def _parts(self, words: tuple[str, ...]) -> dict[int, int]:
        runs = {words[a:b]: PART for a in range(len(words)) for b in range(a + 1, len(words) + 1)}
        phrase = _before_preposition(words)
        if phrase:
            runs |= {(phrase[-1][cut:],): ENDING for cut in range(2, len(phrase[-1][:40]) - 3)}
        heads = [phrase[a:] for a in range(len(phrase)) if phrase[a:] in self._rows]
        heads = [head for head in heads if head != words]
        runs |= dict.fromkeys(heads, HEAD) | dict.fromkeys(heads[:1], LONGEST_HEAD)
        runs.pop(words, None)
        return {self._rows[run]: how for run, how in runs.items() if run in self._rows}

    @staticmethod
    def _matrix(rows: Sequence[dict[int, int]]) -> Sparse:
        starts = np.cumsum([0] + [len(row) for row in rows])
        columns = np.array([column for row in rows for column in row], np.int64)
        values = np.array([how for row in rows for how in row.values()], np.float32)
        return sparse.csr_array((values, columns, starts), shape=(len(rows), len(rows)))

    def features(self, low: Ints, high: Ints) -> list[Floats]:
        how = entries(self.inside, low, high)
        found = [how == kind for kind in (LONGEST_HEAD, HEAD, ENDING, PART)]
        found += [entries(self.inside, high, low) > 0, self._has_head[low]]
        found += [self._heads[low] == self._heads[high], self._stems[low] == self._stems[high]]
        shared = zip(low.tolist(), high.tolist(), strict=True)
        found.append(np.array([len(set(self._words[a]) & set(self._words[b])) for a, b in shared]))
        for each in (self._lengths, self._letters, self._headed, self._contained):
            found += [each[low], each[high]]
        return found


def entries(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    found: Floats = np.asarray(matrix[rows, columns], np.float32)
    return found

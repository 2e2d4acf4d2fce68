"""The words of names and definitions, as hashed sparse vectors that need no vocabulary."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import Floats, Ints
from arborvec.loader.core.ranking import Sparse

Words = tuple[str, ...]

BUCKETS = 2**20
MOST_WORDS = 80
# Chinese and Japanese put no spaces between words, so each of their signs counts as one.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")


@lru_cache(2**17)
def _stem(word: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", word) if not "\u0300" <= c <= "\u036f")
    return re.sub(r"(?<=...)(ies|y|es|e|(?<!s)s)$", "", plain)[:40] or word


def words_of(text: str) -> Words:
    """The words of a text, without case, accents or a plural's ending."""
    found = _WORD.findall(unicodedata.normalize("NFKC", text[: 20 * MOST_WORDS]).casefold())
    return tuple(map(_stem, found[:MOST_WORDS]))


@lru_cache(2**18)
def _code(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace")) % BUCKETS


def codes(words: Iterable[str]) -> Ints:
    return np.fromiter(map(_code, words), np.int64)


@lru_cache(2**17)
def _letter_runs(word: str) -> list[int]:
    padded = f" {word} ".encode(errors="replace")
    starts = range(len(padded) - 2)
    return [zlib.crc32(padded[a : a + size]) % BUCKETS for size in (3, 4, 5) for a in starts]


def _matrix(rows: Sequence[Sequence[int]], values: Floats | None = None) -> Sparse:
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    columns = np.fromiter(chain.from_iterable(rows), np.int32, starts[-1])
    values = np.ones(len(columns), np.float32) if values is None else values
    return sparse.csr_array((values, columns, starts), shape=(len(rows), BUCKETS))


def word_sets(texts: Sequence[Words], worth: Callable[[Floats], Floats] | None = None) -> Sparse:
    """One row a text, holding 1 for each of its words, or the `worth` of the word's position."""
    rows = [list(map(_code, dict.fromkeys(words))) for words in texts]
    if worth is None:
        return _matrix(rows)
    places = np.fromiter(chain.from_iterable(range(len(row)) for row in rows), np.float32)
    return _matrix(rows, worth(places))


def letter_sets(texts: Sequence[Words]) -> Sparse:
    """One row a text, holding 1 for each run of three to five letters in it."""
    return _matrix([list(set(chain.from_iterable(map(_letter_runs, words)))) for words in texts])


def rarity(sets: Sparse) -> Floats:
    """Inverse document frequency. What a fifth of many texts hold says nothing, and is slow."""
    counts = np.bincount(sets.indices, minlength=BUCKETS).astype(np.float32)
    found: Floats = np.log((1 + sets.shape[0]) / (1 + counts)) + 1
    found[counts > max(200, sets.shape[0] / 5)] = 0
    return found


def weighted(sets: Sparse, weights: Floats, norm: int) -> Sparse:
    """The sets with these weights, each row scaled to 1 in the L1 or the L2 norm."""
    scaled = sets.copy()
    scaled.data = weights[sets.indices]
    owners = np.repeat(np.arange(sets.shape[0]), np.diff(sets.indptr))
    lengths = np.bincount(owners, scaled.data**norm, sets.shape[0]) ** (1 / norm)
    scaled.data /= np.maximum(lengths, 1e-9)[owners].astype(np.float32)
    return scaled

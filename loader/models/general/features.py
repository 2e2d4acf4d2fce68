"""What a flat list says of its own pairs: neighbourhoods, wording and word frequency."""

import re
from typing import NamedTuple

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import NOBODY, Floats, Ints, smallest, spans, unit
from arborvec.loader.core.ranking import Sparse
from arborvec.loader.models.model import Features, of_both_sides
from arborvec.loader.models.wording_features import WordingFeatures
from arborvec.loader.search.nearest import NearestIndex, worth_approximating
from arborvec.loader.text import hashed_words
from arborvec.loader.text.language import Language

_NEIGHBOURS = 40
_CENTRAL = 8
_INSIDE = 8
SHORTLIST = _NEIGHBOURS + _CENTRAL + _INSIDE
_CIRCLES = (3, 10, 30)


class Knowledge(NamedTuple):
    """What other taxonomies taught about one encoder's vectors, as two ridge regressions."""

    # From a term's vector to its parent's.
    to_parent: Floats
    # From a term's vector to how much lies under it.
    breadth: Floats


def _dots(first: Floats, second: Floats) -> Floats:
    """The dot products of each child's vector with its own row of vectors."""
    found: Floats = (second @ first[..., None])[..., 0]
    return found


class ListFeatures:
    """The features of pairs within a flat list.

    `vectors` are those of the names alone, of unit length.
    """

    def __init__(self, names: list[str], vectors: Floats, lang: str, knowledge: Knowledge) -> None:
        self._vectors, self._knowledge, rows = vectors, knowledge, np.arange(len(names))
        index = NearestIndex(vectors, exact=not worth_approximating(len(rows), len(rows)))
        self._near, cosines = index.search(vectors, min(_NEIGHBOURS, max(1, len(rows) - 1)), rows)
        self._mean, self._wording = vectors.mean(axis=0), WordingFeatures(names, lang)
        split = [hashed_words.words_of(name) for name in names]
        sets, letters = hashed_words.word_sets(split), hashed_words.letter_sets(split)
        self._words, self._shares = sets, hashed_words.weighted(sets, hashed_words.rarity(sets), 1)
        self._letters = hashed_words.weighted(letters, hashed_words.rarity(letters), 2)
        breadth = vectors @ knowledge.breadth
        self._traits = _traits_of_names(names, lang) | {
            "centrality": vectors @ unit(self._mean[None])[0],
            "breadth": breadth - breadth.mean(),
            "breadth_among_neighbours": breadth - breadth[self._near[:, :10]].mean(axis=1),
        }
        for size in _CIRCLES:
            circle = self._near[:, :size]
            spread = [
                np.linalg.norm(self._neighbour_mean(rows[s], size), axis=1)
                for s in spans(len(rows), 8_192)
            ]
            self._traits |= {
                f"density_{size}": cosines[:, :size].mean(axis=1),
                f"hubness_{size}": np.log1p(np.bincount(circle.ravel(), minlength=len(rows))),
                f"agreement_{size}": np.concatenate(spread),
            }
        self._generality = self._traits["centrality"] + self._traits["breadth"]

    def _neighbour_mean(self, rows: Ints, size: int) -> Floats:
        """The mean vector of each row's nearest neighbours."""
        near = self._near[rows, :size]
        shares = np.full(near.size, 1 / near.shape[1], np.float32)
        starts = np.arange(0, near.size + 1, near.shape[1], dtype=np.int32)
        means = sparse.csr_array((shares, near.ravel(), starts), (len(rows), len(self._vectors)))
        found: Floats = means @ self._vectors
        return found

    def candidates(self, children: Ints, allowed: int) -> Ints:
        """Each child's neighbours, the terms inside its name, and the list's most general terms."""
        inside, parts = self._wording.inside[children], np.full((len(children), _INSIDE), NOBODY)
        for row, (start, stop) in enumerate(zip(inside.indptr, inside.indptr[1:], strict=False)):
            best = np.argsort(-inside.data[start:stop], kind="stable")[:_INSIDE]
            parts[row, : len(best)] = inside.indices[start:stop][best]
        central = smallest(-self._generality[None, :allowed], _CENTRAL).repeat(len(children), 0)
        found = np.sort(np.hstack([self._near[children], parts, central]), axis=1)
        found[:, 1:][found[:, 1:] == found[:, :-1]] = NOBODY
        return found

    def of(self, children: Ints, candidates: Ints) -> Features:
        """Each feature in the shape of `candidates`."""
        filler = candidates.max(axis=1, keepdims=True).clip(0)
        high = np.where(candidates >= 0, candidates, filler)
        low = np.broadcast_to(children[:, None], high.shape)
        found = of_both_sides(self._traits, low, high)
        for name, values in self._wording.features(low.ravel(), high.ravel()).items():
            found[name] = values.reshape(high.shape)
        compared = self._meaning(children, high) | self._spelling(children, high)
        compared |= {
            name: self._traits[name][high] for name in ("breadth", "centrality", "hubness_10")
        }
        for name, values in compared.items():
            found[f"{name}_gap"] = values.max(axis=1, keepdims=True) - values
        found |= {name: values for name, values in compared.items() if name not in self._traits}
        for name, (own, other) in {"rank": (low, high), "reverse_rank": (high, low)}.items():
            hits = self._near[own] == other[..., None]
            found[name] = np.log1p(np.where(hits.any(axis=2), hits.argmax(axis=2), 60))
        found["list_size"] = np.full(high.shape, np.log(min(len(self._vectors), 2_000)))
        return found

    def _meaning(self, children: Ints, candidates: Ints) -> Features:
        own, theirs = self._vectors[children], self._vectors[candidates]
        distinct, places = np.unique(candidates, return_inverse=True)
        to_parent = self._knowledge.to_parent
        found = {
            "cosine": _dots(own, theirs),
            "centred_cosine": _dots(
                unit(own - self._mean), unit(self._vectors[distinct] - self._mean)[places]
            ),
            "projected": _dots(unit(own @ to_parent), theirs),
            "projected_back": _dots(own, unit(self._vectors[distinct] @ to_parent)[places]),
        }
        for size in _CIRCLES:
            circle, around = (
                self._neighbour_mean(children, size),
                self._neighbour_mean(distinct, size)[places],
            )
            found[f"child_circle_{size}"] = _dots(circle, theirs)
            found[f"projected_circle_{size}"] = _dots(unit((circle + own / 2) @ to_parent), theirs)
            found[f"candidate_circle_{size}"] = _dots(own, around)
            found[f"both_circles_{size}"] = _dots(circle, around)
        return found

    def _spelling(self, children: Ints, candidates: Ints) -> Features:
        def shared(own: Sparse, theirs: Sparse) -> Floats:
            low, high = children.repeat(candidates.shape[1]), candidates.ravel()
            found: Floats = own[low].multiply(theirs[high]).sum(axis=1).reshape(candidates.shape)
            return found

        return {
            "letters": shared(self._letters, self._letters),
            "share_of_candidate": shared(self._words, self._shares),
            "share_of_child": shared(self._shares, self._words),
        }


def _traits_of_names(names: list[str], lang: str) -> dict[str, Floats]:
    from wordfreq import zipf_frequency

    def frequency(word: str) -> float:
        try:
            return float(zipf_frequency(word, Language.of(lang).tag))
        except (LookupError, ImportError, ValueError):
            # wordfreq lacks the language, or its tokenizer.
            return 3.0

    split = [re.findall(r"[^\W_]+", name.lower())[:12] or [""] for name in names]
    known = {word: frequency(word) for word in set().union(*split)}
    zipf = [[known[word] for word in each] for each in split]
    return {
        "rarest_word": np.array([min(each) for each in zipf]),
        "mean_frequency": np.array([sum(each) / len(each) for each in zipf]),
        "last_word_frequency": np.array([each[-1] for each in zipf]),
        "joins_terms": np.array([bool(_JOINING.search(name)) for name in names], float),
        "has_digit": np.array([any(map(str.isdigit, name)) for name in names], float),
        "ends_in_s": np.array([name.endswith("s") for name in names], float),
    }


_JOINING = re.compile(r"[&,/]| (and|und|et|y|e|en|och|og|i) ", re.IGNORECASE)

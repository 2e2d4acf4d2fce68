"""Terms that seem to be an existing node under another name."""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from arborvec.loader.core.arrays import NOBODY, Floats, Ints
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.models.taxonomy.descriptions import Descriptions
from arborvec.loader.search.nearest import NearestIndex, worth_approximating
from arborvec.loader.text.hashed_words import Words, words_of

# On a scale where unrelated terms of the taxonomy have 0.
THRESHOLD = 0.88
_NEAREST = 4
_SAMPLE = 200
_FILLERS = frozenset(["and", "of", "the", "s"])
# From this many words on a name is a title, and one other word makes it another product.
_TITLE = 4
_VARIANTS = frozenset(
    words_of(
        "black white grey gray silver gold red pink orange yellow green blue navy purple brown "
        "beige xs xl xxl mini small medium large"
    )
)


class DuplicateRows(NamedTuple):
    """For each term, the node that it seems to be, or `NOBODY`."""

    rows: Ints
    similarity: Floats


def _spellings(label: Words) -> set[str]:
    """Forms that are equal whatever the spaces, or the order of two words joined by "and"."""
    # At the start, only "the" is a filler: "S stars" are not "Of stars".
    start = [word for word in label[:1] if word != "the"]
    words = " ".join([*start, *(word for word in label[1:] if word not in _FILLERS)])
    # 1.5 is not 15.
    return {re.sub(r"(?<!\d) | (?!\d)", "", words)} - {""}


def _may_be_one(first: Words, second: Words) -> bool:
    """One more word makes a narrower term, and another model, size or colour makes a sibling."""
    ours, theirs = set(first) - set(second) - _FILLERS, set(second) - set(first) - _FILLERS
    if bool(ours) != bool(theirs) or any(map(_marks_a_variant, ours | theirs)):
        return False
    if max(len(first), len(second)) < _TITLE or not (first[0] + second[0]).isascii():
        return True
    return SequenceMatcher(None, "".join(sorted(ours)), "".join(sorted(theirs))).ratio() >= 0.8


def _marks_a_variant(word: str) -> bool:
    return (len(word) == 1 and word.isascii()) or word in _VARIANTS or any(map(str.isdigit, word))


class DuplicateFinder:
    def __init__(self, nodes: Descriptions) -> None:
        self.nodes, self._labels = nodes, [label for each in nodes.labels for label in each]
        self._owners = np.repeat(np.arange(len(nodes)), np.diff(nodes.label_starts))
        self._by_spelling: dict[str, list[int]] = defaultdict(list)
        for owner, label in zip(self._owners.tolist(), self._labels, strict=True):
            for spelling in _spellings(label):
                self._by_spelling[spelling].append(owner)
        mean = nodes.label_vectors.sum(axis=0) / (len(self._labels) + 2)
        self._floor = min(float(mean @ mean), 0.95)
        # Where most nodes are very like their nearest, a duplicate must be nearer still.
        sample = np.arange(0, len(self._labels), 1 + len(self._labels) // _SAMPLE)
        index = NearestIndex(nodes.label_vectors, exact=True)
        usual = np.median(index.search(nodes.label_vectors[sample], 1, sample).closeness)
        self._threshold = max(THRESHOLD, 1 - (1 - usual) / (1 - self._floor) / 2.5)

    def find(self, new: Descriptions) -> DuplicateRows:
        """If `new` is the nodes themselves, none is its own twin."""
        within = new is self.nodes
        twins = DuplicateRows(np.full(len(new), NOBODY), np.zeros(len(new)))
        owners = np.repeat(np.arange(len(new)), np.diff(new.label_starts)).tolist()
        exact = not worth_approximating(len(owners), len(self._labels))
        index = NearestIndex(self.nodes.label_vectors, exact=exact)
        near, cosines = index.search(new.label_vectors, _NEAREST, np.full(len(owners), -1))
        similarity = np.minimum((cosines - self._floor) / (1 - self._floor), 1)
        for place, label in enumerate(label for each in new.labels for label in each):
            owner = owners[place]
            found = [
                (float(alike), int(self._owners[other]))
                for other, alike in zip(near[place], similarity[place], strict=True)
                if alike >= self._threshold and _may_be_one(label, self._labels[other])
            ]
            for spelling in _spellings(label):
                found += [(1.0, row) for row in self._by_spelling.get(spelling, ())[:2]]
            for alike, row in found:
                if alike > twins.similarity[owner] and not (within and row == owner):
                    twins.rows[owner], twins.similarity[owner] = row, alike
        return twins


def duplicates_within(finder: DuplicateFinder, tree: Hierarchy) -> list[tuple[int, int, float]]:
    """Pairs of rows, the later first, with their similarity. The most alike come first.

    A taxonomy repeats names on purpose: "Accessories" in many places, or a node's own name on its
    only child. So the very same name counts only among siblings.
    """
    twins, pairs = finder.find(finder.nodes), {}
    for row in np.flatnonzero(twins.rows != NOBODY).tolist():
        other, parents = int(twins.rows[row]), tree.parents
        on_purpose = tree.names[row] == tree.names[other] and parents[row] != parents[other]
        first, second = tree.keys[row], tree.keys[other]
        if not on_purpose and first not in tree.above(second) and second not in tree.above(first):
            pairs[max(row, other), min(row, other)] = float(twins.similarity[row])
    return [(*pair, pairs[pair]) for pair in sorted(pairs, key=lambda pair: -pairs[pair])]

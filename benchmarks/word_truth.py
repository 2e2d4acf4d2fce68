"""WordNet's verdict on a vocabulary's edges, with no database, and which words may be scored."""

import zlib
from collections import Counter

import numpy as np

from arborvec.loader.core.arrays import Ints
from arborvec.loader.text.lexicon import Lexicon


def rows_to_score(names: list[str], validation: bool) -> Ints:
    """A fifth of the words is for choosing settings, and the rest for the published figures."""
    fifth = np.array([zlib.crc32(name.encode()) % 5 == 0 for name in names])
    return np.flatnonzero(fifth == validation)


class WordTruth:
    def __init__(self, names: list[str], lexicon: Lexicon) -> None:
        self.names, self._lexicon = names, lexicon
        rows, senses = {name: row for row, name in enumerate(names)}, lexicon.senses_of(names)
        self._hops = {(rows[p.hyponym], rows[p.hypernym]): p.hops for p in lexicon.pairs(names)}
        self._synsets = [{sense.synset for sense in senses.get(name, ())} for name in names]

    def shares(self, children: Ints, parents: Ints) -> dict[str, float]:
        """Shares of all the children, so an edge to the root counts as wrong."""
        edges = list(zip(children.tolist(), parents.tolist(), strict=True))
        hops = np.array([self._hops.get(edge, 0) for edge in edges])
        same = [up >= 0 and bool(self._synsets[low] & self._synsets[up]) for low, up in edges]
        return {
            "one_hop": np.mean(hops == 1),
            "five_hop": np.mean(hops > 0),
            "synonym": np.mean(same),
            "at_top": np.mean(parents < 0),
        }

    def best_constant(self, children: Ints) -> int:
        """The parent that is within five hops of most of these."""
        wanted = set(children.tolist())
        return Counter(up for low, up in self._hops if low in wanted).most_common(1)[0][0]

    def is_one_chain(self, path: list[int]) -> bool:
        """Whether each word has a sense that lies, at any height, above that of the one before."""
        synsets = self._synsets[path[0]]
        for row in path[1:]:
            above = {up for synset in synsets for up in self._lexicon.above(synset, 30)}
            synsets = above & self._synsets[row]
        return bool(synsets)

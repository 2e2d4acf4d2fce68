"""An exported tree, read back after it was edited in a spreadsheet."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from arborvec.loader.arrays import ROOT, Flags, Floats, Ints
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.settings import PathLike


@dataclass(frozen=True)
class TreeTable:
    keys: list[str]
    names: list[str]
    parents: Ints
    power: Floats
    distance: Floats
    pinned: Flags

    def sorted_by(self, ranks: list[int]) -> "TreeTable":
        order = np.argsort(ranks, kind="stable")
        new_rows = np.append(np.argsort(order), ROOT)
        return TreeTable(
            [self.keys[row] for row in order],
            [self.names[row] for row in order],
            new_rows[self.parents[order]],
            self.power[order],
            self.distance[order],
            self.pinned[order],
        )


def read_tree_table(path: PathLike, stored: Mapping[str, tuple[str, str]]) -> TreeTable:
    tree = read_taxonomy(path, stored=stored).tree
    return TreeTable(tree.keys, tree.names, tree.parents, tree.power, tree.distance, tree.pinned)

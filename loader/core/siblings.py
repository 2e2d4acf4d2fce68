"""The one order of siblings, on the screen and in exports."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import Ints
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import OTHER_KEY
from arborvec.loader.core.views import further_edges

# Letters whose stroke or ligature Unicode does not take apart, and marks that stand for a space.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "_": " ", "-": " "}
)
_ACCENTS = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=20_000)
def fold(text: str) -> str:
    """The text without case or accents."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(plain.translate(_PLAIN).split())


def sibling_key(key: str, name: str, is_category: bool, rank: int) -> tuple[bool, bool, str, int]:
    """Categories by name with "Other" last, and then items in the tree's own order."""
    return not is_category, key == OTHER_KEY, fold(name) if is_category else "", rank


def sorted_rows(tree: Hierarchy) -> Ints:
    """All the rows, in an order that holds among any siblings."""
    if not tree.categories.any():
        return np.arange(len(tree))
    keys = list(map(sibling_key, tree.keys, tree.names, tree.categories.tolist(), range(len(tree))))
    return np.array(sorted(range(len(tree)), key=keys.__getitem__), np.int64)


def in_sibling_order(tree: Hierarchy) -> Hierarchy:
    return tree.take(sorted_rows(tree)) if tree.categories.any() else tree


def table_rows(tree: Hierarchy) -> Ints | None:
    """The rows from top to bottom as on the screen. None, if all siblings are in order already."""
    rows = sorted_rows(tree)
    by_parent = rows[np.argsort(tree.parents[rows], kind="stable")]
    if (by_parent == np.argsort(tree.parents, kind="stable")).all():
        return None
    ordered: Ints = rows[shape.preorder(tree.take(rows).parents)]
    return ordered


def all_children(tree: Hierarchy) -> list[list[int]]:
    """Each entity's children by any parent, in the order of the rows. The root's come last."""
    children = [rows.tolist() for rows in shape.children(tree.parents)]
    for child, parent in (further := further_edges(tree)):
        children[parent].append(child)
    for parent in {parent for _, parent in further}:
        children[parent].sort()
    return children

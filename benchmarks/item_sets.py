"""The public sets of labelled items, and made-up product titles."""

import csv
from typing import NamedTuple

import numpy as np
from common import data
from taxonomies import shuffled_tree

from arborvec.loader.core.hierarchy import Hierarchy

_BRANDS = "Norvik Altura Kesso Brightline Marlowe Tenzo Oakhaven Vireo Lumo Castell Zephyr Harbin"
_BEFORE = "Premium Classic Pro Deluxe Compact Original Essential Black White Blue Red Grey Large"
_AFTER = (
    "2-Pack|Set of 4|500 ml|12 oz|Size M|Black|Silver|New|Free Shipping|30 x 40 cm|2019 Edition"
)


class ItemSet(NamedTuple):
    """Categories with no vectors, and items in a random order with the rows of their categories."""

    tree: Hierarchy
    texts: list[str]
    homes: np.ndarray
    splits: np.ndarray

    def rows(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.splits == split)

    def split(self, validation: bool) -> tuple[np.ndarray, np.ndarray]:
        """The rows to take examples from, and the rows to ask.

        A set's own validation rows lean to its large classes, so they are mixed with the training
        rows and drawn again.
        """
        if not validation:
            return self.rows("train"), self.rows("test")
        rows = np.random.default_rng(0).permutation(np.flatnonzero(self.splits != "test"))
        return rows[1_000:], rows[:1_000]

    def first_of_each(self, rows: np.ndarray, count: int) -> np.ndarray:
        """The first `count` of these rows in each category."""
        order = rows[np.argsort(self.homes[rows], kind="stable")]
        places = np.arange(len(order)) - np.searchsorted(self.homes[order], self.homes[order])
        return np.sort(order[places < count])


def _table(path: str) -> list[dict[str, str]]:
    with data(path).open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def item_set(name: str) -> ItemSet:
    """A folder of items/, or banking77."""
    folder = f"taxonomies/{name}" if name == "banking77" else f"items/{name}"
    terms = {r["id"]: (r["name"], r["definition"] or None) for r in _table(f"{folder}/terms.tsv")}
    items, edges = _table(f"{folder}/items.tsv"), []
    if name == "banking77":
        np.random.default_rng(0).shuffle(items)
    else:
        edges = [(row["child_id"], row["parent_id"]) for row in _table(f"{folder}/edges.tsv")]
    # The shuffle is that of the tree's rows.
    ids = list(terms)
    np.random.default_rng(0).shuffle(ids)
    rows = {each: row for row, each in enumerate(ids)}
    return ItemSet(
        shuffled_tree(terms, edges),
        [row["text"] for row in items],
        np.array([rows[row.get("category_id") or row["label"]] for row in items]),
        np.array([row["split"] for row in items]),
    )


def made_up_title(name: str, random: np.random.Generator) -> str:
    """A category's name as a shop might title a product in it."""
    code = f"{random.choice(list('ABKMRTX'))}{random.integers(10, 9999)}"
    parts = [
        random.choice(_BRANDS.split()),
        *random.choice([*_BEFORE.split(), code, code], random.integers(0, 4), replace=False),
        random.choice(name.split(" & ")).removesuffix("s"),
        *random.choice([*_AFTER.split("|"), code], random.integers(0, 3), replace=False),
    ]
    return " ".join(parts)

"""A taxonomy in any of its usual shapes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from arborvec.loader.options import ANY_COLUMNS, ColumnChoice, TreeSettings
from arborvec.loader.readers.trees import read_tree_table
from arborvec.loader.tree.hierarchy import Hierarchy


@dataclass(frozen=True)
class Taxonomy:
    tree: Hierarchy
    # The fields of `tree` that the file has, such as "pinned" and "definitions".
    given: frozenset[str]
    # Each row's `origin` cell, if the file was exported from a stored tree.
    origins: list[str] | None = None


def read_taxonomy(
    source: Any,
    *,
    columns: ColumnChoice = ANY_COLUMNS,
    lang: str = "eng",
    stored: Mapping[str, tuple[str, str]] | None = None,
) -> Taxonomy:
    """`stored` has each key's parent key and name before an edit, to tell what was edited."""
    table = read_tree_table(source, stored or {})
    unknown = np.full(len(table.keys), np.nan)
    tree = Hierarchy(
        table.keys,
        table.names,
        table.parents,
        table.distance,
        unknown,
        table.power,
        table.pinned,
        TreeSettings(lang=lang),
    )
    return Taxonomy(tree, frozenset({"pinned"}))

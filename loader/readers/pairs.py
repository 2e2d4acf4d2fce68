"""Hypernym pairs, from a list of them or from a taxonomy in any shape."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.pairs import Pair
from arborvec.loader.readers.files import is_path
from arborvec.loader.readers.frames import is_frame
from arborvec.loader.readers.outline import Outline
from arborvec.loader.readers.pair_lists import read_semeval
from arborvec.loader.readers.structure import read_structure, source_name

__all__ = ["Pairs", "pairs_from", "read_pairs", "read_semeval"]

# A path, a DataFrame, a Hierarchy, (child, parent) rows, or a mapping from child to parent.
Pairs = Any


def pairs_from(
    source: Pairs | None, *, columns: ColumnChoice = ANY_COLUMNS, lang: str = "eng"
) -> Iterator[Pair]:
    """The pairs as a stream. A taxonomy's terms are `Label`s, which `match_terms` tells apart."""
    found = read_structure(() if source is None else source, columns, lang, {}, as_tree=False)
    pairs = found.pairs() if isinstance(found, Outline) else found
    if not is_path(source) and not is_frame(source):
        return pairs
    # A table's top rows have no parent.
    edges = (pair for pair in pairs if pair.hypernym)
    if (first := next(edges, None)) is None:
        raise InputError(f"{source_name(source)} has no pairs.")
    return chain([first], edges)


read_pairs = pairs_from

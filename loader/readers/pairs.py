"""Hypernym pairs, from a list of them or from a taxonomy in any shape."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.core.pairs import Pair
from arborvec.loader.readers.files import is_path
from arborvec.loader.readers.frames import is_frame
from arborvec.loader.readers.outline import Outline
from arborvec.loader.readers.structure import read_structure, source_name

# A path, a DataFrame, a Hierarchy, (child, parent) rows, or a mapping from child to parent.
Pairs = Any


def pairs_from(
    source: Pairs | None,
    *,
    columns: ColumnChoice = ANY_COLUMNS,
    lang: str = "eng",
    with_tops: bool = False,
) -> Iterator[Pair]:
    """The pairs as a stream. Those of a taxonomy have `concepts`, which tell namesakes apart."""
    found = read_structure(() if source is None else source, columns, lang, {}, as_tree=False)
    if isinstance(found, Outline):
        pairs = found.pairs(with_tops=with_tops)
    elif is_path(source) or is_frame(source):
        pairs = (pair for pair in found if pair.hypernym)
    else:
        return found
    if (first := next(pairs, None)) is not None:
        return chain([first], pairs)
    if is_path(source) or is_frame(source):
        raise InputError(f"{source_name(source)} has no pairs.")
    return iter(())


def known_edges(source: Pairs | None, lang: str, columns: ColumnChoice = ANY_COLUMNS) -> list[Pair]:
    """The edges that a computed tree must keep. A taxonomy's top level stays at the top."""
    pairs = pairs_from(source, columns=columns, lang=lang, with_tops=True)
    return [pair for pair in pairs if pair.true]

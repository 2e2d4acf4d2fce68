"""A taxonomy and its newcomers from files, with vectors of one space."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.build import tree_vectors
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.core.recipe import Reading
from arborvec.loader.core.terms import Terms, without_zero_vectors
from arborvec.loader.placement.placer import MAX_NEWCOMERS
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.loader.readers.vectors import read_source
from arborvec.loader.text.encoder import SentenceEncoder, default_encoder

Read = TypeVar("Read")


def read_decided(taxonomy: Any, columns: ColumnChoice, lang: str | None) -> Hierarchy:
    tree = read_taxonomy(taxonomy, columns=columns, lang=lang or "eng").tree
    return replace(tree, known=np.ones(len(tree), bool))


def _embedded(tree: Hierarchy, encoder: str | None) -> Hierarchy:
    chosen = SentenceEncoder.named(encoder) if encoder else default_encoder(tree.settings.lang)
    return tree_vectors.embedded(tree, chosen)


def read_alone(
    taxonomy: Any, columns: ColumnChoice, encoder: str | None, lang: str | None
) -> Hierarchy:
    tree = read_decided(taxonomy, columns, lang)
    return tree if tree.geometry and not encoder else _embedded(tree, encoder)


def read_both(
    taxonomy: Any, source: Any, reading: Reading, encoder: str | None, lang: str | None
) -> tuple[Hierarchy, Terms]:
    """The taxonomy and the newcomers, with their own vectors if both have them and no `encoder`."""
    tree, unfit = _with_or_without(reading.columns, lambda each: read_decided(taxonomy, each, lang))
    space = tree.terms if tree.geometry and not encoder else None

    def read(columns: ColumnChoice) -> Terms:
        own = space is not None and space.encoder is None
        return read_source(
            source, names=reading.names, columns=columns, limit=MAX_NEWCOMERS + 1, vectors=own
        )

    new = read(reading.columns) if unfit else _with_or_without(reading.columns, read)[0]
    if len(new) > MAX_NEWCOMERS:
        raise InputError(
            f"At most {MAX_NEWCOMERS:,} newcomers are placed at a time. Split the file."
        )
    if space and not space.encoder and (width := new.vectors.shape[1]):
        if width != space.vectors.shape[1]:
            raise InputError(
                f"These vectors are {width} wide, and the taxonomy's are "
                f"{space.vectors.shape[1]}. Use the same embeddings, or --encoder."
            )
        return tree, without_zero_vectors(new)
    tree = tree if space and space.encoder else _embedded(tree, encoder)
    model = tree.terms.encoder
    assert model
    return tree, replace(new, vectors=model.encode(new.texts), encoder=model)


def _with_or_without(
    columns: ColumnChoice, read: Callable[[ColumnChoice], Read]
) -> tuple[Read, bool]:
    """Read with the column flags, or without: they may be for the other file. Says which."""
    try:
        return read(columns), False
    except InputError:
        if columns == ANY_COLUMNS:
            raise
        return read(ANY_COLUMNS), True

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
from arborvec.loader.curation.newcomers import MAX_ADDED, is_learnt
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.loader.readers.vectors import read_source
from arborvec.loader.store.records import Record
from arborvec.loader.text.encoder import Encoder, default_encoder
from arborvec.output import log

Read = TypeVar("Read")


def read_decided(taxonomy: Any, columns: ColumnChoice, lang: str | None) -> Hierarchy:
    tree = read_taxonomy(taxonomy, columns=columns, lang=lang or "eng").tree
    return replace(tree, known=np.ones(len(tree), bool))


def _embedded(tree: Hierarchy, encoder: str | None) -> Hierarchy:
    chosen = Encoder.named(encoder) if encoder else default_encoder(tree.settings.lang)
    return tree_vectors.embedded(tree, chosen)


def read_alone(
    taxonomy: Any, columns: ColumnChoice, encoder: str | None, lang: str | None
) -> Hierarchy:
    tree = read_decided(taxonomy, columns, lang)
    return tree if tree.space and not encoder else _embedded(tree, encoder)


def read_both(
    taxonomy: Any, source: Any, reading: Reading, encoder: str | None, lang: str | None
) -> tuple[Hierarchy, Terms]:
    """Their own vectors are used if both have them, and no `encoder` is named."""
    tree, unfit = _with_or_without(reading.columns, lambda each: read_decided(taxonomy, each, lang))
    space = None if encoder else tree.space

    def read(columns: ColumnChoice) -> Terms:
        own = space is not None and space.encoder is None
        return read_source(
            source, names=reading.names, columns=columns, limit=MAX_ADDED + 1, vectors=own
        )

    new = read(reading.columns) if unfit else _with_or_without(reading.columns, read)[0]
    if len(new) > MAX_ADDED:
        raise InputError(f"At most {MAX_ADDED:,} newcomers are placed at a time. Split the file.")
    if space and not space.encoder and (width := new.vectors.shape[1]):
        if width != space.vectors.shape[1]:
            raise InputError(
                f"These vectors are {width} wide, and the taxonomy's are "
                f"{space.vectors.shape[1]}. Use the same embeddings, or --encoder."
            )
        return tree, without_zero_vectors(new)
    tree = tree if space and space.encoder else _embedded(tree, encoder)
    assert tree.space and tree.space.encoder
    vectors = tree.space.encoder.encode(new.texts)
    return tree, replace(new, vectors=vectors, encoder=tree.space.encoder)


def _with_or_without(
    columns: ColumnChoice, read: Callable[[ColumnChoice], Read]
) -> tuple[Read, bool]:
    """The column flags may be meant for the other file. Also says whether they were left out."""
    try:
        return read(columns), False
    except InputError:
        if columns == ANY_COLUMNS:
            raise
        return read(ANY_COLUMNS), True


def warn_unless_learnt(tree: Record) -> None:
    if not is_learnt(tree):
        log.warning(
            "`add` and `suggest` place newcomers in %r by %s, not by the ranker that is scored "
            "here.",
            tree.name,
            "its guide" if tree["guide"] else "the paper's rule",
        )

"""A taxonomy and its newcomers from files, with vectors of one space."""

from dataclasses import replace
from typing import Any

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.build import tree_vectors
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.core.recipe import Reading
from arborvec.loader.curation.suggestion_sheets import Catalogue
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.loader.readers.vectors import read_rows
from arborvec.loader.text.encoder import SentenceEncoder, default_encoder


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
) -> tuple[Hierarchy, Catalogue]:
    """The taxonomy and the newcomers, with their own vectors if both have them and no `encoder`.

    Otherwise the taxonomy is encoded, and the newcomers are left for its placer to encode.
    """
    columns = reading.columns.among_files()
    tree = read_decided(taxonomy, columns, lang)
    space = tree.terms if tree.geometry and not encoder else None
    own = space is not None and space.encoder is None
    new, cells = read_rows(
        source, names=reading.names, columns=columns, vectors=own, lang=tree.settings.lang
    )
    if space and not space.encoder and (width := new.vectors.shape[1]):
        if width != space.vectors.shape[1]:
            raise InputError(
                f"These vectors are {width} wide, and the taxonomy's are "
                f"{space.vectors.shape[1]}. Use the same embeddings, or --encoder."
            )
        return tree, Catalogue(new, cells)
    tree = tree if space and space.encoder else _embedded(tree, encoder)
    return tree, Catalogue(replace(new, vectors=new.vectors[:, :0]), cells)

"""Terms from anything that users have them in."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.core.terms import Terms, gather
from arborvec.loader.readers import word2vec
from arborvec.loader.readers.account import unfit, without_columns
from arborvec.loader.readers.entities import open_entities, read_entities
from arborvec.loader.readers.files import File, check_text, is_path
from arborvec.loader.readers.formats import holds_vectors, identify
from arborvec.loader.readers.frames import is_frame
from arborvec.loader.readers.matrices import Names, load_npy, read_array, read_npz
from arborvec.loader.readers.table import cell_text
from arborvec.loader.readers.terms import Counts, read_names, with_counts
from arborvec.loader.text.encoder import default_encoder
from arborvec.output import progress

__all__ = ["Counts", "Names", "Source", "read_embeddings", "read_rows", "read_source"]

# A path, an array, a DataFrame, KeyedVectors, a dict of vectors, Terms, or a list of terms.
Source = Any


def read_embeddings(
    source: Source,
    *,
    names: Names | None = None,
    counts: Counts | None = None,
    encoder: Encoder | None = None,
    columns: ColumnChoice = ANY_COLUMNS,
    lang: str = "eng",
    limit: int | None = None,
    keep: Callable[[str], bool] | None = None,
) -> Terms:
    """The first `limit` distinct entities whose name `keep` allows.

    They are embedded if there is an `encoder`, or by the default one if they have no vectors.
    """
    columns = columns.among_files() if is_path(counts) else columns
    embeddings = read_source(
        source,
        names=names,
        columns=columns,
        limit=limit,
        keep=keep,
        vectors=encoder is None,
        lang=lang,
    )
    if counts is not None:
        embeddings = with_counts(embeddings, counts, columns)
    if encoder is None and embeddings.vectors.shape[1]:
        return embeddings
    encoder = encoder or default_encoder(lang)
    return replace(embeddings, vectors=encoder.encode(embeddings.texts), encoder=encoder)


def read_source(
    source: Source,
    *,
    names: Names | None = None,
    columns: ColumnChoice = ANY_COLUMNS,
    limit: int | None = None,
    keep: Callable[[str], bool] | None = None,
    vectors: bool = True,
    lang: str = "eng",
) -> Terms:
    """Entities as the source has them: terms have vectors 0 wide, and nothing is embedded.

    Without `vectors`, a table's columns of numbers are left alone.
    """
    label = str(source) if is_path(source) else "The input"
    parts = _parts(source, names, columns, limit, vectors, lang)

    def counted(advance: Callable[[int], object]) -> Iterator[Terms]:
        for part in parts:
            check_text(
                label, part.names, part.ids, part.definitions, *filter(None, part.aliases or ())
            )
            advance(len(part))
            yield part

    with progress("Reading", limit, "entities") as advance:
        return gather(label, counted(advance), limit, keep)


def read_rows(
    source: Source,
    *,
    names: Names | None = None,
    columns: ColumnChoice = ANY_COLUMNS,
    vectors: bool = True,
    lang: str = "eng",
) -> tuple[Terms, dict[str, list[Any]]]:
    """Terms for every row, repeated and nameless ones too, and a table's own columns by heading."""
    label = str(source) if is_path(source) else "The input"
    cells: dict[str, list[Any]] = {}
    parts = list(_parts(source, names, columns, None, vectors, lang, cells))
    # While they are joined and checked, their places stand in for their keys.
    places = map(str, count())
    joined = gather(
        label,
        (
            replace(p, names=[n or "-" for n in p.names], ids=[*islice(places, len(p))])
            for p in parts
        ),
    )
    ids = None if parts[0].ids is None else [key for part in parts for key in part.keys]
    found = replace(joined, names=[name for part in parts for name in part.names], ids=ids)
    check_text(label, found.names, found.ids, found.definitions)
    return found, cells


def _parts(
    source: Any,
    names: Names | None,
    columns: ColumnChoice,
    limit: int | None,
    vectors: bool,
    lang: str,
    cells: dict[str, list[Any]] | None = None,
) -> Iterator[Terms]:
    listed = None if names is None else read_names(names, replace(columns, input_format=None))
    if is_path(names) or is_frame(names):
        # The other flags were for the names.
        columns = ColumnChoice(input_format=columns.input_format)
    if is_path(source):
        source = identify(source, columns)
        found = _matrix_file(source, listed, columns, limit, vectors)
    else:
        is_items = isinstance(source, Iterator) or (
            hasattr(source, "iloc") and not is_frame(source)
        )
        source = _items(source) if is_items else source
        found = _object(source, listed, limit, vectors)
        for flag in columns.column_flags() if found is not None else ():
            unfit(columns, flag, "The input is no table")
    if found is not None:
        return found
    opened = open_entities(source, columns, limit)
    return read_entities(
        opened, columns, limit, vectors=vectors, unique=cells is None, lang=lang, cells=cells
    )


def _items(source: Any) -> list[Any]:
    return list(source.to_numpy(object, na_value=None) if hasattr(source, "iloc") else source)


def _object(
    source: Any, names: list[str] | None, limit: int | None, vectors: bool
) -> Iterator[Terms] | None:
    """The terms of anything in memory but a table."""
    if isinstance(source, Terms):
        return iter([source])
    if hasattr(source, "index_to_key"):
        parts = read_array("The KeyedVectors", source.vectors, source.index_to_key, limit)
        return (replace(part, by_frequency=True) for part in parts)
    if isinstance(source, Mapping) and vectors:
        return read_array("The mapping", list(source.values()), list(source), limit)
    if names is None and not is_frame(source) and getattr(source, "ndim", 1) == 1:
        if not isinstance(source, Iterable):
            raise InputError(
                f"Cannot read a {type(source).__name__}. Pass a file, a table or terms."
            )
        source = list(source)
        if not source or isinstance(source[0], str) or not (vectors or hasattr(source[0], "items")):
            return iter([Terms.without_vectors(list(map(cell_text, source)))])
    if names is None and (is_frame(source) or hasattr(source[0], "items")):
        return None
    return read_array("The array", source, names, limit)


def _matrix_file(
    file: File, names: list[str] | None, columns: ColumnChoice, limit: int | None, vectors: bool
) -> Iterator[Terms] | None:
    """The terms of a file that is made for vectors."""
    path, format = file.path, "word2vec" if file.format == "text" else file.format
    if names is not None and format not in ("npy", "npz"):
        raise InputError(f"--names goes with .npy and .npz files, and {path} is neither.")
    if not holds_vectors(file, vectors=vectors):
        return None
    if file.format == "text" and word2vec.may_be_names(file.start):
        raise InputError(
            f"The lines of {path} end in whole numbers, which may be a part of the names, or "
            "vectors. Add --input-format terms, or --input-format word2vec."
        )
    without_columns(str(path), format, "names with their vectors", columns)
    if format == "spacy":
        from arborvec.loader.readers.spacy import read_spacy

        return read_spacy(Path(path), limit)
    if format == "npy":
        return read_array(str(path), load_npy(path), names, limit)
    if format == "npz":
        return read_npz(path, names, limit)
    return word2vec.read(file, limit)

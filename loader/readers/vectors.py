"""Terms from anything that users have them in. A file's content says what it is."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.core.terms import Terms, gather
from arborvec.loader.readers import word2vec
from arborvec.loader.readers.entities import bare_terms, read_entities
from arborvec.loader.readers.files import check_text, is_path, suffix
from arborvec.loader.readers.frames import is_frame, parquet_parts
from arborvec.loader.readers.matrices import Names, read_array, read_npy, read_npz
from arborvec.loader.readers.table import cell_text
from arborvec.loader.readers.tables import is_typed, is_workbook, open_table, start_of
from arborvec.loader.readers.terms import Counts, read_names, with_counts
from arborvec.loader.text.encoder import default_encoder
from arborvec.output import progress

__all__ = ["Counts", "Names", "Source", "read_embeddings", "read_source"]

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
    embeddings = read_source(
        source, names=names, columns=columns, limit=limit, keep=keep, vectors=encoder is None
    )
    if counts is not None:
        embeddings = with_counts(embeddings, counts)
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
) -> Terms:
    """Entities as the source has them: terms have vectors 0 wide, and nothing is embedded.

    Without `vectors`, a table's columns of numbers are left alone.
    """
    label = str(source) if is_path(source) else "The input"
    listed = None if names is None else read_names(names, columns)
    read = _file if is_path(source) else _object
    parts = read(source, listed, columns, limit, vectors)

    def counted(advance: Callable[[int], object]) -> Iterator[Terms]:
        for part in parts:
            check_text(
                label, part.names, part.ids, part.definitions, *filter(None, part.aliases or ())
            )
            advance(len(part))
            yield part

    with progress("Reading", limit, "entities") as advance:
        return gather(label, counted(advance), limit, keep)


def _object(
    source: Any, names: list[str] | None, columns: ColumnChoice, limit: int | None, vectors: bool
) -> Iterator[Terms]:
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
        series: Any = source
        source = list(series.to_numpy(object, na_value=None) if hasattr(series, "iloc") else series)
        if not source or isinstance(source[0], str) or not (vectors or hasattr(source[0], "items")):
            return iter([bare_terms(list(map(cell_text, source)))])
    if names is None and (is_frame(source) or hasattr(source[0], "items")):
        return read_entities(open_table(source, columns), columns, limit, vectors=vectors)
    return read_array("The array", source, names, limit)


def _file(
    source: Any, names: list[str] | None, columns: ColumnChoice, limit: int | None, vectors: bool
) -> Iterator[Terms]:
    path = Path(source)
    if path.is_dir() and not parquet_parts(path):
        from arborvec.loader.readers.spacy import read_spacy

        return read_spacy(path, limit)
    start = start_of(path)
    if start.startswith(b"\x93NUMPY"):
        return read_npy(path, names, limit)
    if start.startswith(b"PK\x03\x04") and not is_workbook(start):
        return read_npz(path, names, limit)
    if names is not None:
        raise InputError(f"--names goes with .npy and .npz files, and {path} is neither.")
    if not is_typed(path, start) and suffix(path) not in (".csv", ".tsv"):
        if _is_binary_word2vec(start):
            return word2vec.read_binary(path, limit)
        # A user who names an encoder has terms, which may well end in a few numbers.
        if word2vec.is_text(start, 2 if vectors else 8):
            return word2vec.read_text(path, limit)
    return read_entities(open_table(path, columns, limit), columns, limit, vectors=vectors)


def _is_binary_word2vec(start: bytes) -> bool:
    first, _, rest = start.partition(b"\n")
    header = word2vec.HEADER.fullmatch(first.decode("latin-1"))
    if not header:
        return False
    after_key = rest.partition(b" ")[2]
    as_text = re.match(rb"[^\n]*[ \t][-+.,:\w]+[ \t\r]*(\n|$)", rest.lstrip())
    return bool(
        re.search(rb"[\x00-\x08\x0e-\x1f]", after_key[:4096]) or (after_key and not as_text)
    )

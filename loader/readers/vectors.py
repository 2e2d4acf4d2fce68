"""Embeddings from anything that users have them in. A file's content says what it is."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.embeddings import Embeddings, gather
from arborvec.loader.encoder import Encoder
from arborvec.loader.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.readers import word2vec
from arborvec.loader.readers.delimited import read_delimited
from arborvec.loader.readers.files import head, suffix
from arborvec.loader.readers.matrices import Names, read_array, read_npy, read_npz
from arborvec.loader.readers.terms import bare_terms, read_terms, with_counts
from arborvec.output import progress
from arborvec.settings import PathLike

# A path, an array, a DataFrame, KeyedVectors, a dict of vectors, Embeddings, or a list of terms.
Source = Any
Counts = PathLike | Mapping[str, float]

_REFUSED = {
    b"\xba\x16\x4f\x2f": "is a fastText model. Use its .vec file, or convert it with gensim: "
    "load_facebook_vectors(path).save_word2vec_format('vectors.vec')",
    **dict.fromkeys(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
        "is a pickle, which arborvec never loads. If you trust it, load it in Python and pass the "
        "vectors to arborvec.build, or save them with gensim's save_word2vec_format",
    ),
}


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
) -> Embeddings:
    """The first `limit` distinct entities whose name `keep` allows."""
    is_path = isinstance(source, str | Path)
    label = str(source) if is_path else "The input"
    if encoder:
        parts = read_terms(source) if is_path else iter([bare_terms(list(map(str, source)))])
    else:
        parts = _file(Path(source), names, limit) if is_path else _object(source, names, limit)

    def counted(advance: Callable[[int], object]) -> Iterator[Embeddings]:
        for part in parts:
            advance(len(part))
            yield part

    with progress("Reading", limit, "entities") as advance:
        embeddings = gather(label, counted(advance), limit, keep)
    if counts is not None:
        embeddings = with_counts(embeddings, counts)
    if encoder:
        return replace(embeddings, vectors=encoder.encode(embeddings.texts), encoder=encoder)
    return embeddings


def _object(source: Any, names: Names | None, limit: int | None) -> Iterator[Embeddings]:
    if isinstance(source, Embeddings):
        return iter([source])
    if hasattr(source, "index_to_key"):
        parts = read_array("The KeyedVectors", source.vectors, source.index_to_key, limit)
        return (replace(part, by_frequency=True) for part in parts)
    if isinstance(source, Mapping):
        return read_array("The mapping", list(source.values()), source.keys(), limit)
    if hasattr(source, "columns") and names is None:
        from arborvec.loader.readers.frames import read_frame

        return read_frame(source)
    return read_array("The array", source, names, limit)


def _file(path: Path, names: Names | None, limit: int | None) -> Iterator[Embeddings]:
    if path.is_dir():
        from arborvec.loader.readers.spacy import read_spacy

        return read_spacy(path, limit)
    start = head(path)
    for magic, reason in _REFUSED.items():
        if start.startswith(magic):
            raise InputError(f"{path} {reason}.")
    if start.startswith(b"\x93NUMPY"):
        return read_npy(path, names, limit)
    if start.startswith(b"PK\x03\x04"):
        if suffix(path) in (".xlsx", ".ods"):
            raise InputError(f"{path} is a spreadsheet. Save it as UTF-8 CSV.")
        return read_npz(path, names, limit)
    if names is not None:
        raise InputError(f"--names goes with .npy and .npz files, and {path} is neither.")
    if start.startswith(b"PAR1"):
        from arborvec.loader.readers.frames import read_parquet

        return read_parquet(path, limit)
    if _is_binary_word2vec(start):
        return word2vec.read_binary(path, limit)
    if suffix(path) in (".csv", ".tsv") or _is_delimited(start):
        return read_delimited(path, limit)
    return word2vec.read_text(path, limit)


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


def _is_delimited(start: bytes) -> bool:
    """Whether rows end in numbers that commas or semicolons separate, or in a list."""
    rows = [line for line in start.splitlines()[:10] if line.strip()]
    return sum(
        bool(re.search(rb"[,;]\s?[-+.\de]+\s*$|\]\"?\s*$", row[-60:])) for row in rows
    ) * 2 > len(rows)

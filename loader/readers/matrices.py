"""Vectors that come as one matrix: arrays, .npy and .npz."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.terms import Terms, check_size
from arborvec.loader.readers.files import in_parts, is_compressed, open_bytes
from arborvec.loader.readers.headings import ENDING, column_named, columns_of
from arborvec.loader.readers.table import cell_text
from arborvec.settings import PathLike

Names = PathLike | Iterable[Any]


def read_array(
    source: str, matrix: Any, names: Sequence[Any] | None, limit: int | None, **extras: Any
) -> Iterator[Terms]:
    """`extras` may be `ids` and `counts`, one a row."""
    try:
        matrix = np.asarray(matrix)
    except ValueError as error:
        raise InputError(f"{source} has rows of different lengths.") from error
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu" or not matrix.shape[1]:
        raise InputError(
            f"{source} must be a matrix of numbers with one row an entity, "
            f"but has the shape {matrix.shape} and the type {matrix.dtype}."
        )
    check_size(source, 0 if limit else len(matrix), matrix.shape[1])
    if names is None:
        raise InputError(f"{source} has no names. Add --names FILE, with one name a line.")
    # A names file may have a header.
    has_header = len(names) == len(matrix) + 1 and bool(
        columns_of([str(names[0])], "name", below=ENDING) or names[0] == "0"
    )
    columns = {"names": _texts(names)[has_header:]}
    columns |= {name: value for name, value in extras.items() if value is not None}
    for name, column in columns.items():
        if np.shape(column[:1]) != (1,) or len(column) != len(matrix):
            raise InputError(f"{source} has {len(matrix):,} vectors but {len(column):,} {name}.")
    for rows in in_parts(range(len(matrix)), limit) if limit else [range(len(matrix))]:
        span = slice(rows[0], rows[-1] + 1) if rows else slice(0)
        part: dict[str, Any] = {name: each[span] for name, each in columns.items()}
        yield Terms(vectors=matrix[span], **part)


def _texts(cells: Any) -> list[str]:
    if isinstance(cells, np.ndarray):
        cells = cells.ravel().tolist() if cells.dtype.kind == "U" else np.atleast_1d(cells)
    return [cell if type(cell) is str else cell_text(cell) for cell in cells]


@contextmanager
def _loading(path: PathLike) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # NumPy passes on whatever zipfile and Python's parser raise.
        if "pickle" in str(error) or "Python objects" in str(error):
            raise InputError(
                f"{path} holds pickled objects, which arborvec never loads. "
                "Save names with dtype=str and vectors with dtype=float32."
            ) from error
        raise InputError(f"Cannot read {path} as NumPy's: {error}. Save it again.") from error


def load_npy(path: PathLike) -> Any:
    with open_bytes(path) as stream, _loading(path):
        file = stream if is_compressed(path) else path
        return np.load(file, None if file is stream else "r", allow_pickle=False)


def read_npz(path: PathLike, names: Sequence[Any] | None, limit: int | None) -> Iterator[Terms]:
    with open_bytes(path) as stream, _loading(path):
        file = io.BytesIO(stream.read()) if is_compressed(path) else stream
        archive = np.load(file, allow_pickle=False)

        def member(role: str, *others: str) -> Any:
            known = columns_of(archive.files, role, below=ENDING)
            found = known[0] if known else column_named(archive.files, *others)
            return None if found is None else archive[archive.files[found]]

        matrix, counts = member("vector", "matrix", "arr_0"), member("count")
        ids = member("-", "keys", "ids")
        names = member("name", "keys", "ids") if names is None else names
    if matrix is None:
        raise InputError(f"{path} has no array called 'vectors', only: {', '.join(archive.files)}.")
    if counts is not None and counts.dtype.kind not in "fiu":
        raise InputError(f"{path} has counts that are not numbers.")
    ids = None if ids is None else _texts(ids)
    return read_array(str(path), matrix, names, limit, ids=ids, counts=counts)

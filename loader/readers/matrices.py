"""Vectors that come as one matrix: arrays, .npy and .npz."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.terms import Terms, check_size
from arborvec.loader.readers.files import in_parts, is_compressed, open_bytes
from arborvec.loader.readers.headings import ENDING, columns_of, heading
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


def load_numpy(path: PathLike, file: IO[bytes] | PathLike, **options: Any) -> Any:
    try:
        return np.load(file, allow_pickle=False, **options)
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise _unreadable(path, error) from error


def _unreadable(path: PathLike, error: Exception) -> InputError:
    if "pickle" in str(error) or "object" in str(error).lower():
        return InputError(
            f"{path} holds pickled objects, which arborvec never loads. "
            "Save names with dtype=str and vectors with dtype=float32."
        )
    return InputError(f"Cannot read {path}: {error}.")


def read_npy(path: PathLike, names: Sequence[Any] | None, limit: int | None) -> Iterator[Terms]:
    with open_bytes(path) as stream:
        matrix = (
            load_numpy(path, stream)
            if is_compressed(path)
            else load_numpy(path, path, mmap_mode="r")
        )
    return read_array(str(path), matrix, names, limit)


def read_npz(path: PathLike, names: Sequence[Any] | None, limit: int | None) -> Iterator[Terms]:
    with open_bytes(path) as stream:
        archive = load_numpy(path, io.BytesIO(stream.read()) if is_compressed(path) else stream)

        def member(role: str, *choices: str) -> Any:
            known = columns_of(archive.files, role, below=ENDING)
            choices = (*(heading(archive.files[at]) for at in known), *choices)
            found = [
                file for choice in choices for file in archive.files if heading(file) == choice
            ]
            try:
                return archive[found[0]] if found else None
            except ValueError as error:
                raise _unreadable(path, error) from error

        matrix = member("vector", "matrix", "arr_0")
        if matrix is None:
            raise InputError(
                f"{path} has no array called 'vectors', only: {', '.join(archive.files)}."
            )
        ids = member("-", "keys", "ids")
        names = member("name", "keys", "ids") if names is None else names
        counts = member("count")
    if counts is not None and counts.dtype.kind not in "fiu":
        raise InputError(f"{path} has counts that are not numbers.")
    ids = None if ids is None else _texts(ids)
    return read_array(str(path), matrix, names, limit, ids=ids, counts=counts)

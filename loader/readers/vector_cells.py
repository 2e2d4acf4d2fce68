"""Vectors in a table's cells: numbers, lists, Spark's structs, or what a library printed."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.terms import check_size
from arborvec.loader.readers.table import Table, is_number
from arborvec.settings import MAX_WIDTH

_WRAPPER = re.compile(
    r"\b(np\.|numpy\.|torch\.|tf\.)?(array|tensor|DenseVector|float\d*)(?=\()"
    r"|,\s*(dtype|device|grad_fn|requires_grad|shape)=.*",
    re.IGNORECASE | re.DOTALL,
)
_LOOKS_LISTED = re.compile(
    r"\s*(([a-z.]*(array|tensor|vector))?[\[({]+\s*(np\.float\d*\()?[-+]?\.?\d[-+.\de]*[\s,;)\]]"
    r"|[-+.\de]+([ ,;]+[-+.\de]+){2,}\s*$)",
    re.IGNORECASE,
)


def is_vector_text(text: str) -> bool:
    return bool(_LOOKS_LISTED.match(text)) and not re.search(r"[\])}] *[^\W\d]", text)


def parse_vector(cell: Any) -> Floats:
    """The numbers in a cell, as float32.

    A ValueError says what is wrong, in words that follow "the vector".
    """
    if isinstance(cell, str):
        cell = _fields(cell)
    elif isinstance(cell, Mapping):
        cell = _from_spark(cell)
    elif isinstance(cell, bytes):
        raise ValueError("is raw bytes. Decode it to a list of numbers.")
    elif isinstance(cell, np.ndarray) and cell.dtype == object:
        cell = cell.tolist()
    if cell is None or (isinstance(cell, float) and cell != cell):
        raise ValueError("is empty. Fill it in, or delete its row.")
    try:
        with np.errstate(over="ignore"):
            vector = np.asarray(cell, np.float32)
    except (ValueError, TypeError) as error:
        wrong = re.search(r"'.*'$", str(error))
        held = f"holds {wrong[0][:40]}, which is not a number." if wrong else ""
        raise ValueError(held or "is not a list of numbers.") from None
    if not vector.size:
        raise ValueError("is empty. Fill it in, or delete its row.")
    if vector.size != max(vector.shape, default=1):
        raise ValueError(f"is a matrix of the shape {vector.shape}. Pool it to one row.")
    if not np.isfinite(vector).all():
        raise ValueError("holds nan or inf.")
    return vector.reshape(-1)


def _fields(text: str) -> list[str]:
    if "..." in text or "…" in text:
        raise ValueError("was printed with '...', and most numbers are lost. Save it by tolist().")
    if "(" in text:
        if re.match(r"\s*(SparseVector)?\(\d+,\s*[\[{]", text):
            raise ValueError("is sparse. Write it out in full.")
        text = _WRAPPER.sub("", text)
    if re.search(r"\][\s,]*\[", text):
        raise ValueError("is a matrix of several rows. Pool it to one row.")
    text = text.translate(_BRACKETS)
    has_decimal_commas = ";" in text and "." not in text
    return text.replace(",", "." if has_decimal_commas else " ").replace(";", " ").split()


_BRACKETS = str.maketrans("[](){}", " " * 6)


def _from_spark(struct: Mapping[str, Any]) -> Any:
    if "values" not in struct:
        raise ValueError(f"is a struct with no 'values', only {', '.join(map(str, struct))}.")
    if struct.get("indices") is None or not struct.get("size"):
        return struct["values"]
    try:
        dense = np.zeros(min(int(struct["size"]), MAX_WIDTH + 1), np.float32)
        dense[np.asarray(struct["indices"], np.int64)] = struct["values"]
    except (IndexError, ValueError, TypeError):
        raise ValueError(f"is sparse, and broken or over {MAX_WIDTH:,} wide.") from None
    return dense


def table_vectors(
    table: Table, columns: list[int], listed: bool, names: list[str], width: int | None = None
) -> Floats:
    """From one column of lists if `listed`, or else from one column a dimension."""
    if listed:
        vectors = _listed_vectors(table, columns[0], names, width)
    else:
        vectors = _spread_vectors(table, columns)
    check_size(table.source, 0, vectors.shape[1])
    return vectors


def _listed_vectors(table: Table, column: int, names: list[str], width: int | None) -> Floats:
    cells = table.columns[column]
    # Arrow's lists need no parsing, and `gather` checks that they are finite.
    if all(type(cell) is np.ndarray and cell.dtype.kind == "f" for cell in cells):
        shapes = {cell.shape for cell in cells}
        if shapes == {(width or max(1, cells[0].size),)}:
            return np.stack(list(cells))
    vectors = []
    for row, cell in enumerate(cells):
        try:
            vectors.append(parse_vector(cell))
            width = width or len(vectors[0])
            if len(vectors[-1]) != width:
                raise ValueError(f"has {len(vectors[-1])} numbers, not {width}.")
        except ValueError as error:
            where = f"in the column {table.header[column]!r}, the vector of {names[row][:60]!r}"
            raise table.error(row, f"{where} {error}") from None
    return np.stack(vectors)


def _spread_vectors(table: Table, columns: list[int]) -> Floats:
    vectors = np.zeros((len(table), len(columns)), np.float32)
    with np.errstate(over="ignore"):
        for place, column in enumerate(columns):
            try:
                vectors[:, place] = table.columns[column]
            except (ValueError, TypeError):
                cells = table.texts(column)
                wrong = next((row for row, cell in enumerate(cells) if not is_number(cell)), None)
                if wrong is not None:
                    cause = f"{cells[wrong][:40]!r} is not a number"
                    cause = cause if cells[wrong].strip() else "a number is missing"
                    raise table.error(wrong, f"{cause} in the vector.") from None
                vectors[:, place] = [cell.replace(",", ".") for cell in cells]
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        raise table.error(int(finite.argmin()), "its vector holds nan or inf.")
    return vectors

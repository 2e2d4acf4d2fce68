"""Which columns of a table hold its vectors."""

import re
from collections.abc import Callable
from typing import Literal

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.readers.headings import (
    ENDING,
    WORDS,
    columns_of,
    heading,
    letters,
    numbered_families,
)
from arborvec.loader.readers.table import Table, is_count
from arborvec.loader.readers.vector_cells import is_vector_text, parse_vector
from arborvec.output import some

_SAMPLE_ROWS = 20
# So many columns of numbers are a vector, whatever they are called.
_MANY_COLUMNS = 16


def kind_of(table: Table, column: int) -> Literal["text", "number", "list", "other"]:
    cells = table.columns[column]
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
        return "number" if cells.ndim == 1 else "list"
    filled = [cell for cell in table.texts(column, _SAMPLE_ROWS) if cell.strip()]
    if sum(map(is_count, filled)) * 2 > len(filled):
        return "number"
    if sum(map(is_vector_text, filled)) * 2 > len(filled):
        return "list"
    is_other = all(re.match(r'\{"|\["|\[\]|(True|False)$', cell) for cell in filled)
    return "other" if is_other else "text"


def _is_measure(text: str) -> bool:
    words = re.split(r"[_\d]+", heading(text))
    return any(word in WORDS["measure"] or word[:-1] in WORDS["measure"] for word in words)


def _is_dimension(text: str) -> bool:
    word = letters(text).rstrip("0123456789")
    return not _is_measure(text) and (len(word) < 3 or word.rstrip("s") in WORDS["dimension"])


def is_counts(table: Table, column: int) -> bool:
    """Whether the one column beside the names holds counts, under a heading that is not known."""
    title, cells = table.header[column], table.texts(column, _SAMPLE_ROWS)
    return bool(title) and not _is_measure(title) and all(c.strip().isdigit() for c in cells)


def vector_columns(
    table: Table,
    free: list[int],
    chosen: str | None,
    find: Callable[[str], int | None],
    *,
    loose: bool,
) -> tuple[list[int], bool]:
    """Those of `free` that hold the vector, and whether it is one column of lists.

    The user has `chosen` a column, several with commas between them, or a numbered family.
    """
    header = table.header
    families = numbered_families(header)
    if chosen is not None:
        if chosen not in header and letters(chosen) in families:
            return families[letters(chosen)], False
        found = map(find, [chosen] if chosen in header else chosen.split(","))
        if columns := [at for at in found if at is not None]:
            return columns, len(columns) == 1 and kind_of(table, columns[0]) != "number"
    kinds = {at: kind_of(table, at) for at in free}
    named = [at for at in columns_of(header, "vector", below=ENDING) if at in kinds] or [
        at
        for at in columns_of(header, "vector")
        if at in kinds and not heading(header[at]).startswith("has_")
    ]
    if len(named) == 1 and kinds[named[0]] == "number":
        raise InputError(
            f"{table.source}: the column {header[named[0]]!r} holds single numbers, not "
            "vectors. Choose another with --vector-column, or embed the names with --encoder."
        )
    # The candidates, by what the flag would call them.
    readings = {header[at]: [at] for at in named}
    if not readings:
        widths = {header[at]: _width(table, at) for at in free if kinds[at] in ("list", "other")}
        readings = {header[at]: [at] for at in free if widths.get(header[at], 0) > 1}
        for word, family in families.items():
            columns = [at for at in family if at in kinds]
            numeric = sum(kinds[at] == "number" for at in columns)
            is_long = numeric >= _MANY_COLUMNS // 2 and not _is_measure(word)
            if len(columns) > 1 and numeric and (is_long or _is_dimension(word)):
                readings[word], widths[word] = columns, len(columns)
        widest = max((widths[name] for name in readings), default=0)
        is_spread = any(len(at) == widest for at in readings.values())
        readings = {n: at for n, at in readings.items() if len(at) == (widest if is_spread else 1)}
    if len(readings) > 1:
        raise InputError(
            f"{table.source} has several columns that could be the vector: {some([*readings])}. "
            "Choose one with --vector-column."
        )
    for columns in readings.values():
        return columns, len(columns) == 1
    numbers = [at for at in free if loose and kinds[at] == "number" and header[at]]
    return _loose_numbers(table, numbers), False


def _loose_numbers(table: Table, numbers: list[int]) -> list[int]:
    """Columns such as x, y and z are a vector. Prices and scores are none, nor is one column."""
    unknown = [at for at in numbers if not _is_measure(table.header[at])]
    axes = [at for at in unknown if _is_dimension(table.header[at])]
    is_wide = len(unknown) >= _MANY_COLUMNS and len(unknown) > 0.8 * len(table.header)
    if is_wide or len(axes) > 1:
        return unknown if is_wide else axes
    if len(unknown) == len(numbers) > 1:
        raise InputError(
            f"{table.source} has columns of numbers that may be no vector: "
            f"{some([table.header[at] for at in unknown])}. If they are one, list them in "
            "--vector-column A,B. To embed the names instead, add --encoder MODEL."
        )
    return []


def _width(table: Table, column: int) -> int:
    """The width of an unnamed column's vectors. A few whole numbers, such as sizes, are none."""
    try:
        vectors = [parse_vector(cell) for cell in table.columns[column][:_SAMPLE_ROWS]]
    except ValueError:
        first = table.texts(column, 1)[0]
        return len(re.findall(r"\d\.\d", first)) if is_vector_text(first) else 0
    is_whole = all((vector == vector.round()).all() for vector in vectors)
    is_ragged = is_whole and len(set(map(len, vectors))) > 1
    return 0 if is_ragged or _is_measure(table.header[column]) else len(vectors[0])

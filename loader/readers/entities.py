"""A table's rows as entities, with their vectors if it has any."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.core.terms import Terms
from arborvec.loader.readers import word2vec
from arborvec.loader.readers.columns import Columns, choose_columns
from arborvec.loader.readers.files import part_sizes, suffix
from arborvec.loader.readers.grid import Grid, Row, find_header, has_numbers
from arborvec.loader.readers.headings import NAMES, column_named
from arborvec.loader.readers.table import Table, is_count, is_number
from arborvec.loader.readers.tables import Opened, chosen_headings
from arborvec.loader.readers.vector_cells import is_vector_text, table_vectors
from arborvec.output import log, some

# A guessed column may repeat this share of the rows, or these few, before it is doubted.
_MOST_REPEATS = 0.2
_FEW_REPEATS = 3


def bare_terms(names: list[str]) -> Terms:
    """Terms that have no vectors yet."""
    return Terms(names, np.zeros((len(names), 0), np.float32))


def read_entities(
    opened: Opened, choice: ColumnChoice, limit: int | None, *, vectors: bool, unique: bool = True
) -> Iterator[Terms]:
    """Terms get vectors 0 wide. With `unique`, a guess that would lose many rows is refused."""
    if isinstance(opened, Grid) and _is_plain_list(opened, choice):
        assert opened.lines is not None
        terms = (text.strip(" \t") for _, text in opened.lines)
        for size in part_sizes(limit):
            if not (part := list(islice(terms, size))):
                return
            yield bare_terms(part)
    parts = opened.parts(limit)
    if (first := next(parts, None)) is None:
        return
    columns = choose_columns(first, choice, vectors=vectors)
    is_guess = choice.key is None and (choice.name is None or columns.key is not None)
    keys: set[str] = set()
    rows, width, padded = 0, None, []
    for table in chain([first], parts):
        found = _entities(table, columns, width)
        width, rows = found.vectors.shape[1], rows + len(table)
        keys.update(found.keys)
        is_lossy = rows - len(keys) > max(_FEW_REPEATS, rows * _MOST_REPEATS)
        if unique and is_guess and is_lossy and len(table.header) > 1 + (columns.count is not None):
            raise _repeats(table, columns, rows, len(keys))
        padded += [name for name in found.names if name[0] == " " or name[-1] == " "]
        yield found
    if padded:
        log.warning("%d names keep a space at an end: %s.", len(padded), some(padded))


def _repeats(table: Table, columns: Columns, rows: int, distinct: int) -> InputError:
    column = columns.name if columns.key is None else columns.key
    others = [
        name
        for at, name in enumerate(table.header)
        if at not in columns.vector and name and len(set(table.texts(at))) * 2 > len(table)
    ]
    return InputError(
        f"{table.source}: the column {table.header[column]!r} has only {distinct:,} different "
        f"values in {rows:,} rows, so rows would be lost. Choose the names with --name-column, or "
        "ids with --key-column" + (f", from {some(others)}." if others else ".")
    )


def _is_plain_list(grid: Grid, choice: ColumnChoice) -> bool:
    """Otherwise the grid is given its header, or one that its cells suggest."""
    chosen = chosen_headings(choice)
    find_header(grid, chosen)
    if grid.header or not grid.sample:
        return False
    if word2vec.is_text("\n".join(grid.sample_lines).encode(), 8) and grid.separator == "\n":
        raise InputError(
            f"{grid.source} has vectors with spaces between their numbers. Save them in a file "
            "whose name ends in .txt or .vec."
        )
    is_table = grid.lines is None or suffix(grid.source) in (".csv", ".tsv")
    split = [row for row in grid.sample if row.filled > 1]
    if not split and (is_table or chosen):
        if column_named(grid.sample[0].cells, (*NAMES, *chosen)) is not None:
            grid.start_at(0, is_header=True)
        else:
            _keep_columns(grid, ["name"], counted=False)
    elif sum(map(_is_counted, split)) * 2 > len(split):
        _keep_columns(grid, ["name", "count"], counted=True)
    elif sum(map(has_numbers, split)) * 2 > len(split) and (is_table or _has_vector(split[-1])):
        grid.skip_titles()
        grid.header = _vector_header(grid)
    elif is_table or chosen or len(split) * (grid.separator == "\t") * 2 > len(grid.sample):
        raise InputError(
            f"{grid.source} has several columns, and none is headed 'name'. Add that header, or "
            "choose the terms' column with --name-column."
        )
    # A comma in a plain list belongs to its term.
    return not grid.header


def _is_counted(row: Row) -> bool:
    filled = [cell for cell in row.cells if cell.strip()]
    is_first_a_decimal = re.fullmatch(r"-?\d*[.,]\d+", filled[0])
    return is_count(filled[-1]) and not any(map(is_number, filled[1:-1])) and not is_first_a_decimal


def _has_vector(row: Row) -> bool:
    return sum(map(is_number, row.cells)) > 1 or any(map(is_vector_text, row.cells))


def _keep_columns(grid: Grid, header: list[str], *, counted: bool) -> None:
    """All that a row holds is its name, but for a count at its end."""

    def joined(row: Row) -> Row:
        cells = [cell for cell in row.cells if cell.strip()]
        count = [cells.pop()] if counted and len(cells) > 1 else []
        return Row(row.number, [(grid.separator or " ").join(cells), *count])

    grid.header, grid.rows = header, map(joined, grid.rows)


def _vector_header(grid: Grid) -> list[str]:
    first = grid.sample[0]
    if is_number(first.cells[0]) and re.search(r"[.,]\d", first.cells[0]):
        raise InputError(
            f"{grid.source}, line {first.number}: it holds only numbers. Put each name in a first "
            "column."
        )
    width = Counter(len(row.cells) for row in grid.sample).most_common(1)[0][0]

    def kind(column: int) -> str:
        cells = [row.cell(column) for row in grid.sample]
        if sum(map(is_number, cells)) * 2 > len(cells):
            return f"dim{column}"
        return "vector" if sum(map(is_vector_text, cells)) * 2 > len(cells) else ""

    return ["name", *map(kind, range(1, width))]


def _entities(table: Table, columns: Columns, width: int | None) -> Terms:
    def texts(column: int | None) -> list[str] | None:
        return None if column is None else table.texts(column)

    names, keys = table.texts(columns.name), texts(columns.key)
    for role, cells in (("name", names), ("key", keys or [])):
        if "" in cells:
            raise table.error(
                cells.index(""), f"the {role} is empty. Fill it in, or delete its row."
            )
    vectors = table_vectors(table, columns.vector, columns.listed, names, width)
    definitions = texts(columns.definition)
    return Terms(
        names=names,
        vectors=vectors,
        ids=keys,
        counts=None if columns.count is None else table.counts(columns.count),
        definitions=None if definitions is None else [text.strip() or None for text in definitions],
        aliases=None if columns.aliases is None else table.lists(columns.aliases),
        parents=texts(columns.parent),
        parent_keys=texts(columns.parent_key),
    )

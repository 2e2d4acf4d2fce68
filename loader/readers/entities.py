"""A table's rows as entities, with their vectors if it has any."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.core.terms import Terms
from arborvec.loader.readers import word2vec
from arborvec.loader.readers.account import without_columns
from arborvec.loader.readers.files import in_parts
from arborvec.loader.readers.grid import Grid, Row, find_header, has_numbers
from arborvec.loader.readers.headings import header_score
from arborvec.loader.readers.layout import (
    URI,
    Layout,
    names_in,
    tell,
    terms_layout,
    without_variants,
)
from arborvec.loader.readers.table import Table, is_count, is_number
from arborvec.loader.readers.tables import Opened, open_table
from arborvec.loader.readers.vector_cells import is_vector_text, table_vectors
from arborvec.output import counted, log, some

# A guessed column may repeat this share of the rows, or these few, before it is doubted.
_MOST_REPEATS = 0.2
_FEW_REPEATS = 3


def open_entities(
    source: Any, choice: ColumnChoice, limit: int | None = None, *, spaces: bool = False
) -> Opened:
    """Only a plain list of terms is left without a header."""
    chosen = choice.headings()

    def fits(sheet: Grid) -> bool:
        return bool(sheet.header) and header_score(sheet.header, chosen)[1] > 0

    opened = open_table(
        source,
        choice,
        lambda grid: find_header(grid, chosen),
        fits=fits,
        limit=limit,
        spaces=spaces,
    )
    if isinstance(opened, Grid) and opened.sample and not opened.header:
        _suggest_header(opened, choice)
    return opened


def read_entities(
    opened: Opened,
    choice: ColumnChoice,
    limit: int | None,
    *,
    vectors: bool,
    unique: bool = True,
    lang: str = "eng",
    cells: dict[str, list[Any]] | None = None,
) -> Iterator[Terms]:
    """Terms get vectors 0 wide. With `unique`, a guess that would lose many rows is refused.

    With `cells`, every row stays, even one with no name, and the table's columns are put there.
    """
    if isinstance(opened, Grid) and opened.lines and not opened.header:
        without_columns(opened.source, opened.format, "one term a line", choice)
        terms = (text.strip(" \t") for _, text in opened.lines)
        yield from map(Terms.without_vectors, in_parts(terms, limit))
        return
    parts = opened.parts(limit)
    if (first := next(parts, None)) is None:
        return
    layout = terms_layout(first, choice, lang, vectors=vectors)
    tell(first, layout, "one entity a row", choice)
    is_guess = choice.key is None and (choice.name is None or layout.key is not None)
    keys, products = set[str](), set[str]()
    rows, width, padded = 0, None, []
    for table in chain([first], parts):
        if cells is not None:
            for at, name in enumerate(table.header):
                is_free = name and name not in table.header[:at]
                column = table.texts(at) if table.separator else table.columns[at]
                cells.setdefault(name if is_free else f"column {at + 1}", []).extend(column)
        elif not len(table := without_variants(table, layout, products)):
            continue
        found = _entities(table, layout, width, blanks=cells is not None)
        width, rows = found.vectors.shape[1], rows + len(table)
        keys.update(found.keys)
        is_lossy = rows - len(keys) > max(_FEW_REPEATS, rows * _MOST_REPEATS)
        if unique and is_guess and is_lossy and len(table.header) > 1 + (layout.count is not None):
            raise _repeats(table, layout, rows, len(keys))
        padded += [name for name in found.names if name[:1] == " " or name[-1:] == " "]
        yield found
    if padded:
        log.warning(
            "%s a space at an end: %s.",
            counted(len(padded), "name keeps", "names keep"),
            some(padded),
        )


def _repeats(table: Table, columns: Layout, rows: int, distinct: int) -> InputError:
    column = columns.name if columns.key is None else columns.key
    assert column is not None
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


def _suggest_header(grid: Grid, choice: ColumnChoice) -> None:
    """Give a grid the header that its cells suggest, unless it is a plain list."""
    if grid.format in ("terms", "paths"):
        return
    if grid.separator == "\n" and word2vec.is_text("\n".join(grid.sample_lines), 8):
        raise InputError(
            f"{grid.source} has vectors with spaces between their numbers. Add --input-format "
            "word2vec."
        )
    is_table, first = grid.format != "text", grid.sample[0].cells
    split = [row for row in grid.sample if row.filled > 1]
    is_split = len(split) * 2 > len(grid.sample)
    if not split and (is_table or choice.headings()):
        # pandas heads a Series that has no name with 0.
        if header_score(first, choice.headings())[0] or (first == ["0"] and is_table):
            grid.start_at(0, is_header=True)
        elif not choice.headings():
            _keep_columns(grid, ["name"], counted=False)
    elif split and (choice.name or choice.key or choice.vector) and not choice.headings():
        grid.head_by_places()
    elif is_split and all(len(row.cells) == 2 and URI.fullmatch(row.cells[0]) for row in split):
        grid.header = ["uri", "name"]
        grid.rows = (Row(n, [cells[0].strip("<>"), *cells[1:]]) for n, cells in grid.rows)
    elif sum(map(_is_counted, split)) * 2 > len(split) and (is_split or grid.separator != " "):
        _keep_columns(grid, ["name", "count"], counted=True)
    elif sum(map(has_numbers, split)) * 2 > len(split) and (is_table or _has_vector(split[-1])):
        grid.skip_titles()
        grid.header = _vector_header(grid)
    elif (is_table and (is_split or not grid.lines)) or (is_split and grid.separator == "\t"):
        raise InputError(
            f"{grid.source} has several columns, and none is headed 'name'. Choose the names with "
            "--name-column, by a heading or a number, or whole lines with --input-format terms."
        )
    elif not grid.lines:
        _keep_columns(grid, ["name"], counted=False)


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


def _entities(table: Table, columns: Layout, width: int | None, *, blanks: bool) -> Terms:
    def texts(column: int | None) -> list[str] | None:
        return None if column is None else table.texts(column)

    names, keys = names_in(table, columns, columns.name), texts(columns.key)
    for role, cells in () if blanks else (("name", names), ("key", keys or [])):
        if "" in cells:
            raise table.error(
                cells.index(""), f"the {role} is empty. Fill it in, or delete its row."
            )
    vectors = table_vectors(table, columns.vector, columns.listed, names, width)
    definitions, kinds = texts(columns.definition), texts(columns.kind)
    return Terms(
        names=names,
        vectors=vectors,
        ids=keys,
        counts=None if columns.count is None else table.counts(columns.count),
        definitions=None if definitions is None else [text.strip() or None for text in definitions],
        aliases=None if columns.aliases is None else table.lists(columns.aliases),
        parents=texts(columns.parent),
        parent_keys=texts(columns.parent_key),
        kinds=None if kinds is None else [kind.strip().lower() for kind in kinds],
    )

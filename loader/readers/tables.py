"""One way into whatever can be read as a table, with its header found."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.core.terms import check_size
from arborvec.loader.readers import documents, frames
from arborvec.loader.readers.account import unfit
from arborvec.loader.readers.delimited import open_delimited
from arborvec.loader.readers.files import File, is_path
from arborvec.loader.readers.formats import identify
from arborvec.loader.readers.frames import Frame
from arborvec.loader.readers.grid import Grid
from arborvec.loader.readers.nested import open_nested
from arborvec.loader.readers.sheets import open_sheets
from arborvec.loader.readers.table import Table
from arborvec.output import some

Opened = Grid | Frame


def open_table(
    source: Any,
    choice: ColumnChoice,
    find_header: Callable[[Grid], object],
    *,
    fits: Callable[[Grid], bool] = lambda grid: bool(grid.header),
    limit: int | None = None,
    as_tree: bool = False,
    spaces: bool = False,
) -> Opened:
    """`source` is a `File`, a path, a DataFrame, or mappings. With `spaces`, blanks may separate.

    Of a workbook's sheets, the one is read that `fits`.
    """
    file = identify(source, choice) if is_path(source) else source
    if not isinstance(file, File):
        is_frame = frames.is_frame(source)
        return frames.open_frame(source) if is_frame else frames.open_records("The list", source)
    if file.format == "parquet":
        return frames.open_parquet(file.path, limit)
    if file.format in ("json", "jsonl", "yaml"):
        return open_nested(file, choice, as_tree=as_tree)
    if file.format in documents.OPENERS:
        return documents.OPENERS[file.format](file)
    if file.format == "xlsx":
        sheets = open_sheets(file, choice.sheet)
        for grid in sheets.values():
            find_header(grid)
        return _joined(file, _chosen_sheets(file, sheets, choice, fits))
    if file.format not in ("text", "csv", "tsv", "terms", "paths"):
        kind = "a folder with no Parquet parts" if file.format == "spacy" else file.format
        raise InputError(f"{file.path} is {kind}, which is no table, taxonomy or list.")
    grid = open_delimited(file, choice.headings(), spaces=spaces)
    if grid.sample and file.format not in ("terms", "paths"):
        find_header(grid)
    return grid


def _chosen_sheets(
    file: File, sheets: dict[str, Grid], choice: ColumnChoice, fits: Callable[[Grid], bool]
) -> dict[str, Grid]:
    titles = {title.casefold(): title for title in sheets}
    for name in choice.sheet:
        if name.casefold() not in titles:
            cause = f"{file.path} has no sheet {name!r} with rows"
            unfit(choice, "--sheet", cause, f"It has {some(list(sheets), 20)}.")
    chosen = [titles[name.casefold()] for name in choice.sheet if name.casefold() in titles]
    if not chosen:
        fitting = [title for title, grid in sheets.items() if len(sheets) == 1 or fits(grid)]
        # Beside an export, other sheets are a person's notes.
        chosen = ["arborvec"] if "arborvec" in fitting else fitting or list(sheets)
        if len(chosen) > 1:
            raise InputError(
                f"{file.path} has several sheets that could be meant: {some(chosen, 20)}. Choose "
                "with --sheet NAME, once for each that is to be read."
            )
    return {title: sheets[title] for title in chosen}


def _joined(file: File, sheets: dict[str, Grid]) -> Grid:
    if not sheets:
        return Grid(str(file.path), "xlsx", [], iter(()))
    widest = max(sheets.values(), key=lambda grid: len(grid.header))
    for title, grid in sheets.items():
        if grid.header != widest.header[: len(grid.header) or None]:
            raise InputError(
                f"{file.path}: the sheet {title!r} has other columns than the rest. Give them the "
                "same header, or choose one --sheet."
            )
    return replace(
        widest,
        format=f"xlsx (sheet {some(list(sheets), 20)})",
        rows=chain.from_iterable([grid.rows for grid in sheets.values()]),
        faults=[fault for grid in sheets.values() for fault in grid.faults],
    )


def whole(tables: Iterable[Table]) -> Table:
    """The runs of a table's rows, joined."""
    parts, rows = [], 0
    for part in tables:
        parts.append(part)
        rows += len(part)
        check_size(part.source, rows, 0)
    columns: list[Any] = [[] for _ in range(max(len(part.columns) for part in parts))]
    for part in parts:
        for at, column in enumerate(columns):
            column.extend(part.columns[at] if at < len(part.columns) else [""] * len(part))
    numbers = [number for part in parts for number in part.numbers]
    return replace(parts[0], columns=columns, numbers=numbers)

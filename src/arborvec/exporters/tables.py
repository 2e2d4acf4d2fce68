"""Tables for spreadsheets and for programs. A name never becomes a formula or a number."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from arborvec.errors import InputError
from arborvec.exporters.delimited import write_delimited
from arborvec.exporters.export import Export
from arborvec.loader.core import siblings, views
from arborvec.loader.readers.table import EXPORT_FORMAT, cell_text
from arborvec.output import replacing
from arborvec.settings import PathLike

Columns = Mapping[str, Sequence[Any]]

TABLE_FORMATS = ("csv", "tsv", "xlsx", "parquet", "json", "jsonl")
# A workbook of more rows could unpack to more than the reader takes.
MAX_SHEET_ROWS = 250_000

_MAX_CELL_LENGTH = 32_767
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def table_format(path: PathLike, chosen: str | None = None) -> str:
    """The chosen format, or the one that the suffix names. Fails before any long work does."""
    if not Path(path).parent.is_dir() or Path(path).is_dir():
        raise InputError(f"Cannot write {path}: it is a folder, or its folder does not exist.")
    kind = chosen or Path(path).suffix.lower().removeprefix(".")
    if kind not in TABLE_FORMATS:
        raise InputError(f"No format fits {path}. End it in .{', .'.join(TABLE_FORMATS)}.")
    return kind


def check_room(path: PathLike, columns: Columns) -> None:
    """Refuse columns that the file's format cannot hold, before any long work is done."""
    if table_format(path) == "xlsx":
        _check_sheet(columns)


def write_table(
    columns: Columns, path: PathLike, kind: str | None = None, own: Collection[str] = ()
) -> None:
    """Any columns of one length. A cell is text, a number, a flag, None or a list of texts.

    The user's `own` columns may hold whatever a table can, and change as little as they must.
    """
    kind = table_format(path, kind)
    columns = {n: _fitted(cells, kind) if n in own else cells for n, cells in columns.items()}
    with replacing(path) as scratch:
        if kind in ("csv", "tsv"):
            _csv(columns, scratch, "," if kind == "csv" else "\t", own)
        elif kind == "xlsx":
            _xlsx(columns, scratch)
        elif kind == "parquet":
            _parquet(columns, scratch, {})
        else:
            rows = [_dumps(row) for row in _records(columns)]
            text = "\n".join(rows) if kind == "jsonl" else "[\n" + ",\n".join(rows) + "\n]"
            scratch.write_text(text + "\n", "utf-8")


def _fitted(cells: Sequence[Any], kind: str) -> Sequence[Any]:
    """A user's column, with text in place of each value that the format has no type for."""
    if set(map(type, cells)) <= {str}:
        return cells
    plain = [cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells]
    plain = [None if isinstance(cell, float) and cell != cell else cell for cell in plain]
    if kind == "parquet":
        import pyarrow

        try:
            pyarrow.array(plain)
        except (pyarrow.ArrowException, OverflowError):
            return [None if cell is None else cell_text(cell) for cell in plain]
        return plain

    def fits(cell: Any) -> bool:
        if kind == "xlsx" and isinstance(cell, date):
            return getattr(cell, "tzinfo", None) is None
        return cell is None or isinstance(cell, str | int | float)

    return [cell if fits(cell) else cell_text(cell) for cell in plain]


def write_csv(export: Export, path: Path) -> None:
    columns = _columns(export, stamped=True)
    _csv(columns, path, ",", columns.keys() - views.EXPORTED)


def write_xlsx(export: Export, path: Path) -> None:
    columns = _columns(export, stamped=True)
    # The parent column says the same, so nothing is lost.
    columns["path"] = [each[-_MAX_CELL_LENGTH // 8 :] for each in columns["path"]]
    _xlsx(columns, path)


def write_parquet(export: Export, path: Path) -> None:
    _parquet(_columns(export, stamped=False), path, {"tree": export.name})


def write_json(export: Export, path: Path) -> None:
    content = {"format": EXPORT_FORMAT, "tree": export.name, "settings": vars(export.tree.settings)}
    entities = list(_records(_columns(export, stamped=False)))
    path.write_text(_dumps(content | {"entities": entities}), "utf-8")


def _columns(export: Export, *, stamped: bool) -> dict[str, list[Any]]:
    """The stamp stands where format 1 had it, before the columns that came later."""
    columns = list(views.columns(export.tree).items())
    if stamped:
        place = [name for name, _ in columns].index("path")
        columns.insert(place, ("format", [EXPORT_FORMAT] * len(export.tree)))
    origins = {} if export.origins is None else {"origin": export.origins}
    found = dict(columns) | origins | views.own_columns(export.tree)
    if (order := siblings.table_rows(export.tree)) is None:
        return found
    rows = order.tolist()
    return {name: [cells[row] for row in rows] for name, cells in found.items()}


def _dumps(content: Any) -> str:
    return json.dumps(content, ensure_ascii=False)


def _records(columns: Columns) -> Iterator[dict[str, Any]]:
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _flat(cells: Sequence[Any]) -> Sequence[Any]:
    """A list becomes JSON."""
    if {list, tuple}.isdisjoint(map(type, cells)):
        return cells
    return [(_dumps(c) if c else "[]") if isinstance(c, list | tuple) else c for c in cells]


def _flat_rows(columns: Columns) -> Iterator[Sequence[Any]]:
    yield list(columns)
    yield from zip(*map(_flat, columns.values()), strict=True)


def _csv(columns: Columns, path: Path, separator: str, own: Collection[str] = ()) -> None:
    write_delimited({name: _flat(cells) for name, cells in columns.items()}, path, separator, own)


def _parquet(columns: Columns, path: Path, notes: dict[str, str]) -> None:
    import pyarrow
    from pyarrow import parquet

    table = pyarrow.table(dict(columns))
    # A column keeps its type where it happens to be empty.
    texts = {pyarrow.null(): pyarrow.string()}
    texts[pyarrow.list_(pyarrow.null())] = pyarrow.list_(pyarrow.string())
    types = [
        (
            each.name,
            pyarrow.float64()
            if each.name in ("distance", "score") and each.type == pyarrow.null()
            else texts.get(each.type, each.type),
        )
        for each in table.schema
    ]
    schema = pyarrow.schema(types, {"arborvec_format": str(EXPORT_FORMAT)} | notes)
    parquet.write_table(table.cast(schema), path)


def _xlsx(columns: Columns, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    _check_sheet(columns)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("arborvec")
    sheet.freeze_panes = "B2"
    for number, (name, cells) in enumerate(columns.items(), 1):
        column = sheet.column_dimensions[get_column_letter(number)]
        lengths = [len(cell) for cell in cells[:1000] if isinstance(cell, str)]
        column.width = min(45, max(8, len(name) + 2, *lengths) + 2)
        if lengths:
            # So that 007 stays text in the rows that a person adds, too.
            column.number_format = "@"

    def text_cell(text: str, is_header: bool) -> Any:
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
        cell.data_type, cell.number_format = "s", "@"
        if is_header:
            cell.font = Font(bold=True)
        return cell

    rows = 0
    for rows, row in enumerate(_flat_rows(columns), 1):
        sheet.append([text_cell(c, rows == 1) if isinstance(c, str) else c for c in row])
    sheet.auto_filter.ref = f"A1:{get_column_letter(max(1, len(columns)))}{rows}"
    book.save(path)


def _check_sheet(columns: Columns) -> None:
    """openpyxl would cut a long cell short without a word."""
    if (rows := max(map(len, columns.values()), default=0)) > MAX_SHEET_ROWS:
        raise InputError(
            f"A sheet takes up to {MAX_SHEET_ROWS:,} rows, and there are {rows:,}. Write CSV or "
            "Parquet."
        )
    for row in _flat_rows(columns):
        for name, cell in zip(columns, row, strict=True):
            if isinstance(cell, str) and len(cell) > _MAX_CELL_LENGTH:
                raise InputError(
                    f"The {name} of {str(row[0])[:40]!r} is over {_MAX_CELL_LENGTH:,} characters, "
                    "more than a sheet's cell holds. Write CSV or Parquet."
                )

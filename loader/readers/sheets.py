"""Excel workbooks, through openpyxl."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.readers.files import File, read_whole
from arborvec.loader.readers.grid import SAMPLE_ROWS, Grid, Row
from arborvec.loader.readers.table import cell_text
from arborvec.settings import PathLike

MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 20_000_000
MAX_ROWS = 2**20

# How a sheet holds a character that XML forbids, and a `_` that would look like such a one.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")

_ZEROS = re.compile("00+")
_UNSAVED = "is a formula with no saved value. Open the workbook in a spreadsheet, and save it"
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"')
# An error such as #N/A, and a formula that no program has worked out yet.
_NO_VALUE = re.compile(
    rb'<c r="([A-Z]{1,3})(\d+)"(?:[^>]*? t="e"[^>]*>(?:<f[^>]*/>|<f[^<]*</f>)?<v>([^<]*)'
    rb'|(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^<]*</f>)(?:<v ?/>|<v></v>)?</c>)'
)


def open_sheets(file: File, named: Sequence[str]) -> dict[str, Grid]:
    """The sheets that have rows, by their titles. A hidden one counts only if it is `named`."""
    from openpyxl.utils import column_index_from_string as place

    sheets, book = {}, _workbook(file.path)
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible" and sheet.title not in named:
            continue
        # As it streams, openpyxl shows neither merged cells nor formulas that lack a value.
        try:
            with sheet._get_source() as stream:
                xml = stream.read()
        except Exception as error:
            raise _unreadable(file.path, error) from error
        merged: dict[int, dict[int, int]] = {}
        for column, first, last in _MERGED.findall(xml):
            merged.setdefault(int(first), {})[place(column.decode()) - 1] = int(last)
        faults = []
        for found in _NO_VALUE.findall(xml) if b"<f" in xml or b't="e"' in xml else ():
            column, row, shown = (each.decode(errors="replace") for each in found)
            cause = f"holds {shown}. Mend it" if shown else _UNSAVED
            message = f"{file.path}: the cell {sheet.title}!{column}{row} {cause}."
            faults.append((int(row), place(column) - 1, message))
        has_zeros = any(map(_ZEROS.fullmatch, book._number_formats))
        rows = _rows(file.path, sheet, merged, has_zeros)
        if sample := list(islice(rows, SAMPLE_ROWS)):
            grid = Grid(str(file.path), "xlsx", sample, chain(sample, rows), faults=faults)
            sheets[sheet.title] = grid
    return sheets


def _workbook(path: PathLike) -> Any:
    import openpyxl

    content = io.BytesIO(read_whole(path, MAX_UNPACKED_BYTES, "a workbook"))
    try:
        with zipfile.ZipFile(content) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= MAX_UNPACKED_BYTES:
            # Its warnings are of styles and extensions, which hold no cells.
            with warnings.catch_warnings(action="ignore"):
                return openpyxl.load_workbook(content, read_only=True, data_only=True)
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise _unreadable(path, error) from error
    raise InputError(
        f"{path} unpacks to {unpacked // 10**6:,} MB, and the limit for a workbook is "
        f"{MAX_UNPACKED_BYTES // 10**6} MB. Save the sheet as UTF-8 CSV."
    )


def _rows(
    path: PathLike, sheet: Any, merged: dict[int, dict[int, int]], has_zeros: bool
) -> Iterator[Row]:
    """`merged` has the last row of each merged cell, by its first row and its column."""
    spans: dict[int, tuple[int, str]] = {}
    # Writers often state a wrong size, and openpyxl would cut or pad each row to it.
    sheet.reset_dimensions()
    total = 0
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=not has_zeros), 1):
            total += len(values)
            if total > MAX_CELLS or number > MAX_ROWS:
                break
            values = list(map(_as_shown, values)) if has_zeros else values
            cells = ["" if value is None else _text(value) for value in values]
            while cells and not cells[-1]:
                cells.pop()
            for at, last in merged.get(number, {}).items():
                spans[at] = last, cells[at] if at < len(cells) else ""
            if "".join(cells).strip():
                spans = {at: span for at, span in spans.items() if span[0] >= number and span[1]}
                for at, (_, text) in spans.items():
                    cells += [""] * (at + 1 - len(cells))
                    cells[at] = text
                yield Row(number, cells)
        else:
            return
    except Exception as error:
        raise _unreadable(path, error) from error
    raise InputError(
        f"{path} spans over {MAX_CELLS:,} cells or {MAX_ROWS:,} rows, which is the limit for a "
        "sheet. Save it as UTF-8 CSV."
    )


def _as_shown(cell: Any) -> Any:
    """A cell's value, with the zeros in front that its format shows."""
    if type(cell.value) is int and _ZEROS.fullmatch(cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def _text(value: Any) -> str:
    text = value if type(value) is str else cell_text(value)
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def _unreadable(path: PathLike, error: Exception) -> InputError:
    cause = " ".join(str(error).split())[:200]
    return InputError(f"Cannot read {path} as an Excel workbook: {cause}. Save it again as .xlsx.")

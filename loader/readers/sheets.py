"""Excel workbooks, through openpyxl."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.readers.files import read_whole
from arborvec.loader.readers.grid import SAMPLE_ROWS, Grid, Row, header_place
from arborvec.loader.readers.table import cell_text
from arborvec.output import log
from arborvec.settings import PathLike

MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 20_000_000
MAX_ROWS = 2**20

# How a sheet holds a character that XML forbids, and a `_` that would look like such a one.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")


def open_sheet(path: PathLike, chosen: Sequence[str]) -> Grid:
    """The first visible sheet that has a known header, or else the first that has rows."""
    sheets = {}
    for sheet in _workbook(path).worksheets:
        rows = _rows(path, sheet)
        if sheet.sheet_state == "visible" and (sample := list(islice(rows, SAMPLE_ROWS))):
            sheets[sheet.title] = Grid(str(path), sample, chain(sample, rows))
    if not sheets:
        return Grid(str(path), [], iter(()))
    title = max(sheets, key=lambda title: bool(header_place(sheets[title].sample, chosen)))
    if len(sheets) > 1:
        log.warning("%s has %d sheets. Only %r is read.", path, len(sheets), title)
    return sheets[title]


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


def _rows(path: PathLike, sheet: Any) -> Iterator[Row]:
    # Writers often state a wrong size, and openpyxl would cut or pad each row to it.
    sheet.reset_dimensions()
    total = 0
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            total += len(values)
            if total > MAX_CELLS or number > MAX_ROWS:
                break
            cells = ["" if value is None else _text(value) for value in values]
            while cells and not cells[-1]:
                cells.pop()
            if "".join(cells).strip():
                yield Row(number, cells)
        else:
            return
    except Exception as error:
        raise _unreadable(path, error) from error
    raise InputError(
        f"{path} spans over {MAX_CELLS:,} cells or {MAX_ROWS:,} rows, which is the limit for a "
        "sheet. Save it as UTF-8 CSV."
    )


def _text(value: Any) -> str:
    text = value if type(value) is str else cell_text(value)
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def _unreadable(path: PathLike, error: Exception) -> InputError:
    cause = " ".join(str(error).split())[:200]
    return InputError(f"Cannot read {path} as an Excel workbook: {cause}. Save it again as .xlsx.")

"""A run of a table's rows, whatever file or object they came from."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from typing import Any

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.arrays import Floats

# The version of the tables, and of the other files, that arborvec exports.
EXPORT_FORMAT = 2

TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}

# How a cell starts that a spreadsheet would run as a formula, or that is kept from it.
FORMULA_MARKS = "'=+-@\t\r"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,. \u00a0\u202f'])\d{3}(\1\d{3})*")


@dataclass(frozen=True)
class Table:
    source: str
    # One heading a column. They are empty where the table has none.
    header: list[str]
    # Lists or arrays. Cells from text are strings; others keep their type.
    columns: list[Any]
    # Each row's place in the source.
    numbers: Sequence[int]
    # Empty unless the source is delimited text.
    separator: str = ""
    # The source's format, for a person.
    format: str = "a table"
    # In a nested format, the rows of each row's parents.
    nesting: list[list[int]] | None = None
    # The cells of a sheet that have no value: each one's row and column, and a message.
    faults: Sequence[tuple[int, int, str]] = ()

    def __len__(self) -> int:
        return len(self.numbers)

    def error(self, row: int, cause: str) -> InputError:
        unit = "line" if self.separator else "row"
        return InputError(f"{self.source}, {unit} {self.numbers[row]}: {cause}")

    def heading(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.header) else self.header[column]

    def take(self, rows: list[int]) -> "Table":
        columns = [[column[row] for row in rows] for column in self.columns]
        return replace(self, columns=columns, numbers=[self.numbers[row] for row in rows])

    def texts(self, column: int | None, rows: int | None = None) -> list[str]:
        """The cells of a column as text, or its first `rows`. A missing column is empty."""
        if column is None or column >= len(self.columns):
            return [""] * min(len(self), rows or len(self))
        cells = self.columns[column][:rows]
        if self.separator:
            is_plain = "'" not in "".join(cells)
            return [*cells] if is_plain else [from_text(c) if c[:1] == "'" else c for c in cells]
        return [cell if type(cell) is str else cell_text(cell) for cell in cells]

    def counts(self, column: int) -> Floats:
        """Counts, whichever way their thousands and decimals are marked. Empty is 0."""
        cells = self.columns[column]
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
            return np.where(np.isnan(cells), 0, cells).astype(np.float64)
        found = np.zeros(len(self))
        for row, text in enumerate(self.texts(column)):
            try:
                found[row] = parse_count(text, self.separator)
            except ValueError as error:
                raise self.error(row, str(error)) from None
        return found

    def lists(self, column: int | None) -> list[tuple[str, ...]]:
        """Cells that list several texts: in JSON, as Python prints them, or between marks."""
        return [() if text in ("", "[]") else listed(text) for text in self.texts(column)]


def cell_text(cell: Any) -> str:
    """A typed cell as a person sees it. pandas makes floats of whole numbers beside a gap."""
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(cell).removesuffix(".0")
    if isinstance(cell, list | tuple | dict | np.ndarray):
        plain = cell.tolist() if isinstance(cell, np.ndarray) else cell
        return json.dumps(plain, ensure_ascii=False, default=str)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return "" if cell is None else str(cell)


def listed(text: str) -> tuple[str, ...]:
    if text.lstrip().startswith("["):
        try:
            return tuple(dict.fromkeys(filter(None, map(cell_text, json.loads(text)))))
        except (ValueError, RecursionError):
            if quoted := re.findall(r"""(['"])(.*?)\1(?=\s*[,\]'"])""", text):
                return tuple(dict.fromkeys(each for _, each in quoted if each))
    marks = r"[|;\n]" if re.search(r"[|;\n]", text) else ","
    return tuple(dict.fromkeys(filter(None, map(str.strip, re.split(marks, text)))))


def parse_count(text: str, separator: str) -> float:
    text = text.strip() or "0"
    if grouped := _THOUSANDS.fullmatch(text):
        # Files with semicolons come from places where a point marks thousands.
        if not grouped[2] and grouped[1] in (",." if separator == ";" else ","):
            raise ValueError(f"{text!r} could be thousands or decimals. Write it plainly.")
        if grouped[1] != "." or grouped[2]:
            text = text.replace(grouped[1], "")
    if not is_number(text):
        raise ValueError(f"the count {text[:40]!r} is not a number.")
    return float(text.replace(",", "."))


def is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def is_count(text: str) -> bool:
    return is_number(text) or bool(_THOUSANDS.fullmatch(text.strip()))


def as_text(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell

"""Delimited text as people save it: any usual separator, comments, titles and empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, islice

from arborvec.errors import InputError
from arborvec.loader.readers.files import open_text
from arborvec.output import log
from arborvec.settings import PathLike

_SAMPLE_LINES = 40
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,. \u00a0\u202f'])\d{3}(\1\d{3})*")

csv.field_size_limit(2**24)


@dataclass(frozen=True)
class Line:
    path: PathLike
    number: int
    cells: list[str]
    separator: str = ","

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.number}: {cause}")

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def count(self, column: int) -> float:
        """A count, whichever way its thousands and decimals are marked. Empty is 0."""
        text = self.cell(column) or "0"
        if grouped := _THOUSANDS.fullmatch(text):
            # Files with semicolons come from places where a point marks thousands.
            if not grouped[2] and grouped[1] in (",." if self.separator == ";" else ","):
                raise self.error(f"{text!r} could be thousands or decimals. Write it plainly.")
            if grouped[1] != "." or grouped[2]:
                text = text.replace(grouped[1], "")
        if not is_number(text):
            raise self.error(f"the count {text!r} is not a number.")
        return float(text.replace(",", "."))


def is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def heading(text: str) -> str:
    """A column's name, whatever its case and punctuation."""
    return re.sub(r"[\W_]+", "_", text.lower()).strip("_")


def column_named(header: Sequence[str], names: Iterable[str]) -> int | None:
    """The column with the earliest of `names`."""
    headings = [heading(cell) for cell in header]
    return next((headings.index(name) for name in names if name in headings), None)


def as_text(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_lines(path: PathLike, *, spaces: bool = False, comments: bool = True) -> Iterator[Line]:
    """The rows that hold something. With `spaces`, blanks may be the separator.

    Without `comments`, a line that starts with # is a comment only above the first row.
    """
    with open_text(path, newline="") as stream:
        skipped = ("```", "#") if comments else ("```",)
        numbered = (item for item in enumerate(stream, 1) if not item[1].startswith(skipped))
        rest = dropwhile(lambda item: re.match(r"#\s|sep=.\s|\s*$", item[1]), numbered)
        sample = list(islice(rest, _SAMPLE_LINES))
        if any("\0" in line for _, line in sample):
            raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8 CSV.")
        separator, width = _separator(path, sample, spaces)
        lines = _split(path, chain(sample, rest), separator)
        for line in lines:
            if sum(map(bool, line.cells)) > 1 or width == 1:
                yield line
                break
            log.info("%s, line %d: taken for a title, and skipped.", path, line.number)
        last = None
        for last in lines:
            yield last
        if last and last.cells[0] in ("Total", "TOTAL", "Grand Total"):
            log.warning(
                "%s, line %d was read like any other. If it is a sum, delete it.", path, last.number
            )


def _split(path: PathLike, numbered: Iterable[tuple[int, str]], separator: str) -> Iterator[Line]:
    number = 0

    def texts() -> Iterator[str]:
        nonlocal number
        for place, text in numbered:
            number = place
            yield text

    rows: Iterable[list[str]]
    if separator == " ":
        rows = (re.split(r"[ \t]+", text.strip(" \t\r\n")) for text in texts())
    elif separator in "\t\n":
        # Most tab-separated files quote nothing, so only a wholly quoted cell counts as quoted.
        rows = (list(map(_unquoted, text.rstrip("\r\n").split(separator))) for text in texts())
    else:
        rows = csv.reader(texts(), delimiter=separator, skipinitialspace=True)
    try:
        for row in rows:
            cells = [cell.strip(" \t") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Line(path, number, cells, separator)
    except csv.Error as error:
        raise Line(path, number, []).error(f"{error}. Is a quote left open?") from error


def _unquoted(cell: str) -> str:
    if cell.startswith('"') and re.fullmatch(r'"(?:[^"]|"")*"', cell):
        return cell[1:-1].replace('""', '"')
    return cell


def _separator(path: PathLike, sample: list[tuple[int, str]], spaces: bool) -> tuple[str, int]:
    """The first usual separator that splits most rows, and their usual width."""
    fallback = "\n", 1
    for separator in "\t;,|" + " " * spaces:
        widths = [len(line.cells) for line in _split(path, sample, separator)]
        if split := [width for width in widths if width > 1]:
            found = separator, Counter(split).most_common(1)[0][0]
            if len(split) * 2 > len(widths) or all(separator in text for _, text in sample):
                return found
            # Optional counts leave most rows whole, and a tab is rarely part of a name.
            fallback = found if separator == "\t" else fallback
    return fallback

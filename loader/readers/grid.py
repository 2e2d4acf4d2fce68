"""The rows of a text file or a sheet, and which of them is the header."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, zip_longest
from typing import NamedTuple

from arborvec.errors import InputError
from arborvec.loader.readers.files import in_parts
from arborvec.loader.readers.headings import header_score
from arborvec.loader.readers.table import Table, is_count
from arborvec.loader.readers.vector_cells import is_vector_text
from arborvec.output import log

SAMPLE_ROWS = 40


class Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass
class Grid:
    """`rows` and `lines` draw on one stream, so only one of them may be read."""

    source: str
    format: str
    # The first of `rows`. No row is blank.
    sample: list[Row]
    rows: Iterator[Row]
    # "\n" for text in one column, and empty for a sheet.
    separator: str = ""
    # For text, the same rows unsplit, with the first of them, and the comments above them.
    lines: Iterator[tuple[int, str]] | None = None
    sample_lines: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    # The lines that were skipped above the header or the data.
    titles: list[int] = field(default_factory=list)
    faults: list[tuple[int, int, str]] = field(default_factory=list)

    def start_at(self, place: int, *, is_header: bool) -> None:
        """Skip the titles above `sample[place]`."""
        self.titles += [row.number for row in self.sample[:place]]
        start = self.sample[place].number + is_header
        if is_header:
            self.header = [cell.strip() for cell in self.sample[place].cells]
        self.sample = self.sample[place + is_header :]
        self.rows = dropwhile(lambda row: row.number < start, self.rows)

    def head_by_places(self) -> None:
        """For a table with no header, whose columns the user chose by their numbers."""
        self.header = [""] * max(len(row.cells) for row in self.sample)

    def skip_titles(self) -> None:
        """For a table with no header, whose every row needs two cells."""
        first = next((place for place, row in enumerate(self.sample) if row.filled > 1), 0)
        if first:
            self.start_at(first, is_header=False)

    def parts(self, limit: int | None = None) -> Iterator[Table]:
        if self.titles:
            say = log.info if self.header else log.warning
            say("%s, line %s: taken for a title, and skipped.", self.source, str(self.titles)[1:-1])
        return map(self.table, in_parts(self._checked(), limit))

    def table(self, rows: list[Row]) -> Table:
        columns = list(zip_longest(*(row.cells for row in rows), fillvalue=""))
        columns += [("",) * len(rows)] * (len(self.header) - len(columns))
        numbers = [row.number for row in rows]
        # A sheet's last columns may have no heading.
        width = len(self.header) if self.separator and self.header else len(columns)
        header, columns = self.header + [""] * (width - len(self.header)), columns[:width]
        return Table(
            self.source, header, columns, numbers, self.separator, self.format, None, self.faults
        )

    def _checked(self) -> Iterator[Row]:
        width, row = len(self.header), None
        for row in self.rows:
            if self.separator and width and any(map(str.strip, row.cells[width:])):
                raise InputError(
                    f"{self.source}, line {row.number}: it has {len(row.cells)} cells, not "
                    f"{width}. Is a name left unquoted?"
                )
            if width > 1 and row.cells == self.header:
                log.warning("%s, line %d repeats the header: skipped.", self.source, row.number)
            else:
                yield row
        if row and row.cells[0] in ("Total", "TOTAL", "Grand Total"):
            log.warning(
                "%s, line %d is read too. If it is a sum, delete it.", self.source, row.number
            )


def header_place(sample: Sequence[Row], chosen: Sequence[str] = ()) -> tuple[int, int] | None:
    """The score and the place of the row that reads most like a header under its titles."""
    best, widest = None, 0
    for place, row in enumerate(sample[:20]):
        # Whatever stands above a header is narrower than it.
        if row.filled > widest:
            sure, score = header_score(row.cells, chosen)
            wide = [len(later.cells) > 1 for later in sample[place + 1 :]]
            # In a list of terms, `Family, Genus` is one more.
            if row.filled > 1 and not sure and sum(wide) * 2 < len(wide) + bool(place):
                score = 0
            is_widest = all(later.filled <= row.filled for later in sample[place:])
            needed = 2 if has_numbers(row) or (place and not is_widest) else 1
            if score >= max(needed, best[0] if best else 0):
                best = score, place
        widest = max(widest, row.filled)
    return best


def find_header(grid: Grid, chosen: Sequence[str]) -> None:
    """By its headings, or else as the last row of words above rows of numbers."""
    sample = grid.sample
    found = header_place(sample, chosen)
    numeric = next((place for place, row in enumerate(sample) if has_numbers(row)), None)
    first = [row.cells[0] for row in sample[:3]]
    # pandas heads a Series with its name or 0, and its index with nothing.
    is_series = len(sample) > 1 and (sample[0].cells == ["", "0"] or first == ["", "0", "1"])
    if is_series and len(sample[0].cells) == 2:
        grid.start_at(0, is_header=True)
    elif found and sample[found[1]].filled > 1:
        grid.start_at(found[1], is_header=True)
    elif numeric and sum(map(has_numbers, sample)) * 2 > len(sample) - numeric:
        place = max(range(numeric), key=lambda place: sample[place].filled)
        if sample[place].filled >= max(2, sample[numeric].filled - 1):
            grid.start_at(place, is_header=True)


def has_numbers(row: Row) -> bool:
    if is_vector_text(row.cells[0]):
        return True
    numbers = [cell.strip() for cell in row.cells[1:] if is_count(cell) or is_vector_text(cell)]
    # pandas names unnamed columns 0, 1, 2, ...
    counted = [[str(n) for n in range(first, first + len(numbers))] for first in (0, 1)]
    if len(numbers) > 1 and numbers in counted:
        named = row.cells[0].strip().lower() in ("", "name", "word", "id", "key")
        return not (named or len(numbers) > 3 or header_score(row.cells)[1] > 1)
    return bool(numbers)

"""Delimited text as people save it: any usual separator, comments and empty rows.

pandas names no line in its errors, and cannot stop before a broken row or read ragged ones.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from arborvec.errors import InputError
from arborvec.loader.readers.files import File
from arborvec.loader.readers.grid import SAMPLE_ROWS, Grid, Row, has_numbers, header_place
from arborvec.output import counted, log

Lines = Iterable[tuple[int, str]]

# `#vegan` and `#1 pick` are names.
_COMMENT = re.compile(r"#+( |\s*$)|sep=.\s*$")
_OPEN_QUOTE = re.compile(r'(^|\t)"(?:[^"\t]|"")*$')
_CLOSING_QUOTE = re.compile(r'(?:[^"\t]|"")*"(\t|\s*$)')

csv.field_size_limit(2**24)


def open_delimited(file: File, chosen: Sequence[str] = (), *, spaces: bool = False) -> Grid:
    """With `spaces`, blanks may be the separator. `chosen` are headings that the user named."""
    comments: list[str] = []
    path, rest = file.path, _lines(file, comments)
    start = list(islice(rest, 2 * SAMPLE_ROWS))
    is_whole = file.format in ("terms", "paths")
    separator = "\n" if is_whole else _separator(start, chosen, spaces)
    padded = _is_padded(_sample(start, separator))
    lines = chain(start, rest)
    return Grid(
        str(path),
        file.format,
        _sample(start, separator, padded),
        _rows(str(path), lines, separator, padded, strict=True),
        separator,
        ((number, text.rstrip("\r\n")) for number, text in lines if text.strip(" \t\r\n")),
        [text.rstrip("\r\n") for _, text in start if text.strip(" \t\r\n")],
        comments,
    )


def _lines(file: File, comments: list[str]) -> Iterator[tuple[int, str]]:
    """The lines under the comments."""
    with file.lines(newline="") as stream:
        numbered = enumerate(stream, 1)
        for number, text in numbered:
            if _COMMENT.match(text) and file.format != "terms":
                comments.append(text.strip())
            elif text.strip(" \t\r\n"):
                if comments:
                    log.info(
                        "%s: skipped %s of comments.", file.path, counted(len(comments), "line")
                    )
                yield number, text
                break
        yield from numbered


def _sample(lines: Lines, separator: str, padded: bool = False) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):
        rows += islice(_rows("", lines, separator, padded, strict=False), SAMPLE_ROWS)
    return rows


def _rows(source: str, lines: Lines, separator: str, padded: bool, strict: bool) -> Iterator[Row]:
    # The last line that was read, and the last that ended a row.
    number = ended = 0

    def texts() -> Iterator[str]:
        nonlocal number
        for place, text in lines:
            number = place
            yield text

    split: Iterable[list[str]]
    if separator == " ":
        split = (re.split(r"[ \t]+", text.strip(" \t\r\n")) for text in texts())
    elif separator in "\t\n":
        split = _split_at_tabs(texts(), separator)
    else:
        options = {"skipinitialspace": padded, "strict": strict and not padded}
        split = csv.reader(texts(), delimiter=separator, **options)  # type: ignore[arg-type]
    try:
        for cells in split:
            ended = number
            if not "".join(cells).strip(" \t"):
                continue
            if separator != "\n" and _is_comment(cells, separator):
                if strict:
                    log.warning("%s, line %d: taken for a comment, and skipped.", source, number)
            else:
                yield Row(number, [cell.strip(" \t") for cell in cells] if padded else cells)
    except csv.Error as error:
        where = ended + 1 if ended else number
        raise InputError(f"{source}, line {where}: {error}. Is a quote left open?") from error


def _is_comment(cells: list[str], separator: str) -> bool:
    return cells[0] == "#" if separator == " " else len(cells) == 1 and cells[0].startswith("# ")


def _split_at_tabs(texts: Iterator[str], separator: str) -> Iterator[list[str]]:
    """Most tab-separated files quote nothing, so only a wholly quoted cell counts as quoted."""
    held: list[str] = []
    for text in texts:
        if held and _CLOSING_QUOTE.match(text):
            text, held = "".join(held) + text, []
        elif held and '"' not in text and "\t" not in text and len(held) < 100:
            held.append(text)
            continue
        yield from (each.rstrip("\r\n").split(separator) for each in held)
        held = []
        if '"' not in text:
            yield text.rstrip("\r\n").split(separator)
        elif _OPEN_QUOTE.search(text):
            held = [text]
        else:
            text = text.rstrip("\r\n")
            yield list(map(unquoted, text.split("\t") if separator == "\t" else [text]))
    yield from (each.rstrip("\r\n").split(separator) for each in held)


def unquoted(cell: str) -> str:
    if cell.startswith('"') and re.fullmatch(r'"(?:[^"]|"")*"', cell):
        return cell[1:-1].replace('""', '"')
    return cell


def _is_padded(sample: list[Row]) -> bool:
    """Whether the blanks around cells are the file's layout, and so no part of a name."""
    rows = [row.cells for row in sample if len(row.cells) > 1] or [row.cells for row in sample]
    padded = [any(cell != cell.strip(" \t") for cell in cells) for cells in rows]
    trailing = [cells[-1].endswith(" ") or cells[-1].startswith(" ") for cells in rows[1:]]
    return bool(rows) and (
        (padded[0] and sum(padded) * 2 > len(rows))
        or (len(trailing) > 1 and len(rows[0]) > 1 and all(trailing))
    )


def _separator(lines: Lines, chosen: Sequence[str], spaces: bool) -> str:
    """The one that reveals a header, or else the one that splits the most rows."""
    # The `;` of `&amp;` separates nothing.
    lines = [
        (number, re.sub(r"&(amp|quot|apos|lt|gt|nbsp|#\d+);", "_", text)) for number, text in lines
    ]
    samples = {separator: _sample(lines, separator) for separator in "\t;,|" + " " * spaces}
    shares = {
        separator: sum(len(row.cells) > 1 for row in rows) / max(1, len(rows))
        for separator, rows in samples.items()
    }
    scores = {
        separator: found[0]
        for separator, rows in samples.items()
        if (found := header_place(rows, chosen)) and len(rows[found[1]].cells) > 1
        if separator != " " or max(shares[each] for each in "\t;,|") <= 0.5
    }
    if scores and (max(scores.values()) > 1 or shares[max(scores, key=scores.__getitem__)] > 0.5):
        return max(scores, key=lambda separator: (scores[separator], shares[separator]))
    best = max("\t;,|", key=shares.__getitem__)
    whole = _sample(lines, "\n")
    # Under a lone heading, a comma belongs to its name, unless numbers follow it.
    if header_place(whole[:1], chosen) and not all(map(has_numbers, samples[best][1:])):
        return "\n"
    # A tab is rarely part of a name, and optional counts leave most rows whole.
    if shares["\t"] > 0.5:
        return "\t"
    if shares[best] > 0.5:
        return best
    return " " if shares.get(" ", 0) > 0.5 else "\t" if shares["\t"] else "\n"

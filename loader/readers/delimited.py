"""Vectors in CSV and TSV files."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from arborvec.loader.arrays import Floats
from arborvec.loader.embeddings import Embeddings, check_size
from arborvec.loader.readers.columns import Columns, Kind, choose_columns
from arborvec.loader.readers.files import part_sizes
from arborvec.loader.readers.table import Line, is_number, read_lines
from arborvec.output import log
from arborvec.settings import PathLike


def read_delimited(path: PathLike, limit: int | None) -> Iterator[Embeddings]:
    lines = read_lines(path, comments=False)
    sample = list(islice(lines, 20))
    while (
        len(sample) > 2
        and all(map(_is_header, sample[:2]))
        and _filled(sample[0]) < _filled(sample[1])
    ):
        log.info("%s, line %d: taken for a title, and skipped.", path, sample.pop(0).number)
    header = sample.pop(0).cells if sample and _is_header(sample[0]) else None
    if not sample:
        return
    total = len(header or sample[0].cells)
    kinds = [_kind([line.cell(column) for line in sample]) for column in range(total)]
    if header is None:
        header = ["name", *(f"{kind}{column}" for column, kind in enumerate(kinds[1:]))]
        if kinds[0] == "number" and re.search(r"[.,]\d", sample[0].cells[0]):
            raise sample[0].error("it holds only numbers. Put each name in a first column.")
    columns = choose_columns(str(path), header, kinds)
    width = len(_vector(sample[0], columns, total, None))
    check_size(str(path), 0, width)
    lines = chain(sample, lines)
    for size in part_sizes(limit):
        if not (part := list(islice(lines, size))):
            return
        for line in part:
            if not line.cell(columns.name):
                raise line.error("the name is empty.")
        key, count = columns.id, columns.count
        yield Embeddings(
            names=[line.cells[columns.name] for line in part],
            vectors=np.stack([_vector(line, columns, total, width) for line in part]),
            ids=None if key is None else [line.cell(key) for line in part],
            counts=None if count is None else np.array([line.count(count) for line in part]),
        )


def _filled(line: Line) -> int:
    return sum(map(bool, line.cells))


def _is_list(cell: str) -> bool:
    return bool(re.match(r"[\[({]\s*[-+.\d]|[-+.\de]+(?:[ ,;]+[-+.\de]+){2,}$", cell))


def _kind(cells: list[str]) -> Kind:
    filled = [cell for cell in cells if cell]
    if sum(map(is_number, filled)) * 2 > len(filled):
        return "number"
    return "list" if sum(map(_is_list, filled)) * 2 > len(filled) else "text"


def _is_header(line: Line) -> bool:
    if _is_list(line.cells[0]):
        return False
    numbers = [cell for cell in line.cells[1:] if is_number(cell) or _is_list(cell)]
    # pandas names unnamed columns 0, 1, 2, ...
    counted = [[str(n) for n in range(first, first + len(numbers))] for first in (0, 1)]
    if len(numbers) > 1 and numbers in counted:
        return line.cells[0].lower() in ("", "name", "word", "id", "key") or len(numbers) > 3
    return not numbers


def _vector(line: Line, columns: Columns, total: int, width: int | None) -> Floats:
    if len(line.cells) > total:
        raise line.error(f"it has {len(line.cells)} cells, not {total}. Is a name left unquoted?")
    if columns.listed:
        fields = re.split(r"[\s,;]+", line.cell(columns.vector[0]).strip("[](){} "))
    else:
        cells = line.cells + [""] * (total - len(line.cells))
        fields = [cells[column].replace(",", ".") for column in columns.vector]
    try:
        with np.errstate(over="ignore"):
            vector = np.array(fields, np.float32)
    except ValueError:
        wrong = next((field for field in fields if not is_number(field)), "")
        cause = f"{wrong[:40]!r} is not a number" if wrong else "a number is missing"
        raise line.error(f"{cause} in the vector.") from None
    if width not in (None, len(vector)):
        raise line.error(f"its vector has {len(vector)} numbers, not {width}.")
    if not np.isfinite(vector).all():
        raise line.error("its vector holds nan or inf.")
    return vector

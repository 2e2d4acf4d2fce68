"""Plain lists of terms, and counts by name."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.embeddings import Embeddings, some
from arborvec.loader.readers.columns import COUNT_COLUMNS, ID_COLUMNS, NAME_COLUMNS
from arborvec.loader.readers.files import open_text, suffix
from arborvec.loader.readers.table import Line, column_named, is_number, read_lines
from arborvec.output import log
from arborvec.settings import PathLike

TermList = PathLike | Iterable[str]


def bare_terms(names: list[str]) -> Embeddings:
    """Terms that have no vectors yet."""
    return Embeddings(names, np.zeros((len(names), 0), np.float32))


def read_terms(path: PathLike, spaces: bool = False) -> Iterator[Embeddings]:
    """One term a line, with or without a count beside it, or a table with a header."""
    lines = list(read_lines(path, spaces=spaces, comments=False))
    if not lines:
        return
    first = lines[0].cells
    name, key = column_named(first, NAME_COLUMNS), column_named(first, ID_COLUMNS)
    count = column_named(first, COUNT_COLUMNS)
    is_table = suffix(path) in (".csv", ".tsv")
    if len(first) > 1 and (name, key, count) != (None, None, None) and not is_number(first[-1]):
        lines = lines[1:]
        if name is None:
            name, key = (int(count == 0), None) if key is None else (key, None)
    elif sum(len(line.cells) > 1 and _looks_counted(line.cells[-1]) for line in lines) * 2 > len(
        lines
    ):
        lines = lines[not _looks_counted(first[-1]) and len(first) > 1 :]
        lines = [_name_and_count(line) for line in lines]
        name, key, count = 0, None, 1
    elif is_table and all(len(line.cells) == 1 for line in lines):
        lines, name, key, count = lines[name is not None :], 0, None, None
    elif is_table:
        raise InputError(f"{path} has several columns. Give the terms' column the header 'name'.")
    else:
        # A comma in a plain list belongs to its term.
        with open_text(path) as stream:
            yield bare_terms([term for line in stream if (term := line.strip(" \t\n"))])
        return
    yield replace(
        bare_terms([line.cell(name) for line in lines]),
        ids=None if key is None else [line.cell(key) for line in lines],
        counts=None if count is None else np.array([line.count(count) for line in lines]),
    )


def _looks_counted(cell: str) -> bool:
    return is_number(cell) or is_number("".join(cell.replace(",", "").replace(".", "").split()))


def _name_and_count(line: Line) -> Line:
    if len(line.cells) == 1:
        return line
    return replace(line, cells=[" ".join(line.cells[:-1]), line.cells[-1]])


def with_counts(embeddings: Embeddings, counts: PathLike | Mapping[str, float]) -> Embeddings:
    """Counts from a mapping or a two-column file, found by key or else by name."""
    if not isinstance(counts, Mapping):
        table = next(read_terms(counts, spaces=True), None)
        if table is None or table.counts is None:
            raise InputError(f"{counts} has no counts. Each line needs a name, then a number.")
        counts = dict(zip(table.keys[::-1], table.counts[::-1].tolist(), strict=True))
    entities = zip(embeddings.keys, embeddings.names, strict=True)
    found = [counts.get(key, counts.get(name)) for key, name in entities]
    missing = [name for name, count in zip(embeddings.names, found, strict=True) if count is None]
    if len(missing) == len(found):
        raise InputError(f"The counts name none of the entities, which start: {some(missing)}.")
    if missing:
        log.warning("%d entities have no count, and get 0: %s.", len(missing), some(missing))
    return replace(embeddings, counts=np.array([count or 0 for count in found], np.float64))


def terms_from(source: TermList | None) -> list[str]:
    if isinstance(source, str | Path):
        return [name for part in read_terms(source) for name in part.names]
    return list(source or ())  # type: ignore[arg-type]

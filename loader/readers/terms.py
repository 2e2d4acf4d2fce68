"""Plain lists of terms, names for a matrix's rows, and counts by name."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.core.terms import Terms
from arborvec.loader.readers.delimited import unquoted
from arborvec.loader.readers.entities import open_entities, read_entities
from arborvec.loader.readers.files import is_path
from arborvec.loader.readers.formats import identify
from arborvec.loader.readers.frames import is_frame
from arborvec.loader.readers.headings import ENDING, columns_of, header_score
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.table import cell_text, parse_count
from arborvec.output import counted, log, some
from arborvec.settings import PathLike

TermList = PathLike | Iterable[str]
Counts = PathLike | Mapping[str, float]


def read_terms(
    source: Any, spaces: bool = False, columns: ColumnChoice = ANY_COLUMNS
) -> Iterator[Terms]:
    """One term a line, with or without a count beside it, or a table with a header."""
    opened = open_entities(source, columns, spaces=spaces)
    return read_entities(opened, columns, None, vectors=False, unique=False)


def terms_from(source: TermList | None, columns: ColumnChoice = ANY_COLUMNS) -> list[str]:
    if is_path(source) or is_frame(source):
        return [name for part in read_terms(source, columns=columns) for name in part.names]
    return [] if source is None else list(map(cell_text, source))  # type: ignore[arg-type]


def read_names(source: Names, columns: ColumnChoice) -> list[str]:
    """One name a row of a matrix, so no line may pass for a comment or a title."""
    file = identify(source, columns) if is_path(source) and not columns.column_flags() else None
    if file and file.format in ("text", "csv", "tsv"):
        with file.lines() as stream:
            lines = [name for line in stream if (name := line.strip(" \t\n"))]
        cells = lines[0].replace("\t", ",").replace(";", ",").split(",") if lines else []
        is_table = bool(columns_of(cells, "name", below=ENDING)) or cells == ["", "0"]
        if len(cells) < 2 or not (is_table or header_score(cells)[1] > 1):
            is_quoted = file.format != "text" or all(line[0] == '"' for line in lines)
            return list(map(unquoted, lines)) if is_quoted else lines
    return terms_from(source, columns)


def with_counts(embeddings: Terms, counts: Counts, columns: ColumnChoice = ANY_COLUMNS) -> Terms:
    """Counts from a mapping, a Series or a table, found by key or else by name."""
    table = _count_table(counts, columns)
    entities = zip(embeddings.keys, embeddings.names, strict=True)
    found = [table.get(key, table.get(name)) for key, name in entities]
    missing = [name for name, count in zip(embeddings.names, found, strict=True) if count is None]
    if len(missing) == len(found):
        raise InputError(f"The counts name none of the entities, which start: {some(missing)}.")
    if missing:
        log.warning(
            "%s 0: %s.",
            counted(
                len(missing), "entity has no count, and gets", "entities have no count, and get"
            ),
            some(missing),
        )
    return replace(embeddings, counts=np.array([count or 0 for count in found], np.float64))


def _count_table(counts: Any, columns: ColumnChoice) -> dict[str, float]:
    table: dict[str, float] = {}
    if is_path(counts) or is_frame(counts):
        for part in read_terms(counts, True, replace(columns, vector=None).among_files()):
            if part.counts is None:
                source = counts if is_path(counts) else "The table"
                raise InputError(
                    f"{source} has no counts. Give each line a name and then a number, or "
                    "choose --count-column."
                )
            for keys in (part.keys, part.names):
                for key, count in zip(keys, part.counts.tolist(), strict=True):
                    table.setdefault(key, count)
        return table
    if not hasattr(counts, "items"):
        raise InputError("counts must be a file, or a dict from names to numbers.")
    for name, count in counts.items():
        try:
            table[cell_text(name)] = parse_count(cell_text(count), ",")
        except ValueError as error:
            raise InputError(f"For {name!r}, {error}") from None
    return table

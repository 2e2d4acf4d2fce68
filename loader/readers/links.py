"""Edge lists: SNAP's, Wikispeedia's and plain tables."""

import re
from array import array
from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.build.link_graph import LinkGraph
from arborvec.loader.core.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.core.terms import check_names, check_size
from arborvec.loader.readers.account import without_columns
from arborvec.loader.readers.grid import Grid
from arborvec.loader.readers.headings import ENDING, column_named, columns_of
from arborvec.loader.readers.table import is_number
from arborvec.loader.readers.tables import open_table
from arborvec.loader.readers.terms import read_terms
from arborvec.output import counted, log
from arborvec.settings import PathLike

_ENDINGS = ("", "_id", "id", "_node", "_page", "nodeid", "_title")
_SOURCES = [name + end for name in ("source", "from", "src", "start") for end in _ENDINGS]
_TARGETS = [
    name + end for name in ("target", "to", "dst", "destination", "end") for end in _ENDINGS
]


def title_of(text: str) -> str:
    """A title as Wikipedia shows it. One that has spaces is not encoded, and stays as it is."""
    if " " in text:
        return text
    try:
        return unquote(text, errors="strict").replace("_", " ").strip() or text
    except UnicodeDecodeError:
        return text


def read_links(
    path: PathLike, names: PathLike | None = None, choice: ColumnChoice = ANY_COLUMNS
) -> LinkGraph:
    """Pages are the ends of the links, in the order that they first appear."""
    choice = choice.among_files() if names else choice
    opened = open_table(path, choice, _find_header, spaces=True)
    source, target = _ends(opened.header) or (0, 1)
    ends_at = [
        repr(opened.header[at]) if opened.header[1:] else f"column {at + 1}"
        for at in (source, target)
    ]
    without_columns(str(path), opened.format, f"links from {' to '.join(ends_at)}", choice)
    places: dict[str, int] = {}
    ends = array("q")
    for table in opened.parts():
        thirds = table.texts(None if opened.header else 2)
        rows = zip(table.texts(source), table.texts(target), thirds, strict=True)
        for row, (start, end, third) in enumerate(rows):
            start, end = start.strip(" \t"), end.strip(" \t")
            if not (start and end):
                raise table.error(row, "a link needs a source and a target.")
            if third.strip() and not _is_weight(third):
                raise table.error(
                    row,
                    "the third column is not a weight. Separate names that hold spaces by tabs, "
                    "or add the header source,target.",
                )
            ends.append(places.setdefault(start, len(places)))
            ends.append(places.setdefault(end, len(places)))
    if not places:
        raise InputError(f"{path} has no links.")
    check_size(str(path), len(places), 0)
    links = np.frombuffer(ends, np.int64).reshape(-1, 2)
    loops = links[:, 0] == links[:, 1]
    codes = np.unique(links[~loops] @ np.array([len(places), 1]))
    if not len(codes):
        raise InputError(f"{path} has no links between different pages.")
    if len(codes) < len(links):
        repeats = len(links) - loops.sum() - len(codes)
        log.warning(
            "%s: dropped %s and %s.",
            path,
            counted(loops.sum(), "self-loop"),
            counted(repeats, "repeated link"),
        )
    ids, named = list(places), _read_names(names, choice) if names else {}
    if names and (unnamed := sum(key not in named for key in ids)):
        if unnamed == len(ids):
            raise InputError(f"{names} names none of the ids in {path}, such as {ids[0]!r}.")
        log.warning("%s has no name for %d pages, which keep their id.", names, unnamed)
    titles = [title_of(named.get(key) or key) for key in ids]
    check_names(str(path), ids + titles)
    return LinkGraph(ids, titles, np.stack(np.divmod(codes, len(places)), axis=1))


def _is_weight(cell: str) -> bool:
    # networkx writes a dict of attributes there.
    return is_number(cell) or bool(re.match(r"\{|\d{4}-\d\d-\d\d", cell))


def _ends(header: list[str]) -> tuple[int, int] | None:
    source, target = column_named(header, *_SOURCES), column_named(header, *_TARGETS)
    return None if source is None or target is None else (source, target)


def _find_header(grid: Grid) -> None:
    widest = 0
    for place, row in enumerate(grid.sample[:20]):
        if row.filled > widest and _ends(row.cells):
            grid.start_at(place, is_header=True)
            return
        widest = max(widest, row.filled)
    grid.skip_titles()


def _read_names(path: PathLike, choice: ColumnChoice) -> dict[str, str]:
    grid = open_table(path, replace(choice, input_format=None), lambda grid: None)
    if not isinstance(grid, Grid):
        return {
            k: n for part in read_terms(path) for k, n in zip(part.keys, part.names, strict=True)
        }
    # SNAP's name files put one space between the id and a name that has spaces and commas.
    if grid.lines and all(re.match(r"\d+ +[^\s,;]", line) for line in grid.sample_lines):
        return dict(line.strip().partition(" ")[::2] for _, line in grid.lines)
    grid.skip_titles()
    first = grid.sample[0].cells if grid.sample else []
    key, name = (next(iter(columns_of(first, r, below=ENDING)), None) for r in ("key", "name"))
    if key is None or name is None:
        key, name = 0, 1
    else:
        grid.start_at(0, is_header=True)
    return {row.cell(key).strip(" \t"): row.cell(name).strip(" \t") for row in grid.rows}

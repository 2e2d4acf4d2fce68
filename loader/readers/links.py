"""Edge lists: SNAP's, Wikispeedia's and plain tables."""

import re
from array import array
from itertools import chain
from urllib.parse import unquote

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.embeddings import check_names, check_size
from arborvec.loader.links import LinkGraph
from arborvec.loader.readers.columns import ID_COLUMNS, NAME_COLUMNS
from arborvec.loader.readers.files import open_text
from arborvec.loader.readers.table import Line, column_named, is_number, read_lines
from arborvec.output import log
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


def read_links(path: PathLike, names: PathLike | None = None) -> LinkGraph:
    """Pages are the ends of the links, in the order that they first appear."""
    lines = read_lines(path, spaces=True)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{path} has no links.")
    source, target = column_named(first.cells, _SOURCES), column_named(first.cells, _TARGETS)
    has_header = source is not None and target is not None
    if source is None or target is None:
        source, target, lines = 0, 1, chain([first], lines)
    places: dict[str, int] = {}
    ends = array("q")
    for line in lines:
        if not (line.cell(source) and line.cell(target)):
            raise line.error("a link needs a source and a target.")
        if not has_header and len(line.cells) > 2 and not _is_weight(line.cells[2]):
            raise line.error(
                "the third column is not a weight. Separate names that hold spaces by tabs, "
                "or add the header source,target."
            )
        ends.extend(places.setdefault(line.cells[end], len(places)) for end in (source, target))
    check_size(str(path), len(places), 0)
    links = np.frombuffer(ends, np.int64).reshape(-1, 2)
    loops = links[:, 0] == links[:, 1]
    codes = np.unique(links[~loops] @ np.array([len(places), 1]))
    if not len(codes):
        raise InputError(f"{path} has no links between different pages.")
    if len(codes) < len(links):
        repeats = len(links) - loops.sum() - len(codes)
        log.warning("%s: dropped %d self-loops and %d repeated links.", path, loops.sum(), repeats)
    ids, named = list(places), _read_names(names) if names else {}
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


def _read_names(path: PathLike) -> dict[str, str]:
    lines: list[Line] = list(read_lines(path))
    if not lines:
        return {}
    key, name = column_named(lines[0].cells, ID_COLUMNS), column_named(lines[0].cells, NAME_COLUMNS)
    if key is not None and name is not None:
        return {line.cell(key): line.cell(name) for line in lines[1:]}
    # SNAP's name files put one space between the id and a name that has spaces and commas.
    if all(re.match(r"\d+ \S", line.cells[0]) for line in lines):
        with open_text(path) as stream:
            return dict(line.strip().partition(" ")[::2] for line in stream)
    return {line.cells[0]: line.cell(1) for line in lines}

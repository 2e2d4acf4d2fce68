"""What an exported row was taken from, so that an import can tell an edit from a stale cell."""

import json
import re
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

from arborvec.loader.core import views
from arborvec.loader.core.hierarchy import Hierarchy

# A workbook keeps only the end of a very long path.
_PATH_END = 1000


class Cells(NamedTuple):
    """The cells of a row that a person may edit. An origin has a digest of each."""

    parent: str
    name: str
    pinned: bool
    categories: bool
    definitions: str | None
    aliases: tuple[str, ...]
    also_under: tuple[str, ...]
    # The filled cells of the user's own columns and of the labels, by heading.
    columns: tuple[tuple[str, str], ...] = ()


class Export(NamedTuple):
    """What all the rows of one export share."""

    # The time of the tree's latest change, in milliseconds, and the number of rows.
    time: int = 0
    rows: int = 0
    # The digest of the key of a subtree's top, and the levels below that. Empty and 0 for all.
    top: str = ""
    levels: int = 0
    # Format 2 had only this: an entity of a higher rank was added since.
    last_rank: int | None = None


class Origin(NamedTuple):
    export: Export
    # In the order of `_PLACES`. A tree with no own columns lacks the last, and format 2 had six.
    digests: list[str]

    def of(self, field: str) -> str | None:
        """The digest of a field of `Cells`, or of "path"."""
        place = _PLACES[field]
        return self.digests[place] if place < len(self.digests) else None


_PLACES = {field: place for place, field in enumerate((*Cells._fields[:-1], "path", "columns"))}


def _columns_of(tree: Hierarchy) -> tuple[list[Any], ...]:
    flags = tree.pinned.tolist(), tree.categories.tolist()
    further = [tuple(sorted(keys)) if keys else () for keys in tree.also_under]
    return tree.parent_keys, tree.names, *flags, tree.definitions, tree.aliases, further


def _own_cells(tree: Hierarchy) -> list[tuple[tuple[str, str], ...]]:
    if not any(tree.details):
        return [()] * len(tree)
    return [tuple(sorted(cell for cell in cells.items() if cell[1])) for cells in tree.own_cells]


def cells_of(tree: Hierarchy, *, with_own: bool = False) -> Iterator[Cells]:
    return map(Cells, *_columns_of(tree), *[_own_cells(tree)] if with_own else ())


def digest(value: Any) -> str:
    if not value or value is True:
        return "1" if value else ""
    text = value if isinstance(value, str) else json.dumps(value)
    return f"{zlib.crc32(text.encode()):x}"


def path_digest(path: str) -> str:
    return f"{zlib.crc32(path[-_PATH_END:].strip().encode()):x}"


def origins_of(
    name: str, time: int, part: Hierarchy, top: str | None, levels: int | None
) -> list[str]:
    """The `origin` cells of the `part` of the tree `name` that is exported."""
    # The letter is the cell's version, and keeps a spreadsheet from reading a number.
    start = f"p{digest(name)}.{time:x}-{len(part):x}-{digest(top)}-{levels or 0:x}"
    keys = list(map(digest, part.keys))
    parents = map([*keys, ""].__getitem__, part.parents.tolist())
    names = keys if part.names == part.keys else map(digest, part.names)
    # Most of these columns are blank in most rows.
    *others, own = (
        [digest(value) if value else "" for value in column]
        for column in (*_columns_of(part)[2:], _own_cells(part))
    )
    paths = map(path_digest, views.paths(part))
    columns = (repeat(start), keys, parents, names, *others, paths, *[own] * any(own))
    return list(map(".".join, zip(*columns, strict=False)))


def parse(cell: str, tree: str, key: str) -> Origin | None:
    """A row's origin. None if it was not exported from this tree under this key, as a copy is."""
    owner, *parts = cell.split(".")
    if len(parts) < 3 or parts[1] != digest(key):
        return None
    if not (export := _export(owner, parts[0], len(parts) - 2, tree)):
        return None
    return Origin(export, parts[2:])


@cache
def _export(owner: str, text: str, digests: int, tree: str) -> Export | None:
    version = owner[:1] if owner[1:] == digest(tree) else None
    if (version, digests) == ("o", 6) and re.fullmatch("[0-9]+", text):
        return Export(last_rank=int(text))
    found = re.fullmatch("([0-9a-f]+)-([0-9a-f]+)-([0-9a-f]*)-([0-9a-f]+)", text)
    if version == "p" and digests in (8, 9) and found:
        return Export(int(found[1], 16), int(found[2], 16), found[3], int(found[4], 16))
    return None

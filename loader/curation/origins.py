"""What an exported row was taken from, so that an import can tell an edit from a stale cell."""

import json
import re
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.store.records import Record


class Cells(NamedTuple):
    """The cells of a row that a person may edit."""

    parent: str
    name: str
    pinned: bool
    categories: bool
    definitions: str | None
    aliases: tuple[str, ...]


class Origin(NamedTuple):
    # An entity of a higher rank was added since.
    last_rank: int
    # One digest for each of `Cells`.
    digests: list[str]


def cells_of(tree: Hierarchy) -> Iterator[Cells]:
    parents = map([*tree.keys, ""].__getitem__, tree.parents.tolist())
    flags = tree.pinned.tolist(), tree.categories.tolist()
    return map(Cells, parents, tree.names, *flags, tree.definitions, tree.aliases)


def digest(value: Any) -> str:
    if not value or value is True:
        return "1" if value else ""
    text = value if isinstance(value, str) else json.dumps(value)
    return f"{zlib.crc32(text.encode()):x}"


def origins_of(record: Record, tree: Hierarchy, top: str | None, *, is_part: bool) -> list[str]:
    """A file of a part says nothing of the entities that it lacks, or of its `top`'s parent."""
    last_rank = 0 if is_part else record["last_rank"] or record["entities"]
    # The letter in front keeps a spreadsheet from reading a number.
    start = f"o{digest(record.name)}.{last_rank}"
    return [
        ".".join(
            [start, digest(key), *map(digest, cells._replace(parent="") if key == top else cells)]
        )
        for key, cells in zip(tree.keys, cells_of(tree), strict=True)
    ]


def parse(cell: str, tree: str, key: str) -> Origin | None:
    """None for a row that was not exported from this tree under this key, such as a copied one."""
    parts = cell.split(".")
    if len(parts) != 3 + len(Cells._fields) or not re.fullmatch("[0-9]+", parts[1]):
        return None
    return (
        Origin(int(parts[1]), parts[3:])
        if (parts[0], parts[2]) == (f"o{digest(tree)}", digest(key))
        else None
    )

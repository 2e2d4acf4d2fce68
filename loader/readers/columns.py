"""Which columns of a table are the name, the id, the count and the vector."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from arborvec.errors import InputError
from arborvec.loader.readers.table import column_named, heading
from arborvec.output import log

Kind = Literal["text", "number", "list"]

NAME_COLUMNS = ("name", "names", "title", "word", "term", "label", "tag", "text", "token", "entity")
ID_COLUMNS = ("key", "id", "sku")
COUNT_COLUMNS = ("power", "count", "counts", "frequency", "freq")
_VECTOR_COLUMNS = ("vector", "vectors", "embedding", "embeddings")


@dataclass(frozen=True)
class Columns:
    name: int
    id: int | None
    count: int | None
    # One column of lists, or one column a dimension.
    vector: list[int]
    listed: bool


def choose_columns(source: str, header: Sequence[str], kinds: Sequence[Kind]) -> Columns:
    key, count = column_named(header, ID_COLUMNS), column_named(header, COUNT_COLUMNS)
    name = column_named(header, NAME_COLUMNS)
    if name is None:
        texts = [c for c, kind in enumerate(kinds) if kind == "text" and c not in (key, count)]
        name = next(iter(texts), key or 0)
    key = None if key == name else key
    free = [column for column in range(len(header)) if column not in (name, key, count)]
    if lists := [column for column in free if kinds[column] == "list"]:
        named = column_named(header, _VECTOR_COLUMNS)
        if named not in lists and len(lists) > 1:
            raise InputError(f"{source} has several list columns. Name the right one 'vector'.")
        return Columns(name, key, count, [named if named in lists else lists[0]], listed=True)
    families = defaultdict(list)
    for column in free:
        if numbered := re.fullmatch(r"(.*?)(\d+)", heading(header[column])):
            families[numbered[1]].append((int(numbered[2]), column))
    # Beside dim_0, dim_1, ..., a price or a row number is no dimension.
    largest: list[tuple[int, int]] = max(families.values(), key=len, default=[])
    vector = [column for _, column in sorted(largest)]
    if len(vector) < 2:
        vector = [column for column in free if kinds[column] == "number" and header[column]]
        if not vector:
            raise InputError(
                f"{source} has no column of numbers or of lists. For plain terms, add --encoder."
            )
        log.info("%s: the vector is %s.", source, ", ".join(header[c] for c in vector[:8]))
    return Columns(name, key, count, vector, listed=False)

"""An exported tree, read back after it was edited in a spreadsheet."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.arrays import NOBODY, ROOT, Flags, Floats, Ints
from arborvec.loader.embeddings import check_names, check_size, some
from arborvec.loader.readers.table import Line, column_named, from_text, is_number, read_lines
from arborvec.loader.tree import shape
from arborvec.loader.tree.hierarchy import no_single_entity
from arborvec.output import log
from arborvec.settings import PathLike, check_format

_COLUMNS = ("name", "parent", "key", "parent_key", "power", "distance", "pinned", "format")


@dataclass(frozen=True)
class TreeTable:
    keys: list[str]
    names: list[str]
    parents: Ints
    power: Floats
    distance: Floats
    pinned: Flags

    def sorted_by(self, ranks: list[int]) -> "TreeTable":
        order = np.argsort(ranks, kind="stable")
        new_rows = np.append(np.argsort(order), ROOT)
        return TreeTable(
            [self.keys[row] for row in order],
            [self.names[row] for row in order],
            new_rows[self.parents[order]],
            self.power[order],
            self.distance[order],
            self.pinned[order],
        )


def read_tree_table(path: PathLike, stored: Mapping[str, tuple[str, str]]) -> TreeTable:
    """`stored` has each key's parent key and name before the edit, to tell what was edited."""
    lines = list(read_lines(path, comments=False))
    top = next((n for n, line in enumerate(lines[:20]) if _is_header(line)), None)
    if top is None or top == len(lines) - 1:
        raise InputError(f"{path} needs the columns name and parent, and rows under them.")
    columns = {name: column_named(lines[top].cells, [name]) for name in _COLUMNS}
    lines = lines[top + 1 :]
    cells = {name: [from_text(line.cell(at)) for line in lines] for name, at in columns.items()}
    check_format(
        str(path), max((int(cell) for cell in cells["format"] if cell.isdigit()), default=1)
    )
    names = cells["name"]
    keys = [key or name for key, name in zip(cells["key"], names, strict=True)]
    check_size(str(path), len(keys), 0)
    by_key, by_name = {"": ROOT}, {"": [ROOT]}
    for row, (line, key, name) in enumerate(zip(lines, keys, names, strict=True)):
        if not name or by_key.setdefault(key, row) != row:
            raise line.error(f"the key {key!r} is there twice." if name else "the name is empty.")
        by_name.setdefault(name, []).append(row)
    check_names(str(path), keys + names)
    guessed = []

    def parent_of(row: int) -> int:
        name, key = cells["parent"][row], cells["parent_key"][row]
        keyed = by_key.get(key) if columns["parent_key"] is not None else None
        named = by_name.get(name) or ([by_key[name]] if name in by_key else [])
        if keyed is not None and keyed in named:
            return keyed
        before = stored[keys[row]][0] if keys[row] in stored else None
        parent_was_renamed = not named and stored.get(key, ("", None))[1] == name
        only_key_was_edited = before not in (None, key) and by_key.get(str(before), NOBODY) in named
        if keyed is not None and (parent_was_renamed or only_key_was_edited):
            return keyed
        if len(named) != 1:
            raise lines[row].error(str(no_single_entity(name, [keys[each] for each in named])))
        if key and key != before:
            guessed.append(names[row])
        return named[0]

    parents = np.array([parent_of(row) for row in range(len(keys))])
    if guessed:
        log.warning("parent and parent_key disagree for %s. The parent column won.", some(guessed))
    _refuse_cycles(path, parents, names)
    power = columns["power"]
    return TreeTable(
        keys,
        names,
        parents,
        np.array([0 if power is None else _power(line, power) for line in lines], np.float64),
        np.array(
            [float(c.replace(",", ".")) if is_number(c) else np.nan for c in cells["distance"]]
        ),
        np.array([cell.lower() in ("true", "1", "yes") for cell in cells["pinned"]]),
    )


def _power(line: Line, column: int) -> float:
    power = line.count(column)
    if not 0 <= power < np.inf:
        raise line.error("the power must be finite and not negative.")
    return power


def _is_header(line: Line) -> bool:
    return all(column_named(line.cells, [name]) is not None for name in ("name", "parent"))


def _refuse_cycles(path: PathLike, parents: Ints, names: list[str]) -> None:
    stuck = np.flatnonzero(shape.depths(parents) < 0)
    if len(stuck):
        path_up, row = {}, int(stuck[0])
        while row not in path_up:
            path_up[row], row = names[row], int(parents[row])
        cycle = list(path_up.values())[list(path_up).index(row) :]
        raise InputError(
            f"{path} has a cycle through {some(cycle, 10)}. Change one of their parents."
        )

"""Tables whose rows spell out their path, in one cell or in one column a level."""

import re
from collections.abc import Sequence

from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.readers.headings import column_named
from arborvec.loader.readers.layouts import Layout
from arborvec.loader.readers.outline import Outline
from arborvec.loader.readers.paths import Step, add_paths, path_mark, split_path, with_key
from arborvec.loader.readers.table import Table
from arborvec.output import log


def read_path_rows(outline: Outline, table: Table, layout: Layout) -> None:
    names, keys = table.texts(layout.name), table.texts(layout.key)
    if layout.path is None or (layout.levels and not any(table.texts(layout.path))):
        paths = _level_paths(table, layout.levels, layout.level_keys)
    else:
        cells = table.texts(layout.path)
        is_sure = column_named(table.header, ["category", "product_type"]) != layout.path
        mark = path_mark(cells, is_sure=is_sure) or PATH_MARK
        paths = _paths_of_keys(cells, keys, names) or [split_path(cell, mark) for cell in cells]
    # A path ends in its row's own name, or else it is the category that the row is filed under.
    own = sum(
        bool(path) and path[-1][0] == name.strip() for path, name in zip(paths, names, strict=True)
    )
    has_items = not outline.format and own * 2 < sum(map(bool, names))
    if has_items:
        paths = [
            [*path, (name, "")] if name else path for path, name in zip(paths, names, strict=True)
        ]
        outline.given.add("categories")
    elif nameless := sum(not path and not name for path, name in zip(paths, names, strict=True)):
        log.warning("%s: left out %d rows that have no name.", table.source, nameless)
    rows = [row for row, path in enumerate(paths) if path or names[row] or has_items]
    keyed = [with_key(paths[row] or [(names[row], "")], keys[row].strip()) for row in rows]
    ends = add_paths(outline, keyed, lambda place, cause: table.error(rows[place], cause))
    for node in outline.nodes:
        if node.row >= 0:
            node.row = rows[node.row]
            node.name = names[node.row] or node.name
            node.is_item = has_items and bool(names[node.row])
    for node in outline.nodes:
        for parent in node.parents:
            outline.nodes[parent].is_item = False
    if has_items and len(set(ends)) < len(ends):
        log.warning("%s: %d rows repeat an earlier one.", table.source, len(ends) - len(set(ends)))


def _level_paths(table: Table, levels: list[int], keys: Sequence[int | None]) -> list[list[Step]]:
    """Empty cells at a row's start stand for those above them."""
    paths: list[list[Step]] = []
    above: list[Step] = []
    names = zip(*map(table.texts, levels), strict=True)
    ids = zip(*map(table.texts, keys or [None] * len(levels)), strict=True)
    for row, cells in enumerate(zip(names, ids, strict=True)):
        steps = [(name.strip(), key.strip()) for name, key in zip(*cells, strict=True)]
        first = next((level for level, (name, _) in enumerate(steps) if name), None)
        if first is not None:
            if first and not any(name for name, _ in above[:first]):
                raise table.error(row, f"{steps[first][0]!r} has no level above it. Fill one in.")
            above = above[:first] + steps[first:]
        paths.append([] if first is None else [step for step in above if step[0]])
    return paths


def _paths_of_keys(cells: list[str], keys: list[str], names: list[str]) -> list[list[Step]]:
    """Databases store `1/2/3`, with or without the row's own id. Empty for other paths."""
    named = dict(zip(keys, names, strict=True))
    if not all(keys) or not all(names) or keys == names:
        return []
    paths = []
    for cell, key in zip(cells, keys, strict=True):
        steps = [step for step in re.split(r"[/.,>|\s]+", cell) if step and step != key]
        if not named.keys() >= set(steps):
            return []
        paths.append([(named[step], step) for step in (*steps, key)])
    return paths

"""Tables whose rows spell out their path, in one cell or in one column a level."""

import re
from collections import defaultdict
from itertools import chain

from arborvec.loader.core.arrays import NOBODY, ROOT
from arborvec.loader.readers.account import undefined_parents
from arborvec.loader.readers.headings import columns_of
from arborvec.loader.readers.layout import Layout, names_in, translations
from arborvec.loader.readers.outline import Outline
from arborvec.loader.readers.paths import Step, add_paths, split_cell, with_key
from arborvec.loader.readers.table import Table
from arborvec.output import counted, log


def read_path_rows(outline: Outline, table: Table, layout: Layout) -> None:
    names = names_in(table, layout, layout.name)
    keys = [key.strip() for key in table.texts(layout.key)]
    further: list[list[list[Step]]] = []
    if layout.path is None:
        paths = _level_paths(table, layout)
    elif not (paths := _paths_of_keys(table.texts(layout.path), keys, names)):
        assert layout.separator
        cells = table.texts(layout.path)
        found = {c: split_cell(c, layout.separator, layout.has_several_paths) for c in set(cells)}
        paths, further = [found[cell][0] for cell in cells], [found[cell][1:] for cell in cells]
    # A path ends in its row's own name, or else the row is filed under it.
    own = sum(bool(p) and p[-1][0] == name.strip() for p, name in zip(paths, names, strict=True))
    is_coded = bool(layout.levels) and layout.levels == layout.level_keys
    is_filed = not (outline.format or is_coded) and own * 2 < sum(map(bool, names))
    # Where the paths lead through other rows, all are categories.
    steps = {name for path in paths for name, _ in path} if is_filed else set()
    if is_filed:
        outline.given.add("categories")
    if is_filed and len(steps.intersection(names)) * 2 <= len(steps):
        several = [[path, *(further[row] if further else ())] for row, path in enumerate(paths)]
        _add_items(outline, table, several, names, keys)
    else:
        if is_filed:
            paths = [[*p, (name, "")] if name else p for p, name in zip(paths, names, strict=True)]
        _add_categories(outline, table, paths, names, keys)
        for path in chain.from_iterable(further):
            outline.node_at([name for name, _ in path])
    for level in layout.levels if layout.labels else ():
        _translate(outline, translations(table, layout, level), paths)


def _translate(outline: Outline, cells: dict[str, list[str]], paths: list[list[Step]]) -> None:
    """Give each node of a level its names in all the languages that its `cells` have."""
    for row, path in enumerate(paths):
        names = {tag: text for tag, texts in cells.items() if (text := texts[row].strip())}
        own, node = next(iter(names.values()), None), ROOT
        for name, _ in path:
            node = outline.places.get((node, name), NOBODY)
            if name == own and node != NOBODY:
                outline.nodes[node].translations = names | (outline.nodes[node].translations or {})


def _add_categories(
    outline: Outline, table: Table, paths: list[list[Step]], names: list[str], keys: list[str]
) -> None:
    """Each row is the node at the end of its path."""
    rows = [row for row, path in enumerate(paths) if path or names[row]]
    if nameless := len(table) - len(rows):
        log.warning(
            "%s: left out %s no name.",
            table.source,
            counted(nameless, "row that has", "rows that have"),
        )
    keyed = [with_key(paths[row] or [(names[row], "")], keys[row]) for row in rows]
    add_paths(outline, keyed, lambda place, cause: table.error(rows[place], cause))
    for node in outline.nodes:
        if node.row >= 0:
            node.row = rows[node.row]
            node.name = names[node.row] or node.name


def _add_items(
    outline: Outline, table: Table, paths: list[list[list[Step]]], names: list[str], keys: list[str]
) -> None:
    """Each row goes under its categories, and a variation under its product."""
    filed = [(row, path) for row, several in enumerate(paths) for path in several if path]
    ends = add_paths(outline, (p for _, p in filed), lambda at, why: table.error(filed[at][0], why))
    homes = defaultdict(list)
    for (row, _), end in zip(filed, ends, strict=True):
        homes[row].append(end)
    nodes: dict[int, int] = {}
    for category in outline.nodes:
        category.row = -1
    for row, (name, key) in enumerate(zip(names, keys, strict=True)):
        if name or key or not homes[row]:
            nodes[row] = outline.add_row(row, name, key, tuple(homes[row][:1]))
            outline.nodes[nodes[row]].is_item = True
        else:
            # Such a row describes its category.
            outline.nodes[homes[row][0]].row = row
    if repeats := len(nodes) - len(set(nodes.values())):
        log.warning(
            "%s: %s an earlier one.", table.source, counted(repeats, "row repeats", "rows repeat")
        )
    above, missing = [cell.strip() for cell in table.texts(outline.layout.parent)], []
    # WooCommerce names a variation's product by its SKU, or as `id:12`.
    columns = [names, *map(table.texts, columns_of(table.header, "key")[::-1]), keys]
    products = {cells[row]: nodes[row] for cells in columns for row in nodes} if any(above) else {}
    for row, node in nodes.items():
        if (cell := above[row]) not in ("", "0"):
            product = products.get(cell, products.get(cell.removeprefix("id:")))
            missing += [cell] * (product is None)
            homes[row] = homes[row] if product is None else [product]
        for home in homes[row]:
            outline.link(node, home)
    undefined_parents(table.source, missing, "Those edges are left out.")


def _level_paths(table: Table, layout: Layout) -> list[list[Step]]:
    """Empty cells at a row's start stand for those above them."""
    paths: list[list[Step]] = []
    above: list[Step] = []
    is_coded = layout.levels == layout.level_keys
    names = zip(*(names_in(table, layout, at) for at in layout.levels), strict=True)
    ids = zip(*map(table.texts, layout.level_keys or [None] * len(layout.levels)), strict=True)
    for row, cells in enumerate(zip(names, ids, strict=True)):
        steps = [(name.strip(), key.strip()) for name, key in zip(*cells, strict=True)]
        first = next((level for level, (name, _) in enumerate(steps) if name), None)
        if first is not None:
            if first and not any(name for name, _ in above[:first]):
                raise table.error(row, f"{steps[first][0]!r} has no level above it. Fill one in.")
            above = above[:first] + steps[first:]
        path = [] if first is None else [step for step in above if step[0]]
        if layout.level_keys and not is_coded:
            # Some files fill the last levels by repeating the one above, with its code.
            path = [step for at, step in enumerate(path) if not step[1] or step not in path[:at]]
        paths.append(path)
    return _with_whole_keys(paths, is_coded=is_coded) if layout.level_keys else paths


def _with_whole_keys(paths: list[list[Step]], *, is_coded: bool) -> list[list[Step]]:
    """Codes that count anew under each parent are no keys until they are joined, as in 2.1."""
    meanings = {
        (key, tuple(path[:at]) if is_coded else name)
        for path in paths
        for at, (name, key) in enumerate(path)
        if key
    }
    depths = {(key, at, name) for path in paths for at, (name, key) in enumerate(path) if key}
    count = len({key for key, _ in meanings})
    # A few keys with two names are slips, unless they stand on different levels.
    if len(meanings) == count or (
        len(meanings) <= count * 1.1 and len({d[:2] for d in depths}) == count
    ):
        return paths
    return [
        [
            (name, key and ".".join(k for _, k in path[: at + 1]))
            for at, (name, key) in enumerate(path)
        ]
        for path in paths
    ]


def _paths_of_keys(cells: list[str], keys: list[str], names: list[str]) -> list[list[Step]]:
    """Databases store `1/2/3`, with or without the row's own id. Empty for other paths."""
    named = dict(zip(keys, names, strict=True))
    if not all(keys) or not all(names) or keys == names or not any(cells):
        return []
    paths = []
    for cell, key in zip(cells, keys, strict=True):
        steps = [step for step in re.split(r"[/.,>|\s]+", cell) if step and step != key]
        if not named.keys() >= set(steps):
            return []
        paths.append([(named[step], step) for step in (*steps, key)])
    return paths

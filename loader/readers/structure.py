"""Telling which shape a taxonomy or a list of pairs has, and reading it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, pairwise
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.options import ColumnChoice
from arborvec.loader.pairs import Pair
from arborvec.loader.readers import headings, pair_lists, paths
from arborvec.loader.readers.files import is_path, suffix
from arborvec.loader.readers.frames import Frame, is_frame
from arborvec.loader.readers.grid import Grid, Row
from arborvec.loader.readers.layouts import (
    TRUTH,
    Layout,
    find_tree_header,
    has_hierarchy,
    layout_of,
    no_hierarchy,
)
from arborvec.loader.readers.outline import Node, Outline, Stored
from arborvec.loader.readers.table import cell_text, is_number
from arborvec.loader.readers.tables import Opened, chosen_headings, open_table, start_of, whole
from arborvec.loader.readers.tree_tables import read_tree_table
from arborvec.loader.tree.hierarchy import Hierarchy
from arborvec.output import log

# Lists of pairs may have millions of rows, and so come as a stream.
Structure = Outline | Iterator[Pair]

_RDF_SUFFIXES = (
    ".ttl",
    ".rdf",
    ".owl",
    ".skos",
    ".rdfs",
    ".n3",
    ".nq",
    ".trig",
    ".trix",
    ".jsonld",
)
_RDF_START = re.compile(
    rb"(\xef\xbb\xbf)?(\s|#[^\n]*\n)*+(@prefix|@base|PREFIX\s|<\?xml|<rdf:RDF|<\w+:[^>\s]*>\s+<)"
    rb'|[^"]*"@(context|id|graph|type)"'
)


def source_name(source: Any) -> str:
    return str(source) if is_path(source) else "The DataFrame" if is_frame(source) else "The list"


def read_structure(source: Any, choice: ColumnChoice, lang: str, stored: Stored) -> Structure:
    if isinstance(source, Hierarchy):
        return _of_hierarchy(source)
    if not is_path(source) and not is_frame(source):
        return _of_objects(source, choice, stored)
    if is_path(source):
        start = start_of(source)
        if suffix(source) == ".nt" and b"/skos" not in start:
            from arborvec.loader.readers.rdf import read_triples

            return read_triples(source)
        if suffix(source) in _RDF_SUFFIXES or _RDF_START.match(start):
            from arborvec.loader.readers.skos import read_skos

            return read_skos(source, lang)
        if pair_lists.SEMEVAL.search(str(source)):
            terms = pair_lists.read_semeval(source).items()
            return (Pair(term, high) for term, highs in terms for high in highs)
    opened = open_table(source, choice, spaces=True)
    if isinstance(opened, Grid):
        if not opened.sample:
            return iter(())
        if opened.separator != " " or len(opened.sample[0].cells) < 4:
            find_tree_header(opened, chosen_headings(choice))
        if not opened.header:
            return _without_header(opened, stored)
    return _with_header(opened, choice, stored)


def _with_header(opened: Opened, choice: ColumnChoice, stored: Stored) -> Structure:
    header, parts = opened.header, opened.parts()
    if (first := next(parts, None)) is None:
        return iter(())
    tables = chain([first], parts)
    is_unnamed = not headings.header_score(header) and not has_hierarchy(header)
    if isinstance(opened, Frame) and is_unnamed and len(header) in (2, 3) and len(first) > 1:
        return pair_lists.table_pairs(tables, 0, 1, 2, has_tops=True)
    layout = layout_of(first, choice)
    is_bare = set(range(len(header))) <= layout.columns or layout.truth is not None
    if layout.is_edge_list and is_bare and layout.key is None and layout.parent_key is None:
        assert layout.name is not None and layout.parent is not None
        return pair_lists.table_pairs(
            tables, layout.name, layout.parent, layout.truth, has_tops=True
        )
    table = whole(tables)
    stamp = opened.format if isinstance(opened, Frame) else None
    return read_tree_table(table, layout_of(table, choice), stored, stamp)


def _without_header(grid: Grid, stored: Stored) -> Structure:
    if grid.lines and paths.is_path_list(grid):
        return paths.read_path_list(grid.source, grid.lines, grid.comments)
    if grid.lines and paths.is_indented(grid.sample_lines):
        return paths.read_indented(grid.source, grid.lines)
    if grid.sample[0].cell(2) in pair_lists.BLESS_RELATIONS and grid.sample[0].filled == 4:
        return pair_lists.bless_pairs(grid.rows)
    rows = grid.sample
    width = max(max(at for at, cell in enumerate(row.cells) if cell.strip()) for row in rows) + 1
    has_ids = all(re.fullmatch(r"\d[-.\d]*", row.cells[0].strip()) for row in rows[1:] or rows)
    marked = [row.cell(2).strip().lower() in TRUTH for row in rows]
    if width == 1:
        raise no_hierarchy(grid.source, [], has_codes=False)
    if layout := _layout_of_cells(rows, width, has_ids):
        log.info("%s has no header, and is read as %s.", grid.source, _described(layout))
        return read_tree_table(whole(grid.parts()), layout, stored, None)
    grid.skip_titles()
    lows, highs = ({row.cell(at) for row in rows} for at in (0, 1))
    # TExEval numbers its pairs. A table of codes, titles and definitions repeats nothing.
    repeats = len({row.cell(2) for row in rows}) < len(rows) or len(rows) < 10
    if has_ids and width == 3 and repeats and not (all(marked) or is_number(rows[-1].cell(2))):
        return pair_lists.table_pairs(grid.parts(), 1, 2, None, has_tops=False)
    titles = sum(not re.search(r"\d", high) for high in highs)
    if has_ids and titles * 2 > len(rows) > 1 and not all(marked):
        raise no_hierarchy(grid.source, [], has_codes=True)
    if len(lows) * 2 <= len(highs) == len(rows) > 3 and not any(marked):
        log.warning(
            "%s has no header, and its first column is read as the child, though it repeats. "
            "If it is the parent, add the header parent,child.",
            grid.source,
        )
    # Between blanks, a third word is more likely part of a term than a remark.
    truth = 2 if sum(marked) * 2 > len(rows) or grid.separator == " " else None
    if truth is None and width > 2 and not is_number(rows[-1].cell(2)):
        log.warning(
            "%s has no header, so its first two columns are read as child and parent. If each "
            "column is a level, add the header Level 1, Level 2 and so on.",
            grid.source,
        )
    return pair_lists.table_pairs(grid.parts(), 0, 1, truth, has_tops=False)


def _layout_of_cells(rows: list[Row], width: int, has_ids: bool) -> Layout | None:
    """Ids with parent ids, or one column a level, where the cells leave no doubt of it."""
    if has_ids and width == 3:
        ids = {row.cells[0] for row in rows}
        for name, parent in ((1, 2), (2, 1)):
            cells = [row.cell(parent) for row in rows if row.cell(parent) not in ("", "0", "-1")]
            is_named = sum(not is_number(row.cell(name)) for row in rows) * 2 > len(rows)
            if (
                is_named
                and len(rows) > len(cells) > 0
                and sum(c in ids for c in cells) * 2 > len(cells)
            ):
                return Layout(name, 0, None, parent)
    levels = list(range(has_ids, width))
    cells = [tuple(row.cell(at).strip() for at in levels) for row in rows]
    if len(levels) < 2 or any(is_number(c) or c.lower() in TRUTH for c in cells[-1] if c):
        return None
    is_indented = cells[0][0] and sum(not row[0] for row in cells) * 3 > len(cells)
    # Each row has one for its parent, or else each column tells more rows apart than the last.
    listed = {tuple(filter(None, row)) for row in cells}
    has_rows_above = sum(path[:-1] in listed for path in listed) * 2 >= len(listed)
    full = [row for row in cells if all(row[:3])]
    counts = [len({row[at] for row in full}) for at in range(min(3, len(levels)))]
    fans_out = len(counts) == 3 and counts[0] < counts[2] and counts[1] < len(full) * 0.9
    is_nested = all(a <= b for a, b in pairwise(counts)) and counts[1] == len({r[:2] for r in full})
    if is_indented or has_rows_above or (fans_out and is_nested):
        return Layout(None, 0 if has_ids else None, None, None, levels=levels)
    return None


def _described(layout: Layout) -> str:
    return "ids, names and parent ids" if layout.has_parents else "one column a level"


def _of_objects(source: Any, choice: ColumnChoice, stored: Stored) -> Structure:
    """(child, parent) rows, a mapping from child to parent, paths, or a dict for each row."""
    if not isinstance(source, Iterable):
        raise InputError(f"Cannot read a {type(source).__name__} as a taxonomy or as pairs.")
    rows = iter(source.items() if hasattr(source, "items") else source)
    if (first := next(rows, None)) is None:
        return iter(())
    if isinstance(first, Mapping):
        return _with_header(open_table([first, *rows], choice), choice, stored)
    if isinstance(first, str):
        lines = [first, *map(cell_text, rows)]
        if not paths.path_mark(lines, is_sure=False):
            raise InputError("The list holds neither (child, parent) pairs nor paths, as 'A > B'.")
        return paths.read_path_list("The list", enumerate(lines, 1), [])
    return map(_pair, chain([first], rows))


def _pair(row: Any) -> Pair:
    if isinstance(row, Pair):
        return row
    cells = [] if isinstance(row, str) or not isinstance(row, Iterable) else list(row)
    if any(isinstance(cell, Collection) and not isinstance(cell, str | bytes) for cell in cells):
        cells = []
    if len(cells) == 3 and (mark := cell_text(cells[2]).lower()) in ("true", "false"):
        return Pair(cell_text(cells[0]), cell_text(cells[1]), true=TRUTH[mark])
    if not 2 <= len(cells) <= len(Pair._fields) or any(isinstance(c, str) for c in cells[2:]):
        raise InputError(f"A pair is (child, parent), and {str(row)[:60]} is not.")
    return Pair(cell_text(cells[0]), cell_text(cells[1]), *cells[2:])


def _of_hierarchy(tree: Hierarchy) -> Outline:
    rows = {key: row for row, key in enumerate(tree.keys)}
    nodes = [
        Node(
            name,
            key,
            [up, *(rows[each] for each in also if each in rows)][up < 0 :],
            aliases=aliases,
        )
        for name, key, up, also, aliases in zip(
            tree.names, tree.keys, tree.parents.tolist(), tree.also_under, tree.aliases, strict=True
        )
    ]
    return Outline("The tree", nodes, format=1)

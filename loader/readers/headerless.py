"""Taxonomies and lists of pairs that have no header, told apart by their cells."""

import re
from collections.abc import Iterator
from itertools import pairwise

from arborvec.errors import InputError
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.pairs import Pair
from arborvec.loader.readers import pair_lists, paths
from arborvec.loader.readers.grid import Grid, Row
from arborvec.loader.readers.layouts import TRUTH, Layout, no_hierarchy
from arborvec.loader.readers.outline import Outline, Stored
from arborvec.loader.readers.table import is_number
from arborvec.loader.readers.tables import whole
from arborvec.loader.readers.tree_tables import read_tree_table
from arborvec.output import log

_CODE = re.compile(r"\d[-.\d]*")


def read_headerless(grid: Grid, stored: Stored, *, as_tree: bool) -> Outline | Iterator[Pair]:
    """Pairs that may be something else get a warning, or `as_tree`, a refusal."""
    if grid.lines and paths.is_path_list(grid):
        return paths.read_path_list(grid.source, grid.lines, grid.comments)
    if grid.lines and paths.is_indented(grid.sample_lines):
        return paths.read_indented(grid.source, grid.lines)
    rows = grid.sample
    if rows[0].cell(2) in pair_lists.BLESS_RELATIONS and rows[0].filled == 4:
        return pair_lists.bless_pairs(grid.rows)
    filled = (at for row in rows for at, cell in enumerate(row.cells) if cell.strip())
    width = max(filled, default=0) + 1
    if width == 1:
        raise no_hierarchy(grid.source, [], has_codes=False)
    has_ids = all(_CODE.fullmatch(row.cells[0].strip()) for row in rows[1:] or rows)
    layout = None
    if grid.separator != " ":
        layout = (
            _by_path(rows, has_ids)
            or _by_id(rows, width, has_ids)
            or _by_level(grid, width, has_ids)
        )
    if layout:
        return read_tree_table(whole(grid.parts()), layout, stored, None)
    return _pairs(grid, width, has_ids, as_tree)


def _by_path(rows: list[Row], has_ids: bool) -> Layout | None:
    if sum(PATH_MARK in row.cell(has_ids) for row in rows) * 2 > len(rows):
        return Layout(None, 0 if has_ids else None, None, None, path=int(has_ids))
    return None


def _by_id(rows: list[Row], width: int, has_ids: bool) -> Layout | None:
    """An id, then a name and a parent's id in either order."""
    ids = {row.cells[0] for row in rows}
    for name, parent in ((1, 2), (2, 1)) if has_ids and width == 3 else ():
        cells = [row.cell(parent) for row in rows if row.cell(parent) not in ("", "0", "-1")]
        is_named = sum(not is_number(row.cell(name)) for row in rows) * 2 > len(rows)
        is_linked = sum(cell in ids for cell in cells) * 2 > len(cells)
        if is_named and is_linked and len(cells) < len(rows):
            return Layout(name, 0, None, parent)
    return None


def _by_level(grid: Grid, width: int, has_ids: bool) -> Layout | None:
    """One column a level, where the cells leave no doubt of it."""
    levels = list(range(has_ids, width))
    rows = [tuple(row.cell(at).strip() for at in levels) for row in grid.sample]
    if len(levels) < 2 or any(is_number(c) or c.lower() in TRUTH for c in rows[-1] if c):
        return None
    is_indented = rows[0][0] and sum(not row[0] for row in rows) * 3 > len(rows)
    listed = {tuple(filter(None, row)) for row in rows}
    has_rows_above = sum(path[:-1] in listed for path in listed) * 2 >= len(listed)
    # Each column tells more rows apart than the last, and never joins what that one parted.
    full = [row for row in rows if all(row[:3])]
    counts = [len({row[at] for row in full}) for at in range(min(3, len(levels)))]
    fans_out = len(counts) == 3 and counts[0] < counts[2] and counts[1] < len(full) * 0.9
    is_nested = all(a <= b for a, b in pairwise(counts)) and counts[1] == len({r[:2] for r in full})
    if not (is_indented or has_rows_above or (fans_out and is_nested)):
        return None
    if sum(any(map(_CODE.fullmatch, row)) for row in rows) * 2 > len(rows):
        raise no_hierarchy(grid.source, [], has_codes=True)
    if all(rows[0]) and all(row[0] != rows[0][0] for row in rows[1:]):
        log.warning(
            "%s, line %d is read as a branch of the tree. If it is the header, call the columns "
            "Level 1, Level 2 and so on.",
            *(grid.source, grid.sample[0].number),
        )
    return Layout(None, 0 if has_ids else None, None, None, levels=levels)


def _pairs(grid: Grid, width: int, has_ids: bool, as_tree: bool) -> Iterator[Pair]:
    rows = [row for row in grid.sample if row.filled > 1] or grid.sample
    lows, highs, thirds = ([row.cell(at).strip() for row in rows] for at in range(3))
    is_marked = sum(cell.lower() in TRUTH for cell in thirds) * 2 > len(rows)
    has_remarks = width > 2 and not is_marked and not is_number(thirds[-1])
    has_titles = sum(not re.search(r"\d", high) for high in set(highs)) * 2 > len(rows)
    # TExEval numbers its pairs, and its hypernyms repeat. Codes with titles do neither.
    counts_up = [low.lstrip("0") or "0" for low in lows] in (
        [str(first + n) for n in range(len(lows))] for first in (0, 1)
    )
    repeats = len(set(thirds)) * 4 < len(rows) * 3 and all(thirds)
    if has_ids and width == 3 and has_remarks and (counts_up or repeats) and "-" not in highs:
        return pair_lists.table_pairs(grid.parts(), 1, 2, None, has_tops=False)
    if has_ids and not is_marked and ((has_titles and len(rows) > 1) or "-" in highs):
        raise no_hierarchy(grid.source, [], has_codes=True)
    doubt = None
    if has_remarks and grid.separator != " ":
        doubt = "has a third column. If each is a level, add the header Level 1, Level 2 and so on"
    elif len(set(lows)) * 2 <= len(set(highs)) == len(rows) > 3 and not is_marked:
        doubt = "repeats its first column. If that is the parent, add the header parent,child"
    elif as_tree and grid.separator == " " and len({*lows, *highs}) == 2 * len(rows):
        doubt = "repeats no word. If it is a flat list, it has no hierarchy"
    if doubt and as_tree:
        raise InputError(f"{grid.source} has no header, and {doubt}. For pairs, add child,parent.")
    if doubt:
        log.warning("%s is read as child and parent, but it %s.", grid.source, doubt)
    grid.skip_titles()
    # Between blanks, a third word is more likely part of a term than a remark.
    truth = 2 if is_marked or grid.separator == " " else None
    return pair_lists.table_pairs(grid.parts(), 0, 1, truth, has_tops=False)

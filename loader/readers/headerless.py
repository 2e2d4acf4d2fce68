"""Taxonomies and lists of pairs that have no header, told apart by their cells."""

import re
from collections.abc import Iterator

from arborvec.errors import InputError
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.pairs import Pair
from arborvec.loader.readers import pair_lists
from arborvec.loader.readers.account import Account, NoHierarchy
from arborvec.loader.readers.codes import CODE, implied_parents
from arborvec.loader.readers.grid import Grid, Row
from arborvec.loader.readers.layout import URI, Layout
from arborvec.loader.readers.table import TRUTH, is_number
from arborvec.loader.readers.tree_layouts import no_hierarchy
from arborvec.output import log

_NUMBERED = re.compile(r"\s*(\d[-.\d]*)[.):]? +(?:[-–—:] +)?(\S.*)")

# Between blanks, two words may as well be one term.
BLANK_PAIRS = "pairs between blanks"


def headerless_layout(grid: Grid) -> Layout | None:
    """An id with a path, or with a name and a parent's id; codes with titles; or levels."""
    lines = grid.sample_lines
    if grid.lines and all(_NUMBERED.fullmatch(line) and "\t" not in line for line in lines):
        found = ((n, _NUMBERED.fullmatch(line), line) for n, line in grid.lines)
        rows = [Row(n, list(each.groups()) if each else ["", line]) for n, each, line in found]
        grid.sample, grid.rows, grid.separator = rows[:400], iter(rows), "\t"
    rows = grid.sample
    width = _width(rows)
    has_ids = _has_ids(rows)
    if grid.separator == " " or width == 1:
        return None
    if sum(PATH_MARK in row.cell(has_ids) for row in rows) * 2 > len(rows):
        return Layout(key=0 if has_ids else None, path=int(has_ids), separator=PATH_MARK)
    ids = [row.cells[0] for row in rows]
    for name, parent in ((1, 2), (2, 1)) if has_ids and width == 3 else ():
        cells = [row.cell(parent) for row in rows if row.cell(parent) not in ("", "0", "-1")]
        is_named = sum(not is_number(row.cell(name)) for row in rows) * 2 > len(rows)
        if is_named and len(rows) > len(cells) < sum(cell in ids for cell in cells) * 2:
            return Layout(name, 0, parent_key=parent)
    levels = list(range(has_ids, width))
    paths = [tuple(row.cell(at).strip() for at in levels) for row in rows]
    valued = [any(is_number(c) or c.lower() in TRUTH for c in path if c) for path in paths]
    if sum(valued) * 2 > len(rows):
        return None
    listed = {tuple(filter(None, path)) for path in paths}
    is_indented = paths[0][0] and sum(not path[0] for path in paths) * 3 > len(rows)
    if len(levels) > 1 and (
        is_indented or sum(p[:-1] in listed for p in listed) * 2 >= len(listed)
    ):
        if all(paths[0]) and all(path[0] != paths[0][0] for path in paths[1:]):
            log.warning(
                "%s, line %d is read as a branch of the tree. If it is the header, name each of "
                "its columns with --level-column.",
                *(grid.source, rows[0].number),
            )
        return Layout(key=0 if has_ids else None, levels=levels)
    if has_ids and implied_parents(ids, [""] * len(ids), is_sure=False):
        return Layout(1, code=0)
    return None


def _width(rows: list[Row]) -> int:
    return max(at for row in rows for at, cell in enumerate(row.cells) if cell.strip(" \t")) + 1


def _has_ids(rows: list[Row]) -> bool:
    cells = [row.cells[0].strip() for row in rows[1:] or rows]
    return all(map(CODE.fullmatch, cells)) and not all(map(str.isalpha, cells))


def headerless_pairs(grid: Grid, *, as_tree: bool) -> Iterator[Pair]:
    """Pairs that may be something else get a warning, or `as_tree`, a refusal."""
    source, width, has_ids = grid.source, _width(grid.sample), _has_ids(grid.sample)
    rows = [row for row in grid.sample if row.filled > 1] or grid.sample
    if rows[0].cell(2) in pair_lists.BLESS_RELATIONS and rows[0].filled == 4:
        Account(source, grid.format, "BLESS's noun pairs").tell()
        return pair_lists.bless_pairs(grid.rows)
    lows, highs, thirds = ([row.cell(at).strip() for row in rows] for at in range(3))
    is_marked = sum(cell.lower() in TRUTH for cell in thirds) * 2 > len(rows)
    has_remarks = width > 2 and not is_marked and not is_number(thirds[-1])
    is_spaced = grid.separator == " "
    # Terms of one, two and three words make no pairs.
    has_remarks |= is_spaced and any(row.filled < 2 for row in grid.sample[1:])
    # TExEval numbers its pairs.
    counted = ([str(first + n) for n in range(len(lows))] for first in (0, 1))
    repeats = len(set(thirds)) * 4 < len(rows) * 3
    if has_ids and width == 3 and has_remarks and all(thirds) and (repeats or lows in counted):
        Account(source, grid.format, "a number, a child and its parent a line").tell()
        return pair_lists.table_pairs(grid.parts(), 1, 2, None, has_tops=False)
    # A number or a URI beside a word is its id or its count.
    has_numbers = has_ids != all(map(is_number, highs)) and len(rows) > 1 and not is_marked
    has_numbers |= all(map(URI.fullmatch, lows)) and not any(map(URI.fullmatch, highs))
    if (
        len(rows) * 2 <= len(grid.sample)
        or width == 1
        or has_numbers
        or (is_spaced and has_remarks)
    ):
        raise no_hierarchy(source)
    doubt = None
    if has_remarks:
        levels = " ".join(f"--level-column {at + 1}" for at in range(width))
        doubt = f"has a third column. If each is a level, add {levels}"
    elif len(set(lows)) * 2 <= len(set(highs)) == len(rows) > 3 and not is_marked:
        doubt = "repeats its first column. If that is the parent, add --parent-column 1"
    elif as_tree and is_spaced and len({*lows, *highs}) == 2 * len(rows):
        doubt = "repeats no word. If it is a flat list, it has no hierarchy"
    if doubt and as_tree:
        raise (NoHierarchy if is_spaced else InputError)(
            f"{source} has no header, and {doubt}. For child and parent, add --parent-column 2."
        )
    if doubt:
        log.warning("%s is read as child and parent, but it %s.", source, doubt)
    grid.skip_titles()
    Account(
        source, grid.format, BLANK_PAIRS if is_spaced else "a child and its parent a line"
    ).tell()
    truth = 2 if is_marked or is_spaced else None
    return pair_lists.table_pairs(grid.parts(), 0, 1, truth, has_tops=False)

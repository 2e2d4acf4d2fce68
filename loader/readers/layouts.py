"""Which columns of a table hold its hierarchy."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from arborvec.errors import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.readers import headings
from arborvec.loader.readers.columns import name_column
from arborvec.loader.readers.grid import Grid, header_place
from arborvec.loader.readers.headings import (
    column_named,
    columns_ending,
    columns_named,
    heading,
    numbered_families,
)
from arborvec.loader.readers.paths import path_mark
from arborvec.loader.readers.table import Table, is_number
from arborvec.output import some

TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}

_LEVEL_WORD = re.compile(r"(^|_)(level|lvl|lv|l|tier|cat|(sub_?)*category|depth|layer)_?#")
_NO_LEVEL = re.compile(r"parent|alias|synonym|word|term|label|tag|name|score|dim|emb|feat|col")
_CATEGORIES = ("category", "categories", "taxonomy", "product_category", "product_type")


@dataclass(frozen=True)
class Layout:
    name: int | None
    key: int | None
    parent: int | None
    parent_key: int | None
    path: int | None = None
    levels: list[int] = field(default_factory=list)
    # The column of each level's keys.
    level_keys: list[int | None] = field(default_factory=list)
    # The column that marks each pair as true or false.
    truth: int | None = None
    # A row is an edge, so a repeated name is one node with several parents.
    is_edge_list: bool = False

    @property
    def has_parents(self) -> bool:
        return (self.parent, self.parent_key) != (None, None)

    @property
    def columns(self) -> set[int | None]:
        named = (self.name, self.key, self.parent, self.parent_key, self.path, self.truth)
        return {*named, *self.levels, *self.level_keys}


def has_hierarchy(header: Sequence[str]) -> bool:
    """Whether a row of headings names a column of parents, of paths, or several of levels."""
    parents = (*headings.PARENTS, *headings.PARENT_KEYS)
    return bool(
        (columns_named(header, parents) and sum(map(bool, header)) > 1)
        or columns_named(header, (*headings.PATHS, *_CATEGORIES))
        or len(columns_named(header, headings.OTHER_ENDS)) > 1
        or _levels(header)[0]
    )


def find_tree_header(grid: Grid, chosen: Sequence[str]) -> None:
    """Terms such as `entity` are also headings, so a header must make sense as a whole."""
    found = header_place(grid.sample, chosen)
    score, place = found or (0, next((n for n, r in enumerate(grid.sample) if r.filled > 1), 0))
    cells, below = grid.sample[place].cells, grid.sample[place + 1 :]
    recurs = "entity" in cells or any(set(cells) & set(row.cells) - {""} for row in below)
    if score > 2 or (score > 1 and not (recurs or _levels(cells)[0])):
        grid.start_at(place, is_header=True)
    elif has_hierarchy(cells):
        # `dog, category` is a pair, and so is `hub1, hub2` above `hub3, hub1`.
        is_term = score < 2 and len(cells) > 1 and not _levels(cells)[0]
        shapes = {re.sub(r"\d+", "#", cell) for cell in cells if re.search(r"\d", cell)}
        later = {re.sub(r"\d+", "#", c) for row in below if row.cells != cells for c in row.cells}
        # And so is `genus, group`, where the second column is the one that repeats.
        tops, seconds = ({row.cell(at) for row in below if row.filled > 1} for at in (0, 1))
        may_be_terms = not shapes and not any("categor" in cell.lower() for cell in cells)
        is_upside_down = may_be_terms and _levels(cells)[0] == [0, 1] and len(tops) > len(seconds)
        if chosen or not (is_term or is_upside_down or shapes & later):
            grid.start_at(place, is_header=True)


def layout_of(table: Table, choice: ColumnChoice) -> Layout:
    header = table.header
    name, key = (
        None if chosen is None else table.chosen(chosen, flag)
        for chosen, flag in ((choice.name, "--name-column"), (choice.key, "--key-column"))
    )
    ends = columns_named(header, headings.OTHER_ENDS)
    parent = column_named(header, headings.PARENTS)
    parent_key = column_named(header, headings.PARENT_KEYS)
    path = column_named(header, headings.PATHS)
    if path is not None and re.fullmatch(
        r"[^>]*(://.*|[/\\].*\.[a-z]\w{1,3})", table.texts(path, 1)[0]
    ):
        # These are the paths of files.
        path = None
    levels, level_keys = _levels(header)
    child = column_named(header, headings.CHILDREN)
    if parent is None and parent_key is None and (len(ends) > 1 or (ends and child is not None)):
        parent = ends[-1]
    if parent is not None or parent_key is not None:
        levels, level_keys = [], []
    elif path is None and not levels:
        path = column_named(header, _CATEGORIES)
    used = {parent, parent_key, path, *levels, *level_keys}
    if key is None:
        key = _key_column(table, used | {name}, parent_key if parent_key is not None else parent)
    marks = columns_named(header, ("label", "true", "is_hypernym", "gold"))
    truths = (at for at in marks if all(c.strip().lower() in TRUTH for c in table.texts(at, 20)))
    truth = next(truths, None) if parent is not None else None
    used |= {key, truth}
    if name is None:
        name = name_column(table, used) if child is None else child
    if name is None and path is None and not levels:
        described = columns_named(header, (*headings.DEFINITIONS, *headings.ALIASES))
        texts = (
            at
            for at in (*ends, *range(len(header)))
            if at not in used and header[at] and not is_number(table.texts(at, 1)[0] or "0")
        )
        found = sorted(texts, key=described.__contains__)
        name = found[0] if found else key
    if path is None and not levels and parent is None and parent_key is None:
        columns = (at for at in range(len(header)) if at != key)
        path = next(
            (at for at in columns if path_mark(table.texts(at, 40), is_sure=False) == " > "), None
        )
        if path is None:
            raise no_hierarchy(table.source, header, has_codes=key is not None)
    if name is None and path is None and not levels:
        raise InputError(f"{table.source} has no column of names. Choose one with --name-column.")
    is_edge_list = child is not None or (
        parent is not None and not heading(header[parent]).startswith("parent")
    )
    name = None if name == path else name
    return Layout(name, key, parent, parent_key, path, levels, level_keys, truth, is_edge_list)


def no_hierarchy(source: str, header: Sequence[str], *, has_codes: bool) -> InputError:
    has = f"has the columns {some(header, 8)}, but" if header else "has"
    codes = " A hierarchy that only the codes imply is not read: add a parent_id column."
    return InputError(
        f"{source} {has} no parents, no paths such as 'A > B', and no column for each level."
        + (codes if has_codes else " It needs the columns name and parent, or one of the others.")
    )


def _key_column(table: Table, used: set[int | None], parents: int | None) -> int | None:
    """The ids that the parents refer to, or else the likeliest that tell the rows apart."""
    header = table.header
    sure = columns_named(header, (*headings.KEYS, "child_id", "child_key"))
    likely = [
        at
        for at in (*sure, *columns_ending(header, headings.KEY_WORDS))
        if at not in used and not heading(header[at]).startswith("parent")
    ]
    wanted = set(table.texts(parents)) - {""}
    overlaps = {at: len(wanted.intersection(table.texts(at))) for at in likely}
    if any(overlaps.values()):
        return max(overlaps, key=overlaps.__getitem__)
    distinct = (at for at in likely if at in sure or len(set(table.texts(at))) == len(table))
    return next(distinct, None)


def _levels(header: Sequence[str]) -> tuple[list[int], list[int | None]]:
    """The columns of the levels from the top down, and those of their keys."""
    families = numbered_families(header)
    ids = {name for name in families if re.search(r"(^|_|#)(id|code|key)(_|#|$)", name)}
    known = [name for name in families if _LEVEL_WORD.search(name) and name not in ids]
    known.sort(key=lambda name: (bool(re.search("desc|defin", name)), -len(families[name])))
    numbered = families[known[0]] if known else []
    worded = sorted(
        {*columns_named(header, headings.LEVELS)}
        | {*columns_named(header, [f"{word}_name" for word in headings.LEVELS])}
    )
    if len(numbered) > 1:
        # `Category, Subcategory 1, Subcategory 2` starts with a word alone.
        levels = [at for at in worded if at == min(numbered) - 1] + numbered
        keys = [families[name] for name in ids if len(families[name]) == len(levels)]
        return levels, [*keys[0]] if keys else []
    if len(worded + numbered) > 1:
        levels = sorted(worded + numbered)
        if heading(header[levels[0]]).startswith("sub"):
            levels.sort(key=lambda at: heading(header[at]).count("sub"))
        return levels, []
    # In another language, the levels are the same word with 1, 2, 3.
    for name, columns in families.items():
        numbers = [re.sub(r"\D", "", header[at]) for at in columns]
        counts_up = numbers == [str(level + 1) for level in range(len(columns))]
        if counts_up and len(columns) > 1 and len(name) > 4 and not _NO_LEVEL.search(name):
            return ([], []) if columns_named(header, headings.NAMES) else (columns, [])
    return [], []

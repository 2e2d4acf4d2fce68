"""Which columns of a table hold its hierarchy: parents, paths, levels or codes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from arborvec.errors import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.readers.account import NoHierarchy, unfit
from arborvec.loader.readers.codes import CODE, implied_parents
from arborvec.loader.readers.documents import is_indented
from arborvec.loader.readers.grid import Grid, header_place
from arborvec.loader.readers.headings import (
    ENDING,
    WORDS,
    column_named,
    columns_of,
    is_level,
    letters,
    level_number,
    parsed,
)
from arborvec.loader.readers.layout import (
    Layout,
    distinct_texts,
    first_of,
    flagged,
    flagged_layout,
    has_paths,
    in_language,
    is_coded,
    labelled,
    likeliest_key,
    toss_up,
    translated,
    with_details,
    with_name,
)
from arborvec.loader.readers.paths import separator_of
from arborvec.loader.readers.table import TRUTH, Table
from arborvec.loader.readers.vector_columns import kind_of
from arborvec.output import some

_PATHS = ("path", "category", "categories")


def find_tree_header(grid: Grid, chosen: Sequence[str]) -> None:
    """Terms such as `entity` are also headings, so a header must make sense as a whole."""
    if grid.format == "text" and not chosen and is_indented(grid.sample_lines):
        return
    found = header_place(grid.sample, chosen)
    score, place = found or (0, next((n for n, r in enumerate(grid.sample) if r.filled > 1), 0))
    cells, below = grid.sample[place].cells, grid.sample[place + 1 :]
    recurs = "entity" in cells or any(set(cells) & set(row.cells) - {""} for row in below)
    has_codes = [any(map(CODE.fullmatch, row.cells)) for row in grid.sample[place:]]
    if len(cells) == 1:
        is_top = any(row.cells[0].startswith(cells[0]) for row in below)
        is_header = bool(columns_of(cells, *_PATHS) and not (place or is_top)) or bool(
            score and chosen
        )
    elif grid.separator == " ":
        is_header = not place and score == len(cells) and bool(chosen or not recurs)
    elif len(cells) == 2 and not chosen and all(letters(c) in WORDS["level"] for c in cells):
        # `genus, group` is a pair where the second column is the one that repeats.
        tops, seconds = ({row.cell(at) for row in below if row.filled > 1} for at in (0, 1))
        is_header = len(tops) <= len(seconds) or "categor" in "".join(cells).lower()
    else:
        is_above_codes = (
            len(below) > 1 and not has_codes[0] and all(has_codes[1:]) and ">" not in cells[0]
        )
        is_named = bool(score and chosen) or score > 2
        is_sound = score > 1 and (not recurs or bool(columns_of(cells, "parent", "parent_key")))
        is_sound |= bool(columns_of(cells, "path", "categories", "parent_key"))
        is_plain = not (recurs or has_codes[0] or cells[-1].lower() in TRUTH)
        is_sound |= is_plain and (
            letters(cells[0]) in ("id", "code", "name") or (score > 0 and len(cells) > 2)
        )
        # Under `Ware, Parent`, some row is at the top. Under `dog, parent`, none is.
        has_tops = bool(columns_of(cells, "parent")) and any(r.filled < len(cells) for r in below)
        is_header = is_named or is_sound or has_tops
        is_header |= is_above_codes and grid.separator != " " and all(cells[:2])
    if is_header:
        grid.start_at(place, is_header=True)


def tree_layout(table: Table, choice: ColumnChoice, lang: str) -> Layout:
    """By the flags, or else by the plainest that the table has: parents, paths, levels, codes."""
    path, code = flagged(table, choice, "path"), flagged(table, choice, "code")
    levels = [at for n in choice.level if (at := flagged(table, choice, "level", n)) is not None]
    layout = replace(flagged_layout(table, choice), path=path, code=code)
    if len(levels) == len(choice.level):
        layout = replace(layout, levels=levels)
    has_parents = layout.parent is not None or layout.parent_key is not None
    if (has_parents or path is not None) + bool(layout.levels) + (code is not None) > 1:
        raise InputError(
            "Give one of --parent-column, --path-column, --level-column and --code-column."
        )
    if layout.levels:
        beside = _about(table, {*levels})
        groups = [[at, *beside.get(parsed(table.header[at]).subject, [])] for at in levels]
        layout = _with_levels(table, layout, lang, groups)
    elif code is None and not has_parents and path is None:
        layout = _by_headings(table, layout, lang)
    elif (
        path is not None
        and not has_parents
        and _is_filed(table, path, first_of(table, (), "parent"))
    ):
        layout = replace(layout, parent=first_of(table, layout.columns, "parent"))
    layout = _with_name_and_key(table, layout, lang)
    if layout.path is not None:
        role, cells = parsed(table.header[layout.path]).role, table.texts(layout.path)
        is_sure = role != "category" or path is not None
        separator = choice.path_separator
        if separator is None and (path is not None or _reads_paths(table, layout)):
            separator = separator_of(table.source, cells, is_sure=is_sure) or " > "
        layout = replace(layout, separator=separator, has_several_paths=role == "categories")
    if choice.path_separator and not layout.separator:
        unfit(
            choice, "--path-separator", f"{table.source} is not read by paths", "Add --path-column."
        )
    return with_details(table, layout, lang)


def _reads_paths(table: Table, layout: Layout) -> bool:
    """Beside parents, paths only tell namesakes apart, unless products are filed under them."""
    assert layout.path is not None
    has_parents = layout.parent is not None or layout.parent_key is not None
    return not has_parents or parsed(table.header[layout.path]).role != "path"


def _is_filed(table: Table, category: int | None, parent: int | None) -> bool:
    """Whether rows have either a category or a parent, as a shop's products and variants do."""
    if category is None or not any(filed := table.texts(category)):
        return False
    pairs = zip(filed, table.texts(parent), strict=True)
    both = [bool(cell) for cell, above in pairs if above.strip() not in ("", "0")]
    return sum(both) * 2 <= len(both)


def _by_headings(table: Table, layout: Layout, lang: str) -> Layout:
    header, used = table.header, layout.columns
    if table.nesting is not None and any(table.nesting):
        return layout
    ends = columns_of(header, "end")
    parents = [at for at in columns_of(header, "parent") if at not in used]
    # `parent_name` and its like only spell out what another column says.
    rivals = [at for at in parents if parsed(header[at]).rank in (0, 2) and any(table.texts(at))]
    subjects = {parsed(header[at]).subject for at in rivals}
    parent_key = first_of(table, used, "parent_key", below=ENDING + 1)
    differ = len(subjects) > 1 and len({tuple(table.texts(at)) for at in rivals}) > 1
    if differ and parent_key is None:
        raise toss_up(table, rivals, "parent")
    parents = [at for at in parents if parsed(header[at])[:3] == parsed(header[parents[0]])[:3]]
    parent = next(iter(in_language(table, parents, lang)), None)
    if parent is None and parent_key is None and len(ends) + len(columns_of(header, "child")) > 1:
        parent = ends[-1] if ends else None
    paths = [at for at in columns_of(header, "path") if at not in used]
    # Those of files and pages are none.
    is_address = re.compile(r"[^>]*(://.*|[/\\].*\.[a-z]\w{1,3})").fullmatch
    paths = [at for at in paths if not is_address(table.texts(at, 1)[0])]
    categories = [at for at in columns_of(header, "categories") if at not in used]
    categories += [at for at in columns_of(header, "category") if at not in used]
    # In Shopify's export, `Type` is the shop's own category.
    if columns_of(header, "handle") and (own := column_named(header, "type")) is not None:
        categories.append(own)
    categories.sort(key=lambda at: not any(table.texts(at)))
    category = next(iter(categories), None)
    if parent is not None or parent_key is not None:
        if parent_key is None and len(categories) and _is_filed(table, category, parent):
            return replace(layout, parent=parent, path=category)
        return replace(layout, parent=parent, parent_key=parent_key, path=next(iter(paths), None))
    levels = _level_groups(table, used)
    paths = [at for at in paths if any(table.texts(at)) or not levels]
    if paths or not levels:
        others = (at for at in range(len(header)) if at not in used)
        marked = [at for at in others if has_paths(table, at)]
        # Google's categories stand in many exports beside the shop's own.
        rivals = [at for at in marked if at in (*paths[:1], *categories[:1])] or marked
        if len({tuple(table.texts(at)) for at in rivals}) > 1:
            raise toss_up(table, rivals, "path")
        if found := rivals or paths or categories:
            return replace(layout, path=found[0])
    levels = max(levels, _stepped_codes(table, used), key=len) or _labelled_codes(table, used)
    return _with_levels(table, layout, lang, levels) if levels else _with_code(table, layout)


def _about(table: Table, used: set[int | None]) -> dict[str, list[int]]:
    """The columns of names, keys and codes, by what they are about."""
    groups = defaultdict(list)
    for at, (role, rank, subject, _) in enumerate(map(parsed, table.header)):
        is_part = role in ("name", "key", "code", "") and rank == ENDING
        if at not in used and subject and (is_part or (rank < ENDING and is_level(subject))):
            groups[subject].append(at)
    return groups


def _level_groups(table: Table, used: set[int | None]) -> list[list[int]]:
    """The columns of each level, from the top down."""
    groups = _about(table, used)
    worded = [subject for subject in groups if letters(subject) in WORDS["level"]]
    families = defaultdict(list)
    for subject in groups:
        if level_number(subject) is not None:
            families[re.sub(r"\d+", "", letters(subject))].append(subject)
    long = [each for each in families.values() if len(each) > 1]
    if len(long) > 1:
        flags = (
            " ".join(f"--level-column {table.header[groups[name][0]]!r}" for name in family)
            for family in long[:2]
        )
        raise InputError(f"{table.source} has two sets of levels. Choose {' or '.join(flags)}.")
    if long:
        found = sorted(long[0], key=lambda subject: level_number(subject) or 0)
        # `Category, Subcategory 1, Subcategory 2` starts with a word alone.
        found = [each for each in worded if groups[each][-1] == groups[found[0]][0] - 1] + found
    else:
        found = [each for each in groups if each in worded or level_number(each) is not None]
        if found and found[0].startswith("sub"):
            found.sort(key=lambda subject: subject.count("sub"))
    after = groups[found[-1]][-1] + 1 if len(found) > 1 else len(table.header)
    is_last = letters("".join(table.header[after : after + 1])) in WORDS["last_level"]
    levels = [groups[subject] for subject in found]
    names = {*columns_of(table.header, "name")} - {at for each in levels for at in each}
    levels += [[after]] * (is_last and not names and len(used) == 1)
    if len(levels) < 2:
        return []
    first, last = (table.texts(levels[end][0]) for end in (0, -1))
    count = len(set(zip(first, last, strict=True)))
    is_upward = all(first) and all(last) and len(set(last)) < len(set(first)) == count
    return levels[::-1] if is_upward and not long and "sub" not in found[-1] else levels


def _stepped_codes(table: Table, used: set[int | None]) -> list[list[int]]:
    """Columns of codes of which each row fills one, as in SOC's structure."""
    coded = [at for at in range(len(table.header)) if at not in used and is_coded(table, at)]
    alone = sum(sum(map(bool, cells)) == 1 for cells in zip(*map(table.texts, coded), strict=True))
    return [[at] for at in coded] if len(coded) > 1 and alone > len(table) * 0.9 else []


def _labelled_codes(table: Table, used: set[int | None]) -> list[list[int]]:
    """Codes with their labels, whatever they are called, where each lies within the one before."""
    found = []
    for group in _about(table, used).values():
        is_name = [parsed(table.header[at]).role == "name" for at in group]
        if any(is_name) and not all(is_name):
            found.append((table.texts(group[is_name.index(False)]), group))
    # The ILO heads its last labels `description`.
    text = first_of(table, used, "definition") if len(found) > 1 else None
    if text and text == found[-1][1][-1] + 2 and is_coded(table, text - 1):
        found.append((table.texts(text - 1), [text - 1, text]))
    found.sort(key=lambda each: len(set(each[0])))
    counts = [len(set(cells)) for cells, _ in found]
    are_nested = all(
        len(set(low)) == len(set(zip(high, low, strict=True)))
        for (high, _), (low, _) in pairwise(found)
    )
    return [group for _, group in found] if found and are_nested and counts[0] < counts[-1] else []


def _with_levels(table: Table, layout: Layout, lang: str, groups: list[list[int]]) -> Layout:
    """Each level is named by its label, and keyed by the id or code beside that."""
    levels, keys, labels = [], [], []
    for group in groups:
        roles = {at: parsed(table.header[at]).role.replace("definition", "name") for at in group}
        ids = [at for role in ("key", "code") for at in group if roles[at] == role]
        bare = [at for at in group if at not in ids and roles[at] != "name"]
        titled = [at for at in group if roles[at] == "name"]
        if titled and not any(parsed(table.header[at]).language for at in bare):
            ids, bare = ids + bare, []
        chosen = [at for at in titled + bare if at in layout.levels]
        chosen += [at for at in ids if at in layout.levels and not is_coded(table, at)]
        levels.append((chosen or in_language(table, titled + bare, lang) or ids)[0])
        keys.append(next((at for at in ids if at not in chosen), None))
        labels += translated(table, levels[-1], titled + bare)
    keys = keys if keys != [None] * len(keys) else []
    layout = replace(layout, levels=levels, level_keys=keys, labels=labels)
    if all(is_coded(table, at) or not any(table.texts(at, 400)) for at in levels):
        named = with_name(table, layout, lang).name
        named = next(iter(distinct_texts(table, layout.columns)), None) if named is None else named
        if named is not None:
            return replace(layout, name=named, level_keys=[*levels])
    return layout


def _with_code(table: Table, layout: Layout) -> Layout:
    header, depths = table.header, table.texts(first_of(table, (), "depth"))
    headed = columns_of(header, "code", "key")
    others = [at for at in range(len(header)) if not parsed(header[at]).role]
    fitting = {
        tuple(found): at
        for at in reversed(headed or [at for at in others if is_coded(table, at)])
        if at != layout.name
        if (found := implied_parents(table.texts(at), depths, is_sure=False, title=header[at]))
    }
    if len(fitting) > 1:
        raise toss_up(table, list(fitting.values()), "code")
    if not fitting:
        raise no_hierarchy(table.source, header)
    return replace(layout, code=fitting.popitem()[1])


def no_hierarchy(source: str, header: Sequence[str] = ()) -> NoHierarchy:
    has = f"has the columns {some(header, 8)}, but" if any(header) else "has"
    return NoHierarchy(
        f"{source} {has} no parents, no paths such as 'A > B', no column for each level, and no "
        "codes such as 11 and 111. If it has one of these, name it with --parent-column, "
        "--path-column, --level-column or --code-column."
    )


def _with_name_and_key(table: Table, layout: Layout, lang: str) -> Layout:
    header = table.header
    if layout.parent is not None and first_of(table, (), "parent_key") is None:
        marks = (at for at in range(len(header)) if letters(header[at]) in WORDS["truth"])
        truths = (
            at for at in marks if all(c.strip().lower() in TRUTH for c in table.texts(at, 20))
        )
        layout = replace(layout, truth=next(truths, None))
    child = first_of(
        table, layout.columns, "child", *["end"] * (layout.parent in columns_of(header, "end"))
    )
    if layout.name is None and not layout.levels:
        name, key = labelled(table, child) or (child, None)
        layout = replace(layout, name=name, key=key if layout.key is None else layout.key)
    # The labels of a level in other languages are no names of items.
    taken = {parsed(header[at]).subject for at in layout.levels} - {""}
    beside = [at for at, text in enumerate(header) if parsed(text).subject in taken]
    layout = replace(with_name(table, replace(layout, others=beside), lang), others=[])
    if layout.key is None:
        layout = replace(layout, key=_key(table, layout, {*layout.columns, *beside}))
    has_parents = layout.parent is not None or layout.parent_key is not None
    if layout.name is None and not layout.levels and (layout.path is None or has_parents):
        free = [at for at in range(len(header)) if at not in layout.columns]
        texts = distinct_texts(table, layout.columns) or [
            at for at in free if parsed(header[at]).role != "type" and kind_of(table, at) == "text"
        ]
        texts = [at for at in texts if not has_paths(table, at)]
        found = sorted(texts, key=lambda at: parsed(header[at]).role in ("definition", "aliases"))
        above_names = set(table.texts(layout.parent)) - {""}
        found.sort(key=lambda at: above_names.isdisjoint(table.texts(at)))
        layout = replace(layout, name=next(iter(found), layout.key))
        if layout.name is None and layout.code is None:
            raise InputError(
                f"{table.source} has no column of names. Choose one with --name-column."
            )
    above = "" if layout.parent is None else letters(header[layout.parent])
    is_edge_list = child is not None or above.startswith(
        ("hypernym", "broader", "isa", "sub", "super")
    )
    is_bare = layout.parent is not None and not any(header)
    is_edge_list |= is_bare or layout.parent in columns_of(header, "end")
    # Where a row is named by the label of its URI, so is its parent.
    if labelled(table, layout.key) and (pair := labelled(table, layout.parent)):
        layout = replace(layout, parent=pair[0], parent_key=pair[1])
    return replace(layout, is_edge_list=is_edge_list)


def _key(table: Table, layout: Layout, used: set[int | None]) -> int | None:
    """The ids that the parents refer to, or else the likeliest that tell the rows apart."""
    header = table.header
    likely = [at for at in columns_of(header, "key", "code") if at not in used]
    likely.sort(key=lambda at: parsed(header[at]).role == "code")
    if layout.code is not None or (layout.levels and layout.levels == layout.level_keys):
        return None
    is_filed = layout.path is not None and _reads_paths(table, layout)
    parents = layout.parent if layout.parent_key is None else layout.parent_key
    wanted = set() if is_filed else {*table.texts(parents)} - {""}
    overlaps = {at: len(wanted.intersection(table.texts(at))) for at in likely}
    if any(overlaps.values()):
        return max(overlaps, key=overlaps.__getitem__)
    for at, title in enumerate(header if wanted else ()):
        is_free = at not in used and not parsed(title).role and is_coded(table, at)
        if is_free and len(wanted.intersection(table.texts(at))) * 2 > len(wanted):
            return at
    if len(header) == 2 and layout.path == 1 and 0 not in used and is_coded(table, 0):
        likely.append(0)
    return likeliest_key(table, likely, layout.name)

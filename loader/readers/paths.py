"""Paths, which spell out each node's way from the top."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache

from arborvec.errors import InputError
from arborvec.loader.core.arrays import NOBODY, ROOT
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.views import MAX_LEVELS
from arborvec.loader.readers.delimited import unquoted
from arborvec.loader.readers.grid import Grid
from arborvec.loader.readers.outline import Node, Outline
from arborvec.loader.readers.table import EXPORT_FORMAT, cell_text
from arborvec.output import log
from arborvec.settings import check_format

# A name with its key, which may be empty.
Step = tuple[str, str]

# The marks that need no flag. `->` and `>>` are others.
_MARKS = {PATH_MARK: r"\s>\s", ">": r"(?<![->\\])>(?!>)", " / ": r"\s/\s", "/": r"(?<!\\)/"}
_OTHER_MARKS = ("->", ">>", "»", "›", "→", "::", "\\", "|")
STAMP = re.compile(r"# arborvec format (\d+): paths")
_QUOTED_STEP = re.compile(r'("(?:[^"\\]|\\.)*"|.+?)(?:\s+>\s+|\t|$)')
# Google's `12 - `, Shopify's `gid://... : `, or a first cell.
_LEADING_KEY = re.compile(
    r"(?:([^\s,;]+)[ \xa0]+[-–—:][ \xa0]+|([^\t]+)\t+|([^\s,;]*\d[^\s,;]*)[,; ] *)(.+)"
)


def separator_of(source: str, cells: Sequence[str], *, is_sure: bool) -> str | None:
    """What stands between the names. Unless the cells are sure to be paths, `/` needs proof."""
    whole = {cell.strip() for cell in cells} - {""}
    if sum(PATH_MARK in cell for cell in whole) > (0 if is_sure else len(whole) / 2):
        return PATH_MARK
    # Each likely mark, with the number of paths whose top is a cell of its own.
    likely: dict[str, int] = {}
    for mark, pattern in _MARKS.items():
        find, sign = re.compile(pattern).search, mark.strip()
        tops = [cell[: found.start()] for cell in whole if sign in cell and (found := find(cell))]
        listed = sum(top.strip() in whole for top in tops)
        is_common, repeats = len(tops) * 2 > len(whole), len(set(tops)) * 2 <= len(tops)
        if listed or (is_common and (is_sure or repeats or ">" in mark)):
            likely[mark] = listed
    if likely:
        return max(likely, key=likely.__getitem__)
    for mark in _OTHER_MARKS:
        if sum(mark in cell for cell in whole) * 2 > len(whole):
            raise InputError(
                f"{source} seems to have paths with {mark} between the names. If so, add "
                f"--path-separator '{mark}'."
            )
    return None


@cache
def _splitter(mark: str) -> Callable[[str], list[str]]:
    return re.compile(_MARKS.get(mark) or re.escape(mark)).split


def split_path(text: str, mark: str | None) -> list[Step]:
    names = _splitter(mark)(text) if mark else [text]
    return [(name, "") for name in map(str.strip, names) if name]


def split_cell(cell: str, mark: str, has_several: bool) -> list[list[Step]]:
    """A cell's paths, at least one. It may be a JSON list of names, or of objects that have one."""
    if cell.startswith(('["', "[{", "[]")):
        with suppress(ValueError, RecursionError):
            steps = [s if isinstance(s, dict) else {"name": s} for s in json.loads(cell)]
            found = [(cell_text(step.get("name")), cell_text(step.get("id"))) for step in steps]
            if not any(PATH_MARK in name for name, _ in found):
                return [[step for step in found if step[0]]]
            return [split_path(name, PATH_MARK) for name, _ in found]
    texts = re.split(r"(?<!\\),", cell) if has_several else [cell]
    paths = [path for text in texts if (path := split_path(text, mark))]
    if "\\" in cell:
        paths = [[(re.sub(r"\\([,/>])", r"\1", name), "") for name, _ in path] for path in paths]
    return paths or [[]]


def add_paths(
    outline: Outline, paths: Iterable[list[Step]], error: Callable[[int, str], InputError]
) -> list[int]:
    """The node at the end of each path. A key tells namesakes apart, and joins a node's paths."""
    by_key: dict[str, int] = {}
    ends = []
    for row, path in enumerate(paths):
        if not 0 < len(path) <= MAX_LEVELS:
            raise error(row, f"it is over {MAX_LEVELS} levels deep." if path else "it has no name.")
        node = ROOT
        for name, key in path:
            parent = node
            if not key and (node := outline.places.get((parent, name), NOBODY)) != NOBODY:
                continue
            if key in by_key:
                node = by_key[key]
                if outline.nodes[node].name != name and (name, key) == path[-1]:
                    raise error(row, f"the key {key!r} is there twice, with different names.")
                outline.link(node, parent)
                outline.places[parent, name] = node
                continue
            node = outline.places.get((parent, name), NOBODY)
            if node == NOBODY or outline.nodes[node].key:
                node = outline.places[parent, name] = outline.add(Node(name))
                outline.link(node, parent)
            if key:
                outline.nodes[node].key, by_key[key] = key, node
        ends.append(node)
        if outline.nodes[node].row < 0:
            outline.nodes[node].row = row
    return ends


def is_path_list(grid: Grid) -> bool:
    if any(map(STAMP.match, grid.comments)):
        return True
    lines = grid.sample_lines
    texts = [text for _, text in _keyed(lines)]
    if any(re.search(r"[^\t]\t+[^\t]", text) for text in texts):
        return False
    # Here a bar parts cells, and not names.
    texts = [text.replace("|", ",") for text in texts]
    return separator_of(grid.source, texts, is_sure=False) is not None


def read_path_list(
    source: str, numbered: Iterable[tuple[int, str]], comments: list[str], mark: str | None
) -> Outline:
    """One path a line, with or without a key in front."""
    lines = list(numbered)
    outline = Outline(source)
    if not lines:
        return outline
    if stamp := next(filter(None, map(STAMP.match, comments)), None):
        check_format(source, int(stamp[1]), EXPORT_FORMAT)
        paths = [_written_path(text) for _, text in lines]
    else:
        keyed = _keyed([text for _, text in lines])
        mark = mark or separator_of(source, [text for _, text in keyed], is_sure=True)
        first = keyed[0][1]
        if keyed[-1][0] and not keyed[0][0] and not (mark and mark in first):
            log.warning("%s, line %d: taken for a title, and skipped.", source, lines[0][0])
            keyed, lines = keyed[1:], lines[1:]
        elif (
            mark and mark not in first and not any(text.startswith(first) for _, text in keyed[1:])
        ):
            log.warning(
                "%s: %r is read as a category. If it is a title, put '# ' in front.", source, first
            )
        paths = [with_key(split_path(text, mark), key) for key, text in keyed]
    add_paths(outline, paths, lambda row, why: InputError(f"{source}, line {lines[row][0]}: {why}"))
    return outline


def with_key(path: list[Step], key: str) -> list[Step]:
    return [*path[:-1], (path[-1][0], key)] if path and key else path


def _keyed(lines: list[str]) -> list[tuple[str, str]]:
    """Each line's key and the rest. Where every line has its own, a first word is a key."""
    lines = [unquoted(line.strip(" \t").rstrip(",;")) for line in lines]
    found = list(map(_LEADING_KEY.fullmatch, lines))
    keyed = [(each[1] or each[2] or each[3], unquoted(each[4])) for each in found if each]
    is_keyed = (
        bool(keyed)
        and len(keyed) * 10 >= (len(lines) - (not found[0])) * 9
        and not any(
            key.endswith(">") or text.startswith(">") or PATH_MARK in key for key, text in keyed
        )
    )
    if is_keyed and len({key for key, _ in keyed}) * 10 >= len(keyed) * 7:
        rest = iter(keyed)
        return [next(rest) if each else ("", line) for each, line in zip(found, lines, strict=True)]
    return [("", line) for line in lines]


def quoted_step(name: str) -> str:
    """A name in a written path, as a JSON string if it could be misread."""
    is_unsafe = re.search(
        r'^[\s"#\ufeff]|^sep=|\s$|(^|\s)>(\s|$)|[\x00-\x1f\x85\u2028\u2029]', name
    )
    return json.dumps(name, ensure_ascii=False) if is_unsafe else name


def _written_path(line: str) -> list[Step]:
    def plain(step: str) -> str:
        with suppress(ValueError):
            return str(json.loads(step)) if step.startswith('"') else step
        return step

    steps = [plain(step) for step in _QUOTED_STEP.findall(line.strip(" \t"))]
    key = steps.pop(0) if "\t" in line.strip(" \t") else ""
    return with_key([(step, "") for step in steps], key)

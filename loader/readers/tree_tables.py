"""Step 3 of a read: a table's rows become a taxonomy's nodes, by its layout alone."""

import html
import re
from collections import defaultdict
from difflib import get_close_matches

from arborvec.loader.core.arrays import NOBODY, ROOT
from arborvec.loader.core.hierarchy import no_single_entity
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.readers.account import undefined_parents
from arborvec.loader.readers.codes import implied_parents, plain_codes
from arborvec.loader.readers.headings import column_named, columns_of
from arborvec.loader.readers.layout import (
    HTML_ESCAPE,
    Layout,
    escapes_names,
    first_of,
    names_in,
    translations,
)
from arborvec.loader.readers.outline import Node, Outline, Stored
from arborvec.loader.readers.path_tables import read_path_rows
from arborvec.loader.readers.paths import split_path
from arborvec.loader.readers.resaved import restore_text
from arborvec.loader.readers.table import EXPORT_FORMAT, TRUTH, Table, listed
from arborvec.output import counted, log, some
from arborvec.settings import check_format

# What databases and people write for "no parent".
_NO_PARENT = re.compile(r"\s*(0|0\.0|-1?|null|none|nan?|#?n/a|root|\\n|\[\])?\s*", re.IGNORECASE)
# NAICS marks titles with a raised T, which a sheet holds as a plain one.
_FOOTNOTE = re.compile(r"(?<=[a-z)])T\s*$")


def export_format(table: Table, stamp: int | None) -> int | None:
    """The version of the export, if arborvec wrote the table."""
    if column_named(table.header, "key", "parent_key") is not None:
        stamps = set(table.texts(column_named(table.header, "format")))
        stamp = max((int(cell) for cell in stamps if cell.isdecimal()), default=stamp)
        check_format(table.source, stamp or 1, EXPORT_FORMAT)
    return stamp


def shape_of(layout: Layout) -> str:
    if layout.separator:
        return f"paths with {layout.separator.strip()!r} between the names"
    if layout.parent is not None or layout.parent_key is not None:
        return "rows that name their parent"
    if layout.levels:
        return "one column a level"
    return "a nested tree" if layout.code is None else "codes that imply the tree"


def read_tree_table(table: Table, layout: Layout, stored: Stored, stamp: int | None) -> Outline:
    outline = Outline(table.source, table=table, layout=layout, format=stamp)
    if layout.separator or layout.levels:
        read_path_rows(outline, table, layout)
    elif layout.parent is not None or layout.parent_key is not None:
        _ParentRows(outline, table, layout, stored).link()
    elif layout.code is not None:
        _read_coded_rows(outline, table, layout)
    else:
        assert table.nesting is not None
        names = names_in(table, layout, layout.name)
        rows = [row for row, name in enumerate(names) if name]
        _add_rows(outline, table, names, table.texts(layout.key), table.nesting, rows)
    if len(cells := translations(table, layout, layout.name)) > 1:
        for node in outline.nodes:
            if node.row >= 0:
                found = {tag: texts[node.row] for tag, texts in cells.items() if texts[node.row]}
                node.translations = found or node.translations
    _tidy_names(outline, table, layout)
    return outline


def _tidy_names(outline: Outline, table: Table, layout: Layout) -> None:
    """Undo what WordPress and NAICS do to the names that they publish."""
    names = [node.name for node in outline.nodes]
    if escapes_names(table, layout) and "&" in "".join(names):
        for node in outline.nodes:
            node.name = HTML_ESCAPE.sub(lambda found: html.unescape(found[0]), node.name)
    is_coded = layout.code is not None or bool(layout.level_keys)
    if is_coded and sum(bool(_FOOTNOTE.search(name)) for name in names) > len(names) / 10 + 1:
        log.info("%s: the footnote's T is taken off the names.", table.source)
        for node in outline.nodes:
            node.name = _FOOTNOTE.sub("", node.name)


def _read_coded_rows(outline: Outline, table: Table, layout: Layout) -> None:
    codes = plain_codes(table.texts(layout.code))
    depths = table.texts(first_of(table, (), "depth"))
    parents = [[] if up == ROOT else [up] for up in implied_parents(codes, depths, is_sure=True)]
    names = [name.strip() for name in names_in(table, layout, layout.name)]
    if layout.name is None:
        names = [code.rpartition(".")[2] for code in codes]
    # Notes stand under many classifications, in the one column or the other.
    rows = [row for row, code in enumerate(codes) if code and (names[row] or " " not in code)]
    keys = codes if layout.key is None else table.texts(layout.key)
    _add_rows(outline, table, names, keys, parents, rows)


def _add_rows(
    outline: Outline,
    table: Table,
    names: list[str],
    keys: list[str],
    parents: list[list[int]],
    rows: list[int],
) -> None:
    """Rows whose `parents` are known as rows. Those of one key, or of one place, share a node."""
    nodes: dict[int, int] = {}
    if left := len(table) - len(rows):
        log.warning(
            "%s: left out %s no name or no code.",
            table.source,
            counted(left, "row that has", "rows that have"),
        )
    for row in rows:
        place = keys[row] or tuple([nodes.get(up, -2 - up) for up in parents[row]])
        nodes[row] = outline.add_row(row, names[row], keys[row], place)
    for row, node in nodes.items():
        for up in parents[row]:
            outline.link(node, nodes.get(up, ROOT))


class _ParentRows:
    """Rows that name their parent by its key, by its name, or by both."""

    def __init__(self, outline: Outline, table: Table, layout: Layout, stored: Stored) -> None:
        self.outline, self.table, self.layout, self.stored = outline, table, layout, stored
        self.names, self.keys = names_in(table, layout, layout.name), table.texts(layout.key)
        self.parent_names = table.texts(layout.parent)
        self.parent_keys = table.texts(layout.parent_key)
        self.paths = table.texts(layout.path)
        if not outline.format and all(re.fullmatch(r"\d+\.0", key) for key in self.keys):
            self.keys = [key.removesuffix(".0") for key in self.keys]
        if stored:
            restore_text(table, stored, self.keys, self.names, self.parent_keys, self.parent_names)
        self.by_key: dict[str, int] = {}
        self.by_name: dict[str, list[int]] = defaultdict(list)
        self.by_path: dict[str, int] = {}
        self.overruled: list[str] = []
        self.undefined: list[str] = []
        truths = table.texts(layout.truth)
        self.rows = [
            row for row, cell in enumerate(truths) if TRUTH.get(cell.strip().lower(), True)
        ]
        self.nodes = self._add_nodes()
        for at in columns_of(table.header, "slug"):
            slugs = table.texts(at)
            self.by_key = {
                slugs[r]: node for r, node in self.nodes.items() if slugs[r]
            } | self.by_key
        cells = set(self.parent_names)
        # Under the heading `parent`, many tables have ids.
        self.keys_first = len(cells & self.by_key.keys()) > len(cells & self.by_name.keys())
        # With no row at the top, the rows are edges, and the top nodes are only ever parents.
        self.makes_parents = layout.is_edge_list or not any(map(self._is_top, self.rows))
        outline.is_edge_list = self.makes_parents
        self.loose = {name.strip(): rows for name, rows in self.by_name.items()}

    def _add_nodes(self) -> dict[int, int]:
        """Each row's node. Rows with one key, or edges with one name, share theirs."""
        nodes, repeats, is_edge_list = {}, [], self.layout.is_edge_list
        for row in self.rows:
            name, key = self.names[row], self.keys[row]
            place = is_edge_list or (self.parent_keys[row], self.parent_names[row], self.paths[row])
            node = nodes[row] = self.outline.add_row(row, name, key, place)
            if self.outline.nodes[node].row == row:
                self._note(node, name, key)
            elif not key and not is_edge_list:
                repeats.append(name)
            self.by_path.setdefault(self.paths[row], node)
        if repeats:
            log.warning(
                "%s repeats %s: %s.", self.table.source, counted(len(repeats), "row"), some(repeats)
            )
        return nodes

    def _note(self, node: int, name: str, key: str) -> None:
        self.by_name[name].append(node)
        if key:
            self.by_key[key] = node

    def _is_top(self, row: int) -> bool:
        for cell in (self.parent_names[row], self.parent_keys[row]):
            is_defined = cell in self.by_key or cell in self.by_name
            is_own = cell == self.keys[row] != ""
            if not is_own and (is_defined or not _NO_PARENT.fullmatch(cell)):
                return False
        return True

    def link(self) -> None:
        outline, layout = self.outline, self.layout
        has_both = layout.parent is not None and layout.parent_key is not None
        if has_both and self.makes_parents:
            for row in self.rows:
                name, key = self.parent_names[row], self.parent_keys[row]
                if name and key and key not in self.by_key and layout.key is not None:
                    self._note(outline.add(Node(name, key)), name, key)
        # A parent that is given as a path can be found only once the others are linked.
        for row in sorted(self.rows, key=lambda row: self.parent_names[row].count(PATH_MARK)):
            if not outline.format and self._is_top(row):
                found = [ROOT]
            elif has_both:
                found = [self._by_both(row)]
            else:
                found = self._by_one(row)
            for parent in found:
                outline.link(self.nodes[row], parent)
                outline.places.setdefault((parent, self.names[row]), self.nodes[row])
        if self.undefined and not any(node.parents for node in outline.nodes):
            raise self.table.error(
                0,
                f"no row has a key that is given as a parent, such as {self.undefined[0]!r}. "
                "Name the column of those keys with --key-column.",
            )
        undefined_parents(self.table.source, self.undefined, self._advice())
        if self.overruled:
            names = some(self.overruled)
            log.warning("parent and parent_key disagree for %s. The parent column won.", names)
        also = column_named(self.table.header, "also_under")
        for row, keys in enumerate(self.table.lists(also) if also is not None else ()):
            # A further parent may have been deleted from the sheet.
            for key in keys if outline.nodes[self.nodes[row]].parents else ():
                outline.link(self.nodes[row], self.by_key.get(key, ROOT))
        outline.given |= {"also_under"} if also is not None else set()

    def _advice(self) -> str:
        if self.keys_first or self.layout.parent is None or not self.undefined:
            return "Those edges are left out."
        near = get_close_matches(self.undefined[0], self.names, 1)
        return "They are made, at the top." + "".join(f" Did you mean {n!r}?" for n in near)

    def _keyed(self, cell: str) -> int | None:
        # pandas writes 1.0 in a column of whole numbers that has a gap.
        return self.by_key.get(cell, self.by_key.get(cell.strip().removesuffix(".0")))

    def _candidates(self, cell: str, *, keys_first: bool) -> list[int]:
        if not cell.strip() and cell not in self.by_name:
            return [ROOT]
        keyed = [] if (node := self._keyed(cell)) is None else [node]
        named = self.by_name.get(cell) or self.loose.get(cell.strip(), [])
        return (keyed or named) if keys_first else (named or keyed)

    def _by_one(self, row: int) -> list[int]:
        cell = self.parent_names[row] or self.parent_keys[row]
        keys_first = self.keys_first or self.layout.parent is None
        found = self._candidates(cell, keys_first=keys_first)
        if not found:
            parts = listed(cell)
            several = [self._candidates(part, keys_first=keys_first) for part in parts]
            sure = [each[0] for each in several if len(each) == 1]
            if sure and (len(sure) == len(several) or keys_first):
                self.undefined += [p for p, each in zip(parts, several, strict=True) if not each]
                return sure
            if cell.startswith("[") and len(parts) == 1:
                cell = parts[0]
        return [
            self._one_of(
                row, cell, found, is_key=keys_first and self.layout.name != self.layout.key
            )
        ]

    def _by_both(self, row: int) -> int:
        """Where the two cells disagree, the one that was edited wins, or else the name."""
        name, key = self.parent_names[row], self.parent_keys[row]
        keyed = self._keyed(key) if key else ROOT
        # Many rows may have a parent called "Other", and most need no search.
        if keyed is not None and name == ("" if keyed == ROOT else self.outline.nodes[keyed].name):
            return keyed
        named = self._candidates(name, keys_first=False)
        own = self.keys[row] or self.names[row]
        before = self.stored[own][0] if own in self.stored else None
        was_named = (ROOT if before == "" else self.by_key.get(str(before), NOBODY)) in named
        parent_was_renamed = self._was_called(key, keyed, name)
        key_differs = key != before and not self._path_leads_to(row, keyed)
        # A row that was added by hand has neither key, also when its sheet is given again.
        only_key_was_edited = (
            bool(self.keys[row] or key) and before is not None and key_differs and was_named
        )
        only_key_is_given = not name and before is None and not self.outline.format
        if keyed is not None and (
            keyed in named or parent_was_renamed or only_key_was_edited or only_key_is_given
        ):
            return keyed
        if parent_was_renamed and all(self.outline.nodes[n].key in self.stored for n in named):
            cause = f"its parent {name!r} has no row. Put that back, or give it another parent."
            self.outline.faults.append(self.table.error(row, cause))
        if key and key_differs:
            self.overruled.append(self.names[row])
        return self._one_of(row, name, named, is_key=False)

    def _path_leads_to(self, row: int, parent: int | None) -> bool:
        """Whether a row's exported path has this parent, as when the sheet is given again."""
        has_origin = column_named(self.table.header, "origin") is not None
        if not has_origin or parent is None or not self.paths[row]:
            return False
        above = self.paths[row].rpartition(PATH_MARK)[0]
        return self.by_path.get(above) == parent if above else parent == ROOT

    def _was_called(self, key: str, node: int | None, name: str) -> bool:
        """Whether a node had this name when it was exported."""
        if key in self.stored:
            return self.stored[key][1] == name
        row = -1 if node is None or node == ROOT else self.outline.nodes[node].row
        return bool(name) and row >= 0 and (PATH_MARK + self.paths[row]).endswith(PATH_MARK + name)

    def _one_of(self, row: int, cell: str, found: list[int], *, is_key: bool) -> int:
        if len(found) > 1:
            above = self.by_path.get(self.paths[row].rpartition(PATH_MARK)[0] or "\0")
            others = [node for node in found if node != self.nodes[row]]
            found = [above] if above in others else others
        if len(found) == 1:
            return found[0]
        if not found and PATH_MARK in cell:
            path, node = [name for name, _ in split_path(cell, PATH_MARK)], ROOT
            for name in path:
                node = self.outline.places.get((node, name), NOBODY)
            if node != NOBODY or self.makes_parents:
                return self.outline.node_at(path)
        # In an export, a parent that is not there is a slip of whoever edited it.
        is_sheet = self.outline.format or (self.layout.parent_key is not None and not is_key)
        if found or (is_sheet and (is_key or not self.makes_parents)):
            self.outline.faults.append(self.table.error(row, self._unknown(cell, found, is_key)))
        elif is_key or not self.makes_parents:
            self.undefined.append(cell)
            if is_key:
                return ROOT
        places = self.outline.places
        if (NOBODY, cell) not in places:
            places[NOBODY, cell] = self.outline.add(Node(cell))
            places.setdefault((ROOT, cell), places[NOBODY, cell])
        return places[NOBODY, cell]

    def _unknown(self, cell: str, found: list[int], is_key: bool) -> str:
        keys = [self.outline.nodes[node].key for node in found]
        if not all(keys):
            return (
                f"{len(keys)} rows are named {cell!r}. Give the parent as a path, such as "
                f"'Top > {cell}', or add the columns key and parent_key."
            )
        if is_key and not found:
            return f"no row has the key {cell!r}, which is given as its parent."
        # Looking for near matches takes a while, and only the first fault is ever shown.
        return str(no_single_entity(cell, keys, () if self.outline.faults else self.names))

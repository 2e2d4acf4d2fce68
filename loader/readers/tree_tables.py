"""Taxonomies in tables, and those whose rows name their parent."""

import re
from collections import defaultdict

from arborvec.loader.core.arrays import NOBODY, ROOT
from arborvec.loader.core.hierarchy import no_single_entity
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.readers.headings import column_named
from arborvec.loader.readers.layouts import TRUTH, Layout
from arborvec.loader.readers.outline import Node, Outline, Stored
from arborvec.loader.readers.path_tables import read_path_rows
from arborvec.loader.readers.paths import split_path
from arborvec.loader.readers.resaved import restore_text
from arborvec.loader.readers.table import EXPORT_FORMAT, Table
from arborvec.output import log, some
from arborvec.settings import check_format

# What databases and people write for "no parent".
_NO_PARENT = {"", "0", "-1", "-", "null", "none", "nan", "na", "n/a", "#n/a", "root", "\\n", "[]"}


def read_tree_table(table: Table, layout: Layout, stored: Stored, stamp: int | None) -> Outline:
    outline = Outline(table.source, table=table, used=layout.columns, format=stamp)
    if column_named(table.header, ["key", "parent_key"]) is not None:
        # The first row's: a row of totals may have summed the column.
        stamps = table.texts(column_named(table.header, ["format"]))
        outline.format = max((int(cell) for cell in set(stamps) if cell.isdecimal()), default=stamp)
        check_format(table.source, outline.format or 1, EXPORT_FORMAT)
    if layout.has_parents:
        _ParentRows(outline, table, layout, stored).link()
    else:
        read_path_rows(outline, table, layout)
    return outline


class _ParentRows:
    """Rows that name their parent by its key, by its name, or by both."""

    def __init__(self, outline: Outline, table: Table, layout: Layout, stored: Stored) -> None:
        self.outline, self.table, self.layout, self.stored = outline, table, layout, stored
        self.names, self.keys = table.texts(layout.name), table.texts(layout.key)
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
        truths = table.texts(layout.truth)
        self.rows = [
            row for row, cell in enumerate(truths) if TRUTH.get(cell.strip().lower(), True)
        ]
        self.nodes = self._add_nodes()
        cells = set(self.parent_names)
        # Under the heading `parent`, many tables have ids.
        self.keys_first = len(cells & self.by_key.keys()) > len(cells & self.by_name.keys())
        # With no row at the top, the rows are edges, and the top nodes are only ever parents.
        self.makes_parents = layout.is_edge_list or not any(map(self._is_top, self.rows))
        outline.is_edge_list = self.makes_parents
        self.loose = {name.strip(): rows for name, rows in self.by_name.items()}

    def _add_nodes(self) -> dict[int, int]:
        """Each row's node. Rows with one key, or edges with one name, share theirs."""
        nodes, repeats = {}, []
        seen: dict[tuple[str, ...], int] = {}
        for row in self.rows:
            name, key = self.names[row], self.keys[row]
            if not name:
                raise self.table.error(row, "the name is empty. Fill it in, or delete its row.")
            place = (self.parent_keys[row], self.parent_names[row], self.paths[row])
            identity = (key,) if key else ("", name, *(() if self.layout.is_edge_list else place))
            if identity not in seen:
                seen[identity] = self._add(name, key, row)
            elif key and (self.outline.format or self.outline.nodes[seen[identity]].name != name):
                raise self.table.error(row, f"the key {key!r} is there twice.")
            elif not key and not self.layout.is_edge_list:
                repeats.append(name)
            nodes[row] = seen[identity]
            self.by_path.setdefault(self.paths[row], nodes[row])
        if repeats:
            log.warning("%s repeats %d rows: %s.", self.table.source, len(repeats), some(repeats))
        return nodes

    def _add(self, name: str, key: str, row: int = -1) -> int:
        node = self.outline.add(Node(name, key, row=row))
        self.by_name[name].append(node)
        if key:
            self.by_key[key] = node
        return node

    def _is_top(self, row: int) -> bool:
        cells = (self.parent_names[row], self.parent_keys[row])
        return all(
            cell == self.keys[row] != ""
            or (
                cell.strip().lower() in _NO_PARENT
                and cell not in self.by_key
                and cell not in self.by_name
            )
            for cell in cells
        )

    def link(self) -> None:
        outline, layout = self.outline, self.layout
        has_both = layout.parent is not None and layout.parent_key is not None
        if has_both and self.makes_parents:
            for row in self.rows:
                name, key = self.parent_names[row], self.parent_keys[row]
                if name and key and key not in self.by_key and layout.key is not None:
                    self._add(name, key)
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
        if self.overruled:
            names = some(self.overruled)
            log.warning("parent and parent_key disagree for %s. The parent column won.", names)
        also = column_named(self.table.header, ["also_under"])
        for row, keys in enumerate(self.table.lists(also) if also is not None else ()):
            # A further parent may have been deleted from the sheet.
            for key in keys if outline.nodes[self.nodes[row]].parents else ():
                outline.link(self.nodes[row], self.by_key.get(key, ROOT))
        outline.given |= {"also_under"} if also is not None else set()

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
            parts = [part.strip(" \"'") for part in re.split("[,;|]", cell.strip("[]"))]
            several = [self._candidates(part, keys_first=keys_first) for part in parts if part]
            sure = [each[0] for each in several if len(each) == 1]
            # Ids that lead out of the file, as to another vocabulary, cannot be followed.
            if sure and (len(sure) == len(several) or keys_first):
                return sure
            if keys_first and "://" in cell:
                log.warning("%s", self.table.error(row, f"its parent {cell} is not in the file."))
                return [ROOT]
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
        # A row that was added by hand has neither key, also when its sheet is given again.
        only_key_was_edited = (
            bool(self.keys[row] or key) and before not in (None, key) and was_named
        )
        only_key_is_given = not name and before is None and not self.outline.format
        if keyed is not None and (
            keyed in named or parent_was_renamed or only_key_was_edited or only_key_is_given
        ):
            return keyed
        if parent_was_renamed and all(self.outline.nodes[n].key in self.stored for n in named):
            cause = f"its parent {name!r} has no row. Put that back, or give it another parent."
            self.outline.faults.append(self.table.error(row, cause))
        if key and key != before:
            self.overruled.append(self.names[row])
        return self._one_of(row, name, named, is_key=False)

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
        if found or is_key or not self.makes_parents:
            self.outline.faults.append(self.table.error(row, self._unknown(cell, found, is_key)))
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

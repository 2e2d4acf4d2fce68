"""Keeping an `Outline` in step with the stored tree, whoever changes that."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from arborvec.cypher.database import Database, Row
from arborvec.errors import StateError
from arborvec.loader.core.languages import language_tag
from arborvec.loader.store import access, history
from arborvec.loader.store.node_reader import all_keys, read_nodes
from arborvec.loader.store.nodes import Node
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import changed_by_hand
from arborvec.review_page.outline import Outline

_ENTRIES_FOLLOWED = 50
# After a larger change, reading the whole tree again is as quick.
_MOST_NODES_FOLLOWED = 5_000


class Mirror:
    """The history says which nodes a change touched, and only those are read again."""

    record: TreeRecord
    outline: Outline

    def __init__(self, db: Database, tree: str | None) -> None:
        self.db, self.name = db, access.tree_record(db, tree).name
        self.entries: list[Row] = []
        # The entry that `redo` would apply.
        self.undone: Row | None = None
        self._lock = threading.RLock()
        self._revision: str | None = None
        # An undone entry may be replaced, so what it touched must be known beforehand. By stamp.
        self._touched: dict[str, list[str] | None] = {}
        self._doubted: set[str] = set()
        self._catch_up()

    @contextmanager
    def current(self) -> Iterator["Mirror"]:
        """The mirror as the tree is now. It stays so for the length of the block."""
        with self._lock:
            # Another writer may overtake the reading, and then it starts again.
            for _ in range(3):
                with suppress(StateError):
                    self._catch_up()
                    break
            else:
                self._catch_up()
            yield self

    @property
    def latest(self) -> Row | None:
        return next(iter(self.entries), None)

    def doubt(self, keys: Collection[str]) -> None:
        """Read these again. A change in plain Cypher leaves no entry in the history."""
        with self._lock:
            self._doubted.update(keys)

    def _catch_up(self) -> None:
        record = access.tree_record(self.db, self.name)
        if record.revision == self._revision and not self._doubted:
            return
        asked = {"tree": self.name, "last": record.last_change, "count": _ENTRIES_FOLLOWED}
        entries = [row["entry"] for row in self.db.read("review/latest_changes", **asked)]
        changed = self._changed_keys(record, entries)
        nodes = self._read(record, all_keys(self.db, record) if changed is None else changed)
        for entry in entries[:1]:
            self._keys_of(record, entry)
        undone = history.undone(self.db, record)
        access.check_unchanged(self.db, record)
        if changed is None:
            if not (outline := Outline(nodes, language_tag(record.lang))).is_whole:
                raise changed_by_hand(record)
            self.outline = outline
        else:
            self.outline.update(nodes)
        stamps = {entry["stamp"] for entry in entries}
        self._touched = {stamp: keys for stamp, keys in self._touched.items() if stamp in stamps}
        self.record, self._revision, self.entries = record, record.revision, entries
        self.undone = undone and {name: undone[name] for name in ("number", "action", "summary")}
        self._doubted = set()

    def _changed_keys(self, record: TreeRecord, entries: list[Row]) -> list[str] | None:
        """None if anything may have changed."""
        shared = {each["stamp"] for each in entries} & {each["stamp"] for each in self.entries}
        if not shared or self._disagrees(record):
            return None
        last_shared = max(each["number"] for each in entries if each["stamp"] in shared)
        undone = [self._touched.get(e["stamp"]) for e in self.entries if e["number"] > last_shared]
        done = [self._keys_of(record, e) for e in entries if e["number"] > last_shared]
        if None in (lists := undone + done):
            return None
        return list({key for keys in lists for key in keys or ()})

    def _disagrees(self, record: TreeRecord) -> bool:
        """Whether a doubted node differs although the history has nothing new."""
        if record.revision != self._revision:
            return False
        known = self.outline.entities | self.outline.waiting
        return any(
            key in known and (node.name, node.parent) != (known[key].name, known[key].parent)
            for key, node in self._read(record, list(self._doubted)).items()
        )

    def _keys_of(self, record: TreeRecord, entry: Row) -> list[str] | None:
        if entry["stamp"] not in self._touched:
            is_small = not entry["whole"] and entry["rows"] <= _MOST_NODES_FOLLOWED
            rows = history.rows_of(self.db, record, entry)
            self._touched[entry["stamp"]] = [row[0] for row in rows] if is_small else None
        return self._touched[entry["stamp"]]

    def _read(self, record: TreeRecord, keys: list[str]) -> dict[str, Node]:
        # A depth changes with an ancestor's move, which the history notes only of that ancestor.
        return {
            key: node._replace(vector=None, depth=None)
            for key, node in read_nodes(self.db, record, keys).items()
        }

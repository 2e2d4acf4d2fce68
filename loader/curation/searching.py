"""Searching a stored tree from a copy in memory, which is kept between calls.

The whole tree is read once. After that the history says which entities have changed, and those are
read again and searched beside it.
"""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from arborvec.cypher.database import Database, Row
from arborvec.loader.core.arrays import Flags, Floats
from arborvec.loader.core.concepts import Concept
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.languages import language_tag
from arborvec.loader.core.views import MAX_LEVELS
from arborvec.loader.search.term_search import TermSearch
from arborvec.loader.store import access, history
from arborvec.loader.store.changed_vectors import mean_vectors, own_vectors, text_encoder
from arborvec.loader.store.node_reader import read_nodes
from arborvec.loader.store.nodes import Node
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import read_tree, with_vectors

_TREES_KEPT = 3
# Beyond these, the whole tree is read again.
_ENTRIES_FOLLOWED, _NODES_FOLLOWED = 50, 2_000
# Up to these, a tree is read and its missing vectors are made in about a second.
_QUICK_ENTITIES, _QUICK_UNEMBEDDED = 20_000, 200

# By the element id of the tree's record, which also tells databases apart. The latest is last.
_kept: dict[str, "SearchedTree"] = {}
_lock = threading.Lock()


def searched_tree(db: Database, record: TreeRecord) -> "SearchedTree":
    """The tree as `record` describes it."""
    with _lock:
        found = _kept.pop(record.id, None)
        if not found or found.record.revision != record.revision:
            changed = found.snapshot.changed_keys(db, record) if found else None
            snapshot = found.snapshot if found and changed is not None else _Snapshot.of(db, record)
            found = SearchedTree(db, record, snapshot, changed or [])
            access.check_unchanged(db, record)
        _kept[record.id] = found
        while len(_kept) > _TREES_KEPT:
            del _kept[next(iter(_kept))]
        return found


def names_by_meaning(db: Database, record: TreeRecord, text: str, top: int = 3) -> list[str]:
    """The names nearest to a text, or none if finding them would keep a person waiting."""
    encoder = text_encoder(record)
    if not encoder or record.entities > _QUICK_ENTITIES:
        return []
    if record.width and record.unembedded > _QUICK_UNEMBEDDED:
        return []
    texts = [] if record.width else read_tree(db, record).terms.texts
    if not encoder.is_quick_with([text, *texts]):
        return []
    found = searched_tree(db, record).best(encoder.encode([text])[0], text, top, "")
    return list(dict.fromkeys(row["name"] for row in found))


@dataclass(frozen=True)
class _Snapshot:
    """The whole tree at one entry of its history."""

    record: TreeRecord
    entry: Row | None
    tree: Hierarchy
    search: TermSearch

    @classmethod
    def of(cls, db: Database, record: TreeRecord) -> "_Snapshot":
        tree = with_vectors(db, record)
        columns = zip(tree.names, tree.aliases, tree.details, strict=True)
        labels = [_labels(record, *each) for each in columns]
        entry = next(iter(_entries(db, record, record.last_change)), None)
        return cls(record, entry, tree, TermSearch(labels, tree.terms.vectors, record.metric))

    def changed_keys(self, db: Database, now: TreeRecord) -> list[str] | None:
        """The keys that later entries have touched. None if anything may have changed."""
        then = self.record
        if (now.width, now.metric, now.lang) != (then.width, then.metric, then.lang):
            return None
        if not 0 <= now.last_change - then.last_change <= _ENTRIES_FOLLOWED:
            return None
        entries = _entries(db, now, then.last_change)
        later = entries[1:]
        if entries[:1] != [self.entry] or any(entry["whole"] for entry in later):
            return None
        if sum(entry["rows"] for entry in later) > _NODES_FOLLOWED:
            return None
        return list({row[0] for entry in later for row in history.rows_of(db, now, entry)} - {""})

    @cached_property
    def children(self) -> dict[str, list[str]]:
        """The keys under each key, by further parents too."""
        found = defaultdict(list)
        for key in self.tree.keys:
            for parent in self.tree.above(key):
                found[parent].append(key)
        return dict(found)


def _labels(
    tree: TreeRecord, name: str, aliases: Sequence[str], details: str | None
) -> Sequence[str]:
    """All that an entity is called, in any language."""
    if details is None:
        return name, *aliases
    concept = Concept.of(details, name, aliases, None, language_tag(tree.lang))
    return list({name, *aliases, *concept.labels.values(), *chain(*concept.other_labels.values())})


def _entries(db: Database, tree: TreeRecord, first: int) -> list[Row]:
    found = db.read("search/entries_since", tree=tree.name, first=first, last=tree.last_change)
    return [row["entry"] for row in found]


class SearchedTree:
    """A snapshot, and the entities that have changed since."""

    def __init__(
        self, db: Database, record: TreeRecord, snapshot: _Snapshot, changed: list[str]
    ) -> None:
        self.record, self.snapshot, self.encoder = record, snapshot, text_encoder(record)
        old = snapshot.tree
        self.width: int = old.terms.vectors.shape[1]
        nodes = read_nodes(db, record, changed)
        vectors = own_vectors(db, record, {key: n for key, n in nodes.items() if n.in_tree})

        def read(keys: list[str]) -> dict[str, Floats]:
            unchanged = (key for key in keys if key not in nodes and key in old.rows)
            return {key: old.terms.vectors[old.rows[key]] for key in unchanged} | vectors

        former_parents = [old.above(key)[0] for key in changed if key in old.rows]
        vectors |= mean_vectors(db, record, changed + former_parents, read)
        nodes |= read_nodes(db, record, [key for key in vectors if key not in nodes])
        self._nodes: dict[str, Node] = {key: n for key, n in nodes.items() if n.in_tree}
        self._unchanged = np.ones(len(old), bool)
        self._unchanged[[old.rows[key] for key in nodes if key in old.rows]] = False
        matrix = np.full((len(self._nodes), self.width), np.nan, np.float32)
        for row, key in enumerate(self._nodes):
            matrix[row] = vectors.get(key, np.nan)
        labels = [_labels(record, n.name or "", n.aliases, n.details) for n in self._nodes.values()]
        self._search = TermSearch(labels, matrix, record.metric)
        self._last_subtree = "", (self._unchanged, np.ones(len(matrix), bool))

    def best(self, vector: Floats, text: str | None, top: int, under: str) -> list[Row]:
        """The nearest entities among the one with the key `under` and all below it."""
        parts = (self.snapshot.search, self.snapshot.tree.keys), (self._search, list(self._nodes))
        found: list[tuple[float, str]] = []
        for (search, keys), allowed in zip(parts, self._inside(under), strict=True):
            if allowed.any():
                rows, scores = search.best(vector, text, top, allowed)
                found += zip(scores.tolist(), (keys[row] for row in rows), strict=True)
        return [
            {"name": self._name(key), "key": key, "path": self._path(key), "score": round(score, 6)}
            for score, key in sorted(found, key=lambda each: -each[0])[:top]
        ]

    def _inside(self, top: str) -> tuple[Flags, Flags]:
        """Which of the snapshot's entities, and which of the changed ones, are in a subtree."""
        if not top:
            return self._unchanged, np.ones(len(self._nodes), bool)
        if (last := self._last_subtree)[0] != top:
            keys, rows = self._subtree(top), self.snapshot.tree.rows
            inside = np.zeros(len(rows), bool)
            inside[[rows[key] for key in keys if key in rows]] = True
            changed = np.array([key in keys for key in self._nodes], bool)
            self._last_subtree = last = top, (inside & self._unchanged, changed)
        return last[1]

    def _subtree(self, top: str) -> set[str]:
        rows, moved = self.snapshot.tree.rows, defaultdict(list)
        for key, node in self._nodes.items():
            for parent in node.above:
                moved[parent].append(key)
        found, waiting = {top}, [top]
        while waiting:
            parent = waiting.pop()
            stayed = (k for k in self.snapshot.children.get(parent, ()) if self._unchanged[rows[k]])
            new = {*stayed, *moved[parent]} - found
            found |= new
            waiting += new
        return found

    def _name(self, key: str) -> str:
        old = self.snapshot.tree
        return str(self._nodes[key].name) if key in self._nodes else old.names[old.rows[key]]

    def _path(self, key: str) -> str:
        """As `views.paths` writes it."""
        names: list[str] = []
        while key and len(names) <= MAX_LEVELS:
            names.append(self._name(key))
            key = (self._nodes[key].above if key in self._nodes else self.snapshot.tree.above(key))[
                0
            ]
        return PATH_MARK.join(reversed(names if len(names) <= MAX_LEVELS else [*names[:2], "..."]))

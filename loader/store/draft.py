"""The next change to a stored tree, while it is gathered in memory.

A command `set`s what its source or a computation proposes, and notes what a person `decide`s.
`curation.join` then makes the nodes agree with the decisions, and `commit.py` writes them.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from arborvec.cypher.database import Database
from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.decisions import Decision, Decisions
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import KEY_PREFIX
from arborvec.loader.core.terms import Terms
from arborvec.loader.store import access, migration, vectors
from arborvec.loader.store.node_reader import all_keys, read_nodes
from arborvec.loader.store.nodes import ABSENT, IN_TREE, Node, decision_of
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import read_tree


@contextmanager
def editing(db: Database, tree: str | None, task: str) -> Iterator["Draft"]:
    """A draft of the tree's next change, under the write lock."""
    with access.writing(db, task) as db:
        yield Draft(db, migration.migrated(db, access.tree_record(db, tree)))


@contextmanager
def previewing(db: Database, tree: str | None) -> Iterator["Draft"]:
    """A draft that is only looked at, and so takes no lock and migrates nothing."""
    with access.reading(db, tree) as record:
        yield Draft(db, record)


class Draft:
    """Nodes by key. A stored one is read when it is first needed, and `load` reads many at once."""

    def __init__(self, db: Database, record: TreeRecord) -> None:
        self.db, self.stored_record = db, record
        # The record as it is to be. Its counts are brought up to date by the commit.
        self.record = record
        self.nodes: dict[str, Node] = {}
        self.new_vectors: dict[str, Floats] = {}
        # All the vectors anew, in the order of the ranks, for a load.
        self.all_vectors: Terms | None = None
        # For each node that is merged away, the key of the one that takes its relationships.
        self.heirs: dict[str, str] = {}
        # The clusters that change, as (name, key) before and after. They need no node to be read.
        self.clusters: dict[str, tuple[tuple[str | None, str | None], tuple[str, str]]] = {}
        # The element ids of the nodes that have been read.
        self.ids: dict[str, str] = {}
        self._stored: dict[str, Node] = {}
        self._has_all_nodes = False
        self._tree: Hierarchy | None = None
        self._ancestry: dict[str, tuple[str, ...]] = {}
        self._decided: dict[str, Decision] = {}
        self._survivors: dict[str, str] = {}
        self._pending: dict[str, Node] = {}
        self._remembered: tuple[Mapping[str, int], Floats] | None = None

    # What is stored.

    def load(self, keys: Iterable[str]) -> None:
        unread = [key for key in dict.fromkeys(keys) if key not in self._stored]
        if self._has_all_nodes:
            self._stored.update(dict.fromkeys(unread, ABSENT))
        else:
            self._stored |= read_nodes(self.db, self.stored_record, unread, self.ids)

    def load_all(self) -> list[str]:
        """Read every node, and give their keys."""
        keys = all_keys(self.db, self.stored_record)
        self.load([*keys, ""])
        self._has_all_nodes = True
        return keys

    def stored(self, key: str) -> Node:
        if key not in self._stored:
            self.load([key])
        return self._stored[key]

    def stored_tree(self) -> Hierarchy:
        """The whole tree before this change, without its vectors."""
        if self._tree is None:
            self._tree = read_tree(self.db, self.stored_record)
        return self._tree

    def stored_depths(self) -> dict[str, int | None] | None:
        """Every entity's depth, if the whole tree has been read."""
        if self._has_all_nodes:
            return {key: node.depth for key, node in self._stored.items() if node.in_tree and key}
        tree = self._tree
        return None if tree is None else dict(zip(tree.keys, tree.depth.tolist(), strict=True))

    def pointing_at(self, keys: Sequence[str]) -> list[str]:
        """The nodes that may have an edge to one of `keys`, in the store or in the draft."""
        if self._has_all_nodes:
            candidates: Iterable[str] = self._stored
        else:
            stored = self.db.read("nodes/pointing", tree=self.record.name, keys=keys)[0]["keys"]
            self.load(stored)
            candidates = dict.fromkeys([*stored, *self.nodes])
        targets = set(keys)
        return [
            key
            for key in candidates
            if (node := self[key]).parent in targets
            or node.duplicate_of in targets
            or any(link.target in targets for link in node.links)
        ]

    # The nodes as they are to be.

    def __getitem__(self, key: str) -> Node:
        return self.nodes.get(key) or self.stored(key)

    def put(self, key: str, node: Node) -> None:
        self._pending.setdefault(key, self[key])
        self.nodes[key] = node

    def set(self, key: str, **fields: Any) -> None:
        self.put(key, self[key]._replace(**fields))

    def take_pending(self) -> dict[str, Node]:
        """The nodes that were put or decided on since this was last asked, as they were then."""
        pending, self._pending = self._pending, {}
        return pending

    def has(self, key: str) -> bool:
        """Whether it is the root, or an entity of the tree."""
        if node := self.nodes.get(key) or self._stored.get(key):
            return not key or node.label in IN_TREE
        if self._tree is not None:
            return not key or key in self._tree.rows
        return not key or key in self._ancestry or self[key].in_tree

    def above(self, key: str) -> tuple[str, ...]:
        """An entity's parent, and then its further parents."""
        if node := self.nodes.get(key) or self._stored.get(key):
            return node.above
        if self._tree is not None and key in self._tree.rows:
            return self._tree.above(key)
        return self._ancestry[key] if key in self._ancestry else self[key].above

    def load_ancestry(self, keys: Iterable[str]) -> None:
        """Read at once what `above` would read level by level."""
        if self._tree is not None or self._has_all_nodes:
            return
        if unread := [key for key in set(keys) if key and key not in self._ancestry]:
            (found,) = self.db.read("nodes/ancestry", tree=self.record.name, keys=unread)
            self._ancestry |= {key: tuple(above) for key, above in found["nodes"]}

    # What people have said.

    def decision(self, key: str) -> Decision:
        return self._decided[key] if key in self._decided else decision_of(self.stored(key))

    def decide(self, key: str, decision: Decision) -> None:
        self._decided[key] = decision
        self.put(key, self[key])

    @cached_property
    def _stored_decided(self) -> list[str]:
        if self._has_all_nodes:
            return [key for key, node in self._stored.items() if decision_of(node)]
        keys: list[str] = self.db.read("nodes/decided", tree=self.record.name)[0]["keys"]
        self.load(keys)
        return keys

    def decided_keys(self) -> list[str]:
        """The keys of which a person may have said something, and those outside the tree."""
        return list(dict.fromkeys([*self._stored_decided, *self._decided]))

    def decisions(self, keys: Iterable[str] | None = None) -> Decisions:
        """All that people have said of the tree, or only of `keys`."""
        self.load(keys := self.decided_keys() if keys is None else list(keys))
        by_key = {key: said for key in keys if (said := self.decision(key))}
        former: dict[str, list[str]] = {}
        for key, said in by_key.items():
            node = self[key]
            for each in (*[key] * said.removed, *said.merged):
                if each.startswith(KEY_PREFIX):
                    former[each] = [re.sub(r" \d+$", "", each.removeprefix(KEY_PREFIX))]
                elif each == key or each in node.listed:
                    former[each] = []
                if each in former:
                    former[each] += [node.listed[each][1]] if each in node.listed else []
                    former[each] += [node.name] if each == key and node.name else []
        return Decisions(by_key, apart=self.record.apart, former_names=former)

    @cached_property
    def _stored_survivors(self) -> dict[str, str]:
        if not self.stored_record.aliased:
            return {}
        (found,) = self.db.read("nodes/merged", tree=self.record.name)
        return {each: key for key, merged in found["merged"] for each in merged}

    def absorb(self, keys: Iterable[str], into: str) -> None:
        """Note that `into`, which lists them as merged or folded, now stands for `keys`."""
        self._survivors.update(dict.fromkeys(keys, into))

    def survivor(self, key: str) -> str | None:
        """The key that stands for one that was merged or folded, in the tree or not."""
        into = self._survivors.get(key)
        if into is None and not self.stored(key).exists:
            into = self._stored_survivors.get(key)
        if into is None or key not in (*self[into].merged_keys, *self.decision(into).merged):
            return None
        return into

    def merged_among(self, keys: Iterable[str]) -> dict[str, str]:
        """`survivor` for many keys, of which it reads only the merged ones."""
        self.load(maybe := [k for k in keys if k in self._stored_survivors or k in self._survivors])
        self.load(self._stored_survivors[key] for key in maybe if key in self._stored_survivors)
        return {key: into for key in maybe if (into := self.survivor(key))}

    def lowest_power(self) -> float:
        if self.record.lowest_power is None:
            (found,) = self.db.read("tree/lowest_power", tree=self.record.name)
            self.record = replace(self.record, lowest_power=found["power"])
        return float(self.record.lowest_power or 0)

    # Vectors.

    def embed(self, keys: Sequence[str], rows: Floats) -> None:
        """Give entities new vectors."""
        self.load(keys)
        self.new_vectors.update(zip(keys, rows, strict=True))
        for key in keys:
            self.put(key, self[key])

    def remember(self, known: Terms) -> None:
        """Keep vectors that were read anyway, so that measuring edges need not read them again."""
        self._remembered = dict(zip(known.keys, range(len(known)), strict=True)), known.vectors

    def vectors_of(self, keys: Sequence[str]) -> Floats:
        """One row a key, with NaN for an entity that has no vector."""
        rows, matrix = self._remembered or ({}, np.zeros((0, 0)))
        self.load(unread := list({k for k in keys if k not in rows and k not in self.new_vectors}))
        read = vectors.read_slots(self.db, self.record, [self[key].slot for key in unread])
        found = dict(zip(unread, read, strict=True)) | self.new_vectors
        return np.stack([found[key] if key in found else matrix[rows[key]] for key in keys])

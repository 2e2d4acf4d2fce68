"""Changes to a stored tree, gathered in memory and then committed as one entry of its history."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from arborvec.cypher.database import Database, Row
from arborvec.errors import InputError
from arborvec.loader.build import tree_vectors
from arborvec.loader.core.arrays import Floats, nullable, spans
from arborvec.loader.core.differences import KINDS, Difference, Position, differences
from arborvec.loader.core.terms import Terms, described
from arborvec.loader.store import access, journal, migration, vectors
from arborvec.loader.store.batches import BATCH
from arborvec.loader.store.nodes import Edge, Node, read_nodes
from arborvec.loader.store.records import Record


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
    """Stored nodes are read when they are first needed; `load` reads many at once."""

    def __init__(self, db: Database, tree: Record) -> None:
        self.db, self.stored_record = db, tree
        self._notes: dict[str, Any] = {}
        self._stored: dict[str, Node] = {}
        self._fields: dict[str, dict[str, Any]] = {}
        self._new_vectors: dict[str, Floats] = {}
        self._vectors: dict[str, Floats] = {}

    @property
    def tree(self) -> Record:
        """The record, with what has been noted."""
        return replace(self.stored_record, properties=self.stored_record.properties | self._notes)

    def note(self, **properties: Any) -> None:
        self._notes |= properties

    def load(self, keys: Iterable[str]) -> None:
        self._stored |= read_nodes(
            self.db, self.stored_record, list(set(keys).difference(self._stored))
        )

    def assume(self, key: str, node: Node) -> None:
        """Take `node` for the stored one, where the caller knows all of it that will change."""
        self._stored[key] = node

    def stored(self, key: str) -> Node:
        if key not in self._stored:
            self.load([key])
        return self._stored[key]

    def __getitem__(self, key: str) -> Node:
        return (
            self.stored(key)._replace(**self._fields[key])
            if key in self._fields
            else self.stored(key)
        )

    def touched(self) -> list[str]:
        self.load(self._fields)
        return list(self._fields)

    def set(self, key: str, **fields: Any) -> None:
        self._fields.setdefault(key, {}).update(fields)

    def put(self, key: str, node: Node) -> None:
        self._fields[key] = node._asdict()
        self._new_vectors.pop(key, None)

    def next_rank(self) -> int:
        self.note(
            last_rank=(
                rank := self._notes.get("last_rank", self.stored_record["last_rank"] or 0) + 1
            )
        )
        return int(rank)

    def embed(self, keys: Sequence[str], rows: Floats) -> None:
        """Give entities new vectors."""
        self._new_vectors.update(zip(keys, rows, strict=True))
        for key in keys:
            self.set(key)

    def remember(self, known: Terms) -> None:
        """Vectors that were read anyway, so that measuring edges need not read them again."""
        self._vectors.update(zip(known.keys, known.vectors, strict=True))

    def vectors_of(self, keys: Sequence[str]) -> Floats:
        """NaN for an entity that has none."""
        unread = list(
            {key for key in keys if key not in self._vectors and key not in self._new_vectors}
        )
        self.load(unread)
        slots = [self[key].slot for key in unread]
        self._vectors.update(
            zip(unread, vectors.read_slots(self.db, self.tree, slots), strict=True)
        )
        return np.stack([self._new_vectors.get(key, self._vectors.get(key)) for key in keys])  # type: ignore[misc]

    def differences(self) -> list[Difference]:
        def positions(nodes: Iterable[tuple[str, Node]]) -> dict[str, Position]:
            return {key: Position(n.name or "", n.parent or "") for key, n in nodes if n.in_tree}

        keys = self.touched()
        before = positions((key, self.stored(key)) for key in keys)
        after = positions((key, self[key]) for key in keys)
        self.load(position.parent for position in chain(before.values(), after.values()))
        return differences(
            before, after, lambda key: self.stored(key).name or "", lambda key: self[key].name or ""
        )

    def counts(self) -> dict[str, int]:
        """How many entities are added, removed, moved, renamed, or changed in another way."""
        counts = dict.fromkeys((*KINDS, "changed"), 0)
        for key in self.touched():
            for kind in _kinds(self.stored(key), self[key]) or ["changed"] * (
                key in self._new_vectors
            ):
                counts[kind] += 1
        return counts

    def commit(self, action: str, summary: str) -> dict[str, int]:
        """Write it all, or nothing if nothing differs. Gives its `counts`."""
        self._drop_outdated_vectors()
        counts = self.counts()
        self._measure()
        blocks = self._blocks()
        deltas: list[journal.Delta] = []
        totals: Counter[str] = Counter()
        for key in self.touched():
            before, after = self.stored(key), self[key]
            if before != after:
                deltas.append(_delta(key, before, after))
                totals.update(after.counts())
                totals.subtract(before.counts())
                totals["moved"] += bool(
                    after.edge and after.edge.pinned and _pin(after) != _pin(before)
                )
        tree = self.stored_record
        self._forget_lowest_power(deltas)
        self.note(**{name: (tree[name] or 0) + change for name, change in totals.items() if change})
        if not self.tree["entities"]:
            raise InputError("That would leave the tree empty. `arborvec drop` removes a tree.")
        notes = {name: value for name, value in self._notes.items() if value != tree[name]}
        if deltas or notes.keys() - {"source_state", "lowest_power"}:
            entry = {"action": action, "summary": summary[:300], "vectors": len(self._new_vectors)}
            journal.commit(self.db, tree, entry | counts, deltas, blocks, notes)
        elif notes:
            tree.update(self.db, **notes)
        return counts

    def _forget_lowest_power(self, deltas: list[journal.Delta]) -> None:
        """It is looked up again when next needed, if this change may have altered it."""
        lowest = self.tree["lowest_power"]
        powers = [
            (before["power"], after["power"]) for _, before, after in deltas if "power" in after
        ]
        if lowest is not None and any(
            old == lowest or (new is not None and new < lowest) for old, new in powers
        ):
            self.note(lowest_power=None)

    def _drop_outdated_vectors(self) -> None:
        """An encoder's vector follows the text. The new one is made when it is first needed."""
        for key in self.touched() if self.tree["encoder"] else ():
            before, after = self.stored(key), self[key]
            texts = {described(node.name or "", node.definition) for node in (before, after)}
            if after.in_tree and len(texts) > 1 and key not in self._new_vectors:
                self.set(key, slot=0)

    def _measure(self) -> None:
        """Give a length to each new edge that has none."""
        edges = {key: self[key].edge for key in self.touched() if "edge" in self._fields[key]}
        todo: list[tuple[str, Edge]] = [
            (key, e) for key, e in edges.items() if e and e.distance is None
        ]
        for span in spans(len(todo) if self.tree["width"] else 0, BATCH):
            keys, parents = [key for key, _ in todo[span]], [edge.parent for _, edge in todo[span]]
            ends = self.vectors_of(
                keys + [parent or key for key, parent in zip(keys, parents, strict=True)]
            )
            placement, to_root = vectors.placement_of(self.tree), [not parent for parent in parents]
            found = tree_vectors.lengths(placement, ends[: len(keys)], ends[len(keys) :], to_root)
            found[np.isnan(ends[:, 0]).reshape(2, -1).any(axis=0)] = np.nan
            for (key, edge), length in zip(todo[span], nullable(found), strict=True):
                self.set(key, edge=edge._replace(distance=length))

    def _blocks(self) -> Iterator[Row]:
        """The blocks that bring the stored vectors and powers in line with the nodes."""
        keys, first = list(self._new_vectors), self.stored_record["last_slot"] + 1
        for slot, key in enumerate(keys, first):
            self.set(key, slot=slot)
        patches = {
            key: self[key].power if self[key].slot else np.nan
            for key in self.touched()
            if self.stored(key).slot
            and key not in self._new_vectors
            and (not self[key].slot or self[key].power != self.stored(key).power)
        }
        self.note(last_slot=first - 1 + len(keys) + len(patches))
        matrix = np.stack(list(self._new_vectors.values())) if keys else None
        return chain(
            vectors.blocks(keys, np.array([self[key].power for key in keys], float), first, matrix),
            vectors.blocks(
                list(patches), np.array(list(patches.values()), float), first + len(keys)
            ),
        )


def _pin(node: Node) -> str | None:
    return node.parent if node.edge and node.edge.pinned else None


def _delta(key: str, before: Node, after: Node) -> journal.Delta:
    names = {name for name, old, new in zip(Node._fields, before, after, strict=True) if old != new}
    if names & {"rank", "slot"}:
        names |= {"rank", "slot"}
    if not (before.in_tree and after.in_tree):
        # Only an entity is matched to the ground truth when its name is written.
        names.add("label")
    return (
        key,
        {name: getattr(before, name) for name in names},
        {name: getattr(after, name) for name in names},
    )


def _kinds(before: Node, after: Node) -> list[str]:
    if before.in_tree != after.in_tree:
        return ["added" if after.in_tree else "removed"]
    found = {
        "moved": before.parent != after.parent,
        "renamed": before.in_tree and before.name != after.name,
    }
    # What follows from other changes is not one itself.
    derived: dict[str, Any] = {"depth": None, "rank": None, "edge": None}
    flags = [node.edge and node.edge[3:] for node in (before, after)]
    other = before._replace(**derived) != after._replace(**derived) or flags[0] != flags[1]
    return [kind for kind, happened in found.items() if happened] or ["changed"] * other

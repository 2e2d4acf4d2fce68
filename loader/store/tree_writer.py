"""Writing a whole tree, first time or over an old one."""

import uuid
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from arborvec.cypher.database import Database, Row
from arborvec.errors import StateError
from arborvec.loader.core import differences, shape
from arborvec.loader.core.arrays import ROOT, Ints, nullable
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.store import (
    access,
    history,
    journal,
    matches,
    migration,
    records,
    switch,
    vectors,
)
from arborvec.loader.store.batches import BATCH, in_batches, write_rows
from arborvec.loader.store.nodes import SourceNode
from arborvec.loader.store.records import STAGED, Record, State
from arborvec.loader.store.tree_reader import read_tree
from arborvec.loader.text.lexicon import has_no_capitals


@dataclass(frozen=True)
class Provenance:
    """Where a whole tree came from."""

    action: str
    summary: str
    # Fields of its record.
    notes: Mapping[str, Any] = field(default_factory=dict)
    # The user's node behind each key.
    sources: Mapping[str, SourceNode] = field(default_factory=dict)
    # The keys of the entities that its source lacks, which are categories that arborvec made.
    computed: Collection[str] = ()


# The record of the tree that is there, and its content unless that was broken by hand.
CheckOld = Callable[[Record, Hierarchy | None], None]


def write_tree(
    db: Database, name: str, tree: Hierarchy, provenance: Provenance, check_old: CheckOld
) -> None:
    """Store `tree` whole or not at all. `check_old` may refuse to replace the one that is there."""
    shape.check_tree(tree.parents, tree.names)
    write_id = uuid.uuid4().hex

    def write() -> None:
        with access.writing(db, f"loading the tree {name!r}") as writer:
            old = records.find(writer, "Tree", name)
            if old and not old.ready:
                switch.remove(writer, old)
                old = None
            # An attempt that lost its connection may have got far enough to be finished since.
            if not old or old["write_id"] != write_id:
                notes = {**_notes(tree), **provenance.notes, "write_id": write_id}
                entry: dict[str, Any] = {"action": provenance.action, "summary": provenance.summary}
                entry |= _compared(writer, old, tree, check_old)
                _write(
                    writer,
                    name,
                    tree,
                    provenance,
                    old and migration.migrated(writer, old),
                    notes,
                    entry,
                )

    access.persisting(write)


def _notes(tree: Hierarchy) -> dict[str, Any]:
    settings = {name: value for name, value in asdict(tree.settings).items() if name != "device"}
    return (
        settings
        | vectors.space_properties(tree.space)
        | {
            "entities": len(tree),
            "added": 0,
            "decided": int(tree.decided.sum()),
            "categories": int(tree.categories.sum()),
            "unembedded": len(_unembedded(tree)) if tree.space else len(tree),
            "aliased": sum(map(any, zip(tree.aliases, tree.merged_keys, strict=True))),
            "waiting": 0,
            "height": int(tree.depth.max()),
            "lowest_power": float(tree.power.min()),
            "agreement": tree.agreement,
            "caseless": has_no_capitals(tree.names),
            "last_rank": len(tree),
            "last_slot": len(tree) if tree.space else 0,
        }
    )


def _unembedded(tree: Hierarchy) -> list[int]:
    """The rows that have no vector, in a tree that has vectors."""
    if not tree.space:
        return []
    return list(np.flatnonzero(np.isnan(tree.space.vectors[tree.space.rows, 0])).tolist())


def _compared(
    db: Database, old: Record | None, tree: Hierarchy, check_old: CheckOld
) -> dict[str, int]:
    counts = dict.fromkeys((*differences.KINDS, "changed"), 0)
    try:
        before = read_tree(db, old) if old else None
    except StateError:
        # Loading again is the mend for a tree that was broken by hand.
        before = None
    if old:
        check_old(old, before)
    if before is None:
        return counts | {"added": len(tree)}
    return counts | differences.counts(before, tree)


def _write(
    db: Database,
    name: str,
    tree: Hierarchy,
    provenance: Provenance,
    old: Record | None,
    notes: Row,
    entry: Row,
) -> None:
    number = old["last_change"] + 1 if old else 1
    record = records.create(db, "Tree", name=name + STAGED * bool(old), last_change=number, **notes)
    with access.discarding_on_failure(db, record):
        ids = write_entities(db, record.name, tree)
        _write_rare(db, tree, ids, provenance.computed)
        if space := tree.space:
            vectors.write_blocks(
                db, record.name, vectors.blocks(tree.keys, tree.power, 1, space.vectors, space.rows)
            )
        matches.match_tree(db, record, matches.ready_truths(db), ids[:-1])
        if nodes := provenance.sources:
            rows = [
                (ids[row], *nodes[each])
                for row, key in enumerate(tree.keys)
                for each in (key, *tree.merged_keys[row])
                if each in nodes
            ]
            matches.match_sources(db, record, rows)
        journal.write_load(db, record, old, entry)
    if old:
        history.trim(db, switch.switch(db, record), after_load=True)
    else:
        record.update(db, state=State.READY.value)


def _write_rare(db: Database, tree: Hierarchy, ids: list[str], computed: Collection[str]) -> None:
    """What most entities of most trees do not have."""
    columns: dict[str, list[Any]] = {
        "definition": tree.definitions,
        "aliases": tree.aliases,
        "merged_keys": tree.merged_keys,
        "details": tree.details,
        "made_by": ["arborvec" if key in computed else None for key in tree.keys],
    }
    properties: dict[int, Row] = {row: {"slot": 0} for row in _unembedded(tree)}
    for name, column in columns.items():
        for row, value in enumerate(column if any(column) else ()):
            if value:
                properties.setdefault(row, {})[name] = value
    task = "Writing details"
    write_rows(
        db, task, "nodes/set", "rows", [(ids[row], values) for row, values in properties.items()]
    )
    categories = [
        (ids[row], ["Entity", "Category"]) for row in np.flatnonzero(tree.categories).tolist()
    ]
    write_rows(db, task, "nodes/relabel", "rows", categories)
    if any(tree.also_under):
        by_key = dict(zip(tree.keys, ids, strict=False))
        edges = [(ids[row], by_key[up]) for row, ups in enumerate(tree.also_under) for up in ups]
        write_rows(db, task, "tree/create_also_under", "edges", edges)


def write_entities(db: Database, name: str, tree: Hierarchy) -> list[str]:
    """Write the nodes and edges. Gives each row's element id, and the root's last.

    Subtrees are written together, so nearly every edge is made with its two ends, with no
    look-up, and batches can run side by side.
    """
    order = shape.preorder(tree.parents)
    places = np.empty(len(tree), np.int64)
    places[order] = np.arange(len(tree))
    together = (tree.parents != ROOT) & (places[tree.parents] // BATCH == places // BATCH)
    local_parents = np.where(together, places[tree.parents] % BATCH, -1)

    def edge_columns(rows: Ints) -> tuple[list[Any], ...]:
        flags = (
            [flag or None for flag in each[rows].tolist()] for each in (tree.pinned, tree.known)
        )
        return nullable(tree.distance[rows]), nullable(tree.score[rows]), *flags

    def create(span: slice) -> list[Row]:
        rows = order[span]
        distances, scores, pins, known = edge_columns(rows)
        return db.write(
            "tree/create_entities",
            tree=name,
            keys=[tree.keys[row] for row in rows.tolist()],
            names=[tree.names[row] for row in rows.tolist()],
            powers=tree.power[rows].tolist(),
            ranks=(rows + 1).tolist(),
            depths=tree.depth[rows].tolist(),
            parents=local_parents[rows].tolist(),
            distances=distances,
            scores=scores,
            pins=pins,
            known=known,
        )

    (root,) = db.write("tree/create_root", tree=name)
    made = [
        each
        for row in in_batches("Writing entities", len(tree), create, threads=2)
        for each in row["ids"]
    ]
    ids: list[str] = [made[place] for place in places.tolist()] + [root["id"]]

    def edges(children: Ints, parents: Ints, *columns: list[Any]) -> list[tuple[Any, ...]]:
        ends = ([ids[row] for row in side.tolist()] for side in (children, parents))
        return list(zip(*ends, *columns, strict=True))

    apart = np.flatnonzero(~together)
    rest = edges(apart, tree.parents[apart], *edge_columns(apart))
    write_rows(db, "Writing edges", "tree/create_edges", "edges", rest)
    if also := tree.runner_ups:
        rest = edges(
            also.children,
            also.parents,
            also.ranks.tolist(),
            nullable(also.distance),
            nullable(also.score),
        )
        write_rows(db, "Writing runner-ups", "tree/create_runner_ups", "edges", rest)
    return ids

"""Writing a new tree whole. With no decisions to join, it takes a quicker way than a draft."""

from dataclasses import replace
from typing import Any

import numpy as np

from arborvec.cypher.database import Database, Row
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT, Ints, nullable
from arborvec.loader.core.differences import KINDS
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.invariants import check_tree
from arborvec.loader.store import (
    access,
    history,
    matches,
    vectors,
    vocabulary,
)
from arborvec.loader.store.batches import BATCH, in_batches, write_rows
from arborvec.loader.store.node_writer import write_nodes
from arborvec.loader.store.records import State, TreeRecord
from arborvec.loader.text.lexicon import has_no_capitals


def describing(record: TreeRecord, tree: Hierarchy) -> TreeRecord:
    """The record with all that says how a whole tree was computed."""
    record = replace(
        record.with_settings(tree.settings),
        agreement=tree.agreement,
        guide=tree.guide,
        guide_identity=tree.guide_identity,
        caseless=has_no_capitals(tree.names),
        last_rank=len(tree),
    )
    return vectors.noting_vectors(record, tree) if tree.geometry else record


def write_tree(db: Database, record: TreeRecord, tree: Hierarchy, entry: Row) -> None:
    """Store `tree` whole or not at all, under the lock. `record` says where it came from."""
    check_tree(tree)
    record = replace(
        describing(record, tree),
        entities=len(tree),
        decided=int(tree.decided.sum()),
        categories=int(tree.categories.sum()),
        unembedded=len(unembedded(tree)) if tree.geometry else len(tree),
        aliased=sum(map(any, zip(tree.aliases, tree.merged_keys, strict=True))),
        height=int(tree.depth.max()),
        lowest_power=float(tree.power.min()),
        last_change=1,
        last_slot=len(tree) if tree.geometry else 0,
    ).create(db)
    with access.discarding_on_failure(db, record):
        ids = write_entities(db, record.name, tree)
        _write_rare(db, tree, ids)
        if tree.vocabulary and (rest := vocabulary.node_for(tree.vocabulary)).label:
            write_nodes(db, record, {vocabulary.KEY: rest._asdict()}, {})
        if tree.geometry:
            blocks = vectors.blocks(tree.keys, tree.power, 1, tree.terms.vectors)
            vectors.write_blocks(db, record.name, blocks)
        matches.match_tree(db, record, matches.ready_truths(db), ids[:-1])
        if nodes := tree.terms.nodes:
            rows = [
                (ids[row], *nodes[each])
                for row, key in enumerate(tree.keys)
                for each in (key, *tree.merged_keys[row])
                if each in nodes
            ]
            matches.match_sources(db, record, rows)
        counts = dict.fromkeys((*KINDS, "changed", "vectors", "last_slot"), 0)
        history.write_entry(db, record.name, entry | counts | {"number": 1, "added": len(tree)}, [])
    record.save(db, State.READY)


def unembedded(tree: Hierarchy) -> list[int]:
    """The rows that have no vector, in a tree that has vectors."""
    blank = np.isnan(tree.terms.vectors[:, :1]).any(axis=1)
    return list(np.flatnonzero(blank).tolist())


def _write_rare(db: Database, tree: Hierarchy, ids: list[str]) -> None:
    """Write what most entities of most trees do not have."""
    columns: dict[str, list[Any]] = {
        "definition": tree.definitions,
        "aliases": tree.aliases,
        "merged_keys": tree.merged_keys,
        "details": tree.details,
        "made_by": tree.made_by,
    }
    properties: dict[int, Row] = {row: {"slot": 0} for row in unembedded(tree)}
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

"""Changes to a stored tree. Each is one transaction."""

from typing import Any

import numpy as np

from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.loader.arrays import ROOT, Ints, nullable, spans
from arborvec.loader.store import access, matching, vectors
from arborvec.loader.store.batches import BATCH
from arborvec.loader.store.records import Record
from arborvec.loader.store.tree_reader import changed_by_hand, find_entity
from arborvec.loader.tree.hierarchy import Hierarchy
from arborvec.loader.tree.newcomers import Arrivals


def write_arrivals(db: Database, tree: Record, arrivals: Arrivals) -> None:
    with access.writing(db, f"adding to the tree {tree.name!r}") as db:
        access.check_unchanged(db, tree)
        truths = matching.ready_truths(db)
        with db.transaction() as transaction:
            wanted = list({key for row in arrivals.parents for key in row} - set(arrivals.keys))
            found = transaction.run("tree/by_keys", tree=tree.name, keys=wanted)
            if len(found) != len(wanted):
                raise changed_by_hand(tree)
            ids, depths = ({row["key"]: row[column] for row in found} for column in ("id", "depth"))
            for key, parents in zip(arrivals.keys, arrivals.parents, strict=True):
                depths[key] = depths[parents[0]] + 1
            first, nothing = tree["entities"] + 1, [None] * len(arrivals.keys)
            (made,) = transaction.run(
                "tree/create_entities",
                tree=tree.name,
                keys=arrivals.keys,
                names=arrivals.names,
                powers=arrivals.power.tolist(),
                ranks=list(range(first, first + len(arrivals.keys))),
                depths=[depths[key] for key in arrivals.keys],
                parents=[-1] * len(arrivals.keys),
                distances=nothing,
                scores=nothing,
                pins=nothing,
            )
            ids |= zip(arrivals.keys, made["ids"], strict=True)
            edges: list[Any] = []
            runner_ups: list[Any] = []
            for row, parents in enumerate(arrivals.parents):
                lengths, scores = nullable(arrivals.distances[row]), nullable(arrivals.scores[row])
                for place, parent in enumerate(parents):
                    ends = made["ids"][row], ids[parent]
                    if place == 0:
                        edges.append((*ends, lengths[0], scores[0], None))
                    elif parent:
                        runner_ups.append((*ends, place + 1, lengths[place], scores[place]))
            transaction.run("tree/create_edges", edges=edges)
            if runner_ups:
                transaction.run("tree/create_runner_ups", edges=runner_ups)
            for block in vectors.blocks(arrivals.keys, arrivals.power, arrivals.space, first):
                transaction.run("tree/create_block", tree=tree.name, **block)
            for path, parameters in matching.statements(tree, truths):
                transaction.run(path, ids=made["ids"], **parameters)
            tree.update(
                transaction,
                entities=tree["entities"] + len(arrivals.keys),
                added=(tree["added"] or 0) + len(arrivals.keys),
                height=max(tree["height"], *depths.values()),
            )


def move_entity(db: Database, name: str | None, entity: str, under: str) -> tuple[str, str]:
    """Pin an edge. Gives the names of its two ends."""
    with access.writing(db, "moving an entity") as db:
        tree = access.tree_record(db, name)
        child, parent = find_entity(db, tree, entity), find_entity(db, tree, under)
        if db.read("tree/is_under", low=parent["id"], high=child["id"])[0]["under"]:
            raise InputError(
                f"That would make a cycle: {parent['name']!r} is {child['name']!r} or lies "
                "under it. Move the parent out first."
            )
        distance = _distance(db, tree, child["rank"], parent["rank"]) if tree["width"] else None
        with db.transaction() as transaction:
            ends = {"child": child["id"], "parent": parent["id"]}
            (moved,) = transaction.run("tree/move", distance=distance, **ends)
            if moved["deepest_before"] is None:
                raise changed_by_hand(tree)
            height = max(tree["height"], moved["deepest_after"])
            if moved["deepest_after"] < moved["deepest_before"] == tree["height"]:
                height = transaction.run("tree/height", tree=tree.name)[0]["height"]
            tree.update(transaction, height=height, moved=(tree["moved"] or 0) + 1)
        return child["name"], parent["name"]


def _distance(db: Database, tree: Record, child: int, parent: int) -> float | None:
    placement = vectors.placement_of(tree)
    ends = np.stack([vectors.read_vector(db, tree, rank) for rank in (child, parent or child)])
    problem = placement.problem(placement.points(ends), np.ones(2))
    return nullable(problem.distances(np.array([0]), np.array([1 if parent else ROOT])))[0]


def write_clusters(db: Database, record: Record, tree: Hierarchy, tops: Ints) -> None:
    with access.writing(db, f"clustering the tree {record.name!r}") as db:
        access.check_unchanged(db, record)
        with db.transaction() as transaction:
            for span in spans(len(tree), BATCH):
                members = zip(tree.keys[span], tops[span].tolist(), strict=True)
                rows = [(key, tree.keys[top], tree.names[top]) for key, top in members]
                transaction.run("tree/set_clusters", tree=record.name, rows=rows)

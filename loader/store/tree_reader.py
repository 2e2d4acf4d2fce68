"""Reading a stored tree."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arborvec.cypher.database import Database, Runner
from arborvec.errors import StateError
from arborvec.loader.build import tree_vectors
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy, RunnerUps
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.terms import Terms
from arborvec.loader.store import vectors
from arborvec.loader.store.batches import in_batches
from arborvec.loader.store.records import Record
from arborvec.loader.text.encoder import default_encoder


@dataclass(frozen=True)
class StoredTree:
    """A tree, with what only changing it needs to know. The lists have one item a row."""

    tree: Hierarchy
    ranks: list[int]
    made_by: list[str | None]
    named: list[bool | None]
    cluster_keys: list[str | None]


def entity_ids(db: Runner, tree: str) -> list[str]:
    ids: list[str] = db.read("tree/entity_ids", tree=tree)[0]["ids"]
    return ids


def read_tree(db: Database, tree: Record, *, with_space: bool = False) -> Hierarchy:
    """`with_space` reads the vectors too, and makes in memory those that are not stored yet."""
    hierarchy = read_stored(db, tree).tree
    return add_space(db, tree, hierarchy) if with_space else hierarchy


def read_stored(db: Database, tree: Record) -> StoredTree:
    ids = entity_ids(db, tree.name)
    batches = in_batches(
        "Reading the tree",
        len(ids),
        lambda span: db.read("tree/entities", ids=ids[span]),
        threads=2,
    )
    entities = sorted((e for batch in batches for e in batch["entities"]), key=lambda e: e[0])
    if not entities or len(entities) != len(ids) - 1:
        raise changed_by_hand(tree)
    ranks, keys, names, power, parents, distance, score, pinned, known, more = map(
        list, zip(*entities, strict=True)
    )
    rare: list[list[Any]] = [[None] * len(keys) for _ in range(9)]
    for row, values in enumerate(more):
        for column, value in zip(rare, values or (), strict=False):
            column[row] = value
    categories, definitions, aliases, merged, details, clusters, cluster_keys, made_by, named = rare
    if tree["format"] == 1 and tree["added"]:
        made_by[-tree["added"] :] = ["hand"] * min(tree["added"], len(keys))
    rows = {key: row for row, key in enumerate(keys)} | {"": ROOT}
    also_under: list[tuple[str, ...]] = [()] * len(keys)
    for edge in db.read("tree/also_under", tree=tree.name):
        also_under[rows[edge["child"]]] += (edge["parent"],)
    hierarchy = Hierarchy(
        keys=keys,
        names=names,
        parents=np.array([rows[key] for key in parents]),
        distance=np.array(distance, np.float64),
        score=np.array(score, np.float64),
        power=np.array(power, np.float64),
        pinned=np.array(pinned, bool),
        settings=vectors.settings_of(tree),
        runner_ups=_runner_ups(db, ids, rows) if tree["parents"] > 1 else None,
        agreement=tree["agreement"],
        clusters=clusters if any(clusters) else None,
        known=np.array(known, bool),
        categories=np.array(categories, bool),
        definitions=definitions,
        aliases=[tuple(each or ()) for each in aliases],
        merged_keys=[tuple(each or ()) for each in merged],
        also_under=also_under,
        details=details,
    )
    if (hierarchy.depth < 0).any():
        raise changed_by_hand(tree)
    return StoredTree(hierarchy, ranks, made_by, named, cluster_keys)


def add_space(db: Database, tree: Record, hierarchy: Hierarchy) -> Hierarchy:
    if not tree["width"]:
        return tree_vectors.embedded(hierarchy, default_encoder(tree["lang"]))
    return tree_vectors.with_vectors(
        hierarchy, vectors.read_vectors(db, tree), vectors.placement_of(tree)
    )


def _runner_ups(db: Database, ids: list[str], rows: dict[str, int]) -> RunnerUps | None:
    batches = in_batches(
        "Reading runner-ups", len(ids), lambda span: db.read("tree/runner_ups", ids=ids[span])
    )
    edges = sorted(
        (rows[e[0]], e[2], rows[e[1]], *e[3:]) for batch in batches for e in batch["edges"]
    )
    if not edges:
        return None
    children, ranks, parents, distance, score = zip(*edges, strict=True)
    return RunnerUps(
        np.array(children),
        np.array(parents),
        np.array(ranks),
        np.array(distance, float),
        np.array(score, float),
    )


def changed_by_hand(tree: Record) -> StateError:
    return StateError(
        f"The entities or PARENT edges of {tree.name!r} were changed outside arborvec, and no "
        "longer form its tree. Load it again."
    )


def read_embeddings(db: Database, tree: Record, hierarchy: Hierarchy) -> Terms:
    """The entities that have a vector, in insertion order, with their power as counts."""
    return tree_vectors.embeddings_of(add_space(db, tree, hierarchy))


def read_rejected(db: Database, tree: Record) -> dict[str, list[str]]:
    """The rejected parents of each entity and newcomer that has any, by key."""
    return {row["child"]: row["parents"] for row in db.read("tree/rejected", tree=tree.name)}


def read_pins(db: Database, tree: Record) -> list[Pair]:
    """The edges that were moved or edited."""
    return [Pair(row["child"], row["parent"]) for row in db.read("tree/pins", tree=tree.name)]

"""Reading a stored tree, or one of its entities."""

from dataclasses import replace

import numpy as np

from arborvec.cypher.database import Database, Row
from arborvec.errors import StateError
from arborvec.loader.arrays import ROOT
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.pairs import Pair
from arborvec.loader.store import vectors
from arborvec.loader.store.batches import in_batches
from arborvec.loader.store.records import Record
from arborvec.loader.store.switching import entity_ids
from arborvec.loader.tree.hierarchy import Hierarchy, RunnerUps, no_single_entity


def read_tree(db: Database, tree: Record) -> Hierarchy:
    """The tree without its vectors."""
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
    _, keys, names, power, parents, distance, score, pinned, clusters = zip(*entities, strict=True)
    rows = {key: row for row, key in enumerate(keys)} | {"": ROOT}
    hierarchy = Hierarchy(
        keys=list(keys),
        names=list(names),
        parents=np.array([rows[key] for key in parents]),
        distance=np.array(distance, np.float64),
        score=np.array(score, np.float64),
        power=np.array(power, np.float64),
        pinned=np.array(pinned, bool),
        settings=vectors.settings_of(tree),
        runner_ups=_runner_ups(db, ids, rows) if tree["parents"] > 1 else None,
        agreement=tree["agreement"],
        clusters=list(clusters) if any(clusters) else None,
    )
    if (hierarchy.depth < 0).any():
        raise changed_by_hand(tree)
    return hierarchy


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


def read_embeddings(db: Database, tree: Record, hierarchy: Hierarchy) -> Embeddings:
    """The entities that have a vector, in insertion order, with their power as counts."""
    stored = vectors.read_vectors(db, tree)
    names = dict(zip(hierarchy.keys, hierarchy.names, strict=True))
    found = Embeddings(
        stored.keys, stored.vectors, stored.keys, stored.power, False, vectors.encoder_of(tree)
    )
    if not names.keys() >= set(stored.keys):
        found = found.take([row for row, key in enumerate(stored.keys) if key in names])
    return replace(found, names=[names[key] for key in found.keys])


def find_entity(db: Database, tree: Record, wanted: str) -> Row:
    """The one entity with this key or name."""
    found = db.read("tree/find", tree=tree.name, name=wanted)
    if len(found) != 1:
        raise no_single_entity(wanted, sorted(row["key"] for row in found))
    return found[0]


def read_pins(db: Database, tree: Record) -> list[Pair]:
    """The edges that were moved or edited."""
    return [Pair(row["child"], row["parent"]) for row in db.read("tree/pins", tree=tree.name)]

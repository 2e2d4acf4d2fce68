"""Reading a stored tree whole."""

from typing import Any

import numpy as np

from arborvec.cypher.database import Database, Runner
from arborvec.errors import StateError
from arborvec.loader.build import tree_vectors
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy, RunnerUps
from arborvec.loader.core.terms import Terms
from arborvec.loader.store import older_formats, vectors
from arborvec.loader.store.batches import in_batches
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.text.encoder import default_encoder


def entity_ids(db: Runner, tree: str) -> list[str]:
    ids: list[str] = db.read("tree/entity_ids", tree=tree)[0]["ids"]
    return ids


def read_tree(db: Database, tree: TreeRecord) -> Hierarchy:
    """The tree, without its vectors."""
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
    _, keys, names, power, parents, distance, score, pinned, known, more = map(
        list, zip(*entities, strict=True)
    )
    rare: list[list[Any]] = [[None] * len(keys) for _ in range(8)]
    for row, values in enumerate(more):
        for column, value in zip(rare, values or (), strict=False):
            column[row] = value
    categories, definitions, aliases, merged, details, clusters, cluster_keys, made_by = rare
    rows = {key: row for row, key in enumerate(keys)} | {"": ROOT}
    also_under: list[tuple[str, ...]] = [()] * len(keys)
    for edge in db.read("tree/also_under", tree=tree.name):
        also_under[rows[edge["child"]]] += (edge["parent"],)
    terms = Terms(
        names,
        np.zeros((len(keys), 0), np.float32),
        keys,
        np.array(power, np.float64),
        definitions=definitions if any(definitions) else None,
        aliases=[tuple(each or ()) for each in aliases] if any(aliases) else None,
        merged_keys=[tuple(each or ()) for each in merged] if any(merged) else None,
    )
    hierarchy = Hierarchy(
        terms,
        np.array([rows[key] for key in parents]),
        tree.settings,
        distance=np.array(distance, np.float64),
        score=np.array(score, np.float64),
        pinned=np.array(pinned, bool),
        known=np.array(known, bool),
        categories=np.array(categories, bool),
        also_under=also_under,
        details=details,
        made_by=older_formats.makers(tree.format, tree.added, made_by),
        runner_ups=_runner_ups(db, ids, rows) if tree.parents > 1 else None,
        clusters=clusters if any(clusters) else None,
        cluster_keys=cluster_keys if any(clusters) else None,
        agreement=tree.agreement,
        guide=tree.guide,
        guide_identity=tree.guide_identity,
    )
    if (hierarchy.depth < 0).any():
        raise changed_by_hand(tree)
    return hierarchy


def with_vectors(db: Database, tree: TreeRecord, hierarchy: Hierarchy | None = None) -> Hierarchy:
    """The tree with its vectors. Those that are not stored yet are made in memory."""
    hierarchy = read_tree(db, tree) if hierarchy is None else hierarchy
    if not tree.width:
        return tree_vectors.embedded(hierarchy, default_encoder(tree.lang))
    stored = vectors.read_vectors(db, tree)
    return tree_vectors.with_vectors(hierarchy, stored, vectors.geometry_of(tree))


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


def changed_by_hand(tree: TreeRecord) -> StateError:
    return StateError(
        f"The entities or PARENT edges of {tree.name!r} were changed outside arborvec, and no "
        "longer form its tree. Load it again."
    )

"""Changing a stored tree without building it again."""

from typing import Any

import numpy as np

from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.loader.arrays import group_by
from arborvec.loader.embeddings import Embeddings, without_zero_vectors
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.vectors import Counts, Source, read_embeddings
from arborvec.loader.store import access, edits, vectors
from arborvec.loader.store.records import Record
from arborvec.loader.store.tree_reader import read_tree
from arborvec.loader.tree import shape
from arborvec.loader.tree.newcomers import Arrivals, place
from arborvec.loader.tree.power import given_power
from arborvec.output import log

# `add` is one transaction, which has to fit the server's heap.
MAX_ADDED = 50_000
MAX_ADDED_BYTES = 128_000_000


def add(
    source: Source,
    tree: str | None = None,
    *,
    names: Names | None = None,
    counts: Counts | None = None,
    db: Database | None = None,
) -> dict[str, int]:
    """Place new entities in a stored tree, and move no old one. Keys that it has are skipped.

    For a tree that was built with an encoder, `source` is a list or a file of terms.
    """
    with opened(db) as db:
        record = access.tree_record(db, tree)
        newcomers, skipped = _read(db, record, source, names, counts)
        if newcomers:
            edits.write_arrivals(db, record, _place(db, record, newcomers, None))
        return {"added": len(newcomers), "skipped": len(skipped)}


def _read(
    db: Database, tree: Record, source: Source, names: Names | None, counts: Counts | None
) -> tuple[Embeddings, list[str]]:
    """The entities that are new, and the keys that the tree already has."""
    vectors.placement_of(tree)
    most = min(MAX_ADDED, MAX_ADDED_BYTES // (4 * tree["width"]))
    found = read_embeddings(
        source, names=names, counts=counts, encoder=vectors.encoder_of(tree), limit=most + 1
    )
    if found.vectors.shape[1] != tree["width"]:
        raise InputError(
            f"These vectors are {found.vectors.shape[1]} wide, and the tree's are {tree['width']}. "
            "Use the embeddings that the tree was built from."
        )
    if len(found) > most:
        raise InputError(
            f"At most {most:,} entities go in at a time. Split the file, or load it all again."
        )
    if tree["metric"] == "cosine":
        found = without_zero_vectors(found)
    present = {row["key"] for row in db.read("tree/by_keys", tree=tree.name, keys=found.keys)}
    new = [row for row, key in enumerate(found.keys) if key not in present]
    return found.take(new), sorted(present)


def _place(db: Database, tree: Record, new: Embeddings, suggestions: int | None) -> Arrivals:
    settings, placement = vectors.settings_of(tree), vectors.placement_of(tree)
    stored = vectors.read_vectors(db, tree, spare_rows=len(new))
    power = np.full(len(new), stored.power.min()) if new.counts is None else given_power(new)
    order = np.arange(len(new)) if suggestions else np.argsort(-power, kind="stable")
    new = new.take(order)
    stored.vectors[len(stored.keys) :] = new.vectors
    names = stored.keys
    if tree["guide"]:
        hierarchy = read_tree(db, tree)
        names = [hierarchy.names[hierarchy.row(key)] for key in stored.keys]
    everyone = Embeddings(
        names + new.names,
        stored.vectors,
        stored.keys + new.keys,
        np.concatenate([stored.power, power[order]]),
        encoder=vectors.encoder_of(tree),
    )

    guide = None
    if tree["guide"]:
        from arborvec.loader.hypernyms.guides import open_guide

        guide = open_guide(tree["guide"], everyone, settings.lang).rank
    return place(
        everyone,
        len(stored.keys),
        placement,
        settings.p,
        suggestions or settings.parents,
        alone=bool(suggestions),
        guide=guide,
    )


def move(
    entity: str, under: str, tree: str | None = None, *, db: Database | None = None
) -> dict[str, str]:
    """Pin `entity` under another, or the root if `under` is empty. A rebuild keeps the pin."""
    with opened(db) as db:
        child, parent = edits.move_entity(db, tree, entity, under)
    return {"name": child, "parent": parent}


def clusters(
    tree: str | None = None,
    *,
    percentile: float | None = None,
    length: float | None = None,
    db: Database | None = None,
) -> list[dict[str, Any]]:
    """Cut the edges longer than `length`, or than a `percentile` of them (default 90).

    Each entity gets the name and key of its subtree's top as `cluster` and `cluster_key`.
    """
    if percentile is not None and length is not None:
        raise InputError("Cut by --percentile or by --length, not both.")
    if not 0 <= (percentile or 0) <= 100 or not (length or 0) >= 0:
        raise InputError("The percentile goes from 0 to 100, and the length from 0 up.")
    with opened(db) as db:
        record = access.tree_record(db, tree)
        hierarchy = read_tree(db, record)
        lengths = hierarchy.distance[(hierarchy.parents >= 0) & ~np.isnan(hierarchy.distance)]
        if length is None:
            percentile = 90 if percentile is None else percentile
            length = float(np.percentile(lengths, percentile)) if len(lengths) else 0
        log.info("Cutting the edges longer than %.4f.", length)
        tops = shape.tops(hierarchy.parents, hierarchy.distance > length)
        edits.write_clusters(db, record, hierarchy, tops)
    groups = [(top, rows) for top, rows in enumerate(group_by(tops, len(tops))) if len(rows)]
    return [
        {
            "cluster": hierarchy.names[top],
            "key": hierarchy.keys[top],
            "size": len(rows),
            "members": [hierarchy.names[row] for row in rows[:7] if row != top][:6],
        }
        for top, rows in sorted(groups, key=lambda group: -len(group[1]))
    ]

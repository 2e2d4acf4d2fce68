"""Changing a stored tree without building it again."""

from typing import Any

import numpy as np

from arborvec.api import inputs
from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.loader.arrays import Ints, group_by, nullable
from arborvec.loader.embeddings import Embeddings, some, without_zero_vectors
from arborvec.loader.options import MAX_PARENTS
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.vectors import Counts, Source, read_embeddings
from arborvec.loader.store import access, edits, vectors
from arborvec.loader.store.records import Record
from arborvec.loader.store.tree_reader import read_tree
from arborvec.loader.tree import shape
from arborvec.loader.tree.guided import Offers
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


def suggest(
    source: Source,
    tree: str | None = None,
    *,
    top: int = 5,
    names: Names | None = None,
    db: Database | None = None,
) -> list[dict[str, Any]]:
    """The best stored parents for each new entity of `source`, with scores. Writes nothing."""
    if not 1 <= top <= MAX_PARENTS:
        raise InputError(f"top is {top}, and must be from 1 to {MAX_PARENTS}.")
    with opened(db) as db, access.reading(db, tree) as record:
        asked, skipped = _read(db, record, source, names, None)
        if skipped:
            log.warning("Skipped %d entities that the tree has: %s.", len(skipped), some(skipped))
        if not asked:
            return []
        arrivals = _place(db, record, asked, top)
        wanted = list({key for parents in arrivals.parents for key in parents})
        named = {
            r["key"]: r["name"] for r in db.read("tree/by_keys", tree=record.name, keys=wanted)
        }
    suggestions = []
    for row, name in enumerate(arrivals.names):
        measures = nullable(arrivals.scores[row]), nullable(arrivals.distances[row])
        options = zip(arrivals.parents[row], *measures, strict=False)
        suggestions += [
            {
                "name": name,
                "rank": rank,
                "parent": named.get(parent),
                "parent_key": parent,
                "score": score,
                "distance": distance,
            }
            for rank, (parent, score, distance) in enumerate(options, 1)
        ]
    return suggestions


def _read(
    db: Database, tree: Record, source: Source, names: Names | None, counts: Counts | None
) -> tuple[Embeddings, list[str]]:
    """The entities that are new, and the keys that the tree already has."""
    vectors.placement_of(tree)
    most = min(MAX_ADDED, MAX_ADDED_BYTES // (4 * tree["width"]))
    found = read_embeddings(
        source, names=names, counts=counts, encoder=tree["encoder"], limit=most + 1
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
        encoder=tree["encoder"],
    )

    def guide(entities: Embeddings, rows: Ints, allowed: int | None) -> Offers:
        from arborvec.loader.hypernyms.offers import offers_of
        from arborvec.loader.hypernyms.terms import Terms

        return offers_of(
            inputs.model_for(tree["guide"], entities).ranker, Terms.of(entities), rows, allowed
        )

    return place(
        everyone,
        len(stored.keys),
        placement,
        settings.p,
        suggestions or settings.parents,
        alone=bool(suggestions),
        guide=guide if tree["guide"] else None,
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

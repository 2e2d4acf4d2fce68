"""Trees out to files, and back in after an edit."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from arborvec import exporters
from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import StateError
from arborvec.evaluation.truth import choose_truth
from arborvec.exporters.writers import Export, write
from arborvec.loader.arrays import ROOT
from arborvec.loader.embeddings import some
from arborvec.loader.options import TreeSettings
from arborvec.loader.readers.trees import TreeTable, read_tree_table
from arborvec.loader.store import access, records, vectors
from arborvec.loader.store.records import Record
from arborvec.loader.store.tree_reader import read_tree
from arborvec.loader.store.tree_writer import refuse_losses, write_tree
from arborvec.loader.tree.hierarchy import Hierarchy, Space
from arborvec.output import log
from arborvec.settings import PathLike


def read(tree: str | None = None, *, db: Database | None = None) -> Hierarchy:
    """A stored tree, in memory."""
    with opened(db) as db, access.reading(db, tree) as record:
        return read_tree(db, record)


def export(
    out: PathLike, tree: str | None = None, *, format: str | None = None, db: Database | None = None
) -> Path:
    """Write a stored tree to `out`, in `format` or in the one that its suffix names."""
    kind, confirmed = exporters.format_for(out, format), None
    with opened(db) as db, access.reading(db, tree) as record:
        hierarchy = read_tree(db, record)
        if kind == "html":
            # A tree with no ground truth simply has no edge marked.
            with suppress(StateError):
                confirmed = {v.child for v in choose_truth(db, record).verdicts() if v.directed}
    write(Export(record.name, hierarchy, confirmed), out, kind)
    return Path(out)


def import_tree(
    path: PathLike, tree: str, *, replace: bool = False, db: Database | None = None
) -> Hierarchy:
    """Store an exported CSV as `tree`.

    Over the tree that it came from, the vectors are kept and every edited edge is pinned.
    """
    records.check_name("tree", tree)
    with opened(db) as db:
        old = records.find(db, "Tree", tree)
        if old is None or not old.ready:
            hierarchy = read_csv(path)
            write_tree(db, tree, hierarchy, check_old=lambda now: refuse_losses(db, now))
            return hierarchy
        before = read_tree(db, old)
        parents = dict.fromkeys(before.keys, "") | dict(before.edges())
        stored = {
            key: (parents[key], name) for key, name in zip(before.keys, before.names, strict=True)
        }
        hierarchy = _edited(db, old, before, read_tree_table(path, stored), parents)
        gone = sorted(set(before.keys) - set(hierarchy.keys))
        if gone and not replace:
            raise StateError(
                f"{path} lacks {len(gone):,} entities of the tree {tree!r}: {some(gone)}. "
                "Add --replace to delete them."
            )

        def check_old(now: Record) -> None:
            access.check_unchanged(db, old)
            if not replace:
                refuse_losses(db, now, edits_count=False)

        sources = {row["key"]: row["id"] for row in db.read("match/source_ids", tree=tree)}
        notes = {
            "graph": old["graph"],
            "guide": old["guide"],
            "added": (old["added"] or 0) + len(hierarchy) - len(before) + len(gone),
            "moved": int(hierarchy.pinned.sum()),
        }
        write_tree(db, tree, hierarchy, check_old=check_old, sources=sources, notes=notes)
        return hierarchy


def read_csv(path: PathLike) -> Hierarchy:
    """A tree that `build` or `export` wrote as CSV, in memory."""
    table = read_tree_table(path, {})
    unknown = np.full(len(table.keys), np.nan)
    return Hierarchy(
        table.keys,
        table.names,
        table.parents,
        table.distance,
        unknown,
        table.power,
        table.pinned,
        TreeSettings(),
    )


def _edited(
    db: Database, record: Record, before: Hierarchy, table: TreeTable, parents: dict[str, str]
) -> Hierarchy:
    # Sorting the spreadsheet must not change the insertion order.
    ranks = {key: row for row, key in enumerate(before.keys)}
    table = table.sorted_by([ranks.get(key, len(before)) for key in table.keys])
    was = np.array([ranks.get(key, -1) for key in table.keys])
    same = np.array([
        parents.get(key) == ("" if up == ROOT else table.keys[up])
        for key, up in zip(table.keys, table.parents.tolist(), strict=True)
    ])  # fmt: skip
    power = np.where(was >= 0, before.power[was], before.power.min())
    distance, space = np.where(same, before.distance[was], np.nan), None
    if record["width"]:
        stored, placement = vectors.read_vectors(db, record, 1), vectors.placement_of(record)
        stored.vectors[-1] = np.nan
        places = {key: row for row, key in enumerate(stored.keys)}
        rows = np.array([places.get(key, len(places)) for key in table.keys])
        space = Space(stored.vectors, rows, placement, vectors.encoder_of(record))
        problem = placement.problem(placement.points(stored.vectors, rows), power)
        distance[~same] = problem.distances(np.flatnonzero(~same), table.parents[~same])
    if new := [name for name, row in zip(table.names, was, strict=True) if row < 0]:
        log.warning("%d entities are new, and have no vector: %s.", len(new), some(new))
    log.info("%d edges were edited, and are now pinned.", (~same).sum())
    score = np.where(same, before.score[was], np.nan)
    return Hierarchy(
        table.keys,
        table.names,
        table.parents,
        distance,
        score,
        power,
        table.pinned | ~same,
        before.settings,
        before.runner_ups and before.runner_ups.renumbered(was, table.parents),
        space,
    )

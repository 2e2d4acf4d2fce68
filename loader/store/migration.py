"""Marking on a tree of format 1 what it only counted, before its first change.

The marks go first and the record last, so a migration that is cut off is simply run again.
"""

from dataclasses import replace

from arborvec.cypher.database import Database
from arborvec.loader.store import vectors
from arborvec.loader.store.batches import run_rows, write_rows
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import entity_ids
from arborvec.output import log


def migrated(db: Database, tree: TreeRecord) -> TreeRecord:
    """The record of a tree that may be changed. One of format 2 is stamped by its next change."""
    if tree.format > 1:
        return tree
    log.info("Bringing the tree %r to format %d.", tree.name, TreeRecord.FORMAT)
    marks = {"first_added": tree.entities - tree.added + 1, "imported": not tree.width}
    done = run_rows(db, "Migrating", "migration/mark", "ids", entity_ids(db, tree.name), **marks)
    if tree.width:
        pinned = sum(row["pinned"] for row in done)
        tree = replace(tree, decided=pinned, unembedded=_mark_unembedded(db, tree))
    return replace(tree, format=TreeRecord.FORMAT, added=sum(r["added"] for r in done)).save(db)


def _mark_unembedded(db: Database, tree: TreeRecord) -> int:
    """Count and mark the rows that were added in a spreadsheet, which have NaN for a vector."""
    if not tree.added:
        return 0
    keys = set(db.read("nodes/keys", tree=tree.name)[0]["keys"])
    missing = list(keys.difference(vectors.read_vectors(db, tree).keys))
    rows = [
        (row["id"], {"slot": 0}) for row in db.read("tree/by_keys", tree=tree.name, keys=missing)
    ]
    write_rows(db, "Migrating", "nodes/set", "rows", rows)
    return len(missing)

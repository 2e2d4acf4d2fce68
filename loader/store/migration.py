"""Bringing a tree of format 1 to format 2, before its first change.

Format 1 can be read as it is. The marks go first and the record last, so a migration that is
cut off leaves a tree of format 1, and is simply run again.
"""

from arborvec.cypher.database import Database
from arborvec.loader.store import vectors
from arborvec.loader.store.batches import run_rows, write_rows
from arborvec.loader.store.records import FORMATS, Record
from arborvec.loader.store.tree_reader import entity_ids
from arborvec.output import log


def migrated(db: Database, tree: Record) -> Record:
    if tree["format"] == FORMATS["Tree"]:
        return tree
    log.info("Bringing the tree %r to format %d.", tree.name, FORMATS["Tree"])
    # Only an imported tree has no vectors, and entities added by hand have the last ranks.
    count, imported = tree["entities"], not tree["width"]
    marks = {"first_added": count - (tree["added"] or 0) + 1, "imported": imported}
    done = run_rows(db, "Migrating", "migration/mark", "ids", entity_ids(db, tree.name), **marks)
    return tree.update(
        db,
        format=FORMATS["Tree"],
        added=sum(row["added"] for row in done),
        decided=count if imported else sum(row["pinned"] for row in done),
        categories=count * imported,
        unembedded=count if imported else _mark_unembedded(db, tree),
        aliased=0,
        waiting=0,
        known_unmarked=not imported,
        last_change=0,
        last_rank=count,
        last_slot=0 if imported else count,
    )


def _mark_unembedded(db: Database, tree: Record) -> int:
    """Rows that were added in a spreadsheet have NaN for a vector."""
    if not tree["added"]:
        return 0
    keys = set(db.read("nodes/keys", tree=tree.name)[0]["keys"])
    missing = list(keys.difference(vectors.read_vectors(db, tree).keys))
    rows = [
        (row["id"], {"slot": 0}) for row in db.read("tree/by_keys", tree=tree.name, keys=missing)
    ]
    write_rows(db, "Migrating", "nodes/set", "rows", rows)
    return len(missing)

"""Removing stored things, and putting a staged one in the place of the old.

Every step can run again, so whoever finds a record in the middle of one can finish it.
"""

from arborvec.cypher.database import Database
from arborvec.loader.store import history, journal, records, vectors
from arborvec.loader.store.batches import write_rows
from arborvec.loader.store.records import STAGED, Record, State
from arborvec.loader.store.tree_reader import entity_ids

MID_SWITCH = (State.CLEARING, State.PROMOTING, State.DROPPING, State.CHANGING, State.UNDOING)


def remove(db: Database, record: Record) -> None:
    """Delete a tree, a prediction or a link graph, with all that belongs to it."""
    db = db.deleting()
    record.update(db, state=State.DROPPING.value)
    if record.kind == "Prediction":
        ids = entity_ids(db, record["tree"])
        write_rows(db, "Deleting", "predictions/delete", "ids", ids, size=2000, model=record.name)
    elif record.kind == "LinkGraph":
        ids = db.read("links/page_ids", graph=record.name)[0]["ids"]
        write_rows(db, "Deleting", "admin/delete", "ids", ids, size=1000)
    else:
        _remove_tree(db, record.name)
    db.write("admin/delete", ids=[record.id])


def _remove_tree(db: Database, name: str) -> None:
    for prediction in records.every(db, "Prediction"):
        if prediction["tree"] == name:
            remove(db, prediction)
    others = [row["id"] for row in db.read("nodes/others", tree=name)]
    write_rows(db, "Deleting", "admin/delete", "ids", others + entity_ids(db, name))
    heir = records.find(db, "Tree", name + STAGED)
    if heir and heir["state"] == State.CLEARING and heir["last_change"]:
        kept = history.archive(name, heir["last_change"])
        write_rows(db, "Switching", "tree/rename", "ids", vectors.block_ids(db, name), tree=kept)
    else:
        vectors.delete_blocks(db, name)
        history.delete(db, name)


def switch(db: Database, staged: Record) -> Record:
    """Put a whole staged record in the place of the one whose name it has."""
    name = staged.name.removesuffix(STAGED)
    if staged["state"] != State.PROMOTING:
        staged = staged.update(db, state=State.CLEARING.value)
        if old := records.find(db, staged.kind, name, staged["tree"]):
            remove(db, old)
        staged = staged.update(db, state=State.PROMOTING.value)
    if staged.kind == "Prediction":
        ids, names = entity_ids(db, staged["tree"]), {"old": staged.name, "model": name}
        write_rows(db, "Switching", "predictions/rename", "ids", ids, size=2000, threads=1, **names)
    else:
        ids = entity_ids(db, staged.name) + vectors.block_ids(db, staged.name)
        ids += history.node_ids(db, staged.name)
        write_rows(db, "Switching", "tree/rename", "ids", ids, threads=2, tree=name)
    return staged.update(db, name=name, state=State.READY.value)


def tidy(db: Database) -> None:
    """Finish what was cut off after its point of no return, and discard what was cut off before."""
    while leftovers := [
        record
        for record in records.every(db)
        if record["state"] in MID_SWITCH or record.name.endswith(STAGED)
    ]:
        record = leftovers[0]
        record.check_format()
        if record["state"] in (State.CLEARING, State.PROMOTING):
            switch(db, record)
        elif record["state"] in (State.CHANGING, State.UNDOING):
            journal.finish(db, record)
        else:
            remove(db, record)

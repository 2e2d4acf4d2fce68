"""Removing stored things, and putting a staged one in the place of the old.

Every step can run again, so whoever finds a record in the middle of one can finish it.
"""

from arborvec.cypher.database import Database
from arborvec.loader.store import records
from arborvec.loader.store.batches import write_rows
from arborvec.loader.store.records import STAGED, Record, State

MID_SWITCH = (State.CLEARING, State.PROMOTING, State.DROPPING)


def entity_ids(db: Database, tree: str) -> list[str]:
    ids: list[str] = db.read("tree/entity_ids", tree=tree)[0]["ids"]
    return ids


def _block_ids(db: Database, tree: str) -> list[str]:
    return [row["id"] for row in db.read("tree/block_ids", tree=tree)]


def remove(db: Database, record: Record) -> None:
    """Delete a tree, a prediction or a link graph, with all that belongs to it."""
    record.update(db, state=State.DROPPING.value)
    if record.kind == "Prediction":
        ids = entity_ids(db, record["tree"])
        write_rows(db, "Deleting", "predictions/delete", "ids", ids, size=2000, model=record.name)
    elif record.kind == "LinkGraph":
        ids = db.read("links/page_ids", graph=record.name)[0]["ids"]
        write_rows(db, "Deleting", "admin/delete", "ids", ids, size=1000)
    else:
        for prediction in records.every(db, "Prediction"):
            if prediction["tree"] == record.name:
                remove(db, prediction)
        write_rows(db, "Deleting", "admin/delete", "ids", entity_ids(db, record.name))
        write_rows(db, "Deleting", "admin/delete", "ids", _block_ids(db, record.name), size=4)
    db.write("admin/delete", ids=[record.id])


def switch(db: Database, staged: Record) -> None:
    """Put a whole staged record in the place of the one whose name it has."""
    name = staged.name.removesuffix(STAGED)
    if staged["state"] != State.PROMOTING:
        staged.update(db, state=State.CLEARING.value)
        if old := records.find(db, staged.kind, name, staged["tree"]):
            remove(db, old)
        staged.update(db, state=State.PROMOTING.value)
    if staged.kind == "Prediction":
        ids, names = entity_ids(db, staged["tree"]), {"old": staged.name, "model": name}
        write_rows(db, "Switching", "predictions/rename", "ids", ids, size=2000, threads=1, **names)
    else:
        ids = entity_ids(db, staged.name) + _block_ids(db, staged.name)
        write_rows(db, "Switching", "tree/rename", "ids", ids, threads=2, tree=name)
    staged.update(db, name=name, state=State.READY.value)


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
        else:
            remove(db, record)

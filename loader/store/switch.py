"""Removing stored things, and putting a staged one in the place of the old.

Every step can run again, so whoever finds a record in the middle of one can finish it.
"""

from dataclasses import replace

from arborvec.cypher.database import Database
from arborvec.loader.store import history, journal, older_formats, records, vector_index, vectors
from arborvec.loader.store.batches import write_rows
from arborvec.loader.store.records import (
    STAGED,
    LinkGraphRecord,
    PredictionRecord,
    Record,
    State,
    TreeRecord,
)
from arborvec.loader.store.tree_reader import entity_ids

MID_SWITCH = (State.CLEARING, State.PROMOTING, State.DROPPING, State.CHANGING, State.UNDOING)


def remove(db: Database, record: Record) -> None:
    """Delete a tree, a prediction or a link graph, with all that belongs to it."""
    db = db.deleting()
    record.save(db, State.DROPPING)
    if isinstance(record, PredictionRecord):
        ids = entity_ids(db, record.tree)
        write_rows(db, "Deleting", "predictions/delete", "ids", ids, size=2000, model=record.name)
    elif isinstance(record, LinkGraphRecord):
        ids = db.read("links/page_ids", graph=record.name)[0]["ids"]
        write_rows(db, "Deleting", "admin/delete", "ids", ids, size=1000)
    else:
        if isinstance(record, TreeRecord) and record.index:
            # By the name that it has now, since a staged tree's index is still the old tree's.
            db.write("index/drop", name=vector_index.index_name(record.name))
        _remove_tree(db, record.name)
    db.write("admin/delete", ids=[record.id])


def _node_ids(db: Database, tree: str) -> list[str]:
    return [row["id"] for row in db.read("nodes/others", tree=tree)] + entity_ids(db, tree)


def _remove_tree(db: Database, name: str) -> None:
    for prediction in records.predictions_of(db, name):
        remove(db, prediction)
    write_rows(db, "Deleting", "admin/delete", "ids", _node_ids(db, name))
    heir = records.find(db, TreeRecord, name + STAGED)
    if heir and heir.state == State.CLEARING and older_formats.inherits_history(heir.format):
        kept = history.archive(name, heir.last_change)
        write_rows(db, "Switching", "tree/rename", "ids", vectors.block_ids(db, name), tree=kept)
    else:
        vectors.delete_blocks(db, name)
        history.delete(db, name)


def promote(db: Database, staged: Record) -> None:
    """Put a whole staged record in the place of the one whose name it has, if there is one."""
    name = staged.name.removesuffix(STAGED)
    if staged.state != State.PROMOTING:
        staged = staged.save(db, State.CLEARING)
        if old := records.find(db, type(staged), name, staged.owner):
            remove(db, old)
        staged = staged.save(db, State.PROMOTING)
    if isinstance(staged, PredictionRecord):
        ids, names = entity_ids(db, staged.tree), {"old": staged.name, "model": name}
        write_rows(db, "Switching", "predictions/rename", "ids", ids, size=2000, threads=1, **names)
    else:
        _rename_tree(db, staged.name, name)
    replace(staged, name=name).save(db, State.READY)


def _rename_tree(db: Database, old: str, new: str) -> None:
    for number in history.loads(db, old):
        ids = vectors.block_ids(db, history.archive(old, number))
        write_rows(db, "Switching", "tree/rename", "ids", ids, tree=history.archive(new, number))
    for prediction in records.predictions_of(db, old):
        replace(prediction, tree=new).save(db)
    ids = _node_ids(db, old) + vectors.block_ids(db, old) + history.node_ids(db, old)
    write_rows(db, "Switching", "tree/rename", "ids", ids, threads=2, tree=new)


def tidy(db: Database) -> None:
    """Finish what was cut off after its point of no return, and discard what was cut off before."""
    while leftovers := [
        record
        for record in records.every(db, Record)
        if record.state in MID_SWITCH or record.name.endswith(STAGED)
    ]:
        record = leftovers[0]
        record.check_format()
        if record.state in (State.CLEARING, State.PROMOTING):
            promote(db, record)
        elif isinstance(record, TreeRecord) and record.state in (State.CHANGING, State.UNDOING):
            journal.finish(db, record)
        else:
            remove(db, record)

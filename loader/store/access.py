"""One writer at a time, and readers that never see half a switch."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arborvec.cypher.database import Database
from arborvec.cypher.statements import in_folder
from arborvec.errors import ArborvecError, DatabaseError, InputError, StateError
from arborvec.loader.store import records, switching
from arborvec.loader.store.records import STAGED, Record
from arborvec.output import log

_LOCK_TAG, _WORK_TAG = "arborvec_lock", "arborvec_work"


def _ensure_schema(db: Database) -> None:
    present = {row["name"] for row in db.read("admin/indexes")}
    if missing := [path for path in in_folder("schema") if Path(path).name not in present]:
        for path in missing:
            try:
                db.write(path)
            except DatabaseError:
                # Another command may be creating it at this moment.
                time.sleep(2)
                db.write(path)
        db.read("admin/await_indexes")


def _wait_for(db: Database, tag: str) -> None:
    told = False
    while busy := db.read("admin/busy", tag=tag, database=db.name):
        if not told:
            log.warning("Waiting for another arborvec command, which is %s.", busy[0]["task"])
        told = True
        time.sleep(0.2)


@contextmanager
def writing(db: Database, task: str) -> Iterator[Database]:
    """Hold the database's write lock. It is an open transaction, so it ends with its process."""
    _ensure_schema(db)
    _wait_for(db, _LOCK_TAG)
    with db.tagged(**{_LOCK_TAG: task}).transaction() as lock:
        lock.run("admin/lock")
        # The last batch of a killed writer may still be committing.
        _wait_for(db, _WORK_TAG)
        writer = db.tagged(**{_WORK_TAG: task})
        switching.tidy(writer)
        yield writer
        with suppress(Exception):
            lock.inner.rollback()


@contextmanager
def discarding_on_failure(db: Database, record: Record) -> Iterator[None]:
    """Take back a write that fails or is interrupted. If that fails too, the next writer does."""
    try:
        yield
    except BaseException:
        with suppress(ArborvecError):
            switching.remove(db, record)
        raise


def settle(db: Database) -> None:
    """Wait for a switch that is under way, or finish one that was cut off."""
    if any(record["state"] in switching.MID_SWITCH for record in records.every(db)):
        with writing(db, "finishing a switch that was cut off"):
            pass


def tree_record(db: Database, tree: str | None) -> Record:
    """The named tree, or the only one there is."""
    if tree is None:
        names = [r.name for r in records.every(db, "Tree") if not r.name.endswith(STAGED)]
        if len(names) != 1:
            raise InputError(
                f"Choose a tree with --tree: {', '.join(names)}."
                if names
                else "The database has no tree yet. Run `arborvec load` or `arborvec demo`."
            )
        tree = names[0]
    records.check_name("tree", tree)
    return records.require(db, "Tree", tree)


@contextmanager
def reading(db: Database, tree: str | None) -> Iterator[Record]:
    """A tree's record. Readers take no lock, so one that a writer overtakes gets an error."""
    record = tree_record(db, tree)
    yield record
    check_unchanged(db, record)


def check_unchanged(db: Database, record: Record) -> None:
    now = records.find(db, record.kind, record.name, record["tree"])
    if not now or now["revision"] != record["revision"]:
        raise StateError(f"Another command changed {record.name!r} meanwhile. Run this one again.")

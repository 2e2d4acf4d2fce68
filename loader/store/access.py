"""One writer at a time, and readers that never see half a switch."""

import gc
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from arborvec.cypher.database import Database
from arborvec.cypher.failures import ConnectionLost, DiskFull, LockLost
from arborvec.cypher.statements import in_folder, statement
from arborvec.errors import ArborvecError, DatabaseError, InputError, StateError
from arborvec.loader.core.recipe import Recipe
from arborvec.loader.store import lock, records, switch, vector_index
from arborvec.loader.store.records import STAGED, Record, TreeRecord
from arborvec.output import log, protect

Result = TypeVar("Result")

_ATTEMPTS = 3


def _ensure_schema(db: Database) -> None:
    indexes = db.read("admin/indexes")
    ready = {
        (row["label"], *(row["properties"] or ())) for row in indexes if row["state"] == "ONLINE"
    }
    for path in in_folder("schema"):
        text = statement(path).text
        covered = tuple(re.findall(r"\bn[:.](\w+)", text))
        if covered in ready:
            continue
        try:
            db.write(path)
        except DatabaseError:
            # Another command may be creating it at this moment.
            time.sleep(2)
            db.write(path)
        # Only this one is awaited: the user's other indexes may be slow, or have failed.
        for row in db.read("admin/indexes"):
            if (row["label"], *(row["properties"] or ())) == covered:
                db.read("admin/await_index", name=row["name"])


@contextmanager
def _few_collections() -> Iterator[None]:
    """Keep Python's collector from walking a large draft's nodes again and again."""
    before = gc.get_threshold()
    gc.set_threshold(max(before[0], 500_000))
    try:
        yield
    finally:
        gc.set_threshold(*before)


@contextmanager
def writing(db: Database, task: str) -> Iterator[Database]:
    """Hold the database's write lock, with whatever an earlier writer left finished or gone."""
    _ensure_schema(db.deleting())
    with lock.holding(db, task) as writer, _few_collections():
        switch.tidy(writer)
        yield writer
        vector_index.catch_up(writer)


def persisting(write: Callable[[], Result]) -> Result:
    """Start a write again after a lost connection, so that the work before it is not lost."""
    for _ in range(_ATTEMPTS - 1):
        try:
            return write()
        except (ConnectionLost, LockLost):
            log.warning("The connection to Neo4j was lost. Writing again.")
    return write()


@contextmanager
def discarding_on_failure(db: Database, record: Record) -> Iterator[None]:
    """Take back a write that fails or is interrupted. If that fails too, the next writer does."""
    try:
        yield
    except BaseException:
        with suppress(ArborvecError):
            switch.remove(db, record)
        raise


def settle(db: Database) -> None:
    """Wait for a switch that is under way, or finish one that was cut off.

    It also keeps this call from overwriting a file that any stored tree was made from.
    """
    found = records.every(db, Record)
    for tree in found:
        if isinstance(tree, TreeRecord) and tree.format <= tree.FORMAT:
            recipe = Recipe.restore(tree.recipe)
            files = recipe.source, recipe.known, recipe.reading.names, recipe.reading.counts
            protect(*files, of_tree=tree.name)
    if any(record.state in switch.MID_SWITCH for record in found):
        # On a full disk the other trees can still be read, and this one says that it is unfinished.
        with suppress(DiskFull), writing(db, "finishing a switch that was cut off"):
            pass


def tree_record(db: Database, tree: str | None) -> TreeRecord:
    """The named tree, or the only one there is."""
    if tree is None:
        names = [r.name for r in records.every(db, TreeRecord) if not r.name.endswith(STAGED)]
        # The demo stores a second tree beside its own, to compare with.
        names = ["demo"] if names == ["demo", "demo-guided"] else names
        if len(names) != 1:
            raise InputError(
                f"Choose a tree with --tree: {', '.join(names)}."
                if names
                else "The database has no tree yet. Run `arborvec load` or `arborvec demo`."
            )
        tree = names[0]
    records.check_name("tree", tree)
    return records.require(db, TreeRecord, tree)


@contextmanager
def reading(db: Database, tree: str | None) -> Iterator[TreeRecord]:
    """A tree's record. Readers take no lock, so one that a writer overtakes gets an error."""
    record = tree_record(db, tree)
    try:
        yield record
    except Exception:
        # Half of a change may be what went wrong.
        check_unchanged(db, record)
        raise
    check_unchanged(db, record)


def check_unchanged(db: Database, record: Record) -> None:
    now = records.find(db, type(record), record.name, record.owner)
    if not now or now.revision != record.revision:
        raise StateError(f"Another command changed {record.name!r} meanwhile. Run this one again.")

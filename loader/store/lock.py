"""The write lock.

It is an open transaction, so it ends with its process. A network can end it too, unnoticed. So its
holder also stores a token, which each of its writes checks, and which the next holder replaces.
"""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from arborvec.cypher.database import Database, Transaction
from arborvec.errors import DatabaseError
from arborvec.output import log

_LOCK_TAG, _WORK_TAG = "arborvec_lock", "arborvec_work"
_PING_SECONDS = 1


@contextmanager
def holding(db: Database, task: str) -> Iterator[Database]:
    """Wait for the lock. Yields the database on which its holder writes."""
    token, admin = uuid.uuid4().hex, db.deleting()
    _wait_for(admin, _LOCK_TAG)
    with ExitStack() as stack:
        lock = stack.enter_context(
            admin.tagged(arborvec_call=token, **{_LOCK_TAG: task}).transaction()
        )
        stack.callback(_end, admin, lock, token)
        lock.run("lock/take")
        stack.enter_context(_kept_alive(lock))
        stack.callback(_release, admin, token)
        admin.write("lock/claim", token=token)
        # An earlier holder's batch may have checked its token, and still be committing.
        _wait_for(admin, _WORK_TAG)
        yield db.tagged(**{_WORK_TAG: task}).fenced(token)


def _wait_for(db: Database, tag: str) -> None:
    told = False
    # Asked as a write, so that on a cluster it reaches the member that has the writers.
    while busy := db.write("lock/busy", tag=tag, database=db.name):
        if not told:
            log.warning("Waiting for another arborvec command, which is %s.", busy[0]["task"])
        told = True
        time.sleep(0.2)


@contextmanager
def _kept_alive(lock: Transaction) -> Iterator[None]:
    """Load balancers drop a connection that says nothing."""
    done = threading.Event()

    def ping() -> None:
        with suppress(DatabaseError):
            while not done.wait(_PING_SECONDS):
                lock.run("admin/ping")

    thread = threading.Thread(target=ping, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _release(db: Database, token: str) -> None:
    with suppress(DatabaseError):
        db.write("lock/release", token=token)


def _end(db: Database, lock: Transaction, token: str) -> None:
    try:
        lock.rollback()
    except DatabaseError:
        # The server may not have noticed that the connection is gone.
        db.terminate(token)

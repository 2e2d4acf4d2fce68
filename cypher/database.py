"""Running statements on one Neo4j database, with its errors put in plain words."""

import shutil
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import neo4j
from neo4j import exceptions

from arborvec.cypher.statements import statement
from arborvec.errors import DatabaseError

Row = dict[str, Any]

_DEADLOCK_ATTEMPTS = 8
# A commit that fills the disk can leave Neo4j a log that it refuses to recover from.
DISK_RESERVE = 256_000_000


class Transaction:
    """Statements that are committed together or not at all."""

    def __init__(self, inner: neo4j.Transaction) -> None:
        self.inner = inner

    def run(self, path: str, /, **parameters: Any) -> list[Row]:
        found = statement(path)
        result = self.inner.run(found.text, found.bind(parameters))
        keys = result.keys()
        return [dict(zip(keys, record, strict=True)) for record in result]


class _Deadlock(DatabaseError):
    """The transaction was rolled back, so it is safe to run again."""


class Database:
    """A Neo4j database. Get one from `arborvec.connect`, or wrap a driver of your own."""

    def __init__(
        self,
        driver: neo4j.Driver,
        name: str | None = None,
        *,
        address: str | None = None,
        disk: Path | None = None,
    ) -> None:
        """With `address`, the driver is this object's own, and closes with it.

        `disk` is the server's folder, if it is on this machine.
        """
        self._disk = disk
        self.driver, self.name, self.address = driver, name, address
        # Sessions that share bookmarks read their own writes on a cluster too.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self.tags: dict[str, str] = {}

    def close(self) -> None:
        if self.address:
            self.driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def tagged(self, **tags: str) -> "Database":
        """The same database, with `tags` as the metadata of every transaction."""
        twin = Database(self.driver, self.name, disk=self._disk)
        twin._bookmarks, twin.tags = self._bookmarks, {**self.tags, **tags}
        return twin

    @contextmanager
    def session(self, *, write: bool) -> Iterator[neo4j.Session]:
        if write and self._disk and shutil.disk_usage(self._disk).free < DISK_RESERVE:
            raise DatabaseError(
                f"The disk is nearly full: Neo4j needs {DISK_RESERVE // 10**6} MB free in "
                f"{self._disk} to write safely. Free some space and run the command again."
            )
        with (
            self._plain_errors(),
            self.driver.session(
                database=self.name,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self._bookmarks,
                notifications_min_severity="OFF",
                fetch_size=20_000,
            ) as session,
        ):
            yield session

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[Transaction]:
        """Never retried: a write whose answer was lost must not happen twice."""
        with self.session(write=write) as session, self._interruptible() as tags:
            inner = session.begin_transaction(metadata=tags)
            yield Transaction(inner)
            if not inner.closed():
                inner.commit()

    def read(self, path: str, /, **parameters: Any) -> list[Row]:
        with self.transaction(write=False) as transaction:
            return transaction.run(path, **parameters)

    def write(self, path: str, /, **parameters: Any) -> list[Row]:
        attempt = 1
        while True:
            try:
                with self.transaction() as transaction:
                    return transaction.run(path, **parameters)
            except _Deadlock:
                if attempt == _DEADLOCK_ATTEMPTS:
                    raise
                time.sleep(0.02 * 2**attempt)
                attempt += 1

    def run_text(self, text: str, parameters: Mapping[str, Any], *, write: bool) -> list[Row]:
        """Run Cypher as a user typed it. Without `write`, the server refuses any change."""
        with self.session(write=write) as session, self._interruptible() as tags:
            return session.run(neo4j.Query(text, tags), dict(parameters)).data()

    @contextmanager
    def _interruptible(self) -> Iterator[dict[str, str]]:
        """Metadata by which Ctrl-C ends a statement. Closing its session would wait for it."""
        call = uuid.uuid4().hex
        try:
            yield {**self.tags, "arborvec_call": call}
        except KeyboardInterrupt:
            with suppress(DatabaseError):
                self.read("admin/terminate", call=call)
            raise

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        server = f"Neo4j at {self.address}" if self.address else "Neo4j"
        try:
            yield
        except exceptions.AuthError as error:
            raise DatabaseError(
                f"{server} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except exceptions.Neo4jError as error:
            raise _refusal(error) from error
        except exceptions.DriverError as error:
            raise DatabaseError(
                f"Cannot reach {server}, or lost the connection. Check that it is running "
                "and that NEO4J_URI is right, then run the command again."
            ) from error


def _refusal(error: exceptions.Neo4jError) -> DatabaseError:
    code, message = error.code or "", (error.message or "").partition("\n")[0]
    if code.endswith("DeadlockDetected"):
        return _Deadlock("Neo4j gave way to another writer. Run the command again.")
    if code.endswith("AccessMode"):
        return DatabaseError("This query writes. Add --write if that is what you want.")
    if code.endswith("ConstraintValidationFailed"):
        return DatabaseError(f"A constraint in this database forbids the write: {message}")
    if "OutOfMemory" in code:
        return DatabaseError(
            "Neo4j ran out of memory. Give it a larger heap (for the local server: "
            "`arborvec db stop`, then set ARBORVEC_HEAP=4g)."
        )
    if code.startswith("Neo.DatabaseError") or code.endswith("DatabaseUnavailable"):
        message += " If its disk is full, free some space and restart it."
    return DatabaseError(f"Neo4j says: {message}")

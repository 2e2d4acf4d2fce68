"""Running statements on one Neo4j database."""

import copy
import shutil
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeVar

import neo4j
from neo4j.graph import Relationship

from arborvec.cypher.failures import ConnectionLost, DiskFull, LockLost, Transient, plain_errors
from arborvec.cypher.statements import statement
from arborvec.errors import DatabaseError

Row = dict[str, Any]
Result = TypeVar("Result")
# Runs a call of the driver out of reach of Ctrl-C.
Shield = Callable[[Callable[[], Any]], Any]

_ATTEMPTS = {Transient: 8, ConnectionLost: 4}
# A commit that fills the disk can leave Neo4j a log that it refuses to recover from.
DISK_RESERVE = 256_000_000
# Deleting is the way out of a full disk, and its batches are small.
_RESERVE_FOR_DELETING = 16_000_000


class Transaction:
    """Statements that are committed together or not at all."""

    def __init__(self, inner: neo4j.Transaction, shield: Shield) -> None:
        self.inner, self._shield = inner, shield

    def run(self, path: str, /, **parameters: Any) -> list[Row]:
        found = statement(path)

        def fetch() -> list[Row]:
            bound = found.bind(parameters)
            result = self.inner.run(found.text_for(bound), bound)
            keys = result.keys()
            return [dict(zip(keys, record, strict=True)) for record in result]

        rows: list[Row] = self._shield(fetch)
        return rows

    def rollback(self) -> None:
        self._shield(self.inner.rollback)

    # So that a step can be handed a transaction or a database.
    read = write = run


class Database:
    """A Neo4j database. Get one from `arborvec.connect`, or wrap a driver of your own.

    `name` is the database's, by default the user's home database. With `address`, the driver is
    this object's own, and closes with it. `disk` is the server's folder, if it is on this machine.

        arborvec.trees(db=arborvec.Database(driver, "neo4j"))
    """

    def __init__(
        self,
        driver: neo4j.Driver,
        name: str | None = None,
        *,
        address: str | None = None,
        disk: Path | None = None,
    ) -> None:
        self._disk, self._reserve = disk, DISK_RESERVE
        self.driver, self.name, self.address = driver, name, address
        self._owns_driver = address is not None
        # Sessions that share bookmarks read their own writes on a cluster too.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self.tags: dict[str, str] = {}
        self._token: str | None = None

    def close(self) -> None:
        if self._owns_driver:
            self.driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _twin(self, **changes: Any) -> "Database":
        twin = copy.copy(self)
        vars(twin).update(changes, _owns_driver=False)
        return twin

    def tagged(self, **tags: str) -> "Database":
        """The same database, with `tags` as the metadata of every transaction."""
        return self._twin(tags={**self.tags, **tags})

    def fenced(self, token: str) -> "Database":
        """The same database, on which every write first proves that `token` holds the lock."""
        return self._twin(_token=token)

    def deleting(self) -> "Database":
        """The same database, for writes that may go on when the disk is nearly full."""
        return self._twin(_reserve=_RESERVE_FOR_DELETING)

    def _open(self, write: bool) -> neo4j.Session:
        if write and self._disk and shutil.disk_usage(self._disk).free < self._reserve:
            raise DiskFull(
                f"The disk is nearly full: Neo4j needs {self._reserve // 10**6} MB free in "
                f"{self._disk} to write safely. Free some space and run the command again."
            )
        return self.driver.session(
            database=self.name,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
            notifications_min_severity="OFF",
            fetch_size=20_000,
        )

    @contextmanager
    def session(self, *, write: bool) -> Iterator[neo4j.Session]:
        with plain_errors(self.address), self._open(write) as session:
            yield session

    @contextmanager
    def _shielded(self, write: bool) -> Iterator[tuple[neo4j.Session, Shield, dict[str, str]]]:
        """A session whose calls run in a thread, since Ctrl-C in the driver garbles a connection.

        Ctrl-C instead ends the statement on the server, which finds it by the metadata.
        """
        tags = {"arborvec_call": uuid.uuid4().hex, **self.tags}
        session, thread = self._open(write), ThreadPoolExecutor(1)

        def shield(call: Callable[[], Any]) -> Any:
            with plain_errors(self.address):
                return thread.submit(call).result()

        try:
            yield session, shield, tags
        except KeyboardInterrupt:
            self.terminate(tags["arborvec_call"], write=write)
            raise
        finally:
            thread.submit(session.close)
            thread.shutdown()

    def terminate(self, call: str, *, write: bool = True) -> None:
        """End the transaction tagged `call`. A cluster's member sees only its own."""
        with suppress(DatabaseError):
            plain = self._twin(tags={}, _token=None, _reserve=0)
            (plain.write if write else plain.read)("admin/terminate", call=call)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[Transaction]:
        """A transaction whose block is never run twice. Only its start is tried again."""
        with ExitStack() as stack:
            yield _persisting(lambda: stack.enter_context(self._transaction(write)))

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[Transaction]:
        with self._shielded(write) as (session, shield, tags):
            inner = shield(lambda: session.begin_transaction(metadata=tags))
            transaction = Transaction(inner, shield)
            if write and self._token and not transaction.run("lock/held", token=self._token):
                raise LockLost(
                    "This command lost its connection, and another took over the write lock. "
                    "Nothing is lost. Run it again."
                )
            yield transaction
            if not inner.closed():
                try:
                    shield(inner.commit)
                except ConnectionLost as error:
                    error.is_retryable = not write
                    raise

    def read(self, path: str, /, **parameters: Any) -> list[Row]:
        return _persisting(lambda: self._run_once(path, parameters, write=False))

    def write(self, path: str, /, **parameters: Any) -> list[Row]:
        return _persisting(lambda: self._run_once(path, parameters, write=True))

    def _run_once(self, path: str, parameters: Mapping[str, Any], *, write: bool) -> list[Row]:
        with self._transaction(write) as transaction:
            return transaction.run(path, **parameters)

    def run_text(self, text: str, parameters: Mapping[str, Any], *, write: bool) -> list[Row]:
        """Run Cypher as a user typed it. Without `write`, the server refuses any change."""

        def once() -> Any:
            with self._shielded(write) as (session, shield, tags):
                query = neo4j.Query(text, tags)
                return shield(lambda: list(session.run(query, dict(parameters))))

        # A user's write may have committed a part, with IN TRANSACTIONS.
        records = once() if write else _persisting(once)
        return [{key: _plain(value) for key, value in record.items()} for record in records]


Runner = Database | Transaction


def _persisting(work: Callable[[], Result]) -> Result:
    """Run `work` again after a passing failure that committed nothing."""
    attempt = 1
    while True:
        try:
            return work()
        except Transient:
            if attempt >= _ATTEMPTS[Transient]:
                raise
        except ConnectionLost as error:
            if attempt >= _ATTEMPTS[ConnectionLost] or not error.is_retryable:
                raise
        time.sleep(0.02 * 2**attempt)
        attempt += 1


def _plain(value: Any) -> Any:
    """As the driver's `Record.data`, which would drop a relationship's properties."""
    if isinstance(value, Relationship):
        return _plain(value.start_node), value.type, _plain(value.end_node), dict(value)
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, neo4j.graph.Node | neo4j.graph.Path):
        return neo4j.Record({"value": value}).data()["value"]
    return value

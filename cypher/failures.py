"""The driver's errors, put in plain words."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from neo4j import exceptions

from arborvec.errors import DatabaseError


class Transient(DatabaseError):
    """The server rolled the transaction back, and may well take it a moment later."""


class Deadlock(Transient):
    """The transaction gave way to another writer."""


class ConnectionLost(DatabaseError):
    """A transaction that had not begun to commit was rolled back."""

    # False if a write's commit was under way, and may have been made.
    is_retryable = True


class LockLost(DatabaseError):
    """Another command took over the write lock, and nothing more may be written."""


class Forbidden(DatabaseError):
    """A constraint of the user's forbids the write."""


class DiskFull(DatabaseError):
    """The local server's disk is too full for a safe commit."""


@contextmanager
def plain_errors(address: str | None) -> Iterator[None]:
    server = f"Neo4j at {address}" if address else "Neo4j"
    try:
        yield
    except exceptions.AuthError as error:
        raise DatabaseError(
            f"{server} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
        ) from error
    except exceptions.Neo4jError as error:
        raise _refusal(error) from error
    except exceptions.DriverError as error:
        raise _unreachable(server, error) from error


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    if error:
        yield error
        for inner in (error.__cause__ or error.__context__, *getattr(error, "exceptions", ())):
            yield from _causes(inner)


def _unreachable(server: str, error: exceptions.DriverError) -> DatabaseError:
    causes = list(_causes(error))
    said = " ".join(map(str, causes))
    if "looks like HTTP" in said:
        return DatabaseError(
            f"{server} is an HTTP port, such as Browser's. Put the Bolt port, usually 7687, "
            "in NEO4J_URI."
        )
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        return DatabaseError(
            f"{server} has a TLS certificate that this machine does not trust. If it is "
            "self-signed, start NEO4J_URI with bolt+ssc:// or neo4j+ssc://."
        )
    if "Failed to establish encrypted connection" in said:
        return DatabaseError(
            f"{server} does not answer in TLS. Take the +s or +ssc out of NEO4J_URI, or check "
            "its port."
        )
    if "handshake" in said:
        return ConnectionLost(
            f"{server} hung up before the Bolt handshake. If it requires TLS, start NEO4J_URI "
            "with bolt+s:// or neo4j+s://. If not, check the port and that it is running."
        )
    return ConnectionLost(
        f"Cannot reach {server}, or lost the connection. Check that it is running "
        "and that NEO4J_URI is right, then run the command again."
    )


def _refusal(error: exceptions.Neo4jError) -> DatabaseError:
    code, message = error.code or "", (error.message or "").partition("\n")[0]
    if code.endswith("DeadlockDetected"):
        return Deadlock("Neo4j gave way to another writer. Run the command again.")
    if code.endswith("AccessMode"):
        return DatabaseError("This query writes. Add --write if that is what you want.")
    if code.endswith("ConstraintValidationFailed"):
        return Forbidden(f"A constraint in this database forbids the write: {message}")
    if "OutOfMemory" in code:
        return DatabaseError(
            "Neo4j ran out of memory. Give it a larger heap (for the local server: "
            "`arborvec db stop`, then set ARBORVEC_HEAP=4g)."
        )
    if code.startswith("Neo.DatabaseError") or code.endswith("DatabaseUnavailable"):
        message += " If its disk is full, free some space and restart it."
    return (Transient if error.is_retryable() else DatabaseError)(f"Neo4j says: {message}")

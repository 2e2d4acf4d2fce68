"""Getting a database."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import neo4j

from arborvec.cypher.database import Database
from arborvec.cypher.failures import plain_errors
from arborvec.errors import InputError
from arborvec.loader.store import access
from arborvec.server.local import LocalServer


def connect(
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
) -> Database:
    """The server that the arguments or the NEO4J_* variables name.

    With no `uri` it is arborvec's own, which is started if need be. `username` is neo4j by
    default, and `database` the user's home database.

        with arborvec.connect("bolt://localhost:7687", password="secret") as db:
            arborvec.trees(db=db)
    """
    disk = None
    if uri := uri or os.environ.get("NEO4J_URI"):
        username = username or os.environ.get("NEO4J_USERNAME") or "neo4j"
        password = password or os.environ.get("NEO4J_PASSWORD")
        database = database or os.environ.get("NEO4J_DATABASE") or None
    else:
        server = LocalServer()
        status, disk = server.start(), server.folder
        uri, username, password, database = status.uri, status.username, server.password, None
    try:
        driver = neo4j.GraphDatabase.driver(
            uri,
            auth=(str(username), password) if password else None,
            telemetry_disabled=True,
            connection_timeout=10,
            # Load balancers drop connections that lie idle, as they do during a long build.
            liveness_check_timeout=5,
        )
    except (neo4j.exceptions.ConfigurationError, ValueError) as error:
        raise InputError(
            "NEO4J_URI is not a Neo4j address. It looks like bolt://localhost:7687, with no "
            "login in it."
        ) from error
    with ExitStack() as on_failure:
        db = on_failure.enter_context(Database(driver, database, address=uri, disk=disk))
        with plain_errors(uri):
            driver.verify_connectivity()
        db.read("admin/ping")
        on_failure.pop_all()
    return db


@contextmanager
def opened(db: Database | None) -> Iterator[Database]:
    """`db`, or a connection for the length of the block; with no switch left half done."""
    with ExitStack() as stack:
        db = db or stack.enter_context(connect())
        access.settle(db)
        yield db

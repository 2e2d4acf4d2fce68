"""The `db` commands."""

import os
from typing import TYPE_CHECKING

import click

import arborvec
from arborvec.cli import options, printing
from arborvec.output import log

if TYPE_CHECKING:
    from arborvec.server.local import ServerStatus


@click.group()
def db() -> None:
    """Start, stop or find the local Neo4j."""
    if os.environ.get("NEO4J_URI"):
        log.warning("NEO4J_URI is set, so the other commands use that server and not this one.")


def _describe(status: "ServerStatus | None", as_json: bool) -> None:
    text = "The local Neo4j is not running. `arborvec db start` starts it."
    if status:
        text = (
            f"Neo4j {status.version} is running as process {status.pid}.\n"
            f"  Bolt     {status.uri}\n"
            f"  Browser  {status.browser}\n"
            f"  Log in as {status.username}, with the password in {status.password_file}"
        )
    printing.emit(
        {"running": bool(status), **(vars(status) if status else {})}, as_json, lambda _: text
    )


@db.command()
@options.as_json
def start(as_json: bool) -> None:
    """Start it. Any command that needs it does so too."""
    _describe(arborvec.LocalServer().start(), as_json)


@db.command()
def stop() -> None:
    """Stop it. Its data stays."""
    click.echo("Stopped." if arborvec.LocalServer().stop() else "The local Neo4j is not running.")


@db.command()
@options.as_json
def status(as_json: bool) -> None:
    """Print its addresses, and how to log in."""
    _describe(arborvec.LocalServer().status(), as_json)


COMMANDS = (db,)

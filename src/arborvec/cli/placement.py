"""Commands that find places for newcomers."""

from typing import Any

import click

import arborvec
from arborvec.cli import options, printing


@click.command()
@click.argument("file")
@options.tree
@options.names
@click.option("--top", default=5, help="Parents to list for each entity.")
@options.as_json
def suggest(file: str, as_json: bool, **given: Any) -> None:
    """Print the best parents for new entities. Nothing is written."""
    printing.emit(arborvec.suggest(file, **given), as_json)


COMMANDS = (suggest,)

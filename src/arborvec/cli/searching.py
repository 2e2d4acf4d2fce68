"""Commands that find entities by meaning: search and index."""

from typing import Any

import click

import arborvec
from arborvec.cli import options, printing


@click.command()
@click.argument("text", metavar="TEXT-OR-VECTOR")
@options.tree
@click.option("--top", default=10, metavar="N", help="How many entities to give.")
@click.option("--under", metavar="ENTITY", help="Search only this entity and what lies under it.")
@click.option("--encoder", metavar="MODEL", help="For a tree of your own vectors: what made them.")
@options.as_json
def search(as_json: bool, **given: Any) -> None:
    """Find the entities nearest to a text in meaning and wording, or to a vector."""
    printing.emit(arborvec.search(**given), as_json)


COMMANDS = (search,)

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


@click.command()
@options.tree
@click.option("--drop", is_flag=True, help="Remove the index, and the vectors on the nodes.")
@options.as_json
def index(as_json: bool, **given: Any) -> None:
    """Put a tree's vectors on its nodes, under a vector index that Cypher can use."""
    printing.emit(arborvec.index(**given), as_json, _dropped if given["drop"] else _indexed)


def _indexed(made: dict[str, Any]) -> str:
    by = made["encoder"] or "the model that made your vectors"
    return (
        f"The index {made['index']} has {made['entities']:,} entities, {made['width']:,} wide.\n"
        f"Embed queries with {by}."
    )


def _dropped(done: dict[str, Any]) -> str:
    return f"Dropped the index {done['index']}." if done["dropped"] else "The tree has no index."


COMMANDS = (search, index)

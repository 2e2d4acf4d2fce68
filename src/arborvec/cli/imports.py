"""The `import` commands."""

from typing import Any

import click

import arborvec
from arborvec.cli import options, printing


@click.group("import")
def group() -> None:
    """Store a taxonomy, WordNet or a link graph."""


@group.command()
@options.lang
@options.as_json
def wordnet(lang: str, as_json: bool) -> None:
    """All nouns and verbs, with their glosses. A missing corpus is downloaded."""
    printing.emit(arborvec.import_wordnet(lang), as_json)


@group.command()
@click.argument("path", metavar="FILE")
@click.option("--graph", metavar="NAME", required=True, help="The name to store it under.")
@click.option("--names", metavar="FILE", help="Ids with their names.")
@options.opening
@options.replace
@options.as_json
def links(as_json: bool, **given: Any) -> None:
    """An edge list: a source and a target on each line."""
    printing.emit(arborvec.import_links(**given), as_json)


@group.command()
@click.argument("path", metavar="FILE")
@options.new_tree
@options.encoder
@click.option("--lang", help="The labels' language.  [default: eng]")
@options.columns
@options.replace
@options.device
@options.as_json
def tree(as_json: bool, **given: Any) -> None:
    """A taxonomy in any usual shape, or an edited export."""
    stored = arborvec.import_tree(**given)
    result = {"tree": given["tree"], "entities": len(stored), "pinned": int(stored.pinned.sum())}
    printing.emit(result, as_json)


COMMANDS = (group,)

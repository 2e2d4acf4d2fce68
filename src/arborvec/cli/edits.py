"""Commands that add to a stored tree, or take a decision on it."""

from typing import Any

import click

import arborvec
from arborvec.cli import options, printing

_entity = click.argument("entity")
kind_option = click.option(
    "--kind",
    type=click.Choice(["item", "category"]),
    help="What the newcomers are.  [default: told from the list and the tree]",
)


@click.command()
@click.argument("file", required=False)
@options.tree
@click.option(
    "--confidence", type=float, metavar="P", help="File only those this sure; the rest wait."
)
@kind_option
@options.names
@options.counts
@options.columns
@options.own_nodes
@options.device
@options.as_json
def add(file: str | None, as_json: bool, **given: Any) -> None:
    """Place newcomers in a stored tree, moving nothing else."""
    if (source := options.source_of(file, given)) is None:
        raise click.UsageError("Name the newcomers: a file, or --from-label LABEL.")
    printing.emit(arborvec.add(source, **given), as_json)


@click.command()
@options.tree
@options.as_json
def waiting(as_json: bool, **given: Any) -> None:
    """List the newcomers that wait for review."""

    def text(rows: list[dict[str, Any]]) -> str:
        blank = [{"parent": None, "parent_key": None, "score": None}]
        return printing.table(
            [{"name": row["name"], **(row["suggestions"] or blank)[0]} for row in rows]
        )

    printing.emit(arborvec.waiting(**given), as_json, text)


@click.command()
@click.option("--confidence", type=float, metavar="P", required=True, help="The least score.")
@options.tree
@options.as_json
def accept(as_json: bool, **given: Any) -> None:
    """File the waiting newcomers that score high enough."""
    printing.emit(arborvec.accept(**given), as_json)


@click.command()
@click.argument("entity", nargs=-1, required=True)
@click.option("--under", metavar="PARENT", required=True, help="The new parent; '' is the root.")
@options.tree
@options.as_json
def move(as_json: bool, **given: Any) -> None:
    """Pin entities, or waiting newcomers, under a parent."""
    printing.emit(arborvec.move(**given), as_json)


@click.command()
@_entity
@click.argument("name")
@click.option("--keep-alias", is_flag=True, help="Keep the old name as an alias.")
@options.tree
@options.as_json
def rename(as_json: bool, **given: Any) -> None:
    """Give an entity another name. Its key stays."""
    printing.emit(arborvec.rename(**given), as_json)


@click.command()
@_entity
@click.option("--definition", metavar="TEXT", help="Its definition; '' takes it away.")
@click.option("--alias", metavar="TEXT", multiple=True, help="Another name for it.")
@click.option("--drop-alias", metavar="TEXT", multiple=True, help="An alias that it loses.")
@click.option(
    "--label", metavar="LANG=TEXT", multiple=True, help="Its name in a language; LANG= drops it."
)
@click.option("--also-under", metavar="PARENT", multiple=True, help="A further parent.")
@click.option("--not-under", metavar="PARENT", multiple=True, help="A parent that it leaves.")
@click.option("--kind", type=click.Choice(["item", "category"]), help="What it is.")
@click.option("--unpin", is_flag=True, help="Leave its parent to the source or a rebuild again.")
@click.option("--unreject", metavar="PARENT", multiple=True, help="Take back this rejection.")
@options.tree
@options.as_json
def edit(as_json: bool, **given: Any) -> None:
    """Change an entity's texts, further parents or kind."""
    printing.emit(arborvec.edit(**given), as_json)


@click.command()
@_entity
@click.option("--into", metavar="ENTITY", required=True, help="The one that stays.")
@options.tree
@options.as_json
def merge(as_json: bool, **given: Any) -> None:
    """Make an entity an alias of another, which takes its children."""
    printing.emit(arborvec.merge(**given), as_json)


@click.command()
@click.argument("entity", nargs=-1, required=True)
@options.tree
@options.as_json
def remove(as_json: bool, **given: Any) -> None:
    """Take entities out of the tree. Their children go up."""
    printing.emit(arborvec.remove(**given), as_json)


@click.command()
@_entity
@click.option("--under", metavar="PARENT", required=True, multiple=True, help="The wrong parent.")
@options.tree
@options.as_json
def reject(as_json: bool, **given: Any) -> None:
    """Never put or suggest an entity under this parent."""
    printing.emit(arborvec.reject(**given), as_json)


@click.command()
@click.argument("name")
@click.option("--under", metavar="PARENT", default="", help="Its parent.  [default: the root]")
@click.option("--definition", metavar="TEXT", help="What belongs in it.")
@click.option("--member", "members", metavar="ENTITY", multiple=True, help="Move this into it.")
@options.tree
@options.as_json
def category(as_json: bool, **given: Any) -> None:
    """Make a category of your own."""
    printing.emit(arborvec.category(**given), as_json)


COMMANDS = (add, waiting, accept, move, rename, edit, merge, remove, reject, category)

"""Commands that make, list and remove trees."""

from typing import Any

import click

import arborvec
from arborvec.cli import options, printing


@click.command()
@click.argument("vectors")
@click.option("--out", metavar="FILE", default="tree.csv", help="Where to write the tree.")
@options.file_format
@options.building
@options.as_json
def build(vectors: str, out: str, as_json: bool, **given: Any) -> None:
    """Build a tree and write it to a file. No database is needed."""
    tree = arborvec.build(vectors, out, **options.typed(given))
    printing.emit(printing.summary(tree) | {"out": out}, as_json, out=out)


@click.command()
@click.argument("vectors", required=False)
@options.new_tree
@click.option("--graph", metavar="NAME", help="Take an imported link graph's pages as entities.")
@options.own_nodes
@options.building
@options.replace
@options.as_json
def load(vectors: str | None, as_json: bool, **given: Any) -> None:
    """Build a tree and write it to Neo4j."""
    tree = arborvec.load(options.source_of(vectors, given), **options.typed(given))
    printing.emit({"tree": given["tree"]} | printing.summary(tree), as_json)


@click.command()
@options.tree
@click.option("--percentile", type=float, help="Cut the edges above it.  [default: 90]")
@click.option("--length", type=float, help="Cut the edges longer than this instead.")
@options.as_json
def clusters(as_json: bool, **given: Any) -> None:
    """Cut the long edges, and store each entity's cluster."""

    def text(found: list[dict[str, Any]]) -> str:
        return f"{len(found):,} clusters. The largest:\n\n{printing.table(found[:25])}"

    printing.emit(arborvec.clusters(**given), as_json, text)


@click.command()
@options.as_json
def trees(as_json: bool) -> None:
    """List the stored trees."""
    printing.emit(arborvec.trees(), as_json)


@click.command()
@click.argument("name", required=False)
@click.option("--graph", metavar="NAME", help="Drop a link graph instead.")
@click.option("--model", metavar="NAME", help="Drop a model and its predictions instead.")
@click.option("--no-backup", is_flag=True, help="Do not first save a tree that has decisions.")
@options.as_json
def drop(name: str | None, no_backup: bool, as_json: bool, **given: Any) -> None:
    """Remove a tree, a link graph or a model, and nothing else."""

    def text(done: dict[str, Any]) -> str:
        saved = f" `arborvec restore {done['backup']}` brings it back." if done["backup"] else ""
        return f"Dropped {done['dropped']!r}.{saved}"

    printing.emit(arborvec.drop(name, backup=not no_backup, **given), as_json, text)


@click.command()
@options.tree
@click.option("--out", metavar="FILE", required=True, help="Where to save it.")
@options.as_json
def backup(as_json: bool, **given: Any) -> None:
    """Save a tree whole: its decisions, history, vectors and predictions."""
    printing.emit({"out": str(arborvec.backup(**given))}, as_json, out=given["out"])


@click.command()
@click.argument("path", metavar="FILE")
@click.option("--tree", metavar="NAME", help="The name to store it under.  [default: its own]")
@click.option("--replace", is_flag=True, help="Take the place of a tree of that name.")
@options.as_json
def restore(as_json: bool, **given: Any) -> None:
    """Store a tree from its backup, on this server or another."""
    printing.emit(arborvec.restore(**given), as_json)


COMMANDS = (build, load, clusters, trees, drop, backup, restore)

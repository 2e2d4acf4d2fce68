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
@click.option("--tree", metavar="NAME", help="The same as NAME.")
@click.option("--graph", metavar="NAME", help="Drop a link graph instead.")
@click.option("--model", metavar="NAME", help="Drop a model and its predictions instead.")
def drop(name: str | None, tree: str | None, graph: str | None, model: str | None) -> None:
    """Remove a tree, a link graph or a model, and nothing else."""
    if name and tree:
        raise click.UsageError("Name one tree.")
    arborvec.drop(name or tree, graph=graph, model=model)
    click.echo(f"Dropped {name or tree or graph or model!r}.")


COMMANDS = (build, load, clusters, trees, drop)

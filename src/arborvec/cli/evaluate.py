"""Commands that score a tree."""

from typing import TYPE_CHECKING, Any

import click

import arborvec
from arborvec.cli import options, printing
from arborvec.errors import InputError

if TYPE_CHECKING:
    from arborvec.evaluation.edges import PathScores
    from arborvec.loader.core.hierarchy import Hierarchy

_gold = click.option("--gold", metavar="FILE", help="Your own taxonomy or pairs, as the truth.")
_file = click.option("--file", metavar="CSV", help="With --gold: a built tree, in place of --tree.")
_held_out = click.option(
    "--held-out", metavar="MODEL", help="Skip what it was trained on.  [default: the tree's guide]"
)


def _gold_options(command: options.Command) -> options.Command:
    """`--gold`, how to read it, and `--file` for a tree that is not stored."""
    for option in (
        options.columns,
        click.option("--lang", help="The language of its labels.  [default: the tree's]"),
        _file,
        _gold,
    ):
        command = option(command)
    return command


def _tree_or_file(tree: str | None, file: str | None) -> "str | Hierarchy | None":
    if tree and file:
        raise InputError("Give --tree or --file, not both.")
    return arborvec.read_csv(file) if file else tree


@click.group()
def evaluate() -> None:
    """Score edges, paths, common ancestors or predictions."""


@evaluate.command()
@options.tree
@options.against
@_gold_options
@options.seed
@options.as_json
def edges(tree: str | None, file: str | None, as_json: bool, **given: Any) -> None:
    """The tree's edges, beside a constant and a random parent."""
    scores = arborvec.evaluate_edges(_tree_or_file(tree, file), **given)
    printing.emit(scores, as_json, printing.edge_scores)


@evaluate.command()
@options.tree
@options.against
@_held_out
@options.as_json
def paths(as_json: bool, **given: Any) -> None:
    """Parents, grandparents and great-grandparents."""

    def text(scores: "PathScores") -> str:
        steps = printing.table([{"step": name, **vars(row)} for name, row in scores.steps.items()])
        return (
            f"{scores.entities:,} entities, at a median depth of "
            f"{scores.median_depth:g}.\n\n{steps}"
        )

    printing.emit(arborvec.evaluate_paths(**given), as_json, text)


@evaluate.command()
@options.tree
@click.option("--pairs", default=10_000, help="Pairs to sample.")
@_held_out
@options.seed
@options.as_json
def lca(as_json: bool, **given: Any) -> None:
    """Lowest common ancestors, against WordNet's lowest common hypernyms."""
    printing.emit(arborvec.evaluate_lca(**given), as_json, printing.lca_scores)


@evaluate.command()
@options.tree
@click.option("--model", metavar="NAME", help="[default: the only one]")
@_gold
@options.columns
@options.device
@options.as_json
def hypernyms(as_json: bool, **given: Any) -> None:
    """A model's predicted edges, on the entities that it was not trained on."""
    printing.emit(arborvec.evaluate_hypernyms(**given), as_json, printing.hypernym_scores)


@click.command()
@options.tree
@options.against
@_gold_options
@click.option("--out", metavar="FILE", default="report.html", help="The CSV goes beside it.")
def report(tree: str | None, file: str | None, **given: Any) -> None:
    """Write one HTML page of scores and charts, and its numbers as CSV."""
    page, table = arborvec.report(tree=_tree_or_file(tree, file), **given)
    click.echo(f"Wrote {page} and {table}.")


COMMANDS = (evaluate, report)

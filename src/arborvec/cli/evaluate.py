"""Commands that score a tree."""

from typing import TYPE_CHECKING, Any

import click

import arborvec
from arborvec.cli import options, printing

if TYPE_CHECKING:
    from arborvec.evaluation.edges import PathScores

_gold = click.option(
    "--gold", metavar="FILE", help="Your own child and parent pairs, as the truth."
)
_held_out = click.option(
    "--held-out", metavar="MODEL", help="Skip what it was trained on.  [default: the tree's guide]"
)


@click.group()
def evaluate() -> None:
    """Score edges, paths, common ancestors or predictions."""


@evaluate.command()
@options.tree
@options.against
@_gold
@click.option("--file", metavar="CSV", help="With --gold: a built tree, in place of --tree.")
@options.seed
@options.as_json
def edges(tree: str | None, file: str | None, as_json: bool, **given: Any) -> None:
    """The tree's edges, beside a constant and a random parent."""
    scored = arborvec.read_csv(file) if file else tree
    printing.emit(arborvec.evaluate_edges(scored, **given), as_json, printing.edge_scores)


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
@options.as_json
def hypernyms(as_json: bool, **given: Any) -> None:
    """A model's predicted edges, on the entities that it was not trained on."""
    printing.emit(arborvec.evaluate_hypernyms(**given), as_json, printing.hypernym_scores)


@click.command()
@options.tree
@options.against
@click.option("--out", metavar="FILE", default="report.html", help="The CSV goes beside it.")
def report(**given: Any) -> None:
    """Write one HTML page of scores and charts, and its numbers as CSV."""
    click.echo("Wrote {} and {}.".format(*arborvec.report(**given)))


COMMANDS = (evaluate, report)

"""Commands that find places for newcomers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import arborvec
from arborvec.cli import options, printing
from arborvec.cli.evaluate import evaluate
from arborvec.output import printable

if TYPE_CHECKING:
    from arborvec.evaluation.placement import PlacementScores

_SURE = 0.7


def _target(command: options.Command) -> options.Command:
    for option in (
        options.columns,
        click.option("--lang", help="With --taxonomy: its language.  [default: eng]"),
        click.option("--encoder", metavar="MODEL", help="With --taxonomy: embed terms with this."),
        click.option("--taxonomy", metavar="FILE", help="Use this file, and no database."),
        options.tree,
    ):
        command = option(command)
    return command


@click.command()
@click.argument("file")
@_target
@click.option("--top", default=5, help="Parents to list for each entity.")
@click.option("--out", metavar="FILE", help="Write a .csv or .xlsx to edit and then `add`.")
@options.names
@options.device
@options.as_json
def suggest(file: str, as_json: bool, **given: Any) -> None:
    """Suggest parents for new entities. The tree is not changed."""
    out = given["out"]
    text = (lambda rows: _summary(rows, out)) if out else _suggestions
    printing.emit(arborvec.suggest(file, **given), as_json, text, out)


def _suggestions(rows: Sequence[dict[str, Any]]) -> str:
    lines = []
    for row in rows:
        if row["rank"] == 1:
            twin = f"  (may be a duplicate of {row['duplicate']})" if row["duplicate"] else ""
            lines += ["", row["name"] + twin]
        score = "   -" if row["score"] is None else f"{row['score']:.2f}"
        lines.append(f"  {score}  {row['path'] or '(root)'}")
        if row["reason"]:
            lines.append(f"          {row['reason']}")
    return "\n".join(map(printable, lines[1:])) or "No entity is new."


def _summary(rows: Sequence[dict[str, Any]], out: str) -> str:
    firsts = [row for row in rows if row["rank"] == 1]
    parts = [f"Wrote {len(firsts):,} newcomers to {printable(out)}."]
    if any(row["reason"] for row in firsts):
        sure = sum(row["score"] >= _SURE for row in firsts)
        twins = sum(bool(row["duplicate"]) for row in firsts)
        parts.append(f"Scoring {_SURE} or more: {sure:,}. Possible duplicates: {twins:,}.")
    return " ".join(parts)


@evaluate.command()
@_target
@click.option("--hidden", default=500, metavar="N", help="The most leaves to hide.")
@click.option("--misplaced", default=10, metavar="N", help="Misplaced nodes to list.")
@options.seed
@options.device
@options.as_json
def placement(as_json: bool, **given: Any) -> None:
    """How well newcomers will be placed, and which nodes look misplaced."""
    printing.emit(arborvec.evaluate_placement(**given), as_json, _scores)


def _scores(scores: "PlacementScores") -> str:
    from arborvec.evaluation.placement import coverage_rows

    parts = [
        f"Hid {scores.hidden:,} leaves of {scores.nodes:,} nodes, and placed them again. Expect "
        f"{scores.first_guess:.0%} of first guesses to be right, give or take "
        f"{100 * scores.margin:.0f} points.",
        printing.table(scores.rows()),
        "First guesses that score at least `confidence`: their share, and how many are right.\n"
        "Each baseline's precision is on the same share, where it is surest.",
        printing.table(coverage_rows(scores.confidence)),
    ]
    lines = [
        printable(line)
        for row in scores.misplaced
        for line in (
            row["name"],
            f"  {row['parent_score']:.2f}  now under  {row['parent_path']}",
            f"  {row['score']:.2f}  suggested  {row['suggested_path']}",
        )
    ]
    return "\n\n".join(
        parts + ["The nodes that look most misplaced:", "\n".join(lines)] * bool(lines)
    )


COMMANDS = (suggest,)

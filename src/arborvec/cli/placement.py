"""Commands that find places for newcomers."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import arborvec
from arborvec.cli import options, printing
from arborvec.cli.edits import kind_option
from arborvec.cli.evaluate import evaluate
from arborvec.output import counted, printable

if TYPE_CHECKING:
    from arborvec.evaluation.placement import PlacementScores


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
@kind_option
@click.option("--top", default=5, help="Parents to list for each entity.")
@click.option(
    "--out", metavar="FILE", help="Write your rows with the answers: .csv, .xlsx or .parquet."
)
@options.names
@options.device
@options.as_json
def suggest(file: str, as_json: bool, **given: Any) -> None:
    """Suggest places for new items or categories. The tree is not changed."""
    out = given["out"]
    if out and not as_json:
        from arborvec.api.suggestions import write_suggestions

        printing.emit(write_suggestions(file, **given), False, partial(_summary, out), out)
    else:
        printing.emit(arborvec.suggest(file, **given), as_json, _suggestions, out)


def _suggestions(rows: Sequence[dict[str, Any]]) -> str:
    lines = []
    for row in rows:
        if row["rank"] == 1:
            twin = f"  (may be a duplicate of {row['duplicate']})" if row["duplicate"] else ""
            lines += ["", row["name"] + twin]
            if row["broader_key"] not in (None, row["parent_key"]) and row["broader_score"] >= 0.5:
                lines.append(f"  {row['broader_score']:.2f}  somewhere under {row['broader_path']}")
        score = "   -" if row["score"] is None else f"{row['score']:.2f}"
        lines.append(f"  {score}  {row['path'] or '(root)'}")
        if row["reason"]:
            lines.append(f"          {row['reason']}")
    return "\n".join(map(printable, lines[1:])) or "No entity is new."


def _summary(out: str, counts: dict[str, int]) -> str:
    from arborvec.loader.curation.suggestion_sheets import SURE

    wrote = f"Wrote {counted(counts['rows'], 'row')} to {printable(out)}."
    if "sure" not in counts:
        return wrote
    sure, twins = counts["sure"], counts["duplicates"]
    return f"{wrote} Scoring {SURE} or more: {sure:,}. Possible duplicates: {twins:,}."


@evaluate.command()
@_target
@click.option("--gold", metavar="FILE", help="Score these items, which have their true categories.")
@click.option(
    "--kind",
    type=click.Choice(["item", "category"]),
    help="The newcomers to score.  [default: items, if there are any]",
)
@click.option("--hidden", default=500, metavar="N", help="The most leaves to hide.")
@click.option("--misplaced", default=10, metavar="N", help="Misplaced nodes to list.")
@options.seed
@options.device
@options.as_json
def placement(as_json: bool, **given: Any) -> None:
    """How well newcomers will be placed, and which nodes look misplaced."""
    printing.emit(arborvec.evaluate_placement(**given), as_json, _scores)


def _headline(scores: "PlacementScores") -> str:
    expect = (
        f"Expect {scores.first_guess:.0%} of first guesses to be right, give or take "
        f"{100 * scores.margin:.0f} points."
    )
    if scores.is_gold:
        return f"Placed {scores.hidden:,} labelled rows among {scores.nodes:,} nodes. {expect}"
    note = {
        "item": "\nThis is for new items, like those that are filed.",
        "category": "\nThis is for new categories. For items, such as products, add --gold FILE.",
    }.get(scores.kind or "", "")
    hid = f"Hid {scores.hidden:,} leaves of {scores.nodes:,} nodes, and placed them again."
    return f"{hid} {expect}{note}"


def _scores(scores: "PlacementScores") -> str:
    from arborvec.evaluation.placement import coverage_rows

    parts = [
        _headline(scores),
        printing.table(scores.rows()),
        "First guesses that score at least `confidence`: their share, and how many are right.\n"
        "Each baseline's precision is on the same share, where it is surest.",
        printing.table(coverage_rows(scores.confidence)),
    ]
    if scores.broader:
        parts.append(
            "A broader answer is probable for {coverage:.0%} of them, and right for "
            "{precision:.0%} of those.".format(**scores.broader)
        )
    if scores.confused:
        shown = ("count", "true_path", "suggested_path")
        table = printing.table([{name: row[name] for name in shown} for row in scores.confused])
        parts += ["The categories that are most often confused:", table]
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

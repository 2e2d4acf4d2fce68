"""Commands for a tree over time: update, diff, history, undo and redo."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import click

import arborvec
from arborvec.api.idle_options import refuse_idle
from arborvec.cli import options, printing

_KINDS = ("added", "removed", "moved", "renamed")
_limit = click.option(
    "--limit", type=click.IntRange(0), default=50, help="The most changes of each kind to print."
)


def _describe(changes: list[dict[str, Any]], counts: Mapping[str, int], limit: int) -> str:
    """The summary, and then the changes."""
    parts = [f"{counts.get(kind, 0):,} {kind}" for kind in _KINDS]
    if counts.get("changed"):
        parts.append(f"{counts['changed']:,} changed otherwise")
    seen: Counter[str] = Counter()
    rows = []
    for row in changes:
        seen[row["change"]] += 1
        if seen[row["change"]] <= limit:
            rows.append(
                {
                    "change": row.get("field", row["change"]),
                    "name": row["name"],
                    "before": row["before_name"],
                    "after": row["after_name"],
                }
            )
    lines = [", ".join(parts) + "."]
    if rows:
        lines.append(printing.table(rows))
    if len(rows) < len(changes):
        lines.append(f"{len(changes) - len(rows):,} more: raise --limit, or use --json.")
    return "\n\n".join(lines)


@click.command()
@click.argument("source", required=False)
@options.tree
@click.option("--rebuild", is_flag=True, help="Also compute all the undecided edges afresh.")
@click.option("--dry-run", is_flag=True, help="Print the changes, and write nothing.")
@options.replace
@options.names
@options.counts
@options.columns
@options.own_nodes
@click.option("--encoder", metavar="FOLDER", help="Where the tree's encoder has moved to.")
@options.device
@_limit
@options.as_json
def update(source: str | None, limit: int, as_json: bool, **given: Any) -> None:
    """Follow a tree's source, or a new one, and keep every decision."""

    def text(result: dict[str, Any]) -> str:
        ending = "\n\nThis was a dry run: nothing was written." * given["dry_run"]
        return _describe(result["changes"], result, limit) + str(ending)

    refuse_idle(options.typed({"limit": limit}), json=as_json)
    printing.emit(arborvec.update(options.source_of(source, given), **given), as_json, text)


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@options.lang
@options.columns
@_limit
@options.as_json
def diff(limit: int, as_json: bool, **given: Any) -> None:
    """Compare two trees, two files, or one of each."""

    def text(changes: list[dict[str, Any]]) -> str:
        return _describe(changes, Counter(row["change"] for row in changes), limit)

    refuse_idle(options.typed({"limit": limit}), json=as_json)
    printing.emit(arborvec.diff(**options.typed(given)), as_json, text)


@click.command()
@click.argument("entity", required=False)
@options.tree
@click.option("--limit", type=int, metavar="N", help="List only the latest N.")
@click.option("--clear", is_flag=True, help="Forget them all. They can then not be undone.")
@options.as_json
def history(as_json: bool, **given: Any) -> None:
    """List a tree's changes, or one entity's, the latest first."""

    def text(entries: list[dict[str, Any]]) -> str:
        if given["entity"] is not None:
            blank = [dict.fromkeys(("field", "before", "after"))]
            return printing.table(
                [
                    {name: entry[name] for name in ("number", "time", "action")} | change
                    for entry in entries
                    for change in entry["changes"] or blank
                ]
            )
        return "The history is cleared." if given["clear"] else printing.table(entries)

    refuse_idle(given, clear=given["clear"])
    printing.emit(arborvec.history(**given), as_json, text)


@click.command()
@options.tree
@options.as_json
def undo(as_json: bool, **given: Any) -> None:
    """Take back a tree's latest change."""
    printing.emit(
        arborvec.undo(**given), as_json, lambda entry: f"Took back:\n\n{printing.table(entry)}"
    )


@click.command()
@options.tree
@options.as_json
def redo(as_json: bool, **given: Any) -> None:
    """Apply again the change that was last taken back."""
    printing.emit(
        arborvec.redo(**given), as_json, lambda entry: f"Did again:\n\n{printing.table(entry)}"
    )


COMMANDS = (update, diff, history, undo, redo)

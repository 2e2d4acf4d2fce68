"""The `inspect` command."""

from typing import Any

import click

import arborvec
from arborvec.cli import options, printing
from arborvec.output import printable, some


def _text(found: dict[str, Any]) -> str:
    counts = (f"{name.replace('_', ' ')} {n:,}" for name, n in found["counts"].items() if n)
    facts = {
        "format": found["format"],
        "read as": f"{found['read_as']}, {found['shape']}",
        **{role: some(names, 20) for role, names in found["columns"].items()},
        "unused": some(found["unused"], len(found["unused"])),
        "kept": some(found["kept"], len(found["kept"])),
        "counts": ", ".join(counts),
    }
    lines = [f"{name:12}{text}" for name, text in facts.items() if text]
    return "\n".join(map(printable, [*lines, "", *found["first"]]))


@click.command()
@click.argument("source", metavar="FILE")
@click.option(
    "--as",
    "read_as",
    type=click.Choice(["taxonomy", "terms", "links"]),
    help="[default: a taxonomy, if the file has a hierarchy]",
)
@options.lang
@options.columns
@options.as_json
def inspect(as_json: bool, **given: Any) -> None:
    """Show how a file would be read. Nothing is written."""
    printing.emit(arborvec.inspect(**given), as_json, _text)


COMMANDS = (inspect,)

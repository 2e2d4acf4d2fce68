"""Commands that read a stored tree: query, show, concept, browse and export."""

import json
from typing import Any

import click

import arborvec
from arborvec.api.idle_options import refuse_idle
from arborvec.cli import options, printing
from arborvec.cypher.statements import stored_queries
from arborvec.exporters import FORMATS
from arborvec.output import printable


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise click.UsageError(f"Write the parameter {text!r} as NAME=TEXT or NAME:=JSON.")
    try:
        return (name[:-1], json.loads(value)) if name.endswith(":") else (name, value)
    except ValueError:
        raise click.UsageError(f"The value of {name[:-1]} is not JSON.") from None


@click.command()
@click.argument("text", metavar="[NAME-OR-CYPHER]", required=False)
@click.argument("parameters", metavar="[NAME=TEXT | NAME:=JSON]...", nargs=-1)
@options.tree
@click.option("--write", is_flag=True, help="Allow the query to change the database.")
@options.as_json
def query(
    text: str | None, parameters: tuple[str, ...], tree: str | None, write: bool, as_json: bool
) -> None:
    """Run a stored query or any Cypher. With no argument, list the stored ones."""
    refuse_idle({"tree": tree, "write": write}, no_query=text is None)
    if text is None:
        listed = [
            {"query": name, "parameters": list(stored.parameters[1:]), "purpose": stored.purpose}
            for name, stored in stored_queries().items()
        ]
        printing.emit(listed, as_json)
        return
    given = dict(map(_parameter, parameters)) | ({"tree": tree} if tree else {})
    printing.emit(arborvec.query(text, given, write=write), as_json)


@click.command()
@click.argument("entity", default="")
@options.tree
@click.option("--limit", default=25, help="The most children to draw.")
def show(**given: Any) -> None:
    """Draw an entity's ancestors and children in the terminal."""
    click.echo(arborvec.show(**given))


@click.command()
@click.argument("entity")
@options.tree
@options.as_json
def concept(as_json: bool, **given: Any) -> None:
    """List all that is stored of an entity: labels, notes, parents and links."""
    printing.emit(arborvec.concept(**given), as_json, _concept_text)


def _concept_text(found: dict[str, Any]) -> str:
    rows = [(field, found[field]) for field in ("name", "key", "kind", "definition")]
    rows += [("parent", each["name"]) for each in found["parents"]]
    rows += [("pinned", "yes" * found["pinned"]), *(("alias", each) for each in found["aliases"])]
    rows += [(f"label {tag}", text) for tag, text in found["labels"].items()]
    rows += [
        (f"other label {tag}", text)
        for tag, texts in found["other_labels"].items()
        for text in texts
        if text not in found["aliases"]
    ]
    rows += [("notation", each) for each in found["notations"]]
    rows += [(f"{each['kind']} {each['language']}", each["text"]) for each in found["notes"]]
    rows += [(field, each["name"]) for field in ("related", "rejected") for each in found[field]]
    rows += [*((each["kind"], each["iri"]) for each in found["matches"]), *found["columns"].items()]
    width = max(len(field) for field, _ in rows)
    return "\n".join(printable(f"{field:{width}}  {value}") for field, value in rows if value)


@click.command()
@click.argument("entity", required=False)
@options.tree
@click.option("--open/--no-open", "launch", default=True, help="Open the link, or only print it.")
@options.as_json
def browse(launch: bool, as_json: bool, **given: Any) -> None:
    """Open Neo4j Browser with a query filled in."""
    import webbrowser

    link = arborvec.browse(**given)
    lines = [link.url, ""]
    if link.password_file:
        lines.append(f"Log in as neo4j, with the password in {link.password_file}")
    lines += [
        "For colours and stored queries, drop these on the page:",
        f"  {link.style}",
        f"  {link.favourites}",
    ]
    printing.emit(link, as_json, lambda _: "\n".join(lines))
    if launch:
        webbrowser.open(link.url)


@click.command()
@options.tree
@click.option("--out", metavar="FILE", help="[default: tree, with the format's suffix]")
@options.file_format
@click.option("--under", metavar="ENTITY", help="Write only this entity and what lies under it.")
@click.option(
    "--depth", type=int, metavar="N", help="Levels to write; for synonyms, to reach down (2)."
)
def export(out: str | None, **given: Any) -> None:
    """Write a tree as a table, paths, SKOS, synonyms, a picture or a page."""
    path = arborvec.export(out or "tree" + FORMATS[given["format"] or "csv"], **given)
    printing.emit(f"Wrote {path}.", False, str, out)


COMMANDS = (query, show, concept, browse, export)

"""The `demo` command."""

from typing import TYPE_CHECKING, Any

import click

import arborvec
from arborvec.cli import options, printing

if TYPE_CHECKING:
    from arborvec.api.sample import Demo

_LOOK_FURTHER = """Look further:
  arborvec show banana --tree demo              its ancestors and children
  arborvec browse banana --tree demo            the same in Neo4j Browser
  arborvec export --tree demo --out demo.html   a page to search and fold
  arborvec query                                the stored queries
  arborvec load YOUR_VECTORS --tree mine        your own data
  arborvec db stop                              stop the local Neo4j"""


@click.command()
@click.option("--model/--no-model", default=True, help="Also train a hypernym model.")
@options.replace
@options.as_json
def demo(as_json: bool, **given: Any) -> None:
    """Run the whole job on 10,000 English words."""

    def text(result: "Demo") -> str:
        paths = ["  " + " > ".join([word, *path, "(root)"]) for word, path in result.paths.items()]
        parts = [printing.edge_scores(result.edges), "\n".join(["Paths to the root:", *paths])]
        if result.hypernyms:
            parts.append(printing.hypernym_ranks(result.hypernyms))
        return "\n\n".join([*parts, _LOOK_FURTHER])

    printing.emit(arborvec.demo(**given), as_json, text)


COMMANDS = (demo,)

"""The `demo` and `sample` commands."""

import shlex
from collections.abc import Collection, Sequence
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
  arborvec sample                               tags and a taxonomy to try next
  arborvec load YOUR_VECTORS --tree mine        your own data
  arborvec db stop                              stop the local Neo4j"""
_TRY_THEM = """Try them:
  arborvec suggest {3} --taxonomy {1} --out filed.csv
  arborvec build {0} --categories --out tags.html
  arborvec suggest {2} --taxonomy {1}"""
_COLUMN = 48


@click.command()
@click.option(
    "--model/--no-model", default=True, help="Also train a model, and let it guide a tree."
)
@options.replace
@options.device
@options.as_json
def demo(as_json: bool, **given: Any) -> None:
    """Run the whole job on 10,000 English words."""
    printing.emit(arborvec.demo(**given), as_json, _described)


def _described(result: "Demo") -> str:
    parts = [printing.edge_scores(result.edges)]
    if result.hypernyms:
        rows = [
            {
                "demo: the paper's rule": _path([word, *path]),
                "demo-guided: by the model": _path(
                    [word, *result.guided_paths[word]], result.trained
                ),
            }
            for word, path in result.paths.items()
        ]
        parts += [
            printing.hypernym_ranks(result.hypernyms),
            "Paths up the two trees. A * marks a word whose hypernyms the model saw in training.",
            printing.table(rows),
        ]
    else:
        paths = ["  " + " > ".join([word, *path, "(root)"]) for word, path in result.paths.items()]
        parts.append("\n".join(["Paths to the root:", *paths]))
    return "\n\n".join([*parts, _LOOK_FURTHER])


def _path(words: Sequence[str], marked: Collection[str] = ()) -> str:
    """As much of it as fits a column."""
    steps = [word + "*" * (word in marked) for word in words]
    while len(" > ".join(steps)) > _COLUMN and len(steps) > 3:
        steps[-2:] = ["..."]
    return " > ".join(steps)


@click.command()
@click.argument("folder", default=".")
@options.as_json
def sample(folder: str, as_json: bool) -> None:
    """Copy sample tags, a taxonomy, newcomers and products into a folder."""

    from arborvec.api.sample import copy_samples

    def text(paths: list[str]) -> str:
        return f"Wrote {', '.join(paths)}.\n\n" + _TRY_THEM.format(*map(shlex.quote, paths))

    printing.emit(list(map(str, copy_samples(folder))), as_json, text)


COMMANDS = (demo, sample)

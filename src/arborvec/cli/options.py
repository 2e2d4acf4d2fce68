"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click

from arborvec.exporters import FORMATS
from arborvec.loader.options import Metric, Order, Power, Search, TreeSettings

Command = TypeVar("Command", bound=Callable[..., Any])

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
tree = click.option("--tree", metavar="NAME", help="The stored tree.  [default: the only one]")
new_tree = click.option("--tree", metavar="NAME", required=True, help="The name to store it under.")
seed = click.option("--seed", type=click.IntRange(0), default=0, help="Fixes every random choice.")
replace = click.option("--replace", is_flag=True, help="Go on although something would be lost.")
against = click.option(
    "--against", metavar="NAME", help="wordnet, or a link graph.  [default: the best match]"
)
names = click.option("--names", metavar="FILE", help="For .npy: one name a line.")
counts = click.option("--counts", metavar="FILE", help="Names with their counts, as given power.")
lang = click.option(
    "--lang", default="eng", help="WordNet's language: eng, fra, ita, jpn, cmn, ..."
)
encoder = click.option(
    "--encoder", metavar="MODEL", help="Embed terms with this sentence-transformers model."
)
exclude = click.option("--exclude", metavar="FILE", help="Terms to keep out of training.")
file_format = click.option(
    "--format", type=click.Choice(list(FORMATS)), help="[default: by the file's suffix]"
)


def _choice(name: str, kind: Any, explanation: str) -> Callable[[Command], Command]:
    default = getattr(TreeSettings, name)
    return click.option(
        f"--{name}", type=click.Choice(get_args(kind)), default=default, help=explanation
    )


def columns(command: Command) -> Command:
    """The flags that say which column of a table is which."""
    for role in ("definition", "count", "vector", "key", "name"):
        explanation = f"The table's column that holds the {role}."
        command = click.option(f"--{role}-column", metavar="NAME", help=explanation)(command)
    return command


def building(command: Command) -> Command:
    """The options of `build` and `load`."""
    for option in reversed([
        _choice("power", Power, "What makes an entity general.  [default: by the input]"),
        counts,
        click.option("--p", default=TreeSettings.p, help="The weight on distance, against power."),
        _choice("metric", Metric, "The distance between vectors."),
        _choice("order", Order, "The order of insertion, by power."),
        _choice("search", Search, "How parents are found."),
        click.option("--effort", default=1.0, help="Higher is slower, and closer to exact."),
        click.option("--device", default="cpu", help="cuda runs exact search on a GPU."),
        click.option("--parents", default=1, metavar="K", help="Also keep K - 1 runners-up."),
        click.option("--limit", type=int, metavar="N", help="Read only the first N entities."),
        click.option("--within", type=click.Choice(["wordnet"]), help="Keep only its words."),
        lang,
        names,
        columns,
        encoder,
        click.option("--guide", metavar="MODEL", help="Pick parents by a model, or by `wordnet`."),
        exclude,
        click.option("--known", metavar="FILE", help="Child and parent pairs to keep."),
        seed,
    ]):  # fmt: skip
        command = option(command)
    return command

"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click

import arborvec
from arborvec.api.idle_options import refuse_idle
from arborvec.exporters import FORMATS
from arborvec.loader.core import devices
from arborvec.loader.core.options import INPUT_FORMATS, Metric, Order, Power, Search, TreeSettings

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
    "--lang", default="eng", help="The terms' language: eng, fra, deu, jpn, cmn, ..."
)
encoder = click.option(
    "--encoder",
    metavar="MODEL",
    help="The sentence-transformers model that embeds terms.  [default: by --lang]",
)
exclude = click.option("--exclude", metavar="FILE", help="Terms to keep out of training.")
file_format = click.option(
    "--format", type=click.Choice(list(FORMATS)), help="[default: by the file's suffix]"
)


def _use_device(context: click.Context, _option: click.Parameter, name: str | None) -> None:
    context.with_resource(devices.on_device(name))


DEVICE_HELP = "cpu, cuda or cuda:N.  [default: a GPU to encode and train on, if one works]"
device = click.option(
    "--device", metavar="NAME", callback=_use_device, expose_value=False, help=DEVICE_HELP
)


def typed(given: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, without those that have their default."""
    source = click.get_current_context().get_parameter_source
    return {
        name: value
        for name, value in given.items()
        if source(name) is not click.core.ParameterSource.DEFAULT
    }


def _choice(name: str, kind: Any, explanation: str) -> Callable[[Command], Command]:
    default = getattr(TreeSettings, name)
    return click.option(
        f"--{name}", type=click.Choice(get_args(kind)), default=default, help=explanation
    )


_COLUMNS = {
    "name": "the name",
    "key": "the key",
    "vector": "the vector",
    "count": "the count",
    "definition": "the definition",
    "parent": "the parent's key or name",
    "path": "a path, such as A > B",
    "code": "codes that imply the tree",
}


def opening(command: Command) -> Command:
    """The flags that say how a file is opened."""
    for option in (
        click.option("--sheet", metavar="NAME", multiple=True, help="A sheet to read. Repeat it."),
        click.option("--encoding", metavar="NAME", help="Such as cp1252.  [default: utf-8]"),
        click.option(
            "--input-format",
            type=click.Choice(INPUT_FORMATS),
            metavar="NAME",
            help=f"{', '.join(INPUT_FORMATS)}.  [default: by the file's suffix or signature]",
        ),
    ):
        command = option(command)
    return command


def columns(command: Command) -> Command:
    """The flags that say how a file is opened, and which column of a table is which."""
    command = click.option(
        "--path-separator", metavar="TEXT", help="What stands between a path's names."
    )(command)
    command = click.option(
        "--level-column",
        metavar="NAME",
        multiple=True,
        help="A level's column. Repeat it, top first.",
    )(command)
    for role, held in reversed(_COLUMNS.items()):
        explanation = f"The table's column that holds {held}."
        command = click.option(f"--{role}-column", metavar="NAME", help=explanation)(command)
    return opening(command)


def own_nodes(command: Command) -> Command:
    """The flags that name the user's nodes as the source. `source_of` reads them."""
    for option in reversed(
        [
            click.option(
                "--from-label", metavar="LABEL", help="Read your own nodes that have this label."
            ),
            click.option(
                "--vector-property", default="embedding", help="With --from-label: the vector."
            ),
            click.option("--name-property", default="name", help="With --from-label: the name."),
            click.option("--key-property", help="With --from-label: a unique id."),
            click.option("--count-property", help="With --from-label: a count, as given power."),
            click.option("--definition-property", help="With --from-label: a describing text."),
        ]
    ):
        command = option(command)
    return command


def source_of(file: str | None, given: dict[str, Any]) -> Any:
    """The file, or the nodes that the flags name. Those flags are taken out of `given`."""
    label = given.pop("from_label")
    properties = {name: given.pop(name) for name in list(given) if name.endswith("_property")}
    refuse_idle(typed(properties), no_label=not label)
    if file and label:
        raise click.UsageError("Give a file or --from-label, not both.")
    return arborvec.Nodes(label, **properties) if label else file


def building(command: Command) -> Command:
    """The options of `build` and `load`."""
    for option in reversed(
        [
            _choice("power", Power, "What makes an entity general.  [default: by the input]"),
            counts,
            click.option(
                "--p", default=TreeSettings.p, help="The weight on distance, against power."
            ),
            _choice("metric", Metric, "The distance between vectors."),
            _choice("order", Order, "The order of insertion, by power."),
            _choice("search", Search, "How parents are found."),
            click.option("--effort", default=1.0, help="Higher is slower, and closer to exact."),
            device,
            click.option("--parents", default=1, metavar="K", help="Also keep K - 1 runners-up."),
            click.option("--limit", type=int, metavar="N", help="Read only the first N entities."),
            click.option("--within", type=click.Choice(["wordnet"]), help="Keep only its words."),
            lang,
            names,
            columns,
            encoder,
            click.option(
                "--guide",
                metavar="MODEL",
                help="Pick parents by a model: general, cloze, general+cloze, wordnet, or yours.",
            ),
            exclude,
            click.option(
                "--known", metavar="FILE", help="A taxonomy, or pairs, whose edges to keep."
            ),
            click.option(
                "--categories", is_flag=True, help="Hang the entities under new, named categories."
            ),
            click.option(
                "--depth",
                type=int,
                metavar="N",
                help="The most levels of categories.  [default: 3]",
            ),
            click.option("--detail", type=float, help="0.5 makes categories broader, and 2 finer."),
            click.option(
                "--fold/--no-fold",
                default=None,
                help="Fold variants such as plurals.  [default: fold]",
            ),
            click.option(
                "--llm", metavar="MODEL", help="Name categories on an OpenAI-compatible server."
            ),
            seed,
        ]
    ):
        command = option(command)
    return command

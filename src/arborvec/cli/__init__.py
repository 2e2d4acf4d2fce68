"""The command line. Each command is a thin call of a public function."""

import atexit
import gc
import importlib
import io
import logging
import os
import signal
import sys
from typing import NoReturn

import click

from arborvec.cli import (
    changes,
    demo,
    edits,
    evaluate,
    imports,
    inspection,
    looking,
    models,
    placement,
    review,
    searching,
    server,
    trees,
)
from arborvec.errors import ArborvecError
from arborvec.output import log, printable

_SECTIONS = {
    "Make a tree": ("demo", "sample", "inspect", "build", "load", "import", "update"),
    "Place newcomers": ("suggest", "add", "waiting", "accept", "review"),
    "Correct it": (
        *("move", "rename", "edit", "merge", "remove", "reject", "category"),
        *("history", "undo", "redo"),
    ),
    "Look at it": (
        *("trees", "show", "concept", "search", "query", "browse"),
        *("diff", "clusters", "export"),
    ),
    "Score it": ("evaluate", "report"),
    "Learn hypernyms": ("train", "predict", "poster"),
    "Manage": ("index", "backup", "restore", "drop", "db"),
}

# These take so little time that starting Python and the driver is much of it.
_QUICK = {"trees", "show", "concept", "search", "query", "evaluate", "waiting"}
_QUICK.update(_SECTIONS["Correct it"])


def _start_quickly() -> None:
    # The driver imports these to send their types, which no command does.
    unwanted = {"pandas", "pyarrow"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(unwanted))  # type: ignore[arg-type]
    try:
        importlib.import_module("neo4j")
    finally:
        for name in unwanted:
            del sys.modules[name]


class _Sectioned(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            with formatter.section(title):
                listed = [self.commands[name] for name in names if name in self.commands]
                formatter.write_dl(
                    [(f"{each.name:8}", each.get_short_help_str(70)) for each in listed]
                )


@click.group(
    cls=_Sectioned, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="arborvec")
@click.option("-q", "--quiet", is_flag=True, help="Show warnings and errors only.")
def arborvec(quiet: bool) -> None:
    """Turn flat embeddings into a hierarchy in Neo4j. Start with `arborvec demo`."""
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    if click.get_current_context().invoked_subcommand in _QUICK:
        _start_quickly()


_MODULES = demo, trees, edits, changes, placement, review, imports, evaluate, models, looking
for _module in (*_MODULES, inspection, searching, server):
    for _command in _module.COMMANDS:
        arborvec.add_command(_command)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + printable(record.getMessage()), file=sys.stderr)


def _fail(message: str, code: int = 1) -> NoReturn:
    click.echo(f"Error: {printable(' '.join(message.splitlines()))}", err=True)
    sys.exit(code)


def _skip_last_collection() -> None:
    # Libraries that come with torch report whatever is left uncollected as a leak.
    if "torch" not in sys.modules:
        gc.freeze()


def main() -> None:
    # By default, the collector would walk the imports and the rows again and again, and at exit.
    gc.set_threshold(100_000)
    atexit.register(_skip_last_collection)
    interrupts: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log.handlers, log.propagate = [_Messages()], False
    # The driver logs what it also raises.
    logging.getLogger("neo4j").addHandler(logging.NullHandler())
    try:
        try:
            arborvec.main(prog_name="arborvec", standalone_mode=False)
        except BaseException as error:
            # Libraries turn a Ctrl-C into errors of their own, in an import above all.
            if interrupts:
                raise click.Abort from error
            raise
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "arborvec"
        _fail(f"{error.format_message()} See `{command} --help`.", 2)
    except click.Abort:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        _fail("Interrupted. What was stored is as before, or whole.", 128 + signal.SIGINT)
    except ArborvecError as error:
        _fail(str(error))
    except MemoryError:
        _fail("This machine ran out of memory. Use --limit, or narrower vectors.")
    except OSError as error:
        place = f": {os.fsdecode(error.filename)}" if error.filename else ""
        _fail(f"{error.strerror or error}{place}.")

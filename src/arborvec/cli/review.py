"""The command that opens the review page."""

import os
import sys

import click

import arborvec
from arborvec.cli import options
from arborvec.loader.core import devices
from arborvec.output import log


@click.command()
@options.tree
@click.option("--port", type=int, metavar="N", help="On 127.0.0.1.  [default: a free one]")
@click.option(
    "--open/--no-open",
    "launch",
    default=None,
    help="Open the link, or only print it.  [default: open it, from a terminal]",
)
@click.option("--device", metavar="NAME", help=options.DEVICE_HELP)
def review(tree: str | None, port: int | None, launch: bool | None, device: str | None) -> None:
    """Accept, reject and rearrange in the browser."""
    import webbrowser

    if device:
        # The page works in threads of its own, which see only the environment.
        os.environ[devices.VARIABLE] = devices.checked(device)
    with arborvec.review(tree, port=port or 0) as page:
        log.info("Open this link. Every change is saved at once, and Ctrl-C stops the page.")
        click.echo(page.url)
        if sys.stdout.isatty() if launch is None else launch:
            webbrowser.open(page.url)
        page.wait()


COMMANDS = (review,)

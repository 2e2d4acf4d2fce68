"""Side effects that every layer shares: messages, progress bars and whole-or-nothing files."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from arborvec.errors import InputError
from arborvec.settings import PathLike

log = logging.getLogger("arborvec")

Advance = Callable[[int], object]


def no_progress(_done: int) -> None:
    """An `Advance` for callers that show nothing."""


@contextmanager
def progress(task: str, total: int | None, unit: str = "") -> Iterator[Advance]:
    """A bar on standard error, if that is a terminal and messages are on."""
    from tqdm import tqdm

    hidden = None if log.isEnabledFor(logging.INFO) else True
    with tqdm(desc=task, total=total, unit=f" {unit}", leave=False, disable=hidden) as bar:
        yield bar.update


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    target = Path(path)
    scratch = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that a name cannot steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)

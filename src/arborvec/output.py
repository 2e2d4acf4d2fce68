"""Side effects that every layer shares: messages, progress bars and whole-or-nothing files."""

import logging
import os
import re
import shutil
import stat
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from arborvec.errors import InputError
from arborvec.settings import PathLike

log = logging.getLogger("arborvec")

Advance = Callable[[int], object]

# The paths that the running call must not overwrite, each with the words that name it in an error.
_protected: ContextVar[dict[Path, str]] = ContextVar("protected")


def no_progress(_done: int) -> None:
    """An `Advance` for callers that show nothing."""


@contextmanager
def progress(task: str, total: int | None, unit: str = "") -> Iterator[Advance]:
    """A bar on standard error, if that is a terminal and messages are on."""
    if not log.isEnabledFor(logging.INFO):
        yield no_progress
        return
    from tqdm import tqdm

    with tqdm(desc=task, total=total, unit=f" {unit}", leave=False, disable=None) as bar:
        yield bar.update


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Keep what `protect` is given safe until the block ends. Each public function is one block."""
    token = _protected.set(_protected.get({}))
    try:
        yield
    finally:
        _protected.reset(token)


def protect(*inputs: object, of_tree: str | None = None) -> None:
    """Make `replacing` refuse those of `inputs` that are paths, for the rest of this call."""
    _protected.get({}).update(_described(inputs, of_tree))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path whose content goes to `path` only if the block succeeds.

    A symlink is followed, a file keeps its mode and owner, and a pipe or a device is written to.
    A file that is protected is refused.
    """
    _refuse(path, _protected.get({}))
    old = Path(path).stat() if Path(path).exists() else None
    is_file = old is None or stat.S_ISREG(old.st_mode)
    target = Path(path).resolve() if is_file else Path(path)
    folder = target.parent if is_file else Path(tempfile.gettempdir())
    scratch = folder / f".{uuid.uuid4().hex}{target.suffix}"
    try:
        if old:
            if not os.access(target, os.W_OK):
                raise PermissionError("it is read-only")
            scratch.touch(mode=0o600)
        yield scratch
        if old and (not is_file or old.st_nlink > 1):
            with scratch.open("rb") as content, target.open("wb") as stream:
                shutil.copyfileobj(content, stream)
            return
        if old:
            shutil.copymode(target, scratch)
            # Only root may give a file away, and Windows has no such owners.
            with suppress(PermissionError, AttributeError):
                os.chown(scratch, old.st_uid, old.st_gid)
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)


def refuse_overwriting(out: PathLike, *inputs: object) -> None:
    """Raise if `out` is one of the `inputs` that are paths, under whatever name."""
    _refuse(out, _described(inputs))


def _described(inputs: Iterable[object], tree: str | None = None) -> dict[Path, str]:
    owner = f" of the tree {tree!r}" if tree else ""
    paths = (Path(each) for each in inputs if isinstance(each, str | os.PathLike))
    return {path: f"the input {path}{owner}" for path in paths}


def _refuse(out: PathLike, inputs: Mapping[Path, str]) -> None:
    if not inputs or not Path(out).is_file():
        return
    # An input may be a folder, such as a spaCy model or the parts of a Parquet table.
    places = (Path(out), *Path(out).resolve().parents)
    for source, description in inputs.items():
        with suppress(OSError):
            if any(place.samefile(source) for place in places):
                raise InputError(
                    f"Writing {out} would overwrite {description}. Choose another --out."
                )


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that a name cannot steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def counted(count: int, one: str, many: str = "") -> str:
    """A number with its words for a message: "1 entity", or "2 entities"."""
    many = many or re.sub("(?<![aeiou])y$", "ie", one) + "s"
    return f"{count:,} {one if count == 1 else many}"


def some(names: Sequence[str], shown: int = 5) -> str:
    """A few names for a message."""
    listed = ", ".join(repr(name[:60]) for name in names[:shown])
    return listed + (", ..." if len(names) > shown else "")

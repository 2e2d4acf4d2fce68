"""Opening users' files: compressed or not, as bytes or as text."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeGuard, TypeVar

from arborvec.errors import InputError
from arborvec.output import protect
from arborvec.settings import PathLike

Item = TypeVar("Item")


def _only_member(path: Path, _mode: str) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        # macOS adds a folder of its own to the archives that it makes.
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files. Unpack the one that you want.")
        try:
            return archive.open(names[0])
        except RuntimeError as error:
            raise InputError(f"{path} is encrypted or oddly packed. Unpack it first.") from error


_OPENERS: dict[str, Callable[[Path, str], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


_MARKED = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


class File(NamedTuple):
    """A file whose format is known."""

    path: PathLike
    format: str
    # The one that the user named.
    encoding: str | None = None
    # The first of its text. It is empty for a pipe.
    start: str = ""

    def lines(self, newline: str | None = None) -> AbstractContextManager[IO[str]]:
        return open_text(self.path, newline, self.encoding)

    def text(self, limit: int) -> str:
        """All of it, for a format that cannot be read as a stream."""
        content = read_whole(self.path, limit, self.format)
        try:
            encoding = encoding_of(content, self.encoding)
            return io.TextIOWrapper(io.BytesIO(content), encoding).read()
        except UnicodeError as error:
            raise _undecodable(self.path, error) from error


def encoding_of(start: bytes, chosen: str | None) -> str:
    """What a byte order mark says, or else the user, or else UTF-8."""
    marked = (name for mark, name in _MARKED.items() if start.startswith(mark))
    return next(marked, chosen or "utf-8")


def _undecodable(path: PathLike, error: UnicodeError) -> InputError:
    name = getattr(error, "encoding", "utf-16").replace("charmap", "that encoding's")
    return InputError(
        f"{path} is not {name.replace('utf', 'UTF')} text. Name its encoding, such as "
        "--encoding cp1252 for what Excel saves on Windows."
    )


def is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def is_compressed(path: PathLike) -> bool:
    return Path(path).suffix.lower() in _OPENERS


def suffix(path: PathLike) -> str:
    """The lower-case suffix under any compression's."""
    if Path(path).suffix.lower() == ".zip":
        with suppress(OSError, zipfile.BadZipFile), _only_member(Path(path), "rb") as member:
            return Path(member.name).suffix.lower()
    return Path(Path(path).stem if is_compressed(path) else path).suffix.lower()


@contextmanager
def open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a user's file, which this call may then not overwrite."""
    protect(path)
    try:
        with _OPENERS.get(Path(path).suffix.lower(), open)(Path(path), "rb") as stream:
            yield stream
    except UnicodeError as error:
        raise _undecodable(path, error) from error
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from error


@contextmanager
def open_text(
    path: PathLike, newline: str | None = None, encoding: str | None = None
) -> Iterator[IO[str]]:
    with open_bytes(path) as stream:
        start = stream.peek(4)  # type: ignore[attr-defined]
        yield io.TextIOWrapper(stream, encoding_of(start, encoding), newline=newline)


def head(path: PathLike, size: int = 2**18) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(size)


def read_whole(path: PathLike, limit: int, kind: str) -> bytes:
    """For a `kind` of file that cannot be read as a stream."""
    if is_compressed(path) or not Path(path).is_file() or Path(path).stat().st_size <= limit:
        with open_bytes(path) as stream:
            if len(content := stream.read(limit + 1)) <= limit:
                return content
    raise InputError(
        f"{path} holds over {limit // 10**6} MB, which is the limit for {kind}. "
        "Split it, or save it as CSV."
    )


def check_text(source: str, *columns: Iterable[str | None] | None) -> None:
    """JSON and Python can hold half of a surrogate pair, which no file or database can."""
    for column in columns:
        try:
            "\n".join(filter(None, column or ())).encode()
        except UnicodeEncodeError as error:
            before = error.object[: error.end].rpartition("\n")[2]
            raise InputError(
                f"{source} has text that is not valid Unicode: {before[-40:]!a} ends in half of a "
                "character. Mend or delete it."
            ) from None


def in_parts(rows: Iterable[Item], limit: int | None) -> Iterator[list[Item]]:
    """Runs of rows, cut so that reading can stop right at `limit`."""
    rows, left = iter(rows), limit or sys.maxsize
    while part := list(islice(rows, min(left, 4096) if left > 0 else 64)):
        yield part
        left -= len(part)

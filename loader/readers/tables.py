"""One way into any table. A file's content says what it is."""

from collections.abc import Iterable
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.core.terms import check_size
from arborvec.loader.readers import frames, json_tables
from arborvec.loader.readers.delimited import open_delimited
from arborvec.loader.readers.files import head, is_path, suffix
from arborvec.loader.readers.frames import Frame
from arborvec.loader.readers.grid import Grid
from arborvec.loader.readers.sheets import open_sheet
from arborvec.loader.readers.table import Table
from arborvec.output import protect
from arborvec.settings import PathLike

Opened = Grid | Frame

_PARQUET = b"PAR1\x15"
_AS_CSV = "Save it as .xlsx or as UTF-8 CSV"
_REFUSED = {
    b"\xd0\xcf\x11\xe0": f"is an old or encrypted Excel workbook. {_AS_CSV}",
    b"\xba\x16\x4f\x2f": "is a fastText model. Use its .vec file, or convert it with gensim: "
    "load_facebook_vectors(path).save_word2vec_format('vectors.vec')",
    **dict.fromkeys(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
        "is a pickle, which arborvec never loads. If you trust it, load it in Python and pass the "
        "vectors to arborvec.build, or save them with gensim's save_word2vec_format",
    ),
}


def start_of(path: PathLike) -> bytes:
    """A file's first bytes, unless they show a kind that is refused. A pipe is left unread."""
    protect(path)
    if Path(path).exists() and not Path(path).is_file():
        return b""
    start = head(path)
    for magic, reason in _REFUSED.items():
        if start.startswith(magic):
            raise InputError(f"{path} {reason}.")
    if start.startswith(b"PK\x03\x04") and suffix(path) in (".ods", ".numbers", ".xlsb"):
        raise InputError(f"{path} is a kind of spreadsheet that is not read. {_AS_CSV}.")
    return start


def is_workbook(start: bytes) -> bool:
    return start.startswith(b"PK\x03\x04") and b".npy" not in start[:512]


def is_typed(path: PathLike, start: bytes) -> bool:
    """Whether the file is a table, and not plain text."""
    is_json = json_tables.is_json(start) or suffix(path) in (".json", ".jsonl", ".ndjson")
    return is_json or is_workbook(start) or start.startswith(_PARQUET)


def open_table(
    source: Any, choice: ColumnChoice, limit: int | None = None, *, spaces: bool = False
) -> Opened:
    """`source` is a path, a DataFrame, or mappings. With `spaces`, blanks may separate cells.

    A `Grid` has no header until the caller finds one.
    """
    if not is_path(source):
        if frames.is_frame(source):
            return frames.open_frame(source)
        return frames.open_records("The list", source)
    path = Path(source)
    if path.is_dir() and not frames.parquet_parts(path):
        raise InputError(f"{path} is a folder with no Parquet parts. Name one file.")
    start = start_of(path)
    if path.is_dir() or start.startswith(_PARQUET):
        return frames.open_parquet(path, limit)
    if is_workbook(start):
        return open_sheet(path, chosen_headings(choice))
    if is_typed(path, start):
        return json_tables.open_json(path, start)
    return open_delimited(path, chosen_headings(choice), spaces=spaces)


def chosen_headings(choice: ColumnChoice) -> list[str]:
    named = [str(name) for name in astuple(choice) if name is not None]
    return [*named, *(part for name in named for part in name.split(","))]


def whole(tables: Iterable[Table]) -> Table:
    """The runs of a table's rows, joined."""
    parts, rows = [], 0
    for part in tables:
        parts.append(part)
        rows += len(part)
        check_size(part.source, rows, 0)
    columns: list[Any] = [[] for _ in range(max(len(part.columns) for part in parts))]
    for part in parts:
        for at, column in enumerate(columns):
            column.extend(part.columns[at] if at < len(part.columns) else [""] * len(part))
    numbers = [number for part in parts for number in part.numbers]
    return replace(parts[0], columns=columns, numbers=numbers)

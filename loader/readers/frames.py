"""Tables whose cells have types: Parquet, DataFrames and lists of records."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.terms import check_size
from arborvec.loader.readers.files import in_parts, open_bytes
from arborvec.loader.readers.headings import parsed
from arborvec.loader.readers.table import EXPORT_FORMAT, Table
from arborvec.settings import PathLike, check_format


@dataclass(frozen=True)
class Frame:
    source: str
    header: list[str]
    # Runs of rows, each as a list of columns.
    batches: Iterable[list[Any]]
    format: str = "a table"
    # The version of the export, if arborvec wrote the file.
    stamp: int | None = None
    nesting: list[list[int]] | None = None

    def parts(self, limit: int | None = None) -> Iterator[Table]:
        done = 0
        for columns in self.batches:
            for rows in in_parts(range(len(columns[0]) if columns else 0), limit):
                part = [column[rows[0] : rows[-1] + 1] for column in columns]
                numbers = range(done + 1, done + len(rows) + 1)
                yield Table(self.source, self.header, part, numbers, "", self.format, self.nesting)
                done += len(rows)


def parquet_parts(folder: Path) -> list[Path]:
    """Spark and Arrow mark what is not data by a leading `_` or `.`."""
    found = folder.rglob("*.parquet")
    return sorted(
        path
        for path in found
        if path.is_file() and all(part[0] not in "_." for part in path.relative_to(folder).parts)
    )


def open_parquet(source: PathLike, limit: int | None) -> Frame:
    import pyarrow
    from pyarrow import dataset, parquet

    path = Path(source)

    def batches() -> Iterator[Any]:
        """The schema, then the rows."""
        try:
            if path.is_dir():
                files = list(map(str, parquet_parts(path)))
                options = {"partitioning": "hive", "partition_base_dir": str(path)}
                # By itself, Arrow would take only the first part's columns.
                schemas = [dataset.dataset(files, **options).schema]
                schemas += map(parquet.read_schema, files)
                schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
                parts = dataset.dataset(files, schema, **options)
                check_size(str(path), 0 if limit else parts.count_rows(), 0)
                yield parts.schema
                yield from parts.to_batches(batch_size=4096, batch_readahead=1)
                return
            with open_bytes(path) as stream:
                file = parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
                check_size(str(path), 0 if limit else file.metadata.num_rows, 0)
                yield file.schema_arrow
                yield from file.iter_batches(4096)
        except (pyarrow.ArrowException, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"Cannot read {path} as Parquet: {cause}") from error

    stream = batches()
    return _arrow_frame(str(path), next(stream), stream, "parquet")


def _arrow_frame(source: str, schema: Any, batches: Iterable[Any], format: str) -> Frame:
    header = ["" if name.startswith("__index_level_") else name for name in schema.names]
    stamp = checked_format(source, (schema.metadata or {}).get(b"arborvec_format", b"").decode())
    columns = (list(map(_cells, batch.columns)) for batch in batches)
    return Frame(source, header, columns, format, stamp)


def _cells(column: Any) -> Any:
    import pyarrow

    if isinstance(column, pyarrow.FixedShapeTensorArray) and not column.null_count:
        return column.to_numpy_ndarray()
    column = getattr(column, "storage", column)
    kinds = pyarrow.types
    is_numeric = kinds.is_floating(column.type) or kinds.is_integer(column.type)
    if (is_numeric and not column.null_count) or kinds.is_nested(column.type):
        with suppress(pyarrow.ArrowException):
            return column.to_numpy(zero_copy_only=False)
    return column.to_pylist()


def is_frame(source: Any) -> bool:
    return hasattr(source, "columns") and not isinstance(source, type)


def open_frame(frame: Any) -> Frame:
    """pandas' DataFrame, or anything that Arrow can stream, such as polars' and its own."""
    if not hasattr(frame, "iloc"):
        import pyarrow

        table = pyarrow.table(frame)
        return _arrow_frame("The table", table.schema, table.to_batches(4096), "a table")
    series = [frame.iloc[:, at] for at in range(frame.shape[1])]
    header = [str(name) for name in frame.columns]
    for level, name in reversed(list(enumerate(frame.index.names))):
        index = frame.index.get_level_values(level)
        if name not in frame.columns and (name is not None or index.dtype.kind not in "iu"):
            header, series = [str(name or ""), *header], [index.to_series(), *series]
    columns = [
        each.to_numpy()
        if isinstance(each.dtype, np.dtype) and each.dtype.kind in "fiu"
        else each.to_numpy(object, na_value=None)
        for each in series
    ]
    return Frame("The DataFrame", header, [columns])


def open_records(
    source: str, records: Iterable[Any], format: str = "a table", stamp: int | None = None
) -> Frame:
    """One mapping a row. A row need not have every field."""
    columns: dict[str, list[Any]] = {}
    rows = 0
    for part in in_parts(records, None):
        for number, record in enumerate(part, rows + 1):
            if type(record) is not dict and not isinstance(record, Mapping):
                raise InputError(f"{source}, row {number}: it is not an object with named fields.")
        for name, cells in _fields(part):
            column = columns.setdefault(name, [])
            column[rows:] = [None] * (rows - len(column)) + cells
        rows += len(part)
        check_size(source, rows, 0)
    padded = [column + [None] * (rows - len(column)) for column in columns.values()]
    return Frame(source, list(columns), [padded], format, stamp)


def _fields(records: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Each field's cells. A map of texts by language, as `name` may be, gives a field for each."""
    for name in dict.fromkeys(chain.from_iterable(records)):
        cells = [record.get(name) for record in records]
        kinds = set(map(type, cells))
        maps = [cell if type(cell) is dict else {} for cell in cells] if dict in kinds else []
        tags = dict.fromkeys(chain.from_iterable(maps))
        if any(parsed(f"{name}_{tag}").language for tag in tags):
            yield from ((f"{name}_{tag}", [each.get(tag) for each in maps]) for tag in tags)
            cells = [None if type(cell) is dict else cell for cell in cells]
            if not any(cells):
                continue
        yield str(name), list(map(_compact, cells)) if list in kinds else cells


def _compact(cell: Any) -> Any:
    if isinstance(cell, list) and len(cell) > 8 and isinstance(cell[0], float):
        with suppress(ValueError, TypeError), np.errstate(over="ignore"):
            return np.array(cell, np.float32)
    return cell


def checked_format(source: str, stamp: str) -> int | None:
    if not stamp.isdecimal():
        return None
    check_format(source, int(stamp), EXPORT_FORMAT)
    return int(stamp)

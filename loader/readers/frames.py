"""Vectors in Parquet files and DataFrames, by way of Arrow."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from arborvec.errors import InputError
from arborvec.loader.arrays import Floats
from arborvec.loader.embeddings import Embeddings, check_size
from arborvec.loader.readers.columns import Kind, choose_columns
from arborvec.loader.readers.files import open_bytes
from arborvec.settings import PathLike


def read_parquet(path: PathLike, limit: int | None) -> Iterator[Embeddings]:
    with open_bytes(path) as stream:
        try:
            file = parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            check_size(str(path), 0 if limit else file.metadata.num_rows, 0)
            yield from _parts(str(path), file.schema_arrow, file.iter_batches(4096))
        except pa.ArrowException as error:
            raise InputError(f"Cannot read {path} as Parquet: {error}") from error


def read_frame(frame: Any) -> Iterator[Embeddings]:
    try:
        table = pa.Table.from_pandas(frame.rename(columns=str))
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"The DataFrame has mixed or repeated columns: {error}") from error
    return _parts("The DataFrame", table.schema, iter(table.to_batches(4096)))


def _kind(kind: Any) -> Kind:
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return "number"
    return "list" if pa.types.is_nested(kind) and _kind(kind.field(0).type) == "number" else "text"


def _parts(source: str, schema: Any, batches: Iterator[Any]) -> Iterator[Embeddings]:
    columns = choose_columns(source, schema.names, [_kind(kind) for kind in schema.types])
    if pa.types.is_floating(schema.types[columns.name]) or pa.types.is_nested(
        schema.types[columns.name]
    ):
        raise InputError(f"{source} has no column of names. Add one called 'name'.")
    width = None
    for batch in batches:
        names = _texts(batch.column(columns.name))
        if columns.listed:
            lists = batch.column(columns.vector[0])
            lengths = lists.value_lengths().fill_null(0).to_numpy()
            width = width or max(1, int(lengths[0]))
            if (lengths != width).any():
                row = int((lengths != width).argmax())
                raise InputError(
                    f"{source}: the vector of {names[row]!r} has {lengths[row]} numbers, not "
                    f"{width}."
                )
            vectors = _numbers(lists.flatten()).reshape(len(names), width)
        else:
            vectors = np.stack([_numbers(batch.column(c)) for c in columns.vector], axis=1)
        key, count = columns.id, columns.count
        yield Embeddings(
            names=names,
            vectors=vectors,
            ids=None if key is None else _texts(batch.column(key)),
            counts=None if count is None else _numbers(batch.column(count).cast("f8").fill_null(0)),
        )


def _texts(column: Any) -> list[str]:
    return ["" if value is None else str(value) for value in column.to_pylist()]


def _numbers(column: Any) -> Floats:
    numbers: Floats = column.to_numpy(zero_copy_only=False)
    return numbers

"""Scores as DataFrames."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


def frame(index: str, rows: Mapping[str, Mapping[str, Any]]) -> "pandas.DataFrame":
    """One row for each item of `rows`. A measure that does not apply is NaN."""
    import pandas

    table = pandas.DataFrame(list(rows.values()), pandas.Index(list(rows), name=index))
    return table.apply(pandas.to_numeric)

"""Files of one pair a row: plain tables, BLESS, TExEval and SemEval."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.pairs import Pair
from arborvec.loader.readers.files import open_text
from arborvec.loader.readers.grid import Row
from arborvec.loader.readers.table import TRUTH, Table
from arborvec.settings import PathLike

SEMEVAL = re.compile(r"\.(data|gold)\.txt$")
BLESS_RELATIONS = {"hyper", "coord", "mero", "attri", "event", "random-n", "random-j", "random-v"}


def read_semeval(path: PathLike, encoding: str | None = None) -> dict[str, list[str]]:
    """Terms with their gold hypernyms, from either of the task's two files."""
    sides: list[Any] = []
    for kind in ("data", "gold"):
        with open_text(Path(SEMEVAL.sub(f".{kind}.txt", str(path))), None, encoding) as stream:
            sides.append([line.strip().split("\t") for line in stream.read().strip().split("\n")])
    if len(sides[0]) != len(sides[1]):
        raise InputError(f"{path} and its twin differ in their number of lines.")
    return {term[0]: [high for high in gold if high] for term, gold in zip(*sides, strict=True)}


def table_pairs(
    tables: Iterable[Table], low: int, high: int, truth: int | None, *, has_tops: bool
) -> Iterator[Pair]:
    """With `has_tops`, an empty hypernym is the root."""
    for table in tables:
        rows = zip(table.texts(low), table.texts(high), table.texts(truth), strict=True)
        for row, (hyponym, hypernym, mark) in enumerate(rows):
            if not hyponym.strip() or not (hypernym.strip() or has_tops):
                mend = "If the file is no list of pairs, name its --parent-column or the like."
                raise table.error(row, f"a pair needs a hyponym and a hypernym. {mend}")
            is_true = TRUTH.get(mark.strip().lower() or "true")
            if is_true is None:
                raise table.error(
                    row, f"{mark!r} is not True or False. Separate terms that hold spaces by tabs."
                )
            yield Pair(hyponym, hypernym if hypernym.strip() else "", true=is_true)


def bless_pairs(rows: Iterator[Row]) -> Iterator[Pair]:
    """Its noun pairs: hypernyms are true, and the other relations false."""
    for row in rows:
        if row.cell(3).endswith("-n"):
            low, high = row.cells[0].removesuffix("-n"), row.cells[3].removesuffix("-n")
            yield Pair(low, high, true=row.cells[2] == "hyper")

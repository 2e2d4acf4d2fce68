"""The one path by which many rows are written: no single transaction holds a large tree."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from arborvec.cypher.database import Row, Runner
from arborvec.loader.core.arrays import spans
from arborvec.output import progress

BATCH = 10_000


def in_batches(
    task: str,
    total: int,
    run: Callable[[slice], list[Row]],
    *,
    size: int = BATCH,
    threads: int = 1,
) -> list[Row]:
    """The rows that `run` returns for each slice, in order.

    Batches that touch the same nodes deadlock, so only disjoint ones get more than one thread.
    """
    found: list[Row] = []
    batches = list(spans(total, size))
    if len(batches) < 2:
        return run(batches[0]) if batches else []
    pool = ThreadPoolExecutor(threads)
    try:
        with progress(task, total) as advance:
            for span, rows in zip(batches, pool.map(run, batches), strict=True):
                found += rows
                advance(span.stop - span.start)
    finally:
        pool.shutdown(cancel_futures=True)
    return found


def run_rows(
    db: Runner,
    task: str,
    path: str,
    parameter: str,
    rows: Sequence[Any],
    /,
    *,
    size: int = BATCH,
    threads: int = 1,
    **others: Any,
) -> list[Row]:
    """Run a statement with each batch of `rows` as `parameter`."""

    def run(span: slice) -> list[Row]:
        return db.write(path, **{parameter: rows[span]}, **others)

    return in_batches(task, len(rows), run, size=size, threads=threads)


def write_rows(
    db: Runner, task: str, path: str, parameter: str, rows: Sequence[Any], /, **others: Any
) -> list[str]:
    """`run_rows`, for the element ids that the statement returns."""
    done = run_rows(db, task, path, parameter, rows, **others)
    return [each for row in done for each in row.get("ids", ())]

"""Exact search: tiled dense products against every earlier entity."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, in_threads, spans
from arborvec.loader.search.decide import Probe
from arborvec.loader.search.problem import Problem

# (rows, chunk size, chunk count) -> the gap from each row to the closest member of each chunk.
Sweep = Callable[[Ints, int, int], Floats]

TILE_ROWS, TILE_COLUMNS = 1024, 1024
_COLUMNS_A_JOB = 16 * TILE_COLUMNS
_GAPS_A_PROBE = 24_000_000


def chunks_of(columns: int, size: int) -> list[Ints]:
    return [np.arange(span.start, span.stop) for span in spans(columns, size)]


def sweep(problem: Problem, rows: Ints, size: int, count: int) -> Floats:
    """A `Sweep` by float32 products in NumPy."""
    closest = np.full((len(rows), count), np.inf, np.float32)
    half_norms = problem.half_norms.astype(np.float32)

    def fill(span: slice, strip: slice) -> None:
        points, visible = problem.points[rows[span]], problem.visible[rows[span]]
        room = np.empty(TILE_COLUMNS * len(visible), np.float32)
        for columns in spans(min(visible[-1], strip.stop), TILE_COLUMNS, strip.start):
            # The rows before this one come too early for all of these columns.
            start = int(np.searchsorted(visible, columns.start, side="right"))
            seeing, width = slice(span.start + start, span.stop), columns.stop - columns.start
            chunks = -(-width // size)
            # Chunks lie along the first axis, where NumPy takes maxima fastest.
            tile = room[: chunks * size * (len(visible) - start)].reshape(chunks * size, -1)
            products = np.matmul(problem.points[columns], points[start:].T, out=tile[:width])
            if problem.metric == "l2":
                products -= half_norms[columns, None]
            if columns.stop > visible[start]:
                late = np.arange(columns.start, columns.stop)[:, None] >= visible[start:]
                np.putmask(products, late, -np.inf)
            tile[width:] = -np.inf
            best = tile.reshape(chunks, size, -1).max(axis=1).T
            offset = half_norms[rows[seeing], None] if problem.metric == "l2" else 1
            first = columns.start // size
            closest[seeing, first : first + chunks] = offset - best

    # The columns are shared out too, so that a small sample of rows uses all cores.
    jobs = product(spans(len(rows), TILE_ROWS), spans(size * count, _COLUMNS_A_JOB))
    in_threads(lambda job: fill(*job), jobs)
    return closest


def probes(
    problem: Problem, rows: Ints, other_sweep: Sweep | None = None, rounding: float = 0
) -> Iterator[Probe]:
    """Compare these rows with every earlier entity, a batch at a time.

    `rounding` is what `other_sweep` adds to float32's error in a product of unit vectors.
    """
    # Wide chunks mean fewer visits for `decide`, but more members to score in each.
    size = 64 if problem.size < 50_000 else 256
    rounding += (problem.points.shape[1] + 8) * 2.0**-24
    lengths = np.sqrt(2 * problem.half_norms)
    for span in spans(len(rows), max(TILE_ROWS, _GAPS_A_PROBE * size // problem.size)):
        batch = rows[span]
        groups = chunks_of(max(1, problem.visible[batch[-1]]), size)
        if other_sweep:
            closest = other_sweep(batch, size, len(groups))
        else:
            closest = sweep(problem, batch, size, len(groups))
        reach = lengths.max() * (lengths[batch] + (problem.metric == "l2") * lengths.max())
        looked_at = np.broadcast_to(np.arange(len(groups)), closest.shape)
        yield Probe(batch, groups, looked_at, closest, rounding * reach)

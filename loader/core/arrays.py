"""Array types and the few array chores that several algorithms share."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]

ROOT = -1
NOBODY = -2

Job = TypeVar("Job")
Result = TypeVar("Result")

# A job that has jobs of its own runs them itself, since the cores are already taken.
_worker = threading.local()


def spans(total: int, size: int, start: int = 0) -> Iterator[slice]:
    """Cut `range(start, total)` into slices of at most `size`."""
    return (slice(first, min(first + size, total)) for first in range(start, total, size))


def unit(vectors: Floats) -> Floats:
    """Rows scaled to length 1, as float32. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    scaled: Floats = (vectors / np.where(lengths > 0, lengths, 1)[:, None]).astype(np.float32)
    return scaled


def nullable(values: Floats) -> list[float | None]:
    """The values as a list, with None for NaN."""
    return [None if value != value else value for value in values.tolist()]


def smallest(values: Floats, count: int) -> Ints:
    """The columns of each row's `count` smallest values, in no order."""
    count = min(count, values.shape[1])
    return np.argpartition(values, count - 1, axis=1)[:, :count]


def group_by(labels: Ints, count: int) -> list[Ints]:
    """For each label below `count`, the ascending positions that hold it."""
    # NumPy sorts 16-bit keys by radix, several times faster.
    order = np.argsort(labels.astype(np.uint16) if count <= 2**16 else labels, kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels, minlength=count))[:-1])


def places_in_runs(labels: Ints) -> Ints:
    """0, 1, 2, ... within each run of a sorted array."""
    places: Ints = np.arange(len(labels)) - np.searchsorted(labels, labels)
    return places


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def thread_count() -> int:
    """The cores that this process may use, or fewer if OMP_NUM_THREADS says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(wanted))) if wanted.isdecimal() else cores or 1


def in_threads(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """Run jobs on all cores. BLAS gets one thread each, so the passes between products scale."""
    if getattr(_worker, "inside", False):
        return list(map(work, jobs))
    pool = ThreadPoolExecutor(
        thread_count(), initializer=setattr, initargs=(_worker, "inside", True)
    )
    with _thread_pools().limit(limits=1, user_api="blas"), pool:
        return list(pool.map(work, jobs))


def at(matrix: Floats, columns: Ints) -> Floats:
    """Each row's values in its own columns."""
    return np.take_along_axis(matrix, columns, axis=1)


def softmax(values: Floats, temperature: float) -> Floats:
    raised = np.exp((values - values.max(axis=1, keepdims=True)) / temperature)
    shares: Floats = raised / raised.sum(axis=1, keepdims=True)
    return shares

"""Each search beside faiss HNSW, on real vectors: `search.py FOLDER_OF_EN_CORE_WEB_LG [SIZE ...]`.

Every method runs in a process of its own. Its time is for p = 1, and its memory is the peak above
the loaded vectors. Beyond 100,000, plain search is timed on every tenth entity and scaled up,
and agreement is measured on those.
"""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from common import show, timed

from arborvec.loader.arrays import Ints, in_threads, spans
from arborvec.loader.options import TreeSettings
from arborvec.loader.readers.vectors import read_embeddings
from arborvec.loader.search import exact
from arborvec.loader.search.decide import decide
from arborvec.loader.search.parents import probes_for
from arborvec.loader.search.problem import Problem
from arborvec.loader.tree.builder import Builder
from arborvec.loader.tree.placement import Placement

FULL_UP_TO = 100_000


def sample_of(size: int) -> Ints:
    return np.arange(0, size, 1 if size <= FULL_UP_TO else 10)


def plain(problem: Problem) -> float:
    """Tiled float32 products and an argmax, with no formula."""
    rows = sample_of(problem.size)

    def nearest(span: slice) -> None:
        queries = problem.points[rows[span]]
        for columns in spans(rows[span][-1], 2048):
            (queries @ problem.points[columns].T).argmax(axis=1)

    return (
        timed(in_threads, nearest, list(spans(len(rows), 1024))[::-1])[1] * problem.size / len(rows)
    )


def own(problem: Problem, probes: Iterator) -> tuple[float, Ints]:
    start, aside, found = time.perf_counter(), 0.0, []
    for probe in probes:
        at_one = decide(problem, probe, [1.0], 1)
        at_default, seconds = timed(decide, problem, probe, [0.6], 1)
        aside += seconds
        found.append([ranking.parents[:, 0] for ranking in at_one + at_default])
    return time.perf_counter() - start - aside, np.hstack(found)


def hnsw(problem: Problem, ef: int) -> tuple[float, Ints]:
    """Searched, then extended, a block at a time. Scoring its candidates is not timed."""
    import faiss

    index = faiss.IndexHNSWFlat(problem.points.shape[1], 16, faiss.METRIC_INNER_PRODUCT)
    index.hnsw.efSearch = index.hnsw.efConstruction = ef
    seconds, found = 0.0, []
    for span in spans(problem.size, 1024):
        (cosines, near), searching = timed(index.search, problem.points[span], 32)
        seconds += searching + timed(index.add, problem.points[span])[1]
        rows = np.arange(span.start, span.stop)
        always = np.union1d(np.arange(256), rows)
        gaps = [np.where(near < 0, np.inf, 1 - cosines), problem.gaps(rows, always, np.float32)]
        gaps = np.hstack([*gaps, problem.root_gaps(rows)[:, None]])
        candidates = np.hstack([near, np.tile(np.append(always, -1), (len(rows), 1))])
        weights = np.hstack([problem.weight[candidates[:, :-1]], problem.root_weight[rows, None]])
        scores = [
            problem.scores(p, rows, gaps.min(axis=1).clip(1e-7), gaps, weights) for p in (1, 0.6)
        ]
        found.append([candidates[np.arange(len(rows)), each.argmax(axis=1)] for each in scores])
    return seconds, np.hstack(found)


def measure(
    folder: Path, size: int, method: str, effort: float
) -> tuple[float, float, Ints | None]:
    points, power = (
        np.array(np.load(folder / f"{n}.npy", mmap_mode="r")[:size]) for n in ("points", "power")
    )
    problem = Placement.fit(points, "cosine", with_pca=False).problem(points, power)
    # Linux only: forget the peak so far.
    Path("/proc/self/clear_refs").write_text("5")
    before, parents = psutil.Process().memory_info().rss, None
    if method == "plain":
        seconds = plain(problem)
    elif method == "hnsw":
        seconds, parents = hnsw(problem, int(effort))
    elif method == "exact, float32":
        seconds, parents = own(problem, exact.probes(problem, sample_of(size)))
        seconds *= size / parents.shape[1]
    else:
        probes, starting = timed(probes_for, problem, TreeSettings(search=method, effort=effort))
        seconds, parents = own(problem, probes)
        seconds += starting
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    return seconds, (peak - before) / 1e6, parents


def matrix_rate() -> float:
    """Operations a second, in the fastest of 20 large products."""
    left, out = np.ones((4096, 300), np.float32), np.ones((4096, 4096), np.float32)
    right = left.T.copy()
    seconds = min(timed(np.matmul, left, right, out=out)[1] for _ in range(20))
    return 2 * 4096**2 * 300 / seconds


def speed_beside(graph: list[dict], row: dict) -> float | None:
    """HNSW's time at the row's share over the row's own, interpolated in log error and log time."""
    accuracy, *known = (-np.log(1 - each["p=1"]) for each in (row, *graph))
    if not min(known) <= accuracy <= max(known):
        return None
    matched = np.interp(accuracy, known, [np.log(each["seconds"]) for each in graph])
    return float(np.exp(matched) / row["seconds"])


def compare(folder: Path, size: int) -> None:
    methods = [("exact, float32", 1), ("plain", 1), *[("exact", 1)] * (size <= FULL_UP_TO)]
    methods += [
        ("annoy", 1),
        ("cells", 0.5),
        ("cells", 1),
        *(("hnsw", ef) for ef in (48, 80, 128)),
    ]
    results, rate = {}, 0.0
    for method in methods:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            # The best of the whole run, or a busy moment would flatter exact search.
            rate = max(rate, pool.apply(matrix_rate))
            results[method] = pool.apply(measure, (folder, size, *method))
    truth, rows = results["exact, float32", 1][2], []
    for (method, effort), (seconds, memory, parents) in results.items():
        if parents is not None and parents.shape != truth.shape:
            parents = parents[:, sample_of(size)]
        shares = [None, None] if parents is None else (parents == truth).mean(axis=1).tolist()
        rows.append(
            {
                "search": method,
                "effort_or_ef": effort,
                "seconds": seconds,
                "peak_mb": round(memory),
                "p=1": shares[0],
                "p=0.6": shares[1],
                "of_plain_time": seconds / results["plain", 1][0],
                "of_matrix_rate": size**2 * 300 / seconds / rate
                if method.startswith("exact")
                else None,
            }
        )
    graph = [row for row in rows if row["search"] == "hnsw"]
    for row in rows:
        approximate = row["search"] in ("annoy", "cells")
        row["hnsw_speed_times"] = speed_beside(graph, row) if approximate else None
    show(f"{size:,} entities. float32 matrix rate: {rate / 1e9:.0f} GFLOP/s", rows)


if __name__ == "__main__":
    builder = Builder(read_embeddings(Path(sys.argv[1])), TreeSettings(power="wordfreq"))
    with tempfile.TemporaryDirectory() as scratch:
        np.save(Path(scratch, "points.npy"), builder.problem.points)
        np.save(Path(scratch, "power.npy"), builder.power)
        for wanted in sys.argv[2:] or (FULL_UP_TO, len(builder.keys)):
            compare(Path(scratch), min(int(wanted), len(builder.keys)))

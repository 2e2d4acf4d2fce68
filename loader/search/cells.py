"""Approximate search: each entity looks into a few cells, and always at the strongest entities.

A first look tells how near an entity's neighbours are. The further they are, the less a cell's
landmark says about them, and so the more cells the entity goes on to visit.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, group_by, in_threads, spans
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.search import exact
from arborvec.loader.search.landmarks import Landmarks
from arborvec.loader.search.problem import Problem
from arborvec.loader.search.scans import scanner

_STRONGEST = 256
_FIRST_CELLS = 6
# Cells over the square root of the entities, and visits over their fourth root.
_DENSITY, _REACH = 2.2, 2.0
# No entity visits more than this many times the mean number of cells.
_MOST_VISITS = 4
_VISITS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Routes:
    """Which cells each entity visits."""

    landmarks: Landmarks
    # One row an entity: its own cell, and any others of its first look.
    first: Ints
    # (rows, how many cells each may visit) -> one row of cells for each, the nearest first.
    further: Callable[[Ints, Ints], Ints]
    mean_visits: int
    # Before this row, looking at every earlier entity is about as fast as choosing among them.
    early: int


def dense_routes(problem: Problem, effort: float, seed: int) -> Routes:
    """Routes by a dense product with all landmarks."""
    landmarks = landmarks_of(problem, _DENSITY, seed)
    visits = visit_count(problem, landmarks, _REACH * effort)
    first = visits if visits <= _FIRST_CELLS + 2 else _FIRST_CELLS
    return Routes(
        landmarks,
        landmarks.nearest(problem.points, np.arange(problem.size), first),
        lambda rows, counts: landmarks.nearest(problem.points, rows, int(counts.max())),
        visits,
        early=10_000,
    )


def landmarks_of(problem: Problem, density: float, seed: int) -> Landmarks:
    count = max(1, round(density * problem.size**0.5))
    return Landmarks.fit(problem.points, count, seed, on_sphere=problem.metric == "cosine")


def visit_count(problem: Problem, landmarks: Landmarks, reach: float) -> int:
    # Small trees are cheap to search, so they get the visits of a larger one.
    visits = round(reach * max(problem.size, 100_000) ** 0.25)
    return max(1, min(len(landmarks), visits))


def search(
    problem: Problem, routes: Routes, ps: Sequence[float], count: int
) -> Iterator[list[Ranking]]:
    """For each batch of rows in turn, the `count` best candidates at each value of p."""
    early = min(problem.size, max(_STRONGEST, min(routes.early, problem.size // 4)))
    chunks = exact.chunks_of(early, 384)
    scan = scanner(problem, chunks, routes.landmarks.mean, ps, count)(np.arange(early))
    scan.visit(_everywhere(early, len(chunks)))
    yield scan.rankings()
    if early == problem.size:
        return
    always, cells = _groups(problem, routes)
    filled = [number for number, cell in enumerate(cells) if len(cell)]
    scan_of = scanner(
        problem, always + [cells[n] for n in filled], routes.landmarks.mean, ps, count
    )
    # The last entry is for padding.
    group_of = np.full(len(cells) + 1, -1, np.int32)
    group_of[filled] = len(always) + np.arange(len(filled))
    batch = int(np.clip(_VISITS_AT_ONCE // routes.mean_visits, 1024, 100_000))
    for span in spans(problem.size, batch, start=early):
        rows, first = np.arange(span.start, span.stop), routes.first[span]
        scan = scan_of(rows)
        scan.visit(group_of[first[:, :1]])
        nearest = scan.visit(
            np.hstack([group_of[first[:, 1:]], _everywhere(len(rows), len(always))])
        )
        if routes.mean_visits > first.shape[1]:
            scan.visit(group_of[_further(routes, rows, _visit_counts(routes, nearest))])
        yield scan.rankings()


def _everywhere(rows: int, groups: int) -> Ints:
    return np.broadcast_to(np.arange(groups, dtype=np.int32), (rows, groups))


def _groups(problem: Problem, routes: Routes) -> tuple[list[Ints], list[Ints]]:
    """The groups that every entity visits, and the other entities by cell."""
    # In descending order, the earliest are the most powerful.
    strongest = np.argsort(-problem.weight, kind="stable")[:_STRONGEST]
    always = np.union1d(strongest, np.arange(_STRONGEST))
    others = np.delete(np.arange(problem.size), always)
    cells = group_by(routes.first[others, 0], len(routes.landmarks))
    # Only a heap of near-duplicates fills a cell this far. Its first members stand for it.
    most = 20 * problem.size // len(cells) + 2048
    return [always[span] for span in spans(len(always), 144)], [others[c[:most]] for c in cells]


def _visit_counts(routes: Routes, nearest: Floats) -> Ints:
    """Shares out the visits, by each row's least gap so far."""
    everywhere = len(routes.landmarks)
    typical = max(float(np.median(nearest)), 1e-30)
    shares = np.minimum(nearest.astype(np.float64) / typical, 3).clip(0.1) ** 2
    counts: Ints = np.ceil(shares * (routes.mean_visits / shares.mean())).astype(np.int32)
    if routes.mean_visits == everywhere:
        counts[:] = everywhere
    return counts.clip(0, min(everywhere, int(_MOST_VISITS * routes.mean_visits)))


def _further(routes: Routes, rows: Ints, counts: Ints) -> Ints:
    """The cells that each row has yet to visit, up to its count in all, padded with -1."""
    visits = np.full((len(rows), counts.max()), -1, np.int32)
    going = np.flatnonzero(counts > routes.first.shape[1])

    # Rows with like counts are routed together, so few cells are found only to be dropped.
    going = going[np.argsort(counts[going], kind="stable")]

    def fill(span: slice) -> None:
        places = going[span]
        cells = routes.further(rows[places], counts[places])
        unwanted = np.arange(cells.shape[1]) >= counts[places, None]
        for seen in routes.first[rows[places]].T:
            unwanted |= cells == seen[:, None]
        visits[places, : cells.shape[1]] = np.where(unwanted, -1, cells)

    in_threads(fill, reversed(list(spans(len(going), 1024))))
    return visits

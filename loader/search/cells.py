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
# Before this row, looking at every earlier entity is about as fast as choosing among them.
_EARLY = 10_000
_FIRST_CELLS = 6
# With no more visits than this, an entity makes them all in its first look.
_FEW_VISITS = 8
# This many of each entity's nearest cells are noted, when its own cell is found.
_NOTED = 64
# Cells over the square root of the entities, and visits over their fourth root.
_DENSITY, _REACH = 2.2, 2.15
_SMALL_TREE = 100_000
# No entity visits more than this many times the mean number of cells.
_MOST_VISITS = 4
_VISITS_AT_ONCE = 4_000_000

# (rows, how many cells each may visit) -> one row of cells for each, the nearest first.
Router = Callable[[Ints, Ints], Ints]


@dataclass(frozen=True)
class Routes:
    """Which cells each entity visits."""

    landmarks: Landmarks
    # One row an entity: its nearest cells, which begin with its own.
    noted: Ints
    # For the entities that need more cells than that.
    further: Router
    mean_visits: int

    @classmethod
    def of(
        cls,
        problem: Problem,
        router: Callable[[Floats, Landmarks, int], Router],
        effort: float,
        seed: int,
    ) -> "Routes":
        count = max(1, round(_DENSITY * problem.size**0.5))
        landmarks = Landmarks.fit(problem.points, count, seed, on_sphere=problem.metric == "cosine")
        # Small trees are cheap to search, so they get more visits, not fewer.
        effort *= np.clip((_SMALL_TREE / problem.size) ** 0.5, 1, 1.5)
        visits = round(_REACH * effort * max(problem.size, _SMALL_TREE) ** 0.25)
        visits = max(1, min(len(landmarks), visits))
        width = visits if visits <= _FEW_VISITS else min(_NOTED, _MOST_VISITS * visits)
        noted = landmarks.nearest(problem.points, np.arange(problem.size), width)
        return cls(landmarks, noted, router(problem.points, landmarks, seed), visits)

    @property
    def first_look(self) -> int:
        return self.mean_visits if self.mean_visits <= _FEW_VISITS else _FIRST_CELLS


def dense_router(points: Floats, landmarks: Landmarks, _seed: int) -> Router:
    """Routes by a dense product with all landmarks."""
    return lambda rows, counts: landmarks.nearest(points, rows, int(counts.max()))


def search(
    problem: Problem, routes: Routes, ps: Sequence[float], count: int
) -> Iterator[list[Ranking]]:
    """For each batch of rows in turn, the `count` best candidates at each value of p."""
    early = min(problem.size, max(_STRONGEST, min(_EARLY, problem.size // 4)))
    chunks = exact.chunks_of(early, 384)
    scan = scanner(problem, chunks, routes.landmarks.mean, ps, count)(np.arange(early))
    scan.visit(_everywhere(early, len(chunks)))
    yield scan.rankings()
    if early == problem.size:
        return
    always, cells = _groups(problem, routes)
    scan_of = scanner(problem, cells + always, routes.landmarks.mean, ps, count)
    batch = int(np.clip(_VISITS_AT_ONCE // routes.mean_visits, 1024, 100_000))
    for span in spans(problem.size, batch, start=early):
        rows, first = np.arange(span.start, span.stop), routes.noted[span, : routes.first_look]
        scan = scan_of(rows)
        scan.visit(first[:, :1])
        nearest = scan.visit(
            np.hstack([first[:, 1:], len(cells) + _everywhere(len(rows), len(always))])
        )
        if routes.mean_visits > first.shape[1]:
            scan.visit(_further(routes, rows, _visit_counts(routes, nearest)))
        yield scan.rankings()


def _everywhere(rows: int, groups: int) -> Ints:
    return np.broadcast_to(np.arange(groups, dtype=np.int32), (rows, groups))


def _groups(problem: Problem, routes: Routes) -> tuple[list[Ints], list[Ints]]:
    """The groups that every entity visits, and the other entities by cell."""
    # In descending order, the earliest are the most powerful.
    strongest = np.argsort(-problem.weight, kind="stable")[:_STRONGEST]
    always = np.union1d(strongest, np.arange(_STRONGEST))
    others = np.delete(np.arange(problem.size), always)
    cells = group_by(routes.noted[others, 0], len(routes.landmarks))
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
    noted, seen = routes.noted[rows], routes.first_look
    visits = np.full((len(rows), max(counts.max(), noted.shape[1])), -1, noted.dtype)
    visits[:, : noted.shape[1]] = np.where(np.arange(noted.shape[1]) < counts[:, None], noted, -1)
    going = np.flatnonzero(counts > noted.shape[1])
    # Rows with like counts are routed together, so few cells are found only to be dropped.
    going = going[np.argsort(counts[going], kind="stable")]

    def fill(span: slice) -> None:
        places = going[span]
        cells = routes.further(rows[places], counts[places])
        # The last column is for padding.
        is_new = np.ones((len(places), len(routes.landmarks) + 1), bool)
        np.put_along_axis(is_new, noted[places], False, axis=1)
        is_new[:, -1] = False
        is_new = np.take_along_axis(is_new, cells, axis=1)
        columns = noted.shape[1] - 1 + is_new.cumsum(axis=1)
        is_new &= columns < counts[places, None]
        visits[places[is_new.nonzero()[0]], columns[is_new]] = cells[is_new]

    in_threads(fill, reversed(list(spans(len(going), 1024))))
    return visits[:, seen:]

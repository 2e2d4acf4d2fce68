"""Approximate search: each entity looks into a few cells, and always at the strongest entities."""

from collections.abc import Callable, Iterator

import numpy as np

from arborvec.loader.arrays import Floats, Ints, group_by, in_threads, smallest, spans
from arborvec.loader.search import exact
from arborvec.loader.search.decide import Probe
from arborvec.loader.search.kmeans import centre_costs, kmeans, nearest_centres
from arborvec.loader.search.problem import Problem

# Entities -> for each, the cells to look into; -1 is padding.
Router = Callable[[Ints], Ints]

_STRONGEST = 256
_EXACT_UNTIL = 20_000
_CHUNK = 128
_VISITS_A_PROBE = 6_000_000
_ROWS_A_PRODUCT = 512


def probes(problem: Problem, effort: float, seed: int) -> Iterator[Probe]:
    """Search in k-means cells, routed by one dense product."""
    centres = centres_of(problem, 1.5, seed)
    visits = visit_count(problem, centres, 2.7 * effort)

    def route(rows: Ints) -> Ints:
        def nearest(span: slice) -> Ints:
            costs = centre_costs(problem.points[rows[span]], centres)
            return smallest(costs, visits).astype(np.int32)

        return np.concatenate(in_threads(nearest, spans(len(rows), 512)))

    return probe_cells(problem, nearest_centres(problem.points, centres), route, visits)


def centres_of(problem: Problem, density: float, seed: int) -> Floats:
    count = max(1, round(density * problem.size**0.5))
    return kmeans(problem.points, count, seed, spherical=problem.metric == "cosine")


def visit_count(problem: Problem, centres: Floats, reach: float) -> int:
    # Small trees are cheap to search, so they get the visits of a larger one.
    visits = round(reach * max(problem.size, 100_000) ** 0.25)
    return max(1, min(len(centres), visits))


def probe_cells(problem: Problem, homes: Ints, route: Router, visits: int) -> Iterator[Probe]:
    """`homes` is each entity's cell, and `route` names `visits` cells for each."""
    strongest = min(_STRONGEST, problem.size)
    chunks = exact.chunks_of(strongest, _CHUNK)
    # Early entities have few candidates, far apart: cells serve them badly and save little.
    early = min(problem.size, max(strongest, min(_EXACT_UNTIL, problem.size // 4)))
    yield from exact.probes(problem, np.arange(early))
    if early == problem.size:
        return
    cells = [cell + strongest for cell in group_by(homes[strongest:], int(homes.max()) + 1)]
    # Only a heap of near-duplicates fills a cell this far. Its first members stand for it.
    cells = [cell[: 20 * problem.size // len(cells) + 2048] for cell in cells]
    filled = [number for number, cell in enumerate(cells) if len(cell)]
    groups = chunks + [cells[number] for number in filled]
    # Empty cells and padding lead to group 0, which `_look_into` leaves at an infinite gap.
    group_of = np.zeros(problem.size + 1, np.int32)
    group_of[filled] = np.arange(len(chunks), len(groups))
    for span in spans(problem.size, max(1024, _VISITS_A_PROBE // visits), start=early):
        rows = np.arange(span.start, span.stop)
        visited = group_of[route(rows)]
        always = np.broadcast_to(np.arange(len(chunks), dtype=np.int32), (len(rows), len(chunks)))
        closest = [
            exact.sweep(problem, rows, _CHUNK, len(chunks)),
            _look_into(problem, rows, visited, groups),
        ]
        yield Probe(rows, groups, np.hstack([always, visited]), np.hstack(closest))


def _look_into(problem: Problem, rows: Ints, visited: Ints, groups: list[Ints]) -> Floats:
    """The gap from each row to the closest earlier member of each group that it visits."""
    best = np.full(visited.size, -np.inf, np.float32)
    half_norms = problem.half_norms.astype(np.float32)
    visitors = group_by(visited.ravel(), len(groups))

    def look(group: int) -> None:
        slots, members = visitors[group], groups[group]
        guests = rows[slots // visited.shape[1]]
        seen = np.searchsorted(members, guests).astype(np.int32)
        points = problem.points[members[: seen.max(initial=0)]]
        places = np.arange(len(points), dtype=np.int32)[:, None]
        # Guests ascend, so each slice of them needs only a prefix of the members.
        for span in spans(len(guests), _ROWS_A_PRODUCT, start=int(np.searchsorted(seen, 1))):
            least, most = seen[span.start], seen[span.stop - 1]
            products = points[:most] @ problem.points.take(guests[span], axis=0).T
            if problem.metric == "l2":
                products -= half_norms[members[:most], None]
            np.putmask(products[least:], places[least:most] >= seen[span], -np.inf)
            best[slots[span]] = products.max(axis=0)

    in_threads(look, range(1, len(groups)))
    offset = half_norms[rows, None] if problem.metric == "l2" else np.float32(1)
    return offset - best.reshape(visited.shape)

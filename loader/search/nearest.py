"""The nearest few of many points: exactly, or from a fixed number of points in nearby cells."""

from typing import NamedTuple

import numpy as np

from arborvec.loader.core.arrays import (
    Floats,
    Ints,
    group_by,
    in_threads,
    places_in_runs,
    smallest,
    spans,
)
from arborvec.loader.search.kmeans import centre_costs, kmeans, nearest_centres

# About how many points an approximate search compares each query with.
REACH = 12_000
# Fewer queries than this do not pay for making the cells.
_FEWEST_QUERIES = 2_000
_LARGEST_CELL = 2_048
_FIRST_LOOK = 1_024
_QUERIES_AT_ONCE = 4_096


class Neighbours(NamedTuple):
    """The points found for each query, the nearest first.

    Between unit vectors, closeness is the cosine.
    """

    rows: Ints
    closeness: Floats


def worth_approximating(queries: int, points: int) -> bool:
    return points > REACH and queries > _FEWEST_QUERIES


class NearestIndex:
    """Searches `points` by Euclidean distance, which orders unit vectors as the cosine does."""

    def __init__(self, points: Floats, *, exact: bool, seed: int = 0) -> None:
        self.points, self.exact = points, exact
        self._offsets = (np.einsum("ij,ij->i", points, points) - 1) / 2
        if not exact:
            centres = kmeans(points, round(1.5 * len(points) ** 0.5), seed, spherical=False)
            cells = group_by(nearest_centres(points, centres), len(centres))
            # Only a heap of near-duplicates overfills a cell. It is cut up, and seen in part.
            self._cells = [c[span] for c in cells for span in spans(len(c), _LARGEST_CELL)]
            self._centres = np.stack([points[cell].mean(axis=0) for cell in self._cells])
            self._sizes = np.array([len(cell) for cell in self._cells])

    def by_locality(self, queries: Floats) -> Ints:
        """An order of the queries in which those that follow one another are near."""
        if self.exact:
            return np.arange(len(queries))
        regions = kmeans(self._centres, round(len(self._centres) ** 0.5), 0, spherical=False)
        homes = nearest_centres(queries, self._centres)
        return np.lexsort((homes, nearest_centres(self._centres, regions)[homes]))

    def search(self, queries: Floats, count: int, own_rows: Ints) -> Neighbours:
        """Each query's `count` nearest points. `own_rows` names one to skip for each, or -1.

        Where there are no more points than that, the skipped one comes last, at closeness -1.
        """
        shape = (len(queries), min(count, len(self.points)))
        found = Neighbours(np.empty(shape, np.int32), np.empty(shape, np.float32))
        order = np.arange(len(queries)) if len(queries) <= 512 else self.by_locality(queries)

        def fill(span: slice) -> None:
            rows = order[span]
            search = self._among if self.exact else self._in_cells
            found.rows[rows], found.closeness[rows] = search(queries[rows], count, own_rows[rows])

        size = int(np.clip(8e6 // len(self.points), 32, 256)) if self.exact else _QUERIES_AT_ONCE
        in_threads(fill, spans(len(queries), size))
        return found

    def _among(
        self, queries: Floats, count: int, own_rows: Ints, members: Ints | None = None
    ) -> Neighbours:
        chosen = slice(None) if members is None else members
        columns = np.arange(len(self.points)) if members is None else members
        costs = queries @ self.points[chosen].T
        np.subtract(self._offsets[chosen], costs, out=costs)
        np.putmask(costs, own_rows[:, None] == columns, np.inf)
        best = np.sort(smallest(costs, count), axis=1)
        order = np.argsort(np.take_along_axis(costs, best, axis=1), axis=1, kind="stable")
        best = np.take_along_axis(best, order, axis=1)
        closeness = -np.take_along_axis(costs, best, axis=1)
        return Neighbours(columns[best], np.where(closeness == -np.inf, -1, closeness))

    def _in_cells(self, queries: Floats, count: int, own_rows: Ints) -> Neighbours:
        """Search only the cells near each query.

        A first look around each query's own cell sets a bar, which few other points pass.
        """
        costs = centre_costs(queries, self._centres)
        visits = max(1, REACH * len(self._cells) // len(self.points))
        visited = np.zeros(costs.shape, bool)
        np.put_along_axis(visited, smallest(costs, visits), True, axis=1)
        bars, parts = np.empty(len(queries), np.float32), []
        for home, guests in enumerate(group_by(costs.argmin(axis=1), len(self._cells))):
            if len(guests):
                around = np.argsort(centre_costs(self._centres[[home]], self._centres)[0])
                enough = np.searchsorted(np.cumsum(self._sizes[around]), _FIRST_LOOK + count)
                around = around[: enough + 1]
                members = np.concatenate([self._cells[cell] for cell in around])
                first = self._among(queries[guests], count, own_rows[guests], members)
                width = first.rows.shape[1]
                parts.append((guests.repeat(width), first.rows.ravel(), first.closeness.ravel()))
                bars[guests], visited[np.ix_(guests, around)] = first.closeness[:, -1], False
        for members, visitors in zip(self._cells, visited.T.copy(), strict=True):
            if len(guests := np.flatnonzero(visitors)):
                closeness = queries[guests] @ self.points[members].T - self._offsets[members]
                passed = np.flatnonzero(closeness > bars[guests, None])
                who, which = guests[passed // len(members)], members[passed % len(members)]
                other = which != own_rows[who]
                parts.append((who[other], which[other], closeness.ravel()[passed[other]]))
        who, which, closeness = (np.concatenate(part) for part in zip(*parts, strict=True))
        order = np.argsort(-closeness)
        order = order[np.argsort(who[order].astype(np.uint16), kind="stable")]
        best = order[places_in_runs(who[order]) < width].reshape(-1, width)
        return Neighbours(which[best], closeness[best])

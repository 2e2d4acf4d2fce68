"""Scoring the members of the groups that entities visit: in 8 bits, or else in floats."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Protocol

import numpy as np

from arborvec.loader.core.arrays import NOBODY, ROOT, Floats, Ints, group_by, in_threads, spans
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.search import processor
from arborvec.loader.search.decide import Probe, decide
from arborvec.loader.search.problem import Problem

if TYPE_CHECKING:
    from arborvec.loader.search.quantised import Groups, Shortlists

# A shortlist is this much longer than is asked for, since its scores are rough.
_SPARE = 3
_ROWS_A_PRODUCT = 512


class Scan(Protocol):
    """The search of some ascending rows."""

    def visit(self, visits: Ints) -> Floats:
        """Look into new groups, -1 being none. Gives each row's least gap so far."""

    def rankings(self) -> list[Ranking]:
        """The best candidates that were seen, for each value of p."""


def scanner(
    problem: Problem, groups: list[Ints], mean: Floats, ps: Sequence[float], count: int
) -> Callable[[Ints], Scan]:
    """A function that starts the fastest scan that this processor has.

    `groups` are disjoint, and each ascending. The last is not empty.
    """
    if not processor.byte_instructions():
        return partial(FloatScan, problem, groups, ps, count)
    from arborvec.loader.search.quantised import Groups

    coded = Groups(problem.points, groups, mean, problem.weight)
    return partial(ByteScan, problem, coded, ps, count)


class ByteScan:
    """Keeps a shortlist by the formula on 8-bit codes, and then scores that in floats."""

    def __init__(
        self, problem: Problem, groups: "Groups", ps: Sequence[float], count: int, rows: Ints
    ) -> None:
        from arborvec.loader.search.quantised import Shortlists

        self._problem, self._count, self._rows = problem, count, rows
        self._noise = problem.noise(rows, np.float64)
        self._lists = [(p, Shortlists(groups, problem.points, rows, count + _SPARE)) for p in ps]
        for p, shortlists in self._lists:
            share, visible = problem.weight_share(p, rows), problem.visible[rows]
            shortlists.score_by(p, problem.ratio_power, share, self._noise, visible)

    def visit(self, visits: Ints) -> Floats:
        for _, shortlists in self._lists:
            shortlists.visit(visits)
        return self._lists[0][1].nearest

    def rankings(self) -> list[Ranking]:
        root_gaps = self._problem.root_gaps(self._rows)
        return [self._ranking(p, shortlists, root_gaps) for p, shortlists in self._lists]

    def _ranking(self, p: float, shortlists: "Shortlists", root_gaps: Floats) -> Ranking:
        problem, rows = self._problem, self._rows
        # Ascending, with the root last, so that a stable sort settles ties.
        found = np.sort(np.column_stack([shortlists.rows, shortlists.nearest_rows]), axis=1)
        found[:, 1:][found[:, 1:] == found[:, :-1]] = NOBODY
        gaps = np.column_stack([shortlists.measure(found), root_gaps])
        weight = np.column_stack([problem.weight[found.clip(0)], problem.root_weight[rows]])
        nearest = np.maximum(gaps.min(axis=1), self._noise)
        # Without their last digits, so that float32's rounding does not break ties.
        scores = problem.scores(p, rows, nearest, gaps, weight).round(7)
        best = np.argsort(-scores, axis=1, kind="stable")[:, : self._count]
        parents = np.column_stack([found, np.full(len(rows), ROOT)])
        parents, scores = (np.take_along_axis(each, best, axis=1) for each in (parents, scores))
        seen = np.isfinite(scores)
        return Ranking(np.where(seen, parents, NOBODY), np.where(seen, scores, np.nan))


class FloatScan:
    """Finds the closest member of each group by dense products, and lets `decide` do the rest."""

    def __init__(
        self, problem: Problem, groups: list[Ints], ps: Sequence[float], count: int, rows: Ints
    ) -> None:
        self._problem, self._groups, self._ps, self._count = problem, groups, ps, count
        self._rows = rows
        self._visits = np.empty((len(rows), 0), np.int32)
        self._closest = np.empty((len(rows), 0), np.float32)

    def visit(self, visits: Ints) -> Floats:
        # Padding passes for a visit to group 0, at an infinite gap.
        self._visits = np.hstack([self._visits, visits.clip(0)])
        self._closest = np.hstack([self._closest, self._look_into(visits)])
        least: Floats = self._closest.min(axis=1)
        return least

    def rankings(self) -> list[Ranking]:
        probe = Probe(self._rows, self._groups, self._visits, self._closest)
        return decide(self._problem, probe, self._ps, self._count)

    def _look_into(self, visits: Ints) -> Floats:
        """The gap from each row to the closest earlier member of each group that it visits."""
        problem, rows = self._problem, self._rows
        best = np.full(visits.size, -np.inf, np.float32)
        half_norms = problem.half_norms.astype(np.float32)
        made = np.flatnonzero(visits >= 0)
        visitors = group_by(visits.ravel()[made], len(self._groups))

        def look(group: int) -> None:
            slots, members = made[visitors[group]], self._groups[group]
            guests = rows[slots // visits.shape[1]]
            seen = np.searchsorted(members, problem.visible[guests]).astype(np.int32)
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

        in_threads(look, (group for group, each in enumerate(visitors) if len(each)))
        offset = half_norms[rows, None] if problem.metric == "l2" else np.float32(1)
        return offset - best.reshape(visits.shape)

"""The step that all searches share: from the closest member of each group to the best parents.

A search only reports, for each entity and each group of candidates that it looked at, the gap to
the group's closest member. That bounds every score in the group, so the formula is applied to
the few groups that can hold a winner.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from arborvec.loader.core.arrays import (
    NOBODY,
    ROOT,
    Flags,
    Floats,
    Ints,
    group_by,
    in_threads,
    places_in_runs,
    spans,
)
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.search.problem import Precision, Problem

_ROWS_A_PRODUCT = 2048


class Visit(NamedTuple):
    """One group's members, and the cells of `Probe.looked_at` that chose it."""

    positions: Ints
    slots: Ints
    members: Ints


@dataclass(frozen=True)
class Probe:
    """What a search saw for some entities."""

    rows: Ints
    # Disjoint sets of candidates, each ascending.
    groups: Sequence[Ints]
    # One row an entity: the groups that it looked at, and the gap to the closest member of each.
    looked_at: Ints
    closest: Floats
    # How far off `closest` may be, if the result has to be exact.
    error: Floats | None = None

    @property
    def precision(self) -> Precision:
        return np.float32 if self.error is None else np.float64

    def visits(self, chosen: Flags) -> Iterator[Visit]:
        positions, slots = np.divmod(np.flatnonzero(chosen), chosen.shape[1])
        by_group = group_by(self.looked_at[positions, slots], len(self.groups))
        for members, pairs in zip(self.groups, by_group, strict=True):
            for span in spans(len(pairs), _ROWS_A_PRODUCT):
                yield Visit(positions[pairs[span]], slots[pairs[span]], members)


def decide(problem: Problem, probe: Probe, ps: Sequence[float], count: int) -> list[Ranking]:
    """The `count` best candidates of the probe's rows, for each value of p."""
    root_gaps = problem.root_gaps(probe.rows)
    nearest = np.minimum(_nearest(problem, probe), root_gaps)
    nearest = np.maximum(nearest, problem.noise(probe.rows, probe.precision))
    everyone = np.arange(len(probe.rows))
    root_weight = problem.root_weight[probe.rows, None]

    def scores_in(visit: Visit, p: float) -> Floats:
        rows, weight = probe.rows[visit.positions], problem.weight[visit.members]
        gaps = problem.gaps(rows, visit.members, probe.precision)
        return _settled(problem.scores(p, rows, nearest[visit.positions], gaps, weight))

    def leading(chosen: Flags, p: float) -> Flags:
        """The groups whose best members are the best. No other can hold one of the `count`."""
        tops = np.full(chosen.shape, -np.inf, np.float32)

        def note(visit: Visit) -> None:
            tops[visit.positions, visit.slots] = scores_in(visit, p).max(axis=1)

        in_threads(note, probe.visits(chosen))
        return _reaching(tops, tops, count)

    def best_in_group(visit: Visit, p: float) -> list[tuple[Ints, Ints, Floats]]:
        (positions, _, members), scores = visit, scores_in(visit, p)
        found, each = [], np.arange(len(positions))
        for _ in range(min(count, len(members))):
            best = scores.argmax(axis=1)
            found.append((positions, members[best], scores[each, best]))
            scores[each, best] = -np.inf
        return found

    def ranking(p: float) -> Ranking:
        chosen = _promising(problem, probe, nearest, p, count)
        # The bounds are loose for a runner-up, and would leave `count` rivals in most groups.
        visits = probe.visits(chosen if count == 1 else leading(chosen, p))
        found = list(chain.from_iterable(in_threads(lambda v: best_in_group(v, p), visits)))
        root = problem.scores(p, probe.rows, nearest, root_gaps[:, None], root_weight)[:, 0]
        # The root goes last, where it loses ties.
        last = np.full(len(root), problem.size)
        found.append((everyone, last, _settled(root.astype(probe.precision))))
        positions, parents, scores = (np.concatenate(part) for part in zip(*found, strict=True))
        return _best(positions, parents, scores, problem.size, count)

    return [ranking(p) for p in ps]


def _settled(scores: Floats) -> Floats:
    """Scores without their last digits, so that rounding does not break ties."""
    return scores.round(9) if scores.dtype == np.float64 else scores


def _nearest(problem: Problem, probe: Probe) -> Floats:
    least: Floats = probe.closest.min(axis=1).astype(np.float64)
    if probe.error is None:
        return least
    bound = np.where(np.isfinite(least), least + 2 * probe.error, -np.inf)

    def measure(visit: Visit) -> tuple[Ints, Floats]:
        positions, _, members = visit
        return positions, problem.gaps(probe.rows[positions], members, np.float64).min(axis=1)

    nearest = np.full(len(least), np.inf)
    for positions, gaps in in_threads(measure, probe.visits(probe.closest <= bound[:, None])):
        nearest[positions] = np.minimum(nearest[positions], gaps)
    return nearest


def _promising(problem: Problem, probe: Probe, nearest: Floats, p: float, count: int) -> Flags:
    """The groups whose highest possible score reaches what `count` groups are sure to offer."""
    weights = problem.weight[np.concatenate(probe.groups)].astype(np.float32)
    starts = np.cumsum([0] + [len(members) for members in probe.groups[:-1]])
    lightest, heaviest = np.minimum.reduceat(weights, starts), np.maximum.reduceat(weights, starts)

    def choose(span: slice) -> Flags:
        rows, closest, groups = probe.rows[span], probe.closest[span], probe.looked_at[span]
        error = 0 if probe.error is None else probe.error[span, None].astype(np.float32)
        sure = problem.scores(p, rows, nearest[span], closest + error, lightest.take(groups))
        possible = problem.scores(p, rows, nearest[span], closest - error, heaviest.take(groups))
        return _reaching(possible, sure, count)

    rows_at_once = max(1, 100_000 // probe.closest.shape[1])
    return np.concatenate(in_threads(choose, spans(len(probe.rows), rows_at_once)))


def _reaching(scores: Floats, rivals: Floats, count: int) -> Flags:
    """The finite `scores` that are as high as the least of each row's `count` highest `rivals`."""
    place = min(count, rivals.shape[1])
    bar = rivals.max(axis=1) if place == 1 else np.partition(rivals, -place, axis=1)[:, -place]
    reached: Flags = scores >= np.maximum(bar - 1e-6, -1)[:, None]
    return reached


def _best(positions: Ints, parents: Ints, scores: Floats, root: int, count: int) -> Ranking:
    order = np.lexsort((parents, -scores, positions))
    places = places_in_runs(positions[order])
    wanted = (places < count) & np.isfinite(scores[order])
    order, places = order[wanted], places[wanted]
    shape = (int(positions.max()) + 1, count)
    ranking = Ranking(np.full(shape, NOBODY), np.full(shape, np.nan))
    ranking.parents[positions[order], places] = np.where(parents == root, ROOT, parents)[order]
    ranking.scores[positions[order], places] = scores[order]
    return ranking

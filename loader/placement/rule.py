"""Placing newcomers after all of a tree's entities, by the paper's rule or by the tree's guide."""

from dataclasses import dataclass

import numpy as np

from arborvec.loader.build.tree_vectors import problem_of
from arborvec.loader.core.arrays import NOBODY, ROOT, Ints, nullable
from arborvec.loader.core.decisions import NO_DECISIONS, Decisions
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.core.terms import Terms
from arborvec.loader.placement.placer import Proposal
from arborvec.loader.search.parents import exact_parents
from arborvec.loader.search.problem import Problem


@dataclass(frozen=True)
class RulePlacer:
    """Places by the paper's rule. Both sides have their power as counts."""

    candidates: Terms
    geometry: Geometry
    settings: TreeSettings
    # Whether an earlier newcomer may be a later one's parent.
    in_turn: bool

    def propose(
        self, terms: Terms, top: int, decisions: Decisions = NO_DECISIONS
    ) -> list[Proposal]:
        everyone, stored = self.candidates.followed_by(terms), len(self.candidates)
        assert everyone.counts is not None
        rows, horizon = np.arange(stored, len(everyone)), None if self.in_turn else stored
        points = self.geometry.points(everyone.vectors)
        problem = problem_of(self.geometry, points, everyone.counts, horizon)
        rejected = [decisions.rejected.get(key, ()) for key in terms.keys]
        ranking = self._rank(everyone, problem, rows, top + max(map(len, rejected)))
        distances = np.stack(
            [problem.distances(rows, np.maximum(c, ROOT)) for c in ranking.parents.T], axis=1
        )
        keys, proposals = [*everyone.keys, ""], []
        for row, parents in enumerate(ranking.parents.tolist()):
            allowed = [
                at
                for at, up in enumerate(parents)
                if up != NOBODY and keys[up] not in rejected[row]
            ][:top]
            proposals.append(
                Proposal(
                    [keys[parents[at]] for at in allowed] or [""],
                    nullable(ranking.scores[row, allowed]) or [None],
                    distances=nullable(distances[row, allowed]) or [None],
                )
            )
        return proposals

    def _rank(self, everyone: Terms, problem: Problem, rows: Ints, count: int) -> Ranking:
        return exact_parents(problem, rows, self.settings.p, count)


@dataclass(frozen=True)
class GuidePlacer(RulePlacer):
    """Places by the model that guided the tree."""

    guide: str
    identity: str | None

    def _rank(self, everyone: Terms, problem: Problem, rows: Ints, count: int) -> Ranking:
        from arborvec.loader.models.guides import open_guide

        guide = open_guide(self.guide, everyone, self.settings.lang, identity=self.identity)
        ranking = guide.rank(everyone, rows, None if self.in_turn else len(self.candidates))
        # Only a parent that comes before its child is taken, so that no cycle can form.
        usable = (ranking.parents >= 0) & (ranking.parents < rows[:, None])
        best = np.argsort(~usable, axis=1, kind="stable")[:, :count]
        parents = np.take_along_axis(np.where(usable, ranking.parents, NOBODY), best, axis=1)
        parents[:, 0] = np.maximum(parents[:, 0], ROOT)
        scores = np.take_along_axis(np.where(usable, ranking.scores, np.nan), best, axis=1)
        return Ranking(parents, scores)

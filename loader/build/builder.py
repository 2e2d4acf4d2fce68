"""From embeddings to a tree."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.build.guided import WEIGHTS, Weights, guided_parents
from arborvec.loader.build.power import default_power, power_of
from arborvec.loader.build.tree_vectors import problem_of
from arborvec.loader.core.arrays import NOBODY, ROOT, Floats, Ints
from arborvec.loader.core.decisions import NO_DECISIONS, Decisions
from arborvec.loader.core.forest import first_choices, fixed_edges
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.hierarchy import Hierarchy, RunnerUps
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.core.terms import Terms, without_zero_vectors
from arborvec.loader.search.parents import AUDIT_SIZE, agreement, find_parents
from arborvec.loader.search.problem import Problem
from arborvec.output import log, progress

# Terms in insertion order, with their power as counts -> a model's ranking of parents.
Guide = Callable[[Terms], Ranking]

# Enough spare candidates for an entity whose best ones lie below it through known edges.
_SPARE_CANDIDATES = 5
_LOW_AGREEMENT = 0.85
# In a smaller tree, a full root is no sign of trouble.
_FEWEST_TO_CROWD_THE_ROOT = 30


class Builder:
    """Entities with their power, in insertion order."""

    def __init__(self, embeddings: Terms, settings: TreeSettings) -> None:
        if settings.metric == "cosine":
            embeddings = without_zero_vectors(embeddings)
        if settings.power == "pca" and embeddings.vectors.shape[1] <= 3:
            raise InputError("PCA power removes 3 dimensions, and would leave none of these.")
        self.settings = settings = replace(
            settings, power=settings.power or default_power(embeddings)
        )
        geometry = Geometry.fit(embeddings.vectors, settings.metric, settings.power == "pca")
        power = power_of(embeddings, settings, geometry)
        if settings.order == "random":
            order = np.random.default_rng(settings.seed).permutation(len(power))
        else:
            order = np.argsort(-power if settings.order == "descending" else power, kind="stable")
        self._source, self._order = embeddings, order
        self._geometry = geometry.scaled_for(power)
        # The vectors are put in order last, when the points have made room for their copy.
        bare = replace(embeddings, vectors=embeddings.vectors[:, :0], counts=power)
        self._bare = bare.take(order)
        self.keys, self.names, self.power = self._bare.keys, self._bare.names, power[order]

    @cached_property
    def problem(self) -> Problem:
        points = self._geometry.points(self._source.vectors, self._order)
        return problem_of(self._geometry, points, self.power)

    @cached_property
    def terms(self) -> Terms:
        """The entities in insertion order, with their power as counts."""
        vectors, in_order = self._source.vectors, (np.diff(self._order) > 0).all()
        return replace(self._bare, vectors=vectors if in_order else vectors[self._order])

    def sweep(self, ps: Sequence[float]) -> list[Hierarchy]:
        """One tree for each value of p, from one search. They carry no vectors."""
        return [
            replace(
                self._tree(ranking.parents[:, 0], ranking), settings=replace(self.settings, p=p)
            )
            for p, ranking in zip(ps, self._search(ps, self.settings.parents), strict=True)
        ]

    def tree(
        self,
        decisions: Decisions = NO_DECISIONS,
        guide: Guide | None = None,
        weights: Weights = WEIGHTS,
    ) -> Hierarchy:
        """The tree that keeps the pins and known edges, and has no rejected edge or runner-up."""
        rows = dict(zip(self.keys, range(len(self.keys)), strict=True)) if decisions.by_key else {}
        rows[""] = ROOT
        pins = [pin for pin in decisions.pins if pin.hyponym in rows and pin.hypernym in rows]
        pinned = fixed_edges(pins, self.keys, self.names, "pinned")
        fixed = fixed_edges(decisions.known, self.keys, self.names, "known", pinned)
        banned = [
            (rows[key], rows[parent])
            for key, parents in decisions.rejected.items()
            for parent in parents
            if key in rows and parent in rows
        ]
        if guide:
            ranking = _without(guide(self.terms), banned)
            parents, share = guided_parents(ranking, fixed, weights), None
        else:
            most_banned = max(Counter(child for child, _ in banned).values(), default=0)
            spare = _SPARE_CANDIDATES * bool(fixed) + most_banned
            (ranking,) = self._search([self.settings.p], self.settings.parents + spare)
            parents, share = ranking.parents[:, 0], self._agreement(ranking)
            if fixed or banned:
                ranking = _without(ranking, banned)
                offers = ((c, p) for c, row in enumerate(ranking.parents.tolist()) for p in row)
                parents = first_choices(fixed, offers, len(parents))
            _warn_of_a_full_root(np.delete(parents, list(fixed)), self.settings)
        tree = self._tree(parents, ranking, pinned, fixed)
        del self.problem
        return replace(tree, terms=self.terms, geometry=self._geometry, agreement=share)

    def _agreement(self, ranking: Ranking) -> float | None:
        settings = self.settings
        if settings.search == "exact":
            return None
        share = agreement(self.problem, ranking.parents[:, 0], settings.p, settings.seed)
        sample = min(AUDIT_SIZE, len(self.keys))
        log.info("%.1f%% of a sample of %d have their exact parent.", 100 * share, sample)
        if share < _LOW_AGREEMENT:
            log.warning("That agreement is low. Raise --effort, or use --search exact.")
        return share

    def _search(self, ps: Sequence[float], count: int) -> list[Ranking]:
        with progress("Finding parents", self.problem.size, "entities") as advance:
            return find_parents(self.problem, self.settings, ps, count, advance)

    def _tree(
        self, parents: Ints, ranking: Ranking, pinned: Iterable[int] = (), fixed: Iterable[int] = ()
    ) -> Hierarchy:
        rows = np.arange(len(parents))
        chosen = ranking.parents == parents[:, None]
        score: Floats = np.where(chosen.any(1), ranking.scores[rows, chosen.argmax(1)], np.nan)
        others = ~chosen & (ranking.parents >= 0)
        ranks = 1 + np.cumsum(others, axis=1)
        children, slots = np.nonzero(others & (ranks <= self.settings.parents))
        also = ranking.parents[children, slots]
        runner_ups = RunnerUps(
            children,
            also,
            ranks[children, slots],
            self.problem.distances(children, also),
            ranking.scores[children, slots],
        )
        return Hierarchy(
            self._bare,
            parents,
            self.settings,
            distance=self.problem.distances(rows, parents),
            score=score,
            pinned=np.isin(rows, list(pinned)),
            known=np.isin(rows, list(set(fixed) - set(pinned))),
            runner_ups=runner_ups,
        )


def _without(ranking: Ranking, edges: Iterable[tuple[int, int]]) -> Ranking:
    """The ranking, with these (child, parent) edges blanked out in place."""
    for child, parent in edges:
        slots = ranking.parents[child] == parent
        ranking.parents[child, slots], ranking.scores[child, slots] = NOBODY, np.nan
    return ranking


def _warn_of_a_full_root(parents: Ints, settings: TreeSettings) -> None:
    if len(parents) >= _FEWEST_TO_CROWD_THE_ROOT and (share := np.mean(parents == ROOT)) > 0.5:
        log.warning(
            "%.0f%% of the entities hang from the root, because these vectors are nearer to their "
            "mean than to one another. Use %s.",
            100 * share,
            "--metric cosine" if settings.metric == "l2" else "--power pca, which removes the mean",
        )

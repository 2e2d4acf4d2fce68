"""From embeddings to a tree."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.build.guided import guided_parents
from arborvec.loader.build.power import default_power, power_of
from arborvec.loader.core.arrays import NOBODY, ROOT, Floats, Ints
from arborvec.loader.core.forest import first_choices, fixed_edges
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.hierarchy import Hierarchy, RunnerUps, Space
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.core.terms import Terms, without_zero_vectors
from arborvec.loader.search.parents import AUDIT_SIZE, agreement, find_parents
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
        placement = Geometry.fit(embeddings.vectors, settings.metric, settings.power == "pca")
        power = power_of(embeddings, settings, placement)
        if settings.order == "random":
            order = np.random.default_rng(settings.seed).permutation(len(power))
        else:
            order = np.argsort(-power if settings.order == "descending" else power, kind="stable")
        self.keys = [embeddings.keys[row] for row in order.tolist()]
        self.names = [embeddings.names[row] for row in order.tolist()]
        self._definitions = (
            [embeddings.definitions[r] for r in order] if embeddings.definitions else []
        )
        self._aliases = [embeddings.aliases[row] for row in order] if embeddings.aliases else []
        self.power, placement = power[order], placement.scaled_for(power)
        self.space = Space(embeddings.vectors, order, placement, embeddings.encoder)
        self.problem = placement.problem(placement.points(embeddings.vectors, order), self.power)

    def sweep(self, ps: Sequence[float]) -> list[Hierarchy]:
        """One tree for each value of p, from one search."""
        return [
            replace(
                self._tree(ranking.parents[:, 0], ranking), settings=replace(self.settings, p=p)
            )
            for p, ranking in zip(ps, self._search(ps, self.settings.parents), strict=True)
        ]

    def tree(
        self,
        pins: Sequence[Pair] = (),
        known: Sequence[Pair] = (),
        guide: Guide | None = None,
        rejected: Sequence[Pair] = (),
    ) -> Hierarchy:
        """Both `pins` and `known` edges are kept. Pins win a clash, and are marked as pinned.

        No computed edge or runner-up is one of `rejected`, which holds keys.
        """
        pinned = fixed_edges(pins, self.keys, self.names, "pinned")
        fixed = fixed_edges(known, self.keys, self.names, "known", pinned)
        banned = self._rows_of(rejected)
        if guide:
            ranking = _without(guide(self._entities()), banned)
            return self._tree(guided_parents(ranking, fixed), ranking, pinned, fixed)
        most_banned = max(Counter(child for child, _ in banned).values(), default=0)
        spare = _SPARE_CANDIDATES * bool(fixed) + most_banned
        (ranking,) = self._search([self.settings.p], self.settings.parents + spare)
        parents, share = ranking.parents[:, 0], self._agreement(ranking)
        if fixed or banned:
            ranking = _without(ranking, banned)
            rows = enumerate(ranking.parents.tolist())
            parents = first_choices(fixed, ((c, p) for c, row in rows for p in row), len(parents))
        _warn_of_a_full_root(np.delete(parents, list(fixed)), self.settings)
        return replace(self._tree(parents, ranking, pinned, fixed), agreement=share)

    def _entities(self) -> Terms:
        return Terms(
            self.names,
            self.space.vectors[self.space.rows],
            self.keys,
            self.power,
            encoder=self.space.encoder,
            definitions=self._definitions or None,
            aliases=self._aliases or None,
        )

    def _rows_of(self, edges: Sequence[Pair]) -> set[tuple[int, int]]:
        rows = {key: row for row, key in enumerate(self.keys)} | {"": ROOT} if edges else {}
        ends = (edge[:2] for edge in edges)
        return {(rows[low], rows[high]) for low, high in ends if low in rows and high in rows}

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
            keys=self.keys,
            names=self.names,
            parents=parents,
            distance=self.problem.distances(rows, parents),
            score=score,
            power=self.power,
            pinned=np.isin(rows, list(pinned)),
            settings=self.settings,
            runner_ups=runner_ups,
            space=self.space,
            known=np.isin(rows, list(set(fixed) - set(pinned))),
            definitions=self._definitions,
            aliases=self._aliases,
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

"""A tree from a hypernym model's scores, chosen so that whole paths make sense.

Taking each entity's best edge alone drifts between senses: violin, string, cord, line. So a
parent is chosen with its ancestors in view, for the entity and for those below it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT, Ints
from arborvec.loader.core.forest import first_choices
from arborvec.loader.core.ranking import Ranking


@dataclass(frozen=True)
class Weights:
    # The worth of a true parent, grandparent and great-grandparent, beside 1 for a direct parent.
    parent: float = 0.2
    grandparent: float = 0.15
    great_grandparent: float = 0.1
    # The cost of one level of depth for one entity.
    depth: float = 0.002
    rounds: int = 4


WEIGHTS = Weights()
# Each entity keeps its best parent.
BEST_EDGES = Weights(rounds=0)


def guided_parents(ranking: Ranking, fixed: Mapping[int, int], weights: Weights = WEIGHTS) -> Ints:
    """One tree with no cycle that keeps the `fixed` edges."""
    children, slots = np.nonzero(ranking.parents >= 0)
    parents = ranking.parents[children, slots]
    order = np.lexsort((parents, children, -ranking.scores[children, slots]))
    best_first = zip(map(int, children[order]), map(int, parents[order]), strict=True)
    start = first_choices(fixed, best_first, len(ranking.parents))
    climber = _HillClimber(start, ranking, weights)
    for _ in range(weights.rounds):
        movable = [entity for entity in range(len(start)) if entity not in fixed]
        moved = [climber.improve(e) for e in sorted(movable, key=lambda e: -climber.sizes[e])]
        if not any(moved):
            break
    start[:] = climber.parents[:-1]
    return start


class _HillClimber:
    """Moves one subtree at a time to where the whole tree gains most."""

    def __init__(self, parents: Ints, ranking: Ranking, weights: Weights) -> None:
        # One more place at the end of each list is the root's.
        self.parents: list[int] = [*parents.tolist(), ROOT]
        self.sizes: list[int] = [*shape.subtree_sizes(parents).tolist(), 0]
        self._children = [set(below.tolist()) for below in shape.children(parents)]
        self._ranking, self._weights = ranking, weights

    def _path(self, entity: int) -> list[int]:
        path = []
        while entity != ROOT:
            path.append(entity)
            entity = self.parents[entity]
        return path

    def improve(self, entity: int) -> bool:
        weights, above, old = self._weights, self._ranking.ancestors_of, self.parents[entity]
        own, direct = above(entity), self._ranking.scores_of(entity)
        children = [above(child) for child in self._children[entity]]
        grandchildren = [above(g) for c in self._children[entity] for g in self._children[c]]

        def worth(parent: int) -> float:
            path = self._path(parent)
            if entity in path:
                return float("-inf")
            _, second, third = [*path, ROOT, ROOT, ROOT][:3]
            as_grandparent = own.get(second, 0) + sum(each.get(parent, 0) for each in children)
            as_great = own.get(third, 0) + sum(each.get(second, 0) for each in children)
            as_great += sum(each.get(parent, 0) for each in grandchildren)
            return (
                (direct.get(parent, 0) if path else self._ranking.least_score)
                + weights.parent * own.get(parent, 0)
                + weights.grandparent * as_grandparent
                + weights.great_grandparent * as_great
                - weights.depth * self.sizes[entity] * len(path)
            )

        new = max([old, *direct, ROOT], key=worth)
        for parent, change in ((old, -self.sizes[entity]), (new, self.sizes[entity])):
            for ancestor in self._path(parent):
                self.sizes[ancestor] += change
        self._children[old].remove(entity)
        self._children[new].add(entity)
        self.parents[entity] = new
        return new != old

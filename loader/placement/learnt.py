"""Placing newcomers by what a tree's own edges teach. Light to import: every `add` does."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from arborvec.loader.core.decisions import NO_DECISIONS, Decisions
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms
from arborvec.loader.placement.placer import Proposal

if TYPE_CHECKING:
    from arborvec.loader.placement.ranker import Ranker

_FEW_PINS = 10
_MANY_DECISIONS = 200


def learns(entities: int, decided: int, categories: int) -> bool:
    """Whether a tree with these counts places newcomers by learning, or by the paper's rule.

    It learns if it is mostly decided or mostly categories, or has enough of either to learn from.
    """
    if 2 * max(decided, categories) >= entities:
        return True
    if 100 * categories >= entities and categories > 1:
        return True
    enough = max(decided, categories)
    return enough >= _MANY_DECISIONS or (enough > _FEW_PINS and 10 * enough >= entities)


@dataclass(frozen=True)
class Misplaced:
    """A node that the ranker would file elsewhere. All are keys, and scores are probabilities."""

    key: str
    parent: str
    parent_score: float
    suggested: str
    score: float
    reason: str


@dataclass(frozen=True)
class Duplicate:
    """Two nodes, by key, that seem to be one thing."""

    key: str
    other: str
    similarity: float


class LearntPlacer:
    """Suggests parents in a tree that has its vectors.

    It learns when it is first asked, or takes the cached model of a tree with nearly the same
    edges. With `cached=False` it neither reads that cache nor writes it.
    """

    def __init__(self, tree: Hierarchy, *, cached: bool = True) -> None:
        self.tree, self._cached = tree, cached
        self._earlier: Ranker | None = None

    def with_tree(self, tree: Hierarchy) -> "LearntPlacer":
        """A placer for the tree after a change. It does no work until it is asked."""
        placer = LearntPlacer(tree, cached=self._cached)
        placer._earlier = vars(self).get("_ranker", self._earlier)
        return placer

    def ready(self) -> "LearntPlacer":
        """Learn now, so that the first question does not wait."""
        _ = self._ranker
        return self

    @cached_property
    def _ranker(self) -> "Ranker":
        from arborvec.loader.placement.ranker import Ranker

        earlier, self._earlier = self._earlier, None
        return Ranker(self.tree, self._cached, earlier)

    def propose(
        self, terms: Terms, top: int, decisions: Decisions = NO_DECISIONS
    ) -> list[Proposal]:
        return self._ranker.propose(terms, top, decisions.rejected) if len(terms) else []

    def reasons(self, newcomers: Terms, parents: list[list[str]]) -> list[list[str]]:
        """Why each newcomer might go under each of these parents, given by key."""
        return self._ranker.reasons(newcomers, parents)

    def misplaced(self, count: int) -> list[Misplaced]:
        """The nodes that the ranker is surest belong far from where they are."""
        from arborvec.loader.placement.misplaced import misplaced

        return misplaced(self._ranker, count) if count else []

    def duplicates(self, count: int) -> list[Duplicate]:
        """The pairs of nodes that look most like one thing under two names."""
        from arborvec.loader.placement.duplicates import duplicates_within

        pairs = duplicates_within(self._ranker.duplicate_finder, self.tree)[:count]
        return [Duplicate(self.tree.keys[a], self.tree.keys[b], alike) for a, b, alike in pairs]

"""Placing newcomers by what a tree's own edges teach. Light to import: every `add` does."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from arborvec.loader.core.arrays import spans
from arborvec.loader.core.decisions import NO_DECISIONS, Decisions
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms
from arborvec.loader.placement import kinds
from arborvec.loader.placement.placer import ITEM, Proposal
from arborvec.output import progress

if TYPE_CHECKING:
    from arborvec.loader.placement.item_ranker import ItemRanker
    from arborvec.loader.placement.ranker import Ranker

# The items of one batch inform each other.
_BATCH = 4_096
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
        # What was made for the tree before it changed, by the name of its property.
        self._earlier: dict[str, Any] = {}

    def with_tree(self, tree: Hierarchy) -> "LearntPlacer":
        """A placer for the tree after a change. It does no work until it is asked."""
        placer = LearntPlacer(tree, cached=self._cached)
        made = vars(self).keys() & {"_ranker", "_category_ranker", "_item_ranker"}
        placer._earlier = self._earlier | {name: vars(self)[name] for name in made}
        return placer

    def ready(self) -> "LearntPlacer":
        """Learn now, so that the first question does not wait."""
        _ = self._item_ranker if kinds.holds_items(self.tree) else self._ranker
        return self

    @cached_property
    def _ranker(self) -> "Ranker":
        from arborvec.loader.placement.ranker import Ranker

        return Ranker(self.tree, self._cached, self._earlier.pop("_ranker", None))

    @cached_property
    def _category_ranker(self) -> "Ranker":
        from arborvec.loader.placement.ranker import Ranker

        earlier = self._earlier.pop("_category_ranker", None)
        if self.tree.categories.all():
            return self._ranker
        return Ranker(self.tree.part(np.flatnonzero(self.tree.categories)), self._cached, earlier)

    @cached_property
    def _item_ranker(self) -> "ItemRanker":
        from arborvec.loader.placement.item_ranker import ItemRanker

        return ItemRanker(self.tree, self._cached, self._earlier.pop("_item_ranker", None))

    def propose(
        self, terms: Terms, top: int, decisions: Decisions = NO_DECISIONS
    ) -> list[Proposal]:
        return [each for found in self.batches(terms, top, decisions) for each in found]

    def batches(
        self, terms: Terms, top: int, decisions: Decisions = NO_DECISIONS, explained: bool = False
    ) -> Iterator[list[Proposal]]:
        """The proposals for one run of rows after another. Terms with no vectors are encoded.

        With `explained`, every parent has a reason, and not only the first.
        """
        if not len(terms):
            return
        terms = kinds.with_kinds(self.tree, terms)
        size = math.ceil(len(terms) / math.ceil(len(terms) / _BATCH))
        with progress("Placing", len(terms), "newcomers") as advance:
            for span in spans(len(terms), size):
                batch = kinds.encoded(self.tree, terms.take(range(span.start, span.stop)))
                yield self._proposed(batch, top, decisions, explained)
                advance(len(batch))

    def _proposed(
        self, terms: Terms, top: int, decisions: Decisions, explained: bool
    ) -> list[Proposal]:
        if not terms.kinds or not kinds.has_kinds(self.tree):
            return self._ranker.propose(terms, top, decisions.rejected, explained)
        found, chances = {}, terms.kind_chances or [1.0] * len(terms)
        for kind in set(terms.kinds):
            rows = [row for row, each in enumerate(terms.kinds) if each == kind]
            ranker = self._item_ranker if kind == ITEM else self._category_ranker
            proposals = ranker.propose(terms.take(rows), top, decisions.rejected, explained)
            for row, each in zip(rows, proposals, strict=True):
                found[row] = _as_kind(each, kind, chances[row])
        return [found[row] for row in range(len(terms))]

    def misplaced(self, count: int) -> list[Misplaced]:
        """The nodes that the ranker is surest belong far from where they are."""
        from arborvec.loader.placement.misplaced import misplaced

        return misplaced(self._ranker, count) if count else []

    def duplicates(self, count: int) -> list[Duplicate]:
        """The pairs of nodes that look most like one thing under two names."""
        from arborvec.loader.placement.duplicates import duplicates_within

        pairs = duplicates_within(self._ranker.duplicate_finder, self.tree)[:count]
        return [Duplicate(self.tree.keys[a], self.tree.keys[b], alike) for a, b, alike in pairs]


def _as_kind(proposal: Proposal, kind: str, chance: float) -> Proposal:
    """A parent is right only if the kind is, so doubt of the kind lowers every score."""
    if chance < 1:
        proposal = replace(proposal, scores=[score and score * chance for score in proposal.scores])
    return proposal if proposal.kind == kind else replace(proposal, kind=kind)

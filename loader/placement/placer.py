"""What every way of placing newcomers gives."""

from dataclasses import dataclass, field
from typing import Protocol

from arborvec.loader.core.decisions import NO_DECISIONS, Decisions
from arborvec.loader.core.terms import Terms

# Of any but items, which are compared with categories only, and in batches.
MAX_NEWCOMERS = 50_000
ITEM, CATEGORY = KINDS = "item", "category"


@dataclass(frozen=True)
class Proposal:
    """One newcomer's possible parents by key, the best first. The root's key is empty."""

    parents: list[str]
    scores: list[float | None]
    reason: str | None = None
    # The key of an entity that it seems to be, under another name.
    duplicate: str | None = None
    distances: list[float | None] = field(default_factory=list)
    # None in a tree that does not tell items from categories.
    kind: str | None = None
    # For an item: the deepest category that it is probably somewhere under, and how probably.
    broader: tuple[str, float] | None = None
    # One for each parent, where they were asked for.
    reasons: list[str] = field(default_factory=list)


class Placer(Protocol):
    def propose(
        self, terms: Terms, top: int, decisions: Decisions = NO_DECISIONS
    ) -> list[Proposal]:
        """Each newcomer's `top` parents, none of them a rejected one. It has at least the root."""

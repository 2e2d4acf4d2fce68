"""Hyponym and hypernym pairs, and how terms are compared."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

MAX_HOPS = 5


@dataclass(eq=False, slots=True)
class Concept:
    """A term of a taxonomy, with what tells it from another of the same name."""

    name: str
    key: str
    # Its other labels, in any language.
    others: tuple[str, ...] = ()
    parent: "Concept | None" = None

    def __str__(self) -> str:
        return self.name


# One end of a pair. The root is "".
End = str | Concept


class Pair(NamedTuple):
    hyponym: str
    hypernym: str
    hops: int = 1
    # The share of the hyponym's uses that have this hypernym, where a source knows it.
    weight: float = 1.0
    true: bool = True
    # The same two ends, if they come from a taxonomy.
    concepts: tuple[End, End] | None = None

    @classmethod
    def of(cls, low: Concept, high: End) -> "Pair":
        return cls(low.name, str(high), concepts=(low, high))

    @property
    def ends(self) -> tuple[End, End]:
        return self.concepts or (self.hyponym, self.hypernym)


def spaced(name: str) -> str:
    return name.replace("_", " ")


def folded(name: str) -> str:
    """The form in which terms are compared where case does not count."""
    return spaced(name).lower()


def without(pairs: Iterable[Pair], terms: Iterable[str]) -> list[Pair]:
    """The pairs that have none of `terms` on either side."""
    banned = set(map(folded, terms))
    return [
        p for p in pairs if folded(p.hyponym) not in banned and folded(p.hypernym) not in banned
    ]

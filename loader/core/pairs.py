"""Hyponym and hypernym pairs, and how terms are compared."""

from collections.abc import Iterable
from typing import NamedTuple

MAX_HOPS = 5


class Pair(NamedTuple):
    hyponym: str
    hypernym: str
    hops: int = 1
    # The share of the hyponym's uses that have this hypernym, where a source knows it.
    weight: float = 1.0
    true: bool = True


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

"""What a writer is given."""

from collections.abc import Collection
from dataclasses import dataclass

from arborvec.loader.core.hierarchy import Hierarchy


@dataclass(frozen=True)
class Export:
    name: str
    tree: Hierarchy
    # The keys of the children whose edge a ground truth confirms, if there is one.
    confirmed: Collection[str] | None = None
    # For each row, a fingerprint of what a stored tree held when it was exported.
    origins: list[str] | None = None
    # Only this entity and what lies under it.
    under: str | None = None
    # How many levels are written, or for synonyms, how many a search reaches down.
    depth: int | None = None

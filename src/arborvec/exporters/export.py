"""What a writer is given."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from arborvec.errors import InputError
from arborvec.loader.core.concepts import Retired
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.views import MAX_LEVELS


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
    # The tree of which `tree` is a part, once it has been cut to `under` and `depth`.
    whole: Hierarchy | None = None
    retired: Sequence[Retired] = ()
    # Whether a person has decided anything of the tree.
    is_edited: bool = False


def check_depth(tree: Hierarchy, format_takes: str) -> None:
    """Refuse a tree that is too deep for a format that spells out its levels."""
    if tree.depth.max() > MAX_LEVELS:
        raise InputError(
            f"The tree is {tree.depth.max():,} levels deep, and {format_takes} up to "
            f"{MAX_LEVELS}. Add --depth, or write a table."
        )

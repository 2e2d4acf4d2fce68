"""What people have said of a tree. A decision beats the source, and the source a computation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from arborvec.loader.core.pairs import Pair


@dataclass(frozen=True, slots=True)
class Decision:
    """All that a person has said of one key. None, or nothing, leaves a field to the source.

    It names others by key, and holds whether or not they, or it, are in the tree now.
    """

    # The pin. The root's key is empty.
    parent: str | None = None
    rejected: tuple[str, ...] = ()
    also_under: tuple[str, ...] = ()
    not_under: tuple[str, ...] = ()
    name: str | None = None
    is_category: bool | None = None
    # An empty one says that it has none.
    definition: str | None = None
    aliases: tuple[str, ...] = ()
    dropped_aliases: tuple[str, ...] = ()
    # The keys that were merged into it.
    merged: tuple[str, ...] = ()
    removed: bool = False
    # Digests of the sheets' cells that have been taken over, so that none is taken twice.
    cells: tuple[str, ...] = ()
    # Its preferred labels by language tag. An empty one says that it has none.
    labels: tuple[tuple[str, str], ...] = ()
    # Its cells in the other columns of its table, by heading.
    columns: tuple[tuple[str, str], ...] = ()
    # What was said of each concept that was merged into it, as JSON by key.
    inherited: tuple[tuple[str, str], ...] = ()

    def __bool__(self) -> bool:
        return self is not UNDECIDED and self != UNDECIDED

    def but(self, **changes: Any) -> "Decision":
        """It with these fields changed. Lists lose their repeats."""
        for name, value in changes.items():
            if name in ("labels", "columns", "inherited"):
                changes[name] = tuple(dict(value).items())
            elif isinstance(value, list | tuple):
                distinct = dict.fromkeys(value)
                changes[name] = tuple(sorted(distinct) if name == "rejected" else distinct)
        return replace(self, **changes)


UNDECIDED = Decision()


@dataclass(frozen=True)
class Decisions:
    """All that people have said of a tree. Whatever computes is handed one of these."""

    by_key: Mapping[str, Decision] = field(default_factory=dict)
    # The edges of --known, by key or name. A pin beats one.
    known: Sequence[Pair] = ()
    # Pairs of keys that are two things, however alike they look.
    apart: frozenset[frozenset[str]] = frozenset()
    # The keys of the entities that were added by hand.
    added: frozenset[str] = frozenset()
    # The names of what was removed, or merged into another, by key.
    former_names: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __getitem__(self, key: str) -> Decision:
        return self.by_key.get(key, UNDECIDED)

    @cached_property
    def survivors(self) -> dict[str, str]:
        """For each key that was merged, the key that stands for it."""
        return {each: key for key, said in self.by_key.items() for each in said.merged}

    @cached_property
    def pins(self) -> list[Pair]:
        return [
            Pair(key, self.survivors.get(said.parent, said.parent))
            for key, said in self.by_key.items()
            if said.parent is not None and not said.removed
        ]

    @cached_property
    def rejected(self) -> dict[str, set[str]]:
        """The parents that each key may not get, for the keys that have any."""
        return {
            key: {self.survivors.get(parent, parent) for parent in said.rejected}
            for key, said in self.by_key.items()
            if said.rejected
        }


NO_DECISIONS = Decisions()

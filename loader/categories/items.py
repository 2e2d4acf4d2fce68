"""The list's items once their variants are folded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arborvec.loader.core.terms import Terms


@dataclass(frozen=True)
class Items:
    embeddings: Terms
    # The keys of the variants that each has taken in.
    merged_keys: list[tuple[str, ...]]

    @classmethod
    def folded(cls, source: Terms, groups: Sequence[list[int]]) -> "Items":
        """One item a group, with the name and vector of its first row and the counts of all."""
        aliases, definitions = [], []
        for group in groups:
            names = [source.names[row] for row in group]
            names += [alias for row in group if source.aliases for alias in source.aliases[row]]
            aliases.append(tuple(dict.fromkeys(names))[1:])
            given = (source.definitions[row] for row in group if source.definitions)
            definitions.append(next(filter(None, given), None))
        counts = source.counts
        embeddings = replace(
            source.take([group[0] for group in groups]),
            aliases=aliases,
            definitions=definitions,
            counts=None if counts is None else np.array([counts[group].sum() for group in groups]),
        )
        return cls(embeddings, [tuple(source.keys[row] for row in group[1:]) for group in groups])

    @cached_property
    def rows(self) -> dict[str, int]:
        """By key, a variant's too."""
        rows = {key: row for row, keys in enumerate(self.merged_keys) for key in keys}
        return rows | {key: row for row, key in enumerate(self.embeddings.keys)}

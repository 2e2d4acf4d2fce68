"""A vocabulary as the models see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arborvec.loader.arrays import Floats, Ints
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.pairs import folded


@dataclass(frozen=True)
class Terms:
    names: Sequence[str]
    vectors: Floats
    # Counts or another measure of generality, where the vocabulary has one.
    power: Floats | None = None

    @classmethod
    def of(cls, embeddings: Embeddings) -> "Terms":
        return cls(embeddings.names, embeddings.vectors, embeddings.counts)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def index(self) -> dict[str, int]:
        """The first row of each folded name."""
        return {folded(self.names[row]): row for row in reversed(range(len(self)))}

    def rows(self, names: Sequence[str]) -> Ints:
        """The row of each name, or -1."""
        return np.array([self.index.get(folded(name), -1) for name in names], np.int64)

    def take(self, rows: Ints) -> "Terms":
        power = None if self.power is None else self.power[rows]
        return Terms([self.names[row] for row in rows], self.vectors[rows], power)

"""Rows that are dear to compute and too many to keep."""

from collections.abc import Callable

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, spans


class RowCache:
    """Keeps the `capacity` most recently used of the `size` rows that `compute` can give."""

    def __init__(self, compute: Callable[[Ints], Floats], size: int, capacity: int) -> None:
        self._compute, capacity = compute, min(size, capacity)
        self._shape = compute(np.zeros(1, np.int64)).shape[1:]
        self._kept = np.empty((capacity, *self._shape), np.float32)
        # The last place takes the evictions from slots that were never used.
        self._slots = np.full(size + 1, -1, np.int32)
        self._owners, self._last_use = np.full(capacity, -1), np.zeros(capacity, np.int64)
        self._uses = 0

    def computed(self, rows: Ints) -> Floats:
        """Compute the rows, without reading or filling the cache."""
        found = np.empty((len(rows), *self._shape), np.float32)
        for span in spans(len(rows), 1024):
            found[span] = self._compute(rows[span])
        return found

    def __getitem__(self, rows: Ints) -> Floats:
        table, slots = self.located(rows)
        return table[slots]

    def located(self, rows: Ints) -> tuple[Floats, Ints]:
        """A table, and where each row lies in it until the next call."""
        distinct, back = np.unique(rows, return_inverse=True)
        if len(distinct) > len(self._kept):
            return self.computed(distinct), back
        self._uses += 1
        slots = self._slots[distinct]
        self._last_use[slots[slots >= 0]] = self._uses
        if len(missing := distinct[slots < 0]):
            free = np.argpartition(self._last_use, len(missing) - 1)[: len(missing)]
            self._slots[self._owners[free]] = -1
            self._slots[missing], self._owners[free] = free, missing
            self._kept[free], self._last_use[free] = self.computed(missing), self._uses
        return self._kept, self._slots[rows]

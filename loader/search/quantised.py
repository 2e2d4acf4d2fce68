"""Points as 8-bit codes, laid out for the compiled kernel, which checks none of its arguments.

Codes only shortlist: gaps that decide anything are measured again in floats. Import this module
only where `processor.byte_instructions` finds the kernel.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arborvec.loader.core.arrays import NOBODY, Floats, Ints, in_threads, spans, thread_count
from arborvec.loader.search import _kernel, processor

_LEVELS, _LANES = 90, 16
_NEVER = np.iinfo(np.int32).max
# These mirror the structs of _kernel.c.
_SCALE = np.dtype([("step", "f4"), ("half_norm", "f4"), ("excess", "i4")])
_PANEL = np.dtype(
    [(name, "f4", _LANES) for name in ("step", "half_norm", "weight")] + [("row", "i4", _LANES)]
)
_CANDIDATE = np.dtype([("score", "f4"), ("gap", "f4"), ("weight", "f4"), ("row", "i4")])
_QUERY = np.dtype(
    [
        ("scale", _SCALE),
        ("row", "i4"),
        ("visible", "i4"),
        ("share", "f4"),
        ("noise", "f4"),
        ("nearest", "f4"),
        ("nearest_row", "i4"),
        ("bar", "f4"),
    ]
)


def _floats(values: Floats) -> Floats:
    return np.ascontiguousarray(values, np.float32)


def _ints(values: Ints) -> Ints:
    return np.ascontiguousarray(values, np.int32)


class Groups:
    """Groups of rows of `points`, each ascending, coded as their offsets from `centre`."""

    def __init__(
        self, points: Floats, groups: Sequence[Ints], centre: Floats, weight: Floats | None = None
    ) -> None:
        self.points, self._centre = _floats(points), _floats(centre)
        self.vnni = processor.byte_instructions() == "vnni"
        self.stride = -(-points.shape[1] // 4) * 4
        self.starts = np.cumsum([0, *(-(-len(group) // _LANES) for group in groups)], dtype="i8")
        rows = np.full(self.starts[-1] * _LANES, _NEVER, np.int32)
        for start, group in zip((self.starts * _LANES).tolist(), groups, strict=False):
            rows[start : start + len(group)] = group
        self.panels = np.zeros(self.starts[-1], _PANEL)
        self.panels["row"] = rows.reshape(-1, _LANES)
        self.codes = _aligned((self.starts[-1], self.stride // 4, _LANES))

        def pack(span: slice) -> None:
            panels = self.panels[span]
            members = np.where(panels["row"] == _NEVER, 0, panels["row"])
            codes, scales = self.encode(self.points, members.ravel())
            fours = (codes.view(np.uint8) + np.uint8(_LEVELS)).view(np.uint32)
            self.codes[span] = fours.reshape(len(panels), _LANES, -1).transpose(0, 2, 1)
            for name in ("step", "half_norm"):
                panels[name] = scales[name].reshape(-1, _LANES)
            if weight is not None:
                panels["weight"] = weight[members]

        in_threads(pack, spans(len(self.panels), 128))

    def encode(self, points: Floats, rows: Ints) -> tuple[NDArray[np.int8], NDArray[Any]]:
        assert points.shape[1] == len(self._centre)
        codes, scales = np.zeros((len(rows), self.stride), np.int8), np.empty(len(rows), _SCALE)
        points, rows = _floats(points), _ints(rows)
        _kernel.encode(points, rows, self._centre, codes, scales, self.stride, self.vnni)
        return codes, scales

    def gaps(self, points: Floats, rows: Ints) -> Floats:
        """Rough gaps from each row to every point. For one group that holds them all."""
        gaps = np.empty((len(rows), len(self.panels) * _LANES), np.float32)
        codes, scales = self.encode(points, rows)
        _kernel.gaps(codes, scales, self.codes, self.panels, gaps, self.stride, self.vnni)
        return gaps[:, : len(self.points)]


def _aligned(shape: tuple[int, ...]) -> NDArray[np.uint32]:
    """An array that starts on a cache line, so that no load of a panel straddles two."""
    size = int(np.prod(shape))
    spare = np.empty(size + 16, np.uint32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)


class Shortlists:
    """For each of `rows`, the `length` best members of the groups that it has visited.

    The best are the nearest, unless `score_by` says otherwise. Ties go to the lowest row.
    """

    def __init__(self, groups: Groups, points: Floats, rows: Ints, length: int) -> None:
        self._groups, self._points, self._formula = groups, _floats(points), (1.0, 0)
        self._queries = np.zeros(len(rows), _QUERY)
        starting = {"visible": _NEVER, "nearest": np.inf, "nearest_row": NOBODY, "bar": -np.inf}
        for name, value in starting.items():
            self._queries[name] = value
        self._queries["row"] = rows
        self._kept = np.zeros((len(rows), length), _CANDIDATE)
        self._kept["score"], self._kept["row"] = -np.inf, NOBODY
        self._codes = np.empty((len(rows), groups.stride), np.int8)
        # A group is fetched once for each part, so parts are as large as keeps all cores busy.
        size = int(np.clip(-(-len(rows) // (4 * thread_count())), 1024, 16_384))
        self._parts = list(spans(len(rows), size))

        def encode(part: slice) -> None:
            self._codes[part], self._queries["scale"][part] = groups.encode(
                self._points, rows[part]
            )

        in_threads(encode, self._parts)

    def score_by(self, p: float, power: int, share: Floats, noise: Floats, visible: Ints) -> None:
        """Rank by p * (nearest / gap) ** power + share * weight, among the rows below `visible`."""
        self._formula = (p, power)
        for name, values in (("share", share), ("noise", noise), ("visible", visible)):
            self._queries[name] = values

    @property
    def nearest(self) -> Floats:
        """Roughly, the least gap so far."""
        gaps: Floats = self._queries["nearest"].copy()
        return gaps

    @property
    def rows(self) -> Ints:
        """Each shortlist, the best first. `NOBODY` is padding."""
        rows: Ints = self._kept["row"].copy()
        return rows

    @property
    def nearest_rows(self) -> Ints:
        rows: Ints = self._queries["nearest_row"].copy()
        return rows

    def visit(self, visits: Ints) -> None:
        """Scan further groups: for each query, a row of unvisited ones, padded with -1."""
        groups = self._groups
        assert len(visits) == len(self._queries) and visits.max(initial=-1) < len(groups.starts) - 1

        def scan(part: slice) -> None:
            _kernel.scan(
                self._points,
                self._codes[part],
                self._queries[part],
                self._kept[part],
                groups.points,
                groups.codes,
                groups.panels,
                groups.starts,
                _ints(visits[part]),
                self._points.shape[1],
                *self._formula,
                groups.vnni,
            )

        in_threads(scan, reversed(self._parts))

    def measure(self, others: Ints) -> Floats:
        """Float gaps from each query to its row of `others`; infinite for `NOBODY`."""
        gaps, points = np.empty(others.shape, np.float32), self._groups.points

        def fill(part: slice) -> None:
            rows = _ints(self._queries["row"][part])
            _kernel.measure(
                self._points, rows, points, _ints(others[part]), gaps[part], points.shape[1]
            )

        in_threads(fill, self._parts)
        return gaps

from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]

def features() -> dict[str, int]: ...
def encode(
    points: _Array,
    rows: _Array,
    centre: _Array,
    codes: _Array,
    scales: _Array,
    stride: int,
    vnni: bool,
    /,
) -> None: ...
def scan(
    query_points: _Array,
    codes: _Array,
    queries: _Array,
    shortlists: _Array,
    points: _Array,
    members: _Array,
    panels: _Array,
    starts: _Array,
    visits: _Array,
    width: int,
    p: float,
    power: int,
    vnni: bool,
    /,
) -> None: ...
def gaps(
    codes: _Array,
    scales: _Array,
    members: _Array,
    panels: _Array,
    gaps: _Array,
    stride: int,
    vnni: bool,
    /,
) -> None: ...
def measure(
    query_points: _Array, rows: _Array, points: _Array, others: _Array, gaps: _Array, width: int, /
) -> None: ...

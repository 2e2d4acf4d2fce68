"""Values as bytes, for the history and for backups: MessagePack, with Neo4j's own types."""

import zlib
from datetime import timezone
from typing import Any

import msgpack
import pytz  # type: ignore[import-untyped]
from neo4j import spatial, time
from neo4j.vector import Vector

# A type's place is its code in what is stored.
_TYPES: tuple[Any, ...] = (
    *(time.Date, time.Time, time.DateTime, time.Duration),
    *(spatial.CartesianPoint, spatial.WGS84Point, Vector),
)


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind not in _TYPES:
        # Tuples, named or not. Durations and points are tuples too, so this is no default.
        return dict(value) if isinstance(value, dict) else _base(value)
    if kind is Vector:
        content = [value.dtype.value, value.raw()]
    elif hasattr(value, "srid") or kind is time.Duration:
        content = list(value)
    else:
        zone = getattr(value, "tzinfo", None)
        content = [value.iso_format(), getattr(zone, "zone", None)]
    return msgpack.ExtType(_TYPES.index(kind), msgpack.packb(content))


def _base(value: Any) -> Any:
    for kind in (str, float, int):
        if isinstance(value, kind):
            return kind(value)
    return list(value)


def _typed(code: int, data: bytes) -> Any:
    kind, content = _TYPES[code], msgpack.unpackb(data)
    if kind is Vector:
        return Vector.from_bytes(content[1], content[0])
    if kind is time.Duration:
        months, days, seconds, nanoseconds = content
        return kind(months=months, days=days, seconds=seconds, nanoseconds=nanoseconds)
    if hasattr(kind, "srid"):
        return kind(content)
    value = kind.from_iso_format(content[0])
    if kind is not time.DateTime or value.tzinfo is None:
        return value
    # The driver gives an offset of 0 the name UTC, which Neo4j would then show.
    is_named = content[1] not in (None, "UTC")
    return value.astimezone(pytz.timezone(content[1]) if is_named else timezone(value.utcoffset()))


def pack(value: Any) -> bytes:
    """Python's own values, compressed. Those that Neo4j gave go through `pack_stored` first."""
    return zlib.compress(msgpack.packb(value), 1)


def unpack(data: bytes) -> Any:
    return msgpack.unpackb(zlib.decompress(data), use_list=False)


def mentions(data: bytes, text: str) -> bool:
    """Whether packed values may hold `text`. It is much quicker than unpacking them."""
    return bytes(msgpack.packb(text)) in zlib.decompress(data)


def pack_stored(value: Any) -> bytes:
    """Values as Neo4j gave them, dates and points too."""
    return bytes(msgpack.packb(value, default=_plain, strict_types=True))


def unpack_stored(data: bytes) -> Any:
    return msgpack.unpackb(data, ext_hook=_typed)

"""Terms: named things with their vectors, checked and ready to become a tree."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arborvec import settings
from arborvec.errors import InputError
from arborvec.loader.core.arrays import Floats, Ints
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.pairs import folded, spaced
from arborvec.output import counted, log, some

_LISTS = (
    *("names", "ids", "definitions", "aliases", "merged_keys"),
    *("parents", "parent_keys", "kinds", "kind_chances"),
)


class SourceNode(NamedTuple):
    """A node of the user's. Its element id counts only while it still has `value`."""

    id: str
    key: str
    value: str | None


@dataclass(frozen=True)
class Terms:
    """One row a term. A list that is None is one that the source does not have."""

    names: list[str]
    # 0 wide if no term has one. A term that alone has none has NaN.
    vectors: Floats
    # The source's own ids, where it has them.
    ids: list[str] | None = None
    counts: Floats | None = None
    # The format is one that is usually sorted by frequency.
    by_frequency: bool = False
    encoder: Encoder | None = None
    definitions: list[str | None] | None = None
    aliases: list[tuple[str, ...]] | None = None
    # The keys of the terms that were merged or folded into each.
    merged_keys: list[tuple[str, ...]] | None = None
    # The cells of a table's `parent` and `parent_key` columns. An empty one decides nothing.
    parents: list[str] | None = None
    parent_keys: list[str] | None = None
    # The user's node behind each key, if the terms were read from Neo4j.
    nodes: Mapping[str, SourceNode] = field(default_factory=dict)
    # The cells of a table's `kind` column: "item", "category", or empty where it does not say.
    kinds: list[str] | None = None
    # The probability that each kind is right, where arborvec had to tell.
    kind_chances: list[float] | None = None

    @classmethod
    def without_vectors(cls, names: list[str], keys: list[str] | None = None) -> "Terms":
        return cls(names, np.zeros((len(names), 0), np.float32), keys)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def keys(self) -> list[str]:
        return self.names if self.ids is None else self.ids

    @property
    def texts(self) -> list[str]:
        """What an encoder embeds for each entity."""
        return list(map(described, self.names, self.definitions or [None] * len(self)))

    @cached_property
    def _rows_by_name(self) -> dict[str, int]:
        """The first row of each name as written, or else of each name in lower case."""
        rows = range(len(self) - 1, -1, -1)
        return {form(self.names[row]): row for form in (folded, spaced) for row in rows}

    def row(self, name: str) -> int:
        """The row with this name, or -1. Case counts only between names that differ in it."""
        found = self._rows_by_name.get(spaced(name))
        return self._rows_by_name.get(folded(name), -1) if found is None else found

    def rows(self, names: Iterable[str]) -> Ints:
        return np.fromiter(map(self.row, names), np.int64)

    def _lists(self) -> dict[str, list[Any]]:
        return {name: getattr(self, name) for name in _LISTS if getattr(self, name) is not None}

    def take(self, rows: Sequence[int] | Ints) -> "Terms":
        """These rows, in this order."""
        places = np.asarray(rows, np.int64)
        listed = places.tolist()
        lists: dict[str, Any] = {
            name: [values[row] for row in listed] for name, values in self._lists().items()
        }
        counts = None if self.counts is None else self.counts[places]
        return replace(self, vectors=self.vectors[places], counts=counts, **lists)

    def embedded(self) -> "Terms":
        """Those that have a vector."""
        rows = np.flatnonzero(~np.isnan(self.vectors[:, 0]))
        return self if len(rows) == len(self) else self.take(rows)

    def followed_by(self, others: "Terms") -> "Terms":
        """These and then `others`, with counts if both have them."""

        def joined(name: str, blank: Any) -> Any:
            first, second = getattr(self, name), getattr(others, name)
            if first or second:
                return (first or [blank] * len(self)) + (second or [blank] * len(others))
            return None

        counts = None
        if self.counts is not None and others.counts is not None:
            counts = np.concatenate([self.counts, others.counts])
        return Terms(
            self.names + others.names,
            np.concatenate([self.vectors, others.vectors]),
            self.keys + others.keys,
            counts,
            encoder=self.encoder,
            definitions=joined("definitions", None),
            aliases=joined("aliases", ()),
            merged_keys=joined("merged_keys", ()),
        )


def described(name: str, definition: str | None) -> str:
    return f"{name}: {definition}" if definition else name


def check_size(source: str, rows: int, width: int) -> None:
    if width > settings.MAX_WIDTH:
        raise InputError(
            f"{source} has vectors {width:,} wide, and the limit is {settings.MAX_WIDTH:,}. "
            "Reduce them first, for example by PCA."
        )
    if rows > settings.MAX_ENTITIES:
        raise InputError(
            f"{source} has over {settings.MAX_ENTITIES:,} entities, which is the limit. Use "
            f"--limit."
        )


def check_names(source: str, names: Iterable[str]) -> None:
    for name in names:
        if not name:
            raise InputError(f"{source} has an empty name or id. Fill it in, or delete its row.")
        if len(name) * 4 > settings.MAX_NAME_BYTES < len(name.encode()):
            raise InputError(
                f"{source} has a name over {settings.MAX_NAME_BYTES:,} bytes, more than Neo4j "
                f"can index: {name[:40]!r}... Shorten it."
            )


def gather(
    source: str,
    parts: Iterable[Terms],
    limit: int | None = None,
    keep: Callable[[str], bool] | None = None,
) -> Terms:
    """Join a reader's parts, and stop reading at `limit` distinct entities that `keep` allows."""
    if limit is not None and limit < 1:
        raise InputError(f"limit is {limit}, and must be at least 1.")
    taken: list[Terms] = []
    seen: set[str] = set()
    repeats: list[str] = []
    for part in parts:
        rows = []
        for row, (key, name) in enumerate(zip(part.keys, part.names, strict=True)):
            if len(seen) == limit:
                break
            if key in seen:
                repeats.append(key)
            elif keep is None or keep(name):
                seen.add(key)
                rows.append(row)
        check_size(source, len(seen), part.vectors.shape[1])
        taken.append(_checked(source, part if len(rows) == len(part) else part.take(rows)))
        if len(seen) == limit:
            break
    if repeats:
        log.warning(
            "%s repeats %s; the first stays: %s.",
            source,
            counted(len(repeats), "key"),
            some(repeats),
        )
    if not seen:
        raise InputError(f"{source} has no entities" + (" that WordNet has." if keep else "."))
    if len(taken) == 1:
        return taken[0]
    counts = [part.counts for part in taken if part.counts is not None]
    lists: dict[str, Any] = {
        name: [value for part in taken for value in getattr(part, name)]
        for name in taken[0]._lists()
    }
    return replace(
        taken[0],
        vectors=np.concatenate([part.vectors for part in taken]),
        counts=np.concatenate(counts) if counts else None,
        **lists,
    )


def _checked(source: str, part: Terms) -> Terms:
    check_names(source, part.names + (part.ids or []))
    with np.errstate(over="ignore"):
        vectors = np.ascontiguousarray(part.vectors, np.float32)
    # Squares must fit float32 too.
    broken = ~(np.einsum("ij,ij->i", vectors, vectors) < 1e36)
    if broken.any():
        name = part.names[int(broken.argmax())]
        raise InputError(f"{source}: the vector of {name!r} holds nan, inf or a huge number.")
    return replace(part, vectors=vectors)


def without_zero_vectors(embeddings: Terms) -> Terms:
    """A zero vector has no direction, and so no cosine distance."""
    kept = embeddings.vectors.any(axis=1)
    if kept.all():
        return embeddings
    if not kept.any():
        raise InputError("Every vector is zero, and has no cosine distance. Check the input.")
    zeros = [embeddings.names[row] for row in np.flatnonzero(~kept)]
    log.warning("Left out %s with a zero vector: %s.", counted(len(zeros), "entity"), some(zeros))
    return embeddings.take(np.flatnonzero(kept))

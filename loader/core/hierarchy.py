"""A tree in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core import shape, views
from arborvec.loader.core.arrays import ROOT, Flags, Floats, Ints, group_by
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.pairs import folded
from arborvec.loader.text.encoder import Encoder
from arborvec.output import some
from arborvec.rows import Rows

_BLANKS = {
    "known": False,
    "categories": False,
    "definitions": None,
    "aliases": (),
    "merged_keys": (),
    "also_under": (),
    "details": None,
}
_BY_ROW = ("keys", "names", "distance", "score", "power", "pinned", "clusters", *_BLANKS)


class RunnerUps(NamedTuple):
    """Further parents, one entry an edge. The best parent has rank 1, so these start at 2."""

    children: Ints
    parents: Ints
    ranks: Ints
    distance: Floats
    score: Floats

    def renumbered(self, old_rows: Ints, best_parents: Ints) -> "RunnerUps":
        """For a tree whose row i was `old_rows[i]`. Edges now gone, or now best, drop out."""
        new_rows = {old: new for new, old in enumerate(old_rows.tolist())}
        children, parents = (
            np.array([new_rows.get(row, ROOT) for row in side.tolist()], np.int64)
            for side in self[:2]
        )
        kept = (children >= 0) & (parents >= 0) & (best_parents[children] != parents)
        return RunnerUps(
            children[kept], parents[kept], self.ranks[kept], self.distance[kept], self.score[kept]
        )


@dataclass(frozen=True)
class Space:
    """Entity i has the raw vector `vectors[rows[i]]`, all nan if it has none."""

    vectors: Floats
    rows: Ints
    placement: Geometry
    encoder: Encoder | None = None


@dataclass(frozen=True)
class Hierarchy:
    """One row an entity, in insertion order. `parents` holds rows, and -1 for the root."""

    keys: list[str] = field(repr=False)
    names: list[str] = field(repr=False)
    parents: Ints = field(repr=False)
    distance: Floats = field(repr=False)
    score: Floats = field(repr=False)
    power: Floats = field(repr=False)
    pinned: Flags = field(repr=False)
    settings: TreeSettings
    runner_ups: RunnerUps | None = field(default=None, repr=False)
    space: Space | None = field(default=None, repr=False)
    # The share of a sample that has its exact parent, after an approximate search.
    agreement: float | None = None
    clusters: list[str | None] | None = field(default=None, repr=False)
    # From here on, a field that is left out is filled with blanks, one a row.
    # The edge was imported or given as known. `pinned` marks those that were moved by hand.
    known: Flags = field(default_factory=lambda: np.zeros(0, bool), repr=False)
    categories: Flags = field(default_factory=lambda: np.zeros(0, bool), repr=False)
    definitions: list[str | None] = field(default_factory=list, repr=False)
    aliases: list[tuple[str, ...]] = field(default_factory=list, repr=False)
    # The keys of the entities that were merged or folded into each.
    merged_keys: list[tuple[str, ...]] = field(default_factory=list, repr=False)
    # The keys of each entity's further parents in an imported taxonomy.
    also_under: list[tuple[str, ...]] = field(default_factory=list, repr=False)
    # What else its file said of each entity, as JSON that only readers and exporters open.
    details: list[str | None] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        for name, blank in _BLANKS.items():
            if not len(getattr(self, name)):
                blanks = np.zeros(len(self), bool) if blank is False else [blank] * len(self)
                object.__setattr__(self, name, blanks)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def decided(self) -> Flags:
        """Whether a person chose each entity's edge."""
        return self.pinned | self.known

    @cached_property
    def depth(self) -> Ints:
        return shape.depths(self.parents)

    @cached_property
    def lca_rows(self) -> shape.LcaIndex:
        """Call it with two arrays of rows, for the rows of their lowest common ancestors."""
        return shape.LcaIndex(self.parents)

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        by_name: dict[str, list[int]] = {}
        for row, name in enumerate(self.names):
            by_name.setdefault(name, []).append(row)
        by_alias: dict[str, list[int]] = {}
        for row, (aliases, keys) in enumerate(zip(self.aliases, self.merged_keys, strict=True)):
            for alias in {*aliases, *keys}:
                by_alias.setdefault(alias, []).append(row)
        return by_alias | by_name | {key: [row] for row, key in enumerate(self.keys)}

    def row(self, entity: str) -> int:
        """The row of the entity with this key, or else this name, or else this alias."""
        rows = self._rows.get(entity, [])
        if len(rows) != 1:
            raise no_single_entity(entity, [self.keys[row] for row in rows], self.names)
        return rows[0]

    def ancestors(self, entity: str) -> list[str]:
        """The names from the entity's parent up to the root, which is left out."""
        names, row = [], self.parents[self.row(entity)]
        while row != ROOT:
            names.append(self.names[row])
            row = self.parents[row]
        return names

    @cached_property
    def _children(self) -> list[Ints]:
        return shape.children(self.parents)

    def children(self, entity: str | None = None) -> list[str]:
        """The names right under an entity, or under the root: `tree.children("fruit")`."""
        return [self.names[row] for row in self._children[self.row(entity) if entity else ROOT]]

    def subtree(self, entity: str | None = None, depth: int | None = None) -> "Hierarchy":
        """An entity and all under it, or only `depth` levels: `tree.subtree("fruit", 2)`.

        Without an entity, the levels count from the root.
        """
        if depth is not None and depth < (0 if entity else 1):
            raise InputError(f"depth is {depth}, and must be at least 1.")
        inside, above = np.ones(len(self), bool), 0
        if entity:
            top = self.row(entity)
            inside, above = (
                shape.tops(self.parents, np.arange(len(self)) == top) == top,
                self.depth[top],
            )
        if depth is not None:
            inside &= self.depth <= above + depth
        return self.take(np.flatnonzero(inside))

    def take(self, rows: Ints) -> "Hierarchy":
        """These rows, in this order. One whose parent is left out hangs from the root."""
        new_rows = np.full(len(self) + 1, ROOT)
        new_rows[rows] = np.arange(len(rows))
        parents = new_rows[self.parents[rows]]
        taken: dict[str, Any] = {
            name: each[rows] if isinstance(each, np.ndarray) else [each[row] for row in rows]
            for name in _BY_ROW
            if (each := getattr(self, name)) is not None
        }
        for name in ("distance", "score"):
            taken[name] = np.where(
                (parents == ROOT) & (self.parents[rows] != ROOT), np.nan, taken[name]
            )
        keys = set(taken["keys"])
        taken["also_under"] = [tuple(filter(keys.__contains__, ups)) for ups in taken["also_under"]]
        return replace(
            self,
            parents=parents,
            runner_ups=self.runner_ups and self.runner_ups.renumbered(rows, parents),
            space=self.space and replace(self.space, rows=self.space.rows[rows]),
            **taken,
        )

    def cluster_tops(self, percentile: float | None, length: float | None) -> tuple[Ints, float]:
        """The row of the top of each entity's cluster, and the length that edges were cut at."""
        if percentile is not None and length is not None:
            raise InputError("Cut by --percentile or by --length, not both.")
        if not 0 <= (percentile or 0) <= 100 or not (length or 0) >= 0:
            raise InputError("The percentile goes from 0 to 100, and the length from 0 up.")
        if length is None:
            lengths = self.distance[(self.parents >= 0) & ~np.isnan(self.distance)]
            percentile = 90 if percentile is None else percentile
            length = float(np.percentile(lengths, percentile)) if len(lengths) else 0.0
        return shape.tops(self.parents, self.distance > length), length

    def cut(self, *, percentile: float | None = None, length: float | None = None) -> Rows:
        """The clusters that remain without the edges over `length`, or over a `percentile` (90).

        Each has the name (`cluster`) and `key` of its top, its `size`, and its `members` and
        `member_keys`. The largest comes first: `tree.cut(percentile=80).to_pandas()`.
        """
        tops, _ = self.cluster_tops(percentile, length)
        groups = [(top, rows) for top, rows in enumerate(group_by(tops, len(tops))) if len(rows)]
        return Rows(
            {
                "cluster": self.names[top],
                "key": self.keys[top],
                "size": len(rows),
                "members": [self.names[row] for row in rows],
                "member_keys": [self.keys[row] for row in rows],
            }
            for top, rows in sorted(groups, key=lambda group: -len(group[1]))
        )

    def to_pandas(self) -> Any:
        """A DataFrame with one row an entity, and the columns of an exported table."""
        import pandas

        return pandas.DataFrame(views.columns(self)).astype({"distance": float, "score": float})

    def to_networkx(self, *, also_under: bool = False) -> Any:
        """A DiGraph of keys, with edges from child to parent, and to further parents if asked."""
        return views.graph(self, also_under)

    def _repr_html_(self) -> str:
        return views.folding_html(self)

    def lca(self, first: Sequence[str], second: Sequence[str]) -> list[str | None]:
        """The key of each pair's lowest common ancestor, or None where that is the root."""
        if isinstance(first, str) or len(first) != len(second):
            raise InputError("lca takes two lists of entities, of one length.")
        sides = (np.array([self.row(name) for name in side], np.int64) for side in (first, second))
        return [None if row == ROOT else self.keys[row] for row in self.lca_rows(*sides)]

    def edges(self) -> list[tuple[str, str]]:
        """(child, parent) as keys, without the edges to the root."""
        ends = zip(self.keys, self.parents.tolist(), strict=True)
        return [(key, self.keys[parent]) for key, parent in ends if parent != ROOT]


def no_single_entity(wanted: str, keys: Sequence[str], names: Iterable[str] = ()) -> InputError:
    """`keys` are of the entities so named. Where there is none, near `names` are offered."""
    if keys:
        return InputError(
            f"{len(keys)} entities are named {wanted!r}. Use a key: {some(keys, 20)}."
        )
    near = near_names(str(wanted), names)
    mend = f"Did you mean {' or '.join(map(repr, near))}?" if near else "Check its spelling."
    return InputError(f"The tree has no entity {wanted!r}. {mend}")


def near_names(wanted: str, names: Iterable[str], count: int = 3) -> list[str]:
    """Names that differ only in case; or else by a typo, or by more words."""
    by_form: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        by_form.setdefault(folded(name).strip(), []).append(name)
    form = folded(wanted).strip()
    if form in by_form or not form:
        return by_form.get(form, [])[:count]
    longer = sorted((each for each in by_form if f" {form} " in f" {each} "), key=len)
    # Comparing spellings is slow, and a typo rarely changes both ends of a name.
    alike = [each for each in by_form if each[:1] == form[0] or each[-1:] == form[-1]]
    near = dict.fromkeys([*get_close_matches(form, alike, count, 0.75), *longer[:count]])
    return [by_form[each][0] for each in near][:count]

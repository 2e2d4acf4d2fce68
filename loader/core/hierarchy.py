"""A tree in memory."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core import details, shape, views
from arborvec.loader.core.arrays import ROOT, Flags, Floats, Ints, group_by
from arborvec.loader.core.concepts import table_cells
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.keys import Key, Reference
from arborvec.loader.core.languages import language_tag
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.pairs import folded
from arborvec.loader.core.terms import Terms
from arborvec.output import some
from arborvec.rows import Rows

# An entity that its source has was made by neither.
Maker = Literal["hand", "arborvec"]
# An entity's parent's key, which for the root is empty, and its own name.
Place = tuple[str, str]

# What fills a column that is left out.
_BLANKS: dict[str, Any] = {
    "distance": np.nan,
    "score": np.nan,
    "pinned": False,
    "known": False,
    "categories": False,
    "also_under": (),
    "details": None,
    "made_by": None,
}
_LEFT_OUT: Any = ()
_BY_ROW = (*_BLANKS, "clusters", "cluster_keys")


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
class Hierarchy:
    """Terms and their edges, one row an entity, in insertion order. It is never changed in place.

    `parents` holds rows, and -1 for the root. A column that is left out is filled with blanks.
    """

    terms: Terms = field(repr=False)
    parents: Ints = field(repr=False)
    settings: TreeSettings = field(default_factory=TreeSettings)
    distance: Floats = field(default=_LEFT_OUT, repr=False)
    score: Floats = field(default=_LEFT_OUT, repr=False)
    # The edge was chosen by hand; or it was imported or given as known.
    pinned: Flags = field(default=_LEFT_OUT, repr=False)
    known: Flags = field(default=_LEFT_OUT, repr=False)
    categories: Flags = field(default=_LEFT_OUT, repr=False)
    # The keys of each entity's further parents.
    also_under: list[tuple[str, ...]] = field(default=_LEFT_OUT, repr=False)
    # What else its file said of each entity, as the JSON of `details.py`.
    details: list[str | None] = field(default=_LEFT_OUT, repr=False)
    made_by: list[Maker | None] = field(default=_LEFT_OUT, repr=False)
    runner_ups: RunnerUps | None = field(default=None, repr=False)
    # The name and the key of the top of each entity's cluster, after `clusters`.
    clusters: list[str | None] | None = field(default=None, repr=False)
    cluster_keys: list[str | None] | None = field(default=None, repr=False)
    # How distances are measured, if the terms have vectors.
    geometry: Geometry | None = field(default=None, repr=False)
    # The share of a sample that has its exact parent, after an approximate search.
    agreement: float | None = None
    # How to find the model that guided it, and how to tell that it is the same.
    guide: str | None = field(default=None, repr=False)
    guide_identity: str | None = field(default=None, repr=False)
    # What a thesaurus said of other things than these entities, such as its collections. JSON.
    vocabulary: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for name, blank in _BLANKS.items():
            if not len(getattr(self, name)):
                is_array = isinstance(blank, bool | float)
                blanks = np.full(len(self), blank) if is_array else [blank] * len(self)
                object.__setattr__(self, name, blanks)

    def __len__(self) -> int:
        return len(self.terms)

    def with_terms(self, **columns: Any) -> "Hierarchy":
        """The same edges, between terms that have these fields changed."""
        return replace(self, terms=replace(self.terms, **columns))

    def with_own_columns(self, columns: Mapping[str, Sequence[str]]) -> "Hierarchy":
        """The tree with the other columns of its table, each a text a row, by heading."""
        if not columns:
            return self
        headings = views.own_headings(columns)
        cells = (
            dict(zip(headings, row, strict=True)) for row in zip(*columns.values(), strict=True)
        )
        return replace(self, details=list(map(details.with_columns, self.details, cells)))

    @cached_property
    def own_cells(self) -> list[dict[str, str]]:
        """Each entity's labels in other languages and cells in its table's other columns."""
        tag = language_tag(self.settings.lang)
        return [table_cells(*each, tag) for each in zip(self.details, self.names, strict=True)]

    @property
    def keys(self) -> list[str]:
        return self.terms.keys

    @property
    def names(self) -> list[str]:
        return self.terms.names

    @cached_property
    def power(self) -> Floats:
        return np.zeros(len(self)) if self.terms.counts is None else self.terms.counts

    @cached_property
    def definitions(self) -> list[str | None]:
        return self.terms.definitions or [None] * len(self)

    @cached_property
    def aliases(self) -> list[tuple[str, ...]]:
        return self.terms.aliases or [()] * len(self)

    @cached_property
    def merged_keys(self) -> list[tuple[str, ...]]:
        return self.terms.merged_keys or [()] * len(self)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each entity's row, by key."""
        return dict(zip(self.keys, range(len(self)), strict=True))

    @cached_property
    def parent_keys(self) -> list[str]:
        """Each entity's parent's key. The root's is empty."""
        return list(map([*self.keys, ""].__getitem__, self.parents.tolist()))

    def above(self, key: str) -> tuple[str, ...]:
        """The keys of an entity's parent, and then of its further parents."""
        return self.parent_keys[row := self.rows[key]], *self.also_under[row]

    def places(self) -> dict[str, Place]:
        """Each entity's parent's key and its own name, by key."""
        return dict(zip(self.keys, zip(self.parent_keys, self.names, strict=True), strict=True))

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
    def _rows_by_text(self) -> dict[str, list[int]]:
        by_name: dict[str, list[int]] = {}
        for row, name in enumerate(self.names):
            by_name.setdefault(name, []).append(row)
        by_alias: dict[str, list[int]] = {}
        for row, (aliases, keys) in enumerate(zip(self.aliases, self.merged_keys, strict=True)):
            for alias in {*aliases, *keys}:
                by_alias.setdefault(alias, []).append(row)
        by_key = {
            key: [row]
            for key, row in self.rows.items()
            if key not in by_name or self.names[row] == key
        }
        return by_alias | by_name | by_key

    def row(self, entity: Reference) -> int:
        """The row of the entity with this name, or else this key, or else this alias."""
        if isinstance(entity, Key):
            if entity.text not in self.rows:
                raise no_single_entity(entity.text, [])
            return self.rows[entity.text]
        rows = self._rows_by_text.get(entity, [])
        if len(rows) != 1:
            raise no_single_entity(entity, [self.keys[row] for row in rows], self.names)
        return rows[0]

    def ancestors(self, entity: Reference) -> list[str]:
        """The names from the entity's parent up to the root, which is left out."""
        names, row = [], self.parents[self.row(entity)]
        while row != ROOT:
            names.append(self.names[row])
            row = self.parents[row]
        return names

    @cached_property
    def _children(self) -> list[Ints]:
        return shape.children(self.parents)

    def children(self, entity: Reference | None = None) -> list[str]:
        """The names right under an entity, or under the root: `tree.children("fruit")`."""
        return [self.names[row] for row in self._children[self.row(entity) if entity else ROOT]]

    def subtree(self, entity: Reference | None = None, depth: int | None = None) -> "Hierarchy":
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
        terms = self.terms.take(rows)
        keys = set(terms.keys)
        taken["also_under"] = [tuple(filter(keys.__contains__, ups)) for ups in taken["also_under"]]
        return replace(
            self,
            parents=parents,
            runner_ups=self.runner_ups and self.runner_ups.renumbered(rows, parents),
            terms=terms,
            **taken,
        )

    def part(self, kept: Ints) -> "Hierarchy":
        """The ascending `kept` rows. One whose parent is left out goes up to the next kept."""
        # The nearest kept entity at or above each, or else the top of its branch.
        nearest = np.append(shape.tops(self.parents, np.isin(np.arange(len(self)), kept)), ROOT)
        return replace(self, parents=nearest[self.parents], runner_ups=None).take(kept)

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

        columns = views.columns(self) | views.own_columns(self)
        return pandas.DataFrame(columns).astype({"distance": float, "score": float})

    def to_networkx(self, *, also_under: bool = False) -> Any:
        """A DiGraph of keys, with edges from child to parent, and to further parents if asked."""
        return views.graph(self, also_under)

    def _repr_html_(self) -> str:
        return views.folding_html(self)

    def lca(self, first: Sequence[Reference], second: Sequence[Reference]) -> list[str | None]:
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

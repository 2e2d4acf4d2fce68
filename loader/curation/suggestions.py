"""Proposals for newcomers, spelt out for a person: as rows, and as a sheet to edit."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from arborvec.cypher.database import Database
from arborvec.loader.core import views
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.recipe import Reading
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import newcomers
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.placement.placer import Proposal
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.node_reader import read_nodes
from arborvec.loader.store.records import TreeRecord
from arborvec.output import log, some
from arborvec.rows import Rows


class Parent(NamedTuple):
    name: str | None
    path: str


@dataclass(frozen=True)
class Suggestions:
    newcomers: Terms
    proposals: list[Proposal]
    # By key. The root's is empty.
    parents: Mapping[str, Parent]
    # For each parent of each proposal. The paper's rule and guides give none.
    reasons: list[list[str]] | None = None

    @classmethod
    def in_taxonomy(cls, tree: Hierarchy, found: Terms, top: int) -> "Suggestions":
        present = set(tree.keys).union(*tree.merged_keys)
        _warn_of_skipped([key for key in found.keys if key in present])
        new = found.take([row for row, key in enumerate(found.keys) if key not in present])
        placer = LearntPlacer(tree)
        return cls._explained(placer, new, placer.propose(new, top))

    @classmethod
    def in_stored_tree(cls, draft: Draft, source: Any, reading: Reading, top: int) -> "Suggestions":
        found = newcomers.read_batch(draft.db, draft.record, source, reading)
        new, skipped = newcomers.only_new(draft, found)
        _warn_of_skipped(skipped)
        if not new:
            return cls(new, [], {})
        placer = newcomers.stored_placer(draft)
        proposals = placer.propose(newcomers.with_power(draft, new), top, draft.decisions(new.keys))
        if isinstance(placer, LearntPlacer):
            return cls._explained(placer, new, proposals)
        keys = {key for each in proposals for key in each.parents}
        return cls(new, proposals, _stored_parents(draft.db, draft.record, keys))

    @classmethod
    def _explained(cls, placer: LearntPlacer, new: Terms, found: list[Proposal]) -> "Suggestions":
        tree = placer.tree
        parents = dict(zip(tree.keys, map(Parent, tree.names, views.paths(tree)), strict=True))
        reasons = placer.reasons(new, [each.parents for each in found]) if found else []
        return cls(new, found, parents, reasons)

    def _parent(self, key: str | None) -> Parent:
        return self.parents[key] if key else Parent(None, "")

    def rows(self) -> Rows:
        """One row a suggested parent."""
        return Rows(
            {
                "name": self.newcomers.names[row],
                "rank": place + 1,
                "parent": self._parent(key).name,
                "parent_key": key,
                "score": each.scores[place],
                "distance": each.distances[place],
                "key": self.newcomers.keys[row],
                "path": self._parent(key).path,
                "reason": self.reasons[row][place] or each.reason if self.reasons else None,
                "duplicate": self._parent(each.duplicate).path or None,
                "duplicate_key": each.duplicate,
            }
            for row, each in enumerate(self.proposals)
            for place, key in enumerate(each.parents)
        )

    def sheet(self, top: int) -> dict[str, list[Any]]:
        """One row a newcomer, with all that `add` needs of it.

        The runners-up are whole paths, which can be pasted over `parent` whatever names repeat.
        """
        new, found = self.newcomers, self.proposals

        def scores(place: int) -> list[float | None]:
            values = ((each.scores[place:] or [None])[0] for each in found)
            return [None if value is None else round(value, 3) for value in values]

        def paths(place: int) -> list[str | None]:
            keys = ((each.parents[place:] or [""])[0] for each in found)
            return [self._parent(key).path or None for key in keys]

        columns: dict[str, list[Any]] = {
            "name": new.names,
            "parent": [self._parent(each.parents[0]).name for each in found],
            "score": scores(0),
            "parent_path": paths(0),
            "reason": [each.reason for each in found],
            "duplicate": [self._parent(each.duplicate).path or None for each in found],
        }
        for place in range(1, top):
            columns |= {f"parent_{place + 1}": paths(place), f"score_{place + 1}": scores(place)}
        columns["parent_key"] = [each.parents[0] or None for each in found]
        carried = {"key": new.ids, "definition": new.definitions, "aliases": new.aliases}
        columns |= {name: list(cells) for name, cells in carried.items() if cells and any(cells)}
        if not new.encoder:
            columns["vector"] = [json.dumps([float(str(x)) for x in row]) for row in new.vectors]
        return columns


def _warn_of_skipped(keys: list[str]) -> None:
    if keys:
        log.warning("Skipped %d entities that the tree has: %s.", len(keys), some(keys))


def _stored_parents(db: Database, tree: TreeRecord, keys: Iterable[str]) -> dict[str, Parent]:
    """These entities' names and paths. Only their ancestors are read, as the tree may be large."""
    asked = set(keys) - {""}
    nodes = read_nodes(db, tree, list(asked))
    for _ in range(views.MAX_LEVELS):
        if above := {node.parent or "" for node in nodes.values()} - nodes.keys() - {""}:
            nodes |= read_nodes(db, tree, list(above))

    def path(key: str | None) -> str:
        names: list[str] = []
        while key and len(names) < views.MAX_LEVELS:
            names.append(nodes[key].name or key)
            key = nodes[key].parent
        return PATH_MARK.join(["..."] * bool(key) + names[::-1])

    return {key: Parent(nodes[key].name, path(key)) for key in asked}

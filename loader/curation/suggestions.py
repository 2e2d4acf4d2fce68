"""An answer for every row of a catalogue, from a taxonomy in memory or from a stored tree."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arborvec.cypher.database import Database
from arborvec.loader.core import views
from arborvec.loader.core.decisions import NO_DECISIONS, Decisions
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.recipe import Nodes, Reading
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import newcomers
from arborvec.loader.curation.suggestion_sheets import Catalogue, Parent, Parents, Sheet, listed
from arborvec.loader.placement import kinds
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.placement.placer import CATEGORY, ITEM, Proposal
from arborvec.loader.readers.vectors import read_rows
from arborvec.loader.store import vectors
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.node_reader import read_nodes
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.text.encoder import default_encoder
from arborvec.output import counted, log, some
from arborvec.rows import Rows


@dataclass(frozen=True)
class Request:
    top: int
    kind: str | None
    # Whether rows are wanted, besides a sheet. They take much more memory.
    listing: bool


@dataclass(frozen=True)
class Suggestions:
    catalogue: Catalogue
    parents: Parents
    # The rows that are placed, ascending, and their proposals. These are made as they are read.
    asked: list[int]
    proposals: Iterator[Proposal]
    # By row, where the tree has those that it has already.
    filed: Mapping[int, Proposal]

    @classmethod
    def learnt(
        cls,
        placer: LearntPlacer,
        catalogue: Catalogue,
        request: Request,
        decisions: Decisions = NO_DECISIONS,
    ) -> "Suggestions":
        tree, rows = placer.tree, _usable(catalogue.terms, placer.tree.settings.metric)
        terms = kinds.with_kinds(tree, kinds.as_kind(_some_of(catalogue.terms, rows), request.kind))
        merged = {key: row for row, keys in enumerate(tree.merged_keys) for key in keys}
        nodes, filed = merged | tree.rows, {}
        for place, key in enumerate(terms.keys):
            if (node := nodes.get(key)) is not None:
                kind = CATEGORY if tree.categories[node] else ITEM
                # An item may well be called as its category is.
                if kind == ITEM or not terms.kinds or terms.kinds[place] != ITEM:
                    found = _where_it_is(tree.parent_keys[node], tree.keys[node])
                    filed[rows[place]] = replace(found, kind=kind if terms.kinds else None)
        places = [place for place, row in enumerate(rows) if row not in filed]
        newcomers.check_count(new := _some_of(terms, places))
        batches = placer.batches(new, request.top, decisions, explained=request.listing)
        return cls(
            catalogue,
            dict(zip(tree.keys, map(Parent, tree.names, views.paths(tree)), strict=True)),
            [rows[place] for place in places],
            (each for batch in batches for each in batch),
            filed,
        )

    @classmethod
    def in_stored_tree(
        cls, draft: Draft, source: Any, reading: Reading, request: Request
    ) -> "Suggestions":
        catalogue = read_for(draft, source, reading)
        terms, placer = catalogue.terms, newcomers.stored_placer(draft)
        if isinstance(placer, LearntPlacer):
            return cls.learnt(placer, catalogue, request, draft.decisions())
        rows = _usable(terms, draft.record.metric)
        _, present = newcomers.only_new(draft, _some_of(terms, rows))
        nodes = {key: key for key in present} | draft.merged_among(present)
        draft.load(nodes.values())
        filed = {
            row: _where_it_is(draft[node].parent or "", node)
            for row in rows
            if (node := nodes.get(terms.keys[row]))
        }
        newcomers.check_count(new := terms.take(asked := [row for row in rows if row not in filed]))
        proposals = []
        if new and not draft.record.guide:
            log.info(
                "%r is a plain tree, so these scores are no probabilities. To file newcomers "
                "under named categories, load it with --categories.",
                draft.record.name,
            )
        if new:
            new = newcomers.with_power(draft, new)
            proposals = placer.propose(new, request.top, draft.decisions(new.keys))
        keys = [key for each in (*proposals, *filed.values()) for key in each.parents]
        parents = _stored_parents(draft.db, draft.record, [*keys, *nodes.values()])
        return cls(catalogue, parents, asked, iter(proposals), filed)

    def spelt_out(self, request: Request, sheet: Sheet | None) -> Rows:
        """One row a suggested parent, if they are wanted. `sheet` gets every row's answer."""
        terms, rows, asked = self.catalogue.terms, Rows(), set(self.asked)
        keys, seen, skipped = terms.keys, set(), []
        for row in range(len(terms)):
            found = next(self.proposals) if row in asked else self.filed.get(row)
            if sheet:
                sheet.append(found)
            if not found or not request.listing:
                continue
            if found.kind == ITEM or (row in asked and keys[row] not in seen):
                rows += listed(terms.names[row], keys[row], found, self.parents)
            elif row not in asked:
                skipped.append(keys[row])
            seen.add(keys[row])
        # This lets the placer finish its progress bar.
        next(self.proposals, None)
        if skipped and not sheet:
            log.warning(
                "Skipped %s that the tree has: %s.", counted(len(skipped), "entity"), some(skipped)
            )
        return rows


def _where_it_is(parent: str, key: str) -> Proposal:
    return Proposal([parent], [1.0], "the tree has it there already", key, [None])


def _some_of(terms: Terms, rows: list[int]) -> Terms:
    return terms if len(rows) == len(terms) else terms.take(rows)


def _usable(terms: Terms, metric: str) -> list[int]:
    """The rows that can be placed. A zero vector has no cosine distance."""
    usable = np.array([bool(name.strip()) for name in terms.names])
    if terms.vectors.shape[1] and metric == "cosine":
        usable &= terms.vectors.any(axis=1)
    if not usable.all():
        numbers = some([str(row + 1) for row in np.flatnonzero(~usable)])
        log.warning(
            "%s no name or a zero vector, and so no answer: %s.",
            counted((~usable).sum(), "row has", "rows have"),
            numbers,
        )
    rows: list[int] = np.flatnonzero(usable).tolist()
    return rows


def read_for(draft: Draft, source: Any, reading: Reading) -> Catalogue:
    """Every row, with vectors that fit the tree, or with none if its placer will encode them."""
    record, encoder = draft.record, vectors.encoder_of(draft.record)
    if isinstance(source, Nodes):
        return Catalogue(newcomers.read_for(draft.db, record, source, reading), {})
    terms, cells = read_rows(
        source, names=reading.names, columns=reading.columns, vectors=not encoder, lang=record.lang
    )
    if encoder and newcomers.is_learnt(record):
        return Catalogue(replace(terms, vectors=terms.vectors[:, :0]), cells)
    if encoder or not terms.vectors.shape[1]:
        encoder = encoder or default_encoder(record.lang)
        terms = replace(terms, vectors=encoder.encode(terms.texts), encoder=encoder)
    return Catalogue(newcomers.fitting(record, terms), cells)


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

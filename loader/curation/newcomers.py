"""Reading newcomers for a stored tree, and choosing the placer that suits that tree."""

from dataclasses import replace
from typing import Any

import numpy as np

from arborvec.cypher.database import Database
from arborvec.errors import InputError, StateError
from arborvec.loader.build.power import given_power
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.recipe import Nodes, Reading
from arborvec.loader.core.terms import Terms, without_zero_vectors
from arborvec.loader.curation.sources import read_terms
from arborvec.loader.placement import kinds
from arborvec.loader.placement.learnt import LearntPlacer, learns
from arborvec.loader.placement.placer import CATEGORY, ITEM, MAX_NEWCOMERS, Placer
from arborvec.loader.placement.rule import GuidePlacer, RulePlacer
from arborvec.loader.store import vectors
from arborvec.loader.store.changed_vectors import text_encoder
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import with_vectors
from arborvec.output import log, some


def read_for(db: Database, tree: TreeRecord, source: Any, reading: Reading) -> Terms:
    """Terms whose vectors fit the tree's. Those that name their parent may have none (NaN)."""
    # A file's terms fall back on the default encoder by themselves, but the user's nodes do not.
    encoder = text_encoder(tree) if isinstance(source, Nodes) else vectors.encoder_of(tree)
    found = fitting(tree, read_terms(db, source, reading, encoder, tree.lang, tree.name))
    return without_zero_vectors(found) if tree.metric == "cosine" else found


def fitting(tree: TreeRecord, found: Terms) -> Terms:
    """The terms, unless their vectors are not of the tree's space."""
    encoder = vectors.encoder_of(tree)
    if not tree.width and not found.encoder:
        raise StateError(
            f"The tree {tree.name!r} was imported without vectors, so these fit nothing in it. "
            "Give only the terms, or load your vectors with the taxonomy as --known."
        )
    if tree.width and found.encoder and not encoder:
        if not all(found.parents or found.parent_keys or [""]):
            raise InputError(
                f"The tree {tree.name!r} was built from vectors of your own, and these terms have "
                "none. Add their vectors, or a `parent` column."
            )
        nothing = np.full((len(found), tree.width), np.nan, np.float32)
        found = replace(found, vectors=nothing, encoder=None)
    if tree.width not in (0, found.vectors.shape[1]):
        raise InputError(
            f"These vectors are {found.vectors.shape[1]} wide, and the tree's are {tree.width}. "
            "Use the embeddings that the tree was built from."
        )
    return found


def check_count(new: Terms) -> None:
    if len(new) - (new.kinds or []).count(ITEM) > MAX_NEWCOMERS:
        raise InputError(
            f"At most {MAX_NEWCOMERS:,} newcomers go in at a time, unless they are items to file "
            "under categories. Split the file, or use `update`."
        )


def shown_as_categories(draft: Draft, tree: Hierarchy) -> list[str]:
    """The keys of the items that the tree shows to be categories, unless a person has said not."""
    draft.load(keys := [tree.keys[row] for row in kinds.shown_as_categories(tree)])
    return [key for key in keys if draft.decision(key).is_category is None]


def with_categories(tree: Hierarchy, keys: list[str]) -> Hierarchy:
    categories = tree.categories.copy()
    categories[[tree.rows[key] for key in keys]] = True
    return replace(tree, categories=categories) if keys else tree


def kind_of(draft: Draft, key: str) -> str:
    """That of an entity, or of a waiting newcomer."""
    said = draft.decision(key).is_category
    return CATEGORY if (draft[key].label == "Category" if said is None else said) else ITEM


def only_new(draft: Draft, found: Terms) -> tuple[Terms, list[str]]:
    """The terms that are new, and the keys for which the tree has an entity already."""
    asked = draft.db.read("tree/by_keys", tree=draft.record.name, keys=found.keys)
    present = {row["key"] for row in asked}
    present.update(key for key, into in draft.merged_among(found.keys).items() if draft.has(into))
    new = [row for row, key in enumerate(found.keys) if key not in present]
    return found.take(new), sorted(present)


def with_power(draft: Draft, new: Terms) -> Terms:
    """The terms with their power as counts: their own only if the tree's came from counts too."""
    if new.counts is not None and draft.record.power == "given":
        return replace(new, counts=given_power(new))
    return replace(new, counts=np.full(len(new), draft.lowest_power()))


def warn_of_unused(draft: Draft, found: Terms, skipped: list[str]) -> None:
    """Say what of a file of newcomers has no effect."""
    if found.counts is not None and draft.record.power != "given":
        log.warning(
            "The tree's power is %s, not counts, so the newcomers take its lowest power and "
            "their counts are not used.",
            draft.record.power or "imported",
        )
    if found.parents and skipped:
        wanted = dict(zip(found.keys, found.parents, strict=True))
        draft.load(named := [key for key in skipped if wanted[key]])
        draft.load((parents := {key: draft[key].parent or "" for key in named}).values())
        if elsewhere := [
            key
            for key, parent in parents.items()
            if wanted[key].rpartition(PATH_MARK)[2] not in (parent, draft[parent].name)
        ]:
            log.warning(
                "%d entities are in the tree already, under another parent, and stay there: %s. "
                "`move` or `import tree` moves them.",
                *(len(elsewhere), some(elsewhere)),
            )


def is_learnt(tree: TreeRecord) -> bool:
    """Whether newcomers are placed by what the tree's own edges teach."""
    return not tree.guide and learns(tree.entities, tree.decided, tree.categories)


def placer_for(record: TreeRecord, tree: Hierarchy, *, in_turn: bool = False) -> Placer:
    """The placer of a stored tree, or of a part of it. `tree` has its vectors.

    `in_turn` lets a newcomer be a later one's parent, where the placer allows that.
    """
    if is_learnt(record):
        return LearntPlacer(tree)
    assert tree.geometry
    rule = tree.terms.embedded(), tree.geometry, tree.settings, in_turn
    return (
        GuidePlacer(*rule, record.guide, record.guide_identity)
        if record.guide
        else RulePlacer(*rule)
    )


def needs_edges(tree: TreeRecord) -> bool:
    """Whether placing takes more of a tree than its stored vectors."""
    return bool(is_learnt(tree) or tree.guide or tree.unembedded or not tree.width)


def stored_placer(draft: Draft, *, in_turn: bool = False) -> Placer:
    """The placer of the whole stored tree, of which it reads no more than it needs."""
    db, record = draft.db, draft.stored_record
    if needs_edges(record):
        tree = with_vectors(db, record, draft.stored_tree())
        tree = with_categories(tree, shown_as_categories(draft, tree))
        return placer_for(record, tree, in_turn=in_turn)
    draft.remember(stored := vectors.read_vectors(db, record))
    return RulePlacer(stored, vectors.geometry_of(record), record.settings, in_turn)

"""Reading newcomers for a stored tree, and proposing parents in the way that suits that tree."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from arborvec.cypher.database import Database
from arborvec.errors import InputError, StateError
from arborvec.loader.build import tree_vectors
from arborvec.loader.build.power import given_power
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.recipe import Nodes, Reading
from arborvec.loader.core.terms import Terms, without_zero_vectors
from arborvec.loader.curation.sources import Entities, read_entities
from arborvec.loader.placement.learnt import Placer, learns
from arborvec.loader.placement.rule import Proposal, joined, place
from arborvec.loader.store import vectors
from arborvec.loader.store.nodes import read_nodes
from arborvec.loader.store.records import Record
from arborvec.loader.store.tree_reader import read_rejected, read_tree
from arborvec.output import log, some

# Each newcomer is compared with every entity.
MAX_ADDED = 50_000


def read_for(db: Database, tree: Record, source: Any, reading: Reading) -> Entities:
    """Entities whose vectors fit the tree's. Those that name their parent may have none (NaN)."""
    encoder = vectors.encoder_of(tree)
    entities = read_entities(db, source, reading, encoder, tree["lang"], tree.name)
    found = entities.embeddings
    if not tree["width"] and not found.encoder:
        raise StateError(
            f"The tree {tree.name!r} was imported without vectors, so these fit nothing in it. "
            "Give only the terms, or load your vectors with the taxonomy as --known."
        )
    if tree["width"] and found.encoder and not encoder:
        if not all(found.parents or found.parent_keys or [""]):
            raise InputError(
                f"The tree {tree.name!r} was built from vectors of your own, and these terms have "
                "none. Add their vectors, or a `parent` column."
            )
        nothing = np.full((len(found), tree["width"]), np.nan, np.float32)
        found = replace(found, vectors=nothing, encoder=None)
    if tree["width"] not in (0, found.vectors.shape[1]):
        raise InputError(
            f"These vectors are {found.vectors.shape[1]} wide, and the tree's are {tree['width']}. "
            "Use the embeddings that the tree was built from."
        )
    return replace(
        entities, embeddings=without_zero_vectors(found) if tree["metric"] == "cosine" else found
    )


def read_newcomers(
    db: Database, tree: Record, source: Any, reading: Reading
) -> tuple[Terms, list[str]]:
    """The entities that are new, and the keys that the tree already has."""
    return only_new(db, tree, read_batch(db, tree, source, reading).embeddings)


def read_batch(db: Database, tree: Record, source: Any, reading: Reading) -> Entities:
    # A label also has all the nodes that the tree was built from.
    limit = None if isinstance(source, Nodes) else MAX_ADDED + 1
    entities = read_for(db, tree, source, replace(reading, limit=limit))
    if len(entities.embeddings) == limit:
        raise InputError(
            f"At most {MAX_ADDED:,} entities go in at a time. Split the file, or use `update`."
        )
    return entities


def only_new(db: Database, tree: Record, found: Terms) -> tuple[Terms, list[str]]:
    present = {row["key"] for row in db.read("tree/by_keys", tree=tree.name, keys=found.keys)}
    if tree["aliased"]:
        asked = dict.fromkeys(found.keys, True)
        present |= {
            row["alias"]
            for row in db.read("tree/find_alias", tree=tree.name, names=asked)
            if row["merged"]
        }
    new = [row for row, key in enumerate(found.keys) if key not in present]
    return found.take(new), sorted(present)


def with_power(tree: Record, new: Terms, lowest: float) -> Terms:
    """Counts are comparable with the tree's power only if that came from counts too."""
    if new.counts is not None and tree["power"] == "given":
        return replace(new, counts=given_power(new))
    return replace(new, counts=np.full(len(new), lowest))


def warn_of_unused(db: Database, tree: Record, found: Terms, skipped: list[str]) -> None:
    """Say what of a file of newcomers has no effect."""
    if found.counts is not None and tree["power"] != "given":
        log.warning(
            "The tree's power is %s, not counts, so the newcomers take its lowest power and "
            "their counts are not used.",
            tree["power"] or "imported",
        )
    if found.parents and skipped:
        wanted = dict(zip(found.keys, found.parents, strict=True))
        nodes = read_nodes(db, tree, [key for key in skipped if wanted[key]])
        parents = read_nodes(db, tree, list({node.parent or "" for node in nodes.values()}))
        if elsewhere := [
            key
            for key, node in nodes.items()
            if wanted[key].rpartition(PATH_MARK)[2]
            not in (node.parent, parents[node.parent or ""].name)
        ]:
            log.warning(
                "%d entities are in the tree already, under another parent, and stay there: %s. "
                "`move` or `import tree` moves them.",
                len(elsewhere),
                some(elsewhere),
            )


def is_learnt(tree: Record) -> bool:
    """Whether newcomers are placed by what the tree's own edges teach."""
    if tree["guide"]:
        return False
    # Format 1 counted neither, and its trees without vectors were imported.
    decided = tree["decided"] or (0 if tree["width"] else tree["entities"])
    return learns(tree["entities"], decided, tree["categories"] or 0)


def read_candidates(db: Database, tree: Record) -> Hierarchy | Terms:
    """What `propose` needs of the tree. For the paper's rule, that is only the vectors."""
    if is_learnt(tree) or tree["guide"] or tree["unembedded"] or not tree["width"]:
        return read_tree(db, tree, with_space=True)
    return vectors.read_vectors(db, tree)


def propose(
    db: Database,
    tree: Record,
    new: Terms,
    top: int,
    *,
    alone: bool = True,
    candidates: Hierarchy | Terms | Placer | None = None,
    rejected: Mapping[str, Collection[str]] | None = None,
) -> list[Proposal]:
    """The `top` parents of each newcomer. Unless `alone`, an earlier one may be among them."""
    candidates = read_candidates(db, tree) if candidates is None else candidates
    rejected = read_rejected(db, tree) if rejected is None else rejected
    placement = None
    if isinstance(candidates, Hierarchy):
        placement = candidates.space and candidates.space.placement
        candidates = (
            Placer(candidates) if is_learnt(tree) else tree_vectors.embeddings_of(candidates)
        )
    if isinstance(candidates, Placer):
        return candidates.propose(new, top, rejected)
    assert candidates.counts is not None
    everyone, guide = joined(candidates, with_power(tree, new, candidates.counts.min())), None
    if tree["guide"]:
        from arborvec.loader.models.guides import open_guide

        guide = open_guide(
            tree["guide"], everyone, tree["lang"], identity=tree["guide_identity"]
        ).rank
    spare = max(len(rejected.get(key, ())) for key in new.keys)
    placement, p = placement or vectors.placement_of(tree), tree["p"]
    found = place(everyone, len(candidates), placement, p, top + spare, alone=alone, guide=guide)
    return [
        _allowed(each, rejected.get(key, ()), top)
        for key, each in zip(new.keys, found, strict=True)
    ]


def _allowed(proposal: Proposal, rejected: Collection[str], top: int) -> Proposal:
    places = [at for at, parent in enumerate(proposal.parents) if parent not in rejected][:top]
    if not places:
        return Proposal([""], [None], distances=[None])
    parents, scores, distances = proposal.parents, proposal.scores, proposal.distances
    return Proposal(
        [parents[at] for at in places],
        [scores[at] for at in places],
        distances=[distances[at] for at in places],
    )

"""Filing newcomers in a stored tree, or leaving them to wait."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.hierarchy import Hierarchy, Maker
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import edits, newcomers
from arborvec.loader.curation.join import join
from arborvec.loader.placement import kinds
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.placement.placer import CATEGORY, ITEM, Placer, Proposal
from arborvec.loader.store import vectors
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.lookup import find_entity
from arborvec.loader.store.nodes import Edge, Link, Node
from arborvec.loader.store.tree_reader import with_vectors
from arborvec.output import log, some

SUGGESTIONS = 5


def add_by_hand(
    draft: Draft, found: Terms, confidence: float | None, placer: Placer | None
) -> tuple[Terms, int]:
    """File the terms that the tree lacks, removed ones too. Gives those, and how many wait."""
    new, _ = newcomers.only_new(draft, found)
    in_turn, needs_placer = confidence is None, not all(new.parents or new.parent_keys or [""])
    if new and needs_placer:
        placer = _placer(draft, placer, in_turn)
    if new and draft.record.categories and newcomers.is_learnt(draft.record):
        tree = placer.tree if isinstance(placer, LearntPlacer) else draft.stored_tree()
        found = kinds.with_kinds(tree, found)
    new, skipped = newcomers.only_new(draft, found := _apart_from_categories(draft, found))
    newcomers.check_count(new)
    newcomers.warn_of_unused(draft, found, skipped)
    if not new:
        return new, 0
    draft.load(new.keys)
    for key in new.keys:
        edits.readmit(draft, key)
    if confidence is not None and not (draft.record.guide or newcomers.is_learnt(draft.record)):
        log.warning(
            "This tree has too few decided edges to learn from, so its scores are not "
            "probabilities."
        )
    given = given_parents(draft, new)
    for key, parent in given.items():
        edits.pin(draft, key, parent)
    if placer is None and len(given) < len(new):
        placer = _placer(draft, None, in_turn)
    edges = {key: Edge(parent) for key, parent in given.items()}
    file_newcomers(draft, new, "hand", edges, placer, confidence)
    for key, parent in given.items():
        if not draft.has(parent):
            raise InputError(
                f"{key!r} is to go under {draft[parent].name!r}, which is left waiting. Give that "
                "a parent too."
            )
    return new, sum(not draft.has(key) for key in new.keys)


def _placer(draft: Draft, kept: Placer | None, in_turn: bool) -> Placer:
    """The caller's placer, or the tree's. Items that are really categories become those."""
    if isinstance(kept, LearntPlacer):
        tree = kept.tree
    elif kept or not newcomers.needs_edges(draft.record):
        return kept or newcomers.stored_placer(draft, in_turn=in_turn)
    else:
        tree = embedded_tree(draft)
    if mended := newcomers.shown_as_categories(draft, tree):
        for key in mended:
            edits.set_kind(draft, key, CATEGORY)
        names = some([draft[key].name or key for key in mended])
        log.info("%d earlier newcomers are categories from now on: %s.", len(mended), names)
    elif kept:
        return kept
    tree = newcomers.with_categories(tree, mended)
    return newcomers.placer_for(draft.record, tree, in_turn=in_turn)


def _apart_from_categories(draft: Draft, found: Terms) -> Terms:
    """The terms, with another key for each item whose own is a category's."""
    if not found.kinds or ITEM not in found.kinds or not draft.record.categories:
        return found
    tree = draft.stored_tree()
    if found.nodes or "arborvec" in tree.made_by:
        # Among computed categories, a term of the list may have become one.
        return found
    taken = {tree.keys[row] for row in np.flatnonzero(tree.categories)}
    keys = [
        f"{key} [{ITEM}]" if kind == ITEM and key in taken else key
        for key, kind in zip(found.keys, found.kinds, strict=True)
    ]
    return found if keys == found.keys else replace(found, ids=keys)


def file_newcomers(
    draft: Draft,
    new: Terms,
    made_by: Maker | None,
    edges: Mapping[str, Edge],
    placer: Placer | None,
    confidence: float | None = None,
) -> None:
    """Put in each newcomer with its edge, or else the placer's. An unsure one is left waiting."""
    draft.load(new.keys)
    new = newcomers.with_power(draft, new)
    assert new.counts is not None
    new = new.take(np.argsort(-new.counts, kind="stable"))
    asked = new.take([row for row, key in enumerate(new.keys) if key not in edges])
    proposals: dict[str, Proposal] = {}
    if placer and asked:
        top = max(SUGGESTIONS * (confidence is not None), draft.record.parents)
        found = placer.propose(asked, top, draft.decisions(asked.keys))
        proposals = dict(zip(asked.keys, found, strict=True))
    branches = _branches(draft) if made_by == "hand" and new.kinds else set()
    for row, key in enumerate(new.keys):
        node, proposal = _node(draft[key], new, row, made_by), proposals.get(key)
        waits = bool(proposal and confidence is not None and not _is_sure(proposal, confidence))
        if made_by == "hand" and new.kinds and (kind := new.kinds[row]):
            parent = proposal.parents[0] if proposal else edges.get(key, Edge("")).parent
            said = draft.decision(key).is_category
            # An item under a category that has no subcategories needs no note of its kind.
            if kind == CATEGORY or waits or parent in branches or said is not None:
                edits.set_kind(draft, key, kind)
        if proposal and waits:
            draft.put(key, _waiting(node, proposal, new.vectors[row].astype("<f4").tobytes()))
            continue
        if proposal:
            runner_ups = tuple(_runner_ups(proposal, draft.record.parents))
            node = node._replace(edge=_best_edge(proposal), links=runner_ups)
        draft.put(key, node._replace(edge=edges.get(key, node.edge)))
        if draft.record.width and not np.isnan(new.vectors[row, 0]):
            draft.embed([key], new.vectors[row : row + 1])
    join(draft, strict=True)
    _warn_of_duplicates(draft, {key: each for key, each in proposals.items() if draft.has(key)})


def _branches(draft: Draft) -> set[str]:
    """The keys of the nodes that have a category right under them."""
    if not draft.record.categories:
        return set()
    tree = draft.stored_tree()
    return {tree.parent_keys[row] for row in np.flatnonzero(tree.categories)}


def _warn_of_duplicates(draft: Draft, filed: Mapping[str, Proposal]) -> None:
    apart = draft.record.apart
    twins = {
        key: each.duplicate
        for key, each in filed.items()
        if each.duplicate and frozenset((key, each.duplicate)) not in apart
    }
    draft.load(twins.values())
    if twins:
        log.warning(
            "%d were filed, but look like nodes that the tree has. If one is, `merge` it: %s.",
            len(twins),
            some([f"{draft[key].name} = {draft[twin].name}" for key, twin in twins.items()], 10),
        )


def _node(earlier: Node, new: Terms, row: int, made_by: Maker | None) -> Node:
    """A newcomer as an entity with no edge yet. It keeps what it had while it waited before."""
    assert new.counts is not None
    source = new.nodes.get(new.keys[row])
    return Node(
        "Entity",
        sources=(source,) if source else (),
        name=new.names[row],
        power=float(new.counts[row]),
        definition=(new.definitions[row] if new.definitions else None) or earlier.definition,
        aliases=new.aliases[row] if new.aliases else earlier.aliases,
        merged_keys=earlier.merged_keys,
        made_by=made_by,
        vector=earlier.vector,
    )


def _waiting(node: Node, proposal: Proposal, vector: bytes) -> Node:
    return node._replace(
        label="Newcomer",
        links=tuple(suggested(proposal)),
        sources=(),
        vector=vector,
        reason=proposal.reason,
        duplicate_of=proposal.duplicate,
    )


def suggested(proposal: Proposal) -> list[Link]:
    ranked = enumerate(zip(proposal.parents, proposal.scores, strict=True), 1)
    return [Link("SUGGESTED_PARENT", parent, rank, None, score) for rank, (parent, score) in ranked]


def _best_edge(proposal: Proposal) -> Edge:
    return Edge(proposal.parents[0], next(iter(proposal.distances), None), proposal.scores[0])


def _runner_ups(proposal: Proposal, parents: int) -> list[Link]:
    rows = list(zip_longest(proposal.parents, proposal.distances, proposal.scores))
    return [
        Link("RUNNER_UP", key, rank, distance, score)
        for rank, (key, distance, score) in enumerate(rows[1:parents], 2)
        if key
    ]


def _is_sure(proposal: Proposal, confidence: float) -> bool:
    """Whether to file it. A confidence of 1 asks to review everyone, and a score can round to 1."""
    return confidence < 1 and (proposal.scores[0] or 0) >= confidence


def given_parents(draft: Draft, new: Terms) -> dict[str, str]:
    """The parent's key for each row that names one, in the tree or among the newcomers."""
    cells = list(
        zip(new.parents or [""] * len(new), new.parent_keys or [""] * len(new), strict=True)
    )
    among = dict(zip(new.names, new.keys, strict=True)) | {key: key for key in new.keys}
    draft.load(key for _, key in cells if key)

    def resolve(name: str, key: str) -> str:
        # Of the two, a person edits the name. The key then only tells namesakes apart.
        keyed = (
            key
            and draft[key].in_tree
            and (not name or name.rpartition(PATH_MARK)[2] in (draft[key].name, key))
        )
        if keyed or (key in among and among.get(name, key) == key):
            return key
        try:
            return str(find_entity(draft.db, draft.record, name or key)["key"])
        except InputError as error:
            if name in among:
                return among[name]
            raise InputError(f"In the parent column: {error}") from error

    wanted = {cell for cell in cells if cell[0] or (cell[1] and new.parents is None)}
    found = {cell: resolve(*cell) for cell in sorted(wanted)}
    return {key: found[cell] for key, cell in zip(new.keys, cells, strict=True) if cell in found}


def embedded_tree(draft: Draft) -> Hierarchy:
    """The stored tree with its vectors. Those that had to be made are stored with this change."""
    tree = with_vectors(draft.db, draft.record, draft.stored_tree())
    store_vectors(draft, tree)
    return tree


def store_vectors(draft: Draft, tree: Hierarchy) -> None:
    """Keep the vectors that the encoder made for entities that had none."""
    draft.remember(tree.terms)
    if not tree.terms.encoder or not draft.record.unembedded:
        return
    missing = tree.keys
    if draft.record.width:
        missing = draft.db.read("tree/unembedded", tree=draft.record.name)[0]["keys"]
    else:
        draft.record = vectors.noting_vectors(draft.record, tree)
    draft.embed(missing, tree.terms.vectors[[tree.rows[key] for key in missing]])
    for key in missing:
        if edge := draft[key].edge:
            draft.set(key, edge=edge._replace(distance=None))

"""Filing newcomers in a stored tree, or leaving them to wait."""

from collections.abc import Mapping
from itertools import zip_longest

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.hierarchy import Hierarchy, Maker
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import edits, newcomers
from arborvec.loader.curation.join import join
from arborvec.loader.placement.placer import Placer, Proposal
from arborvec.loader.store import vectors
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.lookup import find_entity
from arborvec.loader.store.nodes import Edge, Link, Node
from arborvec.loader.store.tree_reader import with_vectors
from arborvec.output import log, some

SUGGESTIONS = 5


def add_by_hand(draft: Draft, new: Terms, confidence: float | None, placer: Placer | None) -> int:
    """File terms that the tree lacks, removed ones too. Gives the number left waiting."""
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
        if newcomers.needs_edges(draft.record):
            tree = embedded_tree(draft)
            placer = newcomers.placer_for(draft.record, tree, in_turn=confidence is None)
        else:
            placer = newcomers.stored_placer(draft, in_turn=confidence is None)
    edges = {key: Edge(parent) for key, parent in given.items()}
    file_newcomers(draft, new, "hand", edges, placer, confidence)
    for key, parent in given.items():
        if not draft.has(parent):
            raise InputError(
                f"{key!r} is to go under {draft[parent].name!r}, which is left waiting. Give that "
                "a parent too."
            )
    return sum(not draft.has(key) for key in new.keys)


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
    for row, key in enumerate(new.keys):
        node, proposal = _node(draft[key], new, row, made_by), proposals.get(key)
        if proposal and confidence is not None and not _is_sure(proposal, confidence):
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

"""Finding another place for what has lost its parent, or its suggestions, to a decision."""

import numpy as np

from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import newcomers
from arborvec.loader.curation.additions import SUGGESTIONS, suggested
from arborvec.loader.placement.placer import Placer
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Edge
from arborvec.loader.store.tree_reader import with_vectors


def place_again(draft: Draft, key: str, placer: Placer | None) -> None:
    """Propose what a node needs after its latest rejection, if anything."""
    node, rejected = draft[key], draft.decision(key).rejected
    if node.parent in rejected:
        _move_away(draft, key)
    elif node.vector and set(node.targets("SUGGESTED_PARENT")) <= set(rejected):
        suggest_again(draft, [key], placer)


def suggest_again(draft: Draft, keys: list[str], placer: Placer | None) -> None:
    """Give waiting newcomers new suggestions, which follow their rejections and their kinds."""
    placer = placer or newcomers.stored_placer(draft)
    vectors = np.stack([np.frombuffer(draft[key].vector or b"", "<f4") for key in keys])
    proposals = placer.propose(_asked(draft, keys, vectors), SUGGESTIONS, draft.decisions(keys))
    for key, found in zip(keys, proposals, strict=True):
        links = draft[key].relinked("SUGGESTED_PARENT", suggested(found))
        draft.set(key, links=links, reason=found.reason, duplicate_of=found.duplicate)


def _asked(draft: Draft, keys: list[str], vectors: Floats) -> Terms:
    nodes = [draft[key] for key in keys]
    return Terms(
        [node.name or key for node, key in zip(nodes, keys, strict=True)],
        vectors,
        keys,
        np.array([node.power for node in nodes]),
        definitions=[node.definition for node in nodes],
        aliases=[node.aliases for node in nodes],
        kinds=[newcomers.kind_of(draft, key) for key in keys],
    )


def _move_away(draft: Draft, key: str) -> None:
    """Propose a further parent, or else the best one outside its own subtree.

    With neither, and no vector, `join` takes it up a level.
    """
    node, rejected = draft[key], draft.decision(key).rejected
    if further := [up for up in node.above[1:] if up not in rejected]:
        draft.set(key, edge=Edge(further[0], known=True))
    elif node.slot:
        tree = with_vectors(draft.db, draft.record, draft.stored_tree())
        rows, own = np.arange(len(tree)), np.full(len(tree), tree.rows[key])
        if len(outside := rows[tree.lca_rows(rows, own) != own]):
            placer = newcomers.placer_for(draft.record, tree.part(outside))
            asked = _asked(draft, [key], tree.terms.vectors[own[:1]])
            (found,) = placer.propose(asked, 1, draft.decisions([key]))
            draft.set(key, edge=Edge(found.parents[0], score=found.scores[0]))

"""Finding another place for what has lost its parent, or its last suggestion, to a rejection."""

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
        asked = _alone(draft, key, np.frombuffer(node.vector, "<f4")[None])
        placer = placer or newcomers.stored_placer(draft)
        (found,) = placer.propose(asked, SUGGESTIONS, draft.decisions([key]))
        links = node.relinked("SUGGESTED_PARENT", suggested(found))
        draft.set(key, links=links, reason=found.reason)


def _alone(draft: Draft, key: str, vector: Floats) -> Terms:
    node = draft[key]
    return Terms(
        [node.name or key],
        vector,
        [key],
        np.array([node.power]),
        definitions=[node.definition],
        aliases=[node.aliases],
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
            asked = _alone(draft, key, tree.terms.vectors[own[:1]])
            (found,) = placer.propose(asked, 1, draft.decisions([key]))
            draft.set(key, edge=Edge(found.parents[0], score=found.scores[0]))

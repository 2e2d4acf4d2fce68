"""Finding another place for what has lost its parent, or its last suggestion, to a rejection."""

import numpy as np

from arborvec.loader.build import tree_vectors
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import edits, newcomers
from arborvec.loader.curation.additions import SUGGESTIONS, suggested
from arborvec.loader.placement.learnt import Placer
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Edge
from arborvec.loader.store.tree_reader import read_tree


def _alone(draft: Draft, key: str, vector: bytes) -> Terms:
    node = draft[key]
    return Terms(
        [node.name or key],
        np.frombuffer(vector, "<f4")[None],
        [key],
        np.array([node.power]),
        definitions=[node.definition],
        aliases=[node.aliases],
    )


def suggest_again(draft: Draft, key: str, placer: Placer | None) -> None:
    node = draft[key]
    if node.vector and not node.targets("SUGGESTED_PARENT"):
        asked, rejected = _alone(draft, key, node.vector), {key: node.targets("REJECTED_PARENT")}
        (found,) = newcomers.propose(
            draft.db, draft.tree, asked, SUGGESTIONS, candidates=placer, rejected=rejected
        )
        draft.set(
            key, links=node.relinked("SUGGESTED_PARENT", suggested(found)), reason=found.reason
        )


def move_away(draft: Draft, key: str) -> None:
    """To the best other parent outside its own subtree; with no vector, to the nearest above."""
    rejected = draft[key].targets("REJECTED_PARENT")
    edge = Edge(next(up for up in edits.ancestors(draft, key) if up not in rejected))
    if draft[key].slot:
        tree = read_tree(draft.db, draft.tree, with_space=True)
        rows = np.arange(len(tree))
        own = np.full(len(tree), tree.keys.index(key))
        if len(outside := rows[tree.lca_rows(rows, own) != own]):
            asked = _alone(draft, key, draft.vectors_of([key]).astype("<f4").tobytes())
            rest = tree_vectors.part_of(tree, outside)
            (found,) = newcomers.propose(
                draft.db, draft.tree, asked, 1, candidates=rest, rejected={key: rejected}
            )
            edge = Edge(found.parents[0], score=found.scores[0])
    edits.attach(draft, key, edge)

"""Nodes that look misplaced: each is hidden with all below it, and placed again."""

import numpy as np

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import NOBODY, ROOT, Flags, Ints, unit
from arborvec.loader.core.keys import OTHER_KEY
from arborvec.loader.models.ranking import rank
from arborvec.loader.models.taxonomy.model import TaxonomyScorer
from arborvec.loader.models.taxonomy.projections import Projections
from arborvec.loader.placement.learnt import Misplaced
from arborvec.loader.placement.ranker import Ranker
from arborvec.loader.placement.reasons import reason

_MOST_SUSPECTS = 1_500
_HIDDEN_AT_ONCE = 1 / 8


def misplaced(ranker: Ranker, count: int) -> list[Misplaced]:
    """By the expected Wu-Palmer distance from a node's parent to where the ranker would put it."""
    tree, graph, found = ranker.tree, ranker.graph, []
    depth, other = np.append(tree.depth, 0), ranker.rows.get(OTHER_KEY, NOBODY)
    for suspects, hidden in _folds(graph.parents, _suspects(ranker.projections)):
        projections = Projections(ranker.similarity, graph.without(hidden))
        new = ranker.similarity.nodes.take(suspects)
        ranking = rank(
            TaxonomyScorer(ranker.terms, projections, new, suspects, ranker.model), suspects
        )
        guesses, scores = np.maximum(ranking.parents, ROOT), np.nan_to_num(ranking.scores)
        right = graph.is_parent(suspects, ranking.parents)
        parents = np.broadcast_to(graph.parents[suspects, None], guesses.shape)
        shared = depth[tree.lca_rows(guesses, parents)]
        far = (scores * ~right * (1 - 2 * shared / (depth[guesses] + depth[parents]))).sum(axis=1)
        # One clear alternative is worth more of a person's time than many faint ones.
        doubts = far * np.sqrt(scores[:, 0])
        # A move to "Other" would mend nothing.
        wrong = ~right[:, 0] & ~np.isin(ranking.parents[:, 0], [NOBODY, other])
        for row in np.argsort(-doubts * wrong)[: min(count, wrong.sum())].tolist():
            keys = [tree.keys[each] for each in (suspects[row], parents[row, 0], guesses[row, 0])]
            why = reason(projections, tree.names, new, row, guesses[row, 0])
            stays, moves = float(scores[row] @ right[row]), float(scores[row, 0])
            found.append((doubts[row], Misplaced(keys[0], keys[1], stays, keys[2], moves, why)))
    return [each for _, each in sorted(found, key=lambda pair: -pair[0])[:count]]


def _suspects(projections: Projections) -> Ints:
    """The nodes that are least like their parent and siblings."""
    graph, vectors = projections.graph, projections.sharpened
    rows = np.flatnonzero((graph.parents != ROOT) & graph.candidates[graph.parents])
    parents = graph.parents[rows]
    siblings = projections.child_sums[np.searchsorted(projections.inner, parents)] - vectors[rows]
    fit = np.einsum("ij,ij->i", vectors[rows], unit(siblings + vectors[parents]))
    return rows[np.argsort(fit, kind="stable")[:_MOST_SUSPECTS]]


def _folds(parents: Ints, suspects: Ints) -> list[tuple[Ints, Ints]]:
    """Groups of suspects, none below another, each with the nodes that must be hidden for it."""
    order, sizes = shape.preorder(parents), shape.subtree_sizes(parents)
    starts, room = np.argsort(order), max(1, int(_HIDDEN_AT_ONCE * len(parents)))
    groups: list[tuple[list[int], Flags]] = []
    for suspect in np.random.default_rng(0).permutation(suspects[sizes[suspects] <= room]).tolist():
        span = slice(starts[suspect], starts[suspect] + sizes[suspect])
        fitting = (
            group
            for group in groups
            if not group[1][span].any() and np.count_nonzero(group[1]) + sizes[suspect] <= room
        )
        if (group := next(fitting, None)) is None:
            groups.append(group := ([], np.zeros(len(parents), bool)))
        group[0].append(suspect)
        group[1][span] = True
    return [(np.sort(members), order[hidden]) for members, hidden in groups]

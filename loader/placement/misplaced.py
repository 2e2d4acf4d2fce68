"""Nodes that look misplaced: each is hidden with all below it, and placed again.

The ranker would put a third of a sound taxonomy's nodes elsewhere. So a doubt is shown only if
the signs against the node's present parent are those of errors that were planted on purpose.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import NOBODY, ROOT, Flags, Floats, Ints, unit
from arborvec.loader.core.keys import OTHER_KEY
from arborvec.loader.models.model import named_columns
from arborvec.loader.models.ranking import shortlists
from arborvec.loader.models.taxonomy.model import TaxonomyScorer
from arborvec.loader.models.taxonomy.projections import Projections
from arborvec.loader.placement.learnt import Misplaced
from arborvec.loader.placement.ranker import Ranker
from arborvec.loader.placement.reasons import reason

_MOST_SUSPECTS = 1_500
_HIDDEN_AT_ONCE = 1 / 8
_SMALLEST_SCORE = 1e-4
# What each sign adds to the log odds of an error. `benchmarks/misplaced.py --fit` prints these.
WEIGHTS = {
    "constant": -7.08,
    "parent's score": -0.43,
    "branch's score": -0.39,
    "any score": 4.1,
    "tree's size": -0.74,
    "has_children": 1.46,
    "letters.sibling": 1.4,
    "vote.rebuilt.ancestor": -1.43,
    "text.gap": 1.56,
}
LIKELY = 0.6
# These signs are the ranker's own features of a node and its present parent.
_FEATURES = ("has_children", "letters.sibling", "vote.rebuilt.ancestor", "text.gap")


class Doubt(NamedTuple):
    """A node for which the ranker prefers another parent. Its `signs` are in `WEIGHTS`' order."""

    found: Misplaced
    signs: Floats

    @property
    def chance(self) -> float:
        return float(expit(self.signs @ list(WEIGHTS.values())))


def misplaced(ranker: Ranker, count: int) -> list[Misplaced]:
    """Those that are likely errors, the likeliest first. All can be moved without a cycle."""
    parents, shown = dict(zip(ranker.tree.keys, ranker.tree.parent_keys, strict=True)), []
    for doubt in sorted(doubts(ranker), key=lambda doubt: -doubt.chance):
        key, above = doubt.found.key, doubt.found.suggested
        while above and above != key:
            above = parents[above]
        if not above and doubt.chance >= LIKELY:
            parents[key] = doubt.found.suggested
            shown.append(doubt.found)
    return shown[:count]


def doubts(ranker: Ranker) -> Iterator[Doubt]:
    """Every suspect that the ranker would file elsewhere."""
    tree, graph, other = ranker.tree, ranker.graph, ranker.rows.get(OTHER_KEY, NOBODY)
    for hidden_suspects, hidden in _folds(graph.parents, suspects(ranker)[:_MOST_SUSPECTS]):
        projections = Projections(ranker.similarity, graph.without(hidden))
        new = ranker.similarity.nodes.take(hidden_suspects)
        scorer = TaxonomyScorer(ranker.terms, projections, new, hidden_suspects, ranker.model)
        for places, listed in shortlists(scorer, hidden_suspects):
            rows = hidden_suspects[places]
            # The present parent is always scored, and comes first.
            own = graph.parents[rows, None]
            candidates = np.hstack([own, np.where(listed == own, NOBODY, listed)])
            scores = np.where(candidates >= 0, scorer.score(rows, candidates).direct, 0)
            stays = (scores * graph.is_parent(rows, candidates)).sum(axis=1)
            signs = _signs(ranker, scorer, rows, candidates, scores, stays)
            for at, best in enumerate(scores.argmax(axis=1).tolist()):
                parent, moves = candidates[at, best], float(scores[at, best])
                # A move to "Other" would mend nothing.
                if moves > stays[at] and parent != other:
                    key, now, better = (tree.keys[row] for row in (rows[at], own[at, 0], parent))
                    why = reason(projections, tree.names, new, places[at], parent)
                    yield Doubt(
                        Misplaced(key, now, float(stays[at]), better, moves, why), signs[at]
                    )


def _signs(
    ranker: Ranker,
    scorer: TaxonomyScorer,
    rows: Ints,
    candidates: Ints,
    scores: Floats,
    stays: Floats,
) -> Floats:
    own = np.broadcast_to(candidates[:, :1], candidates.shape)
    in_branch = ranker.tree.lca_rows(np.maximum(candidates, 0), own) == own
    columns = [
        np.ones(len(rows)),
        np.log(stays + _SMALLEST_SCORE),
        np.log((scores * in_branch).sum(axis=1) + _SMALLEST_SCORE),
        scores.sum(axis=1),
        np.full(len(rows), np.log(len(ranker.tree))),
    ]
    features = named_columns(scorer.features(rows, candidates), _FEATURES)
    return np.column_stack([*columns, features[:, 0]])


def suspects(ranker: Ranker) -> Ints:
    """The nodes that have a parent, first those that are least like it and their siblings."""
    projections = ranker.projections
    graph, vectors = projections.graph, projections.sharpened
    rows = np.flatnonzero((graph.parents != ROOT) & graph.candidates[graph.parents])
    parents = graph.parents[rows]
    siblings = projections.child_sums[np.searchsorted(projections.inner, parents)] - vectors[rows]
    fit = np.einsum("ij,ij->i", vectors[rows], unit(siblings + vectors[parents]))
    return rows[np.argsort(fit, kind="stable")]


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

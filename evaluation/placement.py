"""How well newcomers are placed in a taxonomy: some of its leaves are hidden, and placed again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core import views
from arborvec.loader.core.arrays import NOBODY, ROOT, Flags, Floats, Ints, smallest, spans, unit
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.models.taxonomy.graph import Graph
from arborvec.loader.models.taxonomy.nodes import examples_of, graph_of
from arborvec.loader.placement.kinds import as_kind, has_kinds, holds_items
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.placement.placer import CATEGORY, ITEM
from arborvec.output import log
from arborvec.rows import Rows

RANKER = "learnt ranker"
THRESHOLDS = (0.3, 0.5, 0.7, 0.8, 0.9)
# The reciprocal rank of a parent that comes later counts as 0.
RANKS = 20
_VOTERS = 20
_FEWEST_LEAVES = 5


@dataclass(frozen=True)
class Accuracy:
    first_guess: float
    top_five: float
    mrr: float
    wu_palmer: float


@dataclass(frozen=True)
class Coverage:
    """The first guesses that score `confidence` or more: their share, and how many are right."""

    confidence: float
    coverage: float
    precision: float | None
    # The precision of each baseline on as many newcomers, those that it is surest of.
    baselines: dict[str, float | None]


@dataclass(frozen=True)
class PlacementScores(Accuracy):
    nodes: int
    hidden: int
    # Half the width of a 95% interval around `first_guess`.
    margin: float
    baselines: dict[str, Accuracy]
    confidence: list[Coverage]
    misplaced: Rows = field(default_factory=Rows)
    # Of the newcomers that were scored. None in a tree that does not tell items from categories.
    kind: str | None = None
    # Whether they were the user's labelled ones, and not hidden leaves. Only then is the rest set.
    is_gold: bool = False
    confused: Rows = field(default_factory=Rows)
    # The `coverage` and the `precision` of the broader answers that are probable.
    broader: dict[str, float] | None = None

    def rows(self) -> Rows:
        measures = [each.name for each in fields(Accuracy)]
        methods = {RANKER: self, **self.baselines}.items()
        return Rows(
            {"method": name} | {m: getattr(row, m) for m in measures} for name, row in methods
        )

    def to_pandas(self) -> Any:
        """One row a method."""
        return self.rows().to_pandas()


def coverage_rows(confidence: Sequence[Coverage]) -> Rows:
    """One row a threshold, and a column for each baseline."""
    return Rows(
        {"confidence": f"{row.confidence:g}", "coverage": row.coverage, "precision": row.precision}
        | row.baselines
        for row in confidence
    )


class Outcome(NamedTuple):
    """What one method made of each hidden leaf."""

    # Which of its guesses, best first, are right.
    right: Flags
    # Of its first guess.
    score: Floats
    wu_palmer: Floats


def score_placement(
    tree: Hierarchy, hidden: int, misplaced: int, seed: int, kind: str | None = None
) -> PlacementScores:
    whole = tree
    if kind == ITEM and has_kinds(tree) and not holds_items(tree):
        raise InputError("The tree has no items to hide. Give labelled ones with --gold FILE.")
    if kind == CATEGORY and holds_items(tree):
        tree = tree.part(np.flatnonzero(tree.categories))
    rounds = hidden_leaves(tree, hidden, seed)
    log.info("Hiding %d leaves, and learning from the rest.", sum(map(len, rounds)))
    scores = scores_of([place_hidden(tree, leaves) for leaves in rounds], len(tree))
    paths = dict(zip(whole.keys, views.paths(whole), strict=True))
    doubtful = Rows(
        {"name": whole.names[whole.rows[each.key]], "key": each.key}
        | {"parent_path": paths[each.parent], "parent_key": each.parent}
        | {"parent_score": each.parent_score}
        | {"suggested_path": paths[each.suggested], "suggested_key": each.suggested}
        | {"score": each.score, "reason": each.reason}
        for each in LearntPlacer(whole).misplaced(misplaced)
    )
    return replace(scores, misplaced=doubtful, kind=_kind_of_leaves(tree))


def _kind_of_leaves(tree: Hierarchy) -> str | None:
    return ITEM if holds_items(tree) else CATEGORY if has_kinds(tree) else None


def hidden_leaves(tree: Hierarchy, most: int, seed: int) -> list[Ints]:
    """Up to `most` leaves, in rounds that each hide at most a fifth of them."""
    leaves = np.random.default_rng(seed).permutation(examples_of(tree, graph_of(tree)))
    if holds_items(tree):
        leaves = leaves[~tree.categories[leaves]]
    if len(leaves) < _FEWEST_LEAVES:
        raise InputError(
            f"The tree has {len(leaves)} leaves under a parent, too few to hide some. "
            f"File at least {_FEWEST_LEAVES} first, or give labelled items with --gold FILE."
        )
    return [leaves[span] for span in spans(min(most, len(leaves)), len(leaves) // 5)]


def without(tree: Hierarchy, leaves: Ints) -> Hierarchy:
    """What hung from the leaves by a computed edge goes to the root."""
    return tree.take(np.setdiff1d(np.arange(len(tree)), leaves))


def place_hidden(tree: Hierarchy, hidden: Ints) -> dict[str, Outcome]:
    """Each method's outcome. The ranker learns afresh: a cached one has seen the hidden leaves."""
    graph, entities = graph_of(tree), tree.terms
    proposals = LearntPlacer(without(tree, hidden), cached=False).propose(
        as_kind(entities.take(hidden), _kind_of_leaves(tree)), RANKS
    )
    rows = tree.rows | {"": ROOT}
    guesses = np.full((len(hidden), RANKS), NOBODY)
    for row, proposal in enumerate(proposals):
        guesses[row, : len(proposal.parents)] = [rows[key] for key in proposal.parents]
    methods = {RANKER: (guesses, np.array([each.scores[0] for each in proposals]))}
    methods |= _baselines(unit(np.nan_to_num(entities.vectors)), graph.without(hidden), hidden)
    return {
        name: Outcome(
            graph.is_parent(hidden, guesses) & (guesses >= 0),
            scores,
            _wu_palmer(tree, graph, hidden, guesses[:, 0]),
        )
        for name, (guesses, scores) in methods.items()
    }


def _baselines(vectors: Floats, graph: Graph, hidden: Ints) -> dict[str, tuple[Ints, Floats]]:
    def scorings(cosines: Floats) -> Iterator[tuple[str, Floats]]:
        cosines[:, ~graph.present] = -np.inf
        yield "nearest node", cosines
        yield "nearest inner node", np.where(graph.children > 0, cosines, -np.inf)
        voters, weights = smallest(-cosines, _VOTERS), np.zeros_like(cosines)
        np.put_along_axis(weights, voters, np.exp(10 * np.take_along_axis(cosines, voters, 1)), 1)
        votes = (weights / weights.sum(axis=1, keepdims=True)) @ graph.up
        yield "neighbours' vote", np.where(votes > 0, votes, -np.inf)

    found: dict[str, tuple[Ints, Floats]] = {}
    for span in spans(len(hidden), max(1, 10**7 // len(graph))):
        for name, scores in scorings(vectors[hidden[span]] @ vectors.T):
            blank = np.full((len(hidden), RANKS), NOBODY), np.zeros(len(hidden))
            guesses, firsts = found.setdefault(name, blank)
            scores = np.where(graph.candidates, scores, -np.inf)
            best = smallest(-scores, RANKS)
            best = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)
            real = np.isfinite(np.take_along_axis(scores, best, 1))
            guesses[span, : best.shape[1]] = np.where(real, best, NOBODY)
            firsts[span] = scores.max(axis=1)
    return found


def _wu_palmer(tree: Hierarchy, graph: Graph, hidden: Ints, guesses: Ints) -> Floats:
    """Between the guess and the nearest true parent. A top-level node has depth 1."""
    cases, parents = graph.up[hidden].nonzero()
    guessed, depth = np.maximum(guesses, ROOT)[cases], np.append(tree.depth, 0)
    shared = depth[tree.lca_rows(guessed, parents.astype(np.int64))]
    found = np.zeros(len(hidden))
    np.maximum.at(found, cases, 2 * shared / (depth[guessed] + depth[parents]))
    return found


def scores_of(rounds: Sequence[dict[str, Outcome]], nodes: int) -> PlacementScores:
    outcomes = {
        name: Outcome(*map(np.concatenate, zip(*(each[name] for each in rounds), strict=True)))
        for name in rounds[0]
    }
    ours = outcomes.pop(RANKER)
    accuracy, hidden = _accuracy(ours), len(ours.score)
    confidence = []
    for threshold in THRESHOLDS:
        sure = int((ours.score >= threshold).sum())
        others = {name: _precision(outcome, sure) for name, outcome in outcomes.items()}
        confidence.append(Coverage(threshold, sure / hidden, _precision(ours, sure), others))
    return PlacementScores(
        **vars(accuracy),
        nodes=nodes,
        hidden=hidden,
        margin=_margin(accuracy.first_guess, hidden),
        baselines={name: _accuracy(outcome) for name, outcome in outcomes.items()},
        confidence=confidence,
    )


def _accuracy(outcome: Outcome) -> Accuracy:
    right = outcome.right
    reciprocal = right.any(axis=1) / (1 + right.argmax(axis=1))
    measures = right[:, 0], right[:, :5].any(axis=1), reciprocal, outcome.wu_palmer
    return Accuracy(*(float(values.mean()) for values in measures))


def _precision(outcome: Outcome, surest: int) -> float | None:
    rows = np.argsort(-outcome.score, kind="stable")[:surest]
    return float(outcome.right[rows, 0].mean()) if surest else None


def _margin(share: float, count: int) -> float:
    """Agresti and Coull's interval, which does not shrink to nothing at 0 and 1."""
    share = (share * count + 2) / (count + 4)
    return float(1.96 * np.sqrt(share * (1 - share) / (count + 4)))

"""Scores for a tree's edges and paths, beside baselines that show what the scores are worth."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from arborvec.evaluation.frames import frame
from arborvec.evaluation.truth import OTHER_TRUTHS, Shares, Truth, Verdict, title_of
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy

if TYPE_CHECKING:
    import pandas

_FEW_EDGES = 30


@dataclass(frozen=True)
class Recall:
    """What the best `parents` candidates of each entity find together."""

    parents: int
    # Of the children judged, those with a true parent among theirs.
    children_hit: float
    # Of all true pairs among the tree's entities, those found.
    recall: float
    precision: float


@dataclass(frozen=True)
class EdgeScores(Shares):
    """`edges` counts those judged: none to the root, and none with an unknown end."""

    against: str
    entities: int
    root_edges: int
    unknown_entities: int
    constant_parent: str
    baselines: dict[str, Shares]
    several_parents: list[Recall] | None = None
    # Against a user's own pairs: precision, recall and f1 of "edge" and of "ancestor".
    f1: dict[str, dict[str, float]] | None = None

    @property
    def rows(self) -> dict[str, Shares]:
        """The tree's shares, then each baseline's."""
        return {"tree": Shares.of(vars(self)), **self.baselines}

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows `tree`, `constant` and `random`, with a column for each measure."""
        return frame("parent", {name: vars(shares) for name, shares in self.rows.items()})

    @property
    def mostly_unknown(self) -> bool:
        return 2 * self.unknown_entities > self.entities

    @property
    def too_few(self) -> bool:
        """Whether the edges that were judged say nothing about the tree."""
        return not self.edges or (self.mostly_unknown and self.edges < _FEW_EDGES)

    @property
    def caveat(self) -> str | None:
        """What to tell the user, if the ground truth knows little of the tree."""
        if self.edges and not self.mostly_unknown:
            return None
        known = self.entities - self.unknown_entities
        judged = f"only {self.edges:,} of its edges" if self.edges else "none of its edges"
        if not self.edges and self.root_edges == self.entities:
            return "Every entity hangs from the root, so the tree has no edge to judge."
        mend = "Check that both use the same names or keys." if self.f1 else OTHER_TRUTHS
        return (
            f"Of the tree's {self.entities:,} entities, {title_of(self.against)} knows {known:,}, "
            f"so {judged} can be judged. {mend}"
        )


@dataclass(frozen=True)
class PathScores:
    """How often the entities 1, 2 and 3 steps up are true hypernyms."""

    entities: int
    median_depth: float
    steps: dict[str, Shares]

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each step up, with a column for each measure."""
        return frame("step", {name: vars(shares) for name, shares in self.steps.items()})


def random_parents(keys: Sequence[str], seed: int) -> list[tuple[str, str]]:
    """Each key under another one, drawn evenly."""
    steps = np.random.default_rng(seed).integers(1, max(2, len(keys)), len(keys)).tolist()
    return [(key, keys[(row + steps[row]) % len(keys)]) for row, key in enumerate(keys)]


def constant_parents(keys: Sequence[str], parent: str) -> list[tuple[str, str]]:
    return [(key, parent) for key in keys if key != parent]


def score_edges(truth: Truth, seed: int = 0) -> EdgeScores:
    (shape,) = truth.db.read("evaluate/shape", tree=truth.tree.name)
    lists = [truth.stored_edges(), random_parents(truth.known, seed)]
    (own, random, always), constant = truth.shares_and_constant(lists)
    (named,) = truth.db.read("tree/by_keys", tree=truth.tree.name, keys=[constant])
    return EdgeScores(
        **vars(own),
        **shape,
        against=truth.name,
        unknown_entities=shape["entities"] - len(truth.known),
        constant_parent=named["name"],
        baselines={"constant": always, "random": random},
        several_parents=_recalls(truth) if truth.tree.parents > 1 else None,
    )


def _recalls(truth: Truth) -> list[Recall]:
    best = truth.verdicts()
    together = best + truth.verdicts("RUNNER_UP")
    children = max(1, len({verdict.child for verdict in together}))
    true_pairs = max(1, truth.ask("true_pairs")[0]["pairs"])

    def recall(parents: int, verdicts: list[Verdict]) -> Recall:
        right = [verdict.child for verdict in verdicts if verdict.directed]
        precision = len(right) / max(1, len(verdicts))
        return Recall(parents, len(set(right)) / children, len(right) / true_pairs, precision)

    return [recall(1, best), recall(truth.tree.parents, together)]


def score_paths(truth: Truth, tree: Hierarchy, among: Collection[str]) -> PathScores:
    """For the entities whose keys are in `among`."""
    rows = np.array([row for row, key in enumerate(tree.keys) if key in among], np.int64)
    ups, above, steps = np.append(tree.parents, ROOT), rows, {}
    for step in ("parent", "grandparent", "great_grandparent"):
        above = ups[above]
        ends = zip(rows.tolist(), above.tolist(), strict=True)
        steps[step] = [(tree.keys[a], tree.keys[b]) for a, b in ends if b != ROOT]
    shares = dict(zip(steps, truth.shares_of_each(list(steps.values())), strict=True))
    return PathScores(len(rows), float(np.median(tree.depth[rows])), shares)

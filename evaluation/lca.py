"""A tree's lowest common ancestors against WordNet's lowest common hypernyms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from arborvec.cypher.database import Row
from arborvec.errors import InputError
from arborvec.evaluation.frames import frame
from arborvec.evaluation.truth import Truth
from arborvec.loader.core.arrays import ROOT, Floats
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.search.neighbours import nearest_to
from arborvec.loader.store.batches import in_batches

if TYPE_CHECKING:
    import pandas

PAIRS = 10_000
# Cypher walks both paths of every pair, which on a deeper tree takes many minutes.
MAX_HEIGHT = 1_000
# The default sample is two batches, one for each thread. A statement holds the paths of all its
# pairs, so a deep tree gets smaller batches.
_BATCH, _PATH_STEPS_A_BATCH = 5_000, 500_000
_NEIGHBOURS = 20
_EXAMPLES = 5


@dataclass(frozen=True)
class LcaScores:
    """Shares of the `pairs` that have a truth. `no_truth` counts those that have none."""

    pairs: int
    no_truth: int
    strict: float | None
    relaxed: float | None
    baselines: dict[str, dict[str, Any]]
    # A few pairs for each of "hit", "miss" and "no_truth".
    examples: dict[str, list[dict[str, Any]]]

    @property
    def rows(self) -> dict[str, dict[str, float | None]]:
        """The tree's hit rates, then each baseline's."""
        answers = {"tree": vars(self), **self.baselines}
        return {name: {m: row[m] for m in ("strict", "relaxed")} for name, row in answers.items()}

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows `tree`, `constant` and `random`, with the columns `strict` and `relaxed`."""
        return frame("answer", self.rows)


def sample_pairs(
    keys: Sequence[str], points: Floats, count: int, seed: int
) -> list[tuple[str, str]]:
    """A random entity, and one of its 20 nearest."""
    if len(keys) < 2 or count < 1:
        raise InputError("Scoring common ancestors takes one pair or more, of entities in WordNet.")
    random = np.random.default_rng(seed)
    firsts, repeat = np.unique(random.integers(len(keys), size=count), return_inverse=True)
    near = np.sort(nearest_to(points, firsts, _NEIGHBOURS), axis=1)
    seconds = near[repeat, random.integers(near.shape[1], size=count)]
    return [(keys[a], keys[b]) for a, b in zip(firsts[repeat], seconds, strict=True)]


def judge_pairs(
    truth: Truth, pairs: Sequence[tuple[str, str]], tree: Hierarchy | None = None
) -> list[Row]:
    """One verdict a pair, on the stored tree or on another `tree` over the same entities."""
    return _judge(truth, pairs, None if tree is None else [tree])[0]


def score_lca(
    truth: Truth, pairs: Sequence[tuple[str, str]], tree: Hierarchy | None = None
) -> LcaScores:
    return _scores(truth, judge_pairs(truth, pairs, tree))


def score_lca_of_each(
    truth: Truth, pairs: Sequence[tuple[str, str]], trees: Sequence[Hierarchy]
) -> list[LcaScores]:
    """Several trees over the stored one's entities, in about the time of one."""
    return [_scores(truth, verdicts) for verdicts in _judge(truth, pairs, trees)]


def _answers(tree: Hierarchy, pairs: Sequence[tuple[str, str]]) -> list[list[str]]:
    """The keys of each pair's lowest common ancestor, and of the next two above it."""
    sides = (np.array([tree.rows[pair[side]] for pair in pairs]) for side in (0, 1))
    ups, keys, lca = np.append(tree.parents, ROOT), [*tree.keys, ""], tree.lca_rows(*sides)
    chains = np.stack([lca, ups[lca], ups[ups[lca]]], axis=1).tolist()
    return [[keys[row] for row in each] for each in chains]


def _judge(
    truth: Truth, pairs: Sequence[tuple[str, str]], trees: Sequence[Hierarchy] | None
) -> list[list[Row]]:
    """The verdicts on each of `trees`, or else on the stored tree."""
    height = 1 if trees else truth.tree.height
    if height > MAX_HEIGHT:
        raise InputError(
            f"The tree is {height:,} levels deep, and Cypher scores common ancestors "
            f"up to {MAX_HEIGHT:,}. Build it with a lower --p."
        )
    answers = [_answers(tree, pairs) for tree in trees or ()]

    def judge(span: slice) -> list[Row]:
        places: dict[str, int] = {}
        placed = [[places.setdefault(key, len(places)) for key in pair] for pair in pairs[span]]
        groups = truth.db.read(
            "evaluate/lca",
            tree=truth.tree.name,
            keys=list(places),
            pairs=placed,
            answers=[each[span] for each in answers] or None,
        )
        return [
            {**group, "pair": span.start + number, "outcomes": outcomes}
            for group in groups
            for number, outcomes in group.pop("pairs")
        ]

    size = min(_BATCH, _PATH_STEPS_A_BATCH // height)
    rows = in_batches("Judging pairs", len(pairs), judge, size=size, threads=2)
    verdicts: list[list[Row]] = [[] for _ in range(len(answers) or 1)]
    for row in sorted(rows, key=itemgetter("pair")):
        row["a"], row["b"] = pairs[row.pop("pair")]
        for found, (lca, strict, relaxed) in zip(verdicts, row.pop("outcomes"), strict=True):
            found.append({**row, "lca": lca, "strict": strict, "relaxed": relaxed})
    return verdicts


def _scores(truth: Truth, verdicts: list[Row]) -> LcaScores:
    judged = [verdict for verdict in verdicts if verdict["synsets"]]

    def share(count: float) -> float | None:
        return count / len(judged) if judged else None

    constant: dict[str, Any] = {}
    random: dict[str, Any] = {}
    for measure, column in (("strict", "truth"), ("relaxed", "relaxed_truth")):
        counts = Counter(chain.from_iterable(verdict[column] for verdict in judged))
        answer, hits = min(counts.items(), key=lambda item: (-item[1], item[0]), default=(None, 0))
        constant |= {measure: share(hits), f"{measure}_answer": answer}
        random[measure] = share(counts.total() / truth.tree.entities)
    cases = {
        "hit": [verdict for verdict in judged if verdict["strict"]],
        "miss": [verdict for verdict in judged if not verdict["relaxed"]],
        "no_truth": [verdict for verdict in verdicts if not verdict["synsets"]],
    }
    return LcaScores(
        pairs=len(judged),
        no_truth=len(cases["no_truth"]),
        strict=share(len(cases["hit"])),
        relaxed=share(sum(verdict["relaxed"] for verdict in judged)),
        baselines={"constant": constant, "random": random},
        examples={
            case: [
                {column: verdict[column] for column in ("a", "b", "lca", "synsets")}
                for verdict in found[:: max(1, len(found) // _EXAMPLES)][:_EXAMPLES]
            ]
            for case, found in cases.items()
        },
    )

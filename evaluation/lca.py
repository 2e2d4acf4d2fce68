"""A tree's lowest common ancestors against WordNet's lowest common hypernyms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from arborvec.cypher.database import Row
from arborvec.errors import InputError
from arborvec.evaluation.frames import frame
from arborvec.evaluation.truth import Truth
from arborvec.loader.arrays import ROOT, Floats
from arborvec.loader.search.neighbours import nearest_to
from arborvec.loader.store.batches import in_batches
from arborvec.loader.tree.hierarchy import Hierarchy

if TYPE_CHECKING:
    import pandas

PAIRS = 10_000
# Cypher walks both paths of every pair, which on a deeper tree takes many minutes.
MAX_HEIGHT = 1_000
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
    asked: Sequence[Any] = pairs
    if tree is not None:
        sides = (np.array([tree.row(pair[side]) for pair in pairs]) for side in (0, 1))
        ups, keys, lca = np.append(tree.parents, ROOT), [*tree.keys, ""], tree.lca_rows(*sides)
        chains = np.stack([lca, ups[lca], ups[ups[lca]]], axis=1).tolist()
        asked = [(*p, [keys[row] for row in chain]) for p, chain in zip(pairs, chains, strict=True)]
    elif truth.tree["height"] > MAX_HEIGHT:
        raise InputError(
            f"The tree is {truth.tree['height']:,} levels deep, and Cypher scores common ancestors "
            f"up to {MAX_HEIGHT:,}. Build it with a lower --p."
        )

    def judge(span: slice) -> list[Row]:
        return truth.db.read("evaluate/lca", tree=truth.tree.name, pairs=asked[span])

    return in_batches("Judging pairs", len(asked), judge, size=1000, threads=2)


def score_lca(
    truth: Truth, pairs: Sequence[tuple[str, str]], tree: Hierarchy | None = None
) -> LcaScores:
    verdicts = judge_pairs(truth, pairs, tree)
    judged = [verdict for verdict in verdicts if verdict["synsets"]]

    def share(count: float) -> float | None:
        return count / len(judged) if judged else None

    constant: dict[str, Any] = {}
    random: dict[str, Any] = {}
    for measure, column in (("strict", "truth"), ("relaxed", "relaxed_truth")):
        counts = Counter(key for verdict in judged for key in verdict[column])
        answer, hits = min(counts.items(), key=lambda item: (-item[1], item[0]), default=(None, 0))
        constant |= {measure: share(hits), f"{measure}_answer": answer}
        random[measure] = share(counts.total() / truth.tree["entities"])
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

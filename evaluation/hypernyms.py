"""A model's stored predictions, on the entities that it was not trained on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from arborvec.cypher.database import Database, Row
from arborvec.errors import StateError
from arborvec.evaluation.frames import frame
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.baselines import MostFrequent, NeighbourVote
from arborvec.loader.models.model import Model, Scorer
from arborvec.loader.models.pairs.graph import TrainingGraph
from arborvec.loader.models.ranking import rank

if TYPE_CHECKING:
    import pandas

TOP = 15
_CONFIDENCES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


@dataclass(frozen=True)
class RankScores:
    """Over the held-out `entities` that have a true hypernym in the tree."""

    entities: int
    p_at_1: float
    mrr: float
    map: float


@dataclass(frozen=True)
class Confidence:
    """The first guesses that score `at_least`: their share of all, and how many are right."""

    at_least: float
    coverage: float
    mean_score: float
    precision: float


@dataclass(frozen=True)
class HypernymScores:
    model: str
    one_hop: RankScores
    five_hop: RankScores
    baselines: dict[str, dict[str, RankScores]]
    confidence: list[Confidence]

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for the model and for each baseline, with columns such as `one_hop_mrr`."""
        methods = {"model": {"one_hop": self.one_hop, "five_hop": self.five_hop}} | self.baselines
        rows = {
            method: {
                f"{hops}_{k}": v for hops, each in found.items() for k, v in vars(each).items()
            }
            for method, found in methods.items()
        }
        return frame("method", rows)


def baselines_for(model: Model, terms: Terms) -> dict[str, Scorer]:
    """What the model's training pairs give with no learning."""
    if (graph := model.graph) is None:
        return {}
    return {"most_frequent": MostFrequent(graph, terms), "vote": NeighbourVote(graph, terms)}


def score_hypernyms(
    db: Database,
    tree: str,
    name: str,
    model: Model,
    terms: Terms,
    gold: Iterable[Pair] | None = None,
) -> HypernymScores:
    """Score the predictions stored under `name`. The truth is WordNet, or else `gold`."""
    truth = None if gold is None else _gold_by_key(gold, terms)

    def score(guesses: Mapping[str, list[str]] | None = None) -> list[Row]:
        return db.read("evaluate/predictions", tree=tree, model=name, guesses=guesses, gold=truth)

    def by_hops(rows: list[Row]) -> dict[str, RankScores]:
        return {
            hops: RankScores(row["entities"], row["p_at_1"], row["mrr"], row["map"])
            for hops, row in zip(("one_hop", "five_hop"), rows, strict=True)
        }

    own = score()
    if len(own) < 2:
        raise StateError(
            f"No entity that {name!r} was not trained on has a true hypernym in the tree. "
            "Train with --holdout 0.2, or give other pairs with --gold."
        )
    held, keys, baselines = np.flatnonzero(~model.trained_on(terms.names)), terms.keys, {}
    for method, scorer in baselines_for(model, terms).items():
        ranked = zip(held, rank(scorer, held, top=TOP).parents, strict=True)
        baselines[method] = by_hops(
            score({keys[row]: [keys[up] for up in top if up >= 0] for row, top in ranked})
        )
    scores, right = np.nan_to_num(np.array(own[0]["firsts"], np.float64)).T
    confidence = [
        Confidence(least, float(kept.mean()), float(scores[kept].mean()), float(right[kept].mean()))
        for least in _CONFIDENCES
        if (kept := scores >= least).any()
    ]
    return HypernymScores(name, **by_hops(own), baselines=baselines, confidence=confidence)


def _gold_by_key(gold: Iterable[Pair], terms: Terms) -> dict[str, list[list[str]]]:
    """For each key, its direct hypernyms in `gold`, and those within five steps."""
    graph = TrainingGraph.of(gold, terms)
    reach = direct = (graph.direct > 0).astype(np.float32)
    for _ in range(4):
        reach = direct + reach @ direct
    named = [terms.keys[row] for row in terms.rows(graph.terms.names)]
    lists = [matrix.tolil().rows for matrix in (direct, reach)]
    return {
        named[low]: [[named[high] for high in each[low] if high != low] for each in lists]
        for low in graph.children
    }

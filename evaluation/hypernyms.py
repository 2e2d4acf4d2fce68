"""A model's stored predictions, on the entities that it was not trained on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from arborvec.cypher.database import Database, Row
from arborvec.errors import StateError
from arborvec.loader.arrays import Ints, smallest, spans
from arborvec.loader.hypernyms.memory import Memory, selector
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.pairs import Pair

TOP = 15
_VOTERS = 20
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


def baseline_guesses(memory: Memory, terms: Terms, rows: Ints) -> dict[str, Ints]:
    """Top rows of `terms` by the commonest training hypernyms, and by the neighbours' vote."""
    pick = selector(memory.terms.rows(terms.names), len(memory.terms))
    direct = (memory.direct > 0).astype(np.float32) @ pick.T
    popularity = direct.sum(axis=0) / max(1, direct.sum())
    found: dict[str, list[Ints]] = {"most_frequent": [], "vote": []}
    for span in spans(len(rows), 256):
        batch = rows[span]
        own = memory.terms.rows([terms.names[row] for row in batch])
        votes = memory.neighbours(memory.place(terms.vectors[batch]), own, _VOTERS) @ direct
        for name, base in (("most_frequent", np.zeros(votes.shape)), ("vote", votes.toarray())):
            costs = -(base + 1e-3 * popularity)
            costs[np.arange(len(batch)), batch] = np.inf
            best = smallest(costs, TOP)
            order = np.argsort(np.take_along_axis(costs, best, axis=1), axis=1, kind="stable")
            found[name].append(np.take_along_axis(best, order, axis=1))
    return {name: np.concatenate(parts) for name, parts in found.items()}


def score_hypernyms(
    db: Database,
    tree: str,
    model: str,
    memory: Memory,
    terms: Terms,
    keys: list[str],
    gold: Iterable[Pair] | None = None,
) -> HypernymScores:
    """The truth is WordNet, or else `gold` with up to five steps through it."""
    truth = None if gold is None else _gold_by_key(gold, terms, keys)

    def score(guesses: Mapping[str, list[str]] | None = None) -> list[Row]:
        return db.read("evaluate/predictions", tree=tree, model=model, guesses=guesses, gold=truth)

    def by_hops(rows: list[Row]) -> dict[str, RankScores]:
        return {
            name: RankScores(row["entities"], row["p_at_1"], row["mrr"], row["map"])
            for name, row in zip(("one_hop", "five_hop"), rows, strict=True)
        }

    own = score()
    if len(own) < 2:
        raise StateError(
            f"No entity that {model!r} was not trained on has a true hypernym in the tree. "
            "Train with --holdout 0.2, or give other pairs with --gold."
        )
    held = np.flatnonzero(~memory.knows(terms.names))
    baselines = {
        name: by_hops(
            score({keys[r]: [keys[g] for g in top] for r, top in zip(held, tops, strict=True)})
        )
        for name, tops in baseline_guesses(memory, terms, held).items()
    }
    scores, right = np.nan_to_num(np.array(own[0]["firsts"], np.float64)).T
    confidence = [
        Confidence(least, float(kept.mean()), float(scores[kept].mean()), float(right[kept].mean()))
        for least in _CONFIDENCES
        if (kept := scores >= least).any()
    ]
    return HypernymScores(model, **by_hops(own), baselines=baselines, confidence=confidence)


def _gold_by_key(gold: Iterable[Pair], terms: Terms, keys: list[str]) -> dict[str, list[list[str]]]:
    memory = Memory.of(gold, terms)
    reach = direct = (memory.direct > 0).astype(np.float32)
    for _ in range(4):
        reach = direct + reach @ direct
    named = [keys[row] for row in terms.rows(memory.terms.names)]
    lists = [matrix.tolil().rows for matrix in (direct, reach)]
    return {
        named[low]: [[named[high] for high in each[low] if high != low] for each in lists]
        for low in memory.voters
    }

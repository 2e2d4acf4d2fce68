"""The default model on en-10k: ranking, calibration, the guided tree, and pair accuracy."""

import numpy as np
from common import data, scratch_home, show, timed

import arborvec
from arborvec.evaluation.poster_table import balanced_splits, default_model_accuracy
from arborvec.loader.hypernyms.splits import hold_out, synonyms
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.training import fit_ranker
from arborvec.loader.readers.vectors import read_embeddings
from arborvec.loader.readers.wordnet import read_wordnet

WORDS = data("words/en-10k.npz")
TERMS = Terms.of(read_embeddings(WORDS))
PAIRS = list(read_wordnet().pairs(TERMS.names))


def through_the_commands() -> None:
    arborvec.import_wordnet()
    arborvec.load(WORDS, "plain", search="exact")
    _, seconds = timed(arborvec.train, "m", "plain")
    arborvec.predict("m", "plain")
    scores = arborvec.evaluate_hypernyms("m", "plain")
    rows = [
        {"truth": hops, "method": name, **vars(found[hops])}
        for hops in ("one_hop", "five_hop")
        for name, found in {"model": vars(scores), **scores.baselines}.items()
    ]
    show(f"Ranking, a fifth held out (training took {seconds:.0f} s)", rows)
    show("First guesses by score", [vars(row) for row in scores.confidence])
    arborvec.load(WORDS, "guided", guide="m")
    rows = []
    for tree in ("plain", "guided"):
        paths, lca = (
            arborvec.evaluate_paths(tree, held_out="m"),
            arborvec.evaluate_lca(tree, held_out="m"),
        )
        rows.append(
            {"tree": tree, "words": paths.entities, "edges": paths.steps["parent"].edges}
            | {"one_hop": paths.steps["parent"].one_hop}
            | {step: shares.directed for step, shares in paths.steps.items()}
            | {"strict_lca": lca.strict, "constant_lca": lca.baselines["constant"]["strict"]}
            | {"median_depth": paths.median_depth}
        )
    show("Trees, on the held-out words", rows)


def harder_splits() -> None:
    held = hold_out(TERMS.names, 0.2, 0)
    related = synonyms(held, read_wordnet().senses_of(TERMS.names))
    truth = {pair[:2] for pair in PAIRS if pair.hops == 1 and pair.hyponym in held}
    asked, rows = sorted({low for low, _ in truth}), []
    for name, training in {
        "one-hop pairs only": [p for p in PAIRS if p.hyponym not in held and p.hops == 1],
        "split by synset": [p for p in PAIRS if p.hyponym not in related],
    }.items():
        guesses = fit_ranker(training, TERMS, networks=1).guess(TERMS, TERMS.rows(asked)).top(15)
        hits = np.array([
            [(low, TERMS.names[high]) in truth for high in highs]
            for low, highs in zip(asked, guesses.candidates, strict=True)
        ])  # fmt: skip
        mrr = float(np.mean(hits.any(axis=1) / (hits.argmax(axis=1) + 1)))
        hyponyms = len({pair.hyponym for pair in training})
        rows.append(
            {"training": name, "hyponyms": hyponyms, "p_at_1": float(hits[:, 0].mean()), "mrr": mrr}
        )
    show("One-hop ranking by one network, with less to learn from", rows)


def pair_accuracy() -> None:
    """A few general words are in most pairs, so a split by term varies much with its seed."""
    rows = []
    for name, seed in [("random", 0), *(("by term", seed) for seed in range(5))]:
        split = balanced_splits(PAIRS, seed, None)[name]
        (validation, test), seconds = timed(
            default_model_accuracy, split, TERMS, name == "by term", seed
        )
        rows.append(
            {"split": name, "seed": seed, "pairs": len(split.test), "seconds": seconds}
            | {"validation": validation, "test": test}
        )
    show("Balanced five-hop pairs", rows)


if __name__ == "__main__":
    with scratch_home():
        through_the_commands()
    harder_splits()
    pair_accuracy()

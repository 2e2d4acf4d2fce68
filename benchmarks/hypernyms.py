"""A trained model on en-10k: `hypernyms.py [synset] [term] [pairs] [--keep FOLDER]`.

The two splits score its ranking, its calibration and the tree that it guides. `pairs` scores the
poster's blend. `--keep` saves each split's model in a folder.
"""

import argparse
from pathlib import Path

from common import data, scratch_home, show, timed

import arborvec
from arborvec.evaluation.poster.data import read_pair_set
from arborvec.evaluation.poster.table import blend_accuracy
from arborvec.loader.readers.vectors import read_embeddings

WORDS = data("words/en-10k.npz")


def ranking(split: str, model: Path) -> None:
    trained, seconds = timed(arborvec.train, model, "plain", split=split)
    arborvec.predict(model, "plain")
    scores = arborvec.evaluate_hypernyms(model, "plain")
    rows = [
        {"truth": hops, "method": name, **vars(found[hops])}
        for hops in ("one_hop", "five_hop")
        for name, found in {"model": vars(scores), **scores.baselines}.items()
    ]
    show(f"Split by {split}: {trained['hyponyms']} hyponyms, trained in {seconds:.0f} s", rows)
    show("First guesses by score", [vars(row) for row in scores.confidence])


def trees(split: str, model: Path) -> None:
    arborvec.load(WORDS, split, guide=model)
    rows = []
    for tree in ("plain", split):
        paths = arborvec.evaluate_paths(tree, held_out=model)
        lca = arborvec.evaluate_lca(tree, held_out=model)
        rows.append(
            {"tree": tree, "words": paths.entities, "edges": paths.steps["parent"].edges}
            | {"one_hop": paths.steps["parent"].one_hop}
            | {step: shares.directed for step, shares in paths.steps.items()}
            | {"strict_lca": lca.strict, "constant_lca": lca.baselines["constant"]["strict"]}
            | {"median_depth": paths.median_depth}
        )
    show("Trees, on the held-out words", rows)


def pair_accuracy() -> None:
    """A few general words are in most pairs, so a split by term varies much with its seed."""
    pairs, rows = read_pair_set("wordnet", read_embeddings(WORDS), None, 0), []
    for name, seed in [("random", 0), *(("by term", seed) for seed in range(5))]:
        split = pairs.balanced_splits(seed, None)[name]
        validation, test = blend_accuracy(split, pairs.terms, name == "by term", seed)
        rows.append(
            {"split": name, "seed": seed, "pairs": len(split.test)}
            | {"validation": validation, "test": test}
        )
    show("The blend, on balanced five-hop pairs", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["synset", "term", "pairs"])
    parser.add_argument("--keep", type=Path)
    asked = parser.parse_args()
    if splits := [part for part in asked.parts if part != "pairs"]:
        with scratch_home() as home:
            arborvec.import_wordnet()
            arborvec.load(WORDS, "plain", search="exact")
            for split in splits:
                path = (asked.keep or home) / f"{split}.safetensors"
                ranking(split, path)
                trees(split, path)
    if "pairs" in asked.parts:
        pair_accuracy()

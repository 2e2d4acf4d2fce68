"""How well items are filed under a taxonomy, beside simple baselines, and how fast.

    python scripts/make_item_weights.py held-out/
    python benchmarks/items.py --held-out held-out/               the test rows
    python benchmarks/items.py --held-out held-out/ --validation  the rows to choose settings on
    python benchmarks/items.py --kinds                            telling items from categories
    python benchmarks/items.py --other                            what a catch-all attracts
    python benchmarks/items.py --speed 100000                     made-up titles, under Shopify's

The shipped weights have seen NAICS's index and banking77, so those two are scored with the
held-out weights that the script writes. No run is told the kind of its newcomers.
"""

import argparse
import logging
import os
import resource
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
from common import data, show
from item_sets import ItemSet, item_set, made_up_title
from taxonomies import public_tree, subtrees

from arborvec.api.suggestions import write_suggestions
from arborvec.evaluation.items import score_items
from arborvec.evaluation.placement import RANKS, hidden_leaves, without
from arborvec.loader.build.tree_vectors import embedded
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import OTHER_KEY
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.model_file import load_model
from arborvec.loader.models.taxonomy import item_model
from arborvec.loader.placement import kinds
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.text.encoder import SentenceEncoder, default_encoder

SETS = ("mwpd-gpc", "naics-index", "jobbert-esco")
SEEN = ("naics-index", "banking77")
ENCODER = default_encoder("eng")
ENCODED = 5_000


def items_of(found: ItemSet, rows: np.ndarray) -> Terms:
    return Terms.without_vectors([found.texts[row] for row in rows], [f"item {r}" for r in rows])


def with_examples(found: ItemSet, rows: np.ndarray) -> Hierarchy:
    tree, size = found.tree, len(found.tree) + len(rows)
    terms = replace(tree.terms.followed_by(items_of(found, rows)), counts=np.ones(size))
    parents, categories = np.append(tree.parents, found.homes[rows]), np.arange(size) < len(tree)
    return Hierarchy(terms, parents, known=np.ones(size, bool), categories=categories)


def quality(options: argparse.Namespace) -> None:
    rows = []
    for name in options.sets or (*SETS, "banking77"):
        weights = options.held_out / f"{name}.safetensors" if name in SEEN else None
        model = load_model(weights or item_model.ITEM_WEIGHTS).model
        item_model.shipped_for_items = lambda model=model: model
        found = item_set(name)
        train, asked = found.split(options.validation)
        examples = {
            "none": train[:0],
            "five": found.first_of_each(train, 5),
            "2,000": train[:2_000],
        }
        for setting in options.examples or list(examples)[: 3 if name in SETS else 2]:
            filed = examples[setting]
            tree = embedded(with_examples(found, filed), ENCODER)
            items = kinds.encoded(tree, items_of(found, asked))
            proposals = LearntPlacer(tree, cached=False).propose(items, RANKS)
            scores = score_items(tree, items, found.homes[asked], proposals)
            sure = next(each for each in scores.confidence if each.confidence == 0.7)
            baseline = max(scores.baselines, key=lambda each: scores.baselines[each].first_guess)
            rows.append(
                {"set": name, "examples": setting, "first_guess": scores.first_guess}
                | {"baseline": scores.baselines[baseline].first_guess, "which": baseline}
                | {"at_0.7": sure.coverage, "precision": sure.precision}
                | {"its_precision": sure.baselines[baseline]}
                | {"duplicates": np.mean([each.duplicate is not None for each in proposals])}
                | {f"broader_{key}": value for key, value in (scores.broader or {}).items()}
            )
            print(rows[-1], file=sys.stderr, flush=True)
    table = pandas.DataFrame(rows)
    show("Items filed", table.to_dict("records"))
    means = table[table.set.isin(SETS)].groupby("examples", sort=False).mean(numeric_only=True)
    show("Mean of the sets in items/", means.reset_index().to_dict("records"))


def lists(sets: Sequence[str]) -> Iterator[tuple[str, str, Hierarchy, Terms]]:
    """Lists whose kind is known, each with the tree that it is for."""
    for name in sets:
        found = item_set(name)
        for setting, filed in (("", 0), (", with items", 2_000)):
            tree = with_examples(found, found.rows("train")[:filed])
            yield name + setting, "item", tree, items_of(found, found.rows("validation"))
            hidden = hidden_leaves(found.tree, 300, seed=1)[0]
            rest = tree.part(np.flatnonzero(~np.isin(tree.parents, hidden)))
            yield name + setting, "category", without(rest, hidden), found.tree.terms.take(hidden)
    shopify = public_tree("shopify-en")
    trees = {
        name: public_tree(name) for name in ("iab-content", "soc-2018", "expansion-food", "mesh")
    }
    trees |= {"shopify-en": shopify, "a branch of it": subtrees(shopify, 100, 300, 1)[0]}
    for name, tree in trees.items():
        hidden = hidden_leaves(tree, 300, seed=1)[0]
        yield name, "category", without(tree, hidden), tree.terms.take(hidden)
    for name in ("flipkart/items.tsv", "kitchenowl/en.tsv"):
        names = pandas.read_csv(data(f"lists/{name}"), sep="\t", quoting=3).name.tolist()
        yield f"{name} in Shopify", "item", shopify, Terms.without_vectors(names)


def kind_signs(sets: Sequence[str]) -> None:
    rows = []
    for name, kind, tree, terms in lists(sets):
        for count in (5, 30, len(terms)):
            sample = terms.take(np.random.default_rng(0).permutation(len(terms))[: min(count, 300)])
            signs = kinds.signs(tree, sample, count)
            rows.append(
                {"list": name, "kind": kind, "count": count}
                | {"chance_of_items": kinds.chance_of_items(tree, sample, count)}
                | signs
            )
    show("Telling items from categories", rows)


def catch_all(name: str = "mwpd-gpc") -> None:
    """The rarest categories go, and their tenth of the filed items is put under "Other"."""
    found = item_set(name)
    filed, asked = found.rows("train")[:2_000], found.rows("validation")[:1_000]
    counts, size = np.bincount(found.homes[filed], minlength=len(found.tree)), len(found.tree)
    leaves = np.setdiff1d(np.arange(size), found.tree.parents)
    leaves = leaves[np.argsort(counts[leaves], kind="stable")]
    gone = leaves[counts[leaves].cumsum() <= len(filed) // 10]
    other = Terms.without_vectors(["Other"], [OTHER_KEY])
    categories = Hierarchy(found.tree.terms.followed_by(other), np.append(found.tree.parents, ROOT))
    homes = np.where(np.isin(found.homes, gone), size, found.homes)
    tree = with_examples(found._replace(tree=categories, homes=homes), filed)
    tree = embedded(without(tree, gone), ENCODER)
    proposals = LearntPlacer(tree, cached=False).propose(items_of(found, asked), 1)
    chosen = np.array([each.parents[0] == OTHER_KEY for each in proposals])
    shares = {"holds": homes[filed] == size, "belong": homes[asked] == size, "takes": chosen}
    shares["right"] = shares["belong"][chosen]
    show('Shares of "Other"', [{key: values.mean() for key, values in shares.items()}])


def speed(count: int) -> None:
    """A whole `suggest --out` with nothing cached, once the encoder is loaded.

    Only the first titles are encoded, and their time is scaled up. Each later title takes the
    vector of one of those, with noise.
    """
    names, random = public_tree("shopify-en").names, np.random.default_rng(1)
    titles = [made_up_title(names[row], random) for row in random.integers(len(names), size=count)]
    encode, known, first = SentenceEncoder.encode, set(names), titles[:ENCODED]
    spent = {"titles": 0.0, "others": 0.0, "noise": 0.0}

    def timed(encoder: SentenceEncoder, texts: list[str]) -> np.ndarray:
        start = time.process_time()
        are_titles = len(texts) > 200 and sum(text in known for text in texts) < len(texts) / 2
        if are_titles:
            vectors = sample[random.integers(len(sample), size=len(texts))]
            vectors += 0.01 * random.standard_normal(vectors.shape, np.float32)
        else:
            vectors = encode(encoder, texts)
        spent["noise" if are_titles else "others"] += time.process_time() - start
        return vectors

    with tempfile.TemporaryDirectory() as folder:
        os.environ["ARBORVEC_CACHE"], source = folder, Path(folder, "titles.csv")
        ENCODER.encode([f"to load the model {n}" for n in range(2_000)])
        start, sample = time.process_time(), ENCODER.encode(first)
        spent["titles"] = (time.process_time() - start) * count / len(first)
        pandas.DataFrame({"sku": np.arange(count), "title": titles}).to_csv(source, index=False)
        SentenceEncoder.encode, titles = timed, []
        taxonomy, start = data("taxonomies/shopify-en/raw/categories.txt"), time.process_time()
        write_suggestions(source, taxonomy=taxonomy, out=Path(folder, "filed.csv"))
        seconds = time.process_time() - start - spent["noise"] + spent["titles"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    row = {"all": seconds, "titles": spent["titles"], "taxonomy": spent["others"]}
    row |= {"over_titles": seconds / spent["titles"], "peak_mib": peak}
    show(f"{count:,} titles, processor seconds", [row])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--held-out", type=Path, default=Path("held-out"))
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--examples", nargs="+", choices=["none", "five", "2,000"])
    parser.add_argument("--kinds", action="store_true")
    parser.add_argument("--other", action="store_true")
    parser.add_argument("--speed", type=int, metavar="TITLES")
    options = parser.parse_args()
    logging.getLogger("arborvec").setLevel(logging.WARNING)
    if options.speed:
        speed(options.speed)
    elif options.other:
        catch_all()
    elif options.kinds:
        kind_signs(options.sets or SETS)
    else:
        quality(options)


if __name__ == "__main__":
    main()

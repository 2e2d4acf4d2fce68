"""Category F1 beside simple baselines, and the time of a long list.

    python benchmarks/categories.py [--print] [SET ...]    a set's name, or a taxonomy's folder
    python benchmarks/categories.py --validation           the samples that chose the settings
    python benchmarks/categories.py --scale

A taxonomy's folder has terms.tsv and edges.tsv. EVoC is run where it is installed.
"""

import argparse
import importlib.util
import multiprocessing
import resource
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from category_sets import leaves, messages, rows_of, tags
from common import data, show
from scipy.cluster.hierarchy import linkage

from arborvec.evaluation.categories import category_scores, groups_of, tree_groups, unplaced_share
from arborvec.loader.build.builder import Builder
from arborvec.loader.categories.headings import Headings
from arborvec.loader.categories.pipeline import categorise
from arborvec.loader.core.arrays import smallest, unit
from arborvec.loader.core.options import CategoryOptions, TreeSettings
from arborvec.loader.core.terms import Terms
from arborvec.loader.text.encoder import default_encoder


def sets(seed):
    """Seed 1 and the recipes chose the settings. Seed 0 and the other tags are the test."""
    folder = data("taxonomies")
    found = {
        "soc": lambda: leaves(folder / "soc-2018", seed),
        "iab": lambda: leaves(folder / "iab-content", seed),
        "banking77": lambda: messages(seed),
        "home": lambda: leaves(folder / "shopify-en", seed, under="Home & Garden"),
    }
    if seed:
        return found | {
            "shopify": lambda: leaves(folder / "shopify-en", seed),
            "naics": lambda: leaves(folder / "naics-2022", seed),
            "food": lambda: leaves(folder / "expansion-food", seed, 400),
            "recipes": lambda: tags("recipes"),
        }
    return found | {
        "uat": lambda: leaves(folder / "uat", seed),
        "shopify-de": lambda: leaves(folder / "shopify-de", seed, under="Heim & Garten"),
        **{name: lambda name=name: tags(name) for name in ("recipes", "photos", "marketplace")},
    }


def ward(names, vectors):
    """Every cluster of Ward's linkage, each centred vector averaged with its 8 neighbours."""
    points = unit(vectors - vectors.mean(axis=0))
    points = unit(points[smallest(-points @ points.T, 9)].mean(axis=1))
    members, above = [[name] for name in names], {name: [] for name in names}
    for left, right in linkage(points, "ward")[:, :2].astype(int):
        members.append(members[left] + members[right])
        for name in members[-1]:
            above[name].append((len(members), ""))
    return groups_of(above)


def evoc(names, vectors):
    """The clusters of all its layers, and the share of the items that are in none."""
    from evoc import EVoC

    layers = np.array(EVoC(random_state=0).fit(vectors).cluster_layers_).T
    above = {
        name: [((layer, label), "") for layer, label in enumerate(labels) if label >= 0]
        for name, labels in zip(names, layers.tolist(), strict=True)
    }
    return groups_of(above), float((layers < 0).all(axis=1).mean())


def without_headings(embeddings, settings):
    """With a list of headings that says nothing, so that WordNet and shared words name alone."""
    blank = Headings(["lorem", "ipsum"], [-1, -1], [["dolor"], ["amet"]])
    return categorise(embeddings, settings, CategoryOptions(), headings=blank)


def print_tree(tree):
    for row in np.flatnonzero(tree.categories):
        items = np.flatnonzero((tree.parents == row) & ~tree.categories)
        listed = ", ".join(tree.names[item][:60] for item in items)
        print(f"{'  ' * (tree.depth[row] - 1)}{tree.names[row].upper()}: {listed}")


def measure(name, flat, printed):
    encoder, settings = default_encoder(flat.lang), TreeSettings(lang=flat.lang, search="exact")
    embeddings = Terms(flat.names, encoder.encode(flat.names), encoder=encoder)

    def f1(groups):
        return category_scores(groups, flat.gold).f1

    tree = categorise(embeddings, settings, CategoryOptions())
    if printed:
        print_tree(tree)
    scores = category_scores(tree_groups(tree, flat.names), flat.gold, flat.lang)
    own = categorise(replace(embeddings, encoder=None), settings, CategoryOptions())
    row = {
        "set": name,
        "F1": scores.f1,
        "named": scores.named,
        "in Other": unplaced_share(tree),
        "categories": int(tree.categories.sum()),
        "at the top": int((tree.categories & (tree.depth == 1)).sum()),
        "no headings": f1(tree_groups(without_headings(embeddings, settings), flat.names)),
        "own vectors": f1(tree_groups(own, flat.names)),
        "plain tree": f1(tree_groups(Builder(embeddings, settings).tree(), flat.names)),
        "Ward": f1(ward(flat.names, embeddings.vectors)),
    }
    if importlib.util.find_spec("evoc"):
        groups, unplaced = evoc(flat.names, embeddings.vectors)
        row |= {"EVoC": f1(groups), "EVoC unplaced": unplaced}
    return row


def time_of(size):
    """Shopify's names under made-up brands, with noise in place of encoding each of them."""
    kinds = sorted({row["name"] for row in rows_of(data("taxonomies/shopify-en/terms.tsv"))})
    encoder, random = default_encoder("eng"), np.random.default_rng(0)
    drawn = random.integers(len(kinds), size=size)
    brands = ["".join(letters) for letters in random.choice(list("bcdfgklmnprstvaeiou"), (size, 7))]
    vectors = encoder.encode(kinds)[drawn]
    vectors += 0.02 * random.standard_normal(vectors.shape, np.float32)
    names = [f"{brand} {kinds[kind]}" for brand, kind in zip(brands, drawn, strict=True)]
    embeddings, encoding = Terms(names, vectors, encoder=encoder), [0.0, 0.0]
    encode = type(encoder).encode

    def timed_encode(self, texts):
        before = time.perf_counter(), time.process_time()
        found = encode(self, texts)
        encoding[0] += time.perf_counter() - before[0]
        encoding[1] += time.process_time() - before[1]
        return found

    start = time.perf_counter(), time.process_time()
    with mock.patch.object(type(encoder), "encode", timed_encode):
        tree = categorise(embeddings, TreeSettings(), CategoryOptions())
    return {
        "items": size,
        "seconds": time.perf_counter() - start[0] - encoding[0],
        "CPU seconds": time.process_time() - start[1] - encoding[1],
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000,
        "categories": int(tree.categories.sum()),
        "in Other": unplaced_share(tree),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="*")
    for flag in ("--print", "--validation", "--scale"):
        parser.add_argument(flag, action="store_true")
    given = parser.parse_args()
    if given.scale:
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            return show("A long list, the encoder aside", pool.map(time_of, (10_000, 100_000), 1))
    known = sets(int(given.validation))
    rows = [
        measure(name, known[name]() if name in known else leaves(Path(name), 0), given.print)
        for name in given.sets or known
    ]
    return show("Category F1", rows)


if __name__ == "__main__":
    main()

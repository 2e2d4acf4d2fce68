"""How well hidden leaves are placed again, beside three baselines, and how long that takes.

    python benchmarks/placement.py                    the public sets
    python benchmarks/placement.py --validation       other leaves, with the test terms taken out
    python benchmarks/placement.py photos marketplace the model-labelled tags; try --no-glosses
    python benchmarks/placement.py my-taxonomy.csv    any file that `import tree` reads
    python benchmarks/placement.py --speed            Shopify's, or a file's, with nothing cached

Settings are chosen with --validation only. The shipped weights were fitted on none of the
public sets that are scored here.
"""

import argparse
import os
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
from category_sets import TAGS, tag_lines
from common import show
from taxonomies import own_test_rows, public_tree

from arborvec.evaluation import placement
from arborvec.loader.build import tree_vectors
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import ANY_COLUMNS
from arborvec.loader.curation import taxonomy_files
from arborvec.loader.placement import ranker
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.text.encoder import SentenceEncoder, default_encoder

SMALL = ("expansion-environment", "expansion-science", "expansion-food")
SETS = (*SMALL, "shopify-en", "shopify-de", "mesh")
HIDDEN = 500
SURE = 0.7


def read(name: str, options: argparse.Namespace) -> Hierarchy:
    """A public set by its folder's name, or a file. It has no vectors, unless the file has."""
    if Path(name).is_file():
        return taxonomy_files.read_decided(name, ANY_COLUMNS, options.lang)
    tree = tag_tree(name) if (TAGS / f"{name}.txt").exists() else public_tree(name)
    lang = options.lang or ("deu" if name.endswith("-de") else "eng")
    return replace(tree, settings=replace(tree.settings, lang=lang))


def tag_tree(name: str) -> Hierarchy:
    """Each tag's first spelling as an item, under the categories that it is labelled with."""
    paths = [
        " > ".join([*path, spellings[0]])
        for path, tags in tag_lines(name)
        for spellings in tags
        if path and spellings[0].lower() not in map(str.lower, path)
    ]
    tree = taxonomy_files.read_decided(pandas.DataFrame({"path": paths}), ANY_COLUMNS, "eng")
    return replace(tree, categories=np.isin(np.arange(len(tree)), tree.parents))


def encoder_for(tree: Hierarchy, options: argparse.Namespace) -> Encoder:
    named = options.encoder and SentenceEncoder.named(options.encoder)
    return named or default_encoder(tree.settings.lang)


def split(name: str, tree: Hierarchy, validation: bool) -> tuple[Hierarchy, list[np.ndarray]]:
    """The taxonomy, and the rounds of leaves to hide in it."""
    test = own_test_rows(name, tree)
    rounds = placement.hidden_leaves(tree, HIDDEN, seed=0) if test is None else [test]
    if not validation:
        return tree, rounds[:1]
    rest = placement.without(tree, rounds[0])
    return rest, placement.hidden_leaves(rest, 2 * HIDDEN, seed=1)


def quality(names: list[str], options: argparse.Namespace) -> None:
    rows, everything, scored = [], [], {}
    for name in names:
        tree = read(name, options)
        if options.encoder or not tree.geometry:
            tree = tree_vectors.embedded(tree, encoder_for(tree, options))
        tree, rounds = split(name, tree, options.validation)
        outcomes = [placement.place_hidden(tree, hidden) for hidden in rounds]
        everything += outcomes
        scores = scored[name] = placement.scores_of(outcomes, len(tree))
        sure = next(each for each in scores.confidence if each.confidence == SURE)
        rows.append({"set": name, "coverage": sure.coverage, "precision": sure.precision})
        show(f"{name}: {scores.hidden} hidden of {scores.nodes:,} nodes", scores.rows())
    show(f"First guesses that score {SURE} or more", rows)
    pooled = placement.scores_of(everything, 0).confidence
    show("All sets together", placement.coverage_rows(pooled))
    if set(SMALL) <= scored.keys():
        mean = np.mean([scored[name].first_guess for name in SMALL])
        print(f"\nFirst guess, mean of environment, science and food: {mean:.3f}")


def speed(name: str, options: argparse.Namespace) -> None:
    """The encoder is loaded before the clock starts, so that its import flatters no ratio."""
    with tempfile.TemporaryDirectory() as empty:
        os.environ["ARBORVEC_CACHE"] = empty
        tree = read(name, options)
        encoder = encoder_for(tree, options)
        encoder.encode(["a first text"])
        hidden = split(name, tree, validation=False)[1][0]
        clocks = [(time.perf_counter(), time.process_time())]
        tree = tree_vectors.embedded(tree, encoder)
        clocks.append((time.perf_counter(), time.process_time()))
        placer = LearntPlacer(placement.without(tree, hidden))
        placer.propose(tree.terms.take(hidden), 5)
        clocks.append((time.perf_counter(), time.process_time()))
    rows = [
        {"clock": clock, "encoding": encoded - start, "learning_and_placing": end - encoded}
        | {"all_over_encoding": (end - start) / (encoded - start)}
        for clock, start, encoded, end in zip(("wall", "processor"), *clocks, strict=True)
    ]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    show(f"{name}: {len(tree):,} nodes, {len(hidden)} placed, seconds. Peak {peak:,.0f} MiB", rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("taxonomies", nargs="*", help="Files, or folders under taxonomies/.")
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--no-glosses", action="store_true")
    parser.add_argument("--encoder")
    parser.add_argument("--lang")
    options = parser.parse_args()
    if options.no_glosses:
        ranker.wants_glosses = lambda *_: False
    if options.speed:
        speed((options.taxonomies or ["shopify-en"])[0], options)
    else:
        quality(options.taxonomies or list(SETS), options)


if __name__ == "__main__":
    main()

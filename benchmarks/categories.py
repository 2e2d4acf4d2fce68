"""Groups and names of categories beside simple baselines, and the time of a long list.

    python benchmarks/categories.py [--print] [SET ...]    a set's name, or a taxonomy's folder
    python benchmarks/categories.py --validation           the lists that chose the settings
    python benchmarks/categories.py --ablate [SET ...]     those, without each source and step
    python benchmarks/categories.py --scale

A taxonomy's folder has terms.tsv and edges.tsv. --baselines adds the plain tree, own vectors, and
EVoC where it is installed.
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
from category_sets import filed_items, leaves, messages, real_list, rows_of, tags
from common import data, show
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score

from arborvec.evaluation.categories import (
    category_scores,
    direct_categories,
    groups_of,
    name_fit,
    tree_groups,
    unplaced_share,
)
from arborvec.loader.build.builder import Builder
from arborvec.loader.categories import constants, steps
from arborvec.loader.categories.catalogues import read_taxonomies
from arborvec.loader.categories.doubtful import is_doubtful
from arborvec.loader.categories.pipeline import categorise
from arborvec.loader.core.arrays import smallest, unit
from arborvec.loader.core.options import CategoryOptions, TreeSettings
from arborvec.loader.core.terms import Terms
from arborvec.loader.text.encoder import SentenceEncoder, default_encoder

JUDGE = SentenceEncoder.named("sentence-transformers/all-mpnet-base-v2")
# Each takes out one source of evidence, or one step.
ABLATIONS = {
    "words": mock.patch.multiple(constants, WORDS=0),
    "headings": mock.patch.multiple(constants, HEADINGS=0, HEADING_QUALITY=0),
    "hypernyms": mock.patch.multiple(constants, HYPERNYMS=0, HYPERNYM_QUALITY=0),
    "taxonomies": mock.patch.multiple(constants, TAXONOMY_QUALITY=0),
    "fields": mock.patch.multiple(constants, LEAST_FIELD=0),
    "neighbours": mock.patch.multiple(constants, CONTEXT=0),
    "branches in use": mock.patch.multiple(constants, PRIOR=0),
    "pairs of names": mock.patch.multiple(constants, PAIR_QUALITY=0),
    "splitting": mock.patch.multiple(constants, SPLIT_SCORE=9),
    "assigning": mock.patch.object(steps, "assign", lambda groups, *_: [g.rows for g in groups]),
}


def sets(seed):
    """Seed 1 chose the settings, with the recipes and the real lists. The rest is the test."""
    folder = data("taxonomies")
    found = {
        "soc": lambda: leaves(folder / "soc-2018", seed),
        "iab": lambda: leaves(folder / "iab-content", seed),
        "banking77": lambda: messages(seed),
        "home": lambda: leaves(folder / "shopify-en", seed, under="Home & Garden"),
        "uat": lambda: leaves(folder / "uat", seed),
        "shopify-de": lambda: leaves(folder / "shopify-de", seed, under="Heim & Garten"),
        "recipes": lambda: tags("recipes"),
        "flipkart": lambda: real_list("flipkart/items.tsv"),
        "selfhosted": lambda: real_list("selfhosted/items.tsv"),
        "groceries": lambda: real_list("kitchenowl/en.tsv"),
        "groceries-de": lambda: real_list("kitchenowl/de.tsv", "deu"),
        "github-topics": lambda: real_list("github-topics/items.tsv"),
    }
    if seed:
        return found
    return found | {
        **{name: lambda name=name: tags(name) for name in ("photos", "marketplace")},
        **{name: lambda name=name: filed_items(name) for name in ("mwpd-gpc", "jobbert-esco")},
    }


def ward(vectors):
    """Ward's linkage, each centred vector averaged with its 8 neighbours."""
    points = unit(vectors - vectors.mean(axis=0))
    return linkage(unit(points[smallest(-points @ points.T, 9)].mean(axis=1)), "ward")


def every_cluster(names, joined):
    members, above = [[name] for name in names], {name: [] for name in names}
    for left, right in joined[:, :2].astype(int):
        members.append(members[left] + members[right])
        for name in members[-1]:
            above[name].append((len(members), ""))
    return groups_of(above)


def named_by_tf_idf(texts, labels):
    """For each text, the two words that weigh most in its cluster."""
    words = TfidfVectorizer(stop_words="english")
    weights, vocabulary = words.fit_transform(texts), words.get_feature_names_out()
    sums = {label: np.ravel(weights[labels == label].sum(axis=0)) for label in set(labels)}
    return [" ".join(vocabulary[np.argsort(-sums[label])[:2]]) for label in labels]


def evoc(names, vectors):
    """The clusters of all its layers, and the share of the items that are in none."""
    from evoc import EVoC

    layers = np.array(EVoC(random_state=0).fit(vectors).cluster_layers_).T
    above = {
        name: [((layer, label), "") for layer, label in enumerate(labels) if label >= 0]
        for name, labels in zip(names, layers.tolist(), strict=True)
    }
    return groups_of(above), float((layers < 0).all(axis=1).mean())


def print_tree(tree):
    for row in np.flatnonzero(tree.categories):
        items = np.flatnonzero((tree.parents == row) & ~tree.categories)
        listed = ", ".join(tree.names[item][:60] for item in items)
        print(f"{'  ' * (tree.depth[row] - 1)}{tree.names[row].upper()}: {listed}")


def terms_of(flat):
    encoder = default_encoder(flat.lang)
    terms = replace(Terms.without_vectors(flat.names), definitions=flat.definitions)
    return replace(terms, vectors=encoder.encode(terms.texts), encoder=encoder)


def tree_of(flat, terms):
    """A list that is drawn from a shipped taxonomy gets no names from it."""
    others = [found for found in read_taxonomies(flat.lang) if found.source != flat.source]
    return categorise(terms, TreeSettings(lang=flat.lang), CategoryOptions(), taxonomies=others)


def scores_of(flat, tree):
    row = {"F1": category_scores(tree_groups(tree, flat.names), flat.gold).f1}
    if flat.labels:
        homes = direct_categories(tree, flat.names)
        row["groups"] = adjusted_mutual_info_score(flat.labels, homes)
        row["name fit"] = name_fit([tree.names[home] for home in homes], flat.labels, JUDGE)
    return row


def measure(name, flat, printed, baselines):
    terms = terms_of(flat)
    tree, joined = tree_of(flat, terms), ward(terms.vectors)
    if printed:
        print_tree(tree)

    def f1(groups):
        return category_scores(groups, flat.gold).f1

    row = {"set": name, "F1": None, "groups": None, "name fit": None} | scores_of(flat, tree)
    row |= {
        "in Other": unplaced_share(tree),
        "categories": int(tree.categories.sum()),
        "at the top": int((tree.categories & (tree.depth == 1)).sum()),
        "doubtful": sum(map(is_doubtful, np.array(tree.names)[tree.categories])),
        "Ward F1": f1(every_cluster(flat.names, joined)),
    }
    if not baselines:
        return row
    own = scores_of(flat, tree_of(flat, replace(terms, encoder=None)))
    row |= {f"own {key}": own.get(key) for key in ("F1", "groups", "name fit")}
    row |= dict.fromkeys(("Ward groups", "Ward name fit"))
    if flat.labels:
        labels = fcluster(joined, len(set(direct_categories(tree, flat.names))), "maxclust")
        row["Ward groups"] = adjusted_mutual_info_score(flat.labels, labels)
        row["Ward name fit"] = name_fit(named_by_tf_idf(terms.texts, labels), flat.labels, JUDGE)
    plain = Builder(terms, TreeSettings(lang=flat.lang, search="exact")).tree()
    row["plain tree"] = f1(tree_groups(plain, flat.names))
    if importlib.util.find_spec("evoc"):
        groups, unplaced = evoc(flat.names, terms.vectors)
        row |= {"EVoC": f1(groups), "EVoC unplaced": unplaced}
    return row


def ablate(name, flat):
    """For each measure, what it gains or loses without each source and step."""
    terms = terms_of(flat)
    whole = scores_of(flat, tree_of(flat, terms))
    rows = {key: {"set": name, "measure": key, "all": score} for key, score in whole.items()}
    for what, patch in ABLATIONS.items():
        with patch:
            for key, score in scores_of(flat, tree_of(flat, terms)).items():
                rows[key][what] = score - whole[key]
    return list(rows.values())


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
    for flag in ("--print", "--validation", "--baselines", "--ablate", "--scale"):
        parser.add_argument(flag, action="store_true")
    given = parser.parse_args()
    if given.scale:
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            return show("A long list, the encoder aside", pool.map(time_of, (10_000, 100_000), 1))
    known = sets(int(given.validation or given.ablate))
    lists = {n: known[n]() if n in known else leaves(Path(n), 0) for n in given.sets or known}
    if given.ablate:
        return show("Without each", [row for pair in lists.items() for row in ablate(*pair)])
    rows = [measure(name, flat, given.print, given.baselines) for name, flat in lists.items()]
    return show("Categories", rows)


if __name__ == "__main__":
    main()

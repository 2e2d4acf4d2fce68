"""Fit the weights that filing items starts from: loader/models/taxonomy/items.safetensors.

It needs the public data in ARBORVEC_DATA, and a few minutes. NAICS's index and banking77 are
among its sources, so it also writes weights that never saw them, to a folder that you name, and
benchmarks/items.py scores those two sets with these.

    python scripts/make_item_weights.py held-out/
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from training_trees import only, public_tree, subtrees

# isort: split
from item_sets import item_set, made_up_title

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import NOBODY, Ints, places_in_runs
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.listwise import Cases, Network
from arborvec.loader.models.model_file import save_model
from arborvec.loader.models.taxonomy.descriptions import Descriptions
from arborvec.loader.models.taxonomy.item_features import ItemComparison
from arborvec.loader.models.taxonomy.item_index import CategoryIndex
from arborvec.loader.models.taxonomy.item_model import ITEM_WEIGHTS, Examples, item_cases
from arborvec.loader.models.taxonomy.model import TaxonomyModel
from arborvec.loader.models.taxonomy.nodes import describe
from arborvec.loader.text.encoder import ENGLISH, SentenceEncoder

ENCODER = SentenceEncoder.named(ENGLISH)
CASES_A_LIST = 110
random = np.random.default_rng(0)


class Task(NamedTuple):
    """Categories, and items with the row of each one's category, or `NOBODY`."""

    tree: Hierarchy
    items: Terms
    homes: Ints


def described(terms: Terms) -> Descriptions:
    vectors = ENCODER.encode(terms.texts)
    return describe(Terms(terms.names, vectors, definitions=terms.definitions), ENCODER, "eng")


def coarser(task: Task, fewest: int) -> Task:
    """Without the categories that have fewer nodes below them. Their items go up."""
    tree = task.tree
    kept = shape.subtree_sizes(tree.parents) >= fewest
    rows = np.where(kept, np.cumsum(kept) - 1, NOBODY)
    homes = rows[shape.tops(tree.parents, kept)][task.homes]
    return Task(only(tree, np.flatnonzero(kept)), task.items, homes)


def leaves_as_items(tree: Hierarchy, titled: bool) -> Task:
    leaves = np.setdiff1d(np.arange(len(tree)), tree.parents)
    if titled:
        # By name, so that every task has the same titles and each is encoded once.
        leaves = leaves[[sum(tree.names[row].encode()) % 4 == 0 for row in leaves]]
    items = tree.terms.take(leaves)
    if titled:
        titles = [
            made_up_title(name, np.random.default_rng(list(name.encode()))) for name in items.names
        ]
        items = Terms.without_vectors(titles)
    return Task(tree, items, leaves)


def taxonomy_tasks() -> Iterator[Task]:
    """A taxonomy's leaves, or titles made of them, as items under its higher levels."""
    shopify, bestbuy = public_tree("shopify-en"), public_tree("bestbuy-categories")
    for tree in (public_tree("soc-2018", definitions=False), public_tree("iab-content"), bestbuy):
        for fewest in (3, 8):
            yield coarser(leaves_as_items(tree, titled=False), fewest)
    for titled, fewest in ((False, 2), (True, 2), (True, 5), (True, 15), (False, 60)):
        yield coarser(leaves_as_items(shopify, titled), fewest)
    for number, part in enumerate(subtrees(shopify, 300, 2_500, count=6)):
        yield coarser(leaves_as_items(part, titled=number % 2 == 0), 1 if number == 0 else 4)


def labelled_tasks(name: str) -> Iterator[Task]:
    found = item_set(name)
    rows = found.rows("train")[: 1_500 if name == "banking77" else 5_000]
    items = Terms.without_vectors([found.texts[row] for row in rows])
    for tree in (found.tree, found.tree.with_terms(definitions=None)):
        task = Task(tree, items, found.homes[rows])
        yield task
        if name != "banking77":
            yield from (task, coarser(task, 4), coarser(task, 20))


def cases_of(task: Task, features: list[str]) -> Iterator[Cases]:
    """Lists of all sizes, with even or skewed shares, beside none, a few or many examples."""
    tree, homes = task.tree, task.homes
    categories = CategoryIndex(described(tree.terms), tree.parents, np.ones(len(tree), bool))
    pool = Examples(described(task.items), homes)
    is_leaf = np.append(categories.graph.children == 0, [True, True])
    for filed in ("none",) * 4 + ("few", "even", "even", "many", "many", "some categories"):
        # Most trees keep their items at the leaves, and in most a few categories hold many.
        shares = np.exp(random.normal(size=(2, len(is_leaf))) * random.choice([0, 0.7, 1.5]))
        shares = shares[0] * np.append(shares[1][categories.tops], [1, 1])
        shares *= np.where(is_leaf, 1, random.choice([0.02, 0.1, 0.5]))
        order = np.argsort(random.exponential(size=len(homes)) / shares[homes])
        order = random.permutation(order[: max(60, int(0.6 * len(order)))])
        size = min(random.choice([8, 60, 300, 1_000, 1_000]), len(order) // 2)
        asked, rest = order[:size], order[size:][homes[order[size:]] >= 0]
        if filed == "even":
            rest = rest[np.argsort(homes[rest], kind="stable")]
            rest = rest[places_in_runs(homes[rest]) < random.choice([1, 3, 5, 10])]
        elif filed == "some categories":
            rest = rest[(random.random(len(tree)) < random.uniform(0.2, 0.8))[homes[rest]]]
        else:
            rest = rest[: {"none": 0, "few": random.choice([5, 30, 150]), "many": 2_500}[filed]]
        index, wanted = pool.index(categories, rest), homes[asked]
        # An item whose whole branch is barred fits nowhere.
        strangers = np.flatnonzero((random.random(size) < 0.03) & (wanted >= 0))
        barred = {
            row: np.flatnonzero(categories.tops == categories.tops[wanted[row]]).tolist()
            for row in strangers.tolist()
        }
        compared = ItemComparison(index, pool.items.take(asked), barred)
        compared.parts = [slice(0, min(size, CASES_A_LIST))]
        features[:] = features or compared.features(compared.parts[0])
        cases = Cases(*(side[:CASES_A_LIST] for side in item_cases(compared, wanted, features)))
        yield cases._replace(features=cases.features.astype(np.float16))


def fit(parts: list[Cases], features: list[str], path: Path) -> None:
    cases = Cases.joined(parts)
    network = Network.untrained(cases, units=48).fitted(cases, 2_000, 0.003, dropout=0.4, decay=0.5)
    save_model(TaxonomyModel(features, network), path)
    print(f"Fitted on {len(cases.right):,} cases, and wrote {path}.")


def all_cases(features: list[str]) -> dict[str, list[Cases]]:
    sources = {name: labelled_tasks(name) for name in ("naics-index", "banking77")}
    return {
        name: [cases for task in tasks for cases in cases_of(task, features)]
        for name, tasks in (sources | {"taxonomies": taxonomy_tasks()}).items()
    }


def main(held_out: Path) -> None:
    features: list[str] = []
    cases = all_cases(features)
    for unseen in ("", "naics-index", "banking77"):
        parts = [part for name in cases if name != unseen for part in cases[name]]
        fit(parts, features, held_out / f"{unseen}.safetensors" if unseen else ITEM_WEIGHTS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

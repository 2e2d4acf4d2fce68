"""Fit the weights that placing starts from: loader/models/taxonomy/weights.safetensors.

It needs the public taxonomies in ARBORVEC_DATA, and a few minutes. None of its sources is in the
placement benchmark, so that benchmark scores the very weights that are shipped.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from training_trees import distinct, names_only, only, public_tree, subtrees, wordnet_nouns

from arborvec.loader.build.tree_vectors import embedded
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.listwise import Cases, Network
from arborvec.loader.models.model_file import save_model
from arborvec.loader.models.taxonomy import nodes
from arborvec.loader.models.taxonomy.descriptions import Similarity
from arborvec.loader.models.taxonomy.graph import Graph
from arborvec.loader.models.taxonomy.learning import hidden_cases
from arborvec.loader.models.taxonomy.model import WEIGHTS, TaxonomyModel, TaxonomyScorer
from arborvec.loader.models.taxonomy.projections import Projections
from arborvec.loader.text.encoder import ENGLISH, SentenceEncoder

ENCODER = SentenceEncoder.named(ENGLISH)
random = np.random.default_rng(0)


def sources() -> list[Hierarchy]:
    wordnet = wordnet_nouns()
    return [
        public_tree("iab-content"),
        public_tree("cell-ontology"),
        distinct(public_tree("soc-2018")),
        distinct(public_tree("naics-2022", definitions=False)),
        *subtrees(wordnet, 150, 900, count=14),
    ]


def variants(source: Hierarchy) -> Iterator[Hierarchy]:
    """The shapes that users' taxonomies have: large or small, with definitions or without."""
    yield source
    yield names_only(source)
    parts = subtrees(source, 40, 250, len(source) // 250) + subtrees(
        source, 10, 40, len(source) // 200
    )
    for part in parts:
        yield part if random.random() < 0.5 else names_only(part)
    for level in np.unique(source.depth):
        # Without its lower levels, so that broad terms are newcomers too.
        if 20 < (source.depth <= level).sum() < 0.6 * len(source):
            yield only(source, np.flatnonzero(source.depth <= level))


def flat(source: Hierarchy) -> Hierarchy:
    """A plain list of categories, with all that lay below each as its items."""
    level = 1 + np.argmax(np.bincount(source.depth)[1:] >= min(8, np.bincount(source.depth).max()))
    categories = source.depth == level
    tops = shape.tops(source.parents, categories)
    tree = replace(
        source, parents=np.where(categories, ROOT, tops), categories=categories, also_under=[]
    )
    return only(tree, np.flatnonzero(source.depth >= level))


def cases_of(
    tree: Hierarchy, strangers: Terms, features: list[str], hidden_share: float = 0.2
) -> Iterator[Cases]:
    """Hidden leaves, and a few terms of other domains, for which no parent is right."""
    tree = embedded(tree, ENCODER)
    own = nodes.graph_of(tree)
    examples = random.permutation(nodes.examples_of(tree, own))
    size = max(1, int(hidden_share * len(examples)))
    chosen = strangers.take(random.choice(len(strangers), 1 + min(size, 250) // 15, replace=False))
    terms = tree.terms.followed_by(chosen)
    similarity = Similarity(nodes.describe(terms, ENCODER, "eng"))
    foreign = np.arange(len(tree), len(terms))
    graph = Graph(own.edges, np.ones(len(terms), bool), np.append(own.candidates, foreign < 0))
    for start in range(0, len(examples) - size + 1, size)[:3]:
        hidden = examples[start : start + size]
        asked = np.sort(np.append(hidden[:250], foreign[: 0 if start and size < 15 else None]))
        unasked = np.setdiff1d(np.append(hidden, foreign), asked)
        cases = hidden_cases(terms, similarity, graph.without(unasked), asked, features)
        yield cases._replace(features=cases.features.astype(np.float16))


def feature_names(tree: Hierarchy) -> list[str]:
    terms = embedded(tree, ENCODER).terms
    described, rows = nodes.describe(terms, ENCODER, "eng"), np.arange(1)
    scorer = TaxonomyScorer(
        terms, Projections(Similarity(described), nodes.graph_of(tree)), described, rows
    )
    return list(scorer.features(rows, rows[:, None]))


def all_cases(trees: list[Hierarchy], features: list[str]) -> Iterator[Cases]:
    for number, source in enumerate(trees):
        # WordNet's branches have little in common with each other, or with the other sources.
        other = trees[-1 - number % 7 if number < len(trees) - 7 else 4 + number % 7]
        strangers = embedded(other, ENCODER).terms
        for tree in variants(source):
            yield from cases_of(tree, strangers, features)
        for hidden_share in (1.0, 0.9):
            yield from cases_of(flat(source), strangers, features, hidden_share)


def main() -> None:
    trees = sources()
    features = feature_names(trees[0])
    cases = Cases.joined(list(all_cases(trees, features)))
    network = Network.untrained(cases, units=128).fitted(
        cases, 5_000, 0.003, dropout=0.4, decay=0.1
    )
    save_model(TaxonomyModel(features, network), WEIGHTS)
    print(f"Fitted on {len(cases.right):,} cases, and wrote {WEIGHTS}.")


if __name__ == "__main__":
    main()

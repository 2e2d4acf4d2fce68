"""Fit the weights of `--guide general`, one file in loader/models/general for each encoder.

It needs the public taxonomies in ARBORVEC_DATA, and about ten minutes of one core. SOC, MeSH, IAB
and UAT are not among its sources, so benchmarks/general.py scores the shipped weights themselves.
"""

import sys
from collections.abc import Iterable, Iterator

import numpy as np
from training_trees import distinct, only, public_tree, subtrees, wordnet_nouns

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT, Floats, unit
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.general.features import Knowledge
from arborvec.loader.models.general.model import WEIGHTS, GeneralModel, GeneralScorer
from arborvec.loader.models.listwise import Cases, Network
from arborvec.loader.models.model import named_columns
from arborvec.loader.models.model_file import save_model
from arborvec.loader.models.ranking import shortlists
from arborvec.loader.models.taxonomy.nodes import graph_of
from arborvec.loader.text.encoder import ENGLISH, SentenceEncoder

# A tree, and its language.
Source = tuple[Hierarchy, str]

_CASES_A_LIST = 120
_LISTS_A_DOMAIN = 12
_RIDGE = 8.0
random = np.random.default_rng(0)


def domains(multilingual: bool) -> dict[str, list[Source]]:
    """Sources in groups that have little in common with each other."""
    branches = subtrees(wordnet_nouns(), 60, 700, count=36 if multilingual else 90)
    shop = [(public_tree("shopify-en"), "eng")]
    shop += [(public_tree("shopify-de"), "deu")] if multilingual else []
    shop += [] if multilingual else [(public_tree("bestbuy-categories"), "eng")]
    return {
        "shop": shop,
        "cells": [(public_tree("cell-ontology", definitions=False), "eng")],
        "industries": [(public_tree("naics-2022", definitions=False), "eng")],
    } | {f"wordnet {n}": [(each, "eng") for each in branches[n::3]] for n in range(3)}


def knowledge_of(sources: Iterable[Source], encoder: Encoder) -> Knowledge:
    low, high, weights, everyone, breadth = [], [], [], [], []
    for tree, _ in sources:
        vectors, children = unit(encoder.encode(tree.names)), np.flatnonzero(tree.parents != ROOT)
        parents, sizes = tree.parents[children], np.log(shape.subtree_sizes(tree.parents))
        low.append(vectors[children])
        high.append(vectors[parents])
        # Or a few large families would draw every term toward their parents.
        weights.append(np.bincount(parents)[parents] ** -0.5)
        everyone.append(vectors)
        breadth.append(sizes - sizes.mean())
    below, above = (
        np.concatenate(v) * np.sqrt(np.concatenate(weights))[:, None] for v in (low, high)
    )
    to_parent = _ridge(below, above - below / 2) + np.eye(below.shape[1]) / 2
    fitted = to_parent, _ridge(np.concatenate(everyone), np.concatenate(breadth))
    return Knowledge(*(each.astype(np.float32) for each in fitted))


def _ridge(inputs: Floats, targets: Floats) -> Floats:
    return np.linalg.solve(inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1]), inputs.T @ targets)


def lists_of(source: Hierarchy, count: int) -> Iterator[Hierarchy]:
    """The lists that users have: one branch, small or large, or the upper levels of several."""
    yield from subtrees(source, 40, 700, count)
    yield from subtrees(source, 12, 150, count, seed=1)
    levels = [level for level in np.unique(source.depth) if level > 1]
    for level in levels if count > 1 else random.choice(levels, 1):
        upper = np.flatnonzero(source.depth <= level)
        if 20 < len(upper) < min(2_500, len(source)):
            yield only(source, upper)


def cases_of(
    tree: Hierarchy, lang: str, encoder: Encoder, knowledge: Knowledge, features: list[str]
) -> Cases:
    """An empty list of `features` is filled with all that there are."""
    terms = Terms(tree.names, encoder.encode(tree.names))
    scorer, graph = GeneralScorer(terms, lang, knowledge), graph_of(tree)
    children = random.permutation(len(tree))[: _CASES_A_LIST * (1 + len(tree) // 400)]
    parts = []
    for places, candidates in shortlists(scorer, children):
        found = scorer.features.of(children[places], candidates)
        features[:] = features or found
        values = named_columns(found, features).astype(np.float16)
        parts.append(Cases(values, graph.is_parent(children[places], candidates), candidates >= 0))
    return Cases.joined(parts)


def cases_by_domain(
    groups: dict[str, list[Source]], encoder: Encoder, features: list[str]
) -> dict[str, Cases]:
    """Each domain is seen with the knowledge of the others only, as a user's list will be."""
    found = {}
    for name, own in groups.items():
        others = (each for other in groups if other != name for each in groups[other])
        knowledge = knowledge_of(others, encoder)
        found[name] = Cases.joined(
            [
                cases_of(distinct(tree), lang, encoder, knowledge, features)
                for source, lang in own
                for tree in lists_of(source, _LISTS_A_DOMAIN if len(own) < 3 else 1)
            ]
        )
    return found


def fitted(cases: Cases) -> Network:
    return Network.untrained(cases, units=96).fitted(cases, 3_000, 0.003, dropout=0.4, decay=0.1)


def main() -> None:
    for name in sys.argv[1:] or WEIGHTS:
        encoder, groups, features = (
            SentenceEncoder.named(name),
            domains(name != ENGLISH),
            list[str](),
        )
        cases = Cases.joined(list(cases_by_domain(groups, encoder, features).values()))
        knowledge = knowledge_of((each for own in groups.values() for each in own), encoder)
        save_model(GeneralModel(features, encoder, fitted(cases), knowledge), WEIGHTS[name])
        print(f"Fitted on {len(cases.right):,} cases, and wrote {WEIGHTS[name]}.")


if __name__ == "__main__":
    main()

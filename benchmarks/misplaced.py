"""How many of the nodes that are shown as misplaced really are, with errors planted in sound trees.

    python benchmarks/misplaced.py          the branches that are scored
    python benchmarks/misplaced.py --fit    other branches, on which the weights are fitted

Of each tree's nodes, 3% are moved with all below them: half anywhere, and half to a wrong parent
near the right one. The ranker learns from the damaged tree. Only a planted error counts as a find,
although the publishers' own trees have errors too.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from common import show
from placement import tag_tree
from taxonomies import public_tree, subtrees

from arborvec.loader.build import tree_vectors
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.placement import misplaced
from arborvec.loader.placement.ranker import Ranker
from arborvec.loader.text.encoder import default_encoder

PLANTED = 0.03
BRANCHED = ("shopify-en", "mesh", "uat")
WHOLE = {"fit": ("expansion-science", "iab-content"), "score": ("expansion-food", "schema-org")}
TAGS = {"fit": ("photos",), "score": ("recipes", "marketplace")}


def trees(part: str) -> Iterator[tuple[str, Hierarchy]]:
    """Every other branch of the large taxonomies is for fitting, and the rest are scored."""
    found = [
        (name, branch)
        for name in BRANCHED
        for branch in subtrees(public_tree(name), 150, 1_300, 40)[part == "fit" :: 2]
    ]
    found += [(name, public_tree(name)) for name in WHOLE[part]]
    found += [("tags", tag_tree(name)) for name in TAGS[part]]
    for name, tree in found:
        yield name, tree_vectors.embedded(tree, default_encoder("eng"))


def damaged(tree: Hierarchy, seed: int) -> tuple[Hierarchy, dict[int, str]]:
    """The tree with its planted errors, and for the row of each whether it is near or far."""
    random, planted = np.random.default_rng(seed), {}
    parents, inner = tree.parents.copy(), np.setdiff1d(tree.parents, [ROOT])
    small = shape.subtree_sizes(parents) <= len(tree) / 20
    movable = small & (parents != ROOT) & ~np.array(list(map(bool, tree.also_under)))
    for row in random.permutation(np.flatnonzero(movable))[: round(PLANTED * len(tree))].tolist():
        lca, depth = shape.LcaIndex(parents), np.append(shape.depths(parents), 0)
        shared = lca(inner, np.full(len(inner), parents[row]))
        # A node is not wrong under its own ancestor, and cannot go under itself.
        wrong = (shared != inner) & (lca(inner, np.full(len(inner), row)) != row)
        steps = depth[inner] + depth[parents[row]] - 2 * depth[shared]
        near = wrong & (steps <= 2)
        allowed = near if len(planted) % 2 and near.any() else wrong
        if allowed.any():
            place = random.choice(np.flatnonzero(allowed))
            parents[row], planted[row] = inner[place], "near" if near[place] else "far"
    return replace(tree, parents=parents), planted

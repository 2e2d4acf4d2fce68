"""How many of the nodes that are shown as misplaced really are, with errors planted in sound trees.

    python benchmarks/misplaced.py          the branches that are scored
    python benchmarks/misplaced.py --fit    other branches, on which the weights are fitted
    python benchmarks/misplaced.py mesh     a whole public taxonomy

Of each tree's nodes, 3% are moved with all below them: half anywhere, and half to a wrong parent
near the right one. The ranker learns from the damaged tree. Only a planted error counts as a find,
although the publishers' own trees have errors too.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from common import show
from placement import tag_tree
from sklearn.linear_model import LogisticRegression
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
        yield name, embedded(tree)


def embedded(tree: Hierarchy) -> Hierarchy:
    return tree_vectors.embedded(tree, default_encoder("eng"))


def damaged(tree: Hierarchy, seed: int) -> tuple[Hierarchy, dict[int, str]]:
    """The tree with its planted errors, and for the row of each whether it is near or far."""
    random, planted = np.random.default_rng(seed), {}
    parents, holders = tree.parents.copy(), np.setdiff1d(tree.parents, [ROOT])
    # Few errors put a node under a leaf.
    leaves = np.setdiff1d(np.flatnonzero(tree.categories), holders)
    inner = np.union1d(holders, random.permutation(leaves)[: len(holders) // 5])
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


def fit() -> None:
    signs, is_error, count = [], [], 0
    for _, sound in trees("fit"):
        for tree, planted in (damaged(sound, seed) for seed in (0, 1)):
            found = list(misplaced.doubts(Ranker(tree, cached=False)))
            signs += [doubt.signs for doubt in found]
            is_error += [tree.rows[doubt.found.key] in planted for doubt in found]
            count += len(planted)
    model = LogisticRegression(C=100, fit_intercept=False, max_iter=2_000).fit(signs, is_error)
    print(dict(zip(misplaced.WEIGHTS, model.coef_[0].round(2).tolist(), strict=True)))
    chances, is_error = model.predict_proba(signs)[:, 1], np.array(is_error)
    rows = [
        {"chance": least, "precision": shown.mean(), "recall": shown.sum() / count}
        for least in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
        if len(shown := is_error[chances >= least])
    ]
    show("On the branches that were fitted", rows)


def counts(sound: Hierarchy) -> Counter[str]:
    """The baseline shows as many nodes: those that are least like their parents and siblings."""
    tree, planted = damaged(sound, seed=2)
    ranker = Ranker(tree, cached=False)
    shown = {tree.rows[each.key]: each for each in misplaced.misplaced(ranker, len(tree))}
    right = shown.keys() & planted.keys()
    return Counter(
        nodes=len(tree),
        shown=len(shown),
        right=len(right),
        mended=sum(shown[row].suggested == sound.parent_keys[row] for row in right),
        baseline=len(planted.keys() & misplaced.suspects(ranker)[: len(shown)].tolist()),
        sound=len(misplaced.misplaced(Ranker(sound, cached=False), len(sound))),
    ) + Counter([*planted.values(), *(f"found {planted[row]}" for row in right)])


def score(found: Iterable[tuple[str, Hierarchy]]) -> None:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, tree in found:
        totals[name] += counts(tree)
    totals["all"] = sum(totals.values(), Counter())
    rows = [
        {"trees": name, "nodes": each["nodes"], "planted": each["near"] + each["far"]}
        | {"shown": each["shown"], "precision": each["right"] / max(1, each["shown"])}
        | {"baseline": each["baseline"] / max(1, each["shown"])}
        | {"recall": each["right"] / (each["near"] + each["far"])}
        | {kind: each[f"found {kind}"] / max(1, each[kind]) for kind in ("near", "far")}
        | {"true parent": each["mended"] / max(1, each["right"]), "when sound": each["sound"]}
        for name, each in totals.items()
    ]
    show("Doubts", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("whole", nargs="*")
    options = parser.parse_args()
    if options.fit:
        fit()
    else:
        whole = [(name, embedded(public_tree(name))) for name in options.whole]
        score(whole or trees("score"))

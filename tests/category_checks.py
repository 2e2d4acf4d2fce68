"""What holds of every tree of categories, and ways to read one."""

from collections import Counter

import numpy as np

import arborvec

TAGS = arborvec.sample_path("tags").read_text("utf-8").splitlines()


def paths(tree):
    """By key, the names from the top down to the entity."""
    return {
        key: [*reversed(tree.ancestors(key)), name]
        for key, name in zip(tree.keys, tree.names, strict=True)
    }


def items_under(tree, category):
    items = {key for key, made in zip(tree.keys, tree.categories, strict=True) if not made}
    return {path[-1] for key, path in paths(tree).items() if key in items and category in path[:-1]}


def check_shape(tree, keys, depth=3):
    merged = [key for group in tree.merged_keys for key in group]
    listed = [key for key in tree.keys if not key.startswith("category:")]
    assert sorted(listed + merged) == sorted(keys)
    children = np.bincount(tree.parents + 1, minlength=len(tree) + 1)[1:]
    # "Other" may hold one item, which would else be under no category.
    least = np.where(np.array(tree.keys) == "category:other", 1, 2)
    assert (children >= least)[tree.categories].all() and not children[~tree.categories].any()
    assert not tree.categories.any() or (tree.parents[~tree.categories] >= 0).all()
    assert tree.depth[tree.categories].max(initial=0) <= depth
    places = [(p, name.casefold()) for p, name in zip(tree.parents, tree.names, strict=True)]
    uses = Counter(places)
    assert all(uses[places[row]] == 1 for row in np.flatnonzero(tree.categories))

"""Following a tree's --known file as it is now."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.forest import Forest
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.pairs import End, Pair
from arborvec.loader.core.recipe import Recipe
from arborvec.loader.core.term_matches import identity, match_terms
from arborvec.loader.core.terms import Terms
from arborvec.loader.readers.pairs import known_edges
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Edge, Node
from arborvec.output import counted, log, some


def read(recipe: Recipe, lang: str) -> list[Pair] | None:
    """The edges of the remembered file. With None, those that the tree has are all there is."""
    if recipe.known and not Path(recipe.known).exists():
        log.warning("%s is gone, so only the known edges that the tree has are kept.", recipe.known)
        return None
    return known_edges(recipe.known, lang, recipe.known_columns) if recipe.known else None


def follow(
    draft: Draft, pairs: Sequence[Pair], source: Terms | None, *, makes_categories: bool
) -> tuple[dict[str, str], list[Pair]]:
    """Propose the file's edges for the stored entities, and release those that it no longer has.

    Gives each key's known parent, newcomers' too, and the pairs whose child is no entity.
    """
    tree = draft.stored_tree()
    keys = _keys_of(draft, tree, source, [end for pair in pairs for end in pair.ends if end])
    if makes_categories:
        _make_parents(draft, pairs, keys)
    parents, unmatched = _edges(pairs, keys)
    old = dict.fromkeys(tree.keys[row] for row in np.flatnonzero(tree.known).tolist())
    differing = [
        key
        for key, parent in parents.items()
        if key not in tree.rows or key not in old or parent != tree.above(key)[0]
    ]
    draft.load([*differing, *(released := [key for key in old if key not in parents])])
    for key in differing:
        node = draft[key]
        if node.in_tree and node.parent != parents[key]:
            draft.set(key, edge=Edge(parents[key], known=True))
        elif node.edge and not node.edge.pinned:
            draft.set(key, edge=node.edge._replace(known=True))
    for key in released:
        if edge := draft[key].edge:
            draft.set(key, edge=edge._replace(known=False))
    return parents, unmatched


def _keys_of(
    draft: Draft, tree: Hierarchy, source: Terms | None, ends: list[End]
) -> dict[str, str]:
    """Each term's key, by its `identity`. The file has the source's names, whatever was renamed."""
    names = dict(zip(tree.keys, tree.names, strict=True))
    for key in draft.decided_keys():
        names |= {each: name for each, (_, name) in draft[key].listed.items()}
    names |= dict(zip(source.keys, source.names, strict=True)) if source else {}
    keys = list(names)
    aliases = [tree.aliases[tree.rows[key]] if key in tree.rows else () for key in keys]
    found = match_terms(ends, keys, list(names.values()), aliases=aliases)
    return {term: keys[row] for term, row in found.rows.items()} | {"": ""}


def _make_parents(draft: Draft, pairs: Sequence[Pair], keys: dict[str, str]) -> None:
    """Make a category of each parent that the tree lacks, if anything is to go under it."""
    while missing := {
        identity(high): str(high)
        for low, high in (pair.ends for pair in pairs)
        if identity(low) in keys and identity(high) not in keys
    }:
        for key, name in missing.items():
            keys[key] = key
            if not draft[key].exists:
                draft.put(key, Node("Category", Edge(""), name=name, made_by="arborvec"))


def _edges(pairs: Sequence[Pair], keys: dict[str, str]) -> tuple[dict[str, str], list[Pair]]:
    """The edges that make a forest, the earlier first; and the pairs with an unknown child."""
    distinct = [key for key in dict.fromkeys(keys.values()) if key]
    rows = dict(zip(distinct, range(len(distinct)), strict=True)) | {"": ROOT}
    forest, parents, unmatched, left_out = Forest(len(distinct)), {}, [], []
    for pair in pairs:
        child, parent = (keys.get(identity(end)) for end in pair.ends)
        if not child:
            unmatched.append(pair)
        elif parent is not None and forest.attach(rows[child], rows[parent]):
            parents[child] = parent
        elif parent is None or parents.get(child) != parent:
            left_out.append(f"{pair.hyponym} > {pair.hypernym}")
    if left_out:
        log.warning(
            "Left out %s whose parent is no single entity, or that clash with earlier ones: %s.",
            *(counted(len(left_out), "known edge"), some(left_out)),
        )
    return parents, unmatched

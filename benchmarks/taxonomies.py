"""The public taxonomies, as trees with vectors. Their ids and row order give parents away."""

import csv
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from common import data

from arborvec.evaluation.placement import without
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.forest import first_choices
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms


def rows_of(name: str, file: str) -> list[dict[str, str]]:
    with data(f"taxonomies/{name}/{file}").open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def shuffled_tree(
    terms: dict[str, tuple[str, str | None]], edges: Iterable[tuple[str, str]]
) -> Hierarchy:
    """From each id's name and definition, and (child, parent) ids. Keys are new numbers."""
    ids = list(terms)
    np.random.default_rng(0).shuffle(ids)
    rows = {old: row for row, old in enumerate(ids)}
    pairs = [(rows[child], rows[parent]) for child, parent in dict.fromkeys(edges)]
    parents = first_choices({}, pairs, len(ids))
    also_under: list[tuple[str, ...]] = [()] * len(ids)
    for child, parent in pairs:
        if parents[child] not in (parent, ROOT):
            also_under[child] += (str(parent),)
    everyone = np.ones(len(ids), bool)
    bare = Terms.without_vectors(
        [terms[old][0] for old in ids], [str(row) for row in range(len(ids))]
    )
    return Hierarchy(
        replace(bare, counts=np.ones(len(ids)), definitions=[terms[old][1] for old in ids]),
        parents,
        known=everyone,
        categories=everyone,
        also_under=also_under,
    )


def public_tree(name: str, definitions: bool = True) -> Hierarchy:
    terms = {
        row["id"]: (row["name"], row["definition"] or None if definitions else None)
        for row in rows_of(name, "terms.tsv")
    }
    edges = [(row["child_id"], row["parent_id"]) for row in rows_of(name, "edges.tsv")]
    if name.startswith("expansion-"):
        # The set's own split: an edge in neither file stays out.
        edges = [
            (row["child"], row["parent"])
            for file in ("train.tsv", "test.tsv")
            for row in rows_of(name, file)
        ]
    return shuffled_tree(terms, [edge for edge in edges if edge[0] != edge[1]])


def own_test_rows(name: str, tree: Hierarchy) -> np.ndarray | None:
    """The rows of the terms in the set's `test.tsv`, if it has one."""
    if not name.startswith("expansion-"):
        return None
    wanted = {row["child"] for row in rows_of(name, "test.tsv")}
    return np.flatnonzero([each in wanted for each in tree.names])


def only(tree: Hierarchy, rows: np.ndarray) -> Hierarchy:
    return without(tree, np.setdiff1d(np.arange(len(tree)), rows))


def names_only(tree: Hierarchy) -> Hierarchy:
    return replace(
        tree.with_terms(definitions=None, vectors=tree.terms.vectors[:, :0]), geometry=None
    )


def distinct(tree: Hierarchy) -> Hierarchy:
    """One node a name, as in a list of terms. The highest stays, and gets the others' children."""
    first: dict[str, int] = {}
    for row in np.argsort(tree.depth, kind="stable").tolist():
        first.setdefault(tree.names[row].lower(), row)
    kept = np.array([*(first[name.lower()] for name in tree.names), ROOT])
    return only(replace(tree, parents=kept[tree.parents]), np.unique(kept[:-1]))


def subtrees(tree: Hierarchy, fewest: int, most: int, count: int, seed: int = 0) -> list[Hierarchy]:
    """Up to `count` of the largest subtrees within these sizes, at random. None holds another."""
    sizes, order = shape.subtree_sizes(tree.parents), shape.preorder(tree.parents)
    fits = (fewest <= sizes) & (sizes <= most)
    tops = np.flatnonzero(fits & ~np.append(fits, False)[tree.parents])
    starts = np.argsort(order)
    return [
        only(tree, order[starts[top] : starts[top] + sizes[top]])
        for top in np.random.default_rng(seed).permutation(tops)[:count]
    ]

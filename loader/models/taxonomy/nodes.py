"""From a tree and its newcomers to what the ranker reads."""

from collections.abc import Sequence

import numpy as np

from arborvec.loader.core.arrays import ROOT, Flags, Floats, Ints, spans
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms, described
from arborvec.loader.models.taxonomy.descriptions import Descriptions
from arborvec.loader.models.taxonomy.graph import Graph

_MOST_ALIASES = 12
# The learnt maps cost the cube of the width.
_WIDEST = 1_024


def describe(terms: Terms, encoder: Encoder | None, lang: str) -> Descriptions:
    """With an encoder, names and aliases get vectors of their own, and so do terms with none."""
    definitions: Sequence[str | None] = terms.definitions or [None] * len(terms)
    aliases = terms.aliases or [()] * len(terms)
    labels = [
        (name, *more[:_MOST_ALIASES]) for name, more in zip(terms.names, aliases, strict=True)
    ]
    vectors = np.array(terms.vectors, np.float32)
    missing = np.flatnonzero(np.isnan(vectors[:, 0]))
    if encoder and len(missing):
        vectors[missing] = encoder.encode(
            [described(terms.names[r], definitions[r]) for r in missing.tolist()]
        )
    by_label = np.repeat(vectors, [len(each) for each in labels], axis=0)
    unlike_text = [
        label if place or definition else None
        for each, definition in zip(labels, definitions, strict=True)
        for place, label in enumerate(each)
    ]
    wanted = {row: label for row, label in enumerate(unlike_text) if label is not None}
    if encoder and wanted:
        by_label[list(wanted)] = encoder.encode(list(wanted.values()))
    return Descriptions.of(labels, definitions, _narrowed(by_label), _narrowed(vectors), lang)


def _narrowed(vectors: Floats) -> Floats:
    """Very wide vectors after a fixed random projection, which nearly keeps their cosines."""
    if vectors.shape[1] <= _WIDEST:
        return vectors
    axes = np.random.default_rng(0).standard_normal((vectors.shape[1], _WIDEST), np.float32)
    return np.concatenate([vectors[span] @ axes for span in spans(len(vectors), 4_096)])


def graph_of(tree: Hierarchy) -> Graph:
    """The edges that a person chose or that end in a category; failing any, all edges."""
    linked = tree.parents != ROOT
    filed = linked & tree.categories[tree.parents]
    trusted = filed | (linked & tree.decided)
    children = np.flatnonzero(trusted if trusted.any() else linked)
    edges = np.stack([children, tree.parents[children]], axis=1)
    if any(tree.also_under):
        rows = tree.rows
        more = {
            (child, rows[key])
            for child in children.tolist()
            for key in tree.also_under[child]
            if rows.get(key, child) not in (child, tree.parents[child])
        }
        edges = np.concatenate([edges, np.array(sorted(more), np.int64).reshape(-1, 2)])
    items = linked & ~tree.categories
    holds_items = 2 * (filed & items).sum() > items.sum()
    everyone: Flags = np.ones(len(tree), bool)
    return Graph(edges, everyone, tree.categories if holds_items else everyone)


def examples_of(tree: Hierarchy, graph: Graph) -> Ints:
    """The leaves to learn from.

    In a taxonomy that a person made, those are the decided ones: the others are the ranker's own
    guesses. Where the categories were computed, the few decided edges are mostly corrections, and
    would mislead alone.
    """
    leaves = graph.leaves[graph.candidates[graph.parents[graph.leaves]]]
    holders = np.unique(graph.parents[leaves])
    if (
        2 * (tree.categories & ~tree.decided)[holders].sum() > len(holders)
        or not tree.decided.any()
    ):
        return leaves
    return leaves[tree.decided[leaves]]

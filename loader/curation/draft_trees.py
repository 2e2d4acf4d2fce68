"""Between a draft's nodes and a whole `Hierarchy`, both ways."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from arborvec.loader.core.arrays import ROOT, nullable
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Edge, Link, Node


def tree_of(draft: Draft, stored: Hierarchy) -> Hierarchy:
    """The tree as a joined draft has it, to compute from. `stored` is the stored one.

    Only the terms and the edges' ends and marks are there: no lengths, runner-ups or details.
    """
    if not draft.nodes:
        return stored
    changed = {key: node for key, node in draft.nodes.items() if node.in_tree}
    kept = [row for row, key in enumerate(stored.keys) if key in changed or key not in draft.nodes]
    entered = [key for key in changed if key not in stored.rows]
    keys = [stored.keys[row] for row in kept] + entered
    rows = dict(zip(keys, range(len(keys)), strict=True)) | {"": ROOT}
    old = (
        *(stored.names, stored.power.tolist(), stored.definitions, stored.aliases),
        *(stored.merged_keys, stored.parent_keys, stored.also_under, stored.made_by),
        *(flags.tolist() for flags in (stored.pinned, stored.known, stored.categories)),
    )
    columns: list[list[Any]] = [[each[row] for row in kept] + [None] * len(entered) for each in old]
    for key, node in changed.items():
        assert node.edge
        values = (
            *(node.name, node.power, node.definition, node.aliases),
            *(node.merged_keys, node.edge.parent, node.above[1:], node.made_by),
            *(node.edge.pinned, node.edge.known, node.label == "Category"),
        )
        for column, value in zip(columns, values, strict=True):
            column[rows[key]] = value
    names, power, definitions, aliases, merged, parents, further, made_by, *flags = columns
    vectors = stored.terms.vectors[kept + [0] * len(entered)]
    vectors[len(kept) :] = np.nan
    for key, vector in draft.new_vectors.items():
        if key in rows and vectors.shape[1]:
            vectors[rows[key]] = vector
    terms = Terms(names, vectors, keys, np.array(power, np.float64), encoder=stored.terms.encoder)
    pinned, known, categories = (np.array(each, bool) for each in flags)
    return Hierarchy(
        replace(terms, definitions=definitions, aliases=aliases, merged_keys=merged),
        np.array([rows[parent] for parent in parents], np.int64),
        stored.settings,
        pinned=pinned,
        known=known,
        categories=categories,
        also_under=further,
        made_by=made_by,
        geometry=stored.geometry,
    )


def nodes_of(tree: Hierarchy) -> Iterator[tuple[str, Node]]:
    """Each entity of a computed tree as a node, ranked in the tree's order, with no vector yet."""
    links: dict[int, tuple[Link, ...]] = defaultdict(tuple)
    if also := tree.runner_ups:
        measures = nullable(also.distance), nullable(also.score)
        for child, up, *more in zip(*(each.tolist() for each in also[:3]), *measures, strict=True):
            links[child] += (Link("RUNNER_UP", tree.keys[up], *more),)
    flags = tree.pinned.tolist(), tree.known.tolist()
    edges = map(Edge, tree.parent_keys, nullable(tree.distance), nullable(tree.score), *flags)
    columns = tree.keys, edges, tree.categories.tolist(), tree.power.tolist()
    sources = tree.terms.nodes
    for row, (key, edge, is_category, power) in enumerate(zip(*columns, strict=True)):
        merged = tree.merged_keys[row]
        node = Node(
            "Category" if is_category else "Entity",
            edge,
            links.get(row, ()),
            tuple(sorted(sources[k] for k in (key, *merged) if k in sources)) if sources else (),
            name=tree.names[row],
            power=power,
            rank=row + 1,
            definition=tree.definitions[row],
            aliases=tree.aliases[row],
            merged_keys=merged,
            made_by=tree.made_by[row],
        )
        yield key, node

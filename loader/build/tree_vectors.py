"""Giving a tree in memory its vectors."""

from dataclasses import replace

import numpy as np

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT, Floats, Ints
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.hierarchy import Hierarchy, Space
from arborvec.loader.core.terms import Terms, described
from arborvec.loader.text.encoder import Encoder


def _texts(tree: Hierarchy, rows: Ints) -> list[str]:
    return [described(tree.names[row], tree.definitions[row]) for row in rows.tolist()]


def embedded(tree: Hierarchy, encoder: Encoder) -> Hierarchy:
    """A tree that had no vectors, with those of its names and definitions."""
    rows = np.arange(len(tree))
    vectors = encoder.encode(_texts(tree, rows))
    placement = Geometry.fit(vectors, tree.settings.metric, False).scaled_for(tree.power)
    return measured(replace(tree, space=Space(vectors, rows, placement, encoder)))


def measured(tree: Hierarchy) -> Hierarchy:
    """With the length of every edge, from the tree's vectors."""
    assert tree.space
    points = tree.space.placement.points(tree.space.vectors, tree.space.rows)
    problem = tree.space.placement.problem(points, tree.power)
    return replace(tree, distance=problem.distances(np.arange(len(tree)), tree.parents))


def with_vectors(tree: Hierarchy, stored: Terms, placement: Geometry) -> Hierarchy:
    """An entity that `stored` lacks is encoded, or with no encoder gets its children's mean."""
    places = dict(zip(stored.keys, range(len(stored)), strict=True))
    rows, vectors = np.array([places.get(key, -1) for key in tree.keys]), stored.vectors
    if len(missing := np.flatnonzero(rows < 0)):
        rows[missing] = len(vectors) + np.arange(len(missing))
        vectors = np.vstack(
            [vectors, np.full((len(missing), vectors.shape[1]), np.nan, np.float32)]
        )
        if stored.encoder:
            vectors[rows[missing]] = stored.encoder.encode(_texts(tree, missing))
        else:
            children = shape.children(tree.parents)
            for row in missing[np.argsort(-tree.depth[missing])].tolist():
                below = vectors[rows[children[row]]]
                if len(below := below[~np.isnan(below[:, 0])]):
                    vectors[rows[row]] = below.mean(axis=0)
    return replace(tree, space=Space(vectors, rows, placement, stored.encoder))


def embeddings_of(tree: Hierarchy) -> Terms:
    """The entities that have a vector, in insertion order, with their power as counts."""
    assert tree.space
    vectors, rows = tree.space.vectors, tree.space.rows
    in_order = np.array_equal(rows, np.arange(len(vectors)))
    found = Terms(
        tree.names,
        vectors if in_order else vectors[rows],
        tree.keys,
        tree.power,
        encoder=tree.space.encoder,
        definitions=tree.definitions if any(tree.definitions) else None,
        aliases=tree.aliases if any(tree.aliases) else None,
    )
    real = np.flatnonzero(~np.isnan(found.vectors[:, 0]))
    return found if len(real) == len(found) else found.take(real)


def lengths(placement: Geometry, children: Floats, parents: Floats, to_root: list[bool]) -> Floats:
    """The distance between each pair of raw vectors, or from the child's to the root."""
    count = len(children)
    problem = placement.problem(
        placement.points(np.vstack([children, parents])), np.ones(2 * count)
    )
    return problem.distances(np.arange(count), np.where(to_root, ROOT, count + np.arange(count)))


def part_of(tree: Hierarchy, kept: Ints) -> Hierarchy:
    """The ascending `kept` rows. One whose parent is left out goes up to the next that is kept."""
    is_kept = np.isin(np.arange(len(tree)), kept)
    # The nearest kept entity at or above each, or else the top of its branch.
    nearest = np.append(shape.tops(tree.parents, is_kept), ROOT)
    return replace(tree, parents=nearest[tree.parents], runner_ups=None).take(kept)

"""Giving a tree in memory its vectors, and measuring its edges."""

from dataclasses import replace

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT, Floats, unit
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms, described
from arborvec.loader.search.problem import Problem


def problem_of(
    geometry: Geometry, points: Floats, power: Floats, horizon: int | None = None
) -> Problem:
    """The search for the parents of these points. None from `horizon` on may be a parent."""
    root: Floats | None = np.zeros(len(geometry.root), np.float32)
    if geometry.metric == "cosine":
        root = unit(geometry.root[None])[0] if geometry.root.any() else None
    with np.errstate(over="ignore"):
        scaled = np.maximum(power / geometry.power_scale, 1)
        if not np.isfinite(scaled.sum()):
            raise InputError(
                f"The powers run from {power[power > 0].min():g} to {power.max():g}, too wide "
                "a range to compute with. Round the extreme counts, or use --power hubness."
            )
    return Problem(points, root, scaled, geometry.metric, horizon)


def embedded(tree: Hierarchy, encoder: Encoder) -> Hierarchy:
    """The tree with the vectors of its names and definitions."""
    vectors = encoder.encode(tree.terms.texts)
    geometry = Geometry.fit(vectors, tree.settings.metric, False).scaled_for(tree.power)
    return measured(replace(tree.with_terms(vectors=vectors, encoder=encoder), geometry=geometry))


def measured(tree: Hierarchy) -> Hierarchy:
    """The tree with the length of every edge, from its vectors."""
    assert tree.geometry
    problem = problem_of(tree.geometry, tree.geometry.points(tree.terms.vectors), tree.power)
    return replace(tree, distance=problem.distances(np.arange(len(tree)), tree.parents))


def with_vectors(tree: Hierarchy, stored: Terms, geometry: Geometry) -> Hierarchy:
    """The tree with the `stored` vectors.

    An entity that has none is encoded, or with no encoder gets its children's mean.
    """
    vectors, missing = stored.vectors, []
    if stored.keys != tree.keys:
        places = dict(zip(stored.keys, range(len(stored)), strict=True))
        rows = np.array([places.get(key, -1) for key in tree.keys], np.int64)
        vectors = vectors[rows] if places else np.empty((len(rows), vectors.shape[1]), np.float32)
        vectors[rows < 0], missing = np.nan, np.flatnonzero(rows < 0).tolist()
    if missing and stored.encoder:
        texts = [described(tree.names[row], tree.definitions[row]) for row in missing]
        vectors[missing] = stored.encoder.encode(texts)
    elif missing:
        children = shape.children(tree.parents)
        for row in sorted(missing, key=lambda row: -tree.depth[row]):
            below = vectors[children[row]]
            if len(below := below[~np.isnan(below[:, 0])]):
                vectors[row] = below.mean(axis=0)
    return replace(tree.with_terms(vectors=vectors, encoder=stored.encoder), geometry=geometry)


def lengths(geometry: Geometry, children: Floats, parents: Floats, to_root: list[bool]) -> Floats:
    """The distance between each pair of raw vectors, or from the child's to the root."""
    count = len(children)
    problem = problem_of(
        geometry, geometry.points(np.vstack([children, parents])), np.ones(2 * count)
    )
    return problem.distances(np.arange(count), np.where(to_root, ROOT, count + np.arange(count)))

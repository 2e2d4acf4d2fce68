"""Small subtrees laid out for the report."""

from dataclasses import dataclass

import numpy as np

from arborvec.loader.core import shape
from arborvec.loader.core.hierarchy import Hierarchy

_SIZES = (8, 16)
_DEEPEST = 5


@dataclass(frozen=True)
class Twig:
    """One line of a drawing. `parent_line` is None for its top."""

    name: str
    level: int
    parent_line: int | None
    distance: float | None
    confirmed: bool


def subtrees(tree: Hierarchy, confirmed: set[str], count: int, seed: int) -> list[list[Twig]]:
    """Disjoint small subtrees, drawn at random and not for how well they score."""
    order, sizes = shape.preorder(tree.parents), shape.subtree_sizes(tree.parents)
    places = np.flatnonzero((sizes[order] >= _SIZES[0]) & (sizes[order] <= _SIZES[1]))
    if not len(places):
        places = np.argsort(-sizes[order], kind="stable")[:1]
    drawings: list[list[Twig]] = []
    used: set[int] = set()
    for place in np.random.default_rng(seed).permutation(places).tolist():
        rows = order[place : place + min(sizes[order[place]], _SIZES[1])].tolist()
        rows = [row for row in rows if tree.depth[row] - tree.depth[rows[0]] <= _DEEPEST]
        if used.isdisjoint(rows):
            used.update(rows)
            drawings.append([
                Twig(
                    tree.names[row],
                    int(tree.depth[row] - tree.depth[rows[0]]),
                    rows.index(tree.parents[row]) if line else None,
                    None if np.isnan(tree.distance[row]) else float(tree.distance[row]),
                    tree.keys[row] in confirmed,
                )
                for line, row in enumerate(rows)
            ])  # fmt: skip
        if len(drawings) == count:
            break
    return drawings

"""What must be true of every tree that is written."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.output import some

# A key's parent, and then its further parents.
Above = Callable[[str], Sequence[str]]


class Cycle(Exception):
    def __init__(self, keys: list[str]) -> None:
        """`keys` lie on the cycle, each before its parent."""
        self.keys = keys


def top_down(starts: Iterable[str], above: Above) -> list[str]:
    """`starts` and all above them but the root, each after its parents. Raises `Cycle`."""
    done: dict[str, None] = {"": None}
    for start in starts:
        if start in done:
            continue
        # The way up from `start`, with the parents that each has yet to visit.
        path = {start: iter(above(start))}
        while path:
            key = next(reversed(path))
            for parent in path[key]:
                if parent in path:
                    keys = list(path)
                    raise Cycle(keys[keys.index(parent) :])
                if parent not in done:
                    path[parent] = iter(above(parent))
                    break
            else:
                path.popitem()
                done[key] = None
    return list(done)[1:]


def cycle_above(starts: Iterable[str], above: Above) -> list[str]:
    """The keys on one cycle that lies above `starts`, each before its parent; or none."""
    try:
        top_down(starts, above)
    except Cycle as cycle:
        return cycle.keys
    return []


def cycle_in(tree: Hierarchy) -> list[str]:
    """The keys on one cycle of parents and further parents, or none."""
    if rows := shape.cycle(tree.parents):
        return [tree.keys[row] for row in rows]
    if not any(tree.also_under):
        return []
    return cycle_above(
        (key for key, further in zip(tree.keys, tree.also_under, strict=True) if further),
        tree.above,
    )


def check_tree(tree: Hierarchy) -> None:
    """Refuse a whole tree that has an orphan, a cycle, or a key that names two things."""
    orphans = np.flatnonzero((tree.parents < ROOT) | (tree.parents >= len(tree))).tolist()
    if broken := [tree.keys[row] for row in orphans] or cycle_in(tree):
        raise InputError(
            f"The result is not a tree: {some(broken)} never reach the root. Check their vectors "
            "and counts."
        )
    keys = [*tree.keys, *chain.from_iterable(tree.merged_keys)]
    if len(set(keys)) < len(keys):
        doubled = [key for key, count in Counter(keys).items() if count > 1]
        raise InputError(f"The result has a key twice: {some(doubled)}. Give the rows other ids.")

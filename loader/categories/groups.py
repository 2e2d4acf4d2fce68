"""Choosing nested groups, by fit, from all that the clusters and the names propose."""

import math

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.outline import Category
from arborvec.loader.core.arrays import Flags, Floats, Ints, spans

# The weights of a group's fit: its share of its items' neighbours, its tightness, and its name.
_INSIDE, _TIGHT, _NAME = 0.4, 0.3, 0.35
# Groups wanted, over the square root of the number of items.
_GROUPS = 3.5
_VERY_TRUE = 0.68
# A group may lose or gain items to nest with the others, while it overlaps its old self this much.
_LEAST_OVERLAP = 0.7
_LARGEST_CHILD = 0.7
_NEIGHBOURS_SAY = 0.2, 0.55
_LARGEST_SHARE = 0.7


def smallest_group(count: int, detail: float) -> int:
    return max(2 if count < 30 else 3, round(count**0.75 / 33 / detail))


def most_at_the_top(count: int, detail: float) -> int:
    """The number of top categories beyond which broader ones are sought."""
    return round(max(4, min(0.6 * math.sqrt(count), 14) * math.sqrt(detail)))


def choose_groups(evidence: Evidence, depth: int, detail: float) -> Category:
    """Choose unnamed, nested categories. What no group takes is loose in their root."""
    count = len(evidence.texts)
    smallest = smallest_group(count, detail)
    if count < 2 * smallest:
        return Category(list(range(count)))
    proposed = {
        tuple(sorted(rows.tolist()))
        for source in (_clusters, _named_sets)
        for rows in source(evidence)
        if smallest <= len(rows) <= _LARGEST_SHARE * count
    }
    if not proposed:
        return Category(list(range(count)))
    candidates = sorted(proposed)
    fits, name_scores = _fits(candidates, evidence)
    wanted = _GROUPS * detail * count**0.5
    nested = _NestedGroups(count, smallest)
    for number in np.argsort(-fits.round(5), kind="stable"):
        # Once there are enough, a group is taken only for a very true name, or for strays.
        enough = len(nested.fits) >= wanted and nested.covers(candidates[number])
        if not enough or name_scores[number] >= _VERY_TRUE / detail**0.3:
            nested.offer(candidates[number], fits[number])
    return nested.outline(depth)


def ward(evidence: Evidence) -> Ints:
    """The pairs that Ward's linkage joins, in order. Clusters are numbered after the items."""
    distances = np.sqrt(np.maximum(2 - 2 * squareform(evidence.smooth, checks=False), 0))
    joined: Ints = linkage(distances, "ward")[:, :2].astype(np.int64)
    return joined


def _clusters(evidence: Evidence) -> list[Ints]:
    rows: list[Ints] = list(np.arange(len(evidence.smooth))[:, None])
    for left, right in ward(evidence):
        rows.append(np.concatenate([rows[left], rows[right]]))
    return rows


def _named_sets(evidence: Evidence) -> list[Ints]:
    """For each hypernym, shared phrase and heading: its items, as their neighbours amend them."""
    holds = evidence.vocabulary.holds
    around, sets = evidence.neighbours @ holds, []
    for say in _NEIGHBOURS_SAY:
        chosen = sparse.csc_array((1 - say) * holds + say * around > 0.45)
        sets += np.split(chosen.indices, chosen.indptr[1:-1])
    return sets


def _fits(groups: list[tuple[int, ...]], evidence: Evidence) -> tuple[Floats, Floats]:
    """Each group's fit, and how true its best name is.

    A good group keeps its items' neighbours in, is tight, and has a name that is true of it.
    """
    vocabulary, fits, name_scores = (
        evidence.vocabulary,
        np.zeros(len(groups)),
        np.zeros(len(groups)),
    )
    count = len(evidence.texts)
    for span in spans(len(groups), 500):
        sizes = np.array([len(group) for group in groups[span]])
        cells = np.ones(sizes.sum(), np.float32), np.concatenate(groups[span])
        members = sparse.csr_array(
            (*cells, np.append(0, sizes.cumsum())), (len(sizes), len(evidence.texts))
        )
        inside = (members @ evidence.neighbours).multiply(members).sum(axis=1) / sizes
        within = members.multiply(members @ evidence.smooth).sum(axis=1) / sizes**2
        inside = (inside - sizes / count) / (1 - sizes / count)
        name_scores[span] = vocabulary.name_scores(members).max(axis=1, initial=0)
        fits[span] = _INSIDE * inside + _TIGHT * within + _NAME * name_scores[span]
    return fits, name_scores


class _NestedGroups:
    """Groups of which any two are nested or apart. Earlier ones never yield to later ones."""

    def __init__(self, count: int, smallest: int) -> None:
        self.smallest = smallest
        self.groups: Flags = np.zeros((0, count), bool)
        self.sizes: Ints = np.zeros(0, np.int64)
        self.fits: list[float] = []

    def covers(self, rows: tuple[int, ...]) -> bool:
        return bool(self.groups[:, rows].any(axis=0).mean() > 0.5)

    def offer(self, rows: tuple[int, ...], fit: float) -> None:
        """Take a group if small changes make it nest."""
        shared = self.groups[:, rows].sum(axis=1)
        around = (shared > 0.6 * len(rows)) & (self.sizes >= len(rows))
        group = np.zeros(self.groups.shape[1], bool)
        group[list(rows)] = True
        crossing = np.flatnonzero((shared > 0) & ~around)
        for other in crossing[np.argsort(self.sizes[crossing], kind="stable")]:
            group[self.groups[other]] = 2 * shared[other] > self.sizes[other]
        group &= self.groups[around].all(axis=0)
        size, kept = int(group.sum()), int(group[list(rows)].sum())
        if size < self.smallest or kept < _LEAST_OVERLAP * (size + len(rows) - kept):
            return
        shared = self.groups[:, group].sum(axis=1)
        larger = np.maximum(self.sizes, size)
        if (shared > np.minimum(_LARGEST_CHILD * larger, larger - 2)).any():
            return
        self.groups = np.vstack([self.groups, group])
        self.sizes = np.append(self.sizes, size)
        self.fits.append(fit)

    def outline(self, depth: int) -> Category:
        root = Category()
        homes = np.full(self.groups.shape[1], root)
        worth = {}
        for number in np.argsort(-self.sizes, kind="stable"):
            category, rows = Category(), np.flatnonzero(self.groups[number])
            homes[rows[0]].children.append(category)
            homes[rows] = category
            worth[category] = np.log(len(rows)) * (self.fits[number] - 0.9 * min(self.fits))
        for row, home in enumerate(homes):
            home.items.append(row)
        _limit_depth(root, depth, worth)
        return root


def _limit_depth(root: Category, depth: int, worth: dict[Category, float]) -> None:
    """Dissolve the categories whose loss is least. The top ones stay, unless they are alone."""
    best: dict[Category, Floats] = {}
    kept: dict[Category, Flags] = {}
    for category in reversed(list(root.walk())[1:]):
        below = sum((best[child] for child in category.children), np.zeros(depth + 1))
        taken = np.append(-np.inf, worth[category] + below[:-1])
        kept[category], best[category] = taken >= below, np.maximum(taken, below)

    def cut(category: Category, levels: int) -> None:
        waiting = list(category.children)
        for child in waiting:
            if kept[child][levels] or (category is root and depth > 1):
                cut(child, levels - 1)
            else:
                waiting += child.children
                category.dissolve(child)

    cut(root, depth)

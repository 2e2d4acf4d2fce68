"""Step 2: narrow groups of items that hang together."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from arborvec.loader.categories import constants
from arborvec.loader.categories.describe import Description
from arborvec.loader.core.arrays import Floats, Ints


def cluster(description: Description, detail: float) -> list[list[int]]:
    """The clusters of Ward's linkage that together have the highest modularity."""
    count = len(description.names)
    resolution = constants.RESOLUTION * (count / 2000) ** constants.GROWTH * detail
    links = (description.neighbours + description.neighbours.T).toarray()
    rows = list(np.arange(count)[:, None])
    inside, best = [0.0] * count, [-1.0] * count
    labels = np.arange(count)
    for left, right in ward(description.similarity).tolist():
        rows.append(np.concatenate([rows[left], rows[right]]))
        inside.append(inside[left] + inside[right] + links[np.ix_(rows[left], rows[right])].sum())
        whole = inside[-1] - resolution * len(rows[-1]) ** 2 / count
        best.append(max(whole, best[left] + best[right]))
        if whole >= best[-1] or _are_one(rows[left], rows[right], description.similarity):
            labels[rows[-1]] = rows[-1][0]
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]


def _are_one(first: Ints, second: Ints, similarity: Floats) -> bool:
    """Whether no gap parts two clusters. Modularity would cut even a tight ball in pieces."""
    between = similarity[np.ix_(first, second)].mean()
    if between < 0.5 or len(first) + len(second) < 3:
        return False
    within = sum(similarity[np.ix_(rows, rows)].sum() - len(rows) for rows in (first, second))
    pairs = sum(len(rows) * (len(rows) - 1) for rows in (first, second))
    return bool(between >= constants.NO_GAP * within / pairs)


def ward(cosines: Floats) -> Ints:
    """The pairs that Ward's linkage joins, in order. Clusters are numbered after the points."""
    distances = np.sqrt(np.maximum(2 - 2 * squareform(cosines, checks=False), 0))
    joined: Ints = linkage(distances, "ward")[:, :2].astype(np.int64)
    return joined

"""Topics for sentences: narrow ones that hold every message, under a few broad ones."""

import numpy as np
from scipy import sparse

from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.groups import most_at_the_top, ward
from arborvec.loader.categories.names import choose_names
from arborvec.loader.categories.nest import add_parents, nest_under_siblings
from arborvec.loader.categories.outline import Category
from arborvec.loader.core.arrays import Floats, Ints, group_by

# Modularity's resolution, for 2,000 messages. A higher one gives more topics.
_RESOLUTION, _GROWTH = 6.5, 0.7
# A message's neighbours count this much, beside the cosine to a topic's centre.
_VOTE, _ROUNDS = 0.7, 3
# A message fits nowhere if it is under this share as near to its topic as messages usually are.
_LEAST_NEARNESS = 0.25


def topics_of(evidence: Evidence, depth: int, detail: float) -> Category:
    """Group sentences into named topics. Those that fit nowhere are loose in the root."""
    count = len(evidence.texts)
    if count < 4:
        return Category(list(range(count)))
    resolution = max(1, _RESOLUTION * (count / 2000) ** _GROWTH) * detail
    labels = _reassigned(_best_cut(evidence, resolution), evidence)
    *groups, loose = (rows.tolist() for rows in group_by(labels, count + 1))
    root = Category(loose, [Category(rows) for rows in groups if rows])
    names, tops = choose_names(root, evidence), most_at_the_top(count, detail)
    for child in [child for child in root.children if child not in names]:
        root.dissolve(child)
    if depth > 1 and len(root.children) > tops:
        add_parents(root, names, evidence, tops)
        nest_under_siblings(root, names, evidence, tops)
        names |= choose_names(root, evidence, {c: names[c] for c in root.children if c.children})
    for category, name in names.items():
        category.name = name.text
    return root


def _best_cut(evidence: Evidence, resolution: float) -> Ints:
    """Labels from the clusters of Ward's linkage that together have the highest modularity."""
    count, near = len(evidence.texts), evidence.neighbours
    links = (near + near.T).toarray()
    rows = list(np.arange(count)[:, None])
    inside, best = [0.0] * count, [-resolution / count] * count
    labels = np.arange(count)
    for left, right in ward(evidence):
        between = links[np.ix_(rows[left], rows[right])].sum()
        rows.append(np.concatenate([rows[left], rows[right]]))
        inside.append(inside[left] + inside[right] + between)
        whole = inside[-1] - resolution * len(rows[-1]) ** 2 / count
        best.append(max(whole, best[left] + best[right]))
        if whole >= best[-1]:
            labels[rows[-1]] = rows[-1][0]
    return labels


def _reassigned(labels: Ints, evidence: Evidence) -> Ints:
    """Move each message to its most similar topic. One that fits none gets the count."""
    count = len(labels)
    for _ in range(_ROUNDS):
        kept = np.flatnonzero(np.bincount(labels) > 1)
        if not len(kept):
            return np.full(count, count)
        members = (labels == kept[:, None]).astype(np.float32)
        sums = sparse.csr_array(members) @ evidence.similarity
        lengths = np.sqrt(np.maximum((sums * members).sum(axis=1, keepdims=True), 1e-6))
        nearness: Floats = (sums - members) / lengths
        labels = kept[(nearness + _VOTE * (evidence.neighbours @ members.T).T).argmax(axis=0)]
    nearest = nearness.max(axis=0)
    labels[nearest < _LEAST_NEARNESS * np.median(nearest)] = count
    labels[np.bincount(labels)[labels] < 2] = count
    return labels

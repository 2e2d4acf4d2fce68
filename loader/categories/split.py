"""Step 6: the items of a large category that a narrower name is true of get a subcategory."""

import numpy as np

from arborvec.loader.categories import constants
from arborvec.loader.categories.describe import Description
from arborvec.loader.categories.names import name_key
from arborvec.loader.categories.outline import Category


def split(root: Category, description: Description, depth: int, detail: float) -> None:
    """Add subcategories down to `depth`. At the top, they save items from "Other"."""
    vocabulary, language = description.vocabulary, description.language
    used = {name_key(category.name, language) for category in root.walk()}
    unused = np.array([name_key(name, language) not in used for name in vocabulary.names], bool)
    smallest = max(3, round(len(description.names) ** 0.5 / 6 / detail))
    waiting = [(root, 0)] if vocabulary.names and root.children else []
    for parent, level in waiting:
        while level < depth and len(parent.items) >= smallest:
            rows, whole = np.array(parent.items), len(parent.members())
            inside = vocabulary.holds[rows] > constants.LEAST_TRUE
            sizes = inside.sum(axis=0)
            tried = np.flatnonzero(unused & (sizes >= smallest) & (sizes <= 0.7 * whole))
            inside, sizes = inside[:, tried], sizes[tried]
            # A word that items share by chance, such as "mini", gathers no neighbours.
            together = (description.neighbours[rows][:, rows] @ inside * inside).sum(axis=0) / sizes
            scores = np.array(
                [vocabulary.scores_of(rows[own])[n] for n, own in zip(tried, inside.T, strict=True)]
            )
            scores = scores + constants.TOGETHER * (together - sizes / whole)
            if not len(tried) or scores.max() < constants.SPLIT_SCORE / detail**0.2:
                break
            best = int(scores.round(4).argmax())
            name = vocabulary.names[tried[best]]
            parent.children.append(Category(rows[inside[:, best]].tolist(), name=name))
            parent.items, unused[tried[best]] = rows[~inside[:, best]].tolist(), False
        waiting += [(child, level + 1) for child in parent.children]

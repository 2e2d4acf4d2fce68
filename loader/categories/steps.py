"""From the description of the items to named categories."""

from arborvec.loader.categories.assign import assign
from arborvec.loader.categories.cluster import cluster
from arborvec.loader.categories.describe import Description
from arborvec.loader.categories.names import name_groups
from arborvec.loader.categories.nest import nest
from arborvec.loader.categories.outline import Category
from arborvec.loader.categories.split import split


def outline_of(description: Description, depth: int, detail: float) -> Category:
    """Cluster, name, assign, nest and split. The items that fit nowhere are loose in the root."""
    count = len(description.names)
    if count < 4:
        return Category(list(range(count)))
    groups = name_groups(cluster(description, detail), description)
    groups = name_groups(assign(groups, description, 2 if count < 30 else 3), description)
    root = nest(groups if len(groups) > 1 else [], description, depth)
    # A message may have a phrase and be about something else.
    if not description.sentences:
        split(root, description, depth, detail)
    return root

"""A rebuilt tree keeps the keys and names of the categories whose members mostly stay."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from arborvec.loader.categories.outline import Category
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import KEY_PREFIX, OTHER
from arborvec.loader.core.pairs import Pair

_LEAST_OVERLAP = 0.5


def former_members(earlier: Hierarchy, rows: Mapping[str, int]) -> dict[str, list[int]]:
    """By each old category's key, the rows that its items have now. `rows` goes by key."""
    members = defaultdict(list)
    for row, key in enumerate(earlier.keys):
        above = earlier.parents[row] if key in rows and not earlier.categories[row] else ROOT
        while above != ROOT:
            if earlier.categories[above]:
                members[earlier.keys[above]].append(rows[key])
            above = earlier.parents[above]
    return dict(members)


def inherit(root: Category, earlier: Hierarchy, rows: Mapping[str, int], free: set[int]) -> None:
    """`free` holds the rows that may become categories."""
    former = former_members(earlier, rows)
    categories = list(root.walk())[1:]
    used = {category.key for category in categories}
    above = defaultdict(list)
    for key in sorted(former.keys() - used):
        for row in former[key]:
            above[row].append(key)
    stored = {key for key in earlier.keys if key in rows}
    old_rows = {rows[key] for key in stored if not earlier.categories[earlier.row(key)]}
    overlaps = []
    for number, category in enumerate(categories):
        members = [row for row in category.members() if row in old_rows and not category.kept]
        for key, shared in Counter(key for row in members for key in above[row]).items():
            overlaps.append((shared / (len(members) + len(former[key]) - shared), key, number))
    for overlap, key, number in sorted(overlaps, reverse=True):
        category, old = categories[number], earlier.row(key)
        unclaimed = category.key is None and key not in used and earlier.names[old] != OTHER
        if overlap >= _LEAST_OVERLAP and unclaimed and (key not in rows or rows[key] in free):
            used.add(key)
            category.key, category.row = key, rows.get(key)
            category.name, category.definition = earlier.names[old], earlier.definitions[old]
    root.discard({category.row for category in categories if category.row is not None})


def leave_rejected(
    root: Category, rejected: Sequence[Pair], rows: Mapping[str, int], keys: Sequence[str]
) -> None:
    """What lies under a parent that was rejected for it moves up."""

    def key_of(category: Category) -> str:
        listed = None if category.row is None else keys[category.row]
        return category.key or listed or KEY_PREFIX + category.name.lower()

    banned = {(pair.hyponym, pair.hypernym) for pair in rejected}
    banned_rows = {(rows[child], parent) for child, parent in banned if child in rows}
    for above in root.upwards() if rejected else ():
        for parent in list(above.children):
            key = key_of(parent)
            items = [row for row in parent.items if (row, key) in banned_rows]
            children = [child for child in parent.children if (key_of(child), key) in banned]
            parent.items = [row for row in parent.items if row not in items]
            parent.children = [child for child in parent.children if child not in children]
            above.items += items
            above.children += children

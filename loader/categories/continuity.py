"""A rebuilt tree keeps the keys and names of the categories whose members mostly stay."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from arborvec.loader.categories.outline import Category
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.decisions import Decisions
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import OTHER_KEY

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
    old_rows = {rows[key] for key in stored if not earlier.categories[earlier.rows[key]]}
    overlaps = []
    for number, category in enumerate(categories):
        members = [row for row in category.members() if row in old_rows]
        for key, shared in Counter(key for row in members for key in above[row]).items():
            overlaps.append((shared / (len(members) + len(former[key]) - shared), key, number))
    for overlap, key, number in sorted(overlaps, reverse=True):
        category, old = categories[number], earlier.rows[key]
        unclaimed = category.key is None and key not in used and key != OTHER_KEY
        if category.kept and overlap >= _LEAST_OVERLAP:
            # A decided category stands in its place, so no part of that may take its name.
            used.add(key)
        elif overlap >= _LEAST_OVERLAP and unclaimed and (key not in rows or rows[key] in free):
            used.add(key)
            category.key, category.row = key, rows.get(key)
            category.name, category.definition = earlier.names[old], earlier.definitions[old]
    root.discard({category.row for category in categories if category.row is not None})


def mark_withdrawn(root: Category, decisions: Decisions, stem: Callable[[str], str]) -> None:
    """Give its old key to a category that has the name of one that was removed or merged.

    The decision then applies to it, and takes it out again.
    """
    keys = {stem(name): key for key, names in decisions.former_names.items() for name in names}
    used = {category.key for category in root.walk()}
    for category in list(root.walk())[1:]:
        key = keys.get(stem(category.name))
        if key and key not in used and not category.kept:
            used.add(key)
            root.items += [] if category.row is None else [category.row]
            category.key, category.row = key, None

"""Whether newcomers are items or categories. Light to import: every `add` does.

A list of new categories looks like the tree's own: it is worded like them, and is short beside
them. Each sign below adds to the log odds that a list holds items. The weights were set by hand,
on the lists that `benchmarks/items.py --kinds` prints.
"""

import math
import re
from dataclasses import replace

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.arrays import ROOT, Floats, Ints
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.terms import Terms
from arborvec.loader.placement.placer import CATEGORY, ITEM, KINDS
from arborvec.output import log

_SAMPLE = 300
# Beyond this probability the kind is taken as known, and the scores are left as they are.
_SURE = 0.9
# A habit of wording counts as if no more names than this had shown it.
_WITNESSES = 10
# The share of items' names that end in a plural.
_PLURAL_ITEMS = 0.2


def has_kinds(tree: Hierarchy) -> bool:
    """Whether the tree tells items from categories. In a tree of words, any may be a parent."""
    linked = ~tree.categories & (tree.parents != ROOT)
    filed = linked & tree.categories[tree.parents]
    return bool(2 * filed.sum() > linked.sum() or 2 * tree.categories.sum() > len(tree))


def holds_items(tree: Hierarchy) -> bool:
    return has_kinds(tree) and not tree.categories.all()


def check_kind(kind: str | None) -> None:
    if kind is not None and kind not in KINDS:
        raise InputError(f"kind is {kind!r}. Choose from: {', '.join(KINDS)}.")


def as_kind(terms: Terms, kind: str | None) -> Terms:
    """The terms with this kind, where they have none of their own."""
    if kind is None:
        return terms
    return replace(terms, kinds=[each or kind for each in terms.kinds or [""] * len(terms)])


def encoded(tree: Hierarchy, terms: Terms) -> Terms:
    """The terms with vectors, which the tree's encoder makes if they have none."""
    if terms.vectors.shape[1] or not (encoder := tree.terms.encoder):
        return terms
    return replace(terms, vectors=encoder.encode(terms.texts), encoder=encoder)


def with_kinds(tree: Hierarchy, terms: Terms) -> Terms:
    """The terms, each with a kind. Those that have none are judged together, and it says how."""
    blank = [row for row, kind in enumerate(terms.kinds or [""] * len(terms)) if not kind]
    if not blank or not has_kinds(tree):
        return terms
    new = [row for row in blank if terms.keys[row] not in tree.rows] or blank
    chance = chance_of_items(tree, terms.take(_sample(np.array(new))), len(new))
    kind, other = (ITEM, CATEGORY) if chance > 0.5 else (CATEGORY, ITEM)
    chance = max(chance, 1 - chance)
    taken = "items, to file under categories" if kind == ITEM else "new categories"
    if chance >= _SURE:
        log.info("Taking the newcomers as %s. If they are not, add --kind %s.", taken, other)
        return as_kind(terms, kind)
    log.warning(
        "Taking the newcomers as %s, but only %.0f%% surely, which lowers every score. "
        "Say which they are, with --kind %s or --kind %s.",
        *(taken, 100 * chance, kind, other),
    )
    chances = [1.0 if each else chance for each in terms.kinds or [""] * len(terms)]
    return replace(as_kind(terms, kind), kind_chances=chances)


def chance_of_items(tree: Hierarchy, sample: Terms, count: int) -> float:
    """The probability that a list of `count` newcomers, of which this is a sample, holds items."""
    odds = max(sum(signs(tree, sample, count).values()), -_most_odds_of_categories(tree, sample))
    return 1 / (1 + math.exp(-np.clip(odds, -30, 30)))


def _most_odds_of_categories(tree: Hierarchy, sample: Terms) -> float:
    """A few names that show no sign of items, such as "Aioli" and "Tofu", may still be items.

    Only many such names, plurals like the tree's own or given parents make categories sure.
    """
    if sample.parents and any(sample.parents):
        return math.inf
    usual = _habits([tree.names[row] for row in _sample(np.flatnonzero(tree.categories))])[-1]
    plurals = len(sample) * _habits(sample.names)[-1]
    return float(0.8 + 0.2 * len(sample) + plurals * math.log(max(1, usual / _PLURAL_ITEMS)))


def signs(tree: Hierarchy, sample: Terms, count: int) -> dict[str, float]:
    """What each sign adds to the log odds of items."""
    categories, items = np.flatnonzero(tree.categories), np.flatnonzero(~tree.categories)
    leaves, new = np.setdiff1d(categories, tree.parents[categories]), _habits(sample.names)

    def unlike(rows: Ints) -> float:
        old = _habits([tree.names[row] for row in _sample(rows)])
        # A few names differ from any others by chance.
        beyond_chance = max(0, _divergence(new, old, len(rows)) - 2 / len(sample))
        return min(len(sample), _WITNESSES) * beyond_chance

    found = {
        # Few people add half a taxonomy at one go, or a thousand categories.
        "share": float(np.clip(3 * math.log(count / (len(leaves) + 20) / 0.33), 0, 8)),
        "length": float(np.clip(3 * math.log(count / 500), 0, 5)),
        # A flat list of categories has no place for another.
        "tree": 8 if (tree.parents[categories] == ROOT).all() else -3,
        "wording": unlike(leaves),
    }
    if sample.parents and any(sample.parents):
        ends = {label for row in leaves for label in (tree.names[row], tree.keys[row])}
        at_leaves = [each.rpartition(PATH_MARK)[2] in ends for each in sample.parents if each]
        # Few people give many leaves a first subcategory at one go.
        found["parents"] = float(np.mean(at_leaves)) * min(sum(at_leaves), 6)
    if len(items):
        was_computed = 2 * tree.made_by.count("arborvec") > len(categories)
        found["tree"] += 3 + 2.5 * min(1, len(items) / len(leaves)) + 4 * was_computed
        found["wording"] -= unlike(items)
    return found


def _sample(rows: Ints) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(rows)[:_SAMPLE])


def _habits(names: list[str]) -> Floats:
    """The share of the names that have each habit of wording."""
    habits = [
        (
            len(name.split()) > 3,
            len(name.split()) > 6 or len(name) > 60,
            bool(re.search(r"\d", name)),
            "," in name,
            "(" in name or name.isupper(),
            bool(re.search(r"[.?!]$|\s[-–|]\s", name)),
            bool(re.search(r"[^su]s$", name.lower())),
        )
        for name in names
    ]
    shares: Floats = np.mean(habits, axis=0)
    return shares


def _divergence(new: Floats, old: Floats, count: int) -> float:
    """How much better, for each name, the new habits explain themselves than the old ones do."""
    new, old = 0.04 + 0.92 * new, 0.04 + 0.92 * (old * count + new) / (count + 1)
    divergence = new * np.log(new / old) + (1 - new) * np.log((1 - new) / (1 - old))
    # A plural says least: people type a new category in the singular too.
    return float(divergence.sum() - divergence[-1] / 2)


def shown_as_categories(tree: Hierarchy) -> Ints:
    """The items that were added by hand and that the tree shows to be categories.

    Newcomers were once all stored as items. Where the tree had no other items, such a one is a
    category if it has children, or if it stands beside categories and is worded like them.
    """
    added = ~tree.categories & np.array([each == "hand" for each in tree.made_by], bool)
    if not added.any() or not tree.categories.any() or not (added | tree.categories).all():
        return np.zeros(0, np.int64)
    beside = np.flatnonzero(added & np.isin(tree.parents, tree.parents[tree.categories]))
    holders = np.flatnonzero(added & np.isin(np.arange(len(tree)), tree.parents))
    bare = tree.part(np.flatnonzero(tree.categories))
    if len(beside) and chance_of_items(bare, tree.terms.take(_sample(beside)), len(beside)) < 0.5:
        return np.union1d(beside, holders)
    return holders

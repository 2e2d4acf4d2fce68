"""Seeded ways to hold data out, and to make negatives for a set that has none."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arborvec.loader.core.pairs import Pair, folded
from arborvec.loader.text.lexicon import Sense


class Split(NamedTuple):
    training: list[Pair]
    validation: list[Pair]
    test: list[Pair]


def hold_out(names: Iterable[str], share: float, seed: int) -> set[str]:
    """A random `share` of the names, folded. The order that they come in does not matter."""
    ordered = sorted(set(map(folded, names)))
    drawn = np.random.default_rng(seed).permutation(len(ordered))[: round(share * len(ordered))]
    return {ordered[place] for place in drawn}


def synonyms(held: set[str], senses: Mapping[str, Sequence[Sense]]) -> set[str]:
    """The other folded names that share a synset with a held-out one."""
    synsets = {s.synset for name, found in senses.items() if folded(name) in held for s in found}
    related = (name for name, found in senses.items() if any(s.synset in synsets for s in found))
    return set(map(folded, related)) - held


def random_split(pairs: Sequence[Pair], seed: int) -> Split:
    """70% / 10% / 20% of the pairs."""
    shuffled = [pairs[place] for place in np.random.default_rng(seed).permutation(len(pairs))]
    first, second = round(0.7 * len(pairs)), round(0.8 * len(pairs))
    return Split(shuffled[:first], shuffled[first:second], shuffled[second:])


def split_by_term(pairs: Sequence[Pair], seed: int) -> Split:
    """55% / 18% / 27% of the terms. A pair that straddles two parts is dropped."""
    terms = sorted({folded(term) for pair in pairs for term in pair[:2]})
    lots = np.random.default_rng(seed).permutation(len(terms)) / len(terms)
    part = dict(zip(terms, np.searchsorted([0.55, 0.73], lots), strict=True))
    split = Split([], [], [])
    for pair in pairs:
        if part[folded(pair.hyponym)] == part[folded(pair.hypernym)]:
            split[part[folded(pair.hyponym)]].append(pair)
    return split


def balanced(pairs: Sequence[Pair], seed: int, all_true: Sequence[Pair] = ()) -> list[Pair]:
    """As many false pairs as true ones.

    A set with no false pairs gets reversed, sibling and random ones in equal parts, among its own
    terms. None of those is in `pairs` or `all_true`.
    """
    random = np.random.default_rng(seed)
    true = [pair for pair in pairs if pair.true]
    false = [pair for pair in pairs if not pair.true] or _negatives(true, all_true, random)
    size = min(len(true), len(false))
    return [side[place] for side in (true, false) for place in random.permutation(len(side))[:size]]


def _negatives(
    true: Sequence[Pair], all_true: Sequence[Pair], random: np.random.Generator
) -> list[Pair]:
    taken = {(pair.hyponym, pair.hypernym) for pair in (*true, *all_true)}
    terms = sorted({term for pair in true for term in (pair.hyponym, pair.hypernym)})
    present, families = set(terms), defaultdict(list)
    for pair in all_true or true:
        if pair.hops == 1 and pair.hyponym in present:
            families[pair.hypernym].append(pair.hyponym)
    children = [(child, family) for family in families.values() for child in family]

    def reversed_pair() -> tuple[str, str]:
        pair = true[int(random.integers(len(true)))]
        return pair.hypernym, pair.hyponym

    def siblings() -> tuple[str, str]:
        child, family = children[random.integers(len(children))]
        return child, family[random.integers(len(family))]

    def random_pair() -> tuple[str, str]:
        return true[int(random.integers(len(true)))].hyponym, terms[random.integers(len(terms))]

    found: list[Pair] = []
    for third, draw in enumerate((reversed_pair, siblings, random_pair), 1):
        for _ in range(10 * len(true) if children else 0):
            if len(found) >= len(true) * third / 3:
                break
            low, high = draw()
            if low != high and (low, high) not in taken:
                taken.add((low, high))
                found.append(Pair(low, high, true=False))
    return found

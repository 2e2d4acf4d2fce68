"""How well a tree's groups of items, and their names, match those of a gold taxonomy."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import ROOT, Floats, unit
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import OTHER_KEY
from arborvec.loader.core.languages import ENGLISH
from arborvec.loader.text.language import Language

SMALLEST_GROUP = 3
LARGEST_SHARE = 0.8

# The keys of the items below a node -> the names of the nodes that hold just those.
Groups = dict[frozenset[str], list[str]]


@dataclass(frozen=True)
class CategoryScores:
    precision: float
    recall: float
    f1: float
    # The share of the groups whose name has a word of the gold group that they match best.
    named: float


def groups_of(above: Mapping[str, Iterable[tuple[Hashable, str]]]) -> Groups:
    """`above` gives each item's ancestors as (id, name). Tiny and huge groups are left out."""
    members = defaultdict(set)
    for item, nodes in above.items():
        for node in nodes:
            members[node].add(item)
    groups: Groups = {}
    for (_, name), items in members.items():
        if SMALLEST_GROUP <= len(items) < LARGEST_SHARE * len(above):
            groups.setdefault(frozenset(items), []).append(name)
    return groups


def tree_groups(tree: Hierarchy, items: Iterable[str]) -> Groups:
    """The groups of any tree. An item counts as below itself, and a variant as its entity."""
    rows = _rows(tree)
    above: dict[str, list[tuple[Hashable, str]]] = {}
    for item in items:
        row, above[item] = rows[item], []
        while row != ROOT:
            above[item].append((row, tree.names[row]))
            row = int(tree.parents[row])
    return groups_of(above)


def direct_categories(tree: Hierarchy, items: Iterable[str]) -> list[int]:
    """The row of each item's own category, or `ROOT`. A term that became one is its own."""
    rows = map(_rows(tree).__getitem__, items)
    return [row if tree.categories[row] else int(tree.parents[row]) for row in rows]


def name_fit(names: Sequence[str], gold: Sequence[str], judge: Encoder) -> float:
    """The mean cosine between the names of each item's category and of its gold one."""
    return float((unit(judge.encode(names)) * unit(judge.encode(gold))).sum(axis=1).mean())


def _rows(tree: Hierarchy) -> dict[str, int]:
    rows = {key: row for row, keys in enumerate(tree.merged_keys) for key in keys}
    return rows | {key: row for row, key in enumerate(tree.keys)}


def unplaced_share(tree: Hierarchy) -> float:
    """The share of the items that are in "Other" or loose at the top."""
    others = [row for row, key in enumerate(tree.keys) if key == OTHER_KEY]
    return float(np.isin(tree.parents[~tree.categories], [ROOT, *others]).mean())


def category_scores(found: Groups, gold: Groups, lang: str = ENGLISH) -> CategoryScores:
    """Each group's best F1 against the other side's, averaged with weights of log size."""
    if not found or not gold:
        return CategoryScores(0.0, 0.0, 0.0, 0.0)
    columns = {item: n for n, item in enumerate(frozenset().union(*found, *gold))}
    ours, theirs = _matrix(list(found), columns), _matrix(list(gold), columns)
    our_sizes, their_sizes = ours.sum(axis=1), theirs.sum(axis=1)
    f1: Floats = 2 * (ours @ theirs.T).toarray() / np.add.outer(our_sizes, their_sizes)
    precision = float(np.average(f1.max(axis=1), weights=np.log(our_sizes)))
    recall = float(np.average(f1.max(axis=0), weights=np.log(their_sizes)))
    language, gold_names = Language.of(lang), list(gold.values())

    def words(names: list[str]) -> set[str]:
        return set(language.stem(" ".join(names)).split()) - language.function_words

    matches = zip(found.values(), f1.argmax(axis=1), strict=True)
    named = np.mean([bool(words(names) & words(gold_names[best])) for names, best in matches])
    harmonic = 2 * precision * recall / (precision + recall) if precision else 0.0
    return CategoryScores(precision, recall, harmonic, float(named))


def _matrix(groups: Sequence[frozenset[str]], columns: Mapping[str, int]) -> sparse.csr_array:
    cells = [(row, columns[item]) for row, group in enumerate(groups) for item in group]
    return sparse.csr_array((np.ones(len(cells)), np.transpose(cells)), (len(groups), len(columns)))

"""A tree against a user's own taxonomy or pairs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import networkx
import numpy as np

from arborvec.errors import InputError
from arborvec.evaluation.edges import EdgeScores, constant_parents, random_parents
from arborvec.evaluation.truth import Edges, Shares, Verdict, shares_of
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.pairs import Concept, End, Pair, folded
from arborvec.loader.core.term_matches import identity, match_terms
from arborvec.output import log, some


class Difference(NamedTuple):
    """By name. `parent` is None for the root."""

    entity: str
    parent: str | None
    gold_parents: list[str]


class Gold:
    """A `GroundTruth` in memory: `pairs`, with their terms matched to the entities of `tree`."""

    def __init__(self, tree: Hierarchy, pairs: Iterable[Pair], source: str = "gold") -> None:
        self.tree, self.source = tree, source
        ends = [pair.ends for pair in pairs if pair.true]
        terms = [term for pair in ends for term in pair if term]
        matches = match_terms(
            terms, tree.keys, tree.names, aliases=tree.aliases, parents=tree.parents
        )
        if matches.ambiguous:
            log.warning(
                "%d terms of %s could each be one of several entities, and count as missing from "
                "the tree: %s.",
                *(len(matches.ambiguous), source, some(list(map(str, matches.ambiguous)))),
            )

        def node(term: End) -> str:
            if (row := matches.row(term)) is not None:
                return tree.keys[row]
            # No key starts with NUL, so a term that the tree lacks cannot pass for one.
            return "\0" + (identity(term) if isinstance(term, Concept) else folded(term))

        self._names = {node(term): str(term) for term in terms}
        self._graph = networkx.DiGraph()
        self._graph.add_nodes_from(self._names)
        edges = ((node(low), node(high)) for low, high in ends if high)
        self._graph.add_edges_from((low, high) for low, high in edges if low != high)
        self._above: dict[str, set[str]] = {
            term: networkx.descendants(self._graph, term) for term in self._graph
        }
        self._rows = {key: row for row, key in enumerate(tree.keys) if key in self._above}
        self.known = list(self._rows)
        if not self.known:
            examples = some([str(term) for term in terms[:4]], 3)
            raise InputError(
                f"No term of {source} is an entity of the tree. It has {examples}, where "
                f"the tree has {some(tree.names, 3)}."
            )

    def verdicts(self, pairs: Edges | None = None) -> list[Verdict]:
        above, direct = self._above, self._graph.has_edge
        return [
            Verdict(low, high, high in above[low], low in above[high], direct(low, high), None)
            for low, high in (self.tree.edges() if pairs is None else pairs)
            if low in above and high in above
        ]

    def shares_of_each(self, lists: Sequence[Edges]) -> list[Shares]:
        return [shares_of(self.verdicts(edges)) for edges in lists]

    def strongest_parents(self, keys: Sequence[str]) -> list[tuple[str, str]]:
        return [
            (key, self.tree.keys[max(rows, key=self.tree.power.__getitem__)])
            for key in keys
            if (rows := self._rows_above(key))
        ]

    def differences(self) -> list[Difference]:
        """The entities that the two put under different parents, in insertion order."""
        found = []
        for key, row in self._rows.items():
            up, wanted = self.tree.parents[row], list(self._graph[key])
            if bool(wanted) if up == ROOT else self.tree.keys[up] not in wanted:
                parent = None if up == ROOT else self.tree.names[up]
                names = [self._names[each] for each in wanted]
                found.append(Difference(self.tree.names[row], parent, names))
        return found

    def scores(self, seed: int = 0) -> EdgeScores:
        """F1 counts every edge on either side. The shares leave out entities that it lacks."""
        tree, edges = self.tree, self.tree.edges()
        inside = [(row, up) for key, row in self._rows.items() for up in self._rows_above(key)]
        low, high = np.array(inside, np.int64).reshape(-1, 2).T
        constant = Counter(high.tolist()).most_common(1)[0][0] if inside else 0
        right_edges = sum(self._graph.has_edge(*edge) for edge in edges)
        own, always, random = self.shares_of_each(
            [
                edges,
                constant_parents(self.known, tree.keys[constant]),
                random_parents(self.known, seed),
            ]
        )
        return EdgeScores(
            **vars(own),
            against=self.source,
            entities=len(tree),
            root_edges=int((tree.parents == ROOT).sum()),
            unknown_entities=len(tree) - len(self.known),
            constant_parent=tree.names[constant],
            baselines={"constant": always, "random": random},
            f1={
                "edge": _f1(right_edges, len(edges), self._graph.number_of_edges()),
                "ancestor": _f1(
                    int((tree.lca_rows(low, high) == high).sum()),
                    int((tree.depth - 1).sum()),
                    sum(map(len, self._above.values())),
                ),
            },
        )

    def _rows_above(self, key: str) -> list[int]:
        return sorted(self._rows[high] for high in self._above[key] if high in self._rows)


def score_gold(
    tree: Hierarchy, pairs: Iterable[Pair], source: str = "gold", seed: int = 0
) -> EdgeScores:
    return Gold(tree, pairs, source).scores(seed)


def _f1(right: int, predicted: int, true: int) -> dict[str, float]:
    return {
        "precision": right / max(1, predicted),
        "recall": right / max(1, true),
        "f1": 2 * right / max(1, predicted + true),
    }

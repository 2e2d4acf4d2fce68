"""The paper's experiments on one tree: other trees over its entities, judged alike."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from arborvec.errors import InputError
from arborvec.evaluation.truth import GroundTruth, Shares, Verdict, shares_of
from arborvec.loader.build.builder import Builder
from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import Order, Power, TreeSettings
from arborvec.loader.core.terms import Terms
from arborvec.output import log

PS = tuple(round(0.1 * step, 1) for step in range(11))
ORDERS: tuple[Order, ...] = ("descending", "random", "ascending")
_MOST_JUDGED = 20_000
_BINS = 10

Setting = TypeVar("Setting")


@dataclass(frozen=True)
class Sweeps:
    truth: GroundTruth
    embeddings: Terms
    settings: TreeSettings

    @property
    def sample(self) -> list[str]:
        """The entities whose edges are judged: all that the truth knows, or an even sample."""
        return self.truth.known[:: -(-len(self.truth.known) // _MOST_JUDGED)]

    def builder(self, order: Order | None = None) -> Builder:
        # The stored powers stand in for their source. Only PCA also changes the vectors.
        power: Power = "pca" if self.settings.power == "pca" else "given"
        order = order or self.settings.order
        return Builder(self.embeddings, replace(self.settings, power=power, order=order, parents=1))

    def shares(self, trees: Mapping[Setting, Hierarchy]) -> dict[Setting, Shares]:
        sample = set(self.sample)
        lists = [[edge for edge in tree.edges() if edge[0] in sample] for tree in trees.values()]
        return dict(zip(trees, self.truth.shares_of_each(lists), strict=True))

    def by_p(self) -> dict[float, Shares]:
        return self.shares({tree.settings.p: tree for tree in self.builder().sweep(PS)})

    def by_order(self) -> dict[str, Hierarchy]:
        return {order: self.builder(order).sweep([self.settings.p])[0] for order in ORDERS}

    def by_power(self, graph_power: Callable[[Power], Terms] | None) -> dict[str, Shares]:
        """`graph_power` gives the embeddings with one of a link graph's powers as counts."""

        def builders() -> Iterator[tuple[str, Builder]]:
            yield str(self.settings.power), self.builder()
            own: tuple[Power, ...] = ("degree", "in-degree", "pagerank")
            if not graph_power:
                own = (
                    ("zipf", "wordfreq")
                    if self.settings.power in ("given", "wordfreq")
                    else ("wordfreq",)
                )
            for power in (*own, "hubness", "pca"):
                if power == self.settings.power:
                    continue
                source = graph_power(power) if graph_power and power in own else self.by_strength
                try:
                    yield power, Builder(source, replace(self.settings, power=power, parents=1))
                except InputError as error:
                    log.warning("Left out %s power: %s", power, error)

        return self.shares({name: b.sweep([self.settings.p])[0] for name, b in builders()})

    @property
    def by_strength(self) -> Terms:
        assert self.embeddings.counts is not None
        return self.embeddings.take(np.argsort(-self.embeddings.counts, kind="stable"))

    def rank_pairs(self) -> Floats:
        """(entity's rank, its most powerful true parent's rank), by power, from 1."""
        ranks = {key: rank for rank, key in enumerate(self.by_strength.keys, 1)}
        pairs = self.truth.strongest_parents(self.sample)
        found = [(ranks[low], ranks[high]) for low, high in pairs if {low, high} <= ranks.keys()]
        return np.array(sorted(found), np.float64).reshape(-1, 2)

    def against_frequency(self) -> dict[str, Floats]:
        """Mean vector norm and PCA power, in windows along the ranking by power."""
        vectors = self.by_strength.vectors
        pca = Geometry.fit(vectors, "cosine", with_pca=True).pca_power(vectors)
        columns = {
            "rank": np.arange(1.0, len(pca) + 1),
            "norm": np.linalg.norm(vectors, axis=1),
            "pca_power": pca,
        }
        windows = int(np.clip(len(pca) // 50, min(len(pca), 10), 200))
        return {
            name: np.array([window.mean() for window in np.array_split(values, windows)])
            for name, values in columns.items()
        }


def by_percentile(verdicts: list[Verdict], values: Floats) -> dict[float, Shares]:
    """Shares for each tenth of the edges, from the lowest `values` up, by the tenth's middle.

    Edges with no value are left out. If the rest all have the same, there are no tenths.
    """
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    if not len(order) or values[order[0]] == values[order[-1]]:
        return {}
    return {
        (number + 0.5) * 100 / _BINS: shares_of([verdicts[row] for row in rows])
        for number, rows in enumerate(np.array_split(order, _BINS))
        if len(rows)
    }

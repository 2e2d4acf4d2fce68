"""A link graph, its node vectors by DeepWalk, and the powers that it gives."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from arborvec.loader.build.skipgram import SkipGram
from arborvec.loader.core.arrays import Floats, Ints, spans
from arborvec.output import Advance, no_progress

WALKS_A_PAGE = 10
_STEPS, _WINDOW, _WIDTH = 40, 5, 128
_RATE, _BATCH, _WALKS_AT_ONCE = 0.025, 32, 2048


@dataclass(frozen=True)
class LinkGraph:
    """`links` has one (source, target) row a link, as places in `ids`: no loops, no repeats."""

    ids: list[str]
    titles: list[str]
    links: Ints

    @cached_property
    def directed(self) -> Any:
        ends = (self.links[:, 0], self.links[:, 1])
        return sparse.csr_array((np.ones(len(self.links)), ends), shape=(len(self.ids),) * 2)

    @cached_property
    def undirected(self) -> Any:
        return (self.directed + self.directed.T).tocsr()

    def power(self, source: str) -> Floats:
        if source == "degree":
            return np.array(np.diff(self.undirected.indptr), np.float64)
        if source == "in-degree":
            return np.bincount(self.links[:, 1], minlength=len(self.ids)).astype(np.float64)
        import networkx

        graph = networkx.from_scipy_sparse_array(self.directed, create_using=networkx.DiGraph)
        ranks = networkx.pagerank(graph, tol=1e-10, max_iter=500)
        return np.array([ranks[page] for page in range(len(self.ids))])


def deepwalk(graph: LinkGraph, seed: int, advance: Advance = no_progress) -> Floats:
    """One vector a page, from random walks on the undirected graph. A page with no link gets 0."""
    starts, neighbours = graph.undirected.indptr, graph.undirected.indices
    degrees, random = np.diff(starts), np.random.default_rng(seed)
    linked = np.flatnonzero(degrees)

    def walks(pages: Ints, steps: int) -> Ints:
        """The pages that a walk from each of `pages` visits next, along a new last axis."""
        visited = []
        for _ in range(steps):
            choices = (random.random(pages.shape) * degrees[pages]).astype(np.int64)
            visited.append(pages := neighbours[starts[pages] + choices])
        return np.stack(visited, axis=-1)

    # Negative sampling gives vectors that make far worse trees.
    model = SkipGram(degrees, _WIDTH, random)
    order = np.concatenate([random.permutation(linked) for _ in range(WALKS_A_PAGE)])
    for span in spans(len(order), _WALKS_AT_ONCE):
        visits = np.column_stack([order[span], walks(order[span], _STEPS - 1)])
        targets = random.permutation(visits.ravel())[::_WINDOW]
        # word2vec's window reaches 1 to 5 steps each way, at random. One visit in five is kept
        # here, and gets a fresh window of every reach: the same pairs, in expectation.
        ends = np.column_stack([targets, targets])
        contexts = np.concatenate([walks(ends, reach + 1) for reach in range(_WINDOW)], axis=-1)
        contexts = contexts.reshape(len(targets), -1)
        for batch in spans(len(targets), _BATCH):
            done = span.start + batch.start * _WINDOW / _STEPS
            model.learn(targets[batch], contexts[batch], _RATE * (1 - done / len(order)))
        advance(len(visits))
    model.vectors[degrees == 0] = 0
    return model.vectors

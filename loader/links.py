"""A link graph, its node vectors by DeepWalk, and the powers that it gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from arborvec.loader.arrays import Floats, Ints, spans
from arborvec.output import Advance, no_progress

WALKS_A_PAGE = 10
_STEPS, _WINDOW, _WIDTH = 40, 5, 128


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
    """One vector a page, from random walks on the undirected graph."""
    from gensim.models import Word2Vec

    starts, targets = graph.undirected.indptr, graph.undirected.indices
    degrees = np.diff(starts)

    # gensim reads a number as a place in its own order, so the tokens are text.
    tokens = np.arange(len(graph.ids)).astype(str).astype(object)

    def walks(advance: Advance) -> Iterator[list[str]]:
        random = np.random.default_rng(seed)
        for _ in range(WALKS_A_PAGE):
            order = random.permutation(np.flatnonzero(degrees))
            for span in spans(len(order), 2048):
                steps = [order[span]]
                for _ in range(_STEPS - 1):
                    steps.append(targets[starts[steps[-1]] + random.integers(degrees[steps[-1]])])
                yield from tokens[np.stack(steps, axis=1)].tolist()
                advance(len(steps[0]))

    # Negative sampling gives vectors that make far worse trees. One worker makes a seed repeat.
    model = Word2Vec(
        vector_size=_WIDTH, window=_WINDOW, sg=1, hs=1, negative=0, sample=0, min_count=1,
        workers=1, seed=seed,
    )  # fmt: skip
    model.build_vocab(_Once(walks(no_progress)))
    model.train(_Once(walks(advance)), total_examples=model.corpus_count, epochs=1)
    vectors = np.zeros((len(graph.ids), _WIDTH), np.float32)
    vectors[list(map(int, model.wv.index_to_key))] = model.wv.vectors
    return vectors


@dataclass
class _Once:
    """gensim refuses a generator, although one epoch reads it only once."""

    walks: Iterator[list[str]]

    def __iter__(self) -> Iterator[list[str]]:
        return self.walks

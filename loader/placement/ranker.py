"""A tree with the model that it has taught, ready for newcomers."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from arborvec.loader.build.tree_vectors import problem_of
from arborvec.loader.core.arrays import NOBODY, Floats, Ints, nullable, unit
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.ranking import rank
from arborvec.loader.models.taxonomy import nodes
from arborvec.loader.models.taxonomy.descriptions import Descriptions, Similarity
from arborvec.loader.models.taxonomy.learning import FEWEST_EXAMPLES, learn
from arborvec.loader.models.taxonomy.model import TaxonomyModel, TaxonomyScorer, shipped
from arborvec.loader.models.taxonomy.projections import Projections
from arborvec.loader.placement import cache
from arborvec.loader.placement.duplicates import DuplicateFinder
from arborvec.loader.placement.glosses import wants_glosses, with_glosses
from arborvec.loader.placement.placer import Proposal
from arborvec.loader.placement.reasons import reason
from arborvec.output import log


class Ranker:
    """What still holds of an `earlier` ranker, made before the tree changed, is taken over."""

    def __init__(self, tree: Hierarchy, cached: bool, earlier: "Ranker | None" = None) -> None:
        self.tree, self.terms, self.graph = tree, tree.terms, nodes.graph_of(tree)
        self.rows = tree.rows
        if earlier and (earlier._context is None) != (self._context is None):
            earlier = None
        same_terms = earlier is not None and _same(earlier.terms, self.terms)
        self.similarity: Similarity = (
            earlier.similarity
            if earlier and same_terms
            else Similarity(self._described(self.terms))
        )
        self.model: TaxonomyModel = self._model(cached, earlier.model if earlier else None)

    def _described(self, terms: Terms) -> Descriptions:
        encoder = self.terms.encoder
        if encoder and self._context is not None:
            terms = with_glosses(terms, encoder, self._context)
        return nodes.describe(terms, encoder, self.tree.settings.lang)

    @cached_property
    def _context(self) -> Floats | None:
        """The mean vector of a tree whose terms are read with their glosses."""
        if not wants_glosses(self.tree, self.graph):
            return None
        mean: Floats = unit(np.nan_to_num(self.terms.vectors).mean(axis=0)[None])[0]
        return mean

    def _model(self, cached: bool, earlier: TaxonomyModel | None) -> TaxonomyModel:
        start, examples = shipped().model, nodes.examples_of(self.tree, self.graph)
        assert isinstance(start, TaxonomyModel)
        if len(examples) < FEWEST_EXAMPLES:
            return start
        edges = cache.edge_sample(self.terms, self.graph.parents, examples)
        if earlier and cache.still_fits(earlier.edges, edges):
            return earlier
        if cached and (found := cache.find(edges)):
            return found
        if cached:
            log.info("Learning from the tree's own edges. The result is kept for next time.")
        model = replace(
            learn(start, self.terms, self.similarity, self.graph, examples), edges=edges
        )
        if cached:
            cache.keep(model)
        return model

    @cached_property
    def projections(self) -> Projections:
        return Projections(self.similarity, self.graph)

    @cached_property
    def duplicate_finder(self) -> DuplicateFinder:
        return DuplicateFinder(self.similarity.nodes)

    def ranking(
        self, newcomers: Terms, top: int, rejected: Mapping[str, Collection[str]]
    ) -> Ranking:
        return self._ranked(newcomers, self._described(newcomers), top, rejected)

    def _ranked(
        self, terms: Terms, new: Descriptions, top: int, rejected: Mapping[str, Collection[str]]
    ) -> Ranking:
        rows = len(self.tree) + np.arange(len(new))
        barred = {
            row: [self.rows[parent] for parent in rejected[key] if parent in self.rows]
            for row, key in enumerate(terms.keys, len(self.tree))
            if key in rejected
        }
        everyone = self.terms.followed_by(terms)
        scorer = TaxonomyScorer(everyone, self.projections, new, rows, self.model, barred)
        return rank(scorer, rows, len(self.tree), top)

    def propose(
        self, newcomers: Terms, top: int, rejected: Mapping[str, Collection[str]], explained: bool
    ) -> list[Proposal]:
        tree, new = self.tree, self._described(newcomers)
        ranking = self._ranked(newcomers, new, top, rejected)
        twins = self.duplicate_finder.find(new).rows.tolist()
        distances = distances_to(tree, newcomers.vectors, ranking.parents)
        proposals = []
        for row, candidates in enumerate(ranking.parents):
            parents = candidates[candidates != NOBODY]
            twin = None if twins[row] == NOBODY else tree.keys[twins[row]]
            if not len(parents):
                proposals.append(Proposal([""], [0.0], "no other parent is left", twin, [None]))
                continue
            reasons = [
                reason(self.projections, tree.names, new, row, parent)
                for parent in (parents if explained else parents[:1])
            ]
            proposals.append(
                Proposal(
                    [tree.keys[parent] for parent in parents],
                    nullable(ranking.scores[row, : len(parents)]),
                    reasons[0],
                    twin,
                    nullable(distances[row, : len(parents)]),
                    reasons=reasons * explained,
                )
            )
        return proposals


def distances_to(tree: Hierarchy, vectors: Floats, parents: Ints) -> Floats:
    """From each of the `vectors` to each in its row of `parents`, in the tree's own metric."""
    geometry, count = tree.geometry, len(vectors)
    assert geometry
    used, places = np.unique(np.maximum(parents, 0), return_inverse=True)
    points = geometry.points(np.vstack([vectors, tree.terms.vectors[used]]))
    problem, columns = problem_of(geometry, points, np.ones(len(points))), count + places
    return np.stack([problem.distances(np.arange(count), each) for each in columns.T], axis=1)


def _same(first: Terms, second: Terms) -> bool:
    texts = [(each.names, each.definitions, each.aliases) for each in (first, second)]
    return texts[0] == texts[1] and np.array_equal(first.vectors, second.vectors, equal_nan=True)

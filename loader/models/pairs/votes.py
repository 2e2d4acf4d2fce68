"""The hypernyms that a term's neighbours in the training graph speak for."""

from functools import cached_property

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import Floats, Ints
from arborvec.loader.core.ranking import Sparse
from arborvec.loader.models.pairs.graph import TrainingGraph, selector, shares
from arborvec.loader.search.nearest import NearestIndex, worth_approximating

NEIGHBOURS = 32


class Voters:
    """A training graph's hyponyms. All results have a column for each of the graph's terms."""

    def __init__(self, graph: TrainingGraph) -> None:
        self.graph = graph
        self._index = NearestIndex(graph.points[graph.children], exact=True)
        # The last place serves the row -1.
        self._places = np.full(len(graph.terms) + 1, -1)
        self._places[graph.children] = np.arange(len(graph.children))

    def expect(self, queries: int) -> None:
        """Search approximately from now on, if this many queries make that worth while."""
        if self._index.exact and worth_approximating(queries, len(self._index.points)):
            self._index = NearestIndex(self._index.points, exact=False)

    def nearest(self, points: Floats, own_rows: Ints, count: int = NEIGHBOURS) -> Sparse:
        """Points by the voters nearest to them, holding cosines. None sees itself."""
        found, cosines = self._index.search(points, count, self._places[own_rows])
        starts = np.arange(len(points) + 1) * found.shape[1]
        shape = (len(points), len(self.graph.terms))
        return sparse.csr_array(
            (cosines.ravel(), self.graph.children[found.ravel()], starts), shape
        )

    @cached_property
    def directly_below(self) -> Sparse:
        return self.graph.direct.T.tocsr()

    @cached_property
    def _below(self) -> Sparse:
        return self.graph.above.T.tocsr()

    @cached_property
    def _hyponym_profiles(self) -> tuple[Sparse, Sparse]:
        profiles = (self.directly_below > 0).astype(np.float32)
        profiles = sparse.diags_array(np.maximum(profiles.sum(axis=1), 1) ** -0.5) @ profiles
        return profiles, profiles.T.tocsr()

    def votes(self, nearest: Sparse, own_rows: Ints) -> dict[str, Sparse]:
        """Each kind of vote, for terms with these `nearest` voters and these rows in the graph."""
        direct, above, below = self.graph.direct, self.graph.above, self.directly_below
        own = selector(own_rows, len(self.graph.terms))
        sharp, soft = _softmax(nearest, 0.04), _softmax(nearest, 0.15)
        # Terms that have the same hyponyms are likely synonyms.
        profiles, transposed = self._hyponym_profiles
        synonyms = own @ profiles @ transposed
        synonyms = (synonyms - synonyms * own).power(2)
        siblings = shares(own @ direct) @ below
        parents_of_near = soft @ direct
        return {
            "parent_of_nearest": sharp @ direct,
            "parent_of_near": parents_of_near,
            "parent_of_synonyms": synonyms @ direct,
            "ancestor_of_nearest": sharp @ above,
            "ancestor_of_near": soft @ above,
            "ancestor_of_synonyms": synonyms @ above,
            "synonym": synonyms,
            "known_descendant": own @ self._below,
            "child_of_near": soft @ below,
            "sibling_of_near": shares(parents_of_near) @ below,
            # These two speak only where some of the term's own hypernyms are known.
            "ancestor_of_ancestors": own @ above @ above,
            "ancestor_of_siblings": shares(siblings - siblings * own) @ above,
        }


def _softmax(cosines: Sparse, temperature: float) -> Sparse:
    weights = cosines.copy()
    weights.data = np.exp((weights.data - 1) / temperature)
    return shares(weights)

"""How alike newcomers and nodes are in meaning, in views that the taxonomy's edges sharpen."""

import numpy as np

from arborvec.loader.core.arrays import Floats, unit
from arborvec.loader.models.taxonomy.descriptions import Descriptions, Similarity
from arborvec.loader.models.taxonomy.graph import Graph

_MOST_EDGES = 20_000
# How far the two learnt maps lean toward leaving a vector as it is.
_SHRINKAGE = 1.0
_RIDGE = 4.0


class Projections:
    """A taxonomy with some of its nodes present, ready to be compared with newcomers."""

    def __init__(self, similarity: Similarity, graph: Graph) -> None:
        self.similarity, self.graph, nodes = similarity, graph, similarity.nodes
        self._labels, self._names = nodes.label_vectors, nodes.name_vectors
        self._texts = nodes.text_vectors
        descendants = graph.above.T.tocsr()
        missing = np.flatnonzero(~self._texts.any(axis=1))
        if len(missing):
            # A category with no vector of its own takes the mean of what lies under it.
            means = unit(descendants[missing] @ self._texts)
            self._labels, self._names, self._texts = (
                vectors.copy() for vectors in (self._labels, self._names, self._texts)
            )
            self._labels[nodes.label_starts[missing]] = means
            self._names[missing] = self._texts[missing] = means
        vectors = unit(self._names + self._texts) if nodes.defined.any() else self._texts
        count = int(graph.present.sum())
        # In a handful of nodes, the mean would be too much like each of them.
        self._mean = graph.present.astype(np.float32) @ vectors / np.float32(count + 2)
        # Encoders differ in the cosine of two unrelated terms. Here that becomes about 0.
        self._floor = min(float(self._mean @ self._mean), 0.95)
        self._learn_maps((vectors - self._mean) / np.float32(np.sqrt(1 - self._floor)))
        self.inner = np.flatnonzero(graph.children)
        own = self.sharpened[self.inner]
        # One row an inner node.
        self.child_sums: Floats = graph.down[self.inner] @ self.sharpened
        self.branch_centres = unit(descendants[self.inner] @ self.sharpened + own)
        # One row a node. A leaf is its own centre.
        self.child_centres = self.sharpened.copy()
        self.child_centres[self.inner] = unit(self.child_sums + own)

    def _learn_maps(self, centred: Floats) -> None:
        graph, width = self.graph, centred.shape[1]
        children, parents = graph.edges[:: 1 + len(graph.edges) // _MOST_EDGES].T
        low, high = centred[children], centred[parents]
        # Directions in which siblings differ count for less.
        sums = (graph.down @ centred)[parents] + high
        within = low - sums / (graph.children[parents, None] + 1).astype(np.float32)
        scatter, identity = within.T @ within, np.eye(width, dtype=np.float32)
        scatter += identity * (_SHRINKAGE * np.trace(scatter) / width + 1)
        self._whiten = np.linalg.inv(np.linalg.cholesky(scatter)).T
        self.sharpened = unit(centred @ self._whiten)
        # A ridge regression from a child's vector to its parent's.
        change = np.linalg.solve(low.T @ low + _RIDGE * identity, low.T @ (high - low / 2))
        self._to_parent = (change + identity / 2) @ self._whiten

    def _cosines(self, new: Floats, nodes: Floats) -> Floats:
        found: Floats = (new / np.float32(1 - self._floor)) @ nodes.T
        found -= self._floor / (1 - self._floor)
        return found

    def _centred(self, new: Descriptions) -> Floats:
        found: Floats = unit(new.name_vectors + new.text_vectors) - self._mean
        return found

    def sharpen(self, new: Descriptions) -> Floats:
        return unit(self._centred(new) @ self._whiten)

    def of(self, new: Descriptions) -> dict[str, Floats]:
        """Each view as a matrix of newcomers by nodes."""
        name = self.similarity.best_labels(self._cosines(new.label_vectors, self._labels), new)
        cross = self._cosines(new.text_vectors, self._names) if new.defined.any() else name
        defined = self.similarity.nodes.defined.any()
        return self.similarity.of_wording(new) | {
            "name": name,
            "cross": cross,
            "text": self._cosines(new.text_vectors, self._texts) if defined else cross,
            "sharpened": self.sharpen(new) @ self.sharpened.T,
            "projected": unit(self._centred(new) @ self._to_parent) @ self.sharpened.T,
        }

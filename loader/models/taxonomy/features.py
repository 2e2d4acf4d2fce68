"""Named features of (newcomer, candidate) pairs, and a quick score to shortlist candidates by."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import ROOT, Floats, Ints, at, smallest, softmax, unit
from arborvec.loader.core.ranking import Sparse
from arborvec.loader.models.taxonomy.child_groups import ChildGroups
from arborvec.loader.models.taxonomy.descriptions import Descriptions
from arborvec.loader.models.taxonomy.projections import Projections

_NEIGHBOURS = 48
# In these views a newcomer is compared with a candidate's relatives too.
_RELATIVES_VIEWS = ("name", "text", "cross", "sharpened", "letters", "words")
_POINTING_VIEWS = ("projected", "in_name", "early_in_definition")
_OTHER_VIEWS = ("in_definition", "holds_name", "defined_by_name")
# Rounded from a linear ranker that was fitted on five taxonomies.
_PRIOR_WEIGHTS = {
    "projected": 0.6,
    "text": 0.6,
    "sharpened": -0.5,
    "in_name": 0.2,
    "in_definition": 0.3,
    "early_in_definition": 0.2,
}
Named = Iterator[tuple[str, Floats]]


def _with_gap(name: str, values: Floats) -> Named:
    """The feature, and how far it falls short of the best candidate's."""
    yield name, values
    yield f"{name}.gap", values.max(axis=1, keepdims=True) - values


class Comparison:
    """A batch of newcomers, held against all of a taxonomy's nodes."""

    def __init__(self, projections: Projections, new: Descriptions) -> None:
        self._new, self._projections, self._graph = new, projections, projections.graph
        self._alike, self._vectors = projections.of(new), projections.sharpen(new)
        apart = -0.25 * (self._alike["letters"] + self._alike["words"]) - self._alike["sharpened"]
        apart += np.where(self._graph.present, np.float32(0), np.float32(np.inf))
        self._neighbours = smallest(apart, min(_NEIGHBOURS, int(self._graph.present.sum())))
        self._nearness = -at(apart, self._neighbours)
        self._voters = self._by_neighbour(softmax(self._nearness, 0.1))
        self._to_child_centres = self._to_centres(projections.child_centres[projections.inner])
        self._to_branches = self._to_centres(projections.branch_centres)

    def _by_neighbour(self, weights: Floats) -> Sparse:
        starts = np.arange(0, weights.size + 1, weights.shape[1], dtype=np.int32)
        entries = weights.ravel(), self._neighbours.ravel().astype(np.int32), starts
        return sparse.csr_array(entries, shape=(len(self._new), len(self._graph)), copy=True)

    def _to_centres(self, centres: Floats) -> Floats:
        found = self._alike["sharpened"].copy()
        found[:, self._projections.inner] = self._vectors @ centres.T
        return found

    def priors(self) -> Floats:
        """A quick score for every node as the parent. It is -inf for those that cannot be."""
        graph = self._graph
        found = self._to_child_centres + 0.7 * self._to_branches
        for view, weight in _PRIOR_WEIGHTS.items():
            if "definition" not in view or self._new.defined.any():
                found += weight * self._alike[view]
        votes = self._voters @ graph.up
        for each in (votes.tocoo(), (votes @ graph.down).tocoo()):
            found[each.row, each.col] += 0.3 * np.sqrt(each.data)
        by_size = 0.2 * (graph.children > 0) + 0.18 * np.log1p(graph.children)
        found += np.where(graph.candidates, by_size, -np.inf).astype(np.float32)
        return found

    def features(self, candidates: Ints) -> dict[str, Floats]:
        """For a row of candidates a newcomer, each feature as a matrix of that shape."""
        groups = ChildGroups(self._graph, candidates)
        parts = (
            self._similarities(candidates, groups),
            self._votes(candidates),
            self._expectations(candidates),
            self._wording(candidates, groups),
        )
        found = {name: values for part in parts for name, values in part}
        return {name: np.broadcast_to(values, candidates.shape) for name, values in found.items()}

    def _similarities(self, candidates: Ints, groups: ChildGroups) -> Named:
        parents = self._graph.parents[candidates]
        for view in (*_RELATIVES_VIEWS, *_POINTING_VIEWS, *_OTHER_VIEWS):
            alike = self._alike[view]
            own = at(alike, candidates)
            yield from _with_gap(view, own)
            if view in _OTHER_VIEWS:
                continue
            members = groups.members(alike)
            best = groups.best(members)
            yield f"{view}.parent", np.where(parents == ROOT, 0, at(alike, parents))
            yield from _with_gap(f"{view}.nearest_child", best[groups.own])
            if view in _RELATIVES_VIEWS:
                second, above = groups.second_best(members, best), best[groups.parent]
                yield from _with_gap(f"{view}.children", groups.mean(members)[groups.own])
                yield f"{view}.second_child", second[groups.own]
                yield f"{view}.sibling", np.where(above > own, above, second[groups.parent])
        above = np.where(parents == ROOT, candidates, parents)
        yield from _with_gap("family_centre", at(self._to_child_centres, candidates))
        yield from _with_gap("branch_centre", at(self._to_branches, candidates))
        yield from _with_gap("branch_centre.parent", at(self._to_branches, above))

    def _votes(self, candidates: Ints) -> Named:
        """The votes of a newcomer's neighbours for themselves, their parents and ancestors."""
        graph, rows, near = self._graph, np.arange(len(candidates))[:, None], self._nearness
        ballots = {"sharp": softmax(near, 0.04), "broad": softmax(near, 0.15)}
        for view in ("name", "text", "letters"):
            ballots[view] = softmax(at(self._alike[view], self._neighbours), 0.06)
        # The weights that best rebuild the newcomer from its neighbours: duplicates share one vote.
        vectors = self._projections.sharpened[self._neighbours]
        gram = vectors @ vectors.transpose(0, 2, 1) + np.eye(near.shape[1], dtype=np.float32) / 2
        wanted = at(self._alike["sharpened"], self._neighbours)[..., None]
        ballots["rebuilt"] = np.linalg.solve(gram, wanted)[..., 0]
        parents = graph.parents[candidates]
        for name, ballot in ballots.items():
            weights = self._by_neighbour(ballot)
            as_ancestor = weights @ graph.above
            for role, votes, targets in (
                ("itself", weights, candidates),
                ("parent", weights @ graph.up, candidates),
                ("ancestor", as_ancestor, candidates),
                ("branch", as_ancestor, np.where(parents == ROOT, candidates, parents)),
            ):
                found = votes[rows, targets].toarray()
                yield f"vote.{name}.{role}", np.sign(found) * np.sqrt(np.abs(found))
        depth = (self._voters @ graph.depth)[:, None] - graph.depth[candidates]
        yield "vote.depth", np.clip(depth, -4, 4)
        yield "newcomer.nearest", near.max(axis=1, keepdims=True)

    def _expectations(self, candidates: Ints) -> Named:
        """How near each candidate lies to where the neighbours would put the parent."""
        vectors, centres = self._projections.sharpened, self._projections.child_centres
        votes = self._voters @ self._graph.up
        neighbour, parent = self._voters @ vectors, votes @ vectors
        for space, expected in (
            (vectors, {"parent": parent, "analogy": self._vectors + parent - neighbour}),
            (centres, {"family": votes @ centres, "neighbour": neighbour}),
        ):
            cosines = space[candidates] @ np.stack([unit(v) for v in expected.values()], axis=-1)
            for place, name in enumerate(expected):
                yield from _with_gap(f"expected.{name}", cosines[..., place])

    def _wording(self, candidates: Ints, groups: ChildGroups) -> Named:
        new, nodes = self._new, self._projections.similarity.nodes
        for mark, theirs in nodes.marks.items():
            own = new.marks[mark]
            shared = (own[groups.newcomers] == theirs[groups.children]).astype(np.float32)
            count = groups.total(shared)[groups.own]
            known = np.sort(theirs[self._graph.present])
            everywhere = (known.searchsorted(own, "right") - known.searchsorted(own))[:, None]
            yield mark, (own[:, None] == theirs[candidates]) * 1.0
            yield f"{mark}.children", groups.mean(shared)[groups.own]
            yield f"{mark}.count", np.log1p(count)
            yield f"{mark}.vote", count / (everywhere + 0.5)
            yield f"{mark}.everywhere", np.log1p(everywhere)
        for view in ("in_name", "in_definition"):
            yield f"{view}.whole", (at(self._alike[view], candidates) > 0.999) * 1.0
        lengths = np.log1p(new.lengths)
        gaps = np.abs(lengths[groups.newcomers] - np.log1p(nodes.lengths)[groups.children])
        yield "length.children", groups.mean(gaps)[groups.own]
        yield "newcomer.length", lengths[:, None]
        yield "newcomer.defined", new.defined[:, None] * 1.0

"""Computing a stored tree's undecided edges afresh."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from arborvec.loader.core import shape, views
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import CategoryOptions
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import draft_trees, newcomers
from arborvec.loader.curation.compute import compute
from arborvec.loader.curation.join import join
from arborvec.loader.store import vectors
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import ABSENT, Edge


def rebuild(
    draft: Draft,
    tree: Hierarchy,
    source: Terms | None,
    new: Terms | None,
    known: Sequence[Pair],
    categories: CategoryOptions | None,
) -> None:
    """Compute `tree`, which is the draft's, again with the `new` terms of its `source`.

    `known` has edges beside those that the tree has marked as known.
    """
    terms = _everyone(draft, tree, source, new, categories is not None)
    draft.load([*tree.keys, *terms.keys])
    marked = [Pair(tree.keys[row], tree.parent_keys[row]) for row in np.flatnonzero(tree.known)]
    added = frozenset(key for key, by in zip(tree.keys, tree.made_by, strict=True) if by == "hand")
    decisions = replace(draft.decisions(), known=[*marked, *known], added=added)
    settings = tree.settings
    # Zipf's power is a place in the source. Without that, the stored powers stand in.
    if settings.power == "zipf" and source is None:
        settings = replace(settings, power="given")
    guide = draft.record.guide
    built = compute(terms, settings, decisions, categories=categories, earlier=tree, guide=guide)
    _propose(draft, tree, built)
    draft.record = replace(
        vectors.noting_vectors(draft.record, built),
        agreement=built.agreement,
        guide=built.guide,
        guide_identity=built.guide_identity,
        last_rank=len(built),
    )
    join(draft)


def _everyone(
    draft: Draft, tree: Hierarchy, source: Terms | None, new: Terms | None, for_categories: bool
) -> Terms:
    """The terms to compute from, in the source's order, and then those that it lacks."""
    terms = tree.terms
    # An empty category in a tree of the user's own vectors has none, and must still take part.
    if (blank := np.isnan(terms.vectors[:, 0])).any():
        mean = terms.vectors[~blank].mean(axis=0)
        filled = np.where(blank[:, None], mean if mean.any() else 1, terms.vectors)
        terms = replace(terms, vectors=filled.astype(np.float32))
    places: Mapping[str, int] = {key: row for row, key in enumerate(source.keys if source else ())}
    if for_categories:
        # A category's power is the sum of all under it, and only its own part counts here.
        power, counts = tree.power.copy(), None if source is None else source.counts
        for row in np.flatnonzero(tree.categories).tolist():
            place = places.get(tree.keys[row])
            power[row] = 1 if counts is None or place is None else counts[place]
        listed = [row for row, maker in enumerate(tree.made_by) if maker != "arborvec"]
        terms = replace(terms, counts=power).take(listed)
    if new:
        terms = terms.followed_by(newcomers.with_power(draft, new))
    order = [places.get(key, len(places)) for key in terms.keys]
    return terms.take(np.argsort(order, kind="stable"))


def _propose(draft: Draft, tree: Hierarchy, built: Hierarchy) -> None:
    """Put the built tree into the draft. An entity that stays keeps all that is not computed."""
    draft.load(built.keys)
    for key in tree.keys:
        if key not in built.rows:
            draft.put(key, ABSENT)
    for row, (key, node) in enumerate(draft_trees.nodes_of(built)):
        old = draft[key]
        draft.absorb(set(node.merged_keys).difference(old.merged_keys), key)
        if not old.in_tree:
            draft.put(key, node)
            draft.embed([key], built.terms.vectors[row : row + 1])
            continue
        edge = node.edge
        if edge and old.edge and old.edge.decided and old.parent == edge.parent:
            edge = edge._replace(known=old.edge.known)
        draft.set(
            key,
            label="Category" if "Category" in (old.label, node.label) else "Entity",
            edge=edge,
            links=old.relinked("RUNNER_UP", node.links),
            name=node.name if old.made_by == "arborvec" else old.name,
            power=node.power,
            rank=node.rank,
            aliases=tuple(dict.fromkeys(old.aliases + node.aliases)),
            merged_keys=tuple(dict.fromkeys(old.merged_keys + node.merged_keys)),
        )


def place_again(draft: Draft, tree: Hierarchy) -> None:
    """Place afresh the undecided nodes of an imported taxonomy. `tree` has its vectors."""
    loose = ~tree.decided
    firm = np.flatnonzero(~loose[shape.tops(tree.parents, loose)])
    tree = newcomers.with_categories(tree, newcomers.shown_as_categories(draft, tree))
    asked = replace(tree.terms, kinds=views.kinds(tree)).take(np.flatnonzero(loose)).embedded()
    if not asked or not len(firm):
        return
    placer = newcomers.placer_for(draft.record, tree.part(firm))
    found = placer.propose(asked, 1, draft.decisions(asked.keys))
    for key, proposal in zip(asked.keys, found, strict=True):
        draft.set(key, edge=Edge(proposal.parents[0], score=proposal.scores[0]))
    join(draft)

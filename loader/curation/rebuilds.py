"""Computing a stored tree's undecided edges afresh."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arborvec.loader.build import tree_vectors
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT, nullable
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.recipe import Recipe
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import edits, newcomers
from arborvec.loader.curation.compute import Decisions, Grown, grow, grow_categories
from arborvec.loader.placement.rule import joined
from arborvec.loader.store import vectors
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import ABSENT, Edge, Link, Node
from arborvec.output import log, some


def rebuild(
    draft: Draft,
    tree: Hierarchy,
    new: Terms | None,
    order: Sequence[str] | None,
    recipe: Recipe,
    known: Sequence[Pair],
) -> None:
    """`tree` is the draft's state, and `new` joins it. `order` has the source's keys."""
    draft.load([*tree.keys, *(new.keys if new else ())])
    nodes = {key: draft[key] for key in tree.keys}
    everyone = _everyone(draft, tree, new, order or ())
    decided = [
        (Pair(key, node.edge.parent), node.edge)
        for key, node in nodes.items()
        if node.edge and node.edge.decided
    ]
    fixed = {pair.hyponym for pair, _ in decided}
    decisions = Decisions(
        pins=[pair for pair, edge in decided if edge.pinned],
        known=[pair for pair, edge in decided if not edge.pinned]
        + [p for p in known if p.hyponym not in fixed],
        rejected=[
            Pair(key, up) for key, node in nodes.items() for up in node.targets("REJECTED_PARENT")
        ],
    )
    settings = _settings(tree.settings, order)
    if recipe.categories:
        listed = [
            row
            for row, key in enumerate(everyone.keys)
            if nodes.get(key, ABSENT).made_by != "arborvec"
        ]
        grown = grow_categories(everyone.take(listed), settings, decisions, recipe.categories, tree)
    else:
        grown = grow(everyone, settings, decisions, draft.tree["guide"])
    _follow(draft, _without_rejected(grown.tree, decisions.rejected), nodes, set(everyone.keys))
    _note(draft, grown)


def _everyone(draft: Draft, tree: Hierarchy, new: Terms | None, order: Sequence[str]) -> Terms:
    assert tree.space
    # An empty category in a tree of the user's own vectors has none, and must still take part.
    matrix = tree.space.vectors
    if (blank := np.isnan(matrix[:, 0])).any():
        matrix[blank] = matrix[~blank].mean(axis=0) if matrix[~blank].mean(axis=0).any() else 1
    everyone = tree_vectors.embeddings_of(tree)
    if new:
        everyone = replace(
            joined(everyone, newcomers.with_power(draft.tree, new, tree.power.min())),
            definitions=tree.definitions + (new.definitions or [None] * len(new)),
            aliases=tree.aliases + (new.aliases or [()] * len(new)),
        )
    places = dict(zip(order, range(len(order)), strict=True))
    return everyone.take(
        np.argsort([places.get(key, len(places)) for key in everyone.keys], kind="stable")
    )


def _settings(stored: TreeSettings, order: Sequence[str] | None) -> TreeSettings:
    """Zipf's power is a place in the source. Without that, the stored powers stand in."""
    return replace(stored, power="given") if stored.power == "zipf" and order is None else stored


def _without_rejected(tree: Hierarchy, rejected: Sequence[Pair]) -> Hierarchy:
    """An entity that was still put under a rejected parent goes up."""
    rows, parents = dict(zip(tree.keys, range(len(tree)), strict=True)), tree.parents.copy()
    shunned = defaultdict(set)
    for pair in rejected:
        if pair.hyponym in rows and pair.hypernym in rows:
            shunned[rows[pair.hyponym]].add(rows[pair.hypernym])
    for row, others in shunned.items():
        while parents[row] in others:
            parents[row] = parents[parents[row]]
    if not (moved := parents != tree.parents).any():
        return tree
    blank = {name: np.where(moved, np.nan, getattr(tree, name)) for name in ("distance", "score")}
    return replace(tree, parents=parents, known=tree.known & ~moved, **blank)  # type: ignore[arg-type]


def _follow(draft: Draft, tree: Hierarchy, old: dict[str, Node], listed: set[str]) -> None:
    assert tree.space
    keys, kept = [*tree.keys, ""], set(tree.keys)
    runner_ups = defaultdict(list)
    if also := tree.runner_ups:
        for child, up, rank, *numbers in zip(*(column.tolist() for column in also), strict=True):
            runner_ups[child].append(
                Link("RUNNER_UP", keys[up], rank, *(None if x != x else x for x in numbers))
            )
    draft.load(tree.keys)
    measures = zip(
        nullable(tree.distance),
        nullable(tree.score),
        tree.pinned.tolist(),
        tree.known.tolist(),
        strict=True,
    )
    lapsed = []
    for row, (key, up, more) in enumerate(
        zip(tree.keys, tree.parents.tolist(), measures, strict=True)
    ):
        node, edge = old.get(key), Edge(keys[up], *more)
        if node is None:
            node = Node(
                name=tree.names[row],
                definition=tree.definitions[row],
                made_by=None if key in listed else "arborvec",
            )
        elif node.edge and node.edge.decided:
            if node.parent == edge.parent:
                edge = edge._replace(pinned=node.edge.pinned, known=node.edge.known)
            else:
                lapsed.append(
                    f"{node.name} under {old.get(node.edge.parent, ABSENT).name or '(root)'}"
                )
        if node.made_by == "arborvec" and not node.named:
            node = node._replace(name=tree.names[row])
        folded = [old[each] for each in tree.merged_keys[row] if each in old]
        barred = {edge.parent, *node.targets("REJECTED_PARENT")}
        links = node.relinked(
            "RUNNER_UP", (link for link in runner_ups[row] if link.target not in barred)
        )
        node = node._replace(
            label="Category" if tree.categories[row] or node.label == "Category" else "Entity",
            edge=edge,
            links=tuple(link for link in links if link.target != edge.parent),
            power=float(tree.power[row]),
            rank=row + 1,
            depth=int(tree.depth[row]),
            aliases=tuple(dict.fromkeys(node.aliases + tree.aliases[row])),
            merged_keys=tuple(
                dict.fromkeys(
                    sum(
                        (each.merged_keys for each in folded),
                        node.merged_keys + tree.merged_keys[row],
                    )
                )
            ),
        )
        draft.set(key, **node._asdict())
        if key not in old:
            draft.embed([key], tree.space.vectors[tree.space.rows[[row]]])
    if lapsed:
        log.warning("%d decisions no longer apply: %s.", len(lapsed), some(lapsed, 20))
    edits.take_out(draft, old.keys() - kept, by_hand=False)
    draft.note(last_rank=len(tree))


def _note(draft: Draft, grown: Grown) -> None:
    tree = grown.tree
    draft.note(
        **vectors.space_properties(tree.space),
        agreement=tree.agreement,
        guide=grown.guide,
        guide_identity=grown.guide_identity,
    )


def place_again(draft: Draft, tree: Hierarchy) -> None:
    """In an imported taxonomy, what is undecided was placed by learning, and is so placed again."""
    draft.load(tree.keys)
    tree = tree_vectors.part_of(tree, np.flatnonzero([draft[key].in_tree for key in tree.keys]))
    rows = dict(zip(tree.keys, range(len(tree)), strict=True))

    def stored_parent(key: str) -> int:
        """The draft may have put it under an entity that has no row yet."""
        while (key := draft[key].parent or "") and key not in rows:
            pass
        return rows.get(key, ROOT)

    tree = replace(tree, parents=np.array([stored_parent(key) for key in tree.keys], np.int64))
    loose = np.array([bool((edge := draft[key].edge) and not edge.decided) for key in tree.keys])
    tops = shape.tops(tree.parents, loose)
    if not loose.any() or not len(firm := np.flatnonzero(~loose[tops])):
        return
    asked = tree_vectors.embeddings_of(tree_vectors.part_of(tree, np.flatnonzero(loose)))
    found = newcomers.propose(
        draft.db, draft.tree, asked, 1, candidates=tree_vectors.part_of(tree, firm)
    )
    for key, proposal in zip(asked.keys, found, strict=True):
        edits.attach(draft, key, Edge(proposal.parents[0], score=proposal.scores[0]))

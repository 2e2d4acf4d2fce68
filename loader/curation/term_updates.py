"""Bringing a computed tree in line with a new state of its source."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from arborvec.errors import InputError, StateError
from arborvec.loader.build.power import GRAPH_POWERS, given_power
from arborvec.loader.core.arrays import Ints, spans
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.recipe import Recipe
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import additions, draft_trees, known_edges, newcomers, rebuilds
from arborvec.loader.curation.join import join
from arborvec.loader.placement.kinds import holds_items
from arborvec.loader.placement.placer import ITEM
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import ABSENT, Edge
from arborvec.output import log, some


def follow(
    draft: Draft, recipe: Recipe, source: Terms | None, *, rebuild: bool, replace_most: bool
) -> None:
    """Take over the rows of the source, if there is one, and the known edges; then place."""
    stored, pairs = additions.embedded_tree(draft), known_edges.read(recipe, draft.record.lang)
    if source is not None:
        if recipe.categories:
            _part_folds(draft, stored, source)
        gone = lacking(draft, source.keys, replace=replace_most)
        _follow_rows(draft, stored, source, sums_folds=recipe.categories is not None)
        for key in gone:
            draft.put(key, ABSENT)
    known: dict[str, str] = {}
    unmatched: list[Pair] = []
    if pairs is not None:
        makes = recipe.categories is not None
        known, unmatched = known_edges.follow(draft, pairs, source, makes_categories=makes)
    join(draft)
    new = None if source is None else _newcomers(draft, source)
    # An edge from or to a newcomer can be proposed only now.
    fresh = set(new.keys if new else ())
    known = {key: up for key, up in known.items() if key in fresh or up in fresh}
    if rebuild:
        tree = draft_trees.tree_of(draft, stored)
        later = [Pair(*edge) for edge in known.items()] + unmatched * bool(recipe.categories)
        rebuilds.rebuild(draft, tree, source, new, later, recipe.categories)
    elif new:
        _file(draft, draft_trees.tree_of(draft, stored), new, known)
    if source is not None and source.nodes:
        _mend_matches(draft, stored, source)


def lacking(draft: Draft, keys: Collection[str], *, replace: bool) -> list[str]:
    """The entities that came from the earlier source, and that this one lacks."""
    tree, present = draft.stored_tree(), set(keys)
    own = [row for row, maker in enumerate(tree.made_by) if maker is None]
    gone = [tree.keys[row] for row in own if tree.keys[row] not in present]
    draft.load(gone)
    gone = [key for key in gone if present.isdisjoint(draft[key].merged_keys)]
    if len(gone) * 2 > len(own) and not replace:
        raise StateError(
            f"The source lacks {len(gone):,} of the {len(own):,} entities that came from it: "
            f"{some(gone)}. Check the source, or add --replace to remove them."
        )
    return gone


def _part_folds(draft: Draft, tree: Hierarchy, source: Terms) -> None:
    """Let the variants go that the source now shows to be other things. They are then newcomers."""
    from arborvec.loader.categories.variants import folds_that_hold

    draft.load(
        holders := [key for key, keys in zip(tree.keys, tree.merged_keys, strict=True) if keys]
    )
    folds = [
        (variant, key)
        for key in holders
        for variant in draft[key].merged_keys
        if variant not in draft.decision(key).merged
    ]
    parted = set(folds).difference(folds_that_hold(source, folds, draft.record.lang))
    rows = {key: row for row, key in enumerate(source.keys)} if parted else {}
    for key in {key for _, key in parted}:
        merged = tuple(each for each in draft[key].merged_keys if (each, key) not in parted)
        staying = [rows[each] for each in (key, *merged) if each in rows]
        spellings = {source.names[row] for row in staying}
        spellings.update(*(source.aliases[row] for row in staying if source.aliases))
        aliases = tuple(alias for alias in draft[key].aliases if alias in spellings)
        draft.set(key, merged_keys=merged, aliases=aliases)
    if parted:
        names = sorted(
            f"{source.names[rows[variant]]} from {draft[key].name}" for variant, key in parted
        )
        log.info("Parted %d folds that no longer hold: %s.", len(names), some(names, 20))


def _follow_rows(draft: Draft, tree: Hierarchy, source: Terms, *, sums_folds: bool) -> None:
    """Propose the source's names, texts, counts and vectors, where they differ from the tree's."""
    places = dict(zip(source.keys, range(len(source)), strict=True))
    theirs = np.array([places.get(key, -1) for key in tree.keys])
    shared = np.flatnonzero(theirs >= 0)
    wanted: dict[int, dict[str, object]] = {}
    names, definitions, aliases = tree.names, tree.definitions, tree.aliases
    for row, place in zip(shared.tolist(), theirs[shared].tolist(), strict=True):
        if source.ids and source.names[place] != names[row]:
            wanted.setdefault(row, {})["name"] = source.names[place]
        if (
            source.definitions
            and (source.definitions[place] or definitions[row]) != definitions[row]
        ):
            wanted.setdefault(row, {})["definition"] = source.definitions[place]
        if source.aliases and not set(source.aliases[place]) <= set(aliases[row]):
            own = draft[tree.keys[row]].aliases if tree.keys[row] in draft.nodes else aliases[row]
            wanted.setdefault(row, {})["aliases"] = tuple(
                dict.fromkeys(own + source.aliases[place])
            )
    # An encoder's last digits differ from run to run, so there the text says what has changed.
    retold = [row for row, fields in wanted.items() if fields.keys() - {"aliases"}]
    changed = (
        np.array(retold, np.int64) if source.encoder else _changed(tree, source, shared, theirs)
    )
    if source.counts is not None and tree.settings.power in ("given", *GRAPH_POWERS):
        counts, power = given_power(source), tree.power.copy()
        power[shared] = counts[theirs[shared]]
        for row in shared.tolist() if sums_folds else ():
            if tree.categories[row]:
                power[row] = tree.power[row]
            elif tree.merged_keys[row]:
                key, said = tree.keys[row], draft.decision(tree.keys[row])
                folds = set(draft[key].merged_keys).difference(said.merged) & places.keys()
                power[row] += sum(counts[places[each]] for each in folds)
        for row in np.flatnonzero(power != tree.power).tolist():
            wanted.setdefault(row, {})["power"] = float(power[row])
    ends = np.union1d(changed, np.flatnonzero(np.isin(tree.parents, changed))).tolist()
    draft.load(tree.keys[row] for row in (*wanted, *ends))
    for row, fields in wanted.items():
        draft.set(tree.keys[row], **fields)
    draft.embed([tree.keys[row] for row in changed.tolist()], source.vectors[theirs[changed]])
    for key in (tree.keys[row] for row in ends):
        if edge := draft[key].edge:
            draft.set(key, edge=edge._replace(distance=None))


def _changed(tree: Hierarchy, source: Terms, shared: Ints, theirs: Ints) -> Ints:
    """Those of the `shared` rows whose vector is another in the source."""
    changed = np.zeros(len(shared), bool)
    for span in spans(len(shared), 2048):
        new = source.vectors[theirs[shared[span]]]
        changed[span] = (tree.terms.vectors[shared[span]] != new).any(axis=1) & ~np.isnan(new[:, 0])
    return shared[changed]


def _newcomers(draft: Draft, source: Terms) -> Terms:
    """The rows for which the tree has no node, less those that a person took out."""
    stored = draft.stored_tree().rows
    rows = [row for row, key in enumerate(source.keys) if key not in stored]
    draft.load(keys := [source.keys[row] for row in rows])
    merged = draft.merged_among(keys)

    def is_settled(key: str) -> bool:
        return draft[key].exists or draft.decision(key).removed

    return source.take(
        [
            row
            for row, key in zip(rows, keys, strict=True)
            if not is_settled(key) and not (key in merged and is_settled(merged[key]))
        ]
    )


def _file(draft: Draft, tree: Hierarchy, new: Terms, known: dict[str, str]) -> None:
    if not len(tree):
        raise InputError("Nothing of the tree is left to place the newcomers in. Add --rebuild.")
    parents = known | additions.given_parents(draft, new)
    edges = {key: Edge(parent, known=True) for key, parent in parents.items()}
    for key in known.keys() & tree.rows.keys():
        draft.set(key, edge=edges[key])
    placer = newcomers.placer_for(draft.record, tree, in_turn=True)
    # A list's rows are items, in a tree that has categories above them.
    new = replace(new, kinds=[ITEM] * len(new) if holds_items(tree) else None)
    additions.file_newcomers(draft, new, None, edges, placer)


def _mend_matches(draft: Draft, stored: Hierarchy, source: Terms) -> None:
    """Join each entity to exactly those of the user's nodes that it stands for."""
    joined: dict[str, set[tuple[str, ...]]] = {}
    for key, *node in draft.db.read("match/joined", tree=draft.record.name)[0]["edges"]:
        joined.setdefault(key, set()).add(tuple(node))
    merged = dict(zip(stored.keys, stored.merged_keys, strict=True))
    merged |= {key: node.merged_keys for key, node in draft.nodes.items()}
    wanted = {
        key: sorted(source.nodes[each] for each in (key, *keys) if each in source.nodes)
        for key, keys in merged.items()
        if draft.has(key)
    }
    wrong = [
        key for key, nodes in wanted.items() if {n[:2] for n in nodes} != joined.get(key, set())
    ]
    draft.load(wrong)
    for key in wrong:
        draft.nodes[key] = draft[key]._replace(sources=tuple(wanted[key]))
    if wrong:
        log.info("Mending the MATCHES edges of %d entities.", len(wrong))

"""Bringing a stored tree in line with a new state of its source."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from arborvec.errors import StateError
from arborvec.loader.build import tree_vectors
from arborvec.loader.build.power import GRAPH_POWERS, given_power
from arborvec.loader.core.arrays import Ints, spans
from arborvec.loader.core.forest import fixed_edges
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import additions, edits
from arborvec.loader.curation.sources import Entities
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import SourceNode
from arborvec.loader.store.tree_reader import StoredTree
from arborvec.output import log, some


def outside(draft: Draft) -> tuple[set[str], set[str]]:
    """The keys that were removed by hand, and those that wait."""
    others = draft.db.read("nodes/others", tree=draft.tree.name)
    waiting = {row["key"] for row in others if row["waiting"]}
    return {row["key"] for row in others if row["made_by"]} - waiting, waiting


def lacking(stored: StoredTree, keys: Collection[str], *, replace: bool) -> list[str]:
    """The entities that came from the earlier source, and that this one lacks."""
    tree, present = stored.tree, set(keys)
    own = [row for row, maker in enumerate(stored.made_by) if maker is None]
    gone = [
        tree.keys[row]
        for row in own
        if tree.keys[row] not in present and present.isdisjoint(tree.merged_keys[row])
    ]
    if len(gone) * 2 > len(own) and not replace:
        raise StateError(
            f"The source lacks {len(gone):,} of the {len(own):,} entities that came from it: "
            f"{some(gone)}. Check the source, or add --replace to remove them."
        )
    return gone


def follow_rows(draft: Draft, stored: StoredTree, source: Terms, gone: Sequence[str]) -> Hierarchy:
    """Take over names, texts, counts and vectors, and remove what is `gone`.

    Gives the tree as it then is, in which newcomers are to be placed.
    """
    tree = stored.tree
    assert tree.space
    places = dict(zip(source.keys, range(len(source)), strict=True))
    theirs = np.array([places.get(key, -1) for key in tree.keys])
    shared = np.flatnonzero(theirs >= 0)
    names, definitions, retold = list(tree.names), list(tree.definitions), []
    for row, place in zip(shared.tolist(), theirs[shared].tolist(), strict=True):
        key = tree.keys[row]
        if source.ids and not stored.named[row] and source.names[place] != names[row]:
            names[row] = source.names[place]
            draft.set(key, name=names[row])
            retold.append(row)
        if (
            source.definitions
            and (source.definitions[place] or definitions[row]) != definitions[row]
        ):
            definitions[row] = source.definitions[place]
            draft.set(key, definition=definitions[row])
            retold += [row] * (names[row] == source.names[place])
        if source.aliases and not set(source.aliases[place]) <= set(tree.aliases[row]):
            draft.set(key, aliases=tuple(dict.fromkeys(tree.aliases[row] + source.aliases[place])))
    power = tree.power.copy()
    if source.counts is not None and tree.settings.power in ("given", *GRAPH_POWERS):
        power[shared] = given_power(source)[theirs[shared]]
        for row in np.flatnonzero(power != tree.power).tolist():
            draft.set(tree.keys[row], power=float(power[row]))
    tree = replace(tree, names=names, definitions=definitions, power=power)
    # An encoder's last digits differ from run to run, so there the text says what has changed.
    changed = (
        np.unique(retold).astype(np.int64)
        if source.encoder
        else _changed_vectors(tree, source, shared, theirs)
    )
    _take_vectors(draft, tree, changed, source.vectors[theirs[changed]])
    edits.take_out(draft, gone, by_hand=False)
    leaving = set(gone)
    return (
        tree_vectors.part_of(tree, np.flatnonzero([key not in leaving for key in tree.keys]))
        if gone
        else tree
    )


def _changed_vectors(tree: Hierarchy, source: Terms, shared: Ints, theirs: Ints) -> Ints:
    assert tree.space
    changed = np.zeros(len(shared), bool)
    for span in spans(len(shared), 2048):
        new = source.vectors[theirs[shared[span]]]
        changed[span] = (tree.space.vectors[tree.space.rows[shared[span]]] != new).any(
            axis=1
        ) & ~np.isnan(new[:, 0])
    return shared[changed]


def _take_vectors(draft: Draft, tree: Hierarchy, rows: Ints, vectors: np.ndarray) -> None:
    assert tree.space
    tree.space.vectors[tree.space.rows[rows]] = vectors
    draft.embed([tree.keys[row] for row in rows.tolist()], vectors)
    ends = [
        tree.keys[row]
        for row in np.union1d(rows, np.flatnonzero(np.isin(tree.parents, rows))).tolist()
    ]
    draft.load(ends)
    for key in ends:
        if edge := draft[key].edge:
            draft.set(key, edge=edge._replace(distance=None))


def newcomers(draft: Draft, tree: Hierarchy, source: Terms) -> Terms:
    taken = set(tree.keys).union(*outside(draft), *filter(None, tree.merged_keys))
    return source.take([row for row, key in enumerate(source.keys) if key not in taken])


def file_newcomers(draft: Draft, tree: Hierarchy, new: Terms, known: Sequence[Pair]) -> None:
    keys = tree.keys + new.keys
    fresh = set(new.keys + new.names)
    asked = [pair for pair in known if pair.hyponym in fresh]
    edges = fixed_edges(asked, keys, tree.names + new.names, "known")
    parents = {
        keys[child]: keys[up] if up >= 0 else ""
        for child, up in edges.items()
        if child >= len(tree)
    }
    additions.add_newcomers(draft, new, made_by=None, candidates=tree, known=parents)


def mend_matches(draft: Draft, tree: Hierarchy, entities: Entities, new: Sequence[str]) -> None:
    """Join each entity to exactly those of the user's nodes that it stands for."""
    if not entities.nodes:
        additions.join_sources(draft, new, {})
        return
    stored: dict[str, set[tuple[str, str]]] = {}
    for key, *node in draft.db.read("match/joined", tree=draft.tree.name)[0]["edges"]:
        stored.setdefault(key, set()).add(tuple(node))
    merged = dict(zip(tree.keys, tree.merged_keys, strict=True))
    merged |= {key: draft[key].merged_keys for key in draft.touched()}
    left = {key for key in draft.touched() if not draft[key].in_tree}
    mended = 0
    for key in merged.keys() - left:
        nodes: list[SourceNode] = [
            entities.nodes[each] for each in (key, *merged[key]) if each in entities.nodes
        ]
        if {node[:2] for node in nodes} != stored.get(key, set()):
            draft.set(key, sources=tuple(sorted(nodes)))
            mended += 1
    if mended:
        log.info("Mending the MATCHES edges of %d entities.", mended)

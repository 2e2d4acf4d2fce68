"""Bringing a stored tree in line with a taxonomy file: an edited export, or a new version."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from arborvec.errors import InputError, StateError
from arborvec.loader.build import tree_vectors
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.curation import edits, origins
from arborvec.loader.curation.additions import lowest_power
from arborvec.loader.curation.origins import Cells, cells_of, digest
from arborvec.loader.readers.taxonomy import Taxonomy
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Edge, Link, Maker, Node
from arborvec.loader.store.tree_reader import StoredTree
from arborvec.loader.text.encoder import Encoder
from arborvec.output import log, some

# From here on, depths are quicker to work out here than in Cypher.
_MANY_MOVES = 1000


def as_new_tree(taxonomy: Taxonomy, encoder: Encoder | None) -> Hierarchy:
    """Every imported edge is a decision."""
    tree = replace(taxonomy.tree, known=np.ones(len(taxonomy.tree), bool), clusters=None)
    tops, further = int((tree.parents == ROOT).sum()), sum(map(len, tree.also_under))
    log.info(
        "The taxonomy has %s nodes, %s of them at the top, %s edges and %d levels.",
        *(f"{count:,}" for count in (len(tree), tops, len(tree) - tops + further)),
        tree.depth.max(),
    )
    if encoder:
        return tree_vectors.embedded(tree, encoder)
    return tree_vectors.measured(tree) if tree.space else tree


def before_edit(tree: Hierarchy) -> dict[str, tuple[str, str]]:
    return {key: cells[:2] for key, cells in zip(tree.keys, cells_of(tree), strict=True)}


def _differing(taxonomy: Taxonomy, new: Cells, old: Cells) -> dict[str, Any]:
    """A column that the file lacks leaves its property alone."""
    return {
        field: value
        for field, value, was in zip(Cells._fields, new, old, strict=True)
        if value != was and (field in taxonomy.given or field in ("parent", "name"))
    }


def apply_edits(draft: Draft, stored: StoredTree, taxonomy: Taxonomy, *, replace: bool) -> None:
    """Take over what a person changed in the file, and keep what changed in the tree meanwhile."""
    tree, file, name = stored.tree, taxonomy.tree, draft.tree.name
    now = dict(zip(tree.keys, cells_of(tree), strict=True))
    edited: dict[str, dict[str, Any]] = {}
    new: list[str] = []
    stale: list[str] = []
    clashes, last_ranks = [], []
    for row, (key, cells) in enumerate(zip(file.keys, cells_of(file), strict=True)):
        origin = origins.parse(taxonomy.origins[row], name, key) if taxonomy.origins else None
        last_ranks += [origin.last_rank] if origin else []
        if key not in now:
            (stale if origin else new).append(key)
        elif cells != now[key]:
            changes = _differing(taxonomy, cells, now[key])
            for field, exported in zip(
                Cells._fields, origin.digests if origin else (), strict=False
            ):
                if field in changes and digest(changes[field]) == exported:
                    del changes[field]
                    is_top = field == "parent" and not exported and origin and not origin.last_rank
                    stale += [] if is_top else [key]
                elif field in changes and digest(getattr(now[key], field)) != exported:
                    clashes.append(key)
            if not origin and "parent" in changes and now[key].pinned:
                # An export of format 1 shows its age only so.
                if changes.get("pinned") is False and not replace:
                    del changes["parent"], changes["pinned"]
                    stale.append(key)
                else:
                    log.info("The file overrides the pinned parent of %r.", now[key].name)
            edited[key] = changes
    exported_rank, listed = max(last_ranks, default=np.inf), set(file.keys)
    absent = [
        (key, rank) for key, rank in zip(tree.keys, stored.ranks, strict=True) if key not in listed
    ]
    stale += [key for key, rank in absent if rank > exported_rank > 0]
    gone = [key for key, rank in absent if rank <= exported_rank]
    if not replace:
        _refuse(name, gone, clashes)
    if stale := list(dict.fromkeys(stale)):
        log.warning(
            "%d entities changed in the tree since this file was exported. Those changes stay: %s.",
            len(stale),
            some(stale),
        )
    draft.load([*edited, *new])
    _create(draft, taxonomy, set(new), "hand")
    for key, changes in edited.items():
        _edit(draft, key, changes, by_hand=True)
    _take_details(draft, tree, taxonomy, now.keys() | new)
    parents = _parents(draft, tree)
    if lost := sorted(set(parents.values()) - parents.keys() - {""}):
        raise StateError(
            f"The file puts entities under {some(lost)}, which left the tree since the export. "
            "Choose other parents."
        )
    if cycle := _cycle(parents):
        raise InputError(
            "With the moves made since the export, the file makes a cycle through "
            f"{some(cycle, 10)}. Change one of their parents."
        )
    edits.take_out(draft, gone, by_hand=True)
    set_depths(draft, tree)
    if renamed := [
        f"{now[key].name} to {each['name']}" for key, each in edited.items() if "name" in each
    ]:
        log.info("%d entities were renamed: %s.", len(renamed), some(renamed))
    if new and draft.tree["width"] and not draft.tree["encoder"]:
        log.warning("%d entities are new, and have no vector: %s.", len(new), some(new))
    log.info(
        "%d edges were edited, and are now pinned.",
        len(new) + sum("parent" in each for each in edited.values()),
    )


def _refuse(tree: str, gone: list[str], clashes: list[str]) -> None:
    causes, mends = [], []
    if gone:
        causes.append(f"lacks {len(gone):,} entities of the tree {tree!r}: {some(sorted(gone))}")
        mends.append("delete them")
    if clashes:
        causes.append(f"edits what was also changed in the tree since the export: {some(clashes)}")
        mends.append("let the file win")
    if causes:
        raise StateError(
            f"The file {', and '.join(causes)}. Add --replace to {' and '.join(mends)}."
        )


def follow_version(
    draft: Draft,
    stored: StoredTree,
    taxonomy: Taxonomy,
    removed: Collection[str],
    gone: Collection[str],
) -> None:
    """Take over a new version of the tree's source, but for what a person decided otherwise."""
    tree, file = stored.tree, taxonomy.tree
    now = dict(zip(tree.keys, cells_of(tree), strict=True))
    listed = dict(zip(file.keys, cells_of(file), strict=True))
    merged = {
        each: key for key, keys in zip(tree.keys, tree.merged_keys, strict=True) for each in keys
    }

    def standing_for(key: str) -> str:
        while key in removed:
            key = listed[key].parent
        return merged.get(key, key)

    wanted = {
        key: cells._replace(parent=standing_for(cells.parent))
        for key, cells in listed.items()
        if key not in removed and key not in merged
    }
    new = {key for key in wanted if key not in now}
    changed = {
        key: _differing(taxonomy, cells, now[key])
        for key, cells in wanted.items()
        if key in now and cells != now[key]
    }
    draft.load([*new, *changed])
    _create(draft, taxonomy, new, None)
    for key in new:
        draft.set(key, edge=Edge(wanted[key].parent, known=True))
    overruled = []
    for key, changes in changed.items():
        node = draft[key]
        changes.pop("pinned", None)
        if node.named:
            changes.pop("name", None)
        if node.merged and "aliases" in changes:
            changes["aliases"] = tuple(dict.fromkeys(changes["aliases"] + node.aliases))
        if "parent" in changes and (
            now[key].pinned or changes["parent"] in (key, *node.targets("REJECTED_PARENT"))
        ):
            overruled.append(now[key].name)
            del changes["parent"]
        _edit(draft, key, changes, by_hand=False)
    while cycle := _cycle(_parents(draft, tree)):
        key = next(key for key in cycle if key in now and draft[key].parent != now[key].parent)
        draft.set(key, edge=draft.stored(key).edge)
        overruled.append(now[key].name)
    if overruled:
        log.info(
            "%d entities stay where you put them, and not where the source has them: %s.",
            len(overruled),
            some(overruled),
        )
    _take_details(draft, tree, taxonomy, now.keys() | new)
    edits.take_out(draft, gone, by_hand=False)


def _create(draft: Draft, taxonomy: Taxonomy, keys: Collection[str], made_by: Maker | None) -> None:
    file = taxonomy.tree

    for row, (key, cells) in enumerate(zip(file.keys, cells_of(file), strict=True) if keys else ()):
        if key in keys:
            node = Node(
                "Category" if cells.categories else "Entity",
                Edge(cells.parent, pinned=True),
                name=cells.name,
                power=lowest_power(draft),
                rank=draft.next_rank(),
                depth=0,
                definition=cells.definitions,
                aliases=cells.aliases,
                made_by=made_by,
            )
            draft.put(key, node)
            if (
                file.space
                and file.space.vectors.shape[1] == draft.tree["width"]
                and not draft.tree["encoder"]
            ):
                draft.embed([key], file.space.vectors[file.space.rows[[row]]])


def _edit(draft: Draft, key: str, changes: Mapping[str, Any], *, by_hand: bool) -> None:
    if "parent" in changes:
        edits.attach(draft, key, Edge(changes["parent"], pinned=by_hand, known=not by_hand))
    elif "pinned" in changes and (edge := draft[key].edge):
        draft.set(key, edge=edge._replace(pinned=changes["pinned"]))
    if "name" in changes:
        draft.set(key, name=changes["name"], named=by_hand)
    if "categories" in changes:
        draft.set(key, label="Category" if changes["categories"] else "Entity")
    if "definitions" in changes:
        draft.set(key, definition=changes["definitions"])
    if "aliases" in changes:
        draft.set(key, aliases=changes["aliases"])


def _take_details(
    draft: Draft, tree: Hierarchy, taxonomy: Taxonomy, present: Collection[str]
) -> None:
    """What the file has of further parents, and of what only exporters read."""
    file, rows = taxonomy.tree, dict(zip(tree.keys, range(len(tree)), strict=True))
    for field in taxonomy.given & {"details", "also_under"}:
        stored = getattr(tree, field)
        differing = {
            key: value
            for key, value in zip(file.keys, getattr(file, field), strict=True)
            if key in present and (value or None) != ((key in rows and stored[rows[key]]) or None)
        }
        draft.load(differing)
        for key, value in differing.items():
            if field == "details":
                draft.set(key, details=value)
            else:
                links = [
                    Link("ALSO_UNDER", up)
                    for up in value
                    if up in present and up != draft[key].parent
                ]
                draft.set(key, links=draft[key].relinked("ALSO_UNDER", links))


def _parents(draft: Draft, tree: Hierarchy) -> dict[str, str]:
    """Each entity's parent once the draft is committed."""
    parents = dict.fromkeys(tree.keys, "") | dict(tree.edges())
    for key in draft.touched():
        if (parent := draft[key].parent) is None:
            parents.pop(key, None)
        else:
            parents[key] = parent
    return parents


def _as_rows(parents: Mapping[str, str]) -> Any:
    rows = dict(zip(parents, range(len(parents)), strict=True)) | {"": ROOT}
    return np.array([rows[parent] for parent in parents.values()], np.int64)


def _cycle(parents: Mapping[str, str]) -> list[str]:
    keys = list(parents)
    return [keys[row] for row in shape.cycle(_as_rows(parents))]


def set_depths(draft: Draft, tree: Hierarchy) -> None:
    if len(draft.touched()) > _MANY_MOVES:
        parents, before = (
            _parents(draft, tree),
            dict(zip(tree.keys, tree.depth.tolist(), strict=True)),
        )
        for key, depth in zip(parents, shape.depths(_as_rows(parents)).tolist(), strict=True):
            if depth != before.get(key):
                draft.set(key, depth=depth)

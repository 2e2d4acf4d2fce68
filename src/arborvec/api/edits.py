"""Decisions on a stored tree. Each is one entry of its history, and outlasts every update.

An entity is given by its key, name, path or alias. The root is "".
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError, StateError
from arborvec.loader.curation import cluster_labels, edits, rejections
from arborvec.loader.placement.learnt import Placer
from arborvec.loader.store.draft import Draft, editing
from arborvec.loader.store.lookup import find_entity, find_key
from arborvec.output import some
from arborvec.rows import Rows

# For some keys, the name and the parent's key that the caller last saw. A newcomer has no parent.
Expected = Mapping[str, Sequence[str | None]]


@contextmanager
def _edit(
    db: Database | None, tree: str | None, task: str, expect: Expected | None
) -> Iterator[Draft]:
    with opened(db) as db, editing(db, tree, task) as draft:
        draft.load(expect or ())
        for key, (name, parent) in (expect or {}).items():
            if draft[key].label == "Removed" or (draft[key].name, draft[key].parent) != (
                name,
                parent,
            ):
                raise StateError(
                    f"{name!r} was changed elsewhere meanwhile, so nothing was done. Look at it "
                    "again."
                )
        yield draft


def _subject(draft: Draft, entity: str) -> str:
    if not (key := find_key(draft.db, draft.tree, entity)):
        raise InputError("The root cannot be changed. Name an entity.")
    return key


def _subjects(draft: Draft, entity: str | Sequence[str]) -> tuple[list[str], list[str]]:
    keys = list(
        dict.fromkeys(
            _subject(draft, each) for each in ([entity] if isinstance(entity, str) else entity)
        )
    )
    draft.load(keys)
    return keys, [draft[key].name or key for key in keys]


def _target(draft: Draft, entity: str) -> tuple[str, str]:
    found = find_entity(draft.db, draft.tree, entity)
    return found["key"], found["name"]


def move(
    entity: str | Sequence[str],
    under: str,
    tree: str | None = None,
    *,
    expect: Expected | None = None,
    db: Database | None = None,
) -> dict[str, str]:
    """Pin `entity`, or several, `under` another. This also files a newcomer that waits.

    Here as in the other edits, `expect` maps keys to the (name, parent's key) that you last saw.
    If one has changed, nothing is done.

        arborvec.move("Okra", "Vegetables", "shop")
    """
    with _edit(db, tree, "moving an entity", expect) as draft:
        (keys, names), (parent, parent_name) = _subjects(draft, entity), _target(draft, under)
        action = "move" if any(draft[key].in_tree for key in keys) else "accept"
        edits.move(draft, keys, parent)
        draft.commit(action, f"{some(names)} under {parent_name!r}")
    return {"name": ", ".join(names), "parent": parent_name}


def rename(
    entity: str,
    name: str,
    tree: str | None = None,
    *,
    expect: Expected | None = None,
    db: Database | None = None,
) -> dict[str, Any]:
    """Give `entity` another `name`. Its key stays.

    arborvec.rename("Misc", "Garden tools", "shop")
    """
    with _edit(db, tree, "renaming an entity", expect) as draft:
        before = draft[key := _subject(draft, entity)].name
        edits.rename(draft, key, name)
        draft.commit("rename", f"{before!r} to {name!r}")
    return {"key": key, "before": before, "name": name}


def merge(
    entity: str,
    into: str,
    tree: str | None = None,
    *,
    expect: Expected | None = None,
    db: Database | None = None,
) -> dict[str, Any]:
    """Merge `entity` `into` another: its name lives on as an alias, and its children move over.

    arborvec.merge("Courgettes", "Zucchini", "shop")
    """
    with _edit(db, tree, "merging two entities", expect) as draft:
        name, (target, target_name) = (
            draft[key := _subject(draft, entity)].name,
            _target(draft, into),
        )
        children = edits.merge(draft, key, target)
        draft.commit("merge", f"{name!r} into {target_name!r}")
    return {"name": name, "into": target_name, "children_moved": children}


def remove(
    entity: str | Sequence[str],
    tree: str | None = None,
    *,
    expect: Expected | None = None,
    db: Database | None = None,
) -> dict[str, Any]:
    """Take `entity`, or several, out of the tree. Its children go up, and `update` leaves it out.

    arborvec.remove("Seasonal", "shop")
    """
    with _edit(db, tree, "removing an entity", expect) as draft:
        keys, names = _subjects(draft, entity)
        children = edits.take_out(draft, keys, by_hand=True)
        draft.commit("remove", some(names))
    return {"name": ", ".join(names), "children_moved": children}


def reject(
    entity: str,
    under: str | Sequence[str],
    tree: str | None = None,
    *,
    placer: Placer | None = None,
    expect: Expected | None = None,
    db: Database | None = None,
) -> dict[str, Any]:
    """Never put or suggest `entity` `under` this parent, or these. If it is there, it moves.

    `placer` is what was learnt from the tree, for a caller that keeps it in memory.

        arborvec.reject("Okra", "Oranges", "shop")
    """
    with _edit(db, tree, "rejecting a parent", expect) as draft:
        key = _subject(draft, entity)
        parents = dict(
            _target(draft, each) for each in ([under] if isinstance(under, str) else under)
        )
        for parent in parents:
            edits.reject(draft, key, parent)
        if draft[key].parent in parents:
            rejections.move_away(draft, key)
        rejections.suggest_again(draft, key, placer)
        node = draft[key]
        now = None if node.parent is None else draft[node.parent].name
        draft.commit("reject", f"{node.name!r} under {some(list(parents.values()))}")
    return {"name": node.name, "rejected": ", ".join(parents.values()), "parent": now}


def category(
    name: str,
    under: str = "",
    tree: str | None = None,
    *,
    definition: str | None = None,
    members: Sequence[str] = (),
    expect: Expected | None = None,
    db: Database | None = None,
) -> dict[str, str]:
    """Make a category called `name`, `under` an entity, and move any `members` into it.

    A `definition` helps newcomers to find it.

        arborvec.category("Root vegetables", "Vegetables", "shop", members=["Carrots", "Beets"])
    """
    with _edit(db, tree, "making a category", expect) as draft:
        (keys, _), (parent, parent_name) = _subjects(draft, members), _target(draft, under)
        edits.refuse_cycle(draft, keys, parent)
        key = edits.make_category(draft, name, parent, definition)
        edits.pin_all(draft, keys, key)
        draft.commit("category", f"{name!r} under {parent_name!r}")
    return {"name": name, "key": key, "parent": parent_name}


def clusters(
    tree: str | None = None,
    *,
    percentile: float | None = None,
    length: float | None = None,
    db: Database | None = None,
) -> Rows:
    """Cut the edges longer than `length`, or than a `percentile` of them (default 90).

    Each entity gets the name and key of its subtree's top as `cluster` and `cluster_key`.

        arborvec.clusters("shop", percentile=95)
    """
    with _edit(db, tree, "clustering a tree", None) as draft:
        found = cluster_labels.cut(draft, percentile, length)
        draft.commit("clusters", f"{len(found):,} clusters")
    return found

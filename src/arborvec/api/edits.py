"""Decisions on a stored tree. Each is one entry of its history, and outlasts every update.

An entity is given by its name, key, path or alias, or as a `Key`. The root is "".
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError, StateError
from arborvec.loader.core.keys import Reference
from arborvec.loader.curation import cluster_labels, concept_edits, edits, rejections
from arborvec.loader.curation.join import commit, join
from arborvec.loader.placement.kinds import check_kind
from arborvec.loader.placement.placer import Placer
from arborvec.loader.store import changes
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


def _several(given: Reference | Sequence[Reference]) -> list[Any]:
    return [given] if isinstance(given, Reference) else list(given)


def _subject(draft: Draft, entity: Reference) -> str:
    if not (key := find_key(draft.db, draft.record, entity)):
        raise InputError("The root cannot be changed. Name an entity.")
    return key


def _subjects(draft: Draft, entity: Reference | Sequence[Reference]) -> tuple[list[str], list[str]]:
    keys = list(dict.fromkeys(_subject(draft, each) for each in _several(entity)))
    draft.load(keys)
    return keys, [draft[key].name or key for key in keys]


def _target(draft: Draft, entity: Reference) -> tuple[str, str]:
    found = find_entity(draft.db, draft.record, entity)
    return found["key"], found["name"]


def move(
    entity: Reference | Sequence[Reference],
    under: Reference,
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
        for key in keys:
            edits.pin(draft, key, parent)
        commit(draft, action, f"{some(names)} under {parent_name!r}", strict=True)
    return {"name": ", ".join(names), "parent": parent_name}


def rename(
    entity: Reference,
    name: str,
    tree: str | None = None,
    *,
    keep_alias: bool = False,
    expect: Expected | None = None,
    db: Database | None = None,
) -> dict[str, Any]:
    """Give `entity` another `name`, which no sibling has. Its key stays.

    With `keep_alias`, its old name becomes an alias.

        arborvec.rename("Misc", "Garden tools", "shop")
    """
    with _edit(db, tree, "renaming an entity", expect) as draft:
        before = draft[key := _subject(draft, entity)].name
        edits.rename(draft, key, name)
        if keep_alias and before not in (None, name):
            concept_edits.add_alias(draft, key, before or "")
        commit(draft, "rename", f"{before!r} to {name!r}")
    return {"key": key, "before": before, "name": name}


def edit(
    entity: Reference,
    tree: str | None = None,
    *,
    definition: str | None = None,
    alias: str | Sequence[str] = (),
    drop_alias: str | Sequence[str] = (),
    label: Mapping[str, str] | str | Sequence[str] = (),
    also_under: Reference | Sequence[Reference] = (),
    not_under: Reference | Sequence[Reference] = (),
    kind: str | None = None,
    unpin: bool = False,
    unreject: Reference | Sequence[Reference] = (),
    placer: Placer | None = None,
    expect: Expected | None = None,
    db: Database | None = None,
) -> dict[str, Any]:
    """Change the texts, further parents or kind of `entity`. Gives the fields that `changed`.

        arborvec.edit("Tomato", "shop", alias="Love apple", label={"de": "Tomate"})

    Arguments:
        definition: Its definition. An empty one takes it away.
        alias, drop_alias: Other names that it gains, and that it loses.
        label: Its name in other languages, by language or as "de=Tomate". An empty one is dropped.
        also_under, not_under: Further parents that it gains, and parents that it leaves.
        kind: "item" or "category".
        unpin: Leave its parent to its source, or to the next rebuild, again.
        unreject: Parents whose rejection is taken back.
    """
    labels, aliases, dropped = _labels(label), _several(alias), _several(drop_alias)
    parents = [_several(each) for each in (also_under, not_under, unreject)]
    if definition is None and not any((labels, aliases, dropped, *parents, kind, unpin)):
        raise InputError("Say what to change, for example with --definition, --alias or --label.")
    if kind is not None:
        check_kind(kind)
    with _edit(db, tree, "editing an entity", expect) as draft:
        key = _subject(draft, entity)
        gained, left, allowed = ([_target(draft, up)[0] for up in each] for each in parents)
        if set(aliases) & set(dropped) or set(gained) & set(left):
            raise InputError("One alias or parent is both added and dropped. Choose one.")
        if definition is not None:
            concept_edits.define(draft, key, definition)
        for language, text in labels.items():
            concept_edits.set_label(draft, key, language, text)
        if kind:
            edits.set_kind(draft, key, kind)
        if unpin:
            concept_edits.unpin(draft, key)
        steps = (
            *((concept_edits.drop_alias, dropped), (concept_edits.add_alias, aliases)),
            *((concept_edits.unreject, allowed), (concept_edits.add_parent, gained)),
            (concept_edits.drop_parent, left),
        )
        for step, values in steps:
            for value in values:
                step(draft, key, value)
                join(draft, strict=True)
        join(draft, strict=True)
        if draft[key].vector and (kind or allowed):
            rejections.suggest_again(draft, [key], placer)
        name, changed = draft[key].name, changes.fields_of(draft, key)
        commit(draft, "edit", f"{name!r}: {', '.join(changed) or 'confirmed as it is'}")
    return {"key": key, "name": name, "changed": changed}


def _labels(given: Mapping[str, str] | str | Sequence[str]) -> dict[str, str]:
    if isinstance(given, Mapping):
        return dict(given)
    if wrong := [each for each in _several(given) if "=" not in each]:
        raise InputError(f"The label {wrong[0]!r} has no language. Write it as de=TEXT.")
    return dict(each.split("=", 1) for each in _several(given))


def set_kind(
    entity: Reference | Sequence[Reference],
    kind: str,
    tree: str | None = None,
    *,
    placer: Placer | None = None,
    expect: Expected | None = None,
    db: Database | None = None,
) -> dict[str, str]:
    """Make `entity`, or several, an "item" or a "category". One that waits is placed anew."""
    check_kind(kind)
    with _edit(db, tree, "changing a kind", expect) as draft:
        keys, names = _subjects(draft, entity)
        for key in keys:
            edits.set_kind(draft, key, kind)
        if waiting := [key for key in keys if draft[key].vector]:
            rejections.suggest_again(draft, waiting, placer)
        commit(draft, "kind", f"{some(names)} to {kind}")
    return {"name": ", ".join(names), "kind": kind}


def merge(
    entity: Reference,
    into: Reference,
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
        commit(draft, "merge", f"{name!r} into {target_name!r}")
    return {"name": name, "into": target_name, "children_moved": children}


def remove(
    entity: Reference | Sequence[Reference],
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
        children = edits.remove(draft, keys)
        commit(draft, "remove", some(names))
    return {"name": ", ".join(names), "children_moved": children}


def reject(
    entity: Reference,
    under: Reference | Sequence[Reference],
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
        parents = dict(_target(draft, each) for each in _several(under))
        for parent in parents:
            edits.reject(draft, key, parent)
        rejections.place_again(draft, key, placer)
        join(draft)
        node = draft[key]
        now = None if node.parent is None else draft[node.parent].name
        commit(draft, "reject", f"{node.name!r} under {some(list(parents.values()))}")
    return {"name": node.name, "rejected": ", ".join(parents.values()), "parent": now}


def category(
    name: str,
    under: Reference = "",
    tree: str | None = None,
    *,
    definition: str | None = None,
    members: Sequence[Reference] = (),
    expect: Expected | None = None,
    db: Database | None = None,
) -> dict[str, str]:
    """Make a category called `name`, `under` an entity, and move any `members` into it.

    A `definition` helps newcomers to find it.

        arborvec.category("Root vegetables", "Vegetables", "shop", members=["Carrots", "Beets"])
    """
    with _edit(db, tree, "making a category", expect) as draft:
        (keys, _), (parent, parent_name) = _subjects(draft, members), _target(draft, under)
        key = edits.make_category(draft, name, parent, definition)
        for member in keys:
            edits.pin(draft, member, key)
        commit(draft, "category", f"{name!r} under {parent_name!r}", strict=True)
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
        commit(draft, "clusters", f"{len(found):,} clusters")
    return found


def keep_apart(
    entity: Reference, other: Reference, tree: str | None = None, *, db: Database | None = None
) -> dict[str, str]:
    """Note that `entity` and `other` are two things, never to be folded or offered for a merge.

    arborvec.keep_apart("Bass guitars", "Bass amplifiers", "shop")
    """
    with _edit(db, tree, "keeping two entities apart", None) as draft:
        keys = [find_key(draft.db, draft.record, each) for each in (entity, other)]
        edits.keep_apart(draft, *keys)
        first, second = (draft[key].name or key for key in keys)
        commit(draft, "keep apart", f"{first!r} and {second!r}")
    return {"name": first, "other": second}

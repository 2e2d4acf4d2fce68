"""The decisions that a person takes, one entity at a time. All are given by key."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count

from arborvec.errors import InputError
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.terms import check_names
from arborvec.loader.curation.additions import enter, join_sources, lowest_power
from arborvec.loader.readers.files import check_text
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import ABSENT, Edge, Link, Node, in_order
from arborvec.output import log, some


def ancestors(draft: Draft, key: str) -> list[str]:
    """The stored ones, the root last."""
    return [
        row["key"] for row in draft.db.read("queries/ancestors", tree=draft.tree.name, name=key)
    ]


def move(draft: Draft, keys: Sequence[str], parent: str) -> None:
    """Pin entities, or waiting newcomers, under `parent`."""
    refuse_cycle(draft, keys, parent)
    pin_all(draft, keys, parent)


def refuse_cycle(draft: Draft, keys: Sequence[str], parent: str) -> None:
    draft.load([*keys, parent])
    if looped := {parent, *ancestors(draft, parent)}.intersection(keys):
        raise InputError(
            f"That would make a cycle: {draft[parent].name!r} is {draft[looped.pop()].name!r} or "
            "lies under it. Move the parent out first."
        )


def pin_all(draft: Draft, keys: Sequence[str], parent: str) -> None:
    for key in keys:
        pin(draft, key, parent)
    join_sources(draft, [key for key in keys if not draft.stored(key).in_tree], {})


def pin(draft: Draft, key: str, parent: str) -> None:
    node = draft[key]
    if node.in_tree:
        same = node.edge and node.parent == parent
        attach(
            draft,
            key,
            node.edge._replace(pinned=True) if node.edge and same else Edge(parent, pinned=True),
        )
    else:
        score = next((link.score for link in node.links if link.target == parent), None)
        enter(draft, key, Edge(parent, score=score, pinned=True))
        draft.set(key, depth=(draft[parent].depth or 0) + 1)


def attach(draft: Draft, key: str, edge: Edge) -> None:
    """The parent is then no runner-up, further parent or rejected one: the later decision wins."""
    draft.set(
        key, edge=edge, links=tuple(link for link in draft[key].links if link.target != edge.parent)
    )


def _check_name(name: str) -> None:
    check_text("The command", [name])
    if not name.strip():
        raise InputError("The name is empty. Give one.")
    check_names("The command", [name])


def rename(draft: Draft, key: str, name: str) -> None:
    _check_name(name)
    aliases = tuple(alias for alias in draft[key].aliases if alias != name)
    draft.set(key, name=name, named=True, aliases=aliases)


def make_category(draft: Draft, name: str, parent: str, definition: str | None) -> str:
    """Gives its key, which is its name if that is free."""
    _check_name(name)
    check_text("The command", [definition])
    namesakes = [row["key"] for row in draft.db.read("tree/named", tree=draft.tree.name, name=name)]
    draft.load([*namesakes, name, parent])
    if any(draft[key].parent == parent for key in namesakes):
        raise InputError(f"{draft[parent].name!r} has a child called {name!r} already.")
    key = next(key for key in _keys_for(name, draft[parent].name or "") if draft[key].label is None)
    draft.put(
        key,
        Node(
            "Category",
            Edge(parent, pinned=True),
            name=name,
            power=lowest_power(draft),
            rank=draft.next_rank(),
            depth=(draft[parent].depth or 0) + 1,
            definition=definition or None,
            made_by="hand",
        ),
    )
    return key


def _keys_for(name: str, parent: str) -> Iterator[str]:
    yield name
    longer = f"{parent[:200]}{PATH_MARK}{name}"
    yield longer
    yield from (f"{longer} [{number}]" for number in count(2))


def _pointing_at(draft: Draft, keys: Collection[str]) -> list[str]:
    """The nodes that may have an edge to one of `keys`, in the store or in the draft."""
    stored = draft.db.read("nodes/pointing", tree=draft.tree.name, keys=list(keys))[0]["keys"]
    draft.load([*stored, *keys])
    return [key for key in dict.fromkeys([*stored, *draft.touched()]) if key not in keys]


def _following(edge: Edge, parent: str) -> Edge:
    """A decided edge stays decided, now by the person who took its parent away."""
    return Edge(parent, pinned=edge.decided)


def take_out(draft: Draft, keys: Collection[str], *, by_hand: bool) -> int:
    """Remove entities or newcomers, and give how many children went up.

    One that is removed `by_hand` stays out, whatever its source says.
    """
    gone, risen, lapsed = set(keys), 0, []
    for key in _pointing_at(draft, gone):
        node = draft[key]
        if any(link.target in gone for link in node.links):
            draft.set(key, links=tuple(link for link in node.links if link.target not in gone))
        if node.duplicate_of in gone:
            draft.set(key, duplicate_of=None)
        if node.edge and node.parent in gone:
            parent, shunned = node.edge.parent, node.targets("REJECTED_PARENT")
            while parent in gone or (parent and parent in shunned):
                parent = draft[parent].parent or ""
            attach(draft, key, _following(node.edge, parent) if by_hand else Edge(parent))
            risen += 1
            if node.edge.decided:
                lapsed.append(f"{node.name} under {draft[node.edge.parent].name}")
    for key in gone:
        node = draft[key]
        if not by_hand and (node.named or node.merged or (node.edge and node.edge.pinned)):
            lapsed.append(f"your edits of {node.name}")
        for each in (key, *node.merged_keys) if by_hand else ():
            draft.put(each, Node("Removed", name=node.name, made_by="hand"))
        if not by_hand:
            draft.put(key, ABSENT)
    if lapsed and not by_hand:
        log.warning(
            "%d decisions no longer apply, since an entity is gone: %s.",
            len(lapsed),
            some(lapsed, 20),
        )
    return risen


def merge(draft: Draft, key: str, into: str) -> int:
    """Gives how many children moved over."""
    if key == into or not into:
        raise InputError("Merge an entity into another one, not into itself or the root.")
    node, moved = draft[key], 0
    if node.edge and key in ancestors(draft, into):
        attach(
            draft,
            into,
            node.edge._replace(distance=None, score=None, pinned=node.edge.decided, known=False),
        )
    for other in _pointing_at(draft, {key}):
        links = [
            link._replace(target=into) if link.target == key else link
            for link in draft[other].links
            if link.target != key or (link.type != "RUNNER_UP" and other != into)
        ]
        draft.set(
            other, links=in_order(link for link in links if link.target != draft[other].parent)
        )
        if (edge := draft[other].edge) and edge.parent == key:
            if into in draft.stored(other).targets("REJECTED_PARENT"):
                log.warning(
                    "The rejection of %r for %r no longer applies.",
                    draft[into].name,
                    draft[other].name,
                )
            attach(draft, other, _following(edge, into))
            moved += 1
    target = draft[into]
    further = [
        link
        for link in node.links
        if link.type == "ALSO_UNDER" and link.target not in (into, target.parent)
    ]
    names = dict.fromkeys([*target.aliases, node.name, *node.aliases])
    draft.set(
        into,
        label="Category" if "Category" in (node.label, target.label) else "Entity",
        aliases=tuple(name for name in names if name != target.name),
        merged_keys=(*target.merged_keys, key, *node.merged_keys),
        merged=True,
        definition=target.definition or node.definition,
        sources=tuple(sorted(target.sources + node.sources)),
        links=in_order([*target.links, *further]),
    )
    draft.put(key, ABSENT)
    return moved


def reject(draft: Draft, key: str, parent: str) -> None:
    """Note the rejection. An entity that lies under that parent is left there, for the caller."""
    if not parent or key == parent:
        raise InputError("Reject another entity as the parent, not the root or the entity itself.")
    links = [link for link in draft[key].links if link.target != parent]
    draft.set(key, links=in_order([*links, Link("REJECTED_PARENT", parent)]))

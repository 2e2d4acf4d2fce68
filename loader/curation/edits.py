"""The decisions that a person takes, by key. Each only says what is wanted, and `join` does it."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count

from arborvec.errors import InputError
from arborvec.loader.core.concepts import Concept, without_meaning
from arborvec.loader.core.decisions import UNDECIDED
from arborvec.loader.core.details import closed, columns_of, opened
from arborvec.loader.core.invariants import top_down
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.languages import language_tag
from arborvec.loader.core.terms import check_names
from arborvec.loader.placement.placer import CATEGORY
from arborvec.loader.readers.files import check_text
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import ABSENT, Edge, Node
from arborvec.output import log


def pin(draft: Draft, key: str, parent: str) -> None:
    """Put an entity, or a waiting newcomer, under `parent`. The later decision wins."""
    node, said = draft[key], draft.decision(key)
    # With several parents, the source cannot tell which of them the pin has replaced.
    left = node.above[:1] if len(node.above) > 1 else ()
    draft.decide(
        key,
        said.but(
            parent=parent,
            rejected=without(draft, said.rejected, parent),
            also_under=without(draft, said.also_under, parent),
            not_under=without(draft, [*said.not_under, *left], parent),
        ),
    )


def without(draft: Draft, keys: Collection[str], key: str) -> list[str]:
    """The `keys` other than `key`, and than those that were merged into it."""
    return [each for each in keys if key not in (each, _merged_into(draft, each))]


def concept_of(draft: Draft, key: str) -> Concept:
    node, tag = draft[key], language_tag(draft.record.lang)
    return Concept.of(node.details, node.name or key, node.aliases, node.definition, tag)


def _merged_into(draft: Draft, key: str) -> str | None:
    return None if draft.has(key) else draft.survivor(key)


def _check_name(name: str) -> None:
    check_text("The command", [name])
    if not name.strip():
        raise InputError("The name is empty. Give one.")
    check_names("The command", [name])


def _refuse_sibling(draft: Draft, name: str, parents: Collection[str], but: str = "") -> None:
    namesakes = [r["key"] for r in draft.db.read("tree/named", tree=draft.record.name, name=name)]
    draft.load([*namesakes, *parents])
    for parent in parents:
        if any(parent in draft[key].above for key in namesakes if key != but):
            raise InputError(
                f"{draft[parent].name!r} has a child called {name!r} already. Choose another name, "
                "or use that one."
            )


def rename(draft: Draft, key: str, name: str) -> None:
    _check_name(name)
    if name != draft[key].name:
        _refuse_sibling(draft, name, draft[key].above, but=key)
    draft.decide(key, draft.decision(key).but(name=name))


def set_kind(draft: Draft, key: str, kind: str) -> None:
    """Make an entity, or a waiting newcomer, an item or a category."""
    draft.decide(key, draft.decision(key).but(is_category=kind == CATEGORY))


def make_category(draft: Draft, name: str, parent: str, definition: str | None) -> str:
    """Make a category, and give its key. That is its name, if no node has ever had that key."""
    _check_name(name)
    check_text("The command", [definition])
    _refuse_sibling(draft, name, [parent])
    keys = _keys_for(name, draft[parent].name or "")
    key = next(key for key in keys if draft[key].label is None and not draft.survivor(key))
    draft.put(key, Node("Category", name=name, made_by="hand"))
    draft.decide(key, UNDECIDED.but(parent=parent, is_category=True, definition=definition or None))
    return key


def _keys_for(name: str, parent: str) -> Iterator[str]:
    yield name
    longer = f"{parent[:200]}{PATH_MARK}{name}"
    yield longer
    yield from (f"{longer} [{number}]" for number in count(2))


def remove(draft: Draft, keys: Collection[str]) -> int:
    """Keep entities or newcomers out, whatever their source says. Gives how many children go up."""
    gone = set(keys)
    draft.load(keys)
    below = [k for k in draft.pointing_at(list(keys)) if not gone.isdisjoint(draft[k].above)]
    children = [key for key in below if key not in gone]
    draft.load_ancestry(children)
    for child in children:
        _lift(draft, child, gone)
    for key in keys:
        draft.decide(key, draft.decision(key).but(removed=True))
    return len(children)


def _lift(draft: Draft, child: str, gone: Collection[str]) -> None:
    """Give a child the parents of those of its own that go, unless its other parents imply them."""
    node, said = draft[child], draft.decision(child)
    assert node.edge
    first = node.edge.parent
    while first in gone or (first and first in said.rejected):
        first = draft.above(first)[0]
    kept = [up for up in node.above if up not in gone]
    reached = top_down(node.above, lambda key: draft.above(key) if key in gone else ())
    barred = {"", *gone, *said.rejected, *said.not_under}
    lifted = [up for up in reached if up not in barred and up not in kept]
    implied = set(top_down((up for key in kept + lifted for up in draft.above(key)), draft.above))
    lifted = [up for up in lifted if up not in implied]
    if node.parent in gone and (others := kept + lifted) and first not in others:
        first = others[0]
        draft.set(child, edge=Edge(first, known=True))
    further = [up for up in (*said.also_under, *lifted) if up not in gone and up != first]
    wanted = said.but(parent=first if node.edge.pinned else said.parent, also_under=further)
    if wanted != said:
        draft.decide(child, wanted)


def readmit(draft: Draft, key: str) -> None:
    """Take back the removal of a key, or its merge into another. Its other decisions stay."""
    if (said := draft.decision(key)).removed:
        draft.decide(key, said.but(removed=False))
    if into := draft.survivor(key):
        node, said = draft[into], draft.decision(into)
        name = node.listed.get(key, ("", key))[1]
        draft.set(
            into,
            merged_keys=tuple(each for each in node.merged_keys if each != key),
            aliases=tuple(each for each in node.aliases if each != name),
        )
        inherited = [each for each in said.inherited if each[0] != key]
        merged, aliases = (
            [k for k in said.merged if k != key],
            [a for a in said.aliases if a != name],
        )
        draft.decide(into, said.but(merged=merged, aliases=aliases, inherited=inherited))


def merge(draft: Draft, key: str, into: str) -> int:
    """Let `into` stand for `key` too, with all that was said of it. Counts its children."""
    if key == into or not into:
        raise InputError("Merge an entity into another one, not into itself or the root.")
    draft.load([key, into])
    node, theirs, target, said = draft[key], draft.decision(key), draft[into], draft.decision(into)
    aliases = [*theirs.aliases, node.name, *node.aliases]
    further = [up for up in _parents_to_hand_over(draft, key, into) if up not in said.rejected]
    said = said.but(
        merged=[*said.merged, key, *node.merged_keys],
        aliases=[*said.aliases, *(alias for alias in aliases if alias != target.name)],
        dropped_aliases=[alias for alias in said.dropped_aliases if alias not in aliases],
        is_category=True if node.label == "Category" != target.label else said.is_category,
        definition=said.definition if target.definition else node.definition or said.definition,
        rejected=[up for up in (*said.rejected, *theirs.rejected) if up not in (key, into)],
        also_under=[
            up for up in (*said.also_under, *further) if up not in (key, into, *theirs.rejected)
        ],
        not_under=[up for up in said.not_under if up not in further],
        cells=[*said.cells, *theirs.cells],
        columns=[*said.columns, *_cells_to_hand_over(node, target)],
        inherited=[*said.inherited, *_bequests(draft, key, target)],
    )
    if node.edge and key in top_down([into], lambda each: draft.above(each)[:1]):
        # It takes the place of its ancestor.
        draft.set(into, edge=Edge(node.edge.parent, known=node.edge.known))
        is_pinned = node.edge.pinned or said.parent is not None
        free = is_pinned and node.edge.parent not in said.rejected
        said = said.but(parent=node.edge.parent if free else None)
    draft.decide(into, said)
    draft.set(into, sources=tuple(sorted(target.sources + node.sources)))
    _keep_rejections(draft, into)
    others = [other for other in draft.pointing_at([key]) if other != into]
    for other in others:
        _follow_merge(draft, other, key, into)
    draft.put(key, ABSENT)
    draft.absorb(said.merged, into)
    draft.heirs[key] = into
    pairs = (
        frozenset(into if each == key else each for each in pair) for pair in draft.record.apart
    )
    _note_apart(draft, {pair for pair in pairs if len(pair) == 2})
    return sum(key in draft[other].above for other in others)


def _parents_to_hand_over(draft: Draft, key: str, into: str) -> list[str]:
    """The parents of `key` that `into` gains. In a plain tree, it keeps to one parent."""
    node = draft[key]
    draft.load_ancestry([key, into])
    is_thesaurus = len(node.above) > 1 or "iri" in opened(node.details)
    implied = set(top_down([into], draft.above))
    if key in top_down([into], lambda each: draft.above(each)[:1]):
        implied = {node.parent or ""}
    parents = node.above if is_thesaurus else ()
    waiting = [up for up in draft.decision(key).also_under if not draft.has(up)]
    return waiting + [
        up
        for up in parents
        if up and (up not in implied or key in implied) and into not in top_down([up], draft.above)
    ]


def _cells_to_hand_over(node: Node, target: Node) -> list[tuple[str, str]]:
    """The cells of a merged entity's other columns, where its survivor's are empty."""
    own, theirs = columns_of(target.details), columns_of(node.details)
    for heading, text in theirs.items():
        if text and own.get(heading) not in (None, "", text):
            log.warning("%r keeps its own %s, and not %r.", target.name, heading, text[:200])
    return [(heading, text) for heading, text in theirs.items() if text and not own.get(heading)]


def _bequests(draft: Draft, key: str, target: Node) -> list[tuple[str, str]]:
    """What a survivor's own fields cannot hold of `key`, and of those merged into that."""
    node = draft[key]
    has_second_definition = target.definition and node.definition not in (None, target.definition)
    if not has_second_definition and not opened(node.details).keys() - {"columns"}:
        return []
    earlier = [
        (each, closed(without_meaning(opened(text))) or "{}")
        for each, text in draft.decision(key).inherited
    ]
    return [*earlier, (key, concept_of(draft, key).bequest())]


def _follow_merge(draft: Draft, other: str, key: str, into: str) -> None:
    """Let what was said of `other` and `key` be said of it and `into`."""
    if not (said := draft.decision(other)):
        return

    def renamed(keys: Collection[str]) -> list[str]:
        return [into if each == key else each for each in keys]

    parent = said.parent
    if parent == key:
        parent = None if into in said.rejected else into
    rejected = renamed(said.rejected)
    further = [up for up in renamed(said.also_under) if up not in rejected]
    not_under = [up for up in renamed(said.not_under) if up not in further]
    draft.decide(
        other, said.but(parent=parent, rejected=rejected, also_under=further, not_under=not_under)
    )
    if draft[other].parent == key and into in said.rejected:
        log.warning(
            "%r goes up, since you rejected %r for it.", draft[other].name, draft[into].name
        )
    _keep_rejections(draft, other)


def _keep_rejections(draft: Draft, key: str) -> None:
    """After a merge, settle a rejection of the parent that an entity has. Only a pin beats it."""
    node, said = draft[key], draft.decision(key)
    if node.parent is None or node.parent not in said.rejected:
        return
    names = node.name, draft[node.parent].name
    if said.parent == node.parent:
        draft.decide(key, said.but(rejected=[up for up in said.rejected if up != node.parent]))
        log.warning(
            "%r stays pinned under %r, although the merge brings a rejection of that.", *names
        )
    else:
        log.warning("%r leaves %r, since the merge brings a rejection of that.", *names)


def reject(draft: Draft, key: str, parent: str) -> None:
    """Keep an entity or a newcomer from ever being put or suggested under `parent`."""
    if not parent or key == parent:
        raise InputError("Reject another entity as the parent, not the root or the entity itself.")
    said = draft.decision(key)
    is_pin = said.parent is not None and parent in (said.parent, _merged_into(draft, said.parent))
    draft.decide(
        key,
        said.but(
            parent=None if is_pin else said.parent,
            rejected=[*said.rejected, parent],
            also_under=without(draft, said.also_under, parent),
        ),
    )


def keep_apart(draft: Draft, key: str, other: str) -> None:
    """Note that two nodes are two things, however alike they look."""
    if key == other or not key or not other:
        raise InputError("Name two different entities, and not the root.")
    _note_apart(draft, draft.record.apart | {frozenset((key, other))})


def _note_apart(draft: Draft, pairs: Collection[frozenset[str]]) -> None:
    text = json.dumps(sorted(map(sorted, pairs))) if pairs else None
    draft.record = replace(draft.record, kept_apart=text)

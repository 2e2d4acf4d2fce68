"""The queues. An item is a `node` to decide on, with its `choices`.

The ranker's findings may be older than the tree, so each is checked against the tree as it is.
What is settled thereby leaves its queue, and comes back if that is undone.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from arborvec.loader.categories.doubtful import is_doubtful
from arborvec.loader.placement.learnt import Duplicate, Misplaced
from arborvec.loader.store.nodes import Link
from arborvec.review_page.indexes import spelling
from arborvec.review_page.outline import ROOT, Outline
from arborvec.review_page.suggestions import LaterSuggestions
from arborvec.review_page.views import Json, placed

Pairs = Collection[frozenset[str]]


class Item(NamedTuple):
    id: str
    key: str
    # Keys, with their scores.
    choices: list[tuple[str, float | None]]
    reason: str | None = None
    twin: str | None = None


def shown(outline: Outline, item: Item) -> Json:
    node = placed(outline, item.key)
    choices = [placed(outline, key, node["name"]) | {"score": score} for key, score in item.choices]
    return {
        "id": item.id,
        "node": node,
        "choices": choices,
        "reason": item.reason,
        "twin": item.twin and placed(outline, item.twin),
    }


def _twins(outline: Outline, apart: Pairs) -> dict[str, str]:
    """For each newcomer that seems to be an entity, that entity. It may have been filed since."""
    filed = {spelling(outline.entities[key].name or ""): key for key in sorted(outline.added)}
    return {
        key: twin
        for key, node in outline.waiting.items()
        for twin in (filed.get(spelling(node.name or "")), node.duplicate_of)
        if twin in outline.entities and frozenset((key, twin)) not in apart
    }


def newcomers(outline: Outline, apart: Pairs, later: LaterSuggestions) -> list[Item]:
    """The surest first. None is offered its own twin as a parent."""
    items, twins = [], _twins(outline, apart)
    for key, stored in outline.waiting.items():
        barred = set(stored.targets("REJECTED_PARENT"))
        barred.update(outline.namesakes(twins[key]) if key in twins else ())
        node = later.of(key, stored)
        links = [link for link in node.links if _is_offered(outline, link, barred)]
        # The reason was given for the first suggestion, which may have been rejected since.
        reason = node.reason if links and links[0].rank == 1 else None
        choices = [(link.target, link.score) for link in links]
        items.append(Item(key, key, choices, reason, twins.get(key)))
    return sorted(items, key=lambda item: (-_best_score(item), item.key))


def _is_offered(outline: Outline, link: Link, barred: set[str]) -> bool:
    is_there = link.target == ROOT or link.target in outline.entities
    return link.type == "SUGGESTED_PARENT" and is_there and link.target not in barred


def _best_score(item: Item) -> float:
    return (item.choices[0][1] or 0) if item.choices else 0


def best_parents(outline: Outline, items: list[Item]) -> Json:
    """What accepting in bulk would do with each of these `newcomers`, and their `parents` by key.

    Of those that are spelt alike, all but the surest count as twins.
    """
    rows, seen = [], set()
    for item in filter(lambda item: item.choices, items):
        name = outline.waiting[item.key].name or ""
        is_twin = bool(item.twin) or spelling(name) in seen
        seen.add(spelling(name))
        best = {"parent": item.choices[0][0], "score": _best_score(item)}
        rows.append({"key": item.key, "name": name, "twin": is_twin} | best)
    parents = [
        placed(outline, key) for key in {item.choices[0][0] for item in items if item.choices}
    ]
    return {"newcomers": rows, "parents": parents}


def duplicates(outline: Outline, found: Iterable[Duplicate], apart: Pairs) -> list[Item]:
    """The choices are the nodes that may stay. A newcomer can only be merged into the tree.

    A taxonomy may have its twin's name in several places, and then each is a choice.
    """
    waiting = [
        Item(key, key, [(each, None) for each in outline.namesakes(twin)[:5]], twin=twin)
        for key, twin in sorted(_twins(outline, apart).items())
    ]
    pairs = [
        Item(
            f"{pair.key}\n{pair.other}",
            pair.key,
            [(pair.other, None), (pair.key, None)],
            twin=pair.other,
        )
        for pair in sorted(found, key=lambda pair: _steps_between(outline, pair.key, pair.other))
        if {pair.key, pair.other} <= outline.entities.keys()
        and frozenset((pair.key, pair.other)) not in apart
    ]
    return waiting + pairs


def _steps_between(outline: Outline, key: str, other: str) -> int:
    """Like names in far branches, such as shampoo for hair and for pets, are seldom one thing."""
    return len(set(outline.ancestors(key)) ^ set(outline.ancestors(other)))


def misplaced(outline: Outline, found: Iterable[Misplaced]) -> list[Item]:
    """The second choice is the parent that the node has now."""

    def is_open(doubt: Misplaced) -> bool:
        node = outline.entities.get(doubt.key)
        return bool(
            node
            and node.edge
            and node.parent == doubt.parent
            and not node.edge.pinned
            and doubt.suggested in outline.entities
            and doubt.suggested not in node.targets("REJECTED_PARENT")
            and doubt.suggested not in node.above
            and doubt.key not in outline.all_ancestors(doubt.suggested)
        )

    return [
        Item(d.key, d.key, [(d.suggested, d.score), (d.parent, d.parent_score)], d.reason)
        for d in filter(is_open, found)
    ]


def doubtful_names(outline: Outline) -> list[Item]:
    """The categories that are named by examples, the largest first."""
    keys = [
        key
        for key, node in outline.entities.items()
        if node.label == "Category" and is_doubtful(node.name or "")
    ]
    return [Item(key, key, []) for key in sorted(keys, key=lambda key: (-outline.below[key], key))]

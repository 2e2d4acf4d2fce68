"""The queues. An item is a `node` to decide on, with its `choices`.

The ranker's findings may be older than the tree, so each is checked against the tree as it is.
What is settled thereby leaves its queue, and comes back if that is undone.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from arborvec.loader.categories.doubtful import is_doubtful
from arborvec.loader.placement.learnt import Duplicate, Misplaced
from arborvec.loader.store.nodes import Link, Node
from arborvec.review_page.outline import ROOT, Outline
from arborvec.review_page.views import Json, brief, placed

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


def _suggestions(node: Node) -> list[Link]:
    return [link for link in node.links if link.type == "SUGGESTED_PARENT"]


def _twin(outline: Outline, key: str, apart: Pairs) -> str | None:
    twin = outline.waiting[key].duplicate_of
    return twin if twin in outline.entities and frozenset((key, twin)) not in apart else None


def newcomers(outline: Outline, apart: Pairs) -> list[Item]:
    """The surest first."""
    items = []
    for key, node in outline.waiting.items():
        links = [x for x in _suggestions(node) if x.target == ROOT or x.target in outline.entities]
        # The reason was given for the first suggestion, which may have been rejected since.
        reason = node.reason if links and links[0].rank == 1 else None
        choices = [(link.target, link.score) for link in links]
        items.append(Item(key, key, choices, reason, _twin(outline, key, apart)))
    return sorted(items, key=lambda item: (-_best_score(item), item.key))


def _best_score(item: Item) -> float:
    return (item.choices[0][1] or 0) if item.choices else 0


def best_parents(outline: Outline, apart: Pairs) -> list[Json]:
    """What accepting in bulk would do with each newcomer."""
    return [
        {
            "key": item.key,
            "name": outline.waiting[item.key].name,
            "parent": brief(outline, item.choices[0][0])["name"],
            "score": _best_score(item),
            "twin": bool(item.twin),
        }
        for item in newcomers(outline, apart)
        if item.choices
    ]


def duplicates(outline: Outline, found: Iterable[Duplicate], apart: Pairs) -> list[Item]:
    """The choices are the nodes that may stay. A newcomer can only be merged into the tree.

    A taxonomy may have its twin's name in several places, and then each is a choice.
    """
    waiting = [
        Item(key, key, [(each, None) for each in outline.namesakes(twin)[:5]], twin=twin)
        for key in sorted(outline.waiting)
        if (twin := _twin(outline, key, apart))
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
            and doubt.key not in outline.ancestors(doubt.suggested)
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

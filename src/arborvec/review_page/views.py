"""What the page shows of a tree's nodes, as JSON."""

from itertools import chain, islice
from typing import Any

from arborvec.loader.store.nodes import decision_of
from arborvec.review_page.outline import ROOT, Outline
from arborvec.review_page.search import fold, stems

Json = dict[str, Any]

_NAMES_SHOWN = 12
_NAMES_COMPARED = 60
_LEVELS_SHOWN = 30


def brief(outline: Outline, key: str) -> Json:
    """Enough to draw a node's row, and to tell later whether it has changed."""
    if key == ROOT:
        return {"key": ROOT, "name": "Top level", "children": len(outline.children[ROOT])}
    node = outline.entities.get(key) or outline.waiting[key]
    edge = node.edge
    return {
        "key": key,
        "name": node.name,
        "parent": node.parent,
        "children": len(outline.children.get(key, ())),
        "below": outline.below[key],
        "category": node.label == "Category" if edge else bool(decision_of(node).is_category),
        "edge": edge and ("pinned" if edge.pinned else "known" if edge.known else "computed"),
        "new": node.made_by == "hand",
    }


def placed(outline: Outline, key: str, like: str = "") -> Json:
    """A node with the `path` above it, its definition, and `some` of its children.

    The children that share a word with `like` come first.
    """
    some = outline.children.get(key, [])[: _NAMES_COMPARED if like else _NAMES_SHOWN]
    some.sort(key=lambda child: -len(stems(like) & stems(outline.entities[child].name or "")))
    above = list(islice(outline.ancestors(key), _LEVELS_SHOWN + 1))
    node = outline.entities.get(key) or outline.waiting.get(key)
    return brief(outline, key) | {
        "path": _named(outline, above[:_LEVELS_SHOWN][::-1]),
        "deeper": len(above) > _LEVELS_SHOWN,
        "definition": node and node.definition,
        "some": _named(outline, some[:_NAMES_SHOWN]),
    }


def _named(outline: Outline, keys: list[str]) -> list[Json]:
    return [{"key": key, "name": outline.entities[key].name} for key in keys]


def details(outline: Outline, key: str) -> Json:
    node = outline.entities[key]
    links = {"also_under": node.targets("ALSO_UNDER"), "rejected": node.targets("REJECTED_PARENT")}
    others = {
        name: [placed(outline, other) for other in keys if other in outline.entities]
        for name, keys in links.items()
    }
    return placed(outline, key) | others | {"aliases": node.aliases}


def _holds(outline: Outline, key: str) -> bool:
    return bool(outline.below[key]) or outline.entities[key].label == "Category"


def nearby(outline: Outline, key: str, recent: list[str], limit: int) -> list[Json]:
    """The `recent` parents, and a node with its children and ancestors: where searches end."""
    above = [key, *islice(outline.ancestors(key), 3)] if key in outline.entities else []
    below = [child for child in outline.children.get(key, [])[:limit] if _holds(outline, child)]
    recent = [each for each in recent if each in outline.entities]
    keys = dict.fromkeys([*recent, *above[:1], *below, *above[1:], ROOT])
    return [placed(outline, each) | {"recent": each in recent} for each in keys]


def matches(outline: Outline, text: str, limit: int, *, parents_first: bool) -> list[Json]:
    """If nothing matches the whole text, the `loose` matches of one of its words."""
    found = outline.search(text, limit)
    if is_loose := not found:
        by_word = [outline.search(word, limit) for word in sorted(stems(text))[:8]]
        # A rare word says more than a common one.
        by_word.sort(key=len)
        found = list(dict(chain.from_iterable(by_word)).items())[:limit]
    if parents_first:
        found.sort(key=lambda match: fold(match[1]) != fold(text) and not _holds(outline, match[0]))
    return [
        placed(outline, key)
        | {"alias": None if label == outline.entities[key].name else label, "loose": is_loose}
        for key, label in found
    ]

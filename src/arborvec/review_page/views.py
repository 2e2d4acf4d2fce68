"""What the page shows of a tree's nodes, as JSON."""

from itertools import islice
from typing import Any

from arborvec.loader.core.siblings import fold
from arborvec.loader.store.nodes import decision_of
from arborvec.review_page.indexes import stems
from arborvec.review_page.outline import ROOT, Outline
from arborvec.review_page.search import search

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
        **_named(outline, key),
        "parent": node.parent,
        "parents": len(node.above),
        "children": len(outline.children.get(key, ())),
        "rejected": [
            _named(outline, each)
            for each in node.targets("REJECTED_PARENT")
            if each in outline.entities
        ],
        "below": outline.descendants(key),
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
        "path": [_named(outline, each) for each in above[:_LEVELS_SHOWN][::-1]],
        "deeper": len(above) > _LEVELS_SHOWN,
        "definition": node and node.definition,
        "some": [_named(outline, each) for each in some[:_NAMES_SHOWN]],
    }


def _named(outline: Outline, key: str) -> Json:
    """With its `labels` in other languages, if it has any. The page shows the chosen one."""
    found: Json = {"key": key, "name": (outline.entities.get(key) or outline.waiting[key]).name}
    labels = outline.wording(key).translations
    return found | {"labels": labels} if labels else found


def details(outline: Outline, concept: Json) -> Json:
    """What `arborvec.concept` gave, with the paths of the nodes that it names."""

    def with_paths(nodes: list[Json]) -> list[Json]:
        return [placed(outline, each["key"]) for each in nodes if each["key"] in outline.entities]

    told = ("iri", "aliases", "other_labels", "notes", "notations", "matches", "columns")
    return (
        placed(outline, concept["key"])
        | {name: concept[name] for name in told}
        | {name: with_paths(concept[name]) for name in ("rejected", "related")}
        | {"also_under": with_paths(concept["parents"][1:])}
    )


def _holds(outline: Outline, key: str) -> bool:
    return bool(outline.children.get(key)) or outline.entities[key].label == "Category"


def nearby(outline: Outline, key: str, recent: list[str], limit: int) -> list[Json]:
    """The `recent` parents, and a node with its children and ancestors: where searches end."""
    above = [key, *islice(outline.ancestors(key), 3)] if key in outline.entities else []
    below = [child for child in outline.children.get(key, [])[:limit] if _holds(outline, child)]
    recent = [each for each in recent if each in outline.entities]
    keys = dict.fromkeys([*recent, *above[:1], *below, *above[1:], ROOT])
    return [placed(outline, each) | {"recent": each in recent} for each in keys]


def matches(outline: Outline, text: str, limit: int, *, parents_first: bool) -> list[Json]:
    """Each says `by` what it was found, and has the `matched` text unless that is its name."""
    found = search(outline, text, limit)
    if parents_first:
        found.sort(
            key=lambda match: (
                ("label", "note", "word").index(match.by),
                fold(match.text) != fold(text) and not _holds(outline, match.key),
            )
        )
    return [
        placed(outline, key)
        | {"matched": None if matched == outline.entities[key].name else matched, "by": by}
        for key, matched, by in found
    ]

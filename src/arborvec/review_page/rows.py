"""The rows of the tree view. The cost goes with how many nodes are unfolded, not their children.

A node has a row under each of its parents. The row that first parents lead to has the node's key.
Any other has its parent row's key, `_STEP`, and the node's key.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from arborvec.review_page.outline import ROOT, Outline
from arborvec.review_page.views import Json, brief, placed

# Half of a character, which no key can hold.
_STEP = "\ud800"
_CHILDREN_COUNTED = 5_000


class _Run(NamedTuple):
    """Children of one row that are shown one after another, with no other row between."""

    parent: str
    level: int
    positions: range


def _node(row: str) -> str:
    return row.rpartition(_STEP)[2]


def _child_row(outline: Outline, row: str, child: str) -> str:
    return child if outline.parent(child) == row else f"{row}{_STEP}{child}"


def _parent_row(outline: Outline, row: str) -> str | None:
    """None if the tree has no such row now."""
    above, step, key = row.rpartition(_STEP)
    if key not in outline.entities:
        return None
    if not step:
        return outline.parent(key)
    is_there = _node(above) in outline.entities[key].above and outline.parent(key) != above
    return above if is_there else None


def _place(outline: Outline, row: str) -> tuple[str, int] | None:
    parent = _parent_row(outline, row)
    return None if parent is None else (parent, outline.position(_node(row), _node(parent)))


def _runs(outline: Outline, unfolded: Collection[str]) -> Iterator[_Run]:
    breaks: defaultdict[str, list[int]] = defaultdict(list)
    for row in unfolded:
        if outline.children.get(_node(row)) and (place := _place(outline, row)):
            breaks[place[0]].append(place[1])
    for positions in breaks.values():
        positions.sort(reverse=True)
    todo = [(ROOT, 1, 0)]
    while todo:
        parent, level, start = todo.pop()
        children = outline.children[_node(parent)]
        stop = len(children)
        if breaks[parent]:
            stop = breaks[parent].pop() + 1
            child = _child_row(outline, parent, children[stop - 1])
            todo += [(parent, level, stop), (child, level + 1, 0)]
        yield _Run(parent, level, range(start, stop))


def window(outline: Outline, unfolded: Collection[str], wanted: range, key: str) -> Json:
    """The `wanted` rows, the `total` of rows, and `at` which of them the row `key` is shown."""
    place = _place(outline, key)
    rows, total, at = [], 0, None
    for parent, level, positions in _runs(outline, unfolded):
        siblings = outline.children[_node(parent)]
        if place and place[0] == parent and place[1] in positions:
            at = total + positions.index(place[1])
        for position in positions[max(0, wanted.start - total) : max(0, wanted.stop - total)]:
            node = brief(outline, child := siblings[position])
            row = _child_row(outline, parent, child)
            rows.append(
                node
                | {"key": row, "parent": parent, "node": {"key": child, "parent": node["parent"]}}
                | {"further": node["parent"] != _node(parent)}
                | {"level": level, "position": position, "siblings": len(siblings)}
                | {"unfolded": bool(node["children"]) and row in unfolded}
            )
        total += len(positions)
    return {"total": total, "rows": rows, "at": at}


def selection(outline: Outline, rows: list[str]) -> list[Json]:
    """The nodes of those `rows` that are still there.

    Each says whether it lies `inside` another of them, and for a row that a further parent shows,
    which that is (`through`). `linked` counts its children that have it as a further parent.
    """
    chosen, found = set(rows), []
    for row in rows:
        if (parent := _parent_row(outline, row)) is None:
            continue
        key, above = _node(row), _parent_row(outline, row)
        while above and above not in chosen:
            above = _parent_row(outline, above)
        is_further = outline.parent(key) != _node(parent)
        children = outline.children.get(key, [])[:_CHILDREN_COUNTED]
        others = outline.entities[key].targets("ALSO_UNDER")
        found.append(
            placed(outline, key)
            | {"row": row, "inside": bool(above)}
            | {"through": brief(outline, _node(parent)) if is_further else None}
            | {"also_under": [brief(outline, other) for other in others]}
            | {"linked": sum(outline.parent(child) != key for child in children)}
            | {"mapped": outline.wording(key).links}
        )
    return found

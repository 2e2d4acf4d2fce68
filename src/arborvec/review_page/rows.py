"""The rows of the tree view. The cost goes with how many nodes are unfolded, not their children."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from arborvec.review_page.outline import ROOT, Outline
from arborvec.review_page.views import Json, brief


class _Run(NamedTuple):
    """Children of one parent that are shown one after another, with no other row between."""

    parent: str
    level: int
    positions: range


def _runs(outline: Outline, unfolded: Collection[str]) -> Iterator[_Run]:
    breaks: defaultdict[str, list[int]] = defaultdict(list)
    for key in unfolded:
        if key != ROOT and outline.children.get(key):
            breaks[outline.parent(key)].append(outline.position(key))
    for positions in breaks.values():
        positions.sort(reverse=True)
    todo = [(ROOT, 1, 0)]
    while todo:
        parent, level, start = todo.pop()
        children = outline.children[parent]
        stop = len(children)
        if breaks[parent]:
            stop = breaks[parent].pop() + 1
            todo += [(parent, level, stop), (children[stop - 1], level + 1, 0)]
        yield _Run(parent, level, range(start, stop))


def window(outline: Outline, unfolded: Collection[str], wanted: range, key: str | None) -> Json:
    """The `wanted` rows, the `total` of rows, and `at` which of them `key` is shown."""
    place = (outline.parent(key), outline.position(key)) if key in outline.entities else None
    rows, total, at = [], 0, None
    for parent, level, positions in _runs(outline, unfolded):
        siblings = outline.children[parent]
        if place and place[0] == parent and place[1] in positions:
            at = total + positions.index(place[1])
        for position in positions[max(0, wanted.start - total) : max(0, wanted.stop - total)]:
            row = brief(outline, siblings[position])
            is_open = bool(row["children"]) and row["key"] in unfolded
            where = {"level": level, "position": position, "siblings": len(siblings)}
            rows.append(row | where | {"unfolded": is_open})
        total += len(positions)
    return {"total": total, "rows": rows, "at": at}

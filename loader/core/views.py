"""A tree in the forms that tables, graph libraries and notebooks take."""

import re
from collections import deque
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING, Any

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT, nullable
from arborvec.loader.core.keys import PATH_MARK

if TYPE_CHECKING:
    from arborvec.loader.core.hierarchy import Hierarchy

# The paths of a long chain would grow with the square of its length.
MAX_LEVELS = 100

# The headings of an exported table, beside those of runner-ups and the user's own.
EXPORTED = frozenset(
    {"name", "parent", "key", "parent_key", "distance", "score", "power", "rank", "depth"}
    | {"pinned", "cluster", "format", "path", "kind", "aliases", "definition", "also_under"}
    | {"merged_keys", "origin"}
)

_SHOWN_ENTITIES = 1500
_SHOWN_CHILDREN = 50
_SUMMARY = 'style="cursor:pointer;display:list-item"'


def paths(tree: "Hierarchy") -> list[str]:
    """Each entity's `A > B > C`. One that is too deep shows its last names after `...`."""
    found, parents, depths = [""] * len(tree), tree.parents.tolist(), tree.depth.tolist()
    names = tree.names
    for row in tree.depth.argsort(kind="stable").tolist():
        up, name = parents[row], names[row]
        if depths[row] > MAX_LEVELS:
            found[row] = PATH_MARK.join(["...", names[up], name])
        else:
            found[row] = name if up == ROOT else found[up] + PATH_MARK + name
    return found


def kinds(tree: "Hierarchy") -> list[str]:
    return ["category" if is_category else "item" for is_category in tree.categories.tolist()]


def columns(tree: "Hierarchy") -> dict[str, list[Any]]:
    """Users' scripts rely on the order, so a new column goes at the end."""
    parents = tree.parents.tolist()
    found: dict[str, list[Any]] = {
        "name": tree.names,
        "parent": list(map([*tree.names, None].__getitem__, parents)),
        "key": tree.keys,
        "parent_key": list(map([*tree.keys, None].__getitem__, parents)),
        "distance": nullable(tree.distance.round(6)),
        "score": nullable(tree.score.round(6)),
        "power": tree.power.tolist(),
        "rank": list(range(1, len(tree) + 1)),
        "depth": tree.depth.tolist(),
        "pinned": tree.pinned.tolist(),
    }
    if tree.clusters:
        found["cluster"] = tree.clusters
    if tree.runner_ups:
        for child, parent, rank in zip(*(e.tolist() for e in tree.runner_ups[:3]), strict=True):
            if f"parent_key_{rank}" not in found:
                found[f"parent_key_{rank}"] = [None] * len(tree)
            found[f"parent_key_{rank}"][child] = tree.keys[parent]
    found |= {
        "path": paths(tree),
        "kind": kinds(tree),
        "aliases": list(map(list, tree.aliases)),
        "definition": tree.definitions,
    }
    if any(tree.also_under):
        found["also_under"] = list(map(list, tree.also_under))
    if any(tree.merged_keys):
        found["merged_keys"] = list(map(list, tree.merged_keys))
    return found


def own_headings(headings: Iterable[str]) -> list[str]:
    """A table's other headings, each distinct from the rest and from an export's."""
    found: list[str] = []
    for heading in headings:
        while re.sub(r"(?<=^parent_key)_\d+$", "", heading.lower()) in EXPORTED or heading in found:
            heading = f"own {heading}"
        found.append(heading)
    return found


def own_columns(tree: "Hierarchy") -> dict[str, list[str | None]]:
    """The labels in other languages, and the other columns of the table that it came from."""
    if not any(tree.details):
        return {}
    headings = dict.fromkeys(heading for cells in tree.own_cells for heading in cells)
    return {name: [cells.get(name) or None for cells in tree.own_cells] for name in headings}


def graph(tree: "Hierarchy", also_under: bool) -> Any:
    import networkx

    found = networkx.DiGraph()
    described = {
        "name": tree.names,
        "power": tree.power.tolist(),
        "depth": tree.depth.tolist(),
        "kind": kinds(tree),
        "aliases": [list(aliases) or None for aliases in tree.aliases],
        "definition": tree.definitions,
    }
    for key, *values in zip(tree.keys, *described.values(), strict=True):
        pairs = zip(described, values, strict=True)
        found.add_node(key, **{name: value for name, value in pairs if value is not None})
    edges = zip(tree.keys, tree.parents.tolist(), nullable(tree.distance), strict=True)
    for key, up, distance in edges:
        if up != ROOT:
            found.add_edge(
                key, tree.keys[up], **({} if distance is None else {"distance": distance})
            )
    if also_under:
        found.add_edges_from(
            ((tree.keys[low], tree.keys[high]) for low, high in further_edges(tree)),
            also_under=True,
        )
    return found


def further_edges(tree: "Hierarchy") -> list[tuple[int, int]]:
    """The rows of each entity and a further parent that it has."""
    rows = tree.rows if any(tree.also_under) else {}
    return [
        (row, rows[key])
        for row, keys in enumerate(tree.also_under)
        for key in keys
        if rows.get(key, row) not in (row, tree.parents[row])
    ]


def folding_html(tree: "Hierarchy") -> str:
    """Nested <details> fold with no script, and so also in a notebook that is not trusted."""
    children, sizes = shape.children(tree.parents), shape.subtree_sizes(tree.parents)
    shown: dict[int, list[int]] = {}
    waiting, left = deque([ROOT]), _SHOWN_ENTITIES
    while waiting and left > 0:
        row = waiting.popleft()
        if row == ROOT or tree.depth[row] < 30:
            rows = children[row]
            if len(rows) > _SHOWN_CHILDREN:
                rows = rows[(-sizes[rows]).argsort(kind="stable")[:_SHOWN_CHILDREN]]
            shown[row], left = rows.tolist(), left - len(rows)
            waiting += shown[row]

    def faint(text: str) -> str:
        return f'<span style="opacity:.6">{text}</span>'

    def under(row: int) -> str:
        hidden = len(children[row]) - len(shown.get(row, ()))
        more = f"<div>{faint(f'{hidden:,} more: see subtree() or children()')}</div>"
        inner = "".join(map(entity, shown.get(row, ()))) + (more if hidden else "")
        return f'<div style="margin-left:1.2em">{inner}</div>'

    def entity(row: int) -> str:
        name = f'<span title="{escape(tree.definitions[row] or tree.keys[row])}">'
        name += f"{escape(tree.names[row])}</span>"
        if sizes[row] == 1:
            return f'<div style="margin-left:1.05em">{name}</div>'
        state = " open" if len(shown[ROOT]) == 1 and tree.depth[row] == 1 else ""
        summary = f"<summary {_SUMMARY}>{name} {faint(f'{sizes[row] - 1:,}')}</summary>"
        return f"<details{state}>{summary}{under(row)}</details>"

    title = (
        f"<b>Hierarchy</b> {faint(f'{len(tree):,} entities, {tree.depth.max(initial=0)} levels')}"
    )
    # The classes keep MathJax from typesetting what stands between two dollar signs.
    return (
        '<details open class="tex2jax_ignore mathjax_ignore" style="line-height:1.5">'
        f"<summary {_SUMMARY}>{title}</summary>{under(ROOT)}</details>"
    )

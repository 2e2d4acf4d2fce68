"""Reading a tree's nodes by key."""

from collections.abc import Sequence
from typing import Any

from arborvec.cypher.database import Database, Row, Runner
from arborvec.loader.core.terms import SourceNode
from arborvec.loader.store.batches import in_batches
from arborvec.loader.store.nodes import ABSENT, PROPERTIES, Edge, Label, Link, Node, in_order
from arborvec.loader.store.packing import pack_stored
from arborvec.loader.store.records import TreeRecord

_OURS_ON_EDGES = frozenset(("rank", "distance", "score", "pinned", "known"))
_STORED = frozenset(PROPERTIES)


def read_nodes(
    db: Runner, tree: TreeRecord, keys: Sequence[str], ids: dict[str, str] | None = None
) -> dict[str, Node]:
    """The node of each key, or `ABSENT`. `ids` gains the element ids of those that are stored."""
    ids = {} if ids is None else ids
    found = dict.fromkeys(keys, ABSENT)
    asked = {"tree": tree.name, "identifier": tree.source_identifier}

    def read(span: slice) -> list[Row]:
        for element, label, stored, edges in db.read("nodes/read", keys=keys[span], **asked)[0][
            "nodes"
        ]:
            ids[stored["key"]] = element
            found[stored["key"]] = _node(bool(tree.width), label, stored, edges)
        return []

    in_batches("Reading", len(keys), read, threads=2 if isinstance(db, Database) else 1)
    return found


def all_keys(db: Runner, tree: TreeRecord) -> list[str]:
    """The keys of its entities, newcomers and removed entities, without the root's."""
    others = [row["key"] for row in db.read("nodes/others", tree=tree.name)]
    return [*db.read("nodes/keys", tree=tree.name)[0]["keys"], *others]


def _node(has_vectors: bool, label: Label, stored: Row, edges: list[Any]) -> Node:
    values: Row = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in stored.items()
        if name in _STORED
    }
    # Such a node only holds on to what the user had attached to it.
    if label == "Removed" and "made_by" not in values and "decision" not in values:
        return ABSENT
    # A slot is stored only where it is not the rank.
    values.setdefault("slot", values.get("rank", 0) if has_vectors else 0)
    up, links, sources = [], [], []
    for kind, target, more in edges:
        if kind == "MATCHES":
            sources.append(SourceNode(target, *more))
            continue
        own = None
        if not _OURS_ON_EDGES.issuperset(more):
            own = pack_stored({k: v for k, v in sorted(more.items()) if k not in _OURS_ON_EDGES})
        measures = more.get("distance"), more.get("score")
        if kind == "PARENT":
            up.append(
                Edge(target, *measures, bool(more.get("pinned")), bool(more.get("known")), own)
            )
        else:
            links.append(Link(kind, target, more.get("rank"), *measures, own))
    # Several parents come only from a change in plain Cypher.
    edge = up[0] if len(up) == 1 else None
    return Node(label, edge, in_order(links) if links else (), tuple(sorted(sources)), **values)

"""Bringing nodes to a wanted state. Doing so twice is the same as doing so once."""

from collections import defaultdict
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from arborvec.cypher.database import Database, Row, Runner
from arborvec.loader.store import attachments, matches
from arborvec.loader.store.batches import run_rows, write_rows
from arborvec.loader.store.nodes import IN_TREE, PROPERTIES, Edge, Link, labels_of
from arborvec.loader.store.packing import unpack_stored
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import changed_by_hand
from arborvec.output import log

# Some of a `Node`'s fields, by name, and any of `attachments`. `rank` and `slot` come together.
Fields = Mapping[str, Any]

_TASK = "Changing"
_STORED = frozenset(PROPERTIES)


def find_ids(
    db: Runner,
    tree: TreeRecord,
    wanted: Mapping[str, Fields],
    known: Mapping[str, str] = MappingProxyType({}),
) -> dict[str, str]:
    """The element ids of the nodes that a change touches or points at, beside the `known` ones.

    It is refused if it needs a node that is gone: once begun, a change must be able to end.
    """
    keys = {f["edge"][0] for f in wanted.values() if f.get("edge")}
    keys.update(link[1] for f in wanted.values() for link in f.get("links", ()))
    keys.update(wanted)
    asked: Row = {"tree": tree.name, "threads": _threads(db)}
    found = run_rows(db, _TASK, "nodes/ids", "keys", list(keys.difference(known)), **asked)
    ids = {**known} | {key: each for row in found for key, each in row["found"]}
    if any("label" not in wanted.get(key, ()) for key in keys.difference(ids)):
        raise changed_by_hand(tree)
    return ids


def write_nodes(
    db: Runner, tree: TreeRecord, wanted: Mapping[str, Fields], found: Mapping[str, str]
) -> None:
    """Write the `wanted` fields. `tree` is the record as it will be, and `found` has the ids."""
    ids, threads = defaultdict(str, found), _threads(db)
    new = {key: f for key, f in wanted.items() if key not in ids and f.get("label")}
    old = {key: f for key, f in wanted.items() if key in ids and f.get("label", True)}
    gone = [key for key in wanted if key in ids and key not in old]

    def write(path: str, rows: list[Any], **others: Any) -> list[str]:
        return write_rows(db, _TASK, f"nodes/{path}", "rows", rows, **others)

    def with_ids(path: str, keys: list[str], **others: Any) -> list[Row]:
        return run_rows(db, _TASK, f"nodes/{path}", "ids", [ids[key] for key in keys], **others)

    rows = [(key, labels_of(f["label"]), _properties(tree, f)) for key, f in new.items()]
    ids.update(zip(new, write("create", rows, tree=tree.name, threads=threads), strict=True))
    changed = [(ids[k], values) for k, f in old.items() if (values := _properties(tree, f))]
    write("set", changed, threads=threads)
    write("relabel", [(ids[k], labels_of(f["label"])) for k, f in old.items() if "label" in f])

    present = old | new
    edges = [(ids[k], *_edge(f["edge"], ids)) for k, f in old.items() if "edge" in f]
    write("set_parent", edges)
    write(
        "create_parent", [(ids[k], *_edge(f["edge"], ids)) for k, f in new.items() if f.get("edge")]
    )
    links = {key: f["links"] for key, f in present.items() if "links" in f}
    write("set_links", [(ids[k], [_link(x, ids) for x in xs]) for k, xs in links.items()])

    with_ids("unmatch", [key for key, f in old.items() if "sources" in f], truth=False)
    sources = [(ids[key], *node) for key, f in present.items() for node in f.get("sources", ())]
    matches.match_sources(db, tree, sources)
    left = [key for key, f in old.items() if f.get("label", "Entity") not in IN_TREE]
    named = [k for k, f in present.items() if f.get("label", "name" in f and "Entity") in IN_TREE]
    with_ids("unmatch", [key for key in left + named if key in old], truth=True)
    if named:
        matches.match_tree(db, tree, matches.ready_truths(db), [ids[key] for key in named])
    with_ids("forget_predictions", left)
    attachments.write(db, tree, wanted, ids)

    if kept := sum(row["kept"] for row in with_ids("delete", gone, properties=PROPERTIES)):
        log.warning(
            "%d entities that left the tree had relationships, labels or properties of yours, "
            "which stay on (:Removed) nodes.",
            kept,
        )


def mend_depths(db: Runner, tree: TreeRecord, wanted: Mapping[str, Fields]) -> int:
    """Mend the depths below entities that have moved. Gives the greatest that one passed."""
    keys = [key for key, fields in wanted.items() if fields.get("edge")]
    done = run_rows(db, _TASK, "nodes/mend_depths", "keys", keys, size=1000, tree=tree.name)
    return max((row["deepest"] for row in done), default=0)


def _threads(db: Runner) -> int:
    """How many batches may run side by side, where no two touch one node."""
    return 2 if isinstance(db, Database) else 1


def _properties(tree: TreeRecord, fields: Fields) -> Row:
    values = {
        name: None if value is False or value == () else value
        for name, value in fields.items()
        if name in _STORED
    }
    if "slot" in values and values["slot"] == (values["rank"] or 0 if tree.width else 0):
        values["slot"] = None
    return values


def _edge(fields: Any, ids: Mapping[str, str]) -> tuple[str | None, Row]:
    if not fields:
        return None, {}
    edge = Edge(*fields)
    values = {
        "distance": edge.distance,
        "score": edge.score,
        "pinned": edge.pinned or None,
        "known": edge.known or None,
    }
    return ids[edge.parent], values | unpack_stored(edge.own) if edge.own else values


def _link(fields: Any, ids: Mapping[str, str]) -> tuple[str, str, Row]:
    link = Link(*fields)
    values = {"rank": link.rank, "distance": link.distance, "score": link.score}
    return link.type, ids[link.target], values | unpack_stored(link.own) if link.own else values

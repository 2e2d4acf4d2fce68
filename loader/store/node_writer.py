"""Bringing nodes to a wanted state. Doing so twice is the same as doing so once."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from arborvec.cypher.database import Runner
from arborvec.loader.store import matches
from arborvec.loader.store.batches import run_rows, write_rows
from arborvec.loader.store.nodes import IN_TREE, PROPERTIES, Edge, labels_of
from arborvec.loader.store.records import Record
from arborvec.loader.store.tree_reader import changed_by_hand
from arborvec.output import log

# Some of a `Node`'s fields, by name. `rank` and `slot` come together.
Fields = Mapping[str, Any]

_TASK = "Changing"
_STORED = frozenset(PROPERTIES)


def _ids(db: Runner, tree: Record, wanted: Mapping[str, Fields]) -> tuple[dict[str, str], set[str]]:
    """The element ids of the nodes concerned, and the keys of those that must be there already."""
    targets = {f["edge"][0] for f in wanted.values() if f.get("edge")}
    targets.update(link[1] for f in wanted.values() for link in f.get("links", ()))
    found = run_rows(db, _TASK, "nodes/ids", "keys", list(targets | wanted.keys()), tree=tree.name)
    needed = {key for key in targets | wanted.keys() if "label" not in wanted.get(key, ())}
    return {key: each for row in found for key, each in row["found"]}, needed


def check_nodes(db: Runner, tree: Record, wanted: Mapping[str, Fields]) -> None:
    """Refuse a change that needs a node which is gone. Once begun, a change must be able to end."""
    ids, needed = _ids(db, tree, wanted)
    if needed - ids.keys():
        raise changed_by_hand(tree)


def write_nodes(db: Runner, tree: Record, wanted: Mapping[str, Fields]) -> int:
    """`tree` is the record as it will be. Gives the greatest depth that a moved entity passed."""
    ids = defaultdict(str, _ids(db, tree, wanted)[0])
    new = {key: f for key, f in wanted.items() if key not in ids and f.get("label")}
    old = {key: f for key, f in wanted.items() if key in ids}

    def write(path: str, rows: list[Any], **others: Any) -> None:
        write_rows(db, _TASK, f"nodes/{path}", "rows", rows, **others)

    def with_ids(path: str, keys: list[str], **others: Any) -> list[dict[str, Any]]:
        return run_rows(db, _TASK, f"nodes/{path}", "ids", [ids[key] for key in keys], **others)

    rows = [(key, labels_of(f["label"]), _properties(tree, f)) for key, f in new.items()]
    ids.update(
        zip(new, write_rows(db, _TASK, "nodes/create", "rows", rows, tree=tree.name), strict=True)
    )
    write("set", [(ids[k], values) for k, f in old.items() if (values := _properties(tree, f))])
    write("relabel", [(ids[k], labels_of(f["label"])) for k, f in old.items() if f.get("label")])
    present = old | new
    write(
        "set_parent", [(ids[k], *_edge(f["edge"], ids)) for k, f in present.items() if "edge" in f]
    )
    links = {key: f["links"] for key, f in present.items() if "links" in f}
    write(
        "set_links", [(ids[k], [(x[0], ids[x[1]], *x[2:]) for x in xs]) for k, xs in links.items()]
    )

    with_ids("unmatch", [key for key, f in old.items() if "sources" in f], truth=False)
    sources = [(ids[key], *node) for key, f in present.items() for node in f.get("sources", ())]
    matches.match_sources(db, tree, sources)
    left = [key for key, f in old.items() if f.get("label", "Entity") not in IN_TREE]
    named = [k for k, f in present.items() if f.get("label", "name" in f and "Entity") in IN_TREE]
    with_ids("unmatch", [key for key in left + named if key in old], truth=True)
    with_ids("forget_predictions", left)
    if named:
        matches.match_tree(db, tree, matches.ready_truths(db), [ids[key] for key in named])

    if kept := sum(
        row["kept"] for row in with_ids("delete", [k for k in left if not old[k]["label"]])
    ):
        log.warning(
            "%d entities that left the tree had relationships, labels or properties of yours, "
            "which stay on (:Removed) nodes.",
            kept,
        )
    moved = with_ids("mend_depths", [k for k, f in present.items() if f.get("edge")], size=1000)
    return max((row["deepest"] for row in moved), default=0)


def _properties(tree: Record, fields: Fields) -> dict[str, Any]:
    values = {
        name: None if value is False or value == () else value
        for name, value in fields.items()
        if name in _STORED
    }
    if "slot" in values and values["slot"] == (values["rank"] or 0 if tree["width"] else 0):
        values["slot"] = None
    if not fields.get("label", True):
        # So that the user can tell what it was, if it has to stay.
        values.pop("name", None)
    return values


def _edge(fields: Any, ids: Mapping[str, str]) -> tuple[str | None, dict[str, Any]]:
    if not fields:
        return None, {}
    edge = Edge(*fields)
    flags = {"pinned": edge.pinned or None, "known": edge.known or None}
    return ids[edge.parent], {"distance": edge.distance, "score": edge.score, **flags}

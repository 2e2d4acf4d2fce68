"""Joining entities to the user's nodes, and to the ground truth whichever was stored first."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from arborvec.cypher.database import Database, Row, Runner
from arborvec.loader.store import records
from arborvec.loader.store.batches import run_rows, write_rows
from arborvec.loader.store.records import LinkGraphRecord, Record, TreeRecord, WordNetRecord
from arborvec.loader.store.tree_reader import entity_ids
from arborvec.output import log


def statements(tree: TreeRecord, truths: Sequence[Record]) -> Iterator[tuple[str, dict[str, Any]]]:
    """What to run, with a batch of entities' `ids`, to join them to each truth that fits."""
    for truth in truths:
        if isinstance(truth, WordNetRecord) and truth.name == tree.lang:
            yield "match/words", {"lang": truth.name, "caseless": tree.caseless}
        # Ids mean nothing across graphs, so a tree made from one matches no other.
        elif isinstance(truth, LinkGraphRecord) and tree.graph in (None, truth.name):
            yield "match/pages", {"graph": truth.name}


def ready_truths(db: Runner) -> list[Record]:
    return [
        r
        for r in records.every(db, Record)
        if r.ready and isinstance(r, WordNetRecord | LinkGraphRecord)
    ]


def match_tree(
    db: Runner, tree: TreeRecord, truths: Sequence[Record], ids: list[str] | None = None
) -> None:
    for path, parameters in statements(tree, truths):
        ids = ids or entity_ids(db, tree.name)
        write_rows(db, "Matching", path, "ids", ids, **parameters)


def match_truth(db: Database, truth: Record) -> None:
    for tree in records.every(db, TreeRecord):
        if tree.ready and tree.format <= tree.FORMAT:
            match_tree(db, tree, [truth])


def match_sources(db: Runner, tree: TreeRecord, rows: Sequence[tuple[Any, ...]]) -> None:
    """Join entities to the user's nodes. A row is an entity's element id and a `SourceNode`."""
    asked: Row = {"label": tree.source_label, "identifier": tree.source_identifier}
    done = run_rows(db, "Matching", "match/sources", "rows", rows, **asked)
    if gone := len(rows) - sum(row["joined"] for row in done):
        log.warning(
            "%d of your nodes were deleted or changed since they were read, so their entities "
            "have no MATCHES edge. `arborvec update` mends that.",
            gone,
        )


def nodes_with(db: Runner, tree: TreeRecord, values: Iterable[str]) -> list[Row]:
    """The `id` and `value` of the nodes of the tree's source that have one of these identifiers."""
    asked: Row = {"label": tree.source_label, "identifier": tree.source_identifier}
    wanted = dict.fromkeys(values, True)
    return db.read("match/named", values=wanted, **asked) if wanted and tree.source_label else []


def match_by_value(db: Runner, tree: TreeRecord, edges: Sequence[Row]) -> None:
    """Join each entity `id` to the user's node that has its `value`, under the source's `key`."""
    nodes: dict[str, list[str]] = {}
    for node in nodes_with(db, tree, (edge["value"] for edge in edges)):
        nodes.setdefault(node["value"], []).append(node["id"])
    rows = [
        (edge["id"], found.pop(0), edge["key"], edge["value"])
        for edge in edges
        if (found := nodes.get(edge["value"]))
    ]
    match_sources(db, tree, rows)
    if len(rows) < len(edges):
        log.warning(
            "%d of the nodes that the tree was read from are not on this server. Once they are, "
            "`arborvec update` joins them.",
            len(edges) - len(rows),
        )

"""Joining entities to the user's nodes, and to the ground truth whichever was stored first."""

from collections.abc import Iterator, Sequence
from typing import Any

from arborvec.cypher.database import Database, Runner
from arborvec.loader.store import records
from arborvec.loader.store.batches import run_rows, write_rows
from arborvec.loader.store.records import Record
from arborvec.loader.store.tree_reader import entity_ids
from arborvec.output import log


def statements(tree: Record, truths: Sequence[Record]) -> Iterator[tuple[str, dict[str, Any]]]:
    """What to run, with a batch of entities' `ids`, to join them to each truth that fits."""
    for truth in truths:
        if truth.kind == "WordNet" and truth.name == tree["lang"]:
            yield "match/words", {"lang": truth.name, "caseless": tree["caseless"]}
        # Ids mean nothing across graphs, so a tree made from one matches no other.
        elif truth.kind == "LinkGraph" and tree["graph"] in (None, truth.name):
            yield "match/pages", {"graph": truth.name}


def ready_truths(db: Runner) -> list[Record]:
    return [r for r in records.every(db) if r.ready and r.kind in ("WordNet", "LinkGraph")]


def match_tree(
    db: Runner, tree: Record, truths: Sequence[Record], ids: list[str] | None = None
) -> None:
    for path, parameters in statements(tree, truths):
        ids = ids or entity_ids(db, tree.name)
        write_rows(db, "Matching", path, "ids", ids, **parameters)


def match_truth(db: Database, truth: Record) -> None:
    for tree in records.every(db, "Tree"):
        if tree.ready and tree["format"] <= records.FORMATS["Tree"]:
            match_tree(db, tree, [truth])


def match_sources(db: Runner, tree: Record, rows: Sequence[tuple[Any, ...]]) -> None:
    """`rows` have an entity's element id, and then the fields of a `SourceNode`."""
    asked = {"label": tree["source_label"], "identifier": tree["source_identifier"]}
    done = run_rows(db, "Matching", "match/sources", "rows", rows, **asked)
    if gone := len(rows) - sum(row["joined"] for row in done):
        log.warning(
            "%d of your nodes were deleted or changed since they were read, so their entities "
            "have no MATCHES edge. `arborvec update` mends that.",
            gone,
        )

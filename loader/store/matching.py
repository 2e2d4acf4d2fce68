"""Joining entities to the ground truth, whichever of the two was stored first."""

from collections.abc import Iterator, Sequence
from typing import Any

from arborvec import settings
from arborvec.cypher.database import Database
from arborvec.loader.store import records
from arborvec.loader.store.batches import write_rows
from arborvec.loader.store.records import Record
from arborvec.loader.store.switching import entity_ids


def statements(tree: Record, truths: Sequence[Record]) -> Iterator[tuple[str, dict[str, Any]]]:
    """What to run, with a batch of entities' `ids`, to join them to each truth that fits."""
    for truth in truths:
        if truth.kind == "WordNet" and truth.name == tree["lang"]:
            yield "match/words", {"lang": truth.name, "caseless": tree["caseless"]}
        # Ids mean nothing across graphs, so a tree made from one matches no other.
        elif truth.kind == "LinkGraph" and tree["graph"] in (None, truth.name):
            yield "match/pages", {"graph": truth.name}


def ready_truths(db: Database) -> list[Record]:
    return [r for r in records.every(db) if r.ready and r.kind in ("WordNet", "LinkGraph")]


def match_tree(
    db: Database, tree: Record, truths: Sequence[Record], ids: list[str] | None = None
) -> None:
    for path, parameters in statements(tree, truths):
        ids = ids or entity_ids(db, tree.name)
        write_rows(db, "Matching", path, "ids", ids, **parameters)


def match_truth(db: Database, truth: Record) -> None:
    for tree in records.every(db, "Tree"):
        if tree.ready and tree["format"] <= settings.FORMAT:
            match_tree(db, tree, [truth])

"""What hangs on an entity without being part of its `Node`: predictions, and the user's own
relationships. A change notes them beside the node's fields, so that `undo` brings them back.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from arborvec.cypher.database import Row, Runner
from arborvec.loader.store.batches import run_rows, write_rows
from arborvec.loader.store.packing import pack_stored, unpack_stored
from arborvec.loader.store.records import TreeRecord

# A field that holds a node's predictions and its `trained_in`, packed; or None to delete them.
PREDICTIONS = "predictions"
# A field that holds the key of the node from which some relationships are to come, and those.
RELATIONSHIPS = "relationships"


def read_predictions(
    db: Runner, tree: TreeRecord, keys: Sequence[str], *, incoming: bool
) -> dict[str, bytes]:
    """The predictions from, and if asked to, those of `keys` that have any."""
    asked: Row = {"tree": tree.name, "incoming": incoming}
    found = run_rows(db, "Reading predictions", "predictions/of", "keys", keys, size=2000, **asked)
    return {row["key"]: pack_stored([row["trained_in"], row["edges"]]) for row in found}


def of_models(packed: bytes, models: Sequence[str]) -> bytes:
    """Packed predictions, less those of other models."""
    trained_in, edges = unpack_stored(packed)
    kept = [edge for edge in edges if edge[2]["model"] in models]
    return pack_stored([[name for name in trained_in if name in models], kept])


def read_relationships(db: Runner, tree: TreeRecord, key: str, other: str) -> list[Row]:
    """The user's relationships of one node, but for those to itself and to `other`."""
    rows = db.read("nodes/relationships", tree=tree.name, key=key, other=other)
    return [
        {"id": row["id"], "what": pack_stored([*row["ends"], sorted(row["properties"].items())])}
        for row in rows
    ]


def write(
    db: Runner, tree: TreeRecord, wanted: Mapping[str, Mapping[str, Any]], ids: Mapping[str, str]
) -> None:
    """Bring the attachments that `wanted` names to that state."""
    predictions = {key: f[PREDICTIONS] for key, f in wanted.items() if PREDICTIONS in f}
    forgotten = [ids[key] for key, packed in predictions.items() if not packed and key in ids]
    write_rows(db, "Changing", "nodes/forget_predictions", "ids", forgotten, size=2000)
    rows = [(ids[key], *unpack_stored(packed)) for key, packed in predictions.items() if packed]
    write_rows(db, "Changing", "predictions/restore", "rows", rows, size=1000, tree=tree.name)
    for key, fields in wanted.items():
        if RELATIONSHIPS in fields:
            giver, relationships = fields[RELATIONSHIPS]
            _hand_over(db, tree, giver, key, ids[key], Counter(relationships))


def _hand_over(
    db: Runner, tree: TreeRecord, giver: str, key: str, taker: str, wanted: Counter[bytes]
) -> None:
    """Move relationships from `giver` until the node `key` has the `wanted` ones.

    They are found by what they are, since an element id may have gone to another.
    """
    wanted.subtract(each["what"] for each in read_relationships(db, tree, key, giver))
    moved = []
    for each in read_relationships(db, tree, giver, key):
        if wanted[each["what"]] > 0:
            wanted[each["what"]] -= 1
            moved.append(each["id"])
    asked: Row = {"tree": tree.name, "giver": giver, "taker": taker}
    write_rows(db, "Changing", "nodes/hand_over", "ids", moved, **asked)

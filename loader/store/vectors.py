"""A tree's vectors, stored as bytes in blocks, with all that placed them."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from arborvec.cypher.database import Database, Row
from arborvec.errors import StateError
from arborvec.loader.arrays import Floats, spans
from arborvec.loader.encoder import Encoder
from arborvec.loader.options import TreeSettings
from arborvec.loader.store.batches import in_batches
from arborvec.loader.store.records import Record
from arborvec.loader.tree.hierarchy import Space
from arborvec.loader.tree.placement import Placement

_BLOCK_BYTES = 6_000_000


def space_properties(space: Space | None) -> dict[str, Any]:
    if space is None:
        return {"width": 0}
    placement = space.placement
    return {
        "width": space.vectors.shape[1],
        "encoder": space.encoder and space.encoder.name,
        "encoder_saved": space.encoder and space.encoder.saved(),
        "root": placement.root.astype("<f8").tobytes(),
        "power_scale": placement.power_scale,
        "pca": None if placement.pca is None else placement.pca.astype("<f8").tobytes(),
    }


def encoder_of(tree: Record) -> Encoder | None:
    return Encoder.restore(tree["encoder"], tree["encoder_saved"]) if tree["encoder"] else None


def placement_of(tree: Record) -> Placement:
    if not tree["width"]:
        raise StateError(
            f"The tree {tree.name!r} was imported without vectors, and this needs them."
        )
    pca = tree["pca"] and np.frombuffer(tree["pca"], "<f8").reshape(-1, tree["width"])
    return Placement(tree["metric"], np.frombuffer(tree["root"], "<f8"), tree["power_scale"], pca)


def settings_of(tree: Record) -> TreeSettings:
    stored = {field.name: tree[field.name] for field in fields(TreeSettings)}
    return TreeSettings(**{name: value for name, value in stored.items() if value is not None})


def blocks(
    keys: list[str], power: Floats, space: Space, first_rank: int = 1
) -> Iterator[dict[str, Any]]:
    """The parameters of `tree/create_block`, a block at a time."""
    size = min(20_000, _BLOCK_BYTES // (4 * space.vectors.shape[1]))
    for span in spans(len(keys), size):
        yield {
            "first": first_rank + span.start,
            "keys": keys[span],
            "power": power[span].astype("<f8").tobytes(),
            "vectors": space.vectors[space.rows[span]].astype("<f4", copy=False).tobytes(),
        }


@dataclass(frozen=True)
class StoredVectors:
    """The entities that have a vector, in insertion order."""

    keys: list[str]
    power: Floats
    vectors: Floats


def read_vectors(db: Database, tree: Record, spare_rows: int = 0) -> StoredVectors:
    """`vectors` ends in `spare_rows` unset rows, which saves a copy when more are appended."""
    placement_of(tree)
    listed = db.read("tree/block_ids", tree=tree.name)
    starts = np.cumsum([0] + [block["rows"] for block in listed])
    vectors = np.empty((starts[-1] + spare_rows, tree["width"]), np.float32)

    def fetch(span: slice) -> list[Row]:
        (row,) = db.read("tree/block", id=listed[span.start]["id"])
        part = np.frombuffer(row.pop("vectors"), "<f4").reshape(-1, tree["width"])
        vectors[starts[span.start] : starts[span.stop]] = part
        return [row]

    rows = in_batches("Reading vectors", len(listed), fetch, size=1, threads=2)
    keys = [key for row in rows for key in row["keys"]]
    power = np.concatenate([np.frombuffer(row["power"], "<f8") for row in rows])
    real = np.flatnonzero(~np.isnan(vectors[: len(keys), 0]))
    if len(real) < len(keys):
        vectors[: len(real)] = vectors[real]
        keys, power = [keys[row] for row in real.tolist()], power[real]
    return StoredVectors(keys, power, vectors[: len(keys) + spare_rows])


def read_vector(db: Database, tree: Record, rank: int) -> Floats:
    """The vector of the entity with this rank."""
    listed = db.read("tree/block_ids", tree=tree.name)
    block = next(block for block in listed if rank < block["first"] + block["rows"])
    data = db.read("tree/block", id=block["id"])[0]["vectors"]
    vector: Floats = np.frombuffer(data, "<f4").reshape(-1, tree["width"])[rank - block["first"]]
    return vector

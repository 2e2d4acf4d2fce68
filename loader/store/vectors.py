"""A tree's vectors, stored as bytes in blocks, with all that placed them.

Blocks are only appended, which makes a change cheap to take back. Their rows are numbered as slots.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from arborvec.cypher.database import Database, Row, Runner
from arborvec.errors import StateError
from arborvec.loader.core.arrays import Floats, spans
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms
from arborvec.loader.store.batches import in_batches, write_rows
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.text.encoder import SentenceEncoder

# Small, since an edit reads a whole block for one vector. Format 1's are up to 6 MB.
_BLOCK_BYTES, _MOST_ROWS = 250_000, 20_000
_BYTES_A_BATCH = 6_000_000


def noting_vectors(record: TreeRecord, tree: Hierarchy) -> TreeRecord:
    """The record with the width, encoder and geometry of a tree that has vectors."""
    geometry, encoder = tree.geometry, tree.terms.encoder
    assert geometry
    return replace(
        record,
        width=tree.terms.vectors.shape[1],
        encoder=encoder.name if encoder else None,
        encoder_saved=encoder.saved() if encoder else None,
        root=geometry.root.astype("<f8").tobytes(),
        power_scale=geometry.power_scale,
        pca=None if geometry.pca is None else geometry.pca.astype("<f8").tobytes(),
    )


def encoder_of(tree: TreeRecord) -> SentenceEncoder | None:
    return SentenceEncoder.restore(tree.encoder, tree.encoder_saved) if tree.encoder else None


def geometry_of(tree: TreeRecord) -> Geometry:
    if not tree.width or tree.root is None:
        raise StateError(
            f"The tree {tree.name!r} was imported without vectors, and this needs them."
        )
    pca = np.frombuffer(tree.pca, "<f8").reshape(-1, tree.width) if tree.pca else None
    return Geometry(tree.metric, np.frombuffer(tree.root, "<f8"), tree.power_scale or 1, pca)


def blocks(
    keys: Sequence[str],
    power: Floats,
    first: int,
    vectors: Floats | None = None,
) -> Iterator[Row]:
    """Blocks from the slot `first` on. Without `vectors`, they change only the power.

    A power of NaN says that the key no longer has a vector.
    """
    size = (
        _MOST_ROWS if vectors is None else min(_MOST_ROWS, _BLOCK_BYTES // (4 * vectors.shape[1]))
    )
    for span in spans(len(keys), size):
        part = None if vectors is None else vectors[span]
        yield {
            "first": first + span.start,
            "keys": keys[span],
            "power": power[span].astype("<f8").tobytes(),
            "vectors": None if part is None else part.astype("<f4", copy=False).tobytes(),
        }


def write_blocks(db: Runner, tree: str, made: Iterable[Row]) -> None:
    made = iter(made)
    while batch := list(islice(made, _BYTES_A_BATCH // _BLOCK_BYTES)):
        db.write("tree/create_blocks", tree=tree, blocks=batch)


def block_ids(db: Runner, tree: str) -> list[str]:
    return [row["id"] for row in db.read("tree/block_ids", tree=tree)]


def delete_blocks(db: Runner, tree: str, after: int = 0) -> None:
    ids = [row["id"] for row in db.read("tree/block_ids", tree=tree, after=after)]
    write_rows(db, "Deleting", "admin/delete", "ids", ids, size=8)


def listed_blocks(db: Runner, tree: TreeRecord, last_slot: int | None = None) -> list[Row]:
    """The blocks up to `last_slot`. By default that is the tree's: a later block was cut off."""
    last = tree.last_slot if last_slot is None else last_slot
    found = db.read("tree/block_ids", tree=tree.name)
    return [block for block in found if block["first"] <= last]


def delete_overridden(db: Runner, tree: TreeRecord, last_slot: int) -> None:
    """Delete the blocks of which nothing counts any more, among those up to `last_slot`."""
    later: set[str] = set()
    dead = []
    for listed in reversed(listed_blocks(db, tree, last_slot)):
        (block,) = db.read("tree/blocks", ids=[listed["id"]])
        if later.issuperset(block["keys"]):
            dead.append(listed["id"])
        elif block["vectors"] is not None:
            later.update(block["keys"])
    write_rows(db, "Deleting", "admin/delete", "ids", dead, size=8)


def read_vectors(db: Database, tree: TreeRecord) -> Terms:
    """The stored vectors, named by their keys, with their power as counts."""
    geometry_of(tree)
    listed, width = listed_blocks(db, tree), tree.width
    starts = np.cumsum([0] + [block["rows"] for block in listed])
    matrix = np.empty((starts[-1], width), np.float32)

    def fetch(span: slice) -> list[Row]:
        found = db.read("tree/blocks", ids=[block["id"] for block in listed[span]])
        found.sort(key=lambda block: block["first"])
        for place, block in enumerate(found, span.start):
            data, rows = block.pop("vectors"), matrix[starts[place] : starts[place + 1]]
            if data is None:
                rows[:, 0] = np.nan
            else:
                rows[:] = np.frombuffer(data, "<f4").reshape(-1, width)
        return found

    size = max(1, _BYTES_A_BATCH // (4 * width * max(block["rows"] for block in listed)))
    found = in_batches("Reading vectors", len(listed), fetch, size=size, threads=2)
    keys = [key for block in found for key in block["keys"]]
    power = np.concatenate([np.frombuffer(block["power"], "<f8") for block in found])
    power_rows = dict(zip(keys, range(len(keys)), strict=True))
    filled = np.flatnonzero(~np.isnan(matrix[:, 0])).tolist()
    if not len(power_rows) == len(filled) == len(keys):
        gone = np.isnan(power).tolist()
        rows = {keys[row]: row for row in filled if not gone[power_rows[keys[row]]]}
        keys = list(rows)
        matrix, power = matrix[list(rows.values())], power[[power_rows[key] for key in keys]]
    return Terms(keys, matrix, keys, power, encoder=encoder_of(tree))


def read_slots(db: Runner, tree: TreeRecord, slots: Sequence[int]) -> Floats:
    """The vectors in these slots. Slot 0 gives NaN."""
    wanted = np.array(slots, np.int64)
    found = np.full((len(slots), tree.width), np.nan, np.float32)
    asked = list(set(slots) - {0})
    ids = (
        db.read("tree/blocks_holding", tree=tree.name, slots=asked, most=_MOST_ROWS)[0]["ids"]
        if asked
        else []
    )
    for span in spans(len(ids), 8):
        for block in db.read("tree/blocks", ids=ids[span], keys=False):
            held = np.frombuffer(block["vectors"], "<f4").reshape(-1, tree.width)
            inside = (wanted >= block["first"]) & (wanted < block["first"] + len(held))
            found[inside] = held[wanted[inside] - block["first"]]
    return found

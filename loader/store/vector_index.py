"""Neo4j's vector index of a tree, over a copy of each entity's vector on its node.

The copies follow from the tree, so the history and backups leave them out. A small change renews
them in its own transaction. A large one marks the record as stale, and its writer then catches up.
"""

import hashlib
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from arborvec.cypher.database import Database, Row, Runner
from arborvec.errors import ArborvecError, InputError
from arborvec.loader.core.arrays import Floats
from arborvec.loader.store import records
from arborvec.loader.store.batches import in_batches, write_rows
from arborvec.loader.store.changed_vectors import mean_vectors, own_vectors
from arborvec.loader.store.node_reader import read_nodes
from arborvec.loader.store.node_writer import Fields
from arborvec.loader.store.nodes import IN_TREE
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import with_vectors
from arborvec.output import log

MAX_WIDTH = 4096

_PREFIX = "arborvec_vectors_"
_TASK = "Indexing"
# A change of any of these may give an entity another vector.
_SOURCES = frozenset(("label", "name", "definition", "slot"))
_MOST_FOLLOWED = 2_000
_NUMBERS_A_BATCH = 500_000


def index_name(tree: str) -> str:
    """The name of a tree's index, and of the label that it covers. Cypher needs no quotes."""
    plain = "_".join(re.findall("[a-z0-9]+", tree.lower()))
    digest = hashlib.sha256(tree.encode()).hexdigest()[:8]
    return _PREFIX + (plain if plain == tree else f"{plain}__{digest}")


def check_width(tree: TreeRecord) -> None:
    if tree.width > MAX_WIDTH:
        mend = ", or run `arborvec index --drop`" if tree.index else ". `search` needs no index"
        raise InputError(
            f"Neo4j indexes vectors up to {MAX_WIDTH:,} wide, and those of {tree.name!r} are "
            f"{tree.width:,}. Reduce them first, for example by PCA{mend}."
        )


def build(db: Database, tree: TreeRecord) -> Row:
    """Make the index, or bring it up to date. Gives its name, width and count of entities."""
    check_width(tree)
    terms = with_vectors(db, tree).terms
    name, width = index_name(tree.name), terms.vectors.shape[1]
    # The format keeps out older releases, which would leave the index behind.
    tree = replace(tree, index=name, index_stale=True, format=tree.FORMAT).save(db)
    wanted = {"width": width, "similarity": "cosine" if tree.metric == "cosine" else "euclidean"}
    if db.read("index/settings", name=name) != [wanted]:
        db.write("index/drop", name=name)
    stored = dict(db.read("index/checksums", tree=tree.name)[0]["entities"])
    checksums = [_checksum(tree, vector) for vector in terms.vectors]
    rows = [row for row, key in enumerate(terms.keys) if checksums[row] != stored[key]]
    _write(db, tree, {terms.keys[row]: terms.vectors[row] for row in rows})
    # An index is filled far sooner from vectors that are there than one transaction at a time.
    db.write("index/create", label=name, **wanted)
    db.read("admin/await_index", name=name)
    replace(tree, index_stale=None).save(db)
    return {"index": name, "entities": len(checksums) - checksums.count(None), **wanted}


def drop(db: Database, tree: TreeRecord) -> None:
    """Remove the index, and the vectors on the nodes."""
    tree = replace(tree, index_stale=True).save(db)
    db.write("index/drop", name=tree.index)
    _unset(db, tree, db.read("nodes/keys", tree=tree.name)[0]["keys"])
    replace(tree, index=None, index_stale=None).save(db)


def catch_up(db: Database) -> None:
    """Bring every stale index up to date. The change that made it stale stands in any case."""
    for tree in records.every(db, TreeRecord):
        if tree.index_stale and tree.ready and tree.format <= tree.FORMAT:
            log.info("Bringing the vector index of %r up to date.", tree.name)
            try:
                build(db, tree)
            except ArborvecError as error:
                log.warning(
                    "The vector index of %r is out of date until `arborvec index` succeeds. %s",
                    tree.name,
                    error,
                )


def restored(db: Database, saved: TreeRecord, name: str) -> TreeRecord:
    """A backup's record, due an index if it had one or takes the place of a tree that has."""
    old = records.find(db, TreeRecord, name)
    if not (saved.index or (old and old.index)):
        return saved
    check_width(saved := replace(saved, name=name, index=index_name(name), index_stale=True))
    return saved


def marked(
    tree: TreeRecord, after: TreeRecord, nodes: Mapping[str, Fields], large: bool
) -> TreeRecord:
    """`tree`, marked as stale if its index cannot follow this change entity by entity."""
    if tree.index and (
        large
        or (tree.lang, tree.metric) != (after.lang, after.metric)
        or len(_renewed(nodes)) > _MOST_FOLLOWED
    ):
        return replace(tree, index_stale=True)
    return tree


@contextmanager
def following(db: Runner, tree: TreeRecord, nodes: Mapping[str, Fields]) -> Iterator[None]:
    """Keep the index in step while the block writes `nodes`. `tree` is the record as it will be."""
    if not tree.index:
        yield
        return
    # This comes first, or the vector would pass for the user's and keep a removed node alive.
    leaving = [key for key, f in nodes.items() if f.get("label", "Entity") not in IN_TREE]
    _unset(db, tree, leaving)
    if tree.index_stale:
        yield
        return
    has_means = tree.width and tree.unembedded and not tree.encoder
    moved = [key for key, fields in nodes.items() if "edge" in fields] if has_means else []
    former_parents = [node.parent for node in read_nodes(db, tree, moved).values() if node.parent]
    yield
    renewed = {k: node for k, node in read_nodes(db, tree, _renewed(nodes)).items() if node.in_tree}
    found, blank = own_vectors(db, tree, renewed), np.full(1, np.nan)
    _write(db, tree, {key: found.get(key, blank) for key in renewed})
    if has_means and (around := [*renewed, *moved, *former_parents]):
        _write(db, tree, mean_vectors(db, tree, around, lambda keys: _read(db, tree, keys)))


def _renewed(nodes: Mapping[str, Fields]) -> list[str]:
    """The keys of the entities that may get another vector."""
    return [
        key
        for key, fields in nodes.items()
        if key and fields.get("label", "Entity") in IN_TREE and not _SOURCES.isdisjoint(fields)
    ]


def _checksum(tree: TreeRecord, vector: Floats) -> int | None:
    """None for what the index cannot take: NaN, or a vector with no direction."""
    if np.isnan(vector[0]) or (tree.metric == "cosine" and not vector.any()):
        return None
    return zlib.crc32(vector.astype("<f4").tobytes())


def _read(db: Runner, tree: TreeRecord, keys: list[str]) -> dict[str, Floats]:
    (found,) = db.read("index/vectors", tree=tree.name, keys=keys)
    return {key: np.array(vector, np.float32) for key, vector in found["vectors"]}


def _write(db: Runner, tree: TreeRecord, vectors: Mapping[str, Floats]) -> None:
    checksums = {key: _checksum(tree, vector) for key, vector in vectors.items()}
    _unset(db, tree, [key for key, checksum in checksums.items() if checksum is None])
    keys = [key for key, checksum in checksums.items() if checksum is not None]

    def write(span: slice) -> list[Row]:
        rows = [(key, vectors[key].tolist(), checksums[key]) for key in keys[span]]
        return db.write("index/set", tree=tree.name, label=tree.index, rows=rows)

    if keys:
        size, threads = _NUMBERS_A_BATCH // len(vectors[keys[0]]), 1 + isinstance(db, Database)
        in_batches(_TASK, len(keys), write, size=min(size, 5000), threads=threads)


def _unset(db: Runner, tree: TreeRecord, keys: Sequence[str]) -> None:
    asked = {"tree": tree.name, "label": tree.index}
    write_rows(db, _TASK, "index/unset", "keys", keys, size=2000, **asked)

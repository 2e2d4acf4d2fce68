"""A tree as one file, from which any server can have it back whole.

The file is a zip of MessagePack parts, each small, so that neither side holds more than the tree's
keys. `tree.json` comes last, and a zip that is cut short does not open.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from arborvec import settings
from arborvec.cypher.database import Database, Row
from arborvec.errors import InputError, StateError
from arborvec.loader.core.arrays import spans
from arborvec.loader.store import (
    access,
    history,
    matches,
    migration,
    records,
    switch,
    vector_index,
    vectors,
)
from arborvec.loader.store.batches import BATCH
from arborvec.loader.store.packing import pack_stored, unpack_stored
from arborvec.loader.store.records import STAGED, PredictionRecord, State, TreeRecord
from arborvec.loader.store.tree_reader import entity_ids
from arborvec.output import counted, log, progress

FORMAT = 1
_INDEX = "tree.json"
# Blocks of vectors, and parts of the history, are up to a few megabytes each.
_LARGE_NODES_A_PART = 8
_LARGEST_PART = 2**30


def write_backup(db: Database, tree: TreeRecord, path: Path) -> None:
    """Save the tree. The caller makes sure that it does not change meanwhile."""
    models = [record for record in records.predictions_of(db, tree.name) if record.ready]
    ids = [row["id"] for row in db.read("nodes/others", tree=tree.name)] + entity_ids(db, tree.name)
    asked = {"tree": tree.name, "identifier": tree.source_identifier}
    # Predictions make a node's edges many.
    size, left_out = BATCH // (1 + 4 * len(models)), 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        progress("Saving", len(ids), "entities") as advance,
    ):

        def save(kind: str, content: Any, method: int | None = None) -> None:
            archive.writestr(f"{kind}/{len(archive.filelist)}", pack_stored(content), method)

        save("records", [record.properties for record in (tree, *models)])
        for span in spans(len(ids), size):
            (row,) = db.read(
                "backup/nodes", ids=ids[span], models=[m.name for m in models], **asked
            )
            save("nodes", row["nodes"])
            save("edges", row["edges"])
            left_out += row["left_out"]
            advance(span.stop - span.start)
        for number, large in _large_nodes(db, tree):
            for span in spans(len(large), _LARGE_NODES_A_PART):
                (row,) = db.read("backup/large_nodes", ids=large[span])
                save("large", [number, row["nodes"]], zipfile.ZIP_STORED)
        index = {"arborvec_backup": FORMAT, "tree": tree.name, "parts": len(archive.filelist)}
        archive.writestr(_INDEX, json.dumps(index))
    for record in models:
        access.check_unchanged(db, record)
    if left_out:
        log.warning(
            "The backup lacks your %s to nodes outside the tree.", counted(left_out, "relationship")
        )


def _large_nodes(db: Database, tree: TreeRecord) -> Iterator[tuple[int | None, list[str]]]:
    """The ids of the history and the vectors. Those in an entry's archive come with its number."""
    yield None, history.node_ids(db, tree.name, tree.last_change)
    yield None, [block["id"] for block in vectors.listed_blocks(db, tree)]
    for number in history.loads(db, tree.name, tree.last_change):
        yield number, vectors.block_ids(db, history.archive(tree.name, number))


class Backup:
    """An open backup."""

    def __init__(self, path: settings.PathLike) -> None:
        self._path = path
        try:
            self._archive = zipfile.ZipFile(path)
            index = json.loads(self._archive.read(_INDEX))
            found, parts = index["arborvec_backup"], index["parts"]
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError) as error:
            raise self._damaged() from error
        settings.check_format(f"The backup {path}", found, FORMAT)
        files = self._archive.filelist
        if len(files) != parts + 1 or max(each.file_size for each in files) > _LARGEST_PART:
            raise self._damaged()
        ((own, *models),) = self.parts("records")
        self.tree, self.models = TreeRecord.of(own), list(map(PredictionRecord.of, models))
        self.tree.check_format()

    def close(self) -> None:
        self._archive.close()

    def _damaged(self) -> InputError:
        return InputError(
            f"{self._path} is not a whole backup: it is another kind of file, or it is damaged. "
            "Give a file that `arborvec backup` wrote."
        )

    def parts(self, kind: str) -> Iterator[Any]:
        for name in self._archive.namelist():
            if name.startswith(f"{kind}/"):
                try:
                    content = unpack_stored(self._archive.read(name))
                except (zipfile.BadZipFile, zlib.error, ValueError) as error:
                    raise self._damaged() from error
                yield content


def restore(db: Database, backup: Backup, name: str) -> None:
    """Write the tree aside, and then put it in the place of any of that name."""
    record = replace(vector_index.restored(db, backup.tree, name), name=name + STAGED).create(db)
    with access.discarding_on_failure(db, record):
        ids = _restore_nodes(db, backup, record)
        for number, nodes in backup.parts("large"):
            owner = record.name if number is None else history.archive(record.name, number)
            db.write("backup/create_nodes", tree=owner, nodes=nodes)
        if record.entities != len(entities := entity_ids(db, record.name)) - 1:
            raise StateError("The backup's entities do not agree with its record.")
        entities.remove(ids[""])
        matches.match_tree(db, record, matches.ready_truths(db), entities)
        for model in backup.models:
            replace(model, tree=record.name).create(db).save(db, State.READY)
        record = migration.migrated(db, replace(record, format=backup.tree.format))
    switch.promote(db, replace(record, format=record.FORMAT))


def _restore_nodes(db: Database, backup: Backup, tree: TreeRecord) -> dict[str, str]:
    """Write the nodes and their edges, and give each key's element id."""
    ids: dict[str, str] = {}
    with progress("Restoring", tree.entities, "entities") as advance:
        for nodes in backup.parts("nodes"):
            (made,) = db.write("backup/create_nodes", tree=tree.name, nodes=nodes)
            ids.update(
                zip((properties["key"] for _, properties in nodes), made["ids"], strict=True)
            )
            advance(len(nodes))
    sources: list[Row] = []
    for edges in backup.parts("edges"):
        inside = [(ids[low], kind, ids[high], more) for low, kind, high, more in edges if kind]
        db.write("backup/create_edges", edges=inside)
        sources += [
            {"id": ids[low], "key": key, "value": v} for low, kind, key, v in edges if not kind
        ]
    matches.match_by_value(db, tree, sources)
    return ids

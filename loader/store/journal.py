"""Applying an entry of a tree's history, taking it back, and applying it again.

A small change is one transaction. A large one is first written down whole. The record's state then
says that it is under way, so whoever finds it cut off can finish it.

An entry that is `whole` is a load. Its vectors are written under the entry's archive name, and
change places with the tree's at the end, as they do again when it is undone.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace

from arborvec.cypher.database import Database, Row, Runner
from arborvec.cypher.failures import Forbidden
from arborvec.errors import ArborvecError, StateError
from arborvec.loader.store import (
    attachments,
    history,
    older_formats,
    records,
    vector_index,
    vectors,
)
from arborvec.loader.store.batches import write_rows
from arborvec.loader.store.node_reader import all_keys
from arborvec.loader.store.node_writer import Fields, find_ids, mend_depths, write_nodes
from arborvec.loader.store.nodes import ABSENT
from arborvec.loader.store.packing import pack, unpack
from arborvec.loader.store.records import PredictionRecord, State, TreeRecord

# A key, with the fields that changed as they were before and after.
Delta = tuple[str, Fields, Fields]

# What one transaction may hold in a heap of 2 GB, with room to spare.
ROWS_A_TRANSACTION = 20_000
_NUMBERS_A_TRANSACTION = 16_000_000
_NOT_RESTORED = ("name", "state", "revision", "format")


def _is_large(tree: TreeRecord, entry: Row) -> bool:
    numbers = entry["vectors"] * tree.width
    return bool(
        entry.get("whole") or entry["rows"] > ROWS_A_TRANSACTION or numbers > _NUMBERS_A_TRANSACTION
    )


@contextmanager
def _runner(db: Database, large: bool) -> Iterator[Runner]:
    with nullcontext(db) if large else db.transaction() as runner:
        yield runner


def _with(tree: TreeRecord, properties: Fields) -> TreeRecord:
    changed = TreeRecord.of(tree.properties | dict(properties), tree.id)
    return replace(changed, index=tree.index, index_stale=tree.index_stale)


def commit(
    db: Database,
    tree: TreeRecord,
    wanted: TreeRecord,
    entry: Row,
    deltas: list[Delta],
    blocks: Iterable[Row],
    known_ids: Mapping[str, str],
) -> None:
    """Apply `deltas`, append `blocks` and give the record the `wanted` fields, as one new entry."""
    old, wanted = tree.properties, _with(tree, wanted.properties)
    wanted = replace(wanted, last_change=tree.last_change + 1)
    if tree.index:
        vector_index.check_width(wanted)
    after = {name: value for name, value in wanted.properties.items() if value != old[name]}
    entry = entry | {
        "number": wanted.last_change,
        "rows": len(deltas),
        "last_slot": tree.last_slot,
        "before": pack({name: old[name] for name in (*after, "height")}),
        "after": pack(after),
    }
    large, nodes = _is_large(wanted, entry), {key: fields for key, _, fields in deltas}
    ids, tree = find_ids(db, tree, nodes, known_ids), replace(tree, format=TreeRecord.FORMAT)
    history.delete_unfinished(db, tree)
    with _runner(db, large) as runner:
        owner = history.archive(tree.name, entry["number"]) if entry.get("whole") else tree.name
        try:
            entry = history.write_entry(runner, tree.name, entry, deltas)
            vectors.write_blocks(runner, owner, blocks)
        except BaseException:
            # If this fails too, the next change clears up.
            if large:
                with suppress(ArborvecError):
                    history.delete_unfinished(db.deleting(), tree)
            raise
        if large:
            tree = tree.save(db, State.CHANGING)
        tree = _forward(runner, tree, entry, deltas, ids)
    history.trim(db, tree, after_load=bool(entry.get("whole")))


def _forward(
    db: Runner, tree: TreeRecord, entry: Row, deltas: list[Delta], ids: Mapping[str, str]
) -> TreeRecord:
    later, large = unpack(entry["after"]), tree.state == State.CHANGING
    nodes = {key: fields for key, _, fields in deltas}
    tree = vector_index.marked(tree, _with(tree, later), nodes, large)
    after = _with(tree, later)
    try:
        passed = _write(db, after, entry, nodes, ids)
    except (Forbidden, KeyboardInterrupt):
        # No later command could finish it, or should.
        if large:
            before = {key: fields for key, fields, _ in deltas}
            _write(db, tree, entry, before, find_ids(db, tree, before))
            history.delete_unfinished(db, tree.save(db, State.READY))
        raise
    depths = (side.get("depth") or 0 for _, *sides in deltas for side in sides)
    # Only a change that reaches the deepest level can alter the height.
    if large or max([passed, *depths]) >= tree.height:
        after = replace(after, height=db.read("tree/height", tree=tree.name)[0]["height"])
    if not entry.get("whole"):
        return after.save(db, State.READY)
    assert isinstance(db, Database)
    with db.transaction() as transaction:
        _swap_vectors(transaction, tree, entry)
        stale = records.predictions_of(transaction, tree.name)
        transaction.write("admin/delete", ids=[record.id for record in stale])
        return after.save(transaction, State.READY)


def _write(
    db: Runner, tree: TreeRecord, entry: Row, nodes: Mapping[str, Fields], ids: Mapping[str, str]
) -> int:
    """Write nodes, and give the greatest depth that a moved entity passed."""
    with vector_index.following(db, tree, nodes):
        write_nodes(db, tree, nodes, ids)
        return 0 if entry.get("has_depths") else mend_depths(db, tree, nodes)


def _swap_vectors(db: Runner, tree: TreeRecord, entry: Row) -> None:
    names = tree.name, history.archive(tree.name, entry["number"])
    own, archived = (vectors.block_ids(db, name) for name in names)
    write_rows(
        db, "Switching", "tree/rename", "ids", archived, tree=names[0], size=len(archived) or 1
    )
    write_rows(db, "Switching", "tree/rename", "ids", own, tree=names[1], size=len(own) or 1)


def undo(db: Database, tree: TreeRecord) -> Row:
    """Take back the latest entry, and give it."""
    entry = next(iter(history.entries(db, tree, 1)), None)
    if entry is None or "before" not in entry:
        mend = " Its first load is all that is left; `arborvec drop` removes it." if entry else ""
        raise StateError(f"The tree {tree.name!r} has no change to undo.{mend}")
    _back(db, tree, entry)
    return entry


def redo(db: Database, tree: TreeRecord) -> Row:
    """Apply the entry that was last taken back again, and give it."""
    if (entry := history.undone(db, tree)) is None:
        raise StateError(
            f"The tree {tree.name!r} has no change to redo. That works only right after `undo`."
        )
    _refuse_later_predictions(db, tree, entry)
    deltas, large = list(history.rows_of(db, tree, entry)), _is_large(tree, entry)
    ids = find_ids(db, tree, {key: fields for key, _, fields in deltas})
    with _runner(db, large) as runner:
        _forward(runner, tree.save(db, State.CHANGING) if large else tree, entry, deltas, ids)
    return entry


def _refuse_later_predictions(db: Database, tree: TreeRecord, entry: Row) -> None:
    """A load takes away only the predictions that it noted."""
    noted = {each["run"] for each in unpack(entry["models"])} if "models" in entry else set()
    if entry.get("whole") and any(
        r.run not in noted for r in records.predictions_of(db, tree.name)
    ):
        raise StateError("The tree has gained predictions since that load. Run the load again.")


def finish(db: Database, tree: TreeRecord) -> None:
    """Finish a large change, or its undoing, that was cut off."""
    if tree.state == State.CHANGING:
        (entry,) = history.entries(db, tree, 1, last=tree.last_change + 1)
        deltas = list(history.rows_of(db, tree, entry))
        ids = find_ids(db, tree, {key: fields for key, _, fields in deltas})
        _forward(db, tree, entry, deltas, ids)
    else:
        _back(db, tree, history.entries(db, tree, 1)[0])


def _back(db: Database, tree: TreeRecord, entry: Row) -> None:
    earlier, rows = unpack(entry["before"]), history.rows_of(db, tree, entry)
    if older_formats.is_whole_tree(entry):
        nodes = older_formats.whole_tree(rows, all_keys(db, tree), ABSENT._asdict())
        earlier = dict.fromkeys(tree.properties.keys() - _NOT_RESTORED) | earlier
    else:
        nodes = {key: fields for key, fields, _ in rows}
    lost = _restorable_predictions(db, tree, entry, nodes)
    large = _is_large(tree, entry) or tree.state == State.UNDOING
    tree = vector_index.marked(tree, _with(tree, earlier), nodes, large)
    ids = find_ids(db, tree, nodes)
    if not history.undone(db, tree):
        history.delete_unfinished(db, tree)
    if large:
        tree = tree.save(db, State.UNDOING)
        _write(db, _with(tree, earlier), entry, nodes, ids)
    tree = _with(tree, earlier)
    with db.transaction() as transaction:
        if not large:
            _write(transaction, tree, entry, nodes, ids)
        if entry.get("whole"):
            _swap_vectors(transaction, tree, entry)
        for record in lost:
            record.create(transaction).save(transaction, State.READY)
        # Format 2 noted too little of a change to apply it again.
        if "format" in entry:
            transaction.write("history/mark_undone", tree=tree.name, number=entry["number"])
        tree = tree.save(transaction, State.READY)
    if "format" not in entry:
        history.delete_unfinished(db, tree)


def _restorable_predictions(
    db: Database, tree: TreeRecord, entry: Row, nodes: dict[str, Fields]
) -> list[PredictionRecord]:
    """Leave in `nodes` only the predictions that no later `predict` or `drop` has outdated.

    Gives the records that have to come back with them.
    """
    if "models" not in entry:
        return []
    then = [PredictionRecord.of(each | {"tree": tree.name}) for each in unpack(entry["models"])]
    now = {record.name: record for record in records.predictions_of(db, tree.name)}
    lost = [record for record in then if record.name not in now and entry.get("whole")]
    same = [r for r in then if r.name in now and now[r.name].run == r.run]
    models = [record.name for record in lost + same]
    for key, fields in nodes.items():
        if packed := fields.get(attachments.PREDICTIONS):
            nodes[key] = {**fields, attachments.PREDICTIONS: attachments.of_models(packed, models)}
    return lost

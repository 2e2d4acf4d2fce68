"""Applying an entry of a tree's history, and taking it back.

A small change is one transaction. A large one is first written down whole. The record's state then
says that it is under way, so whoever finds it cut off can finish it.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from arborvec.cypher.database import Database, Row, Runner
from arborvec.cypher.failures import Forbidden
from arborvec.errors import StateError
from arborvec.loader.core.arrays import spans
from arborvec.loader.store import history, vectors
from arborvec.loader.store.batches import BATCH, write_rows
from arborvec.loader.store.node_writer import Fields, check_nodes, write_nodes
from arborvec.loader.store.nodes import ABSENT, read_nodes
from arborvec.loader.store.records import Record, State

# A key, with the fields that changed as they were before and after.
Delta = tuple[str, Fields, Fields]

# What one transaction may hold in a heap of 2 GB, with room to spare.
ROWS_A_TRANSACTION = 20_000
_NUMBERS_A_TRANSACTION = 16_000_000
_NOT_RESTORED = {"arborvec", "name", "state", "revision", "format"}


def _is_large(tree: Record, entry: Row) -> bool:
    numbers = entry["vectors"] * (tree["width"] or 0)
    return bool(
        entry.get("whole") or entry["rows"] > ROWS_A_TRANSACTION or numbers > _NUMBERS_A_TRANSACTION
    )


@contextmanager
def _runner(db: Database, large: bool) -> Iterator[Runner]:
    if large:
        yield db
    else:
        with db.transaction() as transaction:
            yield transaction


def commit(
    db: Database,
    tree: Record,
    entry: Row,
    deltas: list[Delta],
    blocks: Iterable[Row],
    notes: Mapping[str, Any],
) -> Record:
    """Apply `deltas`, append `blocks` and put `notes` on the record, as one new entry."""
    notes = {**notes, "last_change": tree["last_change"] + 1}
    entry = entry | {
        "number": notes["last_change"],
        "rows": len(deltas),
        "parts": history.part_count(len(deltas)),
        "last_slot": tree["last_slot"],
        "before": history.pack({name: tree[name] for name in (*notes, "height")}),
        "after": history.pack(notes),
    }
    large = _is_large(_with(tree, notes), entry)
    check_nodes(db, tree, {key: after for key, _, after in deltas})
    history.delete_unfinished(db, tree)
    with _runner(db, large) as runner:
        history.write_entry(
            runner, tree.name, entry, (deltas[span] for span in spans(len(deltas), BATCH))
        )
        vectors.write_blocks(runner, tree.name, blocks)
        if large:
            tree = tree.update(db, state=State.CHANGING.value)
        tree = _forward(runner, tree, entry, deltas, large)
    history.trim(db, tree)
    return tree


def _with(tree: Record, notes: Mapping[str, Any]) -> Record:
    return replace(tree, properties=tree.properties | dict(notes))


def _forward(db: Runner, tree: Record, entry: Row, deltas: list[Delta], large: bool) -> Record:
    notes = history.unpack(entry["after"])
    try:
        passed = write_nodes(db, _with(tree, notes), {key: after for key, _, after in deltas})
    except Forbidden:
        # No later command could finish it either.
        if large:
            write_nodes(db, tree, {key: before for key, before, _ in deltas})
            history.delete_unfinished(db, tree.update(db, state=State.READY.value))
        raise
    depths = [side.get("depth") or 0 for _, *sides in deltas for side in sides]
    # Only a change that reaches the deepest level can alter the height.
    if large or max([passed, *depths]) >= tree["height"]:
        notes["height"] = db.read("tree/height", tree=tree.name)[0]["height"]
    return tree.update(db, **notes, state=State.READY.value)


def undo(db: Database, tree: Record) -> Row:
    """Take back the latest entry, and give it."""
    entry = next(iter(history.entries(db, tree, 1)), None)
    if entry is None or "before" not in entry:
        mend = " Its first load is all that is left; `arborvec drop` removes it." if entry else ""
        raise StateError(f"The tree {tree.name!r} has no change to undo.{mend}")
    large, wanted = _is_large(tree, entry), _earlier_state(db, tree, entry)
    check_nodes(db, tree, wanted)
    history.delete_unfinished(db, tree)
    if large:
        tree = tree.update(db, state=State.UNDOING.value)
    _back(db, tree, entry, wanted, large)
    return entry


def finish(db: Database, tree: Record) -> None:
    """Finish a large change, or its undoing, that was cut off."""
    if tree["state"] == State.CHANGING:
        (entry,) = history.entries(db, tree, 1, last=tree["last_change"] + 1)
        _forward(db, tree, entry, list(history.rows_of(db, tree, entry)), large=True)
    else:
        (entry,) = history.entries(db, tree, 1)
        _back(db, tree, entry, _earlier_state(db, tree, entry), large=True)


def _earlier_state(db: Database, tree: Record, entry: Row) -> dict[str, Fields]:
    rows = history.rows_of(db, tree, entry)
    if not entry.get("whole"):
        return {key: before for key, before, _ in rows}
    blank = ABSENT._asdict()
    return dict.fromkeys(_all_keys(db, tree), blank) | {key: blank | fields for key, fields in rows}


def _back(
    db: Database, tree: Record, entry: Row, wanted: Mapping[str, Fields], large: bool
) -> None:
    notes = history.unpack(entry["before"])
    if entry.get("whole"):
        notes = dict.fromkeys(tree.properties.keys() - _NOT_RESTORED) | notes
    if large:
        write_nodes(db, _with(tree, notes), wanted)
    with db.transaction() as transaction:
        if not large:
            write_nodes(transaction, _with(tree, notes), wanted)
        if entry.get("whole"):
            names = tree.name, history.archive(tree.name, entry["number"])
            now, earlier = (vectors.block_ids(transaction, name) for name in names)
            write_rows(transaction, "Switching", "tree/rename", "ids", earlier, tree=names[0])
            write_rows(transaction, "Switching", "tree/rename", "ids", now, tree=names[1])
        tree = tree.update(transaction, **notes, state=State.READY.value)
    history.delete_unfinished(db, tree)


def _all_keys(db: Database, tree: Record) -> list[str]:
    others = [row["key"] for row in db.read("nodes/others", tree=tree.name)]
    return [*db.read("nodes/keys", tree=tree.name)[0]["keys"], *others]


def write_load(db: Database, new: Record, old: Record | None, entry: Row) -> None:
    """The entry of a tree that is written whole. It holds all the nodes of the `old` one."""
    entry = entry | {"number": new["last_change"], "vectors": 0, "last_slot": 0}
    if old is None:
        history.write_entry(db, new.name, entry | {"rows": 0, "parts": 0}, ())
        return
    history.delete_unfinished(db, old)
    keys = _all_keys(db, old)

    def parts() -> Iterator[list[Any]]:
        for span in spans(len(keys), BATCH):
            yield [
                (
                    key,
                    {
                        name: value
                        for name, value, blank in zip(node._fields, node, ABSENT, strict=True)
                        if value != blank
                    },
                )
                for key, node in read_nodes(db, old, keys[span]).items()
            ]

    before = {name: value for name, value in old.properties.items() if name not in _NOT_RESTORED}
    entry |= {"whole": True, "rows": len(keys), "parts": history.part_count(len(keys))}
    history.write_entry(db, new.name, entry | {"before": history.pack(before)}, parts())

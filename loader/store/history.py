"""A tree's history: numbered entries, each with what it changed.

The tree's record has the number of the latest. One above that was cut off, or it is marked as
undone, and waits for `redo` until the next change.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from arborvec.cypher.database import Row, Runner
from arborvec.errors import StateError
from arborvec.loader.core.arrays import spans
from arborvec.loader.store import vectors
from arborvec.loader.store.batches import BATCH, write_rows
from arborvec.loader.store.packing import mentions, pack, unpack
from arborvec.loader.store.records import STAGED, TreeRecord

ENTRIES_KEPT = 1000
# An entry of `load` holds all the vectors of the tree that it replaced.
LOADS_KEPT = 3
SHOWN = ("number", "time", "action", "summary", "added", "removed", "moved", "renamed", "changed")
_NO_END = 2**62


def archive(tree: str, number: int) -> str:
    """The name under which an entry keeps the vectors of the tree that it replaced."""
    return f"{tree}{STAGED}{number}"


def write_entry(db: Runner, tree: str, entry: Row, rows: Sequence[Any]) -> Row:
    """Store an entry with its rows, and give it. Its count of parts shows if any is lost."""
    parts = list(spans(len(rows), BATCH))
    entry = entry | {"rows": len(rows), "parts": len(parts), "format": TreeRecord.FORMAT}
    db.write("history/create", tree=tree, properties=entry)
    for span in parts:
        db.write("history/create_part", tree=tree, number=entry["number"], data=pack(rows[span]))
    return entry


def entries(
    db: Runner, tree: TreeRecord, limit: int = ENTRIES_KEPT, last: int | None = None
) -> list[Row]:
    """The entries up to `last`, by default all, the latest first."""
    asked = {"tree": tree.name, "last": last or tree.last_change, "limit": limit}
    return [row["entry"] for row in db.read("history/entries", **asked)]


def rows_of(db: Runner, tree: TreeRecord, entry: Row) -> Iterator[Any]:
    parts = _listed(db, tree.name, entry["number"], entry["number"])["parts"]
    if len(parts) != entry["parts"]:
        raise StateError(
            f"Change {entry['number']} of {tree.name!r} is no longer whole, and cannot be undone."
        )
    for part in parts:
        yield from unpack(db.read("history/parts", ids=[part])[0]["data"])


def rows_about(db: Runner, tree: TreeRecord, key: str) -> dict[int, Any]:
    """The row that each entry has for one key, by the entry's number."""
    parts = _listed(db, tree.name, 0, tree.last_change)["parts"]
    found: dict[int, Any] = {}
    for span in spans(len(parts), 50):
        for part in db.read("history/parts", ids=parts[span]):
            rows = unpack(part["data"]) if mentions(part["data"], key) else ()
            found.update((part["number"], row) for row in rows if row[0] == key)
    return found


def undone(db: Runner, tree: TreeRecord) -> Row | None:
    """The entry that was last taken back, if nothing has been changed since."""
    found = entries(db, tree, 1, last=tree.last_change + 1)
    return (
        found[0]
        if found and found[0].get("undone") and found[0]["number"] > tree.last_change
        else None
    )


def _listed(db: Runner, tree: str, first: int, last: int) -> Row:
    return db.read("history/ids", tree=tree, first=first, last=last)[0]


def node_ids(db: Runner, tree: str, last: int = _NO_END) -> list[str]:
    found = _listed(db, tree, 0, last)
    return [*found["parts"], *(entry["id"] for entry in found["entries"])]


def loads(db: Runner, tree: str, last: int = _NO_END) -> list[int]:
    """The numbers of the entries that have an `archive`."""
    return [entry["number"] for entry in _listed(db, tree, 0, last)["entries"] if entry["whole"]]


def delete(db: Runner, tree: str, first: int = 0, last: int = _NO_END) -> list[Row]:
    """Delete the entries from `first` to `last`, and give them."""
    found = _listed(db, tree, first, last)
    write_rows(db, "Deleting", "admin/delete", "ids", found["parts"], size=50)
    for entry in found["entries"]:
        if entry["whole"]:
            vectors.delete_blocks(db, archive(tree, entry["number"]))
    write_rows(db, "Deleting", "admin/delete", "ids", [each["id"] for each in found["entries"]])
    deleted: list[Row] = found["entries"]
    return deleted


def delete_unfinished(db: Runner, tree: TreeRecord) -> None:
    """Delete what lies beyond the record's latest entry."""
    delete(db, tree.name, first=tree.last_change + 1)
    vectors.delete_blocks(db, tree.name, after=tree.last_slot)


def trim(db: Runner, tree: TreeRecord, *, after_load: bool = False) -> None:
    """Forget the entries beyond the stated limits."""
    last = tree.last_change - ENTRIES_KEPT
    if after_load:
        last = max([last, *sorted(loads(db, tree.name))[:-LOADS_KEPT]])
    if last > 0 and any(
        (entry["vectors"] or 0) > BATCH for entry in delete(db, tree.name, last=last)
    ):
        kept = entries(db, tree)
        if not any(entry.get("whole") for entry in kept):
            vectors.delete_overridden(db, tree, kept[-1]["last_slot"])


def clear(db: Runner, tree: TreeRecord) -> int:
    """Forget every entry, and the vectors that only they needed. Gives their number."""
    delete_unfinished(db, tree)
    count = len(delete(db, tree.name))
    vectors.delete_overridden(db, tree, tree.last_slot)
    return count

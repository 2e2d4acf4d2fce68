"""Newcomers: filing them, and those that wait for review."""

from dataclasses import replace
from typing import Unpack

from arborvec.api.connection import opened
from arborvec.api.idle_options import refuse_idle
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.loader.core.devices import takes_device
from arborvec.loader.core.options import ColumnChoice, ColumnOptions
from arborvec.loader.core.recipe import Nodes, Reading
from arborvec.loader.curation import additions, edits, newcomers
from arborvec.loader.curation.join import commit
from arborvec.loader.placement import kinds
from arborvec.loader.placement.placer import CATEGORY, ITEM, Placer
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.vectors import Counts, Source
from arborvec.loader.store import access
from arborvec.loader.store.draft import editing
from arborvec.loader.store.nodes import Node, decision_of
from arborvec.output import counted, some
from arborvec.rows import Rows


@takes_device
def add(
    source: Source | Nodes,
    tree: str | None = None,
    *,
    confidence: float | None = None,
    kind: str | None = None,
    names: Names | None = None,
    counts: Counts | None = None,
    placer: Placer | None = None,
    device: str | None = None,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> dict[str, int]:
    """Place new entities in a stored tree, and move no old one. Keys that it has are skipped.

        arborvec.add(["Okra", "Kale chips"], "shop", confidence=0.7)

    Arguments:
        source: Terms, or vectors like those of the tree, in any form that `load` takes.
            A `parent` column is obeyed.
        confidence: File only those whose best parent scores this much. The rest wait for review.
        kind: "item" or "category", for the rows that no `kind` column gives one. By default it
            is told from the list and the tree.
        names: For an array or .npy, one name a row, or a file of them.
        counts: Counts by name, for a tree whose power came from counts.
        placer: What was learnt from the tree, for a caller that keeps it in memory.
        device: "cpu" or "cuda". By default, a GPU if one works.
        name_column, key_column, vector_column, count_column, definition_column:
            Which column of a table is which, where its header leaves a doubt.
    """
    _check_confidence(confidence)
    kinds.check_kind(kind)
    reading = Reading(names, counts, columns=ColumnChoice.checked(columns))
    refuse_idle({"names": names, **columns}, nodes=isinstance(source, Nodes))
    with opened(db) as db:
        # Reading may mean encoding, which other writers need not wait for.
        seen = access.tree_record(db, tree)
        found = newcomers.read_for(db, seen, source, reading)
        with editing(db, seen.name, f"adding to the tree {seen.name!r}") as draft:
            now = draft.record
            if now.write_id != seen.write_id or (
                seen.width and now.encoder_saved != seen.encoder_saved
            ):
                found = newcomers.read_for(draft.db, now, source, reading)
            if isinstance(source, Nodes) and not now.source_label:
                draft.record = replace(
                    now, source_label=source.label, source_identifier=source.identifier
                )
            found = kinds.as_kind(found, kind)
            new, waiting = additions.add_by_hand(draft, found, confidence, placer)
            if new:
                commit(draft, "add", some(new.names))
    result = {"added": len(new) - waiting, "skipped": len(found) - len(new)}
    return result if confidence is None else result | {"waiting": waiting}


def _check_confidence(confidence: float | None) -> None:
    if confidence is not None and not 0 <= confidence <= 1:
        raise InputError(f"confidence is {confidence}, and must be from 0 to 1.")


def waiting(tree: str | None = None, *, db: Database | None = None) -> Rows:
    """The newcomers of `tree` that wait for review, the surest first, with their `suggestions`.

    Each has its `kind` too. `move`, `reject`, `merge` and `remove` settle one.

        for row in arborvec.waiting("shop"):
            print(row["name"], row["suggestions"][0]["parent"])
    """
    with opened(db) as db, access.reading(db, tree) as record:
        rows = db.read("tree/waiting", tree=record.name)
    for row in rows:
        is_category = decision_of(Node(decision=row.pop("decision"))).is_category
        row["kind"] = CATEGORY if is_category else ITEM
    return Rows(rows)


def accept(
    confidence: float,
    tree: str | None = None,
    *,
    keys: list[str] | None = None,
    db: Database | None = None,
) -> dict[str, int]:
    """File every waiting newcomer whose best parent scores `confidence` or more, as one change.

    With `keys`, only those newcomers are considered.

        arborvec.accept(0.5, "shop")
    """
    _check_confidence(confidence)
    with opened(db) as db, editing(db, tree, "accepting suggestions") as draft:
        rows = draft.db.read("tree/waiting", tree=draft.record.name)
        asked = None if keys is None else set(keys)
        sure = {
            row["key"]: best["parent_key"]
            for row in rows
            for best in row["suggestions"][:1]
            if (best["score"] or 0) >= confidence and (asked is None or row["key"] in asked)
        }
        draft.load([*sure, *sure.values()])
        for key, parent in sure.items():
            edits.pin(draft, key, parent)
        commit(draft, "accept", f"{counted(len(sure), 'newcomer')} scoring {confidence:g} or more")
    return {"added": len(sure), "waiting": len(rows) - len(sure)}

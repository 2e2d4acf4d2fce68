"""A tree over time: updating it, comparing it, and taking changes back."""

import dataclasses
import os
from pathlib import Path
from typing import Any, Unpack

from arborvec.api.connection import opened
from arborvec.api.exchange import read
from arborvec.api.idle_options import COUNTED_POWERS, refuse_idle
from arborvec.cypher.database import Database
from arborvec.errors import InputError, StateError
from arborvec.loader.core import differences
from arborvec.loader.core.devices import takes_device
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import Reference
from arborvec.loader.core.options import ColumnChoice, ColumnOptions
from arborvec.loader.core.recipe import Nodes, Reading
from arborvec.loader.curation import recipes
from arborvec.loader.curation.join import commit, join
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.loader.readers.vectors import Counts, Source
from arborvec.loader.store import access, journal, vectors
from arborvec.loader.store import changes as draft_changes
from arborvec.loader.store import commit as store
from arborvec.loader.store import history as entries
from arborvec.loader.store.draft import editing, previewing
from arborvec.loader.store.entity_history import entries_of
from arborvec.loader.store.lookup import find_past_key
from arborvec.rows import Rows
from arborvec.settings import PathLike

_OF_ONE_ENTITY = ("number", "time", "action", "summary", "changes")


@takes_device
def update(
    source: Source | Nodes | None = None,
    tree: str | None = None,
    *,
    rebuild: bool = False,
    dry_run: bool = False,
    replace: bool = False,
    names: Names | None = None,
    counts: Counts | None = None,
    encoder: PathLike | None = None,
    device: str | None = None,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> dict[str, Any]:
    """Bring a stored tree in line with its source, and keep every decision.

    Gives the counts of what was added, removed, moved, renamed and otherwise changed, and those
    `changes` as rows.

        arborvec.update("products-may.parquet", "shop", dry_run=True)["changes"]

    Arguments:
        source: A new source, which is then remembered. By default, the remembered one.
        rebuild: Also compute all the undecided edges afresh, with the remembered options.
        dry_run: Write nothing.
        replace: Go on although the source has lost most of its rows.
        encoder: The folder that the tree's encoder has moved to. Its files must be the same.
        device: "cpu" or "cuda". By default, a GPU if one works.
        names, counts, input_format, encoding, sheet, name_column and the other columns:
            As for `load`, in the place of the remembered ones.
    """
    given = Reading(names, counts, columns=ColumnChoice.checked(columns))
    with (
        opened(db) as db,
        previewing(db, tree) if dry_run else editing(db, tree, "updating a tree") as draft,
    ):
        recipe = recipes.revised(draft, source, given)
        own = vectors.encoder_of(draft.record)
        refuse_idle(
            {"names": names, "counts": counts, "encoder": encoder, **columns},
            nodes=isinstance(recipe.source, Nodes),
            taxonomy=recipe.is_taxonomy,
            tree_without_counts=draft.record.power not in COUNTED_POWERS,
            tree_without_encoder=own is None,
        )
        refuse_idle({"names": names, **columns}, no_source=recipe.source is None)
        if own and encoder:
            moved = own.moved_to(encoder)
            draft.record = dataclasses.replace(
                draft.record, encoder=moved.name, encoder_saved=moved.saved()
            )
        # A tree with no source to follow can still be told where its encoder is.
        if not encoder or rebuild or recipe.source is not None or draft.record.graph:
            recipes.follow(draft, recipe, rebuild=rebuild, replace_most=replace or dry_run)
        join(draft)
        changes = Rows(draft_changes.listed(draft))
        summary = recipe.describe() or "data in memory"
        totals = (
            store.check(draft)
            if dry_run
            else commit(draft, "rebuild" if rebuild else "update", summary)
        )
    return {"tree": draft.record.name, **totals, "changes": changes}


def diff(
    first: Any,
    second: Any,
    *,
    lang: str | None = None,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> Rows:
    """What changes from the `first` tree to the `second`, by key. A moved subtree is one change.

    Each is a stored tree's name, a taxonomy's file, a DataFrame or a `Hierarchy`; `lang` picks
    among a file's labels. A row has the `change` (added, removed, moved or renamed), the `key`,
    and what was `before` and comes `after`: the name for a rename, and otherwise the parent's key.
    `encoding`, `sheet`, `path_column` and their like are as for `import_tree`. Of two files, each
    takes those that fit it.

        arborvec.diff("last-month.csv", "shop")
    """
    sides, choice = (first, second), ColumnChoice.checked(columns)
    refuse_idle({"lang": lang, **columns}, stored_trees=all(map(_is_name, sides)))
    choice = choice if any(map(_is_name, sides)) else choice.among_files()
    return Rows(differences.between(*(_side(side, choice, lang or "eng", db) for side in sides)))


def _is_name(side: Any) -> bool:
    return isinstance(side, str) and not os.path.isfile(side)  # noqa: PTH113 (any text may be one)


def _side(side: Any, choice: ColumnChoice, lang: str, db: Database | None) -> Hierarchy:
    if not _is_name(side):
        return read_taxonomy(side, columns=choice, lang=lang).tree
    try:
        return read(side, db=db)
    except StateError as error:
        if Path(side).suffix:
            raise InputError(f"There is no file {side}, and no tree of that name.") from error
        raise


def history(
    tree: str | None = None,
    *,
    entity: Reference | None = None,
    limit: int | None = None,
    clear: bool = False,
    db: Database | None = None,
) -> Rows:
    """The changes to `tree`, the latest first, at most `limit` of them.

    With `entity`, only those that changed it, each with its `changes`: a `field`, and what that
    was `before` and `after`. With `clear`, they are listed one last time and then
    forgotten, and cannot be undone.

        arborvec.history("shop", limit=5)
    """
    if limit is not None and limit < 1:
        raise InputError(f"limit is {limit}, and must be at least 1.")
    if entity is not None and clear:
        raise InputError("--clear forgets the history of the whole tree. Name no entity.")
    with opened(db) as db:
        if entity is not None:
            with previewing(db, tree) as draft:
                found = entries_of(draft, find_past_key(db, draft.record, entity))
            return Rows({name: each[name] for name in _OF_ONE_ENTITY} for each in found[:limit])
        with access.reading(db, tree) as record:
            found = entries.entries(db, record, limit or entries.ENTRIES_KEPT)
        if clear:
            with editing(db.deleting(), record.name, "clearing a history") as draft:
                entries.clear(draft.db, draft.record)
    return Rows(map(_shown, found))


def undo(
    tree: str | None = None, *, expect: int | None = None, db: Database | None = None
) -> dict[str, Any]:
    """Take back the latest change to `tree`, and give its entry. It can be repeated.

    With `expect`, nothing is done unless the latest entry has that number.

        arborvec.undo("shop")
    """
    with opened(db) as db, editing(db, tree, "undoing a change") as draft:
        _check_latest(draft.record.last_change, expect)
        return _shown(journal.undo(draft.db, draft.record))


def redo(
    tree: str | None = None, *, expect: int | None = None, db: Database | None = None
) -> dict[str, Any]:
    """Apply again the change that `undo` last took back, and give its entry. It can be repeated.

    Any other change to `tree` ends that. `expect` is as for `undo`.

        arborvec.redo("shop")
    """
    with opened(db) as db, editing(db, tree, "redoing a change") as draft:
        _check_latest(draft.record.last_change, expect)
        return _shown(journal.redo(draft.db, draft.record))


def _check_latest(number: int, expected: int | None) -> None:
    if expected not in (None, number):
        raise StateError(
            "The tree was changed elsewhere meanwhile, so nothing was undone or redone. Look at "
            "its history again."
        )


def _shown(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: entry[name] for name in entries.SHOWN}

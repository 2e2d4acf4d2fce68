"""Saving a tree whole, and bringing it back on any server."""

import re
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from arborvec import settings
from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError, StateError
from arborvec.loader.store import access, records, switch
from arborvec.loader.store import backup as backups
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.records import TreeRecord
from arborvec.output import log, replacing
from arborvec.settings import PathLike


def backup(tree: str | None, out: PathLike, *, db: Database | None = None) -> Path:
    """Save `tree` to the file `out`, with its decisions, history, vectors and predictions.

    arborvec.backup("shop", "shop.arborvec")
    """
    with opened(db) as db, replacing(out) as scratch, access.reading(db, tree) as record:
        backups.write_backup(db, record, scratch)
    return Path(out)


def restore(
    path: PathLike, tree: str | None = None, *, replace: bool = False, db: Database | None = None
) -> dict[str, Any]:
    """Store the backup at `path` whole or not at all, under its own name or as `tree`.

    `replace` lets it take the place of a stored tree, which is saved first as `drop` does.

        arborvec.restore("shop.arborvec", "shop-copy")
    """
    with closing(backups.Backup(path)) as file:
        name, saved = tree or file.tree.name, None
        records.check_name("tree", name)
        with opened(db) as db, access.writing(db, f"restoring the tree {name!r}") as db:
            if (old := records.find(db, TreeRecord, name)) and not old.ready:
                switch.remove(db, old)
            elif old and not replace:
                raise StateError(
                    f"There is a tree {name!r} already. Choose another --tree, or add --replace."
                )
            elif old:
                saved = save_if_decided(db, old)
            backups.restore(db, file, name)
        return {"tree": name, "entities": file.tree.entities, "backup": saved and str(saved)}


def save_if_decided(db: Database, tree: TreeRecord) -> Path | None:
    """Save a tree that is about to go, if a person has decided anything in it. Gives the file."""
    if not tree.ready:
        return None
    if not (tree.added or tree.waiting or tree.apart or Draft(db, tree).decisions().by_key):
        return None
    name = re.sub(r"[^\w-]+", "-", tree.name)[:40]
    path = settings.home() / "backups" / f"{name}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.arborvec"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            backups.write_backup(db, tree, scratch)
    except (OSError, InputError) as error:
        raise InputError(
            f"The tree has decisions, and could not be saved first ({error}). Free some space, or "
            "use `drop --no-backup`."
        ) from error
    log.info("Saved the tree %r, with its decisions, as %s.", tree.name, path)
    return path

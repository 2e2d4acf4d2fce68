"""Decisions on newcomers that wait, as the review page takes them."""

from collections.abc import Mapping

from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import StateError
from arborvec.loader.core.terms import described
from arborvec.loader.curation import edits, rejections
from arborvec.loader.curation.join import commit, join
from arborvec.loader.placement.placer import Placer
from arborvec.loader.readers.files import check_text
from arborvec.loader.store import vectors
from arborvec.loader.store.draft import editing
from arborvec.output import some


def file_under(
    parents: Mapping[str, str], tree: str | None = None, *, db: Database | None = None
) -> dict[str, int]:
    """File each newcomer under its parent, both by key, as one change.

    One that no longer waits, or whose parent is gone or rejected, is `left` as it is.
    """
    with opened(db) as db, editing(db, tree, "accepting suggestions") as draft:
        draft.load([*parents, *parents.values()])
        filed = [
            key
            for key, parent in parents.items()
            if draft[key].label == "Newcomer"
            and draft.has(parent)
            and parent not in draft[key].targets("REJECTED_PARENT")
        ]
        for key in filed:
            edits.pin(draft, key, parents[key])
        commit(draft, "accept", some([draft[key].name or key for key in filed]))
    return {"added": len(filed), "left": len(parents) - len(filed)}


def correct(
    key: str,
    name: str,
    definition: str,
    tree: str | None = None,
    *,
    placer: Placer | None = None,
    db: Database | None = None,
) -> dict[str, str]:
    """Give a waiting newcomer another name and definition, and suggestions that fit them."""
    check_text("The command", [key, definition])
    with opened(db) as db, editing(db, tree, "correcting a newcomer") as draft:
        if (before := draft[key]).label != "Newcomer":
            raise StateError(f"{before.name or key!r} no longer waits, so nothing was done.")
        if name != before.name:
            edits.rename(draft, key, name)
        if definition != (before.definition or ""):
            draft.decide(key, draft.decision(key).but(definition=definition))
        join(draft)
        if encoder := vectors.encoder_of(draft.record):
            (vector,) = encoder.encode([described(name, definition)])
            draft.set(key, vector=vector.astype("<f4").tobytes())
        rejections.suggest_again(draft, [key], placer)
        renamed = f" to {name!r}" * (name != before.name)
        commit(draft, "correct", f"{before.name!r}{renamed}")
    return {"key": key, "name": name}

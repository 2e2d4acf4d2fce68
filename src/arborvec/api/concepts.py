"""One entity whole: all that its source and people have said of it."""

from collections.abc import Iterable
from typing import Any

from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.loader.core.keys import Reference
from arborvec.loader.curation.edits import concept_of
from arborvec.loader.store.draft import Draft, previewing
from arborvec.loader.store.lookup import find_key


def concept(
    entity: Reference, tree: str | None = None, *, db: Database | None = None
) -> dict[str, Any]:
    """All that is stored of `entity`: its texts in every language, its parents and its links.

    `labels` and `other_labels` are by language tag. `parents` has the first parent first.

        arborvec.concept("Tomato", "shop")["labels"]
    """
    with opened(db) as db, previewing(db, tree) as draft:
        if not (key := find_key(db, draft.record, entity)):
            raise InputError("The root is no concept. Name an entity.")
        node, found = draft[key], concept_of(draft, key)
        is_category = node.label == "Category" or draft.decision(key).is_category
        return {
            "key": key,
            "name": node.name,
            "kind": "category" if is_category else "item",
            "iri": found.iri,
            "definition": node.definition,
            "aliases": list(node.aliases),
            "pinned": bool(node.edge and node.edge.pinned),
            "parents": _named(draft, node.above, key),
            "rejected": _named(draft, node.targets("REJECTED_PARENT"), key),
            "labels": found.labels,
            "other_labels": found.other_labels,
            "notes": found.notes,
            "notations": found.notations,
            "related": _named(draft, found.related, key),
            "matches": found.matches,
            "columns": found.columns,
        }


def _named(draft: Draft, keys: Iterable[str], own: str) -> list[dict[str, str | None]]:
    """The entities that stand for `keys` now, other than the root and `own`."""
    draft.load(keys := list(keys))
    now = dict.fromkeys(key if draft.has(key) else draft.survivor(key) for key in keys)
    return [{"key": k, "name": draft[k].name} for k in now if k and k != own and draft.has(k)]

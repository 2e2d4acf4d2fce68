"""The pairs of nodes that a person found not to be duplicates. The tree's record keeps them."""

import json

from arborvec.errors import InputError
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.records import Record


def kept_apart(tree: Record) -> set[frozenset[str]]:
    return {frozenset(pair) for pair in json.loads(tree["kept_apart"] or "[]")}


def keep_apart(draft: Draft, key: str, other: str) -> None:
    if key == other or not key or not other:
        raise InputError("Name two different entities, and not the root.")
    pairs = kept_apart(draft.tree) | {frozenset((key, other))}
    draft.note(kept_apart=json.dumps(sorted(map(sorted, pairs))))

"""Where a tree's source last listed each node.

A file with no ids has only those places to tell its rows by. They are noted wherever a decision
has made the tree differ from them, so that a row keeps its key whatever was decided of it.
"""

import json
from collections import defaultdict
from collections.abc import Mapping

from arborvec.loader.core.hierarchy import Place
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.recipe import Recipe
from arborvec.loader.readers.outline import UNKNOWN_PARENT
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Node


def note(draft: Draft, before: Mapping[str, Node], listed: Mapping[str, Place]) -> None:
    """Note the places of the nodes that were just joined. `listed` has the source's latest."""
    if draft.all_vectors is not None:
        return
    is_taxonomy = Recipe.restore(draft.record.recipe).is_taxonomy
    noted: dict[str, dict[str, Place]] = defaultdict(dict)
    for key, old in before.items():
        said, into = draft.decision(key), None if draft[key].exists else draft.survivor(key)
        is_merged = into is not None and key in draft.decision(into).merged
        if is_taxonomy or old.listed_as or is_merged or said.name or said.removed or said.cells:
            shown = {key: (old.parent or "", old.name or "")} if old.in_tree else {}
            places = noted[into or key]
            places |= shown | old.listed | places | ({key: listed[key]} if key in listed else {})
    for key, places in noted.items():
        if (node := draft[key]).label:
            places = {
                k: p for k, p in (node.listed | places).items() if k in (key, *node.merged_keys)
            }
            if places.get(key) == (node.parent, node.name):
                del places[key]
            text = json.dumps(places, ensure_ascii=False, sort_keys=True) if places else None
            if text != node.listed_as:
                draft.nodes[key] = node._replace(listed_as=text)


def places(draft: Draft) -> dict[str, Place]:
    """The place in the source of every key that the tree has, or has decided anything of."""
    found = draft.stored_tree().places()
    for key in draft.decided_keys():
        node = draft[key]
        # Format 2 noted none, and a key that was made for a row ends in the row's name.
        for each in (*[key] * (node.label == "Removed" or node.named), *node.merged_keys):
            parent = node.parent if each == key and node.edge else None
            found[each] = (
                UNKNOWN_PARENT if parent is None else parent,
                each.rpartition(PATH_MARK)[2],
            )
        if node.label == "Newcomer" and not node.named:
            found[key] = UNKNOWN_PARENT, node.name or key
        found |= node.listed
    return found

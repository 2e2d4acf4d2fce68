"""What a stored thesaurus has outside its tree: the rest of its file, and its retired concepts.

The rest of the file lies on one `Removed` node, so the history and backups take it as any other.
"""

from arborvec.loader.core.concepts import Retired, without_meaning
from arborvec.loader.core.details import closed, opened
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import ABSENT, Node

KEY = "arborvec:vocabulary"


def node_for(vocabulary: str) -> Node:
    return Node("Removed", made_by="arborvec", details=vocabulary) if opened(vocabulary) else ABSENT


def propose(draft: Draft, vocabulary: str) -> None:
    if not draft[KEY].exists:
        draft.nodes[KEY] = node_for(vocabulary)


def stored(draft: Draft) -> str | None:
    return None if draft[KEY].exists else draft[KEY].details


def retired(draft: Draft) -> list[Retired]:
    """The entities that were removed or merged, and the concepts that left their source."""
    found: dict[str, Retired] = {}
    for key in draft.decided_keys():
        node, said = draft[key], draft.decision(key)
        # A newcomer that was never filed has no listed place, and was in no export.
        listed, inherited = node.listed, dict(said.inherited)
        if node.label == "Removed" and (
            "iri" in opened(node.details) or (said.removed and (key in listed or "://" in key))
        ):
            found[key] = Retired(key, node.name or key, node.details)
        for each in said.merged:
            if (each in listed or each in inherited or "://" in each) and not draft.has(each):
                details = closed(without_meaning(opened(inherited.get(each))))
                name = listed[each][1] if each in listed else each
                found[each] = Retired(each, name, details, key if node.in_tree else None)
    return sorted(found.values(), key=lambda each: each.key)

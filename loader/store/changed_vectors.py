"""The vectors of a few entities, as `with_vectors` would give them with all the rest."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from arborvec.cypher.database import Runner
from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.terms import described
from arborvec.loader.store import vectors
from arborvec.loader.store.nodes import Node
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.text.encoder import SentenceEncoder, default_encoder


def text_encoder(tree: TreeRecord) -> SentenceEncoder | None:
    """What embeds the tree's texts. None if it is a tree of the user's own vectors."""
    return vectors.encoder_of(tree) if tree.width else default_encoder(tree.lang)


def own_vectors(db: Runner, tree: TreeRecord, nodes: Mapping[str, Node]) -> dict[str, Floats]:
    """Each entity's stored vector, or else that of its text. One that has neither is left out."""
    stored = {key: node.slot for key, node in nodes.items() if node.slot}
    found = dict(zip(stored, vectors.read_slots(db, tree, list(stored.values())), strict=True))
    texts = {k: described(n.name or "", n.definition) for k, n in nodes.items() if not n.slot}
    if texts and (encoder := text_encoder(tree)):
        found.update(zip(texts, encoder.encode(list(texts.values())), strict=True))
    return found


def mean_vectors(
    db: Runner,
    tree: TreeRecord,
    around: Iterable[str],
    read: Callable[[list[str]], Mapping[str, Floats]],
) -> dict[str, Floats]:
    """The children's mean, for the categories at and above `around` in a tree with no encoder.

    `read` gives the vectors of other entities. A category with nothing under it gets NaN.
    """
    if text_encoder(tree) or not tree.unembedded:
        return {}
    found = db.read("search/averaged", tree=tree.name, keys=list(around))
    averaged = {row["key"]: row["children"] for row in found}
    known = dict(read([key for keys in averaged.values() for key in keys if key not in averaged]))
    for key, children in averaged.items():
        below = [known[each] for each in children if each in known and not np.isnan(known[each][0])]
        known[key] = np.mean(below, axis=0) if below else np.full(tree.width, np.nan, np.float32)
    return {key: known[key] for key in averaged}

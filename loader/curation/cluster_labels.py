"""Noting each entity's cluster."""

from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Node
from arborvec.loader.store.tree_reader import read_stored
from arborvec.output import log
from arborvec.rows import Rows


def cut(draft: Draft, percentile: float | None, length: float | None) -> Rows:
    """The clusters, the largest first, each with a few of its members."""
    stored = read_stored(draft.db, draft.tree)
    tree = stored.tree
    tops, length = tree.cluster_tops(percentile, length)
    log.info("Cutting the edges longer than %.4f.", length)
    earlier = zip(tree.clusters or [None] * len(tree), stored.cluster_keys, strict=True)
    for key, top, (name, top_key) in zip(tree.keys, tops.tolist(), earlier, strict=True):
        if (name, top_key) != (tree.names[top], tree.keys[top]):
            # Nothing else of the node changes, so nothing else of it need be read.
            draft.assume(key, Node("Entity", cluster=name, cluster_key=top_key))
            draft.set(key, cluster=tree.names[top], cluster_key=tree.keys[top])
    found = tree.cut(length=length)
    for row in found:
        members = zip(row.pop("member_keys"), row["members"][:7], strict=False)
        row["members"] = [name for key, name in members if key != row["key"]][:6]
    return found

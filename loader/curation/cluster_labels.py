"""Noting each entity's cluster."""

from arborvec.loader.store.draft import Draft
from arborvec.output import log
from arborvec.rows import Rows


def cut(draft: Draft, percentile: float | None, length: float | None) -> Rows:
    """The clusters, the largest first, each with a few of its members."""
    tree = draft.stored_tree()
    tops, length = tree.cluster_tops(percentile, length)
    log.info("Cutting the edges longer than %.4f.", length)
    blank: list[str | None] = [None] * len(tree)
    earlier = zip(tree.clusters or blank, tree.cluster_keys or blank, strict=True)
    for key, top, old in zip(tree.keys, tops.tolist(), earlier, strict=True):
        if old != (new := (tree.names[top], tree.keys[top])):
            draft.clusters[key] = old, new
    found = tree.cut(length=length)
    for row in found:
        members = zip(row.pop("member_keys"), row["members"][:7], strict=False)
        row["members"] = [name for key, name in members if key != row["key"]][:6]
    return found

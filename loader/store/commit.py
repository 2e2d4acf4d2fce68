"""Writing a draft as one entry of its tree's history."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from arborvec.cypher.database import Row
from arborvec.loader.build.tree_vectors import lengths
from arborvec.loader.core.arrays import nullable, spans
from arborvec.loader.core.invariants import top_down
from arborvec.loader.core.terms import described
from arborvec.loader.store import attachments, changes, checks, journal, records, vectors
from arborvec.loader.store.batches import BATCH
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.journal import Delta
from arborvec.loader.store.node_writer import Fields
from arborvec.loader.store.nodes import COUNTS, Node, with_decision
from arborvec.loader.store.packing import pack

# From here on, depths are quicker to work out here than in Cypher.
_MANY_MOVES = 1000
# A change of only these is no change to the tree, and gets no entry.
_UNJOURNALLED = {"source_state", "lowest_power"}


def check(draft: Draft) -> dict[str, int]:
    """Refuse a draft that cannot be committed, and else count its changes."""
    counts = changes.counts(draft)
    checks.check(draft, draft.stored_record.entities + counts["added"] - counts["removed"])
    return counts


def write(draft: Draft, action: str, summary: str) -> dict[str, int]:
    """Write a joined draft whole, or nothing if nothing differs. Gives its counts."""
    counts, tree = check(draft), draft.stored_record
    entry: Row = {"action": action, "summary": summary[:300], **counts}
    _drop_outdated_vectors(draft)
    entry |= {"vectors": len(draft.new_vectors), "has_depths": _set_depths(draft) or None}
    _measure(draft)
    blocks = _blocks(draft)
    for key, node in draft.nodes.items():
        draft.nodes[key] = with_decision(node, draft.decision(key))
    deltas = _deltas(draft)
    _count(draft)
    entry |= _attach(draft, deltas) | {"whole": draft.all_vectors is not None or None}
    old = tree.properties
    noted = {name for name, value in draft.record.properties.items() if value != old[name]}
    if noted - _UNJOURNALLED or any(_is_a_change(after) for _, _, after in deltas.values()):
        journal.commit(
            draft.db, tree, draft.record, entry, list(deltas.values()), blocks, draft.ids
        )
    elif noted:
        draft.record.save(draft.db)
    return counts


def _is_a_change(fields: Fields) -> bool:
    """Where the source lists a node can wait to be noted with the next change."""
    return "listed_as" not in fields or bool(fields.keys() - {"listed_as", "label"})


def _drop_outdated_vectors(draft: Draft) -> None:
    """An encoder's vector follows the text. The new one is made when it is first needed."""
    for key in [key for key in draft.new_vectors if not draft[key].in_tree]:
        del draft.new_vectors[key]
    if draft.record.encoder and draft.all_vectors is None:
        for key, after in draft.nodes.items():
            before = draft.stored(key)
            texts = {described(node.name or "", node.definition) for node in (before, after)}
            if len(texts) > 1 and key not in draft.new_vectors:
                draft.nodes[key] = after._replace(slot=0)


def _set_depths(draft: Draft) -> bool:
    """Give new entities a depth. Says whether all depths are right, with no mending in Cypher."""
    moved = [
        k for k, node in draft.nodes.items() if node.edge and node.parent != draft.stored(k).parent
    ]
    is_large = len(moved) > _MANY_MOVES or draft.all_vectors is not None
    if is_large and (stored := draft.stored_depths()) is not None:
        depths = {"": 0}
        keys = (key for key in chain(stored, moved) if draft.has(key))
        for key in top_down(keys, lambda key: draft.above(key)[:1]):
            depths[key] = depths[draft.above(key)[0]] + 1
        del depths[""]
        draft.load(key for key, depth in depths.items() if depth != stored.get(key))
        for key, depth in depths.items():
            if (key in draft.nodes or depth != stored.get(key)) and draft[key].depth != depth:
                draft.nodes[key] = draft[key]._replace(depth=depth)
        return True
    new = {key: draft[key].above[:1] for key in moved if not draft.stored(key).in_tree}
    draft.load(above[0] for above in new.values())
    for key in top_down(new, lambda key: new.get(key, ())):
        if key in new:
            draft.nodes[key] = draft[key]._replace(depth=(draft[new[key][0]].depth or 0) + 1)
    return False


def _measure(draft: Draft) -> None:
    """Give a length to each edge that has none."""
    todo = [(k, e) for k, node in draft.nodes.items() if (e := node.edge) and e.distance is None]
    for span in spans(len(todo) if draft.record.width else 0, BATCH):
        keys, parents = [key for key, _ in todo[span]], [edge.parent for _, edge in todo[span]]
        ends = draft.vectors_of(keys + [up or key for key, up in zip(keys, parents, strict=True)])
        geometry, to_root = vectors.geometry_of(draft.record), [not up for up in parents]
        found = lengths(geometry, ends[: len(keys)], ends[len(keys) :], to_root)
        found[np.isnan(ends[:, 0]).reshape(2, -1).any(axis=0)] = np.nan
        for (key, edge), length in zip(todo[span], nullable(found), strict=True):
            draft.nodes[key] = draft[key]._replace(edge=edge._replace(distance=length))


def _blocks(draft: Draft) -> Iterator[Row]:
    """The blocks that bring the stored vectors and powers in line with the nodes."""
    if (terms := draft.all_vectors) is not None:
        assert terms.counts is not None
        draft.record = replace(draft.record, last_slot=len(terms))
        return vectors.blocks(terms.keys, terms.counts, 1, terms.vectors)
    keys, first = list(draft.new_vectors), draft.stored_record.last_slot + 1
    for slot, key in enumerate(keys, first):
        draft.nodes[key] = draft[key]._replace(slot=slot)
    patches = {
        key: node.power if node.slot else np.nan
        for key, node in draft.nodes.items()
        if (before := draft.stored(key)).slot
        and key not in draft.new_vectors
        and (not node.slot or node.power != before.power)
    }
    draft.record = replace(draft.record, last_slot=first - 1 + len(keys) + len(patches))
    matrix = np.stack(list(draft.new_vectors.values())) if keys else None
    return chain(
        vectors.blocks(keys, np.array([draft[key].power for key in keys], float), first, matrix),
        vectors.blocks(list(patches), np.array(list(patches.values()), float), first + len(keys)),
    )


def _deltas(draft: Draft) -> dict[str, Delta]:
    deltas = {
        key: _delta(key, before, after)
        for key, after in draft.nodes.items()
        if (before := draft.stored(key)) != after
    }
    fields = "cluster", "cluster_key"
    for key, (old, new) in draft.clusters.items():
        deltas[key] = key, dict(zip(fields, old, strict=True)), dict(zip(fields, new, strict=True))
    return deltas


def _delta(key: str, before: Node, after: Node) -> Delta:
    old, new = {}, {}
    for name, was, value in zip(Node._fields, before, after, strict=True):
        if was != value:
            old[name], new[name] = was, value
    if "rank" in new or "slot" in new:
        old |= {"rank": before.rank, "slot": before.slot}
        new |= {"rank": after.rank, "slot": after.slot}
    if not (before.in_tree and after.in_tree):
        # Only an entity is matched to the ground truth when its name is written.
        old["label"], new["label"] = before.label, after.label
    return key, old, new


def _count(draft: Draft) -> None:
    """Bring the record's counts up to date, and forget a lowest power that may have changed."""
    tree, before, after = (
        draft.record,
        [draft.stored(key) for key in draft.nodes],
        draft.nodes.values(),
    )
    old, new = (np.array([n.counts() for n in side]).sum(axis=0) for side in (before, after))
    if draft.nodes:
        start = np.array([getattr(tree, name) for name in COUNTS])
        # A load touches every node, and so mends the counts of a tree that was changed in Cypher.
        totals = new if draft.all_vectors is not None else start + new - old
        tree = replace(tree, **dict(zip(COUNTS, totals.tolist(), strict=True)))
    lowest = tree.lowest_power
    if lowest is not None and any(
        was.power != node.power and (was.power == lowest or (node.power or 0) < lowest)
        for was, node in zip(before, after, strict=True)
    ):
        tree = replace(tree, lowest_power=None)
    draft.record = tree


def _attach(draft: Draft, deltas: dict[str, Delta]) -> Row:
    """Note the predictions that go, and the relationships that move. Gives fields of the entry."""
    db, tree, is_load = draft.db, draft.stored_record, draft.all_vectors is not None

    def note(key: str, before: Row, after: Row) -> None:
        _, old, new = deltas.get(key, (key, {}, {}))
        deltas[key] = key, {**old, **before}, {**new, **after}

    for key, heir in draft.heirs.items():
        given, own = (
            [each["what"] for each in attachments.read_relationships(db, tree, *ends)]
            for ends in ((key, heir), (heir, key))
        )
        if given:
            note(key, {attachments.RELATIONSHIPS: (heir, given)}, {})
            note(heir, {}, {attachments.RELATIONSHIPS: (key, own + given)})
    losing = [
        key
        for key, node in draft.nodes.items()
        if draft.stored(key).in_tree and (is_load or not node.in_tree)
    ]
    if not losing or not (models := records.predictions_of(db, tree.name)):
        return {}
    for key, packed in attachments.read_predictions(db, tree, losing, incoming=not is_load).items():
        note(key, {attachments.PREDICTIONS: packed}, {attachments.PREDICTIONS: None})
    return {"models": pack([record.properties for record in models if record.ready])}

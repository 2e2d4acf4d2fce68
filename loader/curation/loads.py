"""Storing a tree that was computed or read whole: for the first time, or over an old one."""

import uuid
from collections.abc import Callable
from dataclasses import replace

from arborvec.cypher.database import Database
from arborvec.errors import StateError
from arborvec.loader.core.decisions import UNDECIDED, Decision, Decisions
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.curation import draft_trees
from arborvec.loader.curation.join import commit, join
from arborvec.loader.store import access, migration, records, switch, tree_writer
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import ABSENT, COUNTS, PROPERTIES, Edge, Node
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import read_tree
from arborvec.output import counted, log


def store(
    db: Database,
    record: TreeRecord,
    tree: Hierarchy,
    entry: tuple[str, str],
    over_old: Callable[[Draft], bool],
) -> Hierarchy:
    """Store `tree` whole or not at all, and give it as it is stored.

    `record` says where it came from, and `entry` has the action and summary for its history.
    `over_old` sees a tree that has its name, refuses if need be, and says if losses are allowed.
    """
    record = replace(record, write_id=uuid.uuid4().hex)

    def write() -> Hierarchy:
        with access.writing(db, f"loading the tree {record.name!r}") as writer:
            old = records.find(writer, TreeRecord, record.name)
            if old and not old.ready:
                switch.remove(writer, old)
                old = None
            if old is None:
                tree_writer.write_tree(
                    writer, record, tree, {"action": entry[0], "summary": entry[1]}
                )
            # An attempt that lost its connection may have got far enough to be finished since.
            elif old.write_id != record.write_id:
                draft = Draft(writer, migration.migrated(writer, old))
                may_lose = over_old(draft)
                has_pins = _replace(draft, record, tree)
                _check_known_edges(draft, may_lose)
                commit(draft, *entry)
                if has_pins:
                    return read_tree(writer, access.tree_record(writer, record.name))
            return tree

    return access.persisting(write)


def pins_of(draft: Draft) -> Decisions:
    """What a load keeps of a tree's decisions."""
    return Decisions({pin.hyponym: Decision(pin.hypernym) for pin in draft.decisions().pins})


def _replace(draft: Draft, record: TreeRecord, tree: Hierarchy) -> bool:
    """Make the draft the new tree with the old one's pins. Says whether there are any."""
    old, keys = draft.stored_record, draft.load_all()
    if not draft.stored("").label:
        draft.db.write("tree/create_root", tree=old.name)
    kept = {name: getattr(old, name) for name in (*COUNTS, "id", "state", "format", "revision")}
    record = replace(record, last_change=old.last_change, height=old.height, **kept)
    draft.record, draft.all_vectors = tree_writer.describing(record, tree), tree.terms
    draft.remember(tree.terms)
    pins = pins_of(draft)
    own = _categories_holding(draft, pins, tree)
    for key in draft.decided_keys():
        if key in own:
            said = draft.decision(key)
            draft.decide(
                key,
                replace(pins[key], name=said.name, is_category=True, definition=said.definition),
            )
        else:
            is_dropped = draft[key].made_by == "hand" and key not in tree.rows
            draft.decide(key, UNDECIDED if is_dropped else pins[key])
    for key in keys:
        if key not in tree.rows:
            draft.put(key, ABSENT)
    blank, depths = set(tree_writer.unembedded(tree)), tree.depth.tolist()
    for row, (key, node) in enumerate(draft_trees.nodes_of(tree)):
        draft.put(key, node._replace(slot=0 if row in blank else row + 1, depth=depths[row]))
        if node.merged_keys:
            draft.absorb(node.merged_keys, key)
    for rank, key in enumerate(own, len(tree) + 1):
        name, power = draft.stored(key).name, float(tree.power.min())
        draft.put(
            key, Node("Category", Edge(""), name=name, power=power, rank=rank, made_by="hand")
        )
    draft.record = replace(draft.record, last_rank=len(tree) + len(own))
    join(draft)
    return bool(pins.by_key)


def _categories_holding(draft: Draft, pins: Decisions, tree: Hierarchy) -> list[str]:
    """The categories that were made by hand, and that the pins of the new tree's entities need."""
    found: dict[str, None] = {}
    waiting = [said.parent for key, said in pins.by_key.items() if key in tree.rows]
    for key in waiting:
        if key and key not in found and key not in tree.rows:
            node = draft.stored(key)
            if node.made_by == "hand" and node.label == "Category":
                found[key] = None
                waiting.append(pins[key].parent)
    return list(found)


def refuse_losses(draft: Draft) -> None:
    """Raise if the tree has gained anything since it was loaded."""
    db, tree, decisions = draft.db, draft.record, draft.decisions()
    ours = ["arborvec", "tree", "key", "trained_in", *PROPERTIES]
    (changes,) = db.read("tree/user_changes", tree=tree.name, properties=ours)
    said = decisions.by_key.values()
    gains = {
        ("{}", "added entity"): tree.added,
        ("{} of your own, if an entity goes", "relationship"): changes["relationships"],
        ("your own labels or properties on {}, for any that goes", "entity"): changes["annotated"],
        ("of its {}, any whose entity is gone (the rest stay pinned)", "move"): len(decisions.pins),
        ("{} that you chose", "name"): sum(each.name is not None for each in said),
        ("the merges into {}", "entity"): sum(bool(each.merged) for each in said),
        ("{}", "removal"): sum(each.removed for each in said),
        ("{}", "rejected parent"): sum(len(each.rejected) for each in said),
        ("your other edits of {}", "entity"): sum(map(_has_other_edits, said)),
        ("{} that you kept apart", "pair"): len(decisions.apart),
        ("{}", "waiting newcomer"): tree.waiting,
    }
    lost = [what.format(counted(count, noun)) for (what, noun), count in gains.items() if count]
    if models := [each.name for each in records.predictions_of(db, tree.name) if each.ready]:
        lost.append(f"the predictions of {', '.join(models)}")
    if lost:
        raise _refusal(tree, "; ".join(lost))


def _has_other_edits(said: Decision) -> bool:
    if said.merged or (said.is_category and said.parent is not None):
        return False
    listed = {"parent": None, "name": None, "removed": False, "rejected": (), "cells": ()}
    return bool(said.but(**listed, not_under=()))


def _check_known_edges(draft: Draft, may_lose: bool) -> None:
    """Refuse to lose known edges, or say how many go."""
    tree = draft.stored_record
    edges = [(draft.stored(key).edge, node.edge) for key, node in draft.nodes.items()]
    undecided = [(old, new) for old, new in edges if old and not (new and new.decided)]
    if lost := [not new or new.parent != old.parent for old, new in undecided if old.known]:
        loss = f"{len(lost):,} known edges, of which {sum(lost):,} would change"
        if not may_lose:
            raise _refusal(tree, loss, "Give --known again, use")
        log.warning("Replacing the tree loses %s. `arborvec undo` brings them back.", loss)
    elif tree.known_unmarked and (
        count := sum(new is not None and new.parent != old.parent for old, new in undecided)
    ):
        log.warning(
            "%s of the tree's %s edges change. It is of format 1, which did not mark known edges, "
            "so some may have come from --known. `arborvec undo` brings them back.",
            *(f"{count:,}", f"{tree.entities:,}"),
        )


def _refusal(tree: TreeRecord, loss: str, start: str = "Use") -> StateError:
    return StateError(
        f"Replacing the tree {tree.name!r} would lose {loss}. {start} `arborvec update` to keep "
        "them, add --replace to go on, or choose another --tree."
    )

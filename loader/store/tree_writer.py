"""Writing a whole tree, first time or over an old one."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from arborvec.cypher.database import Database, Row
from arborvec.errors import StateError
from arborvec.loader.arrays import ROOT, Ints, nullable
from arborvec.loader.lexicon import has_no_capitals
from arborvec.loader.store import access, matching, records, switching, vectors
from arborvec.loader.store.batches import BATCH, in_batches, write_rows
from arborvec.loader.store.records import STAGED, Record, State
from arborvec.loader.tree import shape
from arborvec.loader.tree.hierarchy import Hierarchy
from arborvec.output import progress


def refuse_losses(db: Database, tree: Record, *, edits_count: bool = True) -> None:
    """Raise if the tree has gained anything since it was loaded."""
    (changes,) = db.read("tree/user_changes", tree=tree.name)
    models = [r.name for r in records.every(db, "Prediction") if r["tree"] == tree.name and r.ready]
    gains = {
        f"{tree['added']} added entities": edits_count and tree["added"],
        f"the predictions of {', '.join(models)}": models,
        f"{changes['relationships']} relationships of your own": changes["relationships"],
        f"your own labels or properties on {changes['annotated']} entities": changes["annotated"],
        f"those of its {tree['moved']} moves whose entities are gone (the rest stay pinned)": (
            edits_count and tree["moved"]
        ),
    }
    if lost := [what for what, present in gains.items() if present]:
        raise StateError(
            f"Replacing the tree {tree.name!r} would lose {'; '.join(lost)}. "
            "Add --replace to go on, or choose another --tree."
        )


def write_tree(
    db: Database,
    name: str,
    tree: Hierarchy,
    *,
    check_old: Callable[[Record], None] = lambda _: None,
    sources: Mapping[str, str] | None = None,
    notes: Mapping[str, Any] | None = None,
) -> None:
    """Store `tree` whole or not at all. `check_old` may refuse to replace the one that is there.

    `sources` has the element id of the user's node behind each key. `notes` go on the record.
    """
    with access.writing(db, f"loading the tree {name!r}") as db:
        old = records.find(db, "Tree", name)
        if old and old.ready:
            check_old(old)
        elif old:
            switching.remove(db, old)
        properties = (
            asdict(tree.settings) | vectors.space_properties(tree.space) | dict(notes or {})
        )
        del properties["device"]
        record = records.create(
            db,
            "Tree",
            name=name + STAGED if old and old.ready else name,
            entities=len(tree),
            height=int(tree.depth.max()),
            agreement=tree.agreement,
            caseless=has_no_capitals(tree.names),
            **properties,
        )
        with access.discarding_on_failure(db, record):
            ids = write_entities(db, record.name, tree)
            if tree.space:
                with progress("Writing vectors", len(tree)) as advance:
                    for block in vectors.blocks(tree.keys, tree.power, tree.space):
                        db.write("tree/create_block", tree=record.name, **block)
                        advance(len(block["keys"]))
            matching.match_tree(db, record, matching.ready_truths(db), ids[:-1])
            if sources:
                pairs = [
                    [ids[r], sources[key]] for r, key in enumerate(tree.keys) if key in sources
                ]
                write_rows(db, "Matching", "match/sources", "pairs", pairs)
        if record.name == name:
            record.update(db, state=State.READY.value)
        else:
            switching.switch(db, record)


def write_entities(db: Database, name: str, tree: Hierarchy) -> list[str]:
    """Write the nodes and edges. Gives each row's element id, and the root's last.

    Subtrees are written together, so nearly every edge is made with its two ends, with no
    look-up, and batches can run side by side.
    """
    order = shape.preorder(tree.parents)
    places = np.empty(len(tree), np.int64)
    places[order] = np.arange(len(tree))
    together = (tree.parents != ROOT) & (places[tree.parents] // BATCH == places // BATCH)
    local_parents = np.where(together, places[tree.parents] % BATCH, -1)

    def edge_columns(rows: Ints) -> tuple[list[Any], ...]:
        pins = [pinned or None for pinned in tree.pinned[rows].tolist()]
        return nullable(tree.distance[rows]), nullable(tree.score[rows]), pins

    def create(span: slice) -> list[Row]:
        rows = order[span]
        distances, scores, pins = edge_columns(rows)
        return db.write(
            "tree/create_entities",
            tree=name,
            keys=[tree.keys[row] for row in rows.tolist()],
            names=[tree.names[row] for row in rows.tolist()],
            powers=tree.power[rows].tolist(),
            ranks=(rows + 1).tolist(),
            depths=tree.depth[rows].tolist(),
            parents=local_parents[rows].tolist(),
            distances=distances,
            scores=scores,
            pins=pins,
        )

    (root,) = db.write("tree/create_root", tree=name)
    made = [
        each
        for row in in_batches("Writing entities", len(tree), create, threads=2)
        for each in row["ids"]
    ]
    ids: list[str] = [made[place] for place in places.tolist()] + [root["id"]]

    def edges(children: Ints, parents: Ints, *columns: list[Any]) -> list[tuple[Any, ...]]:
        ends = ([ids[row] for row in side.tolist()] for side in (children, parents))
        return list(zip(*ends, *columns, strict=True))

    apart = np.flatnonzero(~together)
    rest = edges(apart, tree.parents[apart], *edge_columns(apart))
    write_rows(db, "Writing edges", "tree/create_edges", "edges", rest)
    if also := tree.runner_ups:
        rest = edges(
            also.children,
            also.parents,
            also.ranks.tolist(),
            nullable(also.distance),
            nullable(also.score),
        )
        write_rows(db, "Writing runner-ups", "tree/create_runner_ups", "edges", rest)
    return ids

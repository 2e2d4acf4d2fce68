"""A model's predictions in the graph."""

import uuid
from collections.abc import Sequence

from arborvec.cypher.database import Database, Row
from arborvec.loader.core.arrays import Flags, Floats, Ints
from arborvec.loader.store import access, records, switch
from arborvec.loader.store.batches import BATCH, in_batches
from arborvec.loader.store.records import STAGED, PredictionRecord, State, TreeRecord
from arborvec.loader.store.tree_reader import changed_by_hand


def write_predictions(
    db: Database,
    tree: TreeRecord,
    model: str,
    keys: Sequence[str],
    trained: Flags,
    hypernyms: Ints,
    scores: Floats,
    file: str = "",
    identity: str | None = None,
) -> int:
    """Replace the model's edges whole. `hypernyms` holds rows of `keys`, or a negative for none."""
    with access.writing(db, f"writing the predictions of {model!r}") as db:
        access.check_unchanged(db, tree)
        found = in_batches(
            "Finding entities",
            len(keys),
            lambda span: db.read("tree/by_keys", tree=tree.name, keys=keys[span]),
        )
        if len(found) != len(keys):
            raise changed_by_hand(tree)
        by_key = {row["key"]: row["id"] for row in found}
        ids = [by_key[key] for key in keys]
        old = records.find(db, PredictionRecord, model, tree.name)
        edges = int((hypernyms >= 0).sum())
        name = model + STAGED * (old is not None)
        record = PredictionRecord(
            name=name,
            tree=tree.name,
            edges=edges,
            file=file,
            identity=identity,
            run=uuid.uuid4().hex,
        ).create(db)

        def write(span: slice) -> list[Row]:
            rows = []
            for row in range(span.start, span.stop):
                guesses = zip(hypernyms[row].tolist(), scores[row].tolist(), strict=True)
                ranked = [(ids[h], rank, s) for rank, (h, s) in enumerate(guesses, 1) if h >= 0]
                rows.append((ids[row], bool(trained[row]), ranked))
            return db.write("predictions/create", model=name, rows=rows)

        with access.discarding_on_failure(db, record):
            in_batches(
                "Writing predictions", len(keys), write, size=2 * BATCH // hypernyms.shape[1]
            )
        if old:
            switch.promote(db, record)
        else:
            record.save(db, State.READY)
        return edges

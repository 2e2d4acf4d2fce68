"""Suggesting parents for newcomers."""

from typing import Any

from arborvec.api.connection import opened
from arborvec.api.editing import _place, _read
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.loader.arrays import nullable
from arborvec.loader.embeddings import some
from arborvec.loader.options import MAX_PARENTS
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.vectors import Source
from arborvec.loader.store import access
from arborvec.output import log


def suggest(
    source: Source,
    tree: str | None = None,
    *,
    top: int = 5,
    names: Names | None = None,
    db: Database | None = None,
) -> list[dict[str, Any]]:
    """The best stored parents for each new entity of `source`, with scores. Writes nothing."""
    if not 1 <= top <= MAX_PARENTS:
        raise InputError(f"top is {top}, and must be from 1 to {MAX_PARENTS}.")
    with opened(db) as db, access.reading(db, tree) as record:
        asked, skipped = _read(db, record, source, names, None)
        if skipped:
            log.warning("Skipped %d entities that the tree has: %s.", len(skipped), some(skipped))
        if not asked:
            return []
        arrivals = _place(db, record, asked, top)
        wanted = list({key for parents in arrivals.parents for key in parents})
        named = {
            r["key"]: r["name"] for r in db.read("tree/by_keys", tree=record.name, keys=wanted)
        }
    suggestions = []
    for row, name in enumerate(arrivals.names):
        measures = nullable(arrivals.scores[row]), nullable(arrivals.distances[row])
        options = zip(arrivals.parents[row], *measures, strict=False)
        suggestions += [
            {
                "name": name,
                "rank": rank,
                "parent": named.get(parent),
                "parent_key": parent,
                "score": score,
                "distance": distance,
            }
            for rank, (parent, score, distance) in enumerate(options, 1)
        ]
    return suggestions

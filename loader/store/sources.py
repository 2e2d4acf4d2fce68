"""Embeddings from nodes that a user already has in Neo4j."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from arborvec import settings
from arborvec.cypher.database import Database
from arborvec.cypher.statements import statement
from arborvec.errors import InputError
from arborvec.loader.embeddings import Embeddings, gather
from arborvec.output import log


@dataclass(frozen=True)
class Nodes:
    """The nodes that have `label`, and which of their properties to read."""

    label: str
    vector_property: str = "embedding"
    name_property: str = "name"
    key_property: str | None = None
    count_property: str | None = None


def read_nodes(
    db: Database, nodes: Nodes, limit: int | None, keep: Callable[[str], bool] | None
) -> tuple[Embeddings, dict[str, str]]:
    """The embeddings, and the element id of the node behind each key."""
    own_keys: dict[str, str] = {}

    def parts() -> Iterator[Embeddings]:
        lacking, width = 0, None
        with db.session(write=False) as session:
            rows = iter(session.run(
                statement("admin/labelled").text,
                label=nodes.label,
                name=nodes.name_property,
                vector=nodes.vector_property,
                key=nodes.key_property,
                count=nodes.count_property,
                limit=settings.MAX_ENTITIES + 1,
            ))  # fmt: skip
            while batch := list(islice(rows, 2048)):
                whole = [
                    r
                    for r in batch
                    if None not in (r["vector"], r["key"]) and r["name"] not in (None, "")
                ]
                lacking += len(batch) - len(whole)
                if whole:
                    own_keys.update((row["id"], str(row["key"])) for row in whole)
                    part = _part(nodes, whole, width)
                    width = part.vectors.shape[1]
                    yield part
        wanted = f"the properties {nodes.vector_property!r} and {nodes.name_property!r}"
        if width is None:
            raise InputError(f"None of the {lacking} :{nodes.label} nodes has {wanted}.")
        if lacking:
            log.warning("Left out %d :%s nodes that lack %s.", lacking, nodes.label, wanted)

    found = gather(f"The label {nodes.label!r}", parts(), limit, keep)
    uses = Counter(own_keys[element] for element in found.keys)
    # Two nodes may share a name, and then the node's own number tells them apart.
    keys = [
        key if uses[key := own_keys[element]] == 1 else f"{key} [{element.rpartition(':')[2]}]"
        for element in found.keys
    ]
    return replace(found, ids=keys), dict(zip(keys, found.keys, strict=True))


def _part(nodes: Nodes, rows: list[Any], width: int | None) -> Embeddings:
    vectors = []
    for row in rows:
        value = row["vector"]
        vector = np.asarray(value.to_native() if hasattr(value, "to_native") else value)
        width = width or vector.size
        if vector.shape != (width,) or vector.dtype.kind not in "fi":
            raise InputError(
                f"The {nodes.vector_property} of {row['name']!r} is not a list of {width} numbers."
            )
        vectors.append(vector)
    counts = [row["count"] or 0 for row in rows] if nodes.count_property else None
    if counts and not all(isinstance(count, int | float) for count in counts):
        raise InputError(f"The property {nodes.count_property!r} does not hold numbers.")
    return Embeddings(
        [str(row["name"]) for row in rows],
        np.stack(vectors),
        [row["id"] for row in rows],
        None if counts is None else np.array(counts, np.float64),
    )

"""Terms from nodes that a user already has in Neo4j."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from arborvec import settings
from arborvec.cypher.database import Database
from arborvec.cypher.statements import statement
from arborvec.errors import InputError
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.recipe import Nodes
from arborvec.loader.core.terms import SourceNode, Terms, gather
from arborvec.loader.readers.vector_cells import parse_vector
from arborvec.output import log


def fingerprint(db: Database, nodes: Nodes) -> str:
    """Changes when a node comes, goes or is renamed."""
    asked = {"label": nodes.label, "name": nodes.name_property, "identifier": nodes.identifier}
    names = sorted(map(json.dumps, db.read("match/names", **asked)[0]["names"]))
    return hashlib.sha256("".join(names).encode()).hexdigest()[:16]


def read_label(
    db: Database,
    nodes: Nodes,
    *,
    encoder: Encoder | None = None,
    limit: int | None = None,
    keep: Callable[[str], bool] | None = None,
    tree: str | None = None,
    definition_property: str | None = None,
) -> Terms:
    """The terms, with the node behind each key. With `encoder`, their names are embedded.

    With no key property, a node that `tree` has already keeps its key there, whatever its name.
    """
    seen: dict[str, tuple[str, str | None, str | None]] = {}

    def usable(row: Any) -> bool:
        has_vector = encoder or row["vector"] is not None
        return bool(has_vector and row["key"] is not None and row["name"] not in (None, ""))

    def parts() -> Iterator[Terms]:
        lacking, width = 0, None
        with db.session(write=False) as session:
            rows = iter(session.run(
                statement("admin/labelled").text_for({"label": nodes.label}),
                label=nodes.label,
                name=nodes.name_property,
                vector=nodes.vector_property,
                identifier=nodes.identifier,
                count=nodes.count_property,
                definition=definition_property,
                tree=None if nodes.key_property else tree,
                limit=settings.MAX_ENTITIES + 1,
            ))  # fmt: skip
            while batch := list(islice(rows, 2048)):
                whole = list(filter(usable, batch))
                lacking += len(batch) - len(whole)
                if whole:
                    seen.update(
                        (r["id"], (str(r["key"]), r["value"], r["stored_key"])) for r in whole
                    )
                    vectors = (
                        np.zeros((len(whole), 0)) if encoder else _vectors(nodes, whole, width)
                    )
                    width = vectors.shape[1]
                    part = _part(nodes, whole, vectors)
                    if definition_property:
                        part = replace(part, definitions=_definitions(definition_property, whole))
                    yield part
        wanted = f"the properties {nodes.vector_property!r} and {nodes.name_property!r}"
        wanted = f"the property {nodes.name_property!r}" if encoder else wanted
        if width is None:
            raise InputError(f"None of the {lacking} :{nodes.label} nodes has {wanted}.")
        if lacking:
            log.warning("Left out %d :%s nodes that lack %s.", lacking, nodes.label, wanted)

    found = gather(f"The label {nodes.label!r}", parts(), limit, keep)
    if definition_property and not any(found.definitions or ()):
        raise InputError(
            f"None of the :{nodes.label} nodes has the property {definition_property!r}."
        )
    owners = {seen[element][2]: element for element in found.keys if seen[element][2]}
    stored = {element: str(key) for key, element in owners.items()}
    uses = Counter(stored.get(element) or seen[element][0] for element in found.keys)
    sources = {}
    for element in found.keys:
        key, value, _ = seen[element]
        # Two nodes may share a name, and then the node's own number tells them apart.
        key = stored.get(element) or (
            key if uses[key] == 1 else f"{key} [{element.rpartition(':')[2]}]"
        )
        sources[key] = SourceNode(element, key, value)
    if encoder:
        found = replace(found, vectors=encoder.encode(found.texts), encoder=encoder)
    return replace(found, ids=list(sources), nodes=sources)


def _vectors(nodes: Nodes, rows: list[Any], width: int | None) -> Any:
    vectors = []
    for row in rows:
        value, subject = row["vector"], f"The {nodes.vector_property} of {row['name']!r}"
        try:
            vector = parse_vector(value.to_native() if hasattr(value, "to_native") else value)
        except ValueError as error:
            raise InputError(f"{subject} {error}") from error
        width = width or vector.size
        if vector.shape != (width,):
            raise InputError(f"{subject} is not a list of {width} numbers.")
        vectors.append(vector)
    return np.stack(vectors)


def _definitions(name: str, rows: list[Any]) -> list[str | None]:
    for row in rows:
        if not isinstance(row["definition"], str | None):
            raise InputError(f"The {name} of {row['name']!r} is not text.")
    return [(row["definition"] or "").strip() or None for row in rows]


def _part(nodes: Nodes, rows: list[Any], vectors: Any) -> Terms:
    counts = [row["count"] or 0 for row in rows] if nodes.count_property else None
    if counts and not all(isinstance(count, int | float) for count in counts):
        raise InputError(f"The property {nodes.count_property!r} does not hold numbers.")
    return Terms(
        [str(row["name"]) for row in rows],
        vectors,
        [row["id"] for row in rows],
        None if counts is None else np.array(counts, np.float64),
    )

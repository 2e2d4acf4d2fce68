"""An entity's `details`: what its source said beyond the tree's own fields, as JSON.

    iri, language, statements, schemes, related_from    from a thesaurus
    columns                                             a table's other cells, by heading
    decided                                             the labels, cells and merges of a `Decision`

What is decided lies beside what the source said, and so can be taken back.
"""

import json
from collections.abc import Mapping
from typing import Any

from arborvec.loader.core.decisions import Decision

Details = dict[str, Any]


def opened(details: str | None) -> Details:
    return json.loads(details) if details else {}


def closed(details: Details) -> str | None:
    filled = {name: part for name, part in details.items() if part != {}}
    return json.dumps(filled, ensure_ascii=False, separators=(",", ":")) if filled else None


def with_decided(details: str | None, said: Decision) -> str | None:
    """The details with what `said` has for them, in the place of any earlier decision."""
    merged = {key: json.loads(text) for key, text in said.inherited}
    parts = {"labels": dict(said.labels), "columns": dict(said.columns), "merged": merged}
    decided = {name: part for name, part in parts.items() if part}
    if not decided and not has_decided(details):
        return details
    return closed(opened(details) | {"decided": decided})


def has_decided(details: str | None) -> bool:
    return '"decided":' in (details or "")


def decided_in(details: Details, part: str) -> dict[str, Any]:
    found: dict[str, Any] = details.get("decided", {}).get(part, {})
    return found


def columns_of(details: str | None) -> dict[str, str]:
    """An entity's cells in the other columns of its table, as edited."""
    if '"columns":' not in (details or ""):
        return {}
    found = opened(details)
    return {**found.get("columns", {}), **decided_in(found, "columns")}


def with_columns(details: str | None, cells: Mapping[str, str]) -> str | None:
    """The details with these as the source's cells."""
    if not cells and '"columns":' not in (details or ""):
        return details
    return closed(opened(details) | {"columns": dict(cells)})

"""Asking the graph."""

import math
import re
from collections.abc import Mapping
from typing import Any

from neo4j.time import Duration

from arborvec.api.connection import opened
from arborvec.api.search import vector_for_index
from arborvec.cypher.database import Database, Row
from arborvec.cypher.statements import Statement, stored_queries
from arborvec.errors import InputError
from arborvec.loader.store import access, records
from arborvec.loader.store.lookup import find_entity
from arborvec.loader.store.records import TreeRecord
from arborvec.rows import Rows
from arborvec.settings import MAX_PATH_EDGES

_ENTITY_PARAMETERS = ("name", "a", "b")
_UNBOUNDED_PATH = re.compile(
    r"""
      (\w\s*=\s*\w*\(.* | \[\s*\w+\s*)         # a named path, or a named list of edges,
      (:[^\]]*PARENT[^\]]* | \[)?
      \*\s*(\d*\s*\.\.\s*)?\]                  # over hops with no upper bound
    | \w\s*=\s*\(.*(->|-|\))(\+|\*|\{\d*,\})   # or a named path with an open quantifier
    """,
    re.S | re.X,
)


def query(
    text: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    write: bool = False,
    db: Database | None = None,
    **more: Any,
) -> Rows:
    """Run `text`: a stored query's name, or any Cypher. Nothing is changed unless `write` is true.

    Its `parameters` come as a mapping, or as further keyword arguments. NaN comes back as None,
    and an infinity or a duration as text.

        arborvec.query("children", tree="shop", name="Vegetables", limit=5).to_pandas()
    """
    given = {**(parameters or {}), **more}
    stored = stored_queries().get(text)
    if not stored and re.fullmatch(r"[\w-]*", text.strip()):
        raise InputError(
            f"No stored query is called {text!r}. There are: {', '.join(stored_queries())}."
        )
    with opened(db) as db:
        if stored:
            return Rows(_for_json(_run_stored(db, stored, given)))
        _refuse_deep_paths(db, text, given)
        return Rows(_for_json(db.run_text(text, given, write=write)))


def _for_json(value: Any) -> Any:
    """The value with what JSON cannot hold replaced: NaN, infinities and durations."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, Duration):
        return value.iso_format()
    if isinstance(value, dict):
        return {key: _for_json(each) for key, each in value.items()}
    # A point is a tuple too, of a class that must stay.
    if type(value) in (list, tuple):
        return type(value)(map(_for_json, value))
    return value


def _run_stored(db: Database, stored: Statement, given: dict[str, Any]) -> list[Row]:
    with access.reading(db, given.get("tree")) as tree:
        bound = stored.bind(given | {"tree": tree.name})
        for name, default in stored.defaults.items():
            try:
                bound[name] = type(default)(bound[name])
            except ValueError:
                raise InputError(f"{name} must be a number, not {bound[name]!r}.") from None
        for name in set(_ENTITY_PARAMETERS) & bound.keys():
            entity = find_entity(db, tree, str(bound[name]))
            if stored.name == "path" and entity["depth"] > MAX_PATH_EDGES:
                raise _too_deep(f"{entity['name']!r} lies", entity["depth"])
            bound[name] = entity["key"]
        if "vector" in bound:
            bound["vector"] = vector_for_index(db, tree, bound["vector"])
        return db.run_text(stored.text, bound, write=False)


def _refuse_deep_paths(db: Database, text: str, given: Mapping[str, Any]) -> None:
    if _UNBOUNDED_PATH.search(text):
        trees = records.every(db, TreeRecord)
        named = [
            t
            for t in trees
            if t.name in given.values() or re.search(f"['\"]{re.escape(t.name)}['\"]", text)
        ]
        for tree in named or trees:
            if (tree.height or 0) > MAX_PATH_EDGES:
                raise _too_deep(f"The tree {tree.name!r} is", tree.height)


def _too_deep(subject: str, depth: int) -> InputError:
    return InputError(
        f"{subject} {depth:,} levels deep, and Neo4j cannot return a path of over "
        f"{MAX_PATH_EDGES:,}. Bound it, as in [:PARENT*..{MAX_PATH_EDGES}], "
        "or use `query ancestors`."
    )

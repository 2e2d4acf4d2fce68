"""What earlier releases stored, put as this one has it.

Format 1 had no history and no recipe, and only counted what later formats mark on the nodes.
Format 2 kept a replaced tree whole in its history, and noted no decision that its graph did not
show. Both are read as they are. `migration.py` marks a tree of format 1 before its first change.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from arborvec.loader.core.languages import known_code

UNDETERMINED = "und"

Properties = Mapping[str, Any]


def record(label: str, stored: Properties) -> Properties:
    """A record's properties, with those that its format lacked."""
    if label != "Tree":
        return stored
    # Both formats kept a language as it was typed.
    stored = {**stored, "lang": known_code(stored.get("lang", "eng")) or UNDETERMINED}
    if stored.get("recipe"):
        return stored
    if stored.get("format") != 1:
        return {**stored, "recipe": _recipe(is_taxonomy=not stored.get("known_unmarked"))}
    # Only an imported tree had no vectors.
    count, imported = stored.get("entities", 0), not stored.get("width")
    return {
        "decided": count * imported,
        "categories": count * imported,
        "unembedded": count * imported,
        "known_unmarked": not imported,
        "last_rank": count,
        "last_slot": 0 if imported else count,
        "recipe": _recipe(is_taxonomy=imported),
        **stored,
    }


def _recipe(*, is_taxonomy: bool) -> str:
    empty = dict.fromkeys(("source", "known", "categories"))
    return json.dumps(empty | {"reading": {"columns": {}}, "is_taxonomy": is_taxonomy})


def makers(format: int, added: int, stored: list[Any]) -> list[Any]:
    """Who made each entity, by rank. Format 1 gave the last ranks to those added by hand."""
    by_hand = min(added, len(stored)) if format == 1 else 0
    return stored[: len(stored) - by_hand] + ["hand"] * by_hand


def is_whole_tree(entry: Properties) -> bool:
    """Whether an entry of the history holds a whole replaced tree, in place of what changed."""
    return bool(entry.get("whole")) and "format" not in entry


def whole_tree(
    rows: Iterable[tuple[str, Properties]], keys_now: Iterable[str], blank: Properties
) -> dict[str, Properties]:
    """Each node as it was before such an entry. Its rows leave out the fields that are `blank`."""
    return dict.fromkeys(keys_now, blank) | {key: {**blank, **fields} for key, fields in rows}


def sheet_edits(
    entry: Properties, rows: Iterable[tuple[str, Properties, Properties]]
) -> Iterator[tuple[str, Properties, Properties]]:
    """The rows of an entry in which a sheet changed entities, where format 2 left no mark."""
    if entry["action"] == "import" and "format" not in entry and entry["rows"]:
        yield from (row for row in rows if row[2].keys() & {"definition", "aliases", "label"})


def inherits_history(format: int) -> bool:
    """Whether a staged tree is a load of format 2, which takes over the old one's history."""
    return format == 2

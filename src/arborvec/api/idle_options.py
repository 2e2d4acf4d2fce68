"""Options that would do nothing, and are therefore refused. Free of slow imports.

Only what a caller gives is checked, never a stored recipe, so every stored tree can be updated.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from arborvec.errors import InputError
from arborvec.loader.core.options import ColumnOptions

# The powers that arrive as counts.
COUNTED_POWERS = ("given", "degree", "in-degree", "pagerank")

_COLUMNS = tuple(ColumnOptions.__annotations__)
_PROPERTIES = tuple(f"{role}_property" for role in ("vector", "name", "key", "count", "definition"))


class _Idle(NamedTuple):
    options: tuple[str, ...]
    # Follows the option's flag in the message: the cause, then the mend.
    reason: str


_SITUATIONS = {
    "categories": _Idle(
        ("guide", "power", "p", "order", "parents", "search", "effort"),
        "does nothing with --categories, which groups entities under new nodes. Choose one.",
    ),
    "no_categories": _Idle(
        ("depth", "detail", "fold", "llm"), "goes with --categories. Add that, or leave it out."
    ),
    "guide": _Idle(
        ("p", "search", "effort"),
        "does nothing with --guide, whose model picks the parents. Choose one.",
    ),
    "no_wordnet_guide": _Idle(
        ("exclude",), "goes with --guide wordnet, or with `arborvec train`. Leave it out."
    ),
    "exact": _Idle(("effort",), "does nothing with --search exact. Choose one."),
    "computed_power": _Idle(
        ("counts", "count_property"), "goes with --power given. Use that, or leave it out."
    ),
    "encoder": _Idle(
        ("vector_column", "vector_property"),
        "does nothing with --encoder, which makes new vectors. Choose one.",
    ),
    "nodes": _Idle(
        ("names", *_COLUMNS),
        "does nothing with --from-label. Use --name-property and its like.",
    ),
    "no_label": _Idle(_PROPERTIES, "goes with --from-label. Add that, or leave it out."),
    "no_source": _Idle(
        ("names", "encoder", "within", *_COLUMNS),
        "goes with a file of entities. Name one, or leave it out.",
    ),
    "taxonomy": _Idle(
        ("names", "counts"), "does nothing for a tree that follows a taxonomy. Leave it out."
    ),
    "no_taxonomy": _Idle(_COLUMNS, "goes with --taxonomy. Add that, or leave it out."),
    "tree_without_counts": _Idle(
        ("counts",), "does nothing for a tree whose power did not come from counts. Leave it out."
    ),
    "tree_without_encoder": _Idle(
        ("encoder",), "says where a tree's encoder has moved, and this has none. Leave it out."
    ),
    "no_gold": _Idle(("lang", *_COLUMNS), "goes with --gold. Add that, or leave it out."),
    "stored_trees": _Idle(
        ("lang", *_COLUMNS), "says how a file is read. Name one, or leave it out."
    ),
    "no_holdout": _Idle(("split",), "does nothing with --holdout 0. Choose one."),
    "no_tree": _Idle(("no_backup",), "goes with a tree. Leave it out."),
    "no_out": _Idle(("format",), "goes with --out. Add that, or leave it out."),
    "no_query": _Idle(("tree", "write"), "goes with a query. Name one, or leave it out."),
    "json": _Idle(("limit",), "does nothing with --json, which prints every change. Choose one."),
    "clear": _Idle(("limit",), "does nothing with --clear, which forgets it all. Choose one."),
}


def refuse_idle(given: Mapping[str, Any], **situations: bool) -> None:
    """Refuse an option that does nothing where a situation holds. None, False and () are unset."""
    for situation, holds in situations.items():
        options, reason = _SITUATIONS[situation]
        for name in options if holds else ():
            value = given.get(name)
            if (
                value is not None
                and value is not False
                and not (type(value) is tuple and not value)
            ):
                raise InputError(f"--{name.replace('_', '-')} {reason}")

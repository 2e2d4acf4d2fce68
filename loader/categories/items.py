"""The list's items once their variants are folded."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arborvec.loader.core.terms import Terms


def folded(source: Terms, groups: Sequence[list[int]]) -> Terms:
    """One item a group, with the name and vector of its first row and the counts of all."""
    aliases, definitions, merged_keys = [], [], []
    earlier = source.merged_keys or [()] * len(source)
    for group in groups:
        names = [source.names[row] for row in group]
        names += [alias for row in group if source.aliases for alias in source.aliases[row]]
        aliases.append(tuple(dict.fromkeys(names))[1:])
        given = (source.definitions[row] for row in group if source.definitions)
        definitions.append(next(filter(None, given), None))
        merged_keys.append(tuple(k for row in group for k in (source.keys[row], *earlier[row]))[1:])
    counts = source.counts
    return replace(
        source.take([group[0] for group in groups]),
        aliases=aliases,
        definitions=definitions,
        merged_keys=merged_keys,
        counts=None if counts is None else np.array([counts[group].sum() for group in groups]),
    )


def rows_by_key(items: Terms) -> dict[str, int]:
    """Each item's row, by its own key and by its variants'."""
    rows = {key: row for row, keys in enumerate(items.merged_keys or ()) for key in keys}
    return rows | {key: row for row, key in enumerate(items.keys)}

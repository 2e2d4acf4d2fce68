"""What speaks for a parent, in a few words."""

from collections.abc import Sequence

import numpy as np

from arborvec.loader.models.taxonomy.descriptions import Descriptions
from arborvec.loader.models.taxonomy.projections import Projections

_SIBLINGS = 3
_MOST_COMPARED = 5_000


def reason(
    projections: Projections, names: Sequence[str], new: Descriptions, row: int, parent: int
) -> str:
    """For the newcomer in `row` of `new`. `names` are the nodes'."""
    nodes, down, parts = projections.similarity.nodes, projections.graph.down, []
    wording, own = set(nodes.names[parent]), set(new.names[row])
    if wording and wording <= own:
        parts.append(f'its name holds "{names[parent]}"')
    elif wording and wording - own <= set(new.definitions[row]):
        parts.append(f'its definition mentions "{names[parent]}"')
    children = down.indices[down.indptr[parent] : down.indptr[parent + 1]][:_MOST_COMPARED]
    if len(children):
        cosines = nodes.text_vectors[children] @ new.text_vectors[row]
        nearest = children[np.argsort(-cosines, kind="stable")[:_SIBLINGS]]
        parts.append("beside " + ", ".join(f'"{names[child]}"' for child in nearest))
    return "; ".join(parts) or f'"{names[parent]}" has no children yet, and is among the nearest'

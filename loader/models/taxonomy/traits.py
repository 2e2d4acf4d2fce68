"""Features of a candidate alone, whatever the newcomer."""

import numpy as np

from arborvec.loader.core.arrays import ROOT, Floats
from arborvec.loader.models.taxonomy.projections import Projections


def traits_of(projections: Projections) -> dict[str, Floats]:
    """Each trait, with one value a node."""
    graph, nodes = projections.graph, projections.similarity.nodes
    children, at_top = graph.children, graph.parents == ROOT
    leaves = graph.down @ (children == 0).astype(np.float32)
    leaf_share = leaves / np.maximum(children, 1)
    to_node, to_others = np.zeros((2, len(graph)))
    sums, counts = projections.child_sums, children[projections.inner].astype(float)
    to_node[projections.inner] = (sums * projections.sharpened[projections.inner]).sum(
        axis=1
    ) / counts
    to_others[projections.inner] = ((sums**2).sum(axis=1) - counts) / np.maximum(
        counts**2 - counts, 1
    )
    everyone = np.ones(len(graph))
    traits = {
        "has_children": children > 0,
        "children": np.log1p(children),
        "leaves": np.log1p(leaves),
        "leaf_share": leaf_share,
        "descendants": np.log1p(graph.above.sum(axis=0)),
        "siblings": np.log1p(children[graph.parents]) * ~at_top,
        "siblings.leaf_share": leaf_share[graph.parents] * ~at_top,
        "at_top": at_top,
        "depth": np.log(graph.depth),
        "cohesion.node": to_node,
        "cohesion.children": to_others,
        "length": np.log1p(nodes.lengths),
        "defined": nodes.defined,
        "taxonomy.size": np.log(min(graph.present.sum(), 3_000)) * everyone,
        "taxonomy.inner_share": (children[graph.candidates] > 0).mean() * everyone,
    }
    low, high = graph.edges.T
    for mark, codes in nodes.marks.items():
        # Whether the node's children take after it in name.
        heirs = np.bincount(high, codes[low] == codes[high], len(graph))
        traits[f"{mark}.inherited"] = heirs / np.maximum(children, 1)
    return {name: np.asarray(values, np.float32) for name, values in traits.items()}

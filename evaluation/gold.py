"""A tree against a user's own pairs."""

from collections import Counter
from collections.abc import Iterable, Sequence

import networkx
import numpy as np

from arborvec.errors import InputError
from arborvec.evaluation.edges import EdgeScores, constant_parents, random_parents
from arborvec.evaluation.truth import Shares
from arborvec.loader.arrays import ROOT
from arborvec.loader.pairs import Pair, folded
from arborvec.loader.tree.forest import row_finder
from arborvec.loader.tree.hierarchy import Hierarchy


def score_gold(
    tree: Hierarchy, pairs: Iterable[Pair], source: str = "gold", seed: int = 0
) -> EdgeScores:
    """F1 counts every edge on either side. The shares leave out entities that `pairs` lacks."""
    finder = row_finder(tree.keys, tree.names)

    def key_of(term: str) -> str:
        row = finder.get(term, finder.get(folded(term)))
        # No key starts with NUL, so a term that the tree lacks cannot pass for one.
        return "\0" + folded(term) if row is None else tree.keys[row]

    gold = networkx.DiGraph((key_of(p.hyponym), key_of(p.hypernym)) for p in pairs if p.true)
    gold.remove_edges_from(list(networkx.selfloop_edges(gold)))
    above: dict[str, set[str]] = {term: networkx.descendants(gold, term) for term in gold}
    rows = {key: row for row, key in enumerate(tree.keys) if key in above}
    if not rows:
        raise InputError(f"No term of {source} is an entity of the tree.")

    def shares(edges: Sequence[tuple[str, str]]) -> Shares:
        judged = [(low, high) for low, high in edges if low in rows and high in rows]
        if not judged:
            return Shares(0, None, None, None, None, None)
        up = np.array([high in above[low] for low, high in judged])
        down = np.array([low in above[high] for low, high in judged])
        direct = np.array([gold.has_edge(*edge) for edge in judged])
        return Shares(len(judged), *(float(x.mean()) for x in (up, down, up | down, direct)), None)  # type: ignore[call-arg]

    edges, known = tree.edges(), list(rows)
    inside = [(rows[low], rows[high]) for low in rows for high in above[low] if high in rows]
    low, high = np.array(inside, np.int64).reshape(-1, 2).T
    constant = Counter(high.tolist()).most_common(1)[0][0] if inside else 0
    return EdgeScores(
        **vars(shares(edges)),
        against=source,
        entities=len(tree),
        root_edges=int((tree.parents == ROOT).sum()),
        unknown_entities=len(tree) - len(rows),
        constant_parent=tree.names[constant],
        baselines={
            "constant": shares(constant_parents(known, tree.keys[constant])),
            "random": shares(random_parents(known, seed)),
        },
        f1={
            "edge": _f1(sum(gold.has_edge(*e) for e in edges), len(edges), gold.number_of_edges()),
            "ancestor": _f1(
                int((tree.lca_rows(low, high) == high).sum()),
                int((tree.depth - 1).sum()),
                sum(map(len, above.values())),
            ),
        },
    )


def _f1(right: int, predicted: int, true: int) -> dict[str, float]:
    return {
        "precision": right / max(1, predicted),
        "recall": right / max(1, true),
        "f1": 2 * right / max(1, predicted + true),
    }

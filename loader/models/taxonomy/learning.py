"""Learning from a taxonomy: its own leaves are hidden, a fold at a time, and placed again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import Ints, spans
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.listwise import Cases
from arborvec.loader.models.model import named_columns
from arborvec.loader.models.ranking import shortlists
from arborvec.loader.models.taxonomy.descriptions import Similarity
from arborvec.loader.models.taxonomy.graph import Graph
from arborvec.loader.models.taxonomy.model import TaxonomyModel, TaxonomyScorer
from arborvec.loader.models.taxonomy.projections import Projections
from arborvec.output import progress

# With fewer leaves to learn from, the shipped weights are used as they are.
FEWEST_EXAMPLES = 30
_MOST_CASES = 4_000
_FOLDS = 8
# Newcomers often come without the definitions that the taxonomy's own nodes have.
_UNDEFINED = 0.15
# Leaves whose whole branch is hidden teach that a newcomer may fit nowhere.
_STRANGERS, _HIDDEN_BRANCHES = 0.04, 1 / 6
_FEWEST_STRANGERS = 12


def folds(examples: Ints, most: int, seed: int) -> list[Ints]:
    """Up to `most` of the examples, in ascending groups that each hide an eighth at most."""
    chosen = np.random.default_rng(seed).permutation(examples)[:most]
    return [np.sort(chosen[span]) for span in spans(len(chosen), -(-len(examples) // _FOLDS) or 1)]


def hidden_branches(graph: Graph, examples: Ints, seed: int) -> tuple[Ints, Ints]:
    """The nodes of a few of the highest branches, and some of the examples among them."""
    random, sizes = np.random.default_rng(seed), shape.subtree_sizes(graph.parents)
    small = sizes <= _HIDDEN_BRANCHES * len(graph)
    highest = small & ~np.append(small, False)[graph.parents] & (sizes > 1)
    heads = random.permutation(np.flatnonzero(highest))
    heads = heads[np.cumsum(sizes[heads]) <= _HIDDEN_BRANCHES * len(graph)]
    tops = shape.tops(graph.parents, np.isin(np.arange(len(graph)), heads))
    gone = np.flatnonzero(np.isin(tops, heads))
    wanted = max(_FEWEST_STRANGERS, round(_STRANGERS * min(len(examples), _MOST_CASES)))
    return gone, np.sort(random.permutation(np.intersect1d(gone, examples))[:wanted])


def hidden_cases(
    terms: Terms, similarity: Similarity, graph: Graph, hidden: Ints, features: Sequence[str]
) -> Cases:
    """The `hidden` nodes, ascending, as newcomers to the rest of the taxonomy."""
    undefined = np.random.default_rng(hidden[:9]).random(len(hidden)) < _UNDEFINED
    new = similarity.nodes.take(hidden).without_definitions(undefined)
    scorer = TaxonomyScorer(terms, Projections(similarity, graph.without(hidden)), new, hidden)
    return Cases.joined(
        [
            Cases(
                named_columns(scorer.features(hidden[places], candidates), features),
                graph.is_parent(hidden[places], candidates),
                candidates >= 0,
            )
            for places, candidates in shortlists(scorer, hidden)
        ]
    )


def learn(
    start: TaxonomyModel, terms: Terms, similarity: Similarity, graph: Graph, examples: Ints
) -> TaxonomyModel:
    """`start`, fitted further to this taxonomy: the more examples there are, the further."""
    parts = []
    with progress("Learning", min(len(examples), _MOST_CASES), "leaves") as advance:
        for hidden in folds(examples, _MOST_CASES, seed=0):
            parts.append(hidden_cases(terms, similarity, graph, hidden, start.features))
            advance(len(hidden))
        gone, strangers = hidden_branches(graph, examples, seed=0)
        if len(strangers):
            rest = graph.without(gone)
            parts.append(hidden_cases(terms, similarity, rest, strangers, start.features))
        cases = Cases.joined(parts)
        parts.clear()
        steps = 20 + len(cases.right) // 6
        return replace(start, network=start.network.fitted(cases, steps, 0.002, dropout=0.3))

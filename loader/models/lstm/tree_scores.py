"""What a tree is told beyond the model's guesses: the pairs of its training, and head words."""

from arborvec.loader.core.arrays import Ints
from arborvec.loader.core.ranking import Ranking, Sparse
from arborvec.loader.models.pairs.graph import TrainingGraph, selector
from arborvec.loader.models.senses import SenseChains
from arborvec.loader.text.wording import LONGEST_HEAD

# How far a guess counts beside a term's known hypernyms, or its head word.
_SECOND_GUESS = 0.2
# Small enough that a term skips a parent whose own path belongs to another of its senses.
_COST_OF_A_HOP = 0.1


def with_known_pairs(
    guesses: Ranking,
    graph: TrainingGraph,
    graph_rows: Ints,
    to_terms: Sparse,
    inside: Sparse,
    allowed: int,
) -> Ranking:
    """Put each child's known hypernyms first, valued by nearness and by their sense's use.

    `graph_rows` and `inside` have a row for each child, and `to_terms` maps the graph's terms to
    the vocabulary's, of which the first `allowed` may be parents.
    """
    own = selector(graph_rows, len(graph.terms))
    weights, steps = ((own @ known @ to_terms).tolil() for known in (graph.above, graph.steps))
    heads = (inside == LONGEST_HEAD).tolil().rows
    all_direct, all_ancestors = [], []
    for row, pairs in enumerate(zip(weights.rows, weights.data, steps.data, strict=True)):
        known = [pair for pair in zip(*pairs, strict=True) if pair[0] < allowed]
        direct, ancestors = guesses.scores_of(row), guesses.ancestors_of(row)
        if known:
            direct, ancestors = _demoted(direct), _demoted(ancestors)
        else:
            direct = _heads_first(direct, heads[row])
        for parent, share, hops in known:
            direct[parent] = 0.6 + 0.4 * share - _COST_OF_A_HOP * (hops - 1)
            ancestors[parent] = 0.5 + 0.5 * share
        all_direct.append(direct)
        all_ancestors.append(ancestors)
    return Ranking.of(all_direct, all_ancestors, to_terms.shape[1])


def with_known_senses(
    guesses: Ranking, chains: SenseChains, children: Ints, inside: Sparse, allowed: int
) -> Ranking:
    """Offer a trained child the hypernyms of its one sense, and no child a synonym of its own."""
    heads = (inside == LONGEST_HEAD).tolil().rows
    all_direct, all_ancestors = [], []
    for row, child in enumerate(children.tolist()):
        if child in chains.trained:
            direct = chains.parents(child, allowed)
            ancestors = dict.fromkeys(direct, 1.0)
        else:
            guessed = guesses.scores_of(row).items()
            direct = {up: score for up, score in guessed if not chains.same_word(child, up)}
            direct, ancestors = _heads_first(direct, heads[row]), guesses.ancestors_of(row)
        all_direct.append(direct)
        all_ancestors.append(ancestors)
    return Ranking.of(all_direct, all_ancestors, inside.shape[1])


def _heads_first(direct: dict[int, float], heads: list[int]) -> dict[int, float]:
    """The head-word rule: "organic chemistry" goes under "chemistry", if that is there."""
    for head in direct.keys() & heads:
        direct = _demoted(direct) | {head: direct[head]}
    return direct


def _demoted(scores: dict[int, float]) -> dict[int, float]:
    return {candidate: _SECOND_GUESS * score for candidate, score in scores.items()}

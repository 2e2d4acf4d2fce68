"""What a model offers a guided tree: its guesses, and the pairs that it was trained on."""

import numpy as np

from arborvec.loader.arrays import Ints
from arborvec.loader.hypernyms.memory import Memory, selector
from arborvec.loader.hypernyms.ranker import Ranker
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.wording import LONGEST_HEAD, Wording
from arborvec.loader.tree.guided import Offers

_OFFERS = 12
# How far a guess counts beside a term's known hypernyms, or its head word.
_SECOND_GUESS = 0.2
# Small enough that a term skips a parent whose own path belongs to another of its senses.
_COST_OF_A_HOP = 0.1


def known_offers(memory: Memory, terms: Terms, rows: Ints, allowed: int | None = None) -> Offers:
    """The hypernyms that `rows` had in training, valued by nearness and by their sense's use."""
    pick = selector(memory.terms.rows(terms.names), len(memory.terms))
    weights, steps = (
        (pick[rows] @ known @ pick[:allowed].T).tolil() for known in (memory.above, memory.steps)
    )
    direct, above = [], []
    for parents, shares, hops in zip(weights.rows, weights.data, steps.data, strict=True):
        known = list(zip(parents, map(float, shares), map(int, hops), strict=True))
        direct.append({up: 0.6 + 0.4 * share - _COST_OF_A_HOP * (n - 1) for up, share, n in known})
        above.append({up: 0.5 + 0.5 * share for up, share, _ in known})
    return Offers(direct, above)


def offers_of(
    ranker: Ranker, terms: Terms, rows: Ints | None = None, allowed: int | None = None
) -> Offers:
    """Offers for `rows` (default: all), among the first `allowed` terms."""
    rows = np.arange(len(terms)) if rows is None else rows
    guesses = ranker.guess(terms, rows, allowed)
    known = known_offers(ranker.experts[0].memory, terms, rows, allowed)
    heads = (Wording(terms).inside[rows] == LONGEST_HEAD).tolil().rows
    all_direct, all_above = [], []
    for place, candidates in enumerate(guesses.candidates):
        real = candidates >= 0
        trust = _SECOND_GUESS if known.above[place] else 1
        direct, above = (
            dict(zip(candidates[real].tolist(), (trust * odds[place, real]).tolist(), strict=True))
            for odds in (guesses.direct, guesses.above)
        )
        # The head-word rule: "organic chemistry" goes under "chemistry", if that is there.
        for head in direct.keys() & heads[place] if trust == 1 else ():
            direct = {
                up: odds if up == head else _SECOND_GUESS * odds for up, odds in direct.items()
            }
        direct.update(known.direct[place])
        above.update(known.above[place])
        best = sorted(direct, key=direct.__getitem__, reverse=True)[:_OFFERS]
        all_direct.append({parent: direct[parent] for parent in best})
        all_above.append(above)
    return Offers(all_direct, all_above)

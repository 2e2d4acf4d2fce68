"""What a model offers a guided tree: its guesses, and the pairs that it was trained on."""

import numpy as np

from arborvec.loader.arrays import Ints
from arborvec.loader.hypernyms.memory import selector
from arborvec.loader.hypernyms.ranker import Ranker
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.wording import LONGEST_HEAD, Wording
from arborvec.loader.tree.guided import Offers

_OFFERS = 12
# How far a guess counts beside a term's known hypernyms, or its head word.
_SECOND_GUESS = 0.2


def offers_of(
    ranker: Ranker, terms: Terms, rows: Ints | None = None, allowed: int | None = None
) -> Offers:
    """Offers for `rows` (default: all), among the first `allowed` terms."""
    rows = np.arange(len(terms)) if rows is None else rows
    guesses, memory = ranker.guess(terms, rows, allowed), ranker.experts[0].memory
    pick = selector(memory.terms.rows(terms.names), len(memory.terms))
    known_direct, known_above = (
        (pick[rows] @ known @ pick[:allowed].T).tolil() for known in (memory.direct, memory.above)
    )
    heads = (Wording(terms).inside[rows] == LONGEST_HEAD).tolil().rows
    all_direct, all_above = [], []
    for place, candidates in enumerate(guesses.candidates):
        real = candidates >= 0
        trust = _SECOND_GUESS if known_above.rows[place] else 1
        direct, above = (
            dict(zip(candidates[real].tolist(), (trust * odds[place, real]).tolist(), strict=True))
            for odds in (guesses.direct, guesses.above)
        )
        # The head-word rule: "organic chemistry" goes under "chemistry", if that is there.
        for head in direct.keys() & heads[place] if trust == 1 else ():
            direct = {
                up: odds if up == head else _SECOND_GUESS * odds for up, odds in direct.items()
            }
        # A known hypernym counts by how common the sense that has it is.
        for parent, weight in zip(known_above.rows[place], known_above.data[place], strict=True):
            above[parent] = 0.5 + 0.5 * float(weight)
            direct[parent] = max(direct.get(parent, 0), _SECOND_GUESS * float(weight))
        for parent, weight in zip(known_direct.rows[place], known_direct.data[place], strict=True):
            direct[parent] = 0.6 + 0.4 * float(weight)
        best = sorted(direct, key=direct.__getitem__, reverse=True)[:_OFFERS]
        all_direct.append({parent: direct[parent] for parent in best})
        all_above.append(above)
    return Offers(all_direct, all_above)

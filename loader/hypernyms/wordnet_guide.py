"""A model of all of WordNet for one encoder, meant for terms that it has never seen."""

from collections.abc import Iterable

import numpy as np

from arborvec.loader.hypernyms.evidence import Evidence, Expert
from arborvec.loader.hypernyms.memory import Memory
from arborvec.loader.hypernyms.ranker import Ranker
from arborvec.loader.hypernyms.rehearsals import small_taxonomies
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.towers import fit_towers, popular_slots
from arborvec.loader.hypernyms.training import checked_memory, judge_for, seeded, shortlist_cases
from arborvec.loader.hypernyms.wording import words_of
from arborvec.loader.lexicon import Lexicon
from arborvec.loader.pairs import folded

EPOCHS = 5
_REHEARSALS = 100


def vocabulary(lexicon: Lexicon) -> list[str]:
    return sorted({folded(word) for word in lexicon.words})


def fit_wordnet_guide(
    lexicon: Lexicon,
    terms: Terms,
    exclude: Iterable[str] = (),
    seed: int = 0,
    epochs: int = EPOCHS,
    rehearsals: int = _REHEARSALS,
) -> Ranker:
    """`terms` is `vocabulary(lexicon)`, encoded. No pair has an excluded term on either side.

    The judge rehearses the job on small taxonomies that the LSTM is kept from seeing.
    """
    # Plurals and hyphens aside: "life sciences" also keeps "life science" out.
    spellings = set(map(words_of, exclude))
    banned = {name for name in terms.names if words_of(name) in spellings}
    memory = checked_memory(list(lexicon.pairs(n for n in terms.names if n not in banned)), terms)
    random, unseen, trials = (
        np.random.default_rng(seed),
        np.zeros(len(memory.terms) + 1, bool),
        [],
    )
    for number, pairs in zip(
        range(rehearsals), small_taxonomies(lexicon, seed, banned), strict=False
    ):
        truth = Memory.of(pairs, terms)
        queries = np.arange(len(truth.terms))
        if number % 3 == 2:
            # In every third, as in a user's list, WordNet has some of the terms.
            queries = queries[random.random(len(queries)) < 0.4]
        if len(queries) and len(truth.terms) > 1:
            unseen[memory.terms.rows([truth.terms.names[row] for row in queries.tolist()])] = True
            trials.append((truth, queries))
    hidden = unseen[memory.hyponyms] | unseen[memory.hypernyms]
    known, slots = memory.where(~hidden), popular_slots(memory.where(~hidden))
    with seeded(seed):
        networks = [fit_towers(known, memory.where(unseen[memory.hyponyms]), slots, epochs)]
        experts = [Expert(known, slots, networks)]
        cases = [
            shortlist_cases(Evidence(experts, truth.terms), rows, truth) for truth, rows in trials
        ]
        # The judge stops on whole taxonomies that it has not seen, or it learns each one's habits.
        judge = judge_for(
            [c._replace(groups=np.full_like(c.groups, n)) for n, c in enumerate(cases)]
        )
    return Ranker([Expert(memory, slots, networks)], judge, uses_power=False)

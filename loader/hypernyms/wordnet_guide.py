"""A model of all of WordNet for one encoder, meant for terms that it has never seen."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from arborvec.loader.hypernyms.evidence import Evidence, Expert
from arborvec.loader.hypernyms.memory import Memory
from arborvec.loader.hypernyms.ranker import Ranker
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.towers import fit_towers, popular_slots
from arborvec.loader.hypernyms.training import checked_memory, judge_for, seeded, shortlist_cases
from arborvec.loader.hypernyms.wording import words_of
from arborvec.loader.lexicon import Lexicon
from arborvec.loader.pairs import Pair, folded, without

EPOCHS = 6
_REHEARSALS = 120
_SIZES = range(40, 400)


def vocabulary(lexicon: Lexicon) -> list[str]:
    return sorted({folded(word) for word in lexicon.words})


def small_taxonomies(lexicon: Lexicon, seed: int) -> Iterator[list[Pair]]:
    """Disjoint subtrees of the nouns, in random order, each synset under its first word.

    Abstract and physical ones alternate, or plants and animals would crowd out the rest.
    """
    below = defaultdict(list)
    for edge in lexicon.hypernyms:
        if not edge.instance and ".n." in edge.above:
            below[edge.above].append(edge.below)

    def subtree(top: str) -> list[str]:
        members = [top]
        for member in members:
            members += below.get(member, ())
            if len(members) > _SIZES.stop:
                break
        return members

    def word(synset: str) -> str:
        return folded(synset.rsplit(".", 2)[0])

    halves: dict[bool, list[list[str]]] = {True: [], False: []}
    taken: set[str] = set()
    for top in np.random.default_rng(seed).permutation(sorted(below)).tolist():
        if len(members := subtree(top)) in _SIZES and taken.isdisjoint(members):
            taken.update(members)
            halves[any(up.startswith("abstraction.") for up in lexicon.above(top, 30))].append(
                members
            )
    for both in zip(halves[True], halves[False], strict=False):
        for members in both:
            inside = set(members)
            yield [
                Pair(word(low), word(high), hops)
                for low in members
                for high, hops in lexicon.above(low, 5).items()
                if high in inside and word(low) != word(high)
            ]


def fit_wordnet_guide(
    lexicon: Lexicon, terms: Terms, exclude: Iterable[str] = (), seed: int = 0, epochs: int = EPOCHS
) -> Ranker:
    """`terms` is `vocabulary(lexicon)`, encoded. No pair has an excluded term on either side.

    The judge rehearses the job on small taxonomies that the LSTM is kept from seeing.
    """
    # Plurals and hyphens aside: "life sciences" also keeps "life science" out.
    spellings = set(map(words_of, exclude))
    banned = {name for name in terms.names if words_of(name) in spellings}
    memory = checked_memory(list(lexicon.pairs(n for n in terms.names if n not in banned)), terms)
    random, unseen, rehearsals = (
        np.random.default_rng(seed),
        np.zeros(len(memory.terms) + 1, bool),
        [],
    )
    for number, pairs in zip(range(_REHEARSALS), small_taxonomies(lexicon, seed), strict=False):
        truth = Memory.of(without(pairs, banned), terms)
        queries = np.arange(len(truth.terms))
        if number % 3 == 2:
            # In every third, as in a user's list, WordNet has some of the terms.
            queries = queries[random.random(len(queries)) < 0.4]
        if len(queries) and len(truth.terms) > 1:
            unseen[memory.terms.rows([truth.terms.names[row] for row in queries])] = True
            rehearsals.append((truth, queries))
    hidden = unseen[memory.hyponyms] | unseen[memory.hypernyms]
    known, slots = memory.where(~hidden), popular_slots(memory.where(~hidden))
    with seeded(seed):
        networks = [fit_towers(known, memory.where(unseen[memory.hyponyms]), slots, epochs)]
        experts = [Expert(known, slots, networks)]
        judge = judge_for(
            [
                shortlist_cases(Evidence(experts, truth.terms), rows, truth)
                for truth, rows in rehearsals
            ]
        )
    return Ranker([Expert(memory, slots, networks)], judge, uses_power=False)

"""A model of all of WordNet for one encoder, meant for terms that it has never seen."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from arborvec.loader.core.pairs import folded
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.lstm import training
from arborvec.loader.models.lstm.ensemble import Ensemble
from arborvec.loader.models.lstm.model import LstmModel
from arborvec.loader.models.lstm.neighbourhood import Neighbourhood
from arborvec.loader.models.lstm.network import fit_network, popular_slots
from arborvec.loader.models.pairs.graph import TrainingGraph
from arborvec.loader.models.pairs.subtrees import wordnet_subtrees
from arborvec.loader.models.senses import training_senses
from arborvec.loader.text.lexicon import Lexicon
from arborvec.loader.text.wording import words_of

EPOCHS = 5
_SUBTREES = 100


def vocabulary(lexicon: Lexicon) -> list[str]:
    """WordNet's words in lower case, since a list in title case means the bird by "Turkey"."""
    return sorted({folded(word) for word in lexicon.words})


def fit_wordnet_guide(
    lexicon: Lexicon,
    terms: Terms,
    exclude: Iterable[str] = (),
    seed: int = 0,
    epochs: int = EPOCHS,
    subtrees: int = _SUBTREES,
) -> LstmModel:
    """Train the guide on WordNet's pairs.

    `terms` is `vocabulary(lexicon)`, encoded. No pair has an excluded term on either side.

    The reranker learns from small subtrees of WordNet, which are kept from the LSTM.
    """
    # Plurals and hyphens aside: "life sciences" also keeps "life science" out.
    spellings = {words_of(name, lexicon.lang) for name in exclude}
    banned = {name for name in terms.names if words_of(name, lexicon.lang) in spellings}
    pairs = list(lexicon.pairs(name for name in terms.names if name not in banned))
    graph, random = training.checked_graph(pairs, terms), np.random.default_rng(seed)
    # The last place takes the row -1.
    unseen, tasks = np.zeros(len(graph.terms) + 1, bool), []
    for number, subtree in enumerate(islice(wordnet_subtrees(lexicon, seed, banned), subtrees)):
        truth = TrainingGraph.of(subtree, terms)
        children = np.arange(len(truth.terms))
        if number % 3 == 2:
            # In every third, as in a user's list, WordNet has some of the terms.
            children = children[random.random(len(children)) < 0.4]
        if len(children) and len(truth.terms) > 1:
            unseen[graph.terms.rows(truth.terms.names[row] for row in children)] = True
            tasks.append((truth, children))
    known = graph.where(~(unseen[graph.hyponyms] | unseen[graph.hypernyms]))
    slots, examples = popular_slots(known), []
    with training.seeded(seed):
        networks = [fit_network(known, graph.where(unseen[graph.hyponyms]), slots, epochs)]
        for number, (truth, children) in enumerate(tasks):
            around = Neighbourhood(truth.terms, known.centred(truth.terms.vectors), lexicon.lang)
            scorer = training.untrained_scorer(around, Ensemble(known, slots, networks))
            found = training.shortlist_examples(scorer, children, truth)
            # The reranker validates on whole subtrees, or it would learn each one's habits.
            examples.append(found._replace(groups=np.full_like(found.groups, number)))
        reranker = training.reranker_for(examples)
    return LstmModel(
        [Ensemble(graph, slots, networks)],
        reranker,
        examples[0].feature_names,
        terms.encoder,
        uses_counts=False,
        uses_definitions=False,
        senses=training_senses(lexicon, pairs),
    )

"""Fitting the LSTM model. Its reranker only ever learns from pairs that the networks lacked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch

from arborvec.errors import InputError
from arborvec.loader.core import devices
from arborvec.loader.core.arrays import Floats, Ints
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.ranking import entries
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.lstm.cell import best_device
from arborvec.loader.models.lstm.ensemble import Ensemble, EnsembleFeatures
from arborvec.loader.models.lstm.model import LstmModel
from arborvec.loader.models.lstm.neighbourhood import Neighbourhood
from arborvec.loader.models.lstm.network import fit_network, popular_slots
from arborvec.loader.models.lstm.reranker import Reranker, fit_reranker
from arborvec.loader.models.lstm.scorer import LstmScorer
from arborvec.loader.models.model import named_columns
from arborvec.loader.models.pairs.graph import TrainingGraph
from arborvec.loader.models.ranking import shortlists
from arborvec.output import log

FOLDS = 5
EPOCHS = 40
_FEWEST_HYPONYMS = 20
_MOST_CHILDREN_A_FOLD = 4000


class Examples(NamedTuple):
    """Training data for the reranker."""

    features: Floats
    labels: Floats
    # Examples of one group, such as one child's, stay together when some are set aside.
    groups: Ints
    feature_names: list[str]


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch, and give the caller's own random state back afterwards."""
    # By default, this would start every GPU.
    gpus = [device] if (device := best_device()).type == "cuda" else []
    with devices.memory_errors(), torch.random.fork_rng(gpus):
        torch.manual_seed(seed)
        yield


def untrained_scorer(
    around: Neighbourhood, ensemble: Ensemble, *background: EnsembleFeatures
) -> LstmScorer:
    """The shortlists and features that `ensemble` gives, before there is a reranker."""
    own = EnsembleFeatures(ensemble, around.terms, around.points, exact=False)
    return LstmScorer(around, [own, *background])


def shortlist_examples(scorer: LstmScorer, children: Ints, truth: TrainingGraph) -> Examples:
    parts, names = [], []
    for places, candidates in shortlists(scorer, children):
        features = scorer.features(children[places], candidates)
        names, real = list(features), candidates >= 0
        low = children[places][np.nonzero(real)[0]]
        parts.append((low, candidates[real], named_columns(features, names)))
    low, high, stacked = (np.concatenate(part) for part in zip(*parts, strict=True))
    rows = truth.rows_of(scorer.terms.names)
    in_truth = (rows[low] >= 0) & (rows[high] >= 0)
    labels = [
        in_truth & (entries(known, rows[low], rows[high]) > 0)
        for known in (truth.direct, truth.above)
    ]
    return Examples(stacked, np.stack(labels, axis=1), low, names)


def reranker_for(examples: Sequence[Examples]) -> Reranker:
    columns = zip(*(each[:3] for each in examples), strict=True)
    return fit_reranker(*(np.concatenate(column) for column in columns))


def checked_graph(pairs: Sequence[Pair], terms: Terms) -> TrainingGraph:
    graph = TrainingGraph.of(pairs, terms)
    if len(graph.children) < _FEWEST_HYPONYMS:
        raise InputError(
            f"Only {len(graph.children)} training terms have a hypernym with a vector, and "
            f"training needs {_FEWEST_HYPONYMS}. Use pairs that cover more of the vocabulary."
        )
    return graph


def fit_lstm_model(
    pairs: Sequence[Pair],
    terms: Terms,
    *,
    lang: str = "eng",
    seed: int = 0,
    networks: int = FOLDS,
    epochs: int = EPOCHS,
    background: Ensemble | None = None,
    unfair_names: Sequence[str] = (),
) -> LstmModel:
    """A model that ranks hypernyms among `terms`. Each network validates on its own fifth."""
    graph = checked_graph(pairs, terms)
    folds = np.full(len(graph.terms), -1)
    shuffled = np.random.default_rng(seed).permutation(graph.children)
    folds[shuffled] = np.arange(len(shuffled)) % FOLDS
    around = Neighbourhood(terms, graph.centred(terms.vectors), lang)
    slots, others = popular_slots(graph), [background] if background else []
    consulted = [EnsembleFeatures(e, terms, e.graph.centred(terms.vectors), False) for e in others]
    start = background.networks[0] if background else None
    fitted, examples = [], []
    with seeded(seed):
        for fold in range(networks):
            log.info("Training network %d of %d.", fold + 1, networks)
            held = folds[graph.hyponyms] == fold
            known, validation = graph.where(~held), graph.where(held)
            fitted.append(fit_network(known, validation, slots, epochs, start))
            scorer = untrained_scorer(around, Ensemble(known, slots, fitted[-1:]), *consulted)
            rows = terms.rows(graph.terms.names[row] for row in validation.children)
            rows = rows[:: -(-len(rows) // _MOST_CHILDREN_A_FOLD)]
            examples.append(shortlist_examples(scorer, rows, graph))
        reranker = reranker_for(examples)
    return LstmModel(
        [Ensemble(graph, slots, fitted), *others],
        reranker,
        examples[0].feature_names,
        terms.encoder,
        uses_counts=terms.counts is not None,
        uses_definitions=any(terms.definitions or ()),
        unfair_names=unfair_names,
    )

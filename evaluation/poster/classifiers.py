"""Two classifiers for the poster's task, telling true pairs from false, that learn from both."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.special import logit
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from arborvec.loader.core.arrays import NOBODY, Flags, Floats, Ints, group_by, spans, unit
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.lstm.ensemble import Ensemble
from arborvec.loader.models.lstm.neighbourhood import Neighbourhood
from arborvec.loader.models.lstm.network import fit_network, popular_slots
from arborvec.loader.models.lstm.scorer import LstmScorer
from arborvec.loader.models.lstm.training import (
    EPOCHS,
    FOLDS,
    Examples,
    checked_graph,
    reranker_for,
    seeded,
    untrained_scorer,
)
from arborvec.loader.models.model import named_columns

# (hyponyms' rows, hypernyms' rows) -> the log odds that each pair is true.
Odds = Callable[[Ints, Ints], Floats]

_STEPS, _BATCH = 700, 256


def sides_of(pairs: Sequence[Pair], terms: Terms) -> tuple[Ints, Ints]:
    return terms.rows([p.hyponym for p in pairs]), terms.rows([p.hypernym for p in pairs])


def fit_pair_reranker(
    pairs: Sequence[Pair], terms: Terms, *, unseen_terms: bool, seed: int
) -> Odds:
    """The features of the model that `train` fits, with a reranker fitted on labelled pairs.

    With `unseen_terms` it learns to classify pairs of which neither side was in training.
    """
    graph = checked_graph(pairs, terms)
    low, high = sides_of(pairs, terms)
    labels = np.array([[pair.true and pair.hops == 1, pair.true] for pair in pairs])
    rows = terms.rows(graph.terms.names)
    lots = np.random.default_rng(seed).integers(0, 2**30, (2, len(terms)))

    def sides_held(low: Ints, high: Ints, fold: int) -> tuple[Flags, Flags]:
        """Whether each pair is kept from the LSTM, and whether the reranker learns from it."""
        if unseen_terms:
            sides = lots[0, low] % 3 == fold, lots[0, high] % 3 == fold
            return sides[0] | sides[1], sides[0] & sides[1]
        # The same lot for a pair and its reverse would hide what a test pair gets to see.
        held = (lots[0, low] ^ lots[1, high]) % FOLDS == fold
        return held, held

    # A vector of a hypernym's own would hold what the LSTM must learn to read from unseen terms.
    slots, fitted, examples = popular_slots(graph) * (not unseen_terms), [], []
    around = Neighbourhood(terms, graph.centred(terms.vectors), "eng")
    with seeded(seed):
        for fold in range(3 if unseen_terms else FOLDS):
            hidden, fair = sides_held(rows[graph.hyponyms], rows[graph.hypernyms], fold)
            known = graph.where(~hidden)
            fitted.append(fit_network(known, graph.where(fair), slots, EPOCHS))
            scorer = untrained_scorer(around, Ensemble(known, slots, fitted[-1:]))
            if (chosen := sides_held(low, high, fold)[1]).any():
                features, names = _features(scorer, low[chosen], high[chosen])
                groups = (high if unseen_terms else low)[chosen]
                examples.append(Examples(features, labels[chosen], groups, names))
        reranker = reranker_for(examples)
    whole = untrained_scorer(around, Ensemble(graph, slots, fitted))
    return lambda low, high: logit(
        reranker.probabilities(_features(whole, low, high)[0])[:, 1].clip(1e-5, 1 - 1e-5)
    )


def _features(scorer: LstmScorer, low: Ints, high: Ints) -> tuple[Floats, list[str]]:
    """The features of given pairs, in their order, and the features' names."""
    children, by_child, order, parts = np.unique(low), group_by(low, len(scorer.terms)), [], []
    for places in scorer.batches(children):
        pairs = [by_child[child] for child in children[places]]
        candidates = np.full((len(pairs), max(map(len, pairs))), NOBODY)
        for row, own in zip(candidates, pairs, strict=True):
            row[: len(own)] = high[own]
        features = scorer.features(children[places], candidates)
        order += pairs
        parts.append(named_columns(features, list(features)))
    return np.concatenate(parts)[np.argsort(np.concatenate(order))], list(features)


def fit_vector_classifier(pairs: Sequence[Pair], terms: Terms, seed: int) -> Odds:
    """A network on the two vectors alone. Unlike the LSTM, it learns from the false pairs too."""
    directions, width = unit(terms.vectors), terms.vectors.shape[1]
    points = torch.from_numpy(unit(directions - directions.mean(axis=0))) * width**0.5
    sides = torch.from_numpy(np.stack(sides_of(pairs, terms)))
    labels = torch.tensor([float(pair.true) for pair in pairs])

    def features(ends: Tensor, noise: float) -> Tensor:
        cosine = points[ends].prod(dim=0).mean(dim=1, keepdim=True)
        low, high = nn.functional.dropout(points[ends], noise)
        return torch.cat([low, high, low * high / 2, 8 * cosine], dim=1)

    with seeded(seed):
        network = nn.Sequential(
            nn.Linear(3 * width + 1, 256), nn.GELU(), nn.Dropout(0.3), nn.Linear(256, 1)
        )
        optimiser = torch.optim.AdamW(network.parameters(), 1e-3, weight_decay=0.1, fused=True)
        mean = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99))
        for batch in torch.randint(len(pairs), (_STEPS, _BATCH)):
            optimiser.zero_grad()
            logits = network(features(sides[:, batch], 0.3))[:, 0]
            nn.functional.binary_cross_entropy_with_logits(logits, labels[batch]).backward()
            optimiser.step()
            mean.update_parameters(network)

    @torch.no_grad()
    def odds(low: Ints, high: Ints) -> Floats:
        ends = torch.from_numpy(np.stack([low, high]))
        parts = [mean.eval()(features(ends[:, span], 0)) for span in spans(len(low), 4096)]
        return torch.cat(parts)[:, 0].numpy()

    return odds

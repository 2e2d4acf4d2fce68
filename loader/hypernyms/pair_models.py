"""Telling true pairs from false ones, where both are given: the poster's task."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.special import logit
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from arborvec.loader.arrays import Flags, Floats, Ints, group_by, spans, unit
from arborvec.loader.hypernyms.evidence import Evidence, Expert
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.towers import fit_towers, popular_slots
from arborvec.loader.hypernyms.training import (
    EPOCHS,
    FOLDS,
    Cases,
    checked_memory,
    judge_for,
    seeded,
)
from arborvec.loader.pairs import Pair

# (hyponyms' rows, hypernyms' rows) -> the log odds that each pair is true.
Odds = Callable[[Ints, Ints], Floats]

_STEPS, _BATCH = 700, 256


def sides_of(pairs: Sequence[Pair], terms: Terms) -> tuple[Ints, Ints]:
    return terms.rows([p.hyponym for p in pairs]), terms.rows([p.hypernym for p in pairs])


def fit_pair_judge(pairs: Sequence[Pair], terms: Terms, *, unseen_terms: bool, seed: int) -> Odds:
    """The default model, with its judge fitted on labelled pairs rather than on shortlists.

    With `unseen_terms` it learns to judge pairs of which neither side was in training.
    """
    memory = checked_memory(pairs, terms)
    low, high = sides_of(pairs, terms)
    labels = np.array([[pair.true and pair.hops == 1, pair.true] for pair in pairs])
    rows = terms.rows(memory.terms.names)
    lots = np.random.default_rng(seed).integers(0, 2**30, (2, len(terms)))

    def sides_held(low: Ints, high: Ints, fold: int) -> tuple[Flags, Flags]:
        """Whether each pair is kept from the experts, and whether the judge may learn from it."""
        if unseen_terms:
            sides = lots[0, low] % 3 == fold, lots[0, high] % 3 == fold
            return sides[0] | sides[1], sides[0] & sides[1]
        # The same lot for a pair and its reverse would hide what a test pair gets to see.
        held = (lots[0, low] ^ lots[1, high]) % FOLDS == fold
        return held, held

    # A vector of a hypernym's own would hold what the towers must learn to read from unseen terms.
    slots, fitted, cases = popular_slots(memory) * (not unseen_terms), [], []
    with seeded(seed):
        for fold in range(3 if unseen_terms else FOLDS):
            hidden, fair = sides_held(rows[memory.hyponyms], rows[memory.hypernyms], fold)
            known = memory.where(~hidden)
            fitted.append(fit_towers(known, memory.where(fair), slots, EPOCHS))
            evidence = Evidence([Expert(known, slots, fitted[-1:])], terms)
            if (chosen := sides_held(low, high, fold)[1]).any():
                features = _features(evidence, low[chosen], high[chosen])
                cases.append(
                    Cases(features, labels[chosen], (high if unseen_terms else low)[chosen])
                )
        judge = judge_for(cases)
    whole = Evidence([Expert(memory, slots, fitted)], terms)
    return lambda low, high: logit(
        judge.probabilities(_features(whole, low, high))[:, 1].clip(1e-5, 1 - 1e-5)
    )


def _features(evidence: Evidence, low: Ints, high: Ints) -> Floats:
    """The features of given pairs, in their order."""
    by_query, order, parts = group_by(low, len(evidence.terms)), [], []
    for rows in evidence.batches(np.unique(low)):
        order.append(np.concatenate([by_query[row] for row in rows]))
        parts.append(evidence.of(rows, (np.searchsorted(rows, low[order[-1]]), high[order[-1]]))[2])
    features: Floats = np.concatenate(parts)[np.argsort(np.concatenate(order))]
    return features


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

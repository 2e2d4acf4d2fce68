"""The two models of Rodriguez's poster. Each gives a pair a squared error; a low one accepts it.

Both take vectors of unit length, since the LSTM's output lies within plus and minus 1.
"""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from arborvec.loader.core.arrays import Flags, Floats, group_by, spans
from arborvec.loader.models.lstm.cell import CoupledLayer, best_device
from arborvec.loader.search.kmeans import kmeans, nearest_centres

# The poster does not say what the sequence is. Two steps are the fewest that use the recurrence.
STEPS = 2
BATCH = 50
_PATIENCE = 2
_RIDGE = 0.1


class Labelled(NamedTuple):
    low: Floats
    high: Floats
    true: Flags


# Pairs -> their errors.
Errors = Callable[[Labelled], Floats]


def best_threshold(errors: Floats, true: Flags) -> tuple[float, float]:
    """The cut that gets most pairs right, and its accuracy."""
    cuts = np.append(np.unique(errors), np.inf)
    accepted = np.searchsorted(np.sort(errors[true]), cuts)
    refused = (~true).sum() - np.searchsorted(np.sort(errors[~true]), cuts)
    best = int((accepted + refused).argmax())
    return float(cuts[best]), float((accepted + refused)[best] / len(true))


def fit_projection(training: Labelled, clusters: int, seed: int) -> Errors:
    """Piecewise projection (Fu et al. 2014): one matrix for each cluster of offsets."""
    low, high = training.low[training.true], training.high[training.true]
    centres = kmeans(high - low, clusters, seed, spherical=False, rounds=20)
    ridge = _RIDGE * np.eye(low.shape[1])
    matrices = [
        np.linalg.solve(low[rows].T @ low[rows] + ridge, low[rows].T @ high[rows])
        for rows in group_by(nearest_centres(high - low, centres), len(centres))
    ]

    def errors(pairs: Labelled) -> Floats:
        found = np.empty(len(pairs.true))
        members = group_by(nearest_centres(pairs.high - pairs.low, centres), len(centres))
        for rows, matrix in zip(members, matrices, strict=True):
            found[rows] = ((pairs.low[rows] @ matrix - pairs.high[rows]) ** 2).sum(axis=1)
        return found

    return errors


class StackedLstm(nn.Module):
    """Maps a hyponym's vector to its hypernym's: the top layer's last output is the answer."""

    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        stack = [CoupledLayer(width, width) for _ in range(layers)]
        for place, layer in enumerate(stack):
            # Half-open gates shrink a signal about threefold. Unless the first weights make up for
            # that, nothing of the input reaches the seventh layer.
            spread = (
                1 if place == 0 else 0.3 / width**0.5 if place == layers - 1 else 3 / width**0.5
            )
            nn.init.normal_(layer.from_input.weight, std=spread)
        self.layers = nn.ModuleList(stack)
        self.dropout = nn.Dropout(dropout)

    def forward(self, vectors: Tensor) -> Tensor:
        steps = [vectors] * STEPS
        for layer in self.layers[:-1]:
            steps = layer(steps)
        outputs: list[Tensor] = self.layers[-1]([self.dropout(step) for step in steps])
        return outputs[-1]


def fit_lstm(
    training: Labelled, validation: Labelled, layers: int, dropout: float, epochs: int
) -> Errors:
    """Fit a stacked LSTM by squared loss on the true pairs. Draws on torch's global seed."""

    def squared(network: nn.Module, low: Tensor, high: Tensor, _true: Tensor) -> Tensor:
        errors: Tensor = ((network(low) - high) ** 2).sum(dim=1)
        return errors

    network = StackedLstm(training.low.shape[1], layers, dropout)
    true_pairs = Labelled(*(column[training.true] for column in training))  # type: ignore[arg-type]
    return _fit(network, squared, true_pairs, validation, epochs)


def fit_hypernym_only(training: Labelled, validation: Labelled, epochs: int) -> Errors:
    """A classifier that never sees the hyponym: what memorising popular hypernyms is worth."""
    width = training.high.shape[1]

    def surprise(network: nn.Module, _low: Tensor, high: Tensor, true: Tensor) -> Tensor:
        logits = network(high * width**0.5)[:, 0]
        return nn.functional.binary_cross_entropy_with_logits(
            logits, true.float(), reduction="none"
        )

    network = nn.Sequential(nn.Linear(width, 256), nn.ReLU(), nn.Linear(256, 1))
    return _fit(network, surprise, training, validation, epochs)


def _fit(
    network: nn.Module,
    loss: Callable[[nn.Module, Tensor, Tensor, Tensor], Tensor],
    training: Labelled,
    validation: Labelled,
    epochs: int,
) -> Errors:
    """Train until validation accuracy stops rising. A pair's error is its loss, were it true."""
    device = best_device()
    optimiser = torch.optim.Adam(network.to(device).parameters(), 1e-3, fused=True)
    columns = [torch.from_numpy(column).to(device) for column in training]

    @torch.no_grad()
    def errors(pairs: Labelled) -> Floats:
        low, high = (torch.from_numpy(side).to(device) for side in (pairs.low, pairs.high))
        true = torch.ones(len(low), device=device)
        parts = [loss(network.eval(), low[s], high[s], true[s]) for s in spans(len(low), 2048)]
        return torch.cat(parts).cpu().numpy()

    best, best_accuracy, best_epoch = network.state_dict(), -1.0, 0
    # A small set goes round several times between two looks at the validation pairs.
    laps = max(1, 2500 // len(training.true))
    for epoch in range(epochs):
        network.train()
        order = torch.cat([torch.randperm(len(training.true)) for _ in range(laps)])
        for batch in order.split(BATCH):
            optimiser.zero_grad()
            (loss(network, *(column[batch] for column in columns)).sum() / 2).backward()
            optimiser.step()
        accuracy = best_threshold(errors(validation), validation.true)[1]
        if accuracy > best_accuracy:
            best, best_accuracy, best_epoch = copy.deepcopy(network.state_dict()), accuracy, epoch
        elif epoch - best_epoch >= _PATIENCE:
            break
    network.load_state_dict(best)
    return errors

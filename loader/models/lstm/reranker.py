"""A small network that turns the features of a pair into calibrated probabilities."""

import copy

import numpy as np
import torch
from torch import Tensor, nn

from arborvec.loader.core.arrays import Floats, Ints, spans

_WIDTH = 96
_EPOCHS = 40
_PATIENCE = 3


class Reranker(nn.Module):
    """Scores a candidate from its features, as a direct hypernym and as any hypernym."""

    mean: Tensor
    spread: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.linear = nn.Linear(features, 2)
        self.deep = nn.Sequential(
            nn.Linear(features, _WIDTH),
            nn.SiLU(),
            nn.Linear(_WIDTH, _WIDTH),
            nn.SiLU(),
            nn.Linear(_WIDTH, 2),
        )

    def forward(self, features: Tensor) -> Tensor:
        scaled = ((features - self.mean) / self.spread).clamp(-8, 8)
        logits: Tensor = self.linear(scaled) + self.deep(scaled)
        return logits

    @torch.no_grad()
    def probabilities(self, features: Floats) -> Floats:
        found: Floats = self(torch.from_numpy(features)).sigmoid().numpy()
        return found


def fit_reranker(features: Floats, labels: Floats, groups: Ints) -> Reranker:
    """Fit by log loss, which calibrates. A seventh of the groups decides when to stop."""
    inputs, targets = torch.from_numpy(features), torch.from_numpy(labels.astype(np.float32))
    reranker = Reranker(features.shape[1])
    reranker.mean = inputs.mean(dim=0)
    # A feature that never varied in training says nothing later, whatever its value.
    reranker.spread = torch.where(inputs.std(dim=0) > 1e-5, inputs.std(dim=0), 1e9)
    reranker.linear.bias.data = targets.mean(dim=0).logit(1e-4)
    held = torch.from_numpy(np.unique(groups, return_inverse=True)[1] % 7 == 0)
    training = torch.nonzero(~held)[:, 0]
    batches = list(spans(len(training), int(np.clip(len(training) // 64, 32, 1024))))
    optimiser = torch.optim.AdamW(reranker.parameters(), 3e-3, weight_decay=0.1, fused=True)
    averaging = torch.optim.swa_utils.get_ema_multi_avg_fn(1 - 1 / max(2, len(batches)))
    mean = torch.optim.swa_utils.AveragedModel(reranker, multi_avg_fn=averaging)
    loss_of = nn.BCEWithLogitsLoss()
    best, best_loss, best_epoch = reranker, np.inf, 0
    for epoch in range(_EPOCHS):
        order = training[torch.randperm(len(training))]
        for span in batches:
            optimiser.zero_grad()
            loss_of(reranker(inputs[order[span]]), targets[order[span]]).backward()
            optimiser.step()
            mean.update_parameters(reranker)
        with torch.no_grad():
            loss = float(loss_of(mean(inputs[held]), targets[held]))
        if loss < best_loss:
            assert isinstance(mean.module, Reranker)
            best, best_loss, best_epoch = copy.deepcopy(mean.module), loss, epoch
        elif epoch - best_epoch >= _PATIENCE:
            break
    return best.eval()

"""The model's core: an LSTM that steps upward from a term, trained to rank hypernyms.

The term's vector is fed for two steps. The first output points at its direct hypernyms, the
second at all of its ancestors. A second, small network describes each candidate.
"""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from arborvec.loader.core.arrays import Ints, spans
from arborvec.loader.core.cpu_features import cpu_has_bfloat16
from arborvec.loader.models.lstm.cell import CoupledLayer, best_device
from arborvec.loader.models.pairs.graph import TrainingGraph, shares
from arborvec.output import progress

STEPS = 2
WIDTH = 256
LAYERS = 2
DROPOUT = 0.3
NOISE = 0.2
RATE = 2e-3
DECAY = 0.05
SHARPNESS = 5.0
_RANDOM_CANDIDATES = 512
_PATIENCE = 2


class HypernymLstm(nn.Module):
    def __init__(self, width: int, popular: int) -> None:
        """`popular` hypernyms get a vector of their own, beside the one that their term has."""
        super().__init__()
        hidden = min(WIDTH, 8 * width)
        self.entry = nn.Linear(width, hidden)
        self.layers = nn.ModuleList(CoupledLayer(hidden, hidden) for _ in range(LAYERS))
        self.exits = nn.ModuleList(nn.Linear(hidden, width) for _ in range(STEPS))
        self.describe = nn.Sequential(
            nn.Linear(width, hidden),
            nn.GELU(),
            nn.Dropout(DROPOUT),
            nn.Linear(hidden, width + STEPS),
        )
        self.own = nn.Embedding(popular + 1, width + STEPS, padding_idx=0)
        nn.init.zeros_(self.own.weight)
        self.dropout, self.noise = nn.Dropout(DROPOUT), nn.Dropout(NOISE)
        self.scale = width**0.5

    def upward(self, points: Tensor) -> Tensor:
        """The terms' vectors as children.

        [step, term, width + STEPS]. The last columns pick that step's bias from a candidate.
        """
        points = self.noise(points)
        steps = [self.entry(points * self.scale)] * STEPS
        for layer in self.layers:
            outputs = layer([nn.functional.layer_norm(step, step.shape[-1:]) for step in steps])
            steps = [step + 4 * self.dropout(out) for step, out in zip(steps, outputs, strict=True)]
        aims = [
            points + out(step) / self.scale for out, step in zip(self.exits, steps, strict=True)
        ]
        biases = torch.eye(STEPS, device=points.device)[:, None].expand(-1, len(points), -1)
        return SHARPNESS * torch.cat([torch.stack(aims), biases], dim=-1)

    def candidates(self, points: Tensor, slots: Tensor) -> Tensor:
        learnt = self.describe(points * self.scale) + self.own(slots) * 3
        described: Tensor = nn.functional.pad(points, (0, STEPS)) + learnt / self.scale
        return described


def popular_slots(graph: TrainingGraph) -> Ints:
    """For each term, its row in `HypernymLstm.own`: 0 unless it is the hypernym of several."""
    popular = np.bincount(graph.hypernyms, minlength=len(graph.terms)) >= 3
    return np.where(popular, np.cumsum(popular), 0)


def fit_network(
    graph: TrainingGraph,
    validation: TrainingGraph,
    slots: Ints,
    epochs: int,
    start: HypernymLstm | None = None,
) -> HypernymLstm:
    """Train until the validation pairs stop ranking better. Draws on torch's global seed."""
    device = best_device()
    network = HypernymLstm(graph.points.shape[1], int(slots.max())).to(device)
    if start:
        shared = {name: value for name, value in start.state_dict().items() if name != "own.weight"}
        network.load_state_dict(shared, strict=False)
    points, own = torch.from_numpy(graph.points).to(device), torch.from_numpy(slots).to(device)
    size = int(np.clip(len(graph.children) // 32, 16, 512))
    batches = list(spans(len(graph.children), size))
    targets = [shares(graph.direct), shares(graph.above)]
    # A batch ranks its own hypernyms and a few random terms. Popular ones turn up more often than
    # their due, which this undoes.
    missed = np.exp(-np.bincount(graph.hypernyms, minlength=len(points)) / len(batches))
    drawn = 1 - missed * max(0, 1 - _RANDOM_CANDIDATES / len(points))
    correction = torch.from_numpy(np.log(drawn)).to(device, torch.float32)
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
    mean = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / max(2, len(batches))))
    fast = device.type == "cpu" and cpu_has_bfloat16()

    def loss_of(rows: Ints) -> Tensor:
        wanted = [target[rows] for target in targets]
        extra = torch.randperm(len(points))[:_RANDOM_CANDIDATES].numpy()
        columns = np.union1d(wanted[1].indices, extra)
        # oneDNN compiles a kernel for each shape, so the shapes are kept few.
        padded = torch.from_numpy(np.pad(columns, (0, -len(columns) % 256))).to(device)
        batch = torch.from_numpy(rows).to(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=fast):
            logits = (
                network.upward(points[batch]) @ network.candidates(points[padded], own[padded]).T
            )
        offsets = torch.where(batch[:, None] == padded, 1e4, correction[padded])
        offsets[:, len(columns) :] = 1e4
        log_shares = (logits.float() - offsets).log_softmax(dim=-1)
        parts = [part.tocoo() for part in wanted]
        steps = np.repeat(np.arange(STEPS), [part.nnz for part in parts])
        where = np.concatenate([part.row for part in parts])
        which = np.searchsorted(columns, np.concatenate([part.col for part in parts]))
        weights = torch.from_numpy(np.concatenate([part.data for part in parts])).to(device)
        return -(log_shares[steps, where, which] * weights).sum() / len(rows)

    best, best_score, best_epoch = network, -1.0, 0
    with progress("Training the LSTM", epochs * len(batches), "batches") as advance:
        for epoch in range(epochs):
            order = graph.children[torch.randperm(len(graph.children)).numpy()]
            for span in batches:
                optimiser.zero_grad()
                loss_of(order[span]).backward()
                optimiser.step()
                mean.update_parameters(network)
                advance(1)
            assert isinstance(mean.module, HypernymLstm)
            score = _reciprocal_rank(mean.module.eval(), points, own, validation)
            if score > best_score:
                best, best_score, best_epoch = copy.deepcopy(mean.module), score, epoch
            elif epoch - best_epoch >= _PATIENCE:
                break
    return best.cpu().eval()


@torch.no_grad()
def _reciprocal_rank(
    network: HypernymLstm, points: Tensor, own: Tensor, validation: TrainingGraph
) -> float:
    rows = validation.children[:: max(1, len(validation.children) // 1000)]
    candidates, total = network.candidates(points, own), 0.0
    for span in spans(len(rows), 256):
        logits = (network.upward(points[rows[span]]) @ candidates.T).cpu().numpy()
        logits[:, np.arange(logits.shape[1]), rows[span]] = -np.inf
        for scores, truth in zip(logits, (validation.direct, validation.above), strict=True):
            first = np.where(truth[rows[span]].toarray() > 0, scores, -np.inf).max(axis=1)
            total += float((1 / (scores >= first[:, None]).sum(axis=1)).sum())
    return total / max(1, STEPS * len(rows))

"""The stacked LSTM with one coupled gate, which `torch.nn.LSTM` cannot express."""

import torch
from torch import Tensor, nn

from arborvec.loader.core import devices


class CoupledLayer(nn.Module):
    """C = f * C_prev + (1 - f) * c, and h = o * tanh(C)."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.from_input = nn.Linear(inputs, 3 * width)
        self.from_hidden = nn.Linear(width, 3 * width, bias=False)

    def forward(self, steps: list[Tensor]) -> list[Tensor]:
        outputs: list[Tensor] = []
        cell: Tensor | float = 0.0
        for step in steps:
            gates = self.from_input(step)
            if outputs:
                gates = gates + self.from_hidden(outputs[-1])
            forget, output, candidate = gates.chunk(3, dim=-1)
            forget = forget.sigmoid()
            cell = state = forget * cell + (1 - forget) * candidate.tanh()
            outputs.append(output.sigmoid() * state.tanh())
        return outputs


def best_device() -> torch.device:
    return torch.device(devices.chosen())

"""Exact search's dense pass in torch: on a GPU, or in bfloat16 on a CPU that has it.

The pass only has to be within a known error, since `decide` measures the contenders again.
"""

from collections.abc import Iterator

import numpy as np
import torch

from arborvec.loader.core.arrays import Floats, Ints, spans
from arborvec.loader.search import exact
from arborvec.loader.search.decide import Probe
from arborvec.loader.search.problem import Problem

# The sum is taken in float32 and then rounded to bfloat16's 8 bits.
_BFLOAT16_SUM_ROUNDING = 2.0**-8


def probes(problem: Problem, rows: Ints, device: torch.device, low: bool) -> Iterator[Probe]:
    """Exact search, in bfloat16 if `low`."""
    points = torch.from_numpy(problem.points).to(device, torch.bfloat16 if low else torch.float32)
    half_norms = torch.from_numpy(problem.half_norms).to(device, torch.float32)
    tile_rows, tile_columns = (1024, 2048) if device.type == "cpu" else (8192, 32768)

    def sweep(batch: Ints, size: int, count: int) -> Floats:
        closest = np.full((len(batch), count), np.inf, np.float32)
        for span in spans(len(batch), tile_rows):
            chosen = torch.from_numpy(batch[span]).to(device)
            queries, visible = points[chosen].T.contiguous(), problem.visible[batch[span]]
            limits = torch.from_numpy(visible).to(device)
            for columns in spans(visible[-1], tile_columns):
                products = points[columns] @ queries
                if problem.metric == "l2":
                    products = products - half_norms[columns, None]
                if columns.stop > visible[0]:
                    indices = torch.arange(columns.start, columns.stop, device=device)
                    products.masked_fill_(indices[:, None] >= limits, -torch.inf)
                offset = half_norms[chosen] if problem.metric == "l2" else 1.0
                gaps = (offset - _chunk_maxima(products, size)).T.cpu().numpy()
                first = columns.start // size
                closest[span, first : first + gaps.shape[1]] = gaps
        return closest

    return exact.probes(problem, rows, sweep, _rounding(problem, points) if low else 0)


def _chunk_maxima(products: torch.Tensor, size: int) -> torch.Tensor:
    if len(products) % size:
        padding = (0, 0, 0, -len(products) % size)
        products = torch.nn.functional.pad(products, padding, value=-torch.inf)
    chunks = products.view(-1, size, products.shape[1])
    if chunks.dtype == torch.bfloat16:
        # Positive floats order as their bits do, and integer maxima are several times faster.
        maxima = chunks.view(torch.int16).amax(dim=1)
        negative = (maxima < 0).any(dim=1)
        best = maxima.view(torch.bfloat16)
        best[negative] = chunks[negative].amax(dim=1)
        return best.float()
    return chunks.amax(dim=1)


def _rounding(problem: Problem, rounded: torch.Tensor) -> float:
    """A bound on a product's error, from how far rounding really moved the points."""
    moved = 0.0
    for span in spans(problem.size, 4096):
        points = torch.from_numpy(problem.points[span])
        shifts = (rounded[span].cpu().float() - points).norm(dim=1)
        moved = max(moved, float((shifts / points.norm(dim=1).clamp(min=1e-30)).max()))
    return (1 + moved) ** 2 * (1 + _BFLOAT16_SUM_ROUNDING) - 1

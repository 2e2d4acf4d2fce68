"""Running the chosen search, and checking an approximate one against exact search."""

from collections.abc import Iterator, Sequence

import numpy as np

from arborvec.loader.core import devices
from arborvec.loader.core.arrays import Ints
from arborvec.loader.core.cpu_features import cpu_has_bfloat16
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.search import cells, exact
from arborvec.loader.search.annoy_search import annoy_router
from arborvec.loader.search.decide import Probe, decide
from arborvec.loader.search.problem import Problem
from arborvec.output import Advance, no_progress

AUDIT_SIZE = 500
# Below this many multiplications, importing torch costs more than bfloat16 saves.
_WORTH_TORCH = 1e12


def find_parents(
    problem: Problem,
    settings: TreeSettings,
    ps: Sequence[float],
    count: int,
    advance: Advance = no_progress,
) -> list[Ranking]:
    """Every entity's `count` best candidates for each value of p, from one search."""
    if settings.search == "exact":
        device = devices.named() or settings.device
        return decide_all(problem, _exact_probes(problem, device), ps, count, advance)
    router = annoy_router if settings.search == "annoy" else cells.dense_router
    routes = cells.Routes.of(problem, router, settings.effort, settings.seed)
    return _joined(cells.search(problem, routes, ps, count), advance)


def exact_parents(problem: Problem, rows: Ints, p: float, count: int = 1) -> Ranking:
    """The best candidates of some ascending rows."""
    return decide_all(problem, exact.probes(problem, rows), [p], count)[0]


def agreement(problem: Problem, parents: Ints, p: float, seed: int) -> float:
    """The share of a random sample that has the parent which exact search gives it."""
    rows = np.sort(np.random.default_rng(seed).permutation(problem.size)[:AUDIT_SIZE])
    return float(np.mean(exact_parents(problem, rows, p).parents[:, 0] == parents[rows]))


def decide_all(
    problem: Problem,
    probes: Iterator[Probe],
    ps: Sequence[float],
    count: int,
    advance: Advance = no_progress,
) -> list[Ranking]:
    return _joined((decide(problem, probe, ps, count) for probe in probes), advance)


def _joined(found: Iterator[list[Ranking]], advance: Advance) -> list[Ranking]:
    """One ranking for each value of p, from those of each batch of rows."""
    batches = []
    for rankings in found:
        batches.append(rankings)
        advance(len(rankings[0].parents))
    return [
        Ranking(np.vstack([r.parents for r in parts]), np.vstack([r.scores for r in parts]))
        for parts in zip(*batches, strict=True)
    ]


def _exact_probes(problem: Problem, device: str) -> Iterator[Probe]:
    rows = np.arange(problem.size)
    if device == "cpu" and problem.size * problem.points.size / 2 < _WORTH_TORCH:
        return exact.probes(problem, rows)
    import torch

    from arborvec.loader.search import torch_sweep

    if device != "cpu":
        return torch_sweep.probes(problem, rows, torch.device(device), low=False)
    if cpu_has_bfloat16() and problem.metric == "cosine":
        return torch_sweep.probes(problem, rows, torch.device("cpu"), low=True)
    return exact.probes(problem, rows)

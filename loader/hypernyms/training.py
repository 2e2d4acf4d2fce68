"""Fitting the default model. The judge only ever sees evidence on pairs that the experts lacked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch

from arborvec.errors import InputError
from arborvec.loader.arrays import Floats, Ints
from arborvec.loader.hypernyms.evidence import Evidence, Expert
from arborvec.loader.hypernyms.judge import Judge, fit_judge
from arborvec.loader.hypernyms.memory import Memory, selector
from arborvec.loader.hypernyms.ranker import Ranker
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.towers import fit_towers, popular_slots
from arborvec.loader.hypernyms.wording import entries
from arborvec.loader.pairs import Pair
from arborvec.output import log

FOLDS = 5
EPOCHS = 40
_FEWEST_HYPONYMS = 20
_MOST_QUERIES_A_FOLD = 4000


class Cases(NamedTuple):
    """Training data for the judge."""

    features: Floats
    labels: Floats
    # Cases of one group, such as one query's, stay together when some are set aside.
    groups: Ints


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch, and give the caller's own random state back afterwards."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def shortlist_cases(evidence: Evidence, rows: Ints, truth: Memory) -> Cases:
    parts = [evidence.of(batch) for batch in evidence.batches(rows)]
    low, high, features = (np.concatenate(part) for part in zip(*parts, strict=True))
    pick = selector(truth.terms.rows(evidence.terms.names), len(truth.terms))
    labels = [
        entries(pick @ known @ pick.T, low, high) > 0 for known in (truth.direct, truth.above)
    ]
    return Cases(features, np.stack(labels, axis=1), low)


def judge_for(cases: Sequence[Cases]) -> Judge:
    return fit_judge(*(np.concatenate(part) for part in zip(*cases, strict=True)))


def checked_memory(pairs: Sequence[Pair], terms: Terms) -> Memory:
    memory = Memory.of(pairs, terms)
    if len(memory.voters) < _FEWEST_HYPONYMS:
        raise InputError(
            f"Only {len(memory.voters)} training terms have a hypernym with a vector, and "
            f"training needs {_FEWEST_HYPONYMS}. Use pairs that cover more of the vocabulary."
        )
    return memory


def fit_ranker(
    pairs: Sequence[Pair],
    terms: Terms,
    *,
    seed: int = 0,
    networks: int = FOLDS,
    epochs: int = EPOCHS,
    background: Expert | None = None,
) -> Ranker:
    """A model that ranks hypernyms among `terms`. Each network validates on its own fifth."""
    memory = checked_memory(pairs, terms)
    folds = np.full(len(memory.terms), -1)
    folds[np.random.default_rng(seed).permutation(memory.voters)] = (
        np.arange(len(memory.voters)) % FOLDS
    )
    slots, others = popular_slots(memory), [background] if background else []
    start = background.networks[0] if background else None
    fitted, cases = [], []
    with seeded(seed):
        for fold in range(networks):
            log.info("Training network %d of %d.", fold + 1, networks)
            held = folds[memory.hyponyms] == fold
            known, validation = memory.where(~held), memory.where(held)
            fitted.append(fit_towers(known, validation, slots, epochs, start))
            evidence = Evidence([Expert(known, slots, fitted[-1:]), *others], terms)
            rows = terms.rows([memory.terms.names[row] for row in validation.voters])
            rows = rows[:: -(-len(rows) // _MOST_QUERIES_A_FOLD)]
            cases.append(shortlist_cases(evidence, rows, memory))
        judge = judge_for(cases)
    return Ranker([Expert(memory, slots, fitted), *others], judge, terms.power is not None)

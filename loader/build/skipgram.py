"""Skip-gram with a hierarchical softmax (Mikolov et al. 2013), trained in small batches."""

import heapq

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import Floats, Ints

# word2vec updates after every pair. A batch adds up its pairs' steps, and would overshoot on the
# vectors that most of them share, so a step's length is cut to so many times the learning rate.
_LONGEST_TOKEN_STEP, _LONGEST_FORK_STEP = 6, 25


class SkipGram:
    """`vectors` has one row a token. `counts` says how common each token is; it needs two."""

    def __init__(self, counts: Ints, width: int, random: np.random.Generator) -> None:
        self._paths, self._turns = huffman_codes(counts)
        self._forks = np.zeros((len(counts), width), np.float32)
        self.vectors = (2 * random.random((len(counts), width), np.float32) - 1) / width

    def learn(self, targets: Ints, contexts: Ints, rate: float) -> None:
        """One step toward predicting each target from every token in its row of `contexts`.

        A target's contexts share its path, which turns their updates into matrix products.
        """
        turns = self._turns[targets]
        depth = int(turns.any(axis=0).sum())
        paths, turns = self._paths[targets, :depth], turns[:, None, :depth].astype(np.float32)
        inputs, forks = self.vectors.take(contexts, axis=0), self._forks.take(paths, axis=0)
        # turn * sigmoid(-turn * x), and 0 past the end of a path.
        errors = (rate / 2) * (turns - np.abs(turns) * np.tanh(inputs @ forks.mT / 2))
        _add_steps(self.vectors, contexts, errors @ forks, _LONGEST_TOKEN_STEP * rate)
        _add_steps(self._forks, paths, errors.mT @ inputs, _LONGEST_FORK_STEP * rate)


def _add_steps(matrix: Floats, rows: Ints, steps: Floats, longest: float) -> None:
    """Add each step to its row. A sparse product is many times faster than `np.add.at`."""
    moved, places = np.unique(rows.ravel(), return_inverse=True)
    summing = sparse.csc_array((np.ones(rows.size, np.float32), places, np.arange(rows.size + 1)))
    sums = summing @ steps.reshape(rows.size, -1)
    excess = np.sqrt(np.vecdot(sums, sums)) / longest
    sums[excess > 1] /= excess[excess > 1, None]
    sums += matrix.take(moved, axis=0)
    matrix[moved] = sums


def huffman_codes(counts: Ints) -> tuple[Ints, Ints]:
    """For each token, the forks from it up to the root, and its turn at each: 1 or -1.

    Short paths are padded with the spare fork `len(counts) - 1` and the turn 0.
    """
    size = len(counts)
    spare = 2 * size - 1
    parents, turns = np.full(spare + 1, spare, np.int32), np.zeros(spare + 1, np.int8)
    heap = sorted(zip(counts.tolist(), range(size), strict=True))
    for fork in range(size, spare):
        (low, left), (high, right) = heapq.heappop(heap), heapq.heappop(heap)
        parents[left], parents[right], turns[left], turns[right] = fork, fork, 1, -1
        heapq.heappush(heap, (low + high, fork))
    levels = [np.arange(size, dtype=np.int32)]
    while turns[above := parents[levels[-1]]].any():
        levels.append(above)
    nodes = np.stack(levels, axis=1)
    return parents[nodes] - size, turns[nodes]

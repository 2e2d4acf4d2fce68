"""A small network that scores each candidate of a list, fitted under a softmax loss.

It is plain NumPy, because importing torch would take longer than a whole fit.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from arborvec.loader.core.arrays import Flags, Floats, spans

_BATCH = 32


class Cases(NamedTuple):
    """Lists to learn from: features by (case, candidate, feature), and the right candidates."""

    features: Floats
    right: Flags
    # False where a short list is padded.
    real: Flags

    @classmethod
    def joined(cls, parts: "list[Cases]") -> "Cases":
        width = max(part.right.shape[1] for part in parts)

        def padded(values: np.ndarray) -> np.ndarray:
            missing = [(0, 0), (0, width - values.shape[1]), (0, 0)][: values.ndim]
            return np.pad(values, missing) if values.shape[1] < width else values

        return cls(
            *(np.concatenate([padded(v) for v in side]) for side in zip(*parts, strict=True))
        )


@dataclass(frozen=True)
class Network:
    mean: Floats
    scale: Floats
    hidden: Floats
    bias: Floats
    out: Floats

    @classmethod
    def untrained(cls, cases: Cases, units: int, seed: int = 0) -> "Network":
        step = 1 + len(cases.real) // 2_000
        sample = cases.features[::step][cases.real[::step]].astype(np.float32)
        random, width = np.random.default_rng(seed), sample.shape[1]
        return cls(
            sample.mean(axis=0),
            np.maximum(sample.std(axis=0), 0.05),
            (random.standard_normal((width, units)) / np.sqrt(2 * width)).astype(np.float32),
            np.zeros(units, np.float32),
            (random.standard_normal(units) / np.sqrt(4 * units)).astype(np.float32),
        )

    def _units(self, features: Floats) -> Floats:
        weights = self.hidden / self.scale[:, None]
        found: Floats = features.reshape(-1, len(weights)) @ weights
        found += self.bias - self.mean @ weights
        return np.maximum(found, 0, out=found)

    def probabilities(self, features: Floats, real: Flags) -> Floats:
        """The probability that each candidate is the right one.

        What a row lacks of 1 is the probability that none of its candidates is right.
        """
        return _softmax((self._units(features) @ self.out).reshape(real.shape), real)

    def fitted(
        self,
        cases: Cases,
        steps: int,
        rate: float,
        *,
        dropout: float = 0.0,
        decay: float = 0.0,
        seed: int = 0,
    ) -> "Network":
        """A copy after `steps` of Adam. Its weights are the mean over the second half of them."""
        random = np.random.default_rng(seed)
        weights = [self.hidden.copy(), self.bias.copy(), self.out.copy()]
        moving = replace(self, hidden=weights[0], bias=weights[1], out=weights[2])
        firsts, seconds, means = ([np.zeros_like(w) for w in weights] for _ in range(3))
        rounds = 1 + steps * _BATCH // len(cases.right)
        order = np.concatenate([random.permutation(len(cases.right)) for _ in range(rounds)])
        for step, span in enumerate(spans(steps * _BATCH, _BATCH), 1):
            batch = Cases(*(side[order[span]] for side in cases))
            kept = (random.random((_BATCH, 1, len(self.out)), np.float32) >= dropout) / np.float32(
                1 - dropout
            )
            for weight, gradient, first, second, mean in zip(
                weights, moving.gradients(batch, kept), firsts, seconds, means, strict=True
            ):
                first += 0.1 * (gradient - first)
                second += 0.01 * (gradient**2 - second)
                spread = np.sqrt(second / (1 - 0.99**step)) + 1e-6
                weight -= rate * (first / (1 - 0.9**step) / spread + decay * weight)
                mean += (weight - mean) / max(1, step - steps // 2)
        return replace(self, hidden=means[0], bias=means[1], out=means[2])

    def gradients(self, batch: Cases, kept: Floats) -> list[Floats]:
        """The gradient of -log(the probability of any right candidate, or of there being none)."""
        features = batch.features.astype(np.float32, copy=False)
        units = self._units(features).reshape(*batch.right.shape, -1)
        out = kept * self.out
        logits = (units @ out.transpose(0, 2, 1))[..., 0]
        chances = _softmax(logits, batch.real)
        wanted = (chances + 1e-20) * batch.right
        wanted /= np.maximum(wanted.sum(axis=1, keepdims=True), 1e-30)
        error = (chances - wanted) / len(chances)
        for_out = ((error[:, None, :] @ units) * kept).sum(axis=(0, 1))
        back = ((units > 0) * error[..., None] * out).reshape(-1, len(self.out))
        for_bias = back.sum(axis=0)
        raw = features.reshape(len(back), -1).T @ back
        return [(raw - np.outer(self.mean, for_bias)) / self.scale[:, None], for_bias, for_out]


def _softmax(logits: Floats, real: Flags) -> Floats:
    """The softmax over each row and one more choice, "none of these", whose logit is 0."""
    logits = np.where(real, logits, -np.inf)
    top = logits.max(axis=1, keepdims=True, initial=0)
    raised = np.exp(logits - top)
    found: Floats = raised / (raised.sum(axis=1, keepdims=True) + np.exp(-top))
    return found

"""Everything that speaks for or against a pair, as numbers for the judge to weigh."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from arborvec.loader.arrays import Floats, Ints, smallest, spans
from arborvec.loader.hypernyms.memory import Memory, Sparse, selector, shares, softened
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.towers import Towers
from arborvec.loader.hypernyms.wording import Wording, entries
from arborvec.loader.search.neighbours import EXACT_UP_TO, hubness

SHORTLIST = 48
_DEMAND_SAMPLE = 1000


@dataclass(frozen=True)
class Expert:
    """What was learnt from one set of pairs: the pairs themselves, and networks fitted on them."""

    memory: Memory
    slots: Ints
    networks: Sequence[Towers]


@dataclass(frozen=True)
class _Opinion:
    """One expert's view of some queries, by all candidates."""

    logits: Floats
    log_shares: Floats
    votes: list[Sparse]
    # Where the neighbours' hypernyms lie, and where the query's own known hyponyms do.
    aims: list[Floats]
    closest: Floats


class _Witness:
    """An expert, set up for one vocabulary."""

    @torch.no_grad()
    def __init__(self, expert: Expert, terms: Terms) -> None:
        self.memory = memory = expert.memory
        self.points = memory.place(terms.vectors)
        self.rows = memory.terms.rows(terms.names)
        self.pick = selector(self.rows, len(memory.terms))
        as_hypernym = self.pick @ (memory.above > 0).sum(axis=0)
        slots = torch.from_numpy(np.where(as_hypernym > 0, expert.slots[self.rows], 0))
        self._networks, points = expert.networks, torch.from_numpy(self.points)
        # Side by side, one product gives the sum of the networks' logits.
        described = [network.candidates(points, slots) for network in self._networks]
        self.described = torch.cat(described, dim=-1).numpy() / len(described)
        sample = np.arange(0, len(terms), -(-len(terms) // _DEMAND_SAMPLE))
        demand = sum(
            np.exp(self._logits(sample[span])[1]).sum(axis=1) for span in spans(len(sample), 128)
        )
        self.traits = [
            np.log1p(as_hypernym),
            np.log1p(self.pick @ (memory.direct > 0).sum(axis=0)),
            *np.log(demand * len(terms) / len(sample) + 1e-3),
        ]
        # A query never has hypernyms in memory, so this says something of candidates only.
        self.placed = np.log1p(self.pick @ (memory.above > 0).sum(axis=1))

    @torch.no_grad()
    def upward(self, rows: Ints) -> Floats:
        points = torch.from_numpy(self.points[rows])
        return torch.cat([network.upward(points) for network in self._networks], dim=-1).numpy()

    def _logits(self, rows: Ints) -> tuple[Floats, Floats]:
        logits = self.upward(rows) @ self.described.T
        logits[:, np.arange(len(rows)), rows] = -1e4
        return logits, torch.from_numpy(logits).log_softmax(dim=-1).numpy()

    def opinion(self, rows: Ints) -> _Opinion:
        memory, own = self.memory, self.pick[rows]
        near = memory.neighbours(self.points[rows], self.rows[rows])
        sharp, soft = softened(near, 0.04), softened(near, 0.15)
        alike = memory.look_alikes(self.rows[rows])
        siblings = shares(own @ memory.direct) @ memory.direct.T
        votes = [
            sharp @ memory.direct,
            soft @ memory.direct,
            alike @ memory.direct,
            sharp @ memory.above,
            soft @ memory.above,
            alike @ memory.above,
            alike,
            own @ memory.above.T,
            soft @ memory.direct.T,
            shares(soft @ memory.direct) @ memory.direct.T,
            # These two speak only where some of the query's own hypernyms are known.
            own @ memory.above @ memory.above,
            shares(siblings - siblings * own) @ memory.above,
        ]
        aims = [shares(votes[1]) @ memory.points, shares(own @ memory.direct.T) @ memory.points]
        closest = near.max(axis=1).toarray().ravel()
        return _Opinion(*self._logits(rows), [v @ self.pick.T for v in votes], aims, closest)

    def features(self, opinion: _Opinion, rows: Ints, places: Ints, high: Ints) -> list[Floats]:
        low, found = rows[places], []
        others, back = np.unique(high, return_inverse=True)
        reverse = (self.upward(others) @ self.described[rows].T)[:, back, places]
        for logits, log_shares, reversed_logits in zip(
            opinion.logits, opinion.log_shares, reverse, strict=True
        ):
            share = np.maximum(log_shares[places, high], -20)
            found += [share, np.exp(share), log_shares.max(axis=1)[places]]
            found += [logits[places, high], reversed_logits]
        found += [np.log(entries(v, places, high).clip(0) + 0.01) for v in opinion.votes]
        found += [np.einsum("ij,ij->i", aim[places], self.points[high]) for aim in opinion.aims]
        found += [opinion.closest[places], self.placed[high]]
        return found + [trait[side] for trait in self.traits for side in (low, high)]


class Evidence:
    """Features of pairs within one vocabulary."""

    def __init__(self, experts: Sequence[Expert], terms: Terms) -> None:
        self.terms = terms
        self._witnesses = [_Witness(expert, terms) for expert in experts]
        self._wording = Wording(terms)
        self._points = self._witnesses[0].points
        central = self._points @ self._points.mean(axis=0)
        power = np.ones(len(terms)) if terms.power is None else terms.power
        stronger = len(power) - np.searchsorted(np.sort(power), power, side="right")
        self._traits = [central, (central - central.mean()) / (central.std() + 1e-6)]
        self._traits.append(np.log((stronger + 1) / len(power)) * (terms.power is not None))
        # How many have a term among their nearest says how general it is within this vocabulary.
        self._hubness = np.zeros(len(terms))
        if len(terms) <= EXACT_UP_TO:
            few, many = (
                hubness(self._points, count, 0) for count in (5, min(50, len(terms) // 5 + 1))
            )
            self._hubness = np.log(many / many.mean())
        else:
            few = np.ones(len(terms))
        self._traits += [np.log(few), self._hubness]

    def batches(self, rows: Ints) -> list[Ints]:
        return [rows[s] for s in spans(len(rows), int(np.clip(8e6 // len(self.terms), 32, 512)))]

    def of(
        self, rows: Ints, given: tuple[Ints, Ints] | None = None, allowed: int | None = None
    ) -> tuple[Ints, Ints, Floats]:
        """(query, candidate, features) for each row's shortlist of the first `allowed` terms.

        `given` names the pairs instead, as places in `rows` and candidates.
        """
        opinions = [witness.opinion(rows) for witness in self._witnesses]
        cosines = self._points[rows] @ self._points.T
        cosines[np.arange(len(rows)), rows] = -1
        places, high = given or self._shortlist(rows, opinions, cosines, allowed)
        low, cosine = rows[places], cosines[places, high]
        around = smallest(-cosines, 64)
        close = np.take_along_axis(cosines, around, axis=1)
        nearest = -np.sort(-close, axis=1)
        hubs = np.where(self._hubness[around] > self._hubness[rows, None], close, -1)[places]
        found = [cosine, nearest[places, 0], nearest[places, :10].mean(axis=1)]
        found += [np.log1p((nearest[places] > cosine[:, None]).sum(axis=1))]
        found += [np.log1p((hubs > cosine[:, None]).sum(axis=1)), cosine - hubs.max(axis=1).clip(0)]
        found += [np.full(len(low), np.log(len(self.terms)))]
        found += [trait[side] for trait in self._traits for side in (low, high)]
        found += self._wording.features(low, high)
        for witness, opinion in zip(self._witnesses, opinions, strict=True):
            found += witness.features(opinion, rows, places, high)
        return low, high, np.stack(found, axis=1, dtype=np.float32)

    def _shortlist(
        self, rows: Ints, opinions: list[_Opinion], cosines: Floats, allowed: int | None
    ) -> tuple[Ints, Ints]:
        appeal = 0.05 * np.exp(8 * (cosines - cosines.max(axis=1, keepdims=True)))
        appeal += self._wording.inside[rows].toarray()
        for opinion in opinions:
            appeal += np.exp(opinion.log_shares[0]) + 0.7 * np.exp(opinion.log_shares[1])
            appeal += 0.1 * sum(opinion.votes[:3]).toarray()  # type: ignore[attr-defined]
        high = smallest(-appeal[:, :allowed], SHORTLIST)
        places, high = np.repeat(np.arange(len(rows)), high.shape[1]), high.ravel()
        return places[high != rows[places]], high[high != rows[places]]

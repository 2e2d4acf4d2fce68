"""What was learnt from one set of pairs, and the features that it gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from arborvec.loader.core.arrays import Floats, Ints, spans
from arborvec.loader.core.ranking import Sparse, entries
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.lstm.network import HypernymLstm
from arborvec.loader.models.lstm.row_cache import RowCache
from arborvec.loader.models.model import Features, of_both_sides
from arborvec.loader.models.pairs.graph import TrainingGraph, selector, shares
from arborvec.loader.models.pairs.votes import Voters

# What the LSTM's two steps aim at.
_STEPS = ("direct", "ancestor")
_DEMAND_SAMPLE = 1000
_KEPT_LOGITS_UP_TO = 250_000
_CACHED_TERMS = 32_768
_NEVER = -1e4


@dataclass(frozen=True)
class Ensemble:
    """Training pairs, and the networks that were fitted on them."""

    graph: TrainingGraph
    # For each of the graph's terms, its row in the networks' own vectors.
    slots: Ints
    networks: Sequence[HypernymLstm]


@dataclass(frozen=True)
class Votes:
    """What the training graph says of a batch of children."""

    by_kind: dict[str, Sparse]
    nearest_cosine: Floats
    # Children by the vocabulary's terms: the votes for a direct hypernym, summed.
    for_parents: Sparse


@dataclass(frozen=True)
class Logits:
    """The networks' output for a batch: [step, child, candidate]."""

    values: Floats
    # [step, child]: the log of the softmax's denominator, over the whole vocabulary.
    log_totals: Floats

    def probabilities(self) -> Floats:
        found: Floats = torch.from_numpy(self.values - self.log_totals[..., None]).exp_().numpy()
        return found


class EnsembleFeatures:
    """An ensemble, set up for one vocabulary. `points` are its vectors, centred by the graph."""

    def __init__(self, ensemble: Ensemble, terms: Terms, points: Floats, exact: bool) -> None:
        self.graph = graph = ensemble.graph
        self.graph_rows, self._points = graph.rows_of(terms.names), points
        pick = selector(self.graph_rows, len(graph.terms))
        self.to_terms = pick.T.tocsr()
        descendants = pick @ (graph.above > 0).sum(axis=0)
        self._slots = np.where(descendants > 0, ensemble.slots[self.graph_rows], 0)
        self._networks, self._exact = ensemble.networks, exact
        self._as_child = RowCache(self._child_vectors, len(terms), _CACHED_TERMS)
        self._as_candidate = RowCache(self._candidate_vectors, len(terms), _CACHED_TERMS)
        self.demand = self._demand()
        self._traits = {
            "known_descendants": np.log1p(descendants),
            "known_parents": np.log1p(pick @ (graph.direct > 0).sum(axis=0)),
            **{f"{s}_demand": np.log(d + 1e-3) for s, d in zip(_STEPS, self.demand, strict=True)},
        }
        # A held-out child never has any, so this says something of candidates only.
        self._known_ancestors = np.log1p(pick @ (graph.above > 0).sum(axis=1))
        self.voters = Voters(graph)

    def expect(self, children: int) -> None:
        """Choose the search for voters that suits this many children."""
        if not self._exact:
            self.voters.expect(children)

    # Side by side, the networks' vectors give the mean of their logits in one product.
    @torch.no_grad()
    def _child_vectors(self, rows: Ints) -> Floats:
        """The networks' vectors for these terms as children: [term, step, width]."""
        points = torch.from_numpy(self._points[rows])
        return torch.cat([n.upward(points) for n in self._networks], -1).transpose(0, 1).numpy()

    @torch.no_grad()
    def _candidate_vectors(self, rows: Ints) -> Floats:
        given = torch.from_numpy(self._points[rows]), torch.from_numpy(self._slots[rows])
        joined: Floats = torch.cat([n.candidates(*given) for n in self._networks], -1).numpy()
        return joined / len(self._networks)

    @cached_property
    def _all_candidates(self) -> Floats:
        return self._as_candidate.computed(np.arange(len(self._points)))

    def _products(self, children: Ints, columns: Ints, candidates: Floats) -> torch.Tensor:
        """Logits as [step, child, column], for ascending `columns`. No term is its own parent."""
        asked = self._as_child[children].transpose(1, 0, 2).reshape(-1, candidates.shape[1])
        logits = (asked @ candidates.T).reshape(len(_STEPS), len(children), len(columns))
        slots = np.searchsorted(columns, children).clip(max=len(columns) - 1)
        present = np.flatnonzero(columns[slots] == children)
        logits[:, present, slots[present]] = _NEVER
        return torch.from_numpy(logits)

    def _demand(self) -> Floats:
        """[step, term]: how many of the vocabulary's terms are expected to pick each one."""
        size = len(self._points)
        sample = np.arange(0, size, -(-size // _DEMAND_SAMPLE))

        def chunks() -> Iterator[torch.Tensor]:
            for span in spans(size, 4096):
                columns = np.arange(span.start, span.stop)
                yield self._products(sample, columns, self._as_candidate[columns])

        # The logits are needed twice. Where they would fill the memory, they are computed twice.
        kept = list(chunks()) if size <= _KEPT_LOGITS_UP_TO else None
        totals = torch.stack([chunk.logsumexp(-1) for chunk in kept or chunks()]).logsumexp(0)
        picked = [chunk.sub_(totals[..., None]).exp_().sum(1) for chunk in kept or chunks()]
        demand: Floats = torch.cat(picked, 1).numpy() * size / len(sample)
        return demand

    def logits(self, children: Ints, columns: Ints, log_weights: Floats | None) -> Logits:
        """The logits of children against columns.

        Without `log_weights`, the columns are all terms. With them, each stands for several.
        """
        if log_weights is None:
            weighted = logits = self._products(children, columns, self._all_candidates)
        else:
            logits = self._products(children, columns, self._as_candidate[columns])
            weighted = logits + torch.from_numpy(log_weights)
        return Logits(logits.numpy(), weighted.logsumexp(-1).numpy())

    def votes(self, children: Ints) -> Votes:
        rows = self.graph_rows[children]
        nearest = self.voters.nearest(self._points[children], rows)
        votes = self.voters.votes(nearest, rows)
        for_parents = sum(vote for kind, vote in votes.items() if kind.startswith("parent_of"))
        return Votes(votes, nearest.max(axis=1).toarray().ravel(), for_parents @ self.to_terms)

    def features(
        self, children: Ints, columns: Ints, logits: Logits, votes: Votes, places: Ints, slots: Ints
    ) -> Features:
        """The features of the pairs (`children[places]`, `columns[slots]`)."""
        low, high, found = children[places], columns[slots], {}
        steps = (logits.values, logits.log_totals, self._reverse_logits(children, places, high))
        for step, values, totals, reverse in zip(_STEPS, *steps, strict=True):
            log_probability = np.maximum(values[places, slots] - totals[places], -20)
            found[f"{step}_log_probability"] = log_probability
            found[f"{step}_probability"] = np.exp(log_probability)
            found[f"{step}_best"] = (values.max(axis=1) - totals)[places]
            found[f"{step}_logit"] = values[places, slots]
            found[f"{step}_reverse_logit"] = reverse
        in_graph = self.graph_rows[high]
        for kind, vote in votes.by_kind.items():
            cast = entries(vote, places, in_graph.clip(0)) * (in_graph >= 0)
            found[kind] = np.log(cast.clip(0) + 0.01)
        own = selector(self.graph_rows[children], len(self.graph.terms))
        candidates = self._points[high]
        for name, weights in (
            ("cosine_to_voted_parents", votes.by_kind["parent_of_near"]),
            ("cosine_to_known_children", own @ self.voters.directly_below),
        ):
            middles = (shares(weights) @ self.graph.points).astype(np.float32)
            found[name] = np.einsum("ij,ij->i", middles[places], candidates)
        found["nearest_voter_cosine"] = votes.nearest_cosine[places]
        found["candidate_known_ancestors"] = self._known_ancestors[high]
        return found | of_both_sides(self._traits, low, high)

    def _reverse_logits(self, children: Ints, places: Ints, candidates: Ints) -> Floats:
        """[step, pair]: the logits with child and candidate exchanged. `places` ascends."""
        table, located = self._as_child.located(candidates)
        by_child = np.split(located, np.searchsorted(places, np.arange(1, len(children))))
        pairs = zip(by_child, self._as_candidate[children], strict=True)
        found = [table[rows].reshape(-1, len(child)) @ child for rows, child in pairs]
        return np.concatenate(found).reshape(-1, len(_STEPS)).T

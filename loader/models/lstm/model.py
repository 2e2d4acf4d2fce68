"""The LSTM model as a whole: its parts, its vector space, and its arrays in a file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import torch

from arborvec.errors import InputError
from arborvec.loader.core.arrays import Flags, Floats, unit
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.pairs import folded
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.lstm.ensemble import Ensemble, EnsembleFeatures
from arborvec.loader.models.lstm.neighbourhood import Neighbourhood
from arborvec.loader.models.lstm.network import HypernymLstm
from arborvec.loader.models.lstm.reranker import Reranker
from arborvec.loader.models.lstm.scorer import LstmScorer
from arborvec.loader.models.model import Features, ForeignVectorsError, Model, named_columns
from arborvec.loader.models.pairs.graph import PAIR_COLUMNS, TrainingGraph
from arborvec.loader.models.senses import SenseChains
from arborvec.loader.text.encoder import SentenceEncoder
from arborvec.loader.text.lexicon import Lexicon

# A format 1 model scores every pair, as it always did.
_MAX_FORMAT_1_TERMS = 250_000


@dataclass(frozen=True)
class LstmModel(Model):
    kind: ClassVar[str] = "lstm"

    # The first holds the pairs that it was trained for, and a second is background knowledge.
    ensembles: Sequence[Ensemble]
    reranker: Reranker
    features: Sequence[str]
    encoder: Encoder | None
    uses_counts: bool
    uses_definitions: bool
    # Folded names that were left out of training, but share a synset with a term that was not.
    unfair_names: Sequence[str] = ()
    # Keeps that format's features: English wording, no case, and no hubness in a large vocabulary.
    format_1: bool = False
    # The senses behind the training pairs, if those are WordNet's.
    senses: Lexicon | None = None

    @property
    def graph(self) -> TrainingGraph:
        return self.ensembles[0].graph

    def scorer(self, terms: Terms, lang: str, *, exact: bool = False) -> LstmScorer:
        """Set the model up for `terms`. `exact` scores every pair, however many there are."""
        terms = terms if self.uses_counts else replace(terms, counts=None)
        points = [ensemble.graph.centred(terms.vectors) for ensemble in self.ensembles]
        around = Neighbourhood(terms, points[0], lang, exact=exact, format_1=self.format_1)
        ensembles = [
            EnsembleFeatures(ensemble, terms, centred, exact or self.format_1)
            for ensemble, centred in zip(self.ensembles, points, strict=True)
        ]
        chains = None
        if self.senses:
            chains = SenseChains(self.senses, self.graph, terms, around.neighbours, lang)
        return LstmScorer(around, ensembles, self._rerank, chains)

    def _rerank(self, features: Features) -> Floats:
        return self.reranker.probabilities(named_columns(features, self.features))

    def trained_on(self, names: Sequence[str]) -> Flags:
        unfair = set(self.unfair_names)
        known = [ensemble.graph.has_hyponyms(names) for ensemble in self.ensembles]
        known.append(np.array([folded(name) in unfair for name in names], bool))
        found: Flags = np.any(known, axis=0)
        return found

    def in_own_space(self, terms: Terms) -> Terms:
        if self.format_1 and len(terms) > _MAX_FORMAT_1_TERMS:
            raise InputError(
                f"A model of format 1 scores every pair, and takes at most "
                f"{_MAX_FORMAT_1_TERMS:,} entities. This has {len(terms):,}: train it again."
            )
        own, given = self.encoder, terms.encoder
        same_encoder = False
        if (
            isinstance(own, SentenceEncoder)
            and isinstance(given, SentenceEncoder)
            and (own.name == given.name or own.pinned == given.revision)
        ):
            same_encoder = True
            # A copy of the encoder in another folder serves as well.
            encoder = own if own.name == given.name else replace(given, pinned_prefix=own.prefix)
            unwanted = any(terms.definitions or ()) and not self.uses_definitions
            if unwanted or encoder.identity != given.identity:
                texts = terms.texts if self.uses_definitions else terms.names
                terms = replace(terms, vectors=encoder.encode(texts), encoder=encoder)
        own_width, width = self.graph.terms.vectors.shape[1], terms.vectors.shape[1]
        if own_width != width:
            raise ForeignVectorsError(f"its vectors are {own_width} wide, and these are {width}")
        if not same_encoder:
            self._check_shared_terms(terms)
        return terms

    def _check_shared_terms(self, terms: Terms) -> None:
        rows = self.graph.terms.rows(terms.names)
        shared = np.flatnonzero(rows >= 0)[:1000]
        if not len(shared):
            raise ForeignVectorsError(
                "it shares no term with these vectors, so nothing shows that they agree"
            )
        cosines = (unit(self.graph.terms.vectors[rows[shared]]) * unit(terms.vectors[shared])).sum(
            1
        )
        if np.mean(cosines > 0.99) < 0.25:
            raise ForeignVectorsError("the same terms have other vectors here")

    def saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        arrays = _weights("reranker", self.reranker)
        arrays["unfair_names"] = _as_bytes(self.unfair_names)
        if self.senses:
            arrays["senses"] = np.frombuffer(self.senses.as_json().encode(), np.uint8)
        for number, ensemble in enumerate(self.ensembles):
            graph = ensemble.graph
            arrays[f"{number}.names"] = _as_bytes(graph.terms.names)
            arrays[f"{number}.vectors"] = unit(graph.terms.vectors)
            arrays[f"{number}.slots"] = ensemble.slots
            arrays |= {f"{number}.{name}": getattr(graph, name) for name in PAIR_COLUMNS}
            for place, network in enumerate(ensemble.networks):
                arrays |= _weights(f"{number}.network{place}", network)
        return {
            "ensembles": [
                {"networks": len(each.networks), "caseless": each.graph.caseless}
                for each in self.ensembles
            ],
            "uses_counts": self.uses_counts,
            "uses_definitions": self.uses_definitions,
            "format_1": self.format_1,
        }, arrays

    @classmethod
    def restore(
        cls,
        features: Sequence[str],
        encoder: Encoder | None,
        settings: dict[str, Any],
        arrays: dict[str, Any],
    ) -> Self:
        ensembles = []
        for number, noted in enumerate(settings["ensembles"]):
            vectors, slots = arrays[f"{number}.vectors"], arrays[f"{number}.slots"]
            networks = [
                HypernymLstm(vectors.shape[1], int(slots.max())) for _ in range(noted["networks"])
            ]
            for place, network in enumerate(networks):
                _fill(network, f"{number}.network{place}", arrays)
            graph = TrainingGraph(
                Terms(json.loads(arrays[f"{number}.names"].tobytes()), vectors),
                **{name: arrays[f"{number}.{name}"] for name in PAIR_COLUMNS},
                caseless=noted["caseless"],
            )
            ensembles.append(Ensemble(graph, slots, networks))
        reranker = Reranker(len(features))
        _fill(reranker, "reranker", arrays)
        unfair = json.loads(arrays["unfair_names"].tobytes()) if "unfair_names" in arrays else []
        return cls(
            ensembles,
            reranker,
            features,
            encoder,
            settings["uses_counts"],
            settings["uses_definitions"],
            unfair,
            settings["format_1"],
            Lexicon.of_json(arrays["senses"].tobytes()) if "senses" in arrays else None,
        )


def _as_bytes(names: Sequence[str]) -> Any:
    return np.frombuffer(json.dumps(list(names)).encode(), np.uint8)


def _weights(prefix: str, module: torch.nn.Module) -> dict[str, Any]:
    return {f"{prefix}.{name}": value.numpy() for name, value in module.state_dict().items()}


def _fill(module: torch.nn.Module, prefix: str, arrays: dict[str, Any]) -> None:
    found = {name: torch.from_numpy(arrays[f"{prefix}.{name}"]) for name in module.state_dict()}
    module.load_state_dict(found)
    module.eval()

"""The kind of model that places newcomers in a taxonomy."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from arborvec.loader.core.arrays import NOBODY, Ints, smallest, spans
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.listwise import Network
from arborvec.loader.models.model import Features, Model, PairScores, Priors, Scorer, named_columns
from arborvec.loader.models.model_file import ModelFile, load_model
from arborvec.loader.models.taxonomy.descriptions import Descriptions, Similarity
from arborvec.loader.models.taxonomy.features import Comparison
from arborvec.loader.models.taxonomy.graph import Graph
from arborvec.loader.models.taxonomy.nodes import describe
from arborvec.loader.models.taxonomy.projections import Projections
from arborvec.loader.models.taxonomy.traits import traits_of

WEIGHTS = Path(__file__).with_name("weights.safetensors")


@dataclass(frozen=True)
class TaxonomyModel(Model):
    """Ranks parents for newcomers by similarities and counts, and so serves any vectors."""

    kind: ClassVar[str] = "taxonomy"
    features: Sequence[str]
    network: Network
    # A sample of hashes of the edges that it learnt from, by which the cache finds it.
    edges: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    encoder: Encoder | None = None

    def scorer(self, terms: Terms, lang: str) -> Scorer:
        """Set the model up for the taxonomy whose edges are the terms' `parent_keys`."""
        rows = {key: row for row, key in enumerate(terms.keys)}
        edges = [(row, rows[key]) for row, key in enumerate(terms.parent_keys or ()) if key in rows]
        nodes = describe(terms, terms.encoder, lang)
        projections = Projections(
            Similarity(nodes), Graph.of(np.array(edges, np.int64), len(terms))
        )
        return TaxonomyScorer(terms, projections, nodes, np.arange(len(terms)), self)

    def saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, vars(self.network) | {"edges": self.edges}

    @classmethod
    def restore(
        cls,
        features: Sequence[str],
        encoder: Encoder | None,
        settings: dict[str, Any],
        arrays: dict[str, Any],
    ) -> Self:
        edges = arrays.pop("edges")
        return cls(features, Network(**arrays), edges, encoder)


@cache
def shipped() -> ModelFile:
    """The weights that were fitted on other taxonomies. All learning starts from them."""
    return load_model(WEIGHTS)


class TaxonomyScorer(Scorer):
    """Scores a taxonomy's nodes as the parents of newcomers.

    `new` describes the terms in the ascending `rows`. The first terms are the nodes.
    """

    def __init__(
        self,
        terms: Terms,
        projections: Projections,
        new: Descriptions,
        rows: Ints,
        model: TaxonomyModel | None = None,
        barred: Mapping[int, Collection[int]] | None = None,
    ) -> None:
        super().__init__(terms)
        self._projections, self._new, self._rows, self._model = projections, new, rows, model
        self._barred, self._traits = barred or {}, traits_of(projections)
        self._latest: tuple[Ints, Comparison] | None = None

    def batches(self, children: Ints) -> Sequence[Ints]:
        size = int(np.clip(3e6 // len(self._projections.graph), 32, 256))
        return [np.arange(span.start, span.stop) for span in spans(len(children), size)]

    def _comparison(self, children: Ints) -> Comparison:
        """The batch's comparison, kept so that shortlisting and scoring share it."""
        if self._latest is None or not np.array_equal(self._latest[0], children):
            self._latest = None
            new = self._new.take(np.searchsorted(self._rows, children))
            self._latest = children, Comparison(self._projections, new)
        return self._latest[1]

    def priors(self, children: Ints, allowed: int) -> Priors:
        values = self._comparison(children).priors()[:, :allowed]
        for place, child in enumerate(children.tolist()):
            values[place, list(self._barred.get(child, ()))] = -np.inf
        best = smallest(
            -values, min(self.shortlist_size, int(self._projections.graph.candidates.sum()))
        )
        values = np.take_along_axis(values, best, axis=1)
        return Priors(np.where(np.isfinite(values), best, NOBODY), values)

    def features(self, children: Ints, candidates: Ints) -> Features:
        # Padding repeats a real candidate, and so changes no feature that compares candidates.
        filler = np.maximum(candidates.max(axis=1, keepdims=True), 0)
        candidates = np.where(candidates >= 0, candidates, filler)
        traits = {name: values[candidates] for name, values in self._traits.items()}
        return self._comparison(children).features(candidates) | traits

    def score(self, children: Ints, candidates: Ints) -> PairScores:
        assert self._model is not None
        features = named_columns(self.features(children, candidates), self._model.features)
        return PairScores(self._model.network.probabilities(features, candidates >= 0))

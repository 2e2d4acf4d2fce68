"""The kind of model behind `--guide general`, and its shipped weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from arborvec.loader.core.arrays import Ints, unit
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.cloze import ClozeModel
from arborvec.loader.models.general.features import SHORTLIST, Knowledge, ListFeatures
from arborvec.loader.models.listwise import Network
from arborvec.loader.models.model import Model, PairScores, Priors, Scorer, named_columns
from arborvec.loader.models.model_file import load_model
from arborvec.loader.text.encoder import ENGLISH, MULTILINGUAL, SentenceEncoder, default_encoder

WEIGHTS = {
    ENGLISH: Path(__file__).with_name("english.safetensors"),
    MULTILINGUAL: Path(__file__).with_name("multilingual.safetensors"),
}
# The weights of a candidate's log probability in the blank, and of the one that it has in any.
_ANSWER, _USUAL = 0.2, 0.1


def shipped(encoder: Encoder | None, lang: str, with_cloze: bool) -> "GeneralModel":
    """The model for this encoder, or else for the language's default, which embeds the names."""
    path = WEIGHTS.get(encoder.name if encoder else "") or WEIGHTS[default_encoder(lang).name]
    model = load_model(path).model
    assert isinstance(model, GeneralModel)
    return replace(model, cloze=ClozeModel.built_in(lang)) if with_cloze else model


@dataclass(frozen=True)
class GeneralModel(Model):
    kind: ClassVar[str] = "general"
    features: Sequence[str]
    encoder: Encoder
    network: Network
    knowledge: Knowledge
    # With it, a masked model's answers share out each term's chances anew.
    cloze: ClozeModel | None = None

    def in_own_space(self, terms: Terms) -> Terms:
        """The terms with vectors of their names alone, on which the weights were fitted."""
        same = terms.encoder and terms.encoder.name == self.encoder.name
        if same and not any(terms.definitions or ()) and not np.isnan(terms.vectors[:, 0]).any():
            return terms
        vectors = self.encoder.encode(terms.names)
        return replace(terms, vectors=vectors, encoder=self.encoder, definitions=None)

    def scorer(self, terms: Terms, lang: str) -> Scorer:
        return GeneralScorer(terms, lang, self.knowledge, self)

    def saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        small = {name: v.astype(np.float16) for name, v in self.knowledge._asdict().items()}
        return {}, vars(self.network) | small

    @classmethod
    def restore(
        cls,
        features: Sequence[str],
        encoder: Encoder | None,
        settings: dict[str, Any],
        arrays: dict[str, Any],
    ) -> Self:
        assert encoder is not None
        knowledge = Knowledge(*(arrays.pop(name).astype(np.float32) for name in Knowledge._fields))
        # Shipped weights take the revision that the user has, and do not fetch a second one.
        return cls(features, SentenceEncoder.named(encoder.name), Network(**arrays), knowledge)


class GeneralScorer(Scorer):
    shortlist_size = SHORTLIST
    least_score = 0.1

    def __init__(
        self, terms: Terms, lang: str, knowledge: Knowledge, model: GeneralModel | None = None
    ) -> None:
        super().__init__(terms)
        self.features = ListFeatures(terms.names, unit(terms.vectors), lang, knowledge)
        self._model = model
        self._cloze = model.cloze.scorer(terms, lang) if model and model.cloze else None

    def priors(self, children: Ints, allowed: int) -> Priors:
        candidates = self.features.candidates(children, allowed)
        return Priors(candidates, np.zeros(candidates.shape))

    def score(self, children: Ints, candidates: Ints) -> PairScores:
        assert self._model is not None
        features = named_columns(self.features.of(children, candidates), self._model.features)
        chances = self._model.network.probabilities(features, candidates >= 0)
        if self._cloze:
            own, usual = self._cloze.answers(children, candidates)
            blended = chances * np.exp(_ANSWER * own - _USUAL * usual)
            chances = blended * (chances.sum(1) / np.maximum(blended.sum(1), 1e-30))[:, None]
        return PairScores(chances)

"""The kind of model behind `--guide cloze`. It has no training pairs.

A masked language model completes "a banana is a type of ...". Its answers, joined with the
likeness of the user's own vectors, choose among the more powerful terms.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from arborvec.loader.core.arrays import NOBODY, Floats, Ints, spans, unit
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.pairs import spaced
from arborvec.loader.core.ranking import entries
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.cloze_prompts import Prompts, built_in, filled
from arborvec.loader.models.model import Model, PairScores, Priors, Scorer
from arborvec.loader.search.nearest import NearestIndex, worth_approximating
from arborvec.loader.text.language import Language
from arborvec.loader.text.masked_model import MaskedModel
from arborvec.loader.text.stems import stem_numbers
from arborvec.loader.text.wording import LONGEST_HEAD, Wording

# Every child meets this many of the most powerful terms. Of the rest, it meets its neighbours.
_STRONGEST = 8192
_NEIGHBOURS = 64
_CHILDREN_AT_ONCE = 256
_SAMPLED_TERMS = 1024
_SAMPLED_CHILDREN = 64

# These are added to log probabilities. A cosine counts in standard deviations, as its range
# differs between vector spaces.
_COSINE_TO_SHORTLIST = 3.0
_VERB = -2.5
_HEAD_WORD = 4.0
_PHRASE = -1.0
_UNSPELLABLE = -20.0
_NONE_OF_THESE = 1.0
# The lowest log probability that another model is told.
_NEVER = -25.0


class _Blend(NamedTuple):
    cosine: float
    # With it, scores are roughly the probability of a direct hypernym.
    temperature: float


# Models know less of other languages, so the vectors count for more there.
_ENGLISH_BLEND, _OTHER_BLEND = _Blend(0.65, 2.0), _Blend(3.0, 5.0)


@dataclass(frozen=True)
class ClozeModel(Model):
    kind: ClassVar[str] = "cloze"
    follows_power: ClassVar[bool] = True

    masked: MaskedModel
    prompts: Prompts
    features: Sequence[str] = ()
    encoder: Encoder | None = None

    @classmethod
    def built_in(cls, lang: str) -> Self:
        name, prompts = built_in(lang)
        return cls(MaskedModel(name), prompts)

    def scorer(self, terms: Terms, lang: str) -> "ClozeScorer":
        return ClozeScorer(terms, lang, self)

    def saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return {"model": self.masked.name, "revision": self.masked.revision} | vars(
            self.prompts
        ), {}

    @classmethod
    def restore(
        cls,
        features: Sequence[str],
        encoder: Encoder | None,
        settings: dict[str, Any],
        arrays: dict[str, Any],
    ) -> Self:
        masked = MaskedModel(settings["model"], settings["revision"])
        return cls(masked, Prompts(tuple(settings["nouns"]), tuple(settings["verbs"])))


class ClozeScorer(Scorer):
    """Only children are put to the masked model, so a newcomer costs just its own prompts."""

    def __init__(self, terms: Terms, lang: str, model: ClozeModel) -> None:
        super().__init__(terms)
        self._language, self._masked, self._prompts = Language.of(lang), model.masked, model.prompts
        self._points = unit(np.nan_to_num(terms.vectors))
        self._wording, self._stems = Wording(terms.names, lang), stem_numbers(terms.names, lang)
        power = np.ones(len(terms)) if terms.counts is None else terms.counts
        self._by_power = np.argsort(-power, kind="stable")
        self._ranks = np.argsort(self._by_power)
        self._expected = 0
        # Shortlisting and scoring need the same answers, so the last batch's are kept.
        self._last: tuple[Ints, Floats] | None = None

    def batches(self, children: Ints) -> Sequence[Ints]:
        self._expected = len(children)
        return [np.arange(s.start, s.stop) for s in spans(len(children), _CHILDREN_AT_ONCE)]

    def priors(self, children: Ints, allowed: int) -> Priors:
        strongest = self._by_power[:_STRONGEST]
        blanks, points = self._noun_blanks(children), self._scaled_points(children)
        values = blanks @ self._fillers[strongest].T
        values += _COSINE_TO_SHORTLIST * points @ self._points[strongest].T
        candidates = np.broadcast_to(strongest, values.shape)
        if len(self.terms) > _STRONGEST:
            near = self._index.search(self._points[children], _NEIGHBOURS, children).rows
            more = _dots(blanks, self._fillers[near])
            more += _COSINE_TO_SHORTLIST * _dots(points, self._points[near])
            near = np.where(self._ranks[near] < _STRONGEST, NOBODY, near)
            candidates, values = np.hstack([candidates, near]), np.hstack([values, more])
        fit = (candidates >= 0) & (candidates < allowed)
        fit &= self._ranks[candidates] < self._ranks[children, None]
        fit &= self._stems[candidates] != self._stems[children, None]
        return Priors(np.where(fit, candidates, NOBODY), np.where(fit, values, -np.inf))

    def score(self, children: Ints, candidates: Ints) -> PairScores:
        rows = candidates.clip(0)
        fillers = self._fillers[rows]
        logits = _dots(self._noun_blanks(children), fillers)
        names = [spaced(self.terms.names[child]) for child in children]
        verbs = np.flatnonzero([name.isalpha() and name == name.lower() for name in names])
        if self._prompts.verbs and len(verbs):
            as_verbs = _dots(self._blanks(self._prompts.verbs, children[verbs]), fillers[verbs])
            logits[verbs] = np.logaddexp(logits[verbs], as_verbs + _VERB)
        blend = _ENGLISH_BLEND if self._language.is_english else _OTHER_BLEND
        logits += blend.cosine * _dots(self._scaled_points(children), self._points[rows])
        inside = entries(self._wording.inside, children.repeat(rows.shape[1]), rows.ravel())
        logits += _HEAD_WORD * (inside == LONGEST_HEAD).reshape(rows.shape)
        logits = np.where(candidates >= 0, logits / blend.temperature, -np.inf)
        total = np.logaddexp.reduce(logits, axis=1, keepdims=True, initial=_NONE_OF_THESE)
        return PairScores(np.exp(logits - total))

    def answers(self, children: Ints, candidates: Ints) -> tuple[Floats, Floats]:
        """Each candidate's log probability in its child's blank, and in a usual one."""
        fillers = self._fillers[candidates.clip(0)]
        own, usual = _dots(self._noun_blanks(children), fillers), fillers @ self._usual_blank
        return own.clip(_NEVER), usual.clip(_NEVER)

    @cached_property
    def _usual_blank(self) -> Floats:
        strongest = self._by_power[:_STRONGEST]
        sample = strongest[:: -(-len(strongest) // _SAMPLED_CHILDREN)]
        mean: Floats = self._blanks(self._prompts.nouns, sample).mean(axis=0)
        return mean

    def _noun_blanks(self, children: Ints) -> Floats:
        if self._last is None or not np.array_equal(self._last[0], children):
            self._last = children, self._blanks(self._prompts.nouns, children)
        return self._last[1]

    def _blanks(self, prompts: Sequence[str], children: Ints) -> Floats:
        """The mean over the prompts, which gives the mean of their log probabilities."""
        names = [spaced(self.terms.names[child]) for child in children]
        found = self._masked.blanks([filled(each, name) for each in prompts for name in names])
        mean: Floats = found.reshape(len(prompts), len(names), -1).mean(axis=0)
        return mean

    def _scaled_points(self, children: Ints) -> Floats:
        """Vectors whose cosines with the vocabulary have a standard deviation of about 1."""
        points, strongest = self._points[children], self._by_power[:_STRONGEST]
        sample = self._points[strongest[:: -(-len(strongest) // _SAMPLED_TERMS)]]
        # Each child's cosine with itself would swamp those of a narrow space.
        cosines = np.ma.masked_greater(points @ sample.T, 0.9999)
        spread = np.ma.filled(cosines.std(axis=1, keepdims=True), 1)
        scaled: Floats = (points / np.maximum(spread, 0.01)).astype(np.float32)
        return scaled

    @cached_property
    def _index(self) -> NearestIndex:
        exact = not worth_approximating(self._expected, len(self.terms))
        return NearestIndex(self._points, exact=exact)

    @cached_property
    def _fillers(self) -> Floats:
        """Each term as an answer. A phrase answers by its head word, less a cost."""
        names = [spaced(name) for name in self.terms.names]
        words = list(map(self._answer, names))
        found = self._masked.fillers(words, spaced=bool(self._language.joiner))
        fillers, tokens = found[:, :-1], found[:, -1]
        costs = _PHRASE * np.array([" " in name for name in names])
        costs += _UNSPELLABLE * (tokens == 0)
        # The column of the biases.
        fillers[:, -2] += costs
        return fillers

    def _answer(self, name: str) -> str:
        """The word that stands for a term in the blank: "instrument" for "Wind Instruments"."""
        language = self._language
        if " " in name and language.joiner and language.head_position:
            word = language.heads(name)[-1] if language.heads(name) else name
        else:
            word = name.lower()
        # A plural leaves the answer to its singular, where the vocabulary has both.
        if " " in name or self.terms.row(language.singular(word)) < 0:
            word = language.singular(word)
        return word.capitalize() if language.tag == "de" else word


def _dots(first: Floats, second: Floats) -> Floats:
    """The dot products of each child's vector with its own row of vectors."""
    found: Floats = (second @ first[..., None])[..., 0]
    return found

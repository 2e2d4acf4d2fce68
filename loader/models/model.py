"""What every kind of model is: something that scores (child, candidate) pairs.

Shortlisting and ranking are in `ranking`, choosing a tree in `loader.build.guided`, and saving
in `model_file`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from arborvec.errors import StateError
from arborvec.loader.core.arrays import Flags, Floats, Ints, spans
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.pairs.graph import TrainingGraph
from arborvec.output import some

SHORTLIST = 48

Features = dict[str, Any]


class PairScores(NamedTuple):
    """The probabilities that a candidate is the child's parent, and that it is any ancestor."""

    direct: Floats
    ancestor: Floats | None = None


class Priors(NamedTuple):
    """Cheap scores, one row a child. `candidates` is one row for all children, or one for each."""

    candidates: Ints
    values: Floats


class Scorer(ABC):
    """A model or a baseline, set up for one vocabulary. Children and candidates are its rows."""

    shortlist_size = SHORTLIST
    # See `Ranking.least_score`.
    least_score = 0.0

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    @abstractmethod
    def score(self, children: Ints, candidates: Ints) -> PairScores:
        """Score each child's candidates.

        `candidates` has a row for each child. The scores of its `NOBODY`s are ignored.
        """

    def priors(self, children: Ints, allowed: int) -> Priors | None:
        """What to shortlist the first `allowed` terms by. None means by cosine."""
        return None

    def batches(self, children: Ints) -> Sequence[Ints]:
        """The places in `children` that are best scored together."""
        return [np.arange(span.start, span.stop) for span in spans(len(children), 512)]

    def for_tree(self, children: Ints, ranking: Ranking, allowed: int) -> Ranking:
        """The ranking that a tree should follow, where the model knows more than it predicts."""
        return ranking


class Model(ABC):
    """Learnt weights. `model_file.KINDS` lists the subclasses."""

    kind: ClassVar[str]
    # Whether a parent is always more powerful than its child, as in the paper.
    follows_power: ClassVar[bool] = False
    # In the order that the weights take them.
    features: Sequence[str]
    encoder: Encoder | None

    @abstractmethod
    def scorer(self, terms: Terms, lang: str) -> Scorer:
        """Set the model up for `terms`, which `in_own_space` has given."""

    @abstractmethod
    def saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Settings that JSON can hold, and NumPy arrays by name."""

    @classmethod
    @abstractmethod
    def restore(
        cls,
        features: Sequence[str],
        encoder: Encoder | None,
        settings: dict[str, Any],
        arrays: dict[str, Any],
    ) -> Self:
        """The model whose `saved` gave these."""

    def in_own_space(self, terms: Terms) -> Terms:
        """The terms with the vectors that the model expects. Raises `ForeignVectorsError`."""
        return terms

    @property
    def graph(self) -> TrainingGraph | None:
        """The training pairs, if the model keeps them. Baselines learn from the same."""
        return None

    def trained_on(self, names: Sequence[str]) -> Flags:
        """The names that it would be unfair to score the model on."""
        return np.zeros(len(names), bool)


class ForeignVectorsError(Exception):
    """Says why some vectors are not of the space that a model was trained in."""


def named_columns(features: Mapping[str, Any], names: Sequence[str]) -> Floats:
    """The features with these names, stacked along a last axis."""
    if unknown := [name for name in names if name not in features]:
        raise StateError(
            f"The model needs features that this arborvec lacks: {some(unknown)}. Upgrade "
            "arborvec, or train the model again."
        )
    return np.stack([features[name] for name in names], axis=-1, dtype=np.float32)


def of_both_sides(traits: Mapping[str, Any], children: Ints, candidates: Ints) -> Features:
    """Each trait of single terms, as two features of pairs."""
    sides = {"child": children, "candidate": candidates}
    return {
        f"{side}_{name}": trait[rows]
        for name, trait in traits.items()
        for side, rows in sides.items()
    }

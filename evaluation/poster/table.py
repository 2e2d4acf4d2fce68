"""The poster's table: pair accuracy of its five models, beside two that put them in context."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from arborvec.evaluation.poster import models as poster
from arborvec.evaluation.poster.classifiers import (
    fit_pair_reranker,
    fit_vector_classifier,
    sides_of,
)
from arborvec.evaluation.poster.data import PairSet
from arborvec.loader.core.arrays import Floats, unit
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.lstm.training import seeded
from arborvec.loader.models.pairs.splits import Split
from arborvec.output import log
from arborvec.rows import Rows

DROPOUT = 0.3
# It is fitted on labelled pairs for this table, and is not a model that `train` can make.
BLEND = "blend of two pair classifiers"


@dataclass(frozen=True)
class PosterRow:
    """Accuracies on balanced pairs. The blend has none for training: it stores those pairs."""

    data: str
    split: str
    model: str
    training: float | None
    validation: float
    test: float
    test_pairs: int
    out_of_vocabulary: float


class PosterTable(list[PosterRow]):
    def to_pandas(self) -> Any:
        return Rows(map(vars, self)).to_pandas()


def blend_accuracy(split: Split, terms: Terms, by_term: bool, seed: int) -> tuple[float, float]:
    """Validation and test accuracy of the pair reranker, blended with the vector classifier.

    The blend and the threshold are chosen on the validation pairs.
    """
    parts = [split.validation, split.test]
    sides = sides_of(split.validation + split.test, terms)
    reranked = fit_pair_reranker(split.training, terms, unseen_terms=by_term, seed=seed)(*sides)
    plain = fit_vector_classifier(split.training, terms, seed)(*sides)
    blends = (share * plain + (1 - share) * reranked for share in (0, 0.25, 0.5, 0.75))
    validation, test = max(
        (_accuracies(np.split(-odds, [len(parts[0])]), parts, tune_on=0) for odds in blends),
        key=lambda accuracies: accuracies[0],
    )
    return validation, test


def poster_rows(pairs: PairSet, most: int | None, epochs: int, seed: int) -> Iterator[PosterRow]:
    """Each model on each split of the pairs, trained on at most `most` of them."""
    data, terms, clusters = pairs.name, pairs.terms, pairs.clusters
    points = unit(terms.vectors)

    def labelled(pairs: list[Pair]) -> poster.Labelled:
        low, high = sides_of(pairs, terms)
        return poster.Labelled(points[low], points[high], np.array([pair.true for pair in pairs]))

    for name, split in pairs.balanced_splits(seed, most).items():
        training, validation, test = parts = list(map(labelled, split))
        lstm = partial(poster.fit_lstm, training, validation, epochs=epochs)
        models: dict[str, Callable[[], poster.Errors]] = {
            "piecewise projection": partial(poster.fit_projection, training, clusters, seed),
            "4 layers": partial(lstm, 4, 0.0),
            "7 layers": partial(lstm, 7, 0.0),
            "4 layers, dropout": partial(lstm, 4, DROPOUT),
            "7 layers, dropout": partial(lstm, 7, DROPOUT),
            "hypernym only": partial(poster.fit_hypernym_only, training, validation, epochs),
        }
        row = partial(
            PosterRow, data, name, test_pairs=len(test.true), out_of_vocabulary=pairs.missing
        )
        for model, fit in models.items():
            log.info("%s, %s: %s.", data, name, model)
            with seeded(seed):
                errors = fit()
            yield row(model, *_accuracies([errors(part) for part in parts], split, tune_on=1))
        yield row(BLEND, None, *blend_accuracy(split, terms, name == "by term", seed))


def _accuracies(errors: Sequence[Floats], parts: Sequence[list[Pair]], tune_on: int) -> list[float]:
    truths = [np.array([pair.true for pair in part]) for part in parts]
    threshold = poster.best_threshold(errors[tune_on], truths[tune_on])[0]
    return [float(np.mean((e < threshold) == true)) for e, true in zip(errors, truths, strict=True)]

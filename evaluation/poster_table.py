"""The poster's table: pair accuracy of its five models, beside two that put them in context."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.arrays import Floats, unit
from arborvec.loader.hypernyms import poster
from arborvec.loader.hypernyms.pair_models import fit_pair_judge, fit_vector_classifier, sides_of
from arborvec.loader.hypernyms.splits import Split, balanced, random_split, split_by_term
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.training import seeded
from arborvec.loader.pairs import Pair
from arborvec.output import log

DROPOUT = 0.3
_FEWEST_PAIRS = 10


@dataclass(frozen=True)
class PosterRow:
    """Accuracies on balanced pairs. The default model has none for training: it stores those."""

    data: str
    split: str
    model: str
    training: float | None
    validation: float
    test: float
    test_pairs: int
    out_of_vocabulary: float


def balanced_splits(
    pairs: Sequence[Pair], seed: int, most: int | None, own: Split | None = None
) -> dict[str, Split]:
    """A random split and one by term, with at most `most` training pairs. `own` is a set's own."""
    true = [pair for pair in pairs if pair.true]
    by_term = Split(*(balanced(part, seed, true) for part in own or split_by_term(pairs, seed)))
    splits = {"random": random_split(balanced(pairs, seed), seed), "by term": by_term}
    for name, split in splits.items():
        if min(map(len, split)) < _FEWEST_PAIRS:
            raise InputError(
                f"Too few pairs have vectors: the split {name!r} would be nearly empty."
            )
        drawn = np.random.default_rng(seed).permutation(len(split.training))[:most]
        splits[name] = split._replace(training=[split.training[place] for place in drawn])
    return splits


def default_model_accuracy(
    split: Split, terms: Terms, by_term: bool, seed: int
) -> tuple[float, float]:
    """Validation and test accuracy of the default model, blended with a plain classifier.

    The blend and the threshold are chosen on the validation pairs.
    """
    parts = [split.validation, split.test]
    sides = sides_of(split.validation + split.test, terms)
    judged = fit_pair_judge(split.training, terms, unseen_terms=by_term, seed=seed)(*sides)
    plain = fit_vector_classifier(split.training, terms, seed)(*sides)
    blends = (share * plain + (1 - share) * judged for share in (0, 0.25, 0.5, 0.75))
    validation, test = max(
        (_accuracies(np.split(-odds, [len(parts[0])]), parts, tune_on=0) for odds in blends),
        key=lambda accuracies: accuracies[0],
    )
    return validation, test


def poster_rows(
    data: str,
    splits: dict[str, Split],
    terms: Terms,
    *,
    out_of_vocabulary: float,
    clusters: int,
    epochs: int,
    seed: int,
) -> Iterator[PosterRow]:
    points = unit(terms.vectors)

    def labelled(pairs: list[Pair]) -> poster.Labelled:
        low, high = sides_of(pairs, terms)
        return poster.Labelled(points[low], points[high], np.array([pair.true for pair in pairs]))

    for name, split in splits.items():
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
            PosterRow, data, name, test_pairs=len(test.true), out_of_vocabulary=out_of_vocabulary
        )
        for model, fit in models.items():
            log.info("%s, %s: %s.", data, name, model)
            with seeded(seed):
                errors = fit()
            yield row(model, *_accuracies([errors(part) for part in parts], split, tune_on=1))
        yield row(
            "default model", None, *default_model_accuracy(split, terms, name == "by term", seed)
        )


def _accuracies(errors: Sequence[Floats], parts: Sequence[list[Pair]], tune_on: int) -> list[float]:
    truths = [np.array([pair.true for pair in part]) for part in parts]
    threshold = poster.best_threshold(errors[tune_on], truths[tune_on])[0]
    return [float(np.mean((e < threshold) == true)) for e, true in zip(errors, truths, strict=True)]

"""The network that files items: its shipped weights, and learning from a tree's own items."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from arborvec.loader.core.arrays import Floats, Ints, in_threads
from arborvec.loader.models.listwise import Cases
from arborvec.loader.models.model import named_columns
from arborvec.loader.models.model_file import load_model
from arborvec.loader.models.taxonomy.descriptions import Descriptions
from arborvec.loader.models.taxonomy.item_features import ItemComparison
from arborvec.loader.models.taxonomy.item_index import CategoryIndex, ItemIndex, Wording, meanings
from arborvec.loader.models.taxonomy.learning import FEWEST_EXAMPLES, folds
from arborvec.loader.models.taxonomy.model import TaxonomyModel
from arborvec.output import progress

ITEM_WEIGHTS = Path(__file__).with_name("items.safetensors")
_MOST_CASES = 3_000
# The least and the greatest share of categories that a fold empties, so that such stay likely.
_EMPTIED = 0.1, 0.3


@cache
def shipped_for_items() -> TaxonomyModel:
    model = load_model(ITEM_WEIGHTS).model
    assert isinstance(model, TaxonomyModel)
    return model


class Examples:
    """Filed items, with the row of each one's category."""

    def __init__(self, items: Descriptions, homes: Ints) -> None:
        self.items, self.homes = items, homes
        self._vectors, self._wording = meanings(items), Wording.of(items)

    def index(self, categories: CategoryIndex, rows: Ints | slice = slice(None)) -> ItemIndex:
        """The categories with these of the examples."""
        return ItemIndex(
            categories, self._vectors[rows], self._wording.take(rows), self.homes[rows]
        )


def probabilities(model: TaxonomyModel, compared: ItemComparison) -> Floats:
    """For each item, the probability of each of its candidates."""

    def scored(span: slice) -> Floats:
        features = named_columns(compared.features(span), model.features)
        return model.network.probabilities(features, compared.real[span])

    return np.concatenate(in_threads(scored, compared.parts))


def item_cases(compared: ItemComparison, homes: Ints, features: Sequence[str]) -> Cases:
    """The compared items as cases to learn from. One whose home is negative fits nowhere."""
    columns = [named_columns(compared.features(span), features) for span in compared.parts]
    right = (compared.candidates == homes[:, None]) & compared.real
    return Cases(np.concatenate(columns), right, compared.real)


def learn_items(
    start: TaxonomyModel, categories: CategoryIndex, examples: Examples
) -> TaxonomyModel:
    """`start`, fitted further to the examples: the more there are, the further."""
    homes, random = examples.homes, np.random.default_rng(0)
    counts = np.bincount(homes, minlength=len(categories)).astype(np.float32)
    # Hiding a lone example would teach that a category with an example is never the right one.
    parts, everyone, usable = [], np.arange(len(homes)), np.flatnonzero(counts[homes] > 1)
    if len(usable) < FEWEST_EXAMPLES:
        return start
    # Of examples that were picked evenly, a category that is one short would give itself away.
    are_even = counts[counts > 0].var() < counts[counts > 0].mean() - 1
    empty_share = np.clip(1 - len(usable) / len(homes), *_EMPTIED)
    with progress("Learning", min(len(usable), _MOST_CASES), "items") as advance:
        for hidden in folds(usable, _MOST_CASES, seed=0):
            emptied = random.random(len(categories)) < empty_share
            index = examples.index(categories, np.setdiff1d(everyone[~emptied[homes]], hidden))
            if are_even:
                index.counts = counts * (index.counts > 0)
            compared = ItemComparison(index, examples.items.take(hidden))
            parts.append(item_cases(compared, homes[hidden], start.features))
            advance(len(hidden))
    cases = Cases.joined(parts)
    network = start.network.fitted(cases, len(cases.right) // 8, 0.002, dropout=0.3)
    return replace(start, network=network)

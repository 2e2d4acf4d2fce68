"""Step 4: each item goes to the group that suits it best, now that the groups have names."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from arborvec.loader.categories import constants
from arborvec.loader.categories.describe import Description
from arborvec.loader.categories.names import Group
from arborvec.loader.core.arrays import group_by


def assign(groups: Sequence[Group], description: Description, smallest: int) -> list[list[int]]:
    """The groups' new rows. Tiny groups are given up, and what fits nowhere is left out."""
    if not (groups := [group for group in groups if len(group.rows) >= smallest]):
        return []
    members = np.zeros((len(groups), len(description.names)), np.float32)
    for number, group in enumerate(groups):
        members[number, group.rows] = 1
    sums = sparse.csr_array(members) @ description.similarity
    lengths = np.sqrt(np.maximum((sums * members).sum(axis=1, keepdims=True), 1e-6))
    # An item's similarity to itself is no reason to stay.
    nearness = (sums - members) / lengths
    holds = np.array([group.holds for group in groups])
    # A name that is true of many items elsewhere says little of where one belongs.
    holds *= np.sqrt((holds * members).sum(axis=1) / (holds.sum(axis=1) + 1e-6))[:, None]
    fits = nearness + constants.TRUE_NAME * holds
    choices = (fits + constants.VOTE * (description.neighbours @ members.T).T).argmax(axis=0)
    fit = fits[choices, np.arange(len(choices))]
    choices[fit < constants.LEAST_FIT * np.median(fit)] = len(groups)
    choices[_fillers(description)] = len(groups)
    return [rows.tolist() for rows in group_by(choices, len(groups) + 1)[:-1] if len(rows) > 1]


def _fillers(description: Description) -> list[int]:
    """The rows of terms such as "misc" and "to do", which belong nowhere."""
    language = description.language
    return [
        row
        for row, name in enumerate(description.names)
        if language.is_english and name.islower() and set(name.split()) <= language.function_words
    ]

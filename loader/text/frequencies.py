"""How often words are used, by the wordfreq package."""

from collections.abc import Sequence

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.pairs import folded
from arborvec.loader.text.language import Language


def word_frequencies(names: Sequence[str], lang: str) -> Floats:
    """Uses per billion words, by the wordfreq package."""
    import wordfreq

    language = Language.of(lang)
    if not language.frequencies:
        raise InputError(f"wordfreq has no language {lang!r}. Use --power hubness.")
    if language.tag in ("zh", "ja", "ko"):
        # Splitting these into words needs further packages, so whole names are looked up.
        return np.array([1e9 * language.frequencies.get(folded(name), 0) for name in names])
    return np.array([1e9 * wordfreq.word_frequency(folded(name), language.tag) for name in names])

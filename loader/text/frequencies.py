"""How often words are used, by the wordfreq package."""

from collections.abc import Sequence

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.pairs import folded


def wordfreq_code(lang: str) -> str:
    import langcodes

    return {"cmn": "zh", "arb": "ar", "zsm": "ms"}.get(lang) or langcodes.standardize_tag(lang)


def word_frequencies(names: Sequence[str], lang: str) -> Floats:
    """Uses per billion words, by the wordfreq package."""
    import wordfreq

    try:
        code = wordfreq_code(lang)
        listed = wordfreq.get_frequency_dict(code)
    except (LookupError, ValueError) as error:
        raise InputError(f"wordfreq has no language {lang!r}. Use --power hubness.") from error
    if code in ("zh", "ja", "ko"):
        # Splitting these into words needs further packages, so whole names are looked up.
        return np.array([1e9 * listed.get(folded(name), 0) for name in names])
    return np.array([1e9 * wordfreq.word_frequency(folded(name), code) for name in names])

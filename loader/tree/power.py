"""Where an entity's power comes from."""

from collections.abc import Sequence

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.arrays import Floats
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.options import Power, TreeSettings
from arborvec.loader.pairs import folded
from arborvec.loader.search.neighbours import hubness
from arborvec.loader.tree.placement import Placement
from arborvec.output import log

GRAPH_POWERS = ("degree", "in-degree", "pagerank")
_HUB_NEIGHBOURS = 50


def default_power(embeddings: Embeddings) -> Power:
    if embeddings.counts is not None:
        return "given"
    return "zipf" if embeddings.by_frequency else "hubness"


def power_of(embeddings: Embeddings, settings: TreeSettings, placement: Placement) -> Floats:
    """Given and link-graph powers arrive as `embeddings.counts`."""
    if settings.power == "zipf":
        if _looks_unsorted(embeddings.names, settings.lang):
            log.warning(
                "The input does not look sorted by frequency in %r (--lang), so Zipf power is "
                "wrong for it. Use --power wordfreq for words, or --power hubness.",
                settings.lang,
            )
        return len(embeddings) / np.arange(1.0, len(embeddings) + 1)
    if settings.power == "hubness":
        return hubness(placement.points(embeddings.vectors), _HUB_NEIGHBOURS, settings.seed)
    if settings.power == "wordfreq":
        return word_frequencies(embeddings.names, settings.lang)
    if settings.power == "pca":
        return placement.pca_power(embeddings.vectors)
    return given_power(embeddings)


def given_power(embeddings: Embeddings) -> Floats:
    if embeddings.counts is None:
        raise InputError("The input has no counts. Add --counts FILE, or use --power hubness.")
    counts = np.asarray(embeddings.counts, np.float64)
    wrong = ~np.isfinite(counts) | (counts < 0)
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"The power of {embeddings.names[row]!r} is {counts[row]}. Powers must be finite "
            "and not negative."
        )
    return counts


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


def _looks_unsorted(names: list[str], lang: str) -> bool:
    sample = names[:: max(1, len(names) // 1000)]
    if len(sample) < 20:
        return False
    if sample == sorted(sample):
        return True
    try:
        frequencies = word_frequencies([name for name in sample if name.isalpha()], lang)
    except InputError:
        return False
    known = frequencies[frequencies > 0]
    if len(known) < max(20, len(sample) / 4):
        return False
    ranks = np.argsort(np.argsort(-known))
    return bool(np.corrcoef(ranks, np.arange(len(known)))[0, 1] < 0.25)

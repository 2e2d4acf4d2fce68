"""Where an entity's power comes from."""

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.options import Power, TreeSettings
from arborvec.loader.core.terms import Terms
from arborvec.loader.search.neighbours import hubness
from arborvec.loader.text.frequencies import word_frequencies
from arborvec.output import log

GRAPH_POWERS = ("degree", "in-degree", "pagerank")
_HUB_NEIGHBOURS = 50


def default_power(embeddings: Terms) -> Power:
    if embeddings.counts is not None:
        return "given"
    return "zipf" if embeddings.by_frequency else "hubness"


def power_of(embeddings: Terms, settings: TreeSettings, geometry: Geometry) -> Floats:
    """Each entity's power. Given and link-graph powers arrive as `embeddings.counts`."""
    if settings.power == "zipf":
        if _looks_unsorted(embeddings.names, settings.lang):
            log.warning(
                "The input does not look sorted by frequency in %r (--lang), so Zipf power is "
                "wrong for it. Use --power wordfreq for words, or --power hubness.",
                settings.lang,
            )
        return len(embeddings) / np.arange(1.0, len(embeddings) + 1)
    if settings.power == "hubness":
        return hubness(geometry.points(embeddings.vectors), _HUB_NEIGHBOURS, settings.seed)
    if settings.power == "wordfreq":
        return word_frequencies(embeddings.names, settings.lang)
    if settings.power == "pca":
        return geometry.pca_power(embeddings.vectors)
    return given_power(embeddings)


def given_power(embeddings: Terms) -> Floats:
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

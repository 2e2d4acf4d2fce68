"""All that is known of a list's items, gathered once for grouping, naming and filing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from arborvec.loader.arrays import Floats, unit
from arborvec.loader.categories.headings import topics_of
from arborvec.loader.categories.language import Language, words_of
from arborvec.loader.categories.likeness import (
    centred,
    combined_likeness,
    neighbour_weights,
    smoothed,
)
from arborvec.loader.categories.nouns import Nouns
from arborvec.loader.categories.senses import Encode, Senses, choose_senses, senses_of
from arborvec.loader.categories.vocabulary import Vocabulary, understood, vocabulary_of

_WORDS_OF_A_SENTENCE = 7
P = {"ctx": 0.5}


@dataclass(frozen=True)
class Evidence:
    texts: Sequence[str]
    sentences: bool
    language: Language
    encode: Encode | None
    # Unit vectors, each blended with its gloss.
    vectors: Floats
    # Cosines between the items, as they are and after smoothing.
    likeness: Floats
    smooth: Floats
    neighbours: sparse.csr_array
    vocabulary: Vocabulary


def are_sentences(texts: Sequence[str]) -> bool:
    """Whether the list is one of messages or long titles, and not of terms."""
    return bool(np.median([len(words_of(text)) for text in texts]) >= _WORDS_OF_A_SENTENCE)


def gather_evidence(
    texts: Sequence[str], vectors: Floats, language: Language, nouns: Nouns, encode: Encode | None
) -> Evidence:
    """`encode` must be what made `vectors`. Without it, glosses and headings go unused."""
    sentences, vectors, points = are_sentences(texts), unit(vectors), centred(vectors)
    near = neighbour_weights(points @ points.T)
    senses = [Senses({}) if sentences else senses_of(text, language, nouns) for text in texts]
    kinds = choose_senses(senses, vectors, near, nouns, encode)
    if kinds.glosses is not None:
        vectors = unit(vectors + 0.5 * kinds.glosses)
    topics = (
        topics_of(vectors + 0.5 * (near @ vectors) + P["ctx"] * vectors.mean(axis=0), encode)
        if encode
        else None
    )
    words = [set(language.stem(text).split()) - language.function_words for text in texts]
    likeness = combined_likeness(points, near, words, kinds, None if sentences else topics, nouns)
    vocabulary = vocabulary_of(texts, sentences, kinds, topics, language, nouns)
    return Evidence(
        texts,
        sentences,
        language,
        encode,
        vectors,
        likeness,
        smoothed(likeness),
        neighbour_weights(likeness),
        understood(vocabulary, vectors, encode) if encode else vocabulary,
    )

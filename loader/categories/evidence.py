"""All that is known of a list's items, gathered once for grouping, naming and filing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from arborvec.loader.arrays import Floats, unit
from arborvec.loader.categories.headings import Topics
from arborvec.loader.categories.language import Language, words_of
from arborvec.loader.categories.likeness import (
    centred,
    combined_likeness,
    neighbour_weights,
    smoothed,
)
from arborvec.loader.categories.nouns import Nouns
from arborvec.loader.categories.phrases import key_phrases, shared_words
from arborvec.loader.categories.senses import Encode, Senses, choose_senses, senses_of
from arborvec.loader.categories.vocabulary import Vocabulary, vocabulary_of

_WORDS_OF_A_SENTENCE = 7


@dataclass(frozen=True)
class Evidence:
    texts: Sequence[str]
    sentences: bool
    language: Language
    # None for the user's own vectors, with which no text can be compared.
    topics: Topics | None
    # Cosines between the items, as they are and after smoothing.
    likeness: Floats
    smooth: Floats
    neighbours: sparse.csr_array
    vocabulary: Vocabulary

    @property
    def has_headings(self) -> bool:
        """Whether the everyday headings, which are English, can be tried on the items."""
        return self.topics is not None and self.language.is_english


def are_sentences(texts: Sequence[str]) -> bool:
    """Whether the list is one of messages or long titles, and not of terms."""
    return bool(np.median([len(words_of(text)) for text in texts]) >= _WORDS_OF_A_SENTENCE)


def gather_evidence(
    texts: Sequence[str], vectors: Floats, language: Language, nouns: Nouns, encode: Encode | None
) -> Evidence:
    """`encode` must be what made `vectors`. Without it, glosses and headings go unused."""
    sentences, vectors = are_sentences(texts), unit(vectors)
    points = centred(vectors)
    near = neighbour_weights(points @ points.T)
    senses = [Senses({}) if sentences else senses_of(text, language, nouns) for text in texts]
    kinds = choose_senses(senses, vectors, near, nouns, encode)
    if kinds.glosses is not None:
        vectors = unit(vectors + 0.5 * kinds.glosses)
    context = 0.5 * (near @ vectors) + 0.5 * vectors.mean(axis=0)
    topics = Topics(vectors, context, encode) if encode else None
    words = [set(language.stem(text).split()) - language.function_words for text in texts]
    likeness = combined_likeness(points, near, words, kinds, None if sentences else topics, nouns)
    phrases = (key_phrases if sentences else shared_words)(texts, language)
    return Evidence(
        texts,
        sentences,
        language,
        topics,
        likeness,
        smoothed(likeness),
        neighbour_weights(likeness),
        vocabulary_of(texts, phrases, kinds, topics, language, nouns, sentences),
    )

"""All that is known of a list's items, gathered once for grouping, naming and filing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import softmax

from arborvec.loader.categories.headings import Headings
from arborvec.loader.categories.phrases import key_phrases, shared_words, stemmer
from arborvec.loader.categories.senses import HypernymChances, choose_senses
from arborvec.loader.categories.similarity import (
    centred,
    combined_similarity,
    neighbour_weights,
    smoothed,
)
from arborvec.loader.categories.topics import Encode, HeadingSpace, Topics, find_topics, word_scores
from arborvec.loader.categories.vocabulary import Vocabulary, vocabulary_of
from arborvec.loader.core.arrays import Floats, Ints, unit
from arborvec.loader.text.language import Language, words_of
from arborvec.loader.text.nouns import Nouns
from arborvec.loader.text.senses import Senses, senses_of

_WORDS_OF_A_SENTENCE, _FUNCTION_WORDS_OF_A_SENTENCE = 4, 0.25
# Without an encoder, this stands in for the cosine between an item and each heading.
_UNKNOWN_COSINE = 0.28
# Added to that cosine where WordNet has the item as a kind of the heading.
_HYPERNYM, _INHERITED = 0.2, 0.75


@dataclass(frozen=True)
class Evidence:
    """The similarities, topics and candidate names of a list's items."""

    texts: Sequence[str]
    sentences: bool
    language: Language
    # None for the user's own vectors, with which no text can be compared.
    space: HeadingSpace | None
    # The items as unit vectors, in the space of `space` if there is one.
    points: Floats
    # Cosines between the items, as they are and after smoothing.
    similarity: Floats
    smooth: Floats
    neighbours: sparse.csr_array
    headings: Headings
    topics: Topics
    vocabulary: Vocabulary

    @property
    def has_headings(self) -> bool:
        """Whether the everyday headings can be tried on the items, and are in their language."""
        return bool(self.space and self.vocabulary.headings)

    def leaning(self, name: str, holds: Floats) -> Floats:
        """`holds`, and for a heading the chance that it suits each item better than any other."""
        if (number := self.vocabulary.headings.get(name)) is None or self.sentences:
            return holds
        return np.maximum(holds, self.topics.leaning[:, number] * bool(self.space))

    def inside(self, members: Sequence[int]) -> float:
        """The share of these items' neighbours that are among them."""
        return float(self.neighbours[members][:, members].sum() / len(members))

    def centre(self, members: Sequence[int]) -> Floats:
        centre: Floats = unit(self.points[members].mean(axis=0)[None])[0]
        return centre


def are_sentences(texts: Sequence[str], language: Language) -> bool:
    """Whether the list is one of messages. A product's title may be as long, but has no grammar."""
    words = [words_of(text) for text in texts[:: 1 + len(texts) // 2000]]
    if not language.joiner:
        return bool(np.median([len("".join(text)) for text in words]) >= 3 * _WORDS_OF_A_SENTENCE)
    length = np.median(list(map(len, words)))
    grammar = sum(word in language.function_words for text in words for word in text)
    needed = _FUNCTION_WORDS_OF_A_SENTENCE * (1 if language.is_english or length > 6 else 1.6)
    wordy = grammar >= needed * sum(map(len, words))
    return bool(length >= _WORDS_OF_A_SENTENCE * (1 if wordy else 5))


def gather_evidence(
    texts: Sequence[str],
    vectors: Floats,
    language: Language,
    nouns: Nouns,
    headings: Headings,
    encode: Encode | None,
) -> Evidence:
    """Compute the evidence for a list.

    `encode` must be what made `vectors`. Without it, only words tie names to items.
    """
    sentences, vectors = are_sentences(texts, language), unit(vectors)
    space = HeadingSpace(headings, encode) if encode else None
    points = space.project(vectors) if space else vectors
    spread = centred(vectors if sentences else points)
    near = neighbour_weights(spread @ spread.T)
    worded = word_scores(texts, headings, language)

    def topics_with(bonus: Floats) -> Topics:
        cosines = points @ space.headings.T if space else _UNKNOWN_COSINE
        return find_topics(cosines + bonus, near, headings)

    topics = topics_with(worded)

    def plausibility(items: Ints, glosses: Floats) -> Floats:
        """Whether each gloss is of its item's field: among frameworks, "flask" is no bottle."""
        assert space
        fields = headings.under[:, headings.tops]
        theirs = softmax(12 * space.project(glosses) @ space.headings.T, axis=1) @ fields
        ours = topics.holds[:, headings.tops][items]
        agreed: Floats = 1 - ours.sum(axis=1) + 2 * np.sqrt(theirs * ours).sum(axis=1) ** 2
        return np.clip(agreed, 0.02, 1)

    senses = [Senses({}) if sentences else senses_of(text, language, nouns) for text in texts]
    kinds = choose_senses(senses, vectors, near, nouns, encode, plausibility)
    if space and kinds.glosses is not None:
        points = space.project(vectors + 0.5 * kinds.glosses)
    if kinds.synsets:
        hypernyms = _HYPERNYM * _kinds_of_headings(kinds, headings, language, nouns)
        topics = topics_with(np.maximum(worded, hypernyms) + 0.2 * np.minimum(worded, hypernyms))
    words = _words(texts, language, sentences)
    similarity = combined_similarity(
        spread, near, words, kinds, None if sentences else topics, nouns
    )
    phrases = (key_phrases if sentences else shared_words)(texts, language)
    return Evidence(
        texts,
        sentences,
        language,
        space,
        points,
        similarity,
        smoothed(similarity),
        neighbour_weights(similarity),
        headings,
        topics,
        vocabulary_of(
            texts, phrases, kinds, language, nouns, headings, topics, space, points, sentences
        ),
    )


def _words(texts: Sequence[str], language: Language, sentences: bool) -> list[set[str]]:
    """The words to compare texts by: a term's content words, or all of a sentence's.

    A sentence also gives its pairs of words, since "how long" tells much.
    """
    if not sentences:
        return [set(language.stem(text).split()) - language.function_words for text in texts]
    stem = stemmer(language)
    stems = [list(map(stem, words_of(text)[:60])) for text in texts]
    return [{*words, *map(" ".join, pairwise(words))} for words in stems]


def _kinds_of_headings(
    kinds: HypernymChances, headings: Headings, language: Language, nouns: Nouns
) -> Floats:
    """Items by headings: the chance that the heading, or one above it, is a hypernym."""
    columns: dict[str, list[int]] = {}
    for column, synset in enumerate(kinds.synsets):
        for word in nouns.lemmas[synset]:
            columns.setdefault(language.stem(word), []).append(column)
    chances, by_synset = (
        np.zeros((kinds.chances.shape[0], len(headings.names))),
        kinds.chances.tocsc(),
    )
    for number, name in enumerate(headings.names_in(language.code)):
        # "Board & card games" are not boards.
        halves = map(language.stem, name.split(" & ") if name.count(" ") == 2 else [name])
        if found := [column for half in halves for column in columns.get(half, ())]:
            chances[:, number] = by_synset[:, found].max(axis=1).toarray().ravel()
        if (parent := headings.parents[number]) >= 0:
            chances[:, number] = np.maximum(chances[:, number], _INHERITED * chances[:, parent])
    return chances

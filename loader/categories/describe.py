"""Step 1: how alike the items are, and which names are true of each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import expit

from arborvec.loader.categories import constants
from arborvec.loader.categories.catalogues import Catalogue, headings_in, read_headings
from arborvec.loader.categories.neighbours import (
    centred,
    incidence,
    neighbour_weights,
    normalised,
    weighted_cosines,
)
from arborvec.loader.categories.phrases import (
    are_sentences,
    are_titles,
    shared_phrases,
    stretches,
)
from arborvec.loader.categories.senses import HypernymChances, choose_senses
from arborvec.loader.categories.space import Encode, NameSpace
from arborvec.loader.categories.topics import fields_of, find_topics, vectors_of
from arborvec.loader.categories.vocabulary import (
    Candidate,
    Vocabulary,
    from_catalogue,
    from_hypernyms,
    from_phrases,
    vocabulary_of,
)
from arborvec.loader.core.arrays import Floats, unit
from arborvec.loader.core.terms import Terms
from arborvec.loader.text.language import Language, words_of
from arborvec.loader.text.nouns import Nouns
from arborvec.loader.text.senses import Senses, senses_of
from arborvec.loader.text.stems import stemmer


@dataclass(frozen=True)
class Description:
    """All that the later steps know of a list's items."""

    names: Sequence[str]
    # Whether they are messages, and not terms or titles.
    sentences: bool
    language: Language
    # None where there is no encoder, so that only words tie names to items.
    space: NameSpace | None
    # The items as unit vectors, in the space of `space` if there is one.
    points: Floats
    # Cosines between the items.
    similarity: Floats
    neighbours: sparse.csr_array
    vocabulary: Vocabulary


def describe(
    items: Terms,
    language: Language,
    nouns: Nouns,
    encode: Encode | None,
    taxonomies: Sequence[Catalogue],
) -> Description:
    """Describe the items. Their own vectors say which are alike, and `encode` compares names."""
    sentences, headings = are_sentences(items.names, language), read_headings()
    definitions = [text or "" for text in items.definitions or [None] * len(items)]
    space = NameSpace(headings, encode) if encode else None
    vectors = unit(encode(items.texts) if encode and not items.encoder else items.vectors)
    points = space.project(vectors) if space else vectors
    terms = not sentences and 2 * sum(map(bool, definitions)) < len(items)
    spread = centred(points if terms and items.encoder else items.vectors)
    similarity: Floats = spread @ spread.T
    near = neighbour_weights(similarity)
    fields = fields_of(points, near, space) if space else np.ones(len(headings.tops))

    # A definition says better than WordNet what its term means.
    senses = [
        Senses({}) if sentences or definition else senses_of(name, language, nouns)
        for name, definition in zip(items.names, definitions, strict=True)
    ]
    kinds = choose_senses(senses, vectors, near, nouns, space, fields)
    if kinds.synsets:
        weight = constants.HYPERNYMS * kinds.known.mean() ** 2
        similarity += weight * _hypernym_cosines(kinds, near, nouns)
    hypernyms = list(from_hypernyms(kinds, language, nouns))
    if space and kinds.glosses is not None:
        points = space.project(vectors + 0.5 * kinds.glosses)

    words = incidence(_words(items.texts, language, sentences))
    rarity = np.log(len(items) / words.sum(axis=0)) + 1
    similarity += constants.WORDS * weighted_cosines(words, rarity, 1e-9)
    phrases = shared_phrases(items.names, definitions, language, nouns, sentences)
    candidates = list(from_phrases(phrases, space, points, near))

    if space:
        # A long text is far from every name, and its neighbours cancel what is its own.
        gists = points if terms and not are_titles(items.names) else unit(points + near @ points)
        names = headings_in(language.code)
        said = _said_of(items.names if terms else [], hypernyms, names, language, len(items))
        cosines = gists @ space.headings.T + constants.BONUS * said
        topics = find_topics(cosines, headings.under[:, headings.tops] @ fields, near, headings)
        candidates += from_catalogue(names, topics, constants.HEADING_QUALITY - 0.2 * sentences)
        if not sentences:
            held = topics.sum(axis=0)
            rarity = np.log((len(items) + 1) / (held + 1)) * (held > 1.2)
            similarity += constants.HEADINGS * weighted_cosines(topics, np.sqrt(rarity), 1)
        rival = cosines.max(axis=1)
        candidates += _from_taxonomies(
            taxonomies, gists, near, space, fields, rival, language, sentences
        )
        # WordNet has had its say on these, and would add that cumin is a fruit.
        headed = set(map(language.stem, names))
        hypernyms = [found for found in hypernyms if language.stem(found.name) not in headed]
    similarity = normalised(similarity)
    return Description(
        items.names,
        sentences,
        language,
        space,
        points,
        similarity,
        neighbour_weights(similarity),
        vocabulary_of(candidates + hypernyms, language, space, points),
    )


def _from_taxonomies(
    taxonomies: Sequence[Catalogue],
    points: Floats,
    near: sparse.csr_array,
    space: NameSpace,
    fields: Floats,
    rival: Floats,
    language: Language,
    sentences: bool,
) -> Iterator[Candidate]:
    for taxonomy in taxonomies:
        vectors = vectors_of(taxonomy, space)
        cosines = points @ vectors.T
        topics = find_topics(cosines, space.fields(vectors) @ fields, near, taxonomy)
        # "Christmas" is a holiday far more surely than it is a shop's decoration.
        topics = sparse.csr_array(topics * expit(20 * (cosines.max(1) - rival + 0.15))[:, None])
        names = list(map(_lower, taxonomy.names)) if language.is_english else taxonomy.names
        yield from from_catalogue(names, topics, constants.TAXONOMY_QUALITY - 0.2 * sentences)


def _lower(name: str) -> str:
    return " ".join(word if word[1:] != word[1:].lower() else word.lower() for word in name.split())


def _words(texts: Sequence[str], language: Language, sentences: bool) -> list[set[str]]:
    """The words to compare texts by. A sentence gives its pairs too: "how long" tells much."""
    stem = stemmer(language.tag)
    if not sentences:
        return [{stem(w) for words in stretches(text, language) for w in words} for text in texts]
    stems = [list(map(stem, words_of(text)[:60])) for text in texts]
    return [{*words, *map(" ".join, pairwise(words))} for words in stems]


def _hypernym_cosines(kinds: HypernymChances, near: sparse.csr_array, nouns: Nouns) -> Floats:
    held = kinds.chances.sum(axis=0)
    # A hypernym tells little if most of the list has it, or much of WordNet.
    narrowness = np.log(20_000 / np.array([nouns.sizes[synset] for synset in kinds.synsets]))
    rarity = np.log((near.shape[0] + 1) / (held + 1)) * (held > 1.2)
    # A term that WordNet lacks follows its neighbours.
    doubt = 1 - kinds.chances.max(axis=1).toarray()
    chances = kinds.chances + 0.8 * (near @ kinds.chances) * doubt[:, None]
    return weighted_cosines(chances, np.sqrt(rarity * np.clip(narrowness / 4, 0, 1)), 2)


def _said_of(
    terms: Sequence[str],
    candidates: Sequence[Candidate],
    names: Sequence[str],
    language: Language,
    count: int,
) -> Floats:
    """Items by headings: how surely WordNet, or the heading's examples, put the term there."""
    headings = read_headings()
    said = np.zeros((count, len(headings.names)), np.float32)
    numbers = defaultdict(list)
    for number, name in enumerate(names):
        for text in (name, *(headings.examples[number] if language.is_english else ())):
            numbers[language.stem(text)].append(number)
    for row, term in enumerate(terms):
        for weight, texts in (0.4, language.heads(term)), (1.25, [term]):
            said[row, [n for text in texts for n in numbers.get(language.stem(text), ())]] = weight
    kinds = {language.stem(candidate.name): candidate.holds for candidate in candidates[::-1]}
    for number, name in enumerate(names if terms else ()):
        # "Board & card games" are not boards.
        for half in map(language.stem, name.split(" & ") if name.count(" ") == 2 else [name]):
            said[:, number] = np.maximum(said[:, number], kinds.get(half, 0))
    return said

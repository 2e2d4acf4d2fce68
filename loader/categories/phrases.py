"""Names from the items' own words: the nouns and phrases that several of them have."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arborvec.loader.categories import constants
from arborvec.loader.text.language import Language, words_of
from arborvec.loader.text.nouns import Nouns
from arborvec.loader.text.stems import stemmer

_LONGEST, _WORDS_READ, _MOST_PHRASES = 3, 60, 3000
_WORDS_OF_A_SENTENCE, _FUNCTION_WORDS_OF_A_SENTENCE = 4, 0.25
_WRITTEN = re.compile(r"[^\W\d_]+")
_PARTICLES = {"up", "out", "off"}
# A phrase of a sentence skips these: "cancel transfer" of "cancel my transfer".
_SKIPPED = {"a", "an", "the", "my", "your", "our", "is", "are", "was", "been", "has", "still"}
# WordNet's glosses of "unit of measurement", "number" and "color" start so, in every language.
_NO_KINDS = (
    "any division of quantity accepted as a standard",
    "a concept of quantity involving zero and units",
    "a visual attribute of things that results from the light",
)


class Phrase(NamedTuple):
    text: str
    # How well it would read on a menu, from 0 to 1.
    quality: float
    rows: list[int]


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


def are_titles(names: Sequence[str]) -> bool:
    """Whether most names are as long as a product's title, with its maker, model and size."""
    return bool(np.median([len(name.split()) for name in names]) > 4)


def unknown_share(texts: Sequence[str], language: Language) -> float:
    """The share of the texts that have only rare words, which a small encoder has not learnt."""
    if not (language.frequencies and language.joiner):
        return 0.0
    commonest = [max(map(language.zipf, words_of(text)), default=0) for text in texts]
    return float(np.mean(np.array(commonest) < constants.RARE_WORD))


def shared_phrases(
    names: Sequence[str],
    definitions: Sequence[str],
    language: Language,
    nouns: Nouns,
    sentences: bool,
) -> list[Phrase]:
    """The runs of words that several items have, less brands, units and colours.

    A phrase is held by every item that has its words, in any form and order. One that mostly ends
    a stretch of words is a head, and reads better than a modifier.
    """
    stem = stemmer(language.tag)
    unfit, spellings = _unfit_words(names, definitions, language, nouns, sentences)
    having: dict[str, set[int]] = defaultdict(set)
    forms: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    as_head: Counter[tuple[str, ...]] = Counter()
    for row, texts in enumerate(zip(names, definitions, strict=True)):
        for words in (w for text in texts for w in stretches(text, language, sentences)):
            stems = list(map(stem, words))
            # A title may end in its colour or its model.
            plain = [at for at, word in enumerate(words) if word not in unfit] or [0]
            head = plain[0 if language.head_position == "first" else -1]
            for start, first in enumerate(stems):
                having[first].add(row)
                for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
                    run = tuple(stems[start:end])
                    forms[run][language.joiner.join(words[start:end])] += 1
                    as_head[run] += start <= head < end
    phrases, least_heads = [], 0.2 * (are_titles(names) and not sentences)
    for run, written in sorted(forms.items()):
        if written.total() < (2 if len(names) < 1000 else 3) or len(set(run)) < len(run):
            continue
        rows = sorted(set.intersection(*(having[part] for part in run)))
        # Of "manage", "managing" and "management", a noun is the name.
        text = max(written, key=lambda t: (_nouniness(t, language, nouns) * written[t] ** 0.3, t))
        words, heads = text.split(), as_head[run] / written.total()
        nouniness = _nouniness(text, language, nouns)
        fit = len(rows) > 1 and heads >= least_heads
        fit &= sentences or nouniness > constants.LEAST_NOUN
        if fit and not unfit.intersection(words) and "not" not in (words[0], words[-1]):
            quality = (0.65 + 0.35 * min(1, 1.5 * heads)) * nouniness
            quality *= 1 if sentences else 0.94 ** (len(run) - 1)
            if language.is_english and not sentences:
                # "Engine created" and "based systems" are cut out of longer phrases.
                quality *= 0.6 ** sum(w.endswith("ed") and w not in nouns.senses for w in words)
            if words[-1] not in spellings:
                text = language.plural(text, rarer=1.0 if heads > 0.4 else 0.3)
            text = " ".join(spellings.get(word, word) for word in text.split())
            phrases.append(Phrase(text, quality, rows))
    return sorted(phrases, key=lambda phrase: -len(phrase.rows) * phrase.quality)[:_MOST_PHRASES]


def stretches(text: str, language: Language, sentences: bool = False) -> Iterator[list[str]]:
    """The runs of content words in a text. In a sentence, a verb and its particle are one word."""
    for clause in language.clauses(text)[:12]:
        words = words_of(clause)[:_WORDS_READ]
        if not language.joiner:
            yield from ([word[at : at + 2]] for word in words for at in range(len(word) - 1))
            continue
        found: list[str] = []
        for before, word in zip(["", *words], words, strict=False):
            if sentences and word in _PARTICLES and found[-1:] == [before]:
                found[-1] += f" {word}"
            elif sentences and (word == "not" or word.endswith("n't")):
                found.append("not")
            elif word[1:] and word not in language.function_words and not word[0].isdigit():
                found.append(word.removesuffix("'s"))
            elif not (sentences and word in _SKIPPED):
                yield found
                found = []
        yield found


def _nouniness(text: str, language: Language, nouns: Nouns) -> float:
    """How surely an English phrase ends as a title does: in a noun, or else in a participle."""
    *before, last = text.split()
    if not language.is_english:
        return 1.0
    counted = language.singular(last) != last or language.plural(last) != last
    if counted or last.endswith(("tion", "sion", "ment", "nce", "ity", "ness", "ware")):
        return 1.0
    if last.endswith(("ed", "ing")) or last in _PARTICLES:
        return 0.9 if before or last in nouns.senses else 0.6
    return 0.85 if last in nouns.senses or language.zipf(last) < 3.5 else 0.5


def _unfit_words(
    names: Sequence[str],
    definitions: Sequence[str],
    language: Language,
    nouns: Nouns,
    sentences: bool,
) -> tuple[set[str], dict[str, str]]:
    """The list's brands, units and colours; and how it spells its acronyms and its nouns."""
    uses, leads, measures = Counter[str](), Counter[str](), Counter[str]()
    within: dict[str, Counter[str]] = defaultdict(Counter)
    for name, definition in zip(names, definitions, strict=True):
        words = words_of(name)[:_WORDS_READ]
        uses.update(set(words))
        # A product's title starts with its maker.
        leads.update(words[:1] if words[1:] else ())
        measures.update(b for a, b in pairwise(words) if a.isdigit())
        # Only prose shows which words are written with capitals.
        for sentence in re.split(r"[.!?]\s", name if sentences else definition):
            for word in _WRITTEN.findall(sentence)[1:]:
                within[word.lower()][word] += 1
    usual = {word: written.most_common(1)[0][0] for word, written in within.items()}
    spellings = {word: form for word, form in usual.items() if form.isupper() and form[1:]}
    unfit = set()
    titles = are_titles(names) and not sentences and language.head_position != "first"
    for word in uses.keys() | usual.keys():
        senses = nouns.senses.get(language.singular(word), {})
        lemmas = [lemma for synset in senses for lemma in nouns.lemmas[synset]]
        common = language.singular(word) in lemmas
        form = usual.get(word, word)
        proper = language.tag != "de" and form != word and word not in spellings
        coined = word not in usual and not common and language.zipf(word) < 2.5
        brand = titles and leads[word] > 0.6 * uses[word] and not (common and uses[word] < 3)
        unit = len(word) < 5 and not common and measures[word] > 0.6 * uses[word]
        measure = sum(share for synset, share in senses.items() if _is_no_kind(synset, nouns))
        if (
            brand
            or unit
            or measure > 0.5
            or (proper and (not common or 5 * within[word][word] < within[word].total()))
            or (coined and titles and bool(language.frequencies))
            or any(map(str.isdigit, word))
        ):
            unfit.add(word)
    return unfit, spellings


def _is_no_kind(synset: int, nouns: Nouns) -> bool:
    return any(nouns.glosses[above].startswith(_NO_KINDS) for above in nouns.above(synset))

"""Names from the items' own words: shared heads of terms, and key phrases of sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from arborvec.loader.text.language import Language, words_of

_LONGEST = 3
_WORDS_READ = 60
_AFTER_ARTICLE = re.compile(r"\b(?:an?|the|my|your|our|this|any|for|of) (\w+)")
_PARTICLES = {"up", "out", "off"}
_HOW_LONG = "how long"
_NOUN_ENDINGS = ("tion", "sion", "ment", "ance", "ence", "ity", "ness")
# Of the function words within a phrase, links stay, these are skipped, and the others end it.
_LINKS = {"of", "for", "by", "with", "in", "on", "at", "from", "into", "not"}
_SKIPPED = frozenset(
    "a an the my your our this is are was were be been has have got still".split()  # noqa: SIM905
)


class Phrase(NamedTuple):
    text: str
    # How well it would read on a menu, from 0 to 1.
    quality: float
    rows: list[int]


def shared_words(texts: Sequence[str], language: Language) -> Iterator[Phrase]:
    """Runs of words that several terms have. A head reads better than a modifier."""
    rows: dict[str, list[int]] = defaultdict(list)
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    as_head: Counter[str] = Counter()
    for row, text in enumerate(texts):
        heads = set(language.heads(text))
        for phrase in sorted({*runs_of(text, language), *heads}):
            stem = language.stem(phrase)
            rows[stem].append(row)
            forms[stem][phrase] += 1
            as_head[stem] += phrase in heads
    for stem, found in rows.items():
        name, head_share = forms[stem].most_common(1)[0][0], as_head[stem] / len(found)
        if len(found) > 1 and all(
            _is_content(w, language) for w in name.split()[::-1][:1] + name.split()[:1]
        ):
            name = language.plural(name, rarer=1.3 if head_share > 0.5 else 0.8)
            yield Phrase(name, 0.62 + 0.3 * head_share, sorted(set(found)))


def _is_content(word: str, language: Language) -> bool:
    long_enough = len(word) > len(language.joiner)
    return long_enough and word not in language.function_words and not word[0].isdigit()


def runs_of(text: str, language: Language) -> Iterator[str]:
    for clause in language.clauses(text):
        words = words_of(clause)[:_WORDS_READ]
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
                if "and" not in words[start:end]:
                    yield " ".join(words[start:end])


def key_phrases(texts: Sequence[str], language: Language) -> Iterator[Phrase]:
    """Runs of words, less articles and auxiliaries: "cancel transfer" of "cancel my transfer".

    A phrase is true of every sentence that has its content words, in any form and order.
    """
    stem = stemmer(language)
    having: dict[str, set[int]] = defaultdict(set)
    forms: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    for row, text in enumerate(texts):
        for words in _stretches(text, language):
            places = [at for at, word in enumerate(words) if _is_content(word, language)]
            stems = [stem(words[at]) for at in places]
            for start, first in enumerate(stems):
                having[first].add(row)
                for end in range(start + 1, min(start + _LONGEST, len(stems)) + 1):
                    phrase = words[places[start] : places[end - 1] + 1]
                    if len(run := frozenset(stems[start:end])) == end - start >= len(phrase) - 2:
                        forms[run][language.joiner.join(phrase)] += 1
    nouns, least = _nouns(texts, language), 2 if len(texts) < 1000 else 3
    for run, written in forms.items():
        if written.total() >= least:
            quality = {text: _phrase_quality(text, len(run), nouns, language) for text in written}
            text = max(written, key=lambda text: (quality[text] * written[text] ** 0.2, text))
            rows = sorted(set.intersection(*(having[part] for part in run)))
            plural = language.plural(text, rarer=0.8) if len(run) == 1 and text in nouns else text
            yield Phrase(plural, quality[text], rows)


def _nouns(texts: Sequence[str], language: Language) -> set[str]:
    """The words that are nouns here, which "my" or "the" before them shows."""
    uses = Counter(word for text in texts for word in words_of(text))
    after = Counter(word for text in texts for word in _AFTER_ARTICLE.findall(text.lower()))
    nouns = {word for word in after if 7 * after[word] > uses[word]}
    return {word for word in uses if language.singular(word) in nouns or word in nouns}


def _phrase_quality(text: str, size: int, nouns: set[str], language: Language) -> float:
    """How well a phrase reads as a name, from 0 to 1.

    A title ends in a noun or a participle: "transfer declined", but not "transfer take".
    """
    if not language.is_english:
        return 1.0 if size > 1 else 0.9
    if text == _HOW_LONG:
        return 1.0
    *_, before, last = ["", *text.split()]
    if last in nouns or last in _PARTICLES or last.endswith(_NOUN_ENDINGS):
        return 1.0 if size > 1 else 0.9
    if last.endswith(("ed", "ing", "en")) or before == "not":
        return 1.0 if size > 1 else 0.7
    return 0.8 if size > 1 else 0.7


def _stretches(text: str, language: Language) -> Iterator[list[str]]:
    """The parts of a text that a phrase may not leave. A verb and its particle are one word."""
    for clause in language.clauses(text)[:12]:
        words = words_of(clause)[:_WORDS_READ]
        if not language.joiner:
            yield from ([word[at : at + 2]] for word in words for at in range(len(word) - 1))
            continue
        if not language.is_english:
            yield words
            continue
        found: list[str] = []
        for before, word in zip(["", *words], words, strict=False):
            if word in _PARTICLES and found[-1:] == [before] and _is_content(before, language):
                found[-1] += f" {word}"
            elif (before, word) == ("how", "long"):
                yield [_HOW_LONG]
            elif word.endswith("n't"):
                found.append("not")
            elif _is_content(word, language) or word in _LINKS:
                found.append(word.removesuffix("'s"))
            elif word not in _SKIPPED:
                yield found
                found = []
        yield found


def stemmer(language: Language) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    names = {
        "eng": "english", "deu": "german", "fra": "french", "spa": "spanish", "ita": "italian",
        "por": "portuguese", "nld": "dutch", "swe": "swedish", "dan": "danish", "rus": "russian",
    }  # fmt: skip
    stem = SnowballStemmer(names[language.code]).stem if language.code in names else str
    return cache(lambda words: " ".join(map(stem, words.split())))

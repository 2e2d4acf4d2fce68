"""Names from the items' own words: shared heads of terms, and key phrases of sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from arborvec.loader.categories.language import Language, words_of

_LONGEST = 3
_WORDS_READ = 60
_AFTER_ARTICLE = re.compile(r"\b(?:an?|the|my|your|our|this) (\w+)")
_PARTICLES = {"up", "out", "off"}


class Phrase(NamedTuple):
    text: str
    # How well it would read on a menu, from 0 to 1.
    appeal: float
    rows: list[int]


def shared_words(texts: Sequence[str], language: Language) -> Iterator[Phrase]:
    """Runs of words that several terms have. A head reads better than a modifier."""
    rows: dict[str, list[int]] = defaultdict(list)
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    as_head: Counter[str] = Counter()
    for row, text in enumerate(texts):
        heads = set(language.heads(text))
        for phrase in sorted({*_runs(text, language), *heads}):
            stem = language.stem(phrase)
            rows[stem].append(row)
            forms[stem][phrase] += 1
            as_head[stem] += phrase in heads
    for stem, found in rows.items():
        name, head_share = forms[stem].most_common(1)[0][0], as_head[stem] / len(found)
        if len(found) > 1 and all(
            _is_content(w, language) for w in name.split()[::-1][:1] + name.split()[:1]
        ):
            name = language.plural(name, rarer=0.5) if head_share > 0.5 else name
            yield Phrase(name, 0.62 + 0.3 * head_share, sorted(set(found)))


def _is_content(word: str, language: Language) -> bool:
    long_enough = len(word) > len(language.joiner)
    return long_enough and word not in language.function_words and not word[0].isdigit()


def _runs(text: str, language: Language) -> Iterator[str]:
    for clause in language.clauses(text):
        words = words_of(clause)[:_WORDS_READ]
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
                if "and" not in words[start:end]:
                    yield " ".join(words[start:end])


def key_phrases(texts: Sequence[str], language: Language) -> Iterator[Phrase]:
    """Content words that come in a row, such as "cancel transfer" of "cancel my transfer".

    A phrase is true of every sentence that has its words, in any form and order.
    """
    stem = _stemmer(language)
    having: dict[str, set[int]] = defaultdict(set)
    forms: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    things = Counter(word for text in texts for word in _AFTER_ARTICLE.findall(text.lower()))
    for row, text in enumerate(texts):
        for clause in language.clauses(text)[:12]:
            words = _content_words(clause, language)
            stems = [stem(word) for word in words]
            for start, first in enumerate(stems):
                having[first].add(row)
                for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
                    if len(run := frozenset(stems[start:end])) == end - start:
                        forms[run][language.joiner.join(words[start:end])] += 1
    least = 2 if len(texts) < 1000 else 3
    for run, written in forms.items():
        if written.total() >= least:
            text = written.most_common(1)[0][0]
            # A lone word reads well if it is a thing, which "my" or "the" before it shows.
            is_thing = 4 * things[text] > written[text] or " " in text or not language.is_english
            appeal = 1.0 if len(run) > 1 else 0.9 if is_thing else 0.7
            rows = set.intersection(*(having[part] for part in run))
            yield Phrase(
                language.plural(text, rarer=0.6) if len(run) == 1 and is_thing else text,
                appeal,
                sorted(rows),
            )


def _content_words(clause: str, language: Language) -> list[str]:
    """A verb and its particle are one word: "top up"."""
    found: list[str] = []
    words = words_of(clause)[:_WORDS_READ]
    if not language.joiner:
        words = [word[at : at + 2] for word in words for at in range(0, len(word) - 1)]
    for before, word in zip(["", *words], words, strict=False):
        if language.is_english and word in _PARTICLES and found[-1:] == [before]:
            found[-1] += f" {word}"
        elif _is_content(word, language):
            found.append(word.removesuffix("'s"))
    return found


def _stemmer(language: Language) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    names = {
        "eng": "english", "deu": "german", "fra": "french", "spa": "spanish", "ita": "italian",
        "por": "portuguese", "nld": "dutch", "swe": "swedish", "dan": "danish", "rus": "russian",
    }  # fmt: skip
    stem = SnowballStemmer(names[language.code]).stem if language.code in names else str
    return cache(lambda words: " ".join(map(stem, words.split())))

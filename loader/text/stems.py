"""Telling that two names are forms of one word: "improve", "improved" and "improvement"."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from arborvec.loader.core.arrays import Ints
from arborvec.loader.text.language import Language, words_of

_SNOWBALL = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
    **dict.fromkeys(("nb", "nn", "no"), "norwegian"),
}


def stem_numbers(names: Sequence[str], lang: str) -> Ints:
    """A number for each name, which its other forms share.

    In a language that Snowball lacks, those differ only in case and punctuation.
    """
    language, numbers = Language.of(lang), dict[str, int]()
    stem = stemmer(language.tag)
    stems = (" ".join(stem(language.singular(w)) for w in words_of(n)) or n for n in names)
    return np.fromiter((numbers.setdefault(each, len(numbers)) for each in stems), np.int64)


def stemmer(tag: str) -> Callable[[str], str]:
    """Snowball's stemmer for a language, word by word. Without one, words stay whole."""
    if tag not in _SNOWBALL:
        return str
    from nltk.stem import SnowballStemmer

    stem = SnowballStemmer(_SNOWBALL[tag]).stem
    return cache(lambda words: " ".join(map(stem, words.split())))

"""WordNet's nouns, in a cache that opens in a fraction of the time that NLTK takes."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgpack

from arborvec import settings
from arborvec.errors import InputError
from arborvec.loader.text.language import words_of
from arborvec.loader.text.lexicon import Lexicon
from arborvec.output import log, replacing

CACHE_FORMAT = 1


@dataclass(frozen=True)
class Nouns:
    """WordNet's noun synsets and the words of one language.

    Synsets are numbered. Words are in lower case, with single spaces for punctuation.
    """

    # Each synset's words as they are written. In English its usual one comes first.
    lemmas: list[list[str]]
    # In English, whatever the language of the words.
    glosses: list[str]
    parents: list[list[int]]
    # For each word, its synsets and the share of its uses that each has.
    senses: dict[str, dict[int, float]]
    # How many synsets each one stands above, itself included.
    sizes: list[int]

    @classmethod
    def of(cls, lexicon: Lexicon) -> "Nouns":
        synsets = [synset for synset in lexicon.synsets if synset.pos == "n"]
        numbers = {synset.name: number for number, synset in enumerate(synsets)}
        lemmas: list[list[str]] = [[] for _ in synsets]
        senses: dict[str, dict[int, float]] = {}
        for word, found in lexicon.words.items():
            for name, share in found:
                if name in numbers:
                    usual = word.lower().replace(" ", "_") == name.rsplit(".", 2)[0]
                    lemmas[numbers[name]].insert(0 if usual else len(lemmas[numbers[name]]), word)
                    senses.setdefault(" ".join(words_of(word)), {})[numbers[name]] = share
        parents = [
            [numbers[above] for above in lexicon.parents.get(synset.name, ()) if above in numbers]
            for synset in synsets
        ]
        glosses, sizes = [synset.gloss for synset in synsets], [0] * len(synsets)
        nouns = cls(lemmas, glosses, parents, senses, sizes)
        for number in range(len(synsets)):
            for above in nouns.above(number):
                sizes[above] += 1
        return nouns

    def above(self, synset: int) -> list[int]:
        """The synset and all its hypernyms, the nearest first."""
        found = [synset]
        for low in found:
            found += [up for up in self.parents[low] if up not in found]
        return found


NO_NOUNS = Nouns([], [], [], {}, [])


def cache_file(lang: str) -> Path:
    return settings.cache() / "categories" / f"nouns-{lang}-{CACHE_FORMAT}.msgpack"


@cache
def read_nouns(lang: str) -> Nouns:
    """The nouns of a language. Where its wordnet cannot be had, none, with a warning."""
    path = cache_file(lang)
    try:
        return Nouns(**msgpack.unpackb(path.read_bytes(), strict_map_key=False))
    except (OSError, ValueError, TypeError):
        log.debug("%s is missing or damaged, and is made anew.", path)
    from arborvec.loader.text.wordnet import read_wordnet

    try:
        nouns = Nouns.of(read_wordnet(lang))
    except InputError as error:
        log.warning("Going on without WordNet, so the categories will be rougher. %s", error)
        return NO_NOUNS
    try:
        with replacing(path) as scratch:
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch.write_bytes(msgpack.packb(vars(nouns)))
    except InputError as error:
        log.warning("WordNet will be read again next time. %s", error)
    return nouns

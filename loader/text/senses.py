"""The senses that WordNet has for a name."""

from typing import NamedTuple

from arborvec.loader.text.language import Language, words_of
from arborvec.loader.text.nouns import Nouns

_MOST_SENSES = 8


class Senses(NamedTuple):
    # Each synset's share of the word's uses, the most frequent first.
    shares: dict[int, float]
    # Whether WordNet has the name itself, and not just its head.
    whole: bool = False


def senses_of(name: str, language: Language, nouns: Nouns) -> Senses:
    """The senses of the name, or else of its longest known head."""
    whole = " ".join(words_of(name))
    for phrase in (whole, *language.heads(name)):
        found = nouns.senses.get(language.stem(phrase), {}) | nouns.senses.get(phrase, {})
        if found and len(phrase) > 2 * len(language.joiner):
            ranked = sorted(found.items(), key=lambda sense: -sense[1])
            return Senses(dict(ranked[:_MOST_SENSES]), phrase == whole)
    return Senses({})

"""WordNet's nouns and verbs as plain data, wherever they were read from."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

from arborvec.loader.core.pairs import MAX_HOPS, Pair, spaced


class Synset(NamedTuple):
    name: str
    pos: str
    gloss: str
    # The longest path to a synset with no hypernym.
    depth: int


class Hypernym(NamedTuple):
    below: str
    above: str
    instance: bool


class Sense(NamedTuple):
    synset: str
    # The estimated share of the word's uses.
    share: float


@dataclass(frozen=True)
class Lexicon:
    lang: str
    synsets: list[Synset]
    hypernyms: list[Hypernym]
    # Each word's senses, the most frequent first.
    words: dict[str, list[Sense]]

    @classmethod
    def of_json(cls, text: str | bytes) -> "Lexicon":
        stored = json.loads(text)
        return cls(
            stored["lang"],
            [Synset(*row) for row in stored["synsets"]],
            [Hypernym(*row) for row in stored["hypernyms"]],
            {word: [Sense(*row) for row in senses] for word, senses in stored["words"].items()},
        )

    def as_json(self) -> str:
        return json.dumps({field.name: getattr(self, field.name) for field in fields(self)})

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        parents = defaultdict(list)
        for edge in self.hypernyms:
            parents[edge.below].append(edge.above)
        return dict(parents)

    @cached_property
    def _by_lower_case(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for word in self.words:
            words[word.lower()].append(word)
        return dict(words)

    def matches(self, name: str, caseless: bool) -> list[str]:
        """The words that `name` stands for. `caseless` says that its vocabulary has no capitals."""
        if spaced(name) in self.words:
            return [spaced(name)]
        return self._by_lower_case.get(spaced(name), []) if caseless else []

    def above(self, synset: str, hops: int) -> dict[str, int]:
        """The synsets within `hops` above `synset`, each with its least number of hops."""
        found: dict[str, int] = {}
        level = [synset]
        for hop in range(1, hops + 1):
            level = [up for low in level for up in self.parents.get(low, ()) if up not in found]
            if not level:
                break
            found.update(dict.fromkeys(level, hop))
        return found

    def senses_of(self, names: Iterable[str]) -> dict[str, list[Sense]]:
        """The senses of each name that WordNet has."""
        names = list(names)
        caseless = has_no_capitals(names)
        found = {
            name: [sense for word in self.matches(name, caseless) for sense in self.words[word]]
            for name in names
        }
        return {name: senses for name, senses in found.items() if senses}

    def pairs(self, names: Iterable[str], hops: int = MAX_HOPS) -> Iterator[Pair]:
        """Every true pair among `names`."""
        senses_of = self.senses_of(names)
        members = defaultdict(list)
        for name, senses in senses_of.items():
            for sense in senses:
                members[sense.synset].append(name)
        for name, senses in senses_of.items():
            found: dict[str, tuple[int, float]] = {}
            for sense in senses:
                for synset, hop in self.above(sense.synset, hops).items():
                    for other in members.get(synset, ()):
                        found[other] = min(found.get(other, (hop, 0)), (hop, -sense.share))
            found.pop(name, None)
            yield from (Pair(name, other, hop, -share) for other, (hop, share) in found.items())

    def part_above(self, names: Iterable[str]) -> "Lexicon":
        """The words that `names` match, with all their senses and everything above those."""
        names = list(names)
        caseless = has_no_capitals(names)
        words = {word: self.words[word] for n in names for word in self.matches(n, caseless)}
        kept = {sense.synset for senses in words.values() for sense in senses}
        kept.update([up for synset in kept for up in self.above(synset, len(self.synsets))])
        return Lexicon(
            self.lang,
            [synset for synset in self.synsets if synset.name in kept],
            [edge for edge in self.hypernyms if edge.below in kept],
            words,
        )


def has_no_capitals(names: Iterable[str]) -> bool:
    return all(name == name.lower() for name in names)

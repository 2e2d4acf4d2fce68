"""The sense that each word's vector means, and parents that keep to one chain of senses."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import Floats, Ints, spans
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.ranking import sparse_rows
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.pairs.graph import TrainingGraph
from arborvec.loader.text.lexicon import Lexicon
from arborvec.loader.text.stems import stem_numbers

_NEIGHBOURS = 20
_ROUNDS = 2
# The weight of the neighbours' votes, beside that of the log of a sense's share of uses.
_VOTES = 12.0
_FREQUENCY = 0.5
_VOTED_HOPS = 4
_ANY_HOPS = 30
_COST_OF_A_HOP = 0.5
_COST_OF_A_RARE_SENSE = 0.3
_COST_OF_ANOTHER_SENSE = 1.0
# A parent whose own hypernyms are not known may lead anywhere.
_COST_OF_A_GUESSED_PATH = 0.3


def training_senses(lexicon: Lexicon, pairs: Iterable[Pair]) -> Lexicon:
    """The part of a lexicon that training pairs come from.

    A word that is only a hypernym keeps just the senses that lie above a hyponym.
    """
    pairs = list(pairs)
    senses = lexicon.senses_of(sorted({name for pair in pairs for name in pair[:2]}))
    words = {pair.hyponym: senses[pair.hyponym] for pair in pairs if pair.hyponym in senses}
    own = {sense.synset for found in words.values() for sense in found}
    above = {up for synset in own for up in lexicon.above(synset, _ANY_HOPS)}
    for name in sorted(senses.keys() - words.keys()):
        words[name] = [sense for sense in senses[name] if sense.synset in above]
    kept = own | above
    return Lexicon(lexicon.lang, [], [e for e in lexicon.hypernyms if e.below in kept], words)


class SenseChains:
    """Gives each word of a vocabulary one sense, and the parents that name a hypernym of it.

    `lexicon` is the `training_senses` of `graph`. `neighbours` has each term's nearest others.
    """

    def __init__(
        self, lexicon: Lexicon, graph: TrainingGraph, terms: Terms, neighbours: Ints, lang: str
    ) -> None:
        self.lexicon, self.neighbours = lexicon, neighbours[:, :_NEIGHBOURS]
        self._names, self._lang = terms.names, lang
        self.senses = {
            row: senses
            for row, known in enumerate(graph.rows_of(terms.names).tolist())
            if known >= 0 and (senses := lexicon.words.get(graph.terms.names[known]))
        }
        # The rows whose hypernyms were in training. Of the others, just some senses are known.
        self.trained = self.senses.keys() & np.flatnonzero(graph.has_hyponyms(terms.names)).tolist()

    @cached_property
    def stems(self) -> Ints:
        return stem_numbers(self._names, self._lang)

    @cached_property
    def chosen(self) -> dict[int, str]:
        """The synset of each row: a common one, whose ancestors its neighbours have too."""
        owned = [(row, sense) for row, senses in self.senses.items() for sense in senses]
        if not owned:
            return {}
        rows, size = np.array([row for row, _ in owned]), len(self.neighbours)
        prior = _FREQUENCY * np.log([sense.share + 1e-4 for _, sense in owned])
        numbers: dict[str, int] = {}
        paths = [
            {numbers.setdefault(up, len(numbers)): 1.0 for up in self._path(sense.synset)}
            for _, sense in owned
        ]
        under = sparse_rows(paths, len(numbers))
        # An ancestor that many words have says little.
        rarity = np.log(len(owned) / under.sum(axis=0)) / np.log(len(owned) + 1)
        votes = np.tile(1 / np.sqrt(1 + np.arange(self.neighbours.shape[1])), size)
        voters = (np.arange(size).repeat(self.neighbours.shape[1]), self.neighbours.ravel())
        near = sparse.csr_array((votes * size / votes.sum(), voters), (size, size))
        scores = prior
        for _ in range(_ROUNDS):
            beliefs = (_shares(scores, rows), (rows, np.arange(len(rows))))
            held = sparse.csr_array(beliefs, (size, len(rows))) @ under
            support = [
                (near[rows[span]] @ held).multiply(under[span]) @ rarity
                for span in spans(len(rows), 4096)
            ]
            scores = prior + _VOTES * np.concatenate(support)
        return {owned[at][0]: owned[at][1].synset for at in np.argsort(scores, kind="stable")}

    def _path(self, synset: str) -> list[str]:
        return [synset, *self.lexicon.above(synset, _VOTED_HOPS)]

    @cached_property
    def _members(self) -> dict[str, dict[int, float]]:
        """The rows that may stand for each synset, with the cost of taking each for it."""
        members: dict[str, dict[int, float]] = defaultdict(dict)
        for row, senses in self.senses.items():
            for synset, share in senses:
                cost = _COST_OF_A_RARE_SENSE * (1 - share)
                if row not in self.trained:
                    cost += _COST_OF_A_GUESSED_PATH
                elif synset != self.chosen[row]:
                    cost += _COST_OF_ANOTHER_SENSE
                members[synset][row] = cost
        return members

    def same_word(self, row: int, other: int) -> bool:
        """Whether two rows are forms of one word, or known synonyms."""
        own = {sense.synset for sense in self.senses.get(row, ())}
        shared = any(sense.synset in own for sense in self.senses.get(other, ()))
        return shared or bool(self.stems[row] == self.stems[other])

    def parents(self, row: int, allowed: int) -> dict[int, float]:
        """The rows before `allowed` that stand for a hypernym of this row's sense, with scores."""
        found: dict[int, float] = {}
        for synset, hops in self.lexicon.above(self.chosen[row], _ANY_HOPS).items():
            for parent, cost in self._members.get(synset, {}).items():
                if parent < allowed and not self.same_word(row, parent):
                    score = math.exp(-cost - _COST_OF_A_HOP * (hops - 1))
                    found[parent] = max(score, found.get(parent, 0))
        return found


def _shares(scores: Floats, rows: Ints) -> Floats:
    """The softmax among the scores of each row."""
    raised = np.exp(scores)
    found: Floats = raised / np.bincount(rows, raised)[rows]
    return found

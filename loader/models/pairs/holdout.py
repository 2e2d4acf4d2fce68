"""Keeping entities out of training, so that a model can be scored on them."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from arborvec.loader.core.pairs import Pair, folded
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.pairs.splits import hold_out, synonyms
from arborvec.loader.text.lexicon import Lexicon
from arborvec.output import log

SplitBy = Literal["term", "synset"]


class Holdout(NamedTuple):
    """Folded names that are the hyponym of no training pair."""

    scored: set[str]
    # Not scored themselves, since their own other synonyms may be in training.
    synonyms: set[str]

    @classmethod
    def drawn(
        cls, names: Sequence[str], share: float, seed: int, synsets: Lexicon | None = None
    ) -> "Holdout":
        """A random `share` of the names. With `synsets`, their synonyms go too."""
        scored = hold_out(names, share, seed)
        return cls(scored, synonyms(scored, synsets.senses_of(names)) if synsets else set())

    @property
    def names(self) -> set[str]:
        return self.scored | self.synonyms

    def training_pairs(self, pairs: Iterable[Pair]) -> list[Pair]:
        names = self.names
        return [pair for pair in pairs if folded(pair.hyponym) not in names]


def with_vectors(pairs: Iterable[Pair], terms: Terms) -> list[Pair]:
    """The pairs whose two sides `terms` has. A warning counts the others."""
    usable, total = [], 0
    for pair in pairs:
        total += 1
        if terms.row(pair.hyponym) >= 0 and terms.row(pair.hypernym) >= 0:
            usable.append(pair)
    if lost := total - len(usable):
        log.warning(
            "%d of %d pairs (%.1f%%) have a term with no vector.", lost, total, 100 * lost / total
        )
    return usable

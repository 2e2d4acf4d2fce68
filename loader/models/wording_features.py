"""What the spelling of two terms says, as features for a model."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from arborvec.loader.core.arrays import Ints
from arborvec.loader.core.ranking import entries
from arborvec.loader.models.model import Features, of_both_sides
from arborvec.loader.text.wording import ENDING, HEAD, LONGEST_HEAD, PART, Wording


class WordingFeatures(Wording):
    """A vocabulary's wording, with the features that it gives to pairs of terms."""

    def __init__(self, names: Sequence[str], lang: str, *, caseless: bool = False) -> None:
        super().__init__(names, lang, caseless=caseless)
        self._has_head = (self.inside >= ENDING).sum(axis=1) > 0
        self._heads = _numbered(self.head_words())
        self._stems = _numbered(name[:5].lower() for name in names)
        self._traits = {
            "words": np.array([min(len(words), 4) for words in self.words]),
            "letters": np.log1p([len(name) for name in names]),
            "terms_headed": np.log1p((self.inside >= ENDING).sum(axis=0)),
            "terms_containing": np.log1p((self.inside > 0).sum(axis=0)),
        }

    def features(self, children: Ints, candidates: Ints) -> Features:
        """The features of each (child, candidate) pair, by name."""
        how, words = entries(self.inside, children, candidates), self.words
        pairs = zip(children.tolist(), candidates.tolist(), strict=True)
        return {
            "is_longest_head": how == LONGEST_HEAD,
            "is_shorter_head": how == HEAD,
            "is_ending": how == ENDING,
            "is_other_part": how == PART,
            "contains_child": entries(self.inside, candidates, children) > 0,
            "child_has_head": self._has_head[children],
            "same_head_word": self._heads[children] == self._heads[candidates],
            "same_stem": self._stems[children] == self._stems[candidates],
            "shared_words": np.array([len(set(words[a]).intersection(words[b])) for a, b in pairs]),
            **of_both_sides(self._traits, children, candidates),
        }


def _numbered(values: Iterable[Hashable]) -> Ints:
    """A number for each value, the same for equal ones."""
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(value, len(numbers)) for value in values), np.int32)

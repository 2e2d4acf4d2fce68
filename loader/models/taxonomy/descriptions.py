"""What is known of terms apart from their place in a tree, and how alike two of them are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arborvec.loader.core.arrays import Flags, Floats, Ints, unit
from arborvec.loader.core.ranking import Sparse
from arborvec.loader.text import hashed_words
from arborvec.loader.text.hashed_words import Words
from arborvec.loader.text.wording import head_word


@dataclass(frozen=True)
class Descriptions:
    """Terms with unit vectors. A term's labels are its name and then its aliases."""

    labels: list[list[Words]]
    definitions: list[Words]
    heads: list[str]
    # One row a label.
    label_vectors: Floats
    # One row a term: of "name: definition", or the user's own. Zero where there is none.
    text_vectors: Floats

    @classmethod
    def of(
        cls,
        labels: Sequence[Sequence[str]],
        definitions: Sequence[str | None],
        label_vectors: Floats,
        text_vectors: Floats,
        lang: str,
    ) -> "Descriptions":
        split = [[hashed_words.words_of(label) for label in each] for each in labels]
        # A definition often opens with the name, which says nothing new.
        said = [
            tuple(word for word in hashed_words.words_of(definition or "") if word not in each[0])
            for each, definition in zip(split, definitions, strict=True)
        ]
        heads = [
            "".join((hashed_words.words_of(head_word(each[0], lang)) or parts[0])[-1:])
            for each, parts in zip(labels, split, strict=True)
        ]
        vectors = (unit(np.nan_to_num(each)) for each in (label_vectors, text_vectors))
        return cls(split, said, heads, *vectors)

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Ints) -> "Descriptions":
        return Descriptions(
            [self.labels[row] for row in rows],
            [self.definitions[row] for row in rows],
            [self.heads[row] for row in rows],
            self.label_vectors[runs(self.label_starts, rows)[0]],
            self.text_vectors[rows],
        )

    def without_definitions(self, dropped: Flags) -> "Descriptions":
        dropped = dropped & self.defined
        return replace(
            self,
            definitions=[() if no else d for d, no in zip(self.definitions, dropped, strict=True)],
            text_vectors=np.where(dropped[:, None], self.name_vectors, self.text_vectors),
        )

    @cached_property
    def label_starts(self) -> Ints:
        return np.cumsum([0, *map(len, self.labels)])

    @cached_property
    def names(self) -> list[Words]:
        return [each[0] for each in self.labels]

    @cached_property
    def name_vectors(self) -> Floats:
        aliased = len(self.label_vectors) > len(self)
        return self.label_vectors[self.label_starts[:-1]] if aliased else self.label_vectors

    @cached_property
    def defined(self) -> Flags:
        return np.array([bool(each) for each in self.definitions], bool)

    @cached_property
    def lengths(self) -> Ints:
        return np.array([len(name) for name in self.names], np.int64)

    @cached_property
    def marks(self) -> dict[str, Ints]:
        """Codes of each name's head word, of that word's ending, and of its other end."""
        ends = [
            "".join(name[-1:] if name[:1] == (head,) else name[:1])
            for name, head in zip(self.names, self.heads, strict=True)
        ]
        return {
            "head": hashed_words.codes(self.heads),
            "ending": hashed_words.codes(head[-4:] for head in self.heads),
            "modifier": hashed_words.codes(ends),
        }

    def letters(self) -> Sparse:
        return hashed_words.letter_sets([label for each in self.labels for label in each])

    def all_words(self) -> Sparse:
        texts = zip(self.labels, self.definitions, strict=True)
        return hashed_words.word_sets(
            [sum(labels, ()) + definition for labels, definition in texts]
        )


def runs(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The positions from `starts[row]` to `starts[row + 1]` of all rows, and how many each has."""
    sizes = starts[rows + 1] - starts[rows]
    return np.arange(sizes.sum()) + np.repeat(starts[rows] - np.cumsum(sizes) + sizes, sizes), sizes


class Similarity:
    """Compares newcomers with all of a taxonomy's nodes, in several views."""

    def __init__(self, nodes: Descriptions) -> None:
        self.nodes = nodes
        letters, texts, names = (
            nodes.letters(),
            nodes.all_words(),
            hashed_words.word_sets(nodes.names),
        )
        self._rarity = {
            "letters": hashed_words.rarity(letters),
            "words": hashed_words.rarity(texts),
        }
        self._letters = hashed_words.weighted(letters, self._rarity["letters"], 2).T.tocsr()
        self._texts = hashed_words.weighted(texts, self._rarity["words"], 2).T.tocsr()
        self._names = hashed_words.weighted(names, self._rarity["words"], 1).T.tocsr()
        self._name_words = names.T.tocsr()
        self._defining_words = hashed_words.word_sets(nodes.definitions).T.tocsr()

    def of_wording(self, new: Descriptions) -> dict[str, Floats]:
        """Each view as a matrix of newcomers by nodes."""
        rarity, names = self._rarity, hashed_words.word_sets(new.names)
        letters = hashed_words.weighted(new.letters(), rarity["letters"], 2) @ self._letters
        shares = hashed_words.weighted(names, rarity["words"], 1)
        early = hashed_words.word_sets(new.definitions, lambda place: 4 / (4 + place))
        products = {
            "words": hashed_words.weighted(new.all_words(), rarity["words"], 2) @ self._texts,
            # How much of one side's name stands in the other's name or definition.
            "in_name": names @ self._names,
            "in_definition": hashed_words.word_sets(new.definitions) @ self._names,
            "early_in_definition": early @ self._names,
            "holds_name": shares @ self._name_words,
            "defined_by_name": shares @ self._defining_words,
        }
        views = {view: product.toarray() for view, product in products.items()}
        return views | {"letters": self.best_labels(letters.toarray(), new)}

    def best_labels(self, by_label: Floats, new: Descriptions) -> Floats:
        """From labels by labels to terms by terms, taking each pair's most alike labels."""
        for axis, side in enumerate((new, self.nodes)):
            if by_label.shape[axis] > len(side):
                by_label = np.maximum.reduceat(by_label, side.label_starts[:-1], axis)
        return by_label

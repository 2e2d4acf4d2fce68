"""A taxonomy's categories and the items filed under them, ready to be compared with new items."""

from functools import cached_property

import numpy as np
from scipy import sparse

from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT, Flags, Floats, Ints, unit
from arborvec.loader.core.ranking import Sparse
from arborvec.loader.models.taxonomy.descriptions import Descriptions
from arborvec.loader.models.taxonomy.graph import Graph
from arborvec.loader.text import hashed_words
from arborvec.loader.text.hashed_words import weighted, word_sets

# How far the learnt maps lean toward leaving a vector as it is.
_SHRINKAGE = 1.5
_RIDGE = 3.0


def meanings(terms: Descriptions) -> Floats:
    """One unit vector a term, from its name and its definition."""
    if not terms.defined.any():
        return terms.text_vectors
    return unit(terms.name_vectors + terms.text_vectors)


def whitening(rows: Floats) -> Floats:
    """A map after which the directions in which these rows vary most count for less."""
    scatter, width = rows.T @ rows, rows.shape[1]
    scatter += np.eye(width, dtype=np.float32) * (_SHRINKAGE * np.trace(scatter) / width + 1)
    found: Floats = np.linalg.inv(np.linalg.cholesky(scatter)).T
    return found


class Wording:
    """The words and the runs of letters of some terms, one row a term."""

    def __init__(self, words: Sparse, letters: Sparse) -> None:
        self.words, self.letters = words, letters

    @classmethod
    def of(cls, terms: Descriptions) -> "Wording":
        labels = [sum(each, ()) for each in terms.labels]
        return cls(terms.all_words(), hashed_words.letter_sets(labels))

    def take(self, rows: Ints | slice) -> "Wording":
        return Wording(self.words[rows], self.letters[rows])


class CategoryIndex:
    """What a taxonomy says of its categories. `parents` holds rows of `nodes`."""

    def __init__(self, nodes: Descriptions, parents: Ints, offered: Flags) -> None:
        self.nodes, self.parents, self.offered = nodes, parents, offered
        linked = np.flatnonzero(parents != ROOT)
        self.graph = graph = Graph.of(np.stack([linked, parents[linked]], axis=1), len(nodes))
        # Categories by themselves and their ancestors.
        self.lineage: Sparse = graph.above + sparse.eye_array(len(nodes), dtype=np.float32)
        # A category at the top stands in for its own parent.
        self.above: Ints = np.where(parents == ROOT, np.arange(len(nodes)), parents)
        self.tops = shape.tops(parents, parents == ROOT)
        labels = unit(np.add.reduceat(nodes.label_vectors, nodes.label_starts[:-1]))
        own = unit(labels + nodes.text_vectors)
        self.mean: Floats = own.sum(axis=0) / np.float32(len(own) + 2)
        self.floor = min(float(self.mean @ self.mean), 0.95)
        own = unit(own - self.mean / 2) * own.any(axis=1, keepdims=True)
        self.branches = unit(self.lineage.T @ own)
        self.profiles = unit(
            own + 0.35 * unit(graph.above @ own) + 0.3 * (self.branches[self.above] + self.branches)
        )
        self.whiten = whitening(own[:: 1 + len(own) // 5_000])
        self.whitened = unit(own @ self.whiten)
        self.wording = Wording.of(nodes)
        self.word_rarity = hashed_words.rarity(self.wording.words)
        self.letter_rarity = hashed_words.rarity(self.wording.letters)
        names = word_sets(nodes.names)
        # Words by categories.
        self.by_word = weighted(self.wording.words, self.word_rarity, 2).T.tocsr()
        self.by_letters = weighted(self.wording.letters, self.letter_rarity, 2).T.tocsr()
        self.by_name = weighted(names, self.word_rarity, 1).T.tocsr()

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def traits(self) -> dict[str, Floats]:
        """Features of a category alone. More of them let the network learn its sources by heart."""
        children = self.graph.children
        traits = {"leaf": children == 0, "children": np.log1p(children)}
        return {name: np.asarray(values, np.float32) for name, values in traits.items()}


class ItemIndex:
    """The categories with their examples, of which there may be none. `homes` has a row each."""

    def __init__(
        self, categories: CategoryIndex, vectors: Floats, wording: Wording, homes: Ints
    ) -> None:
        self.categories, self.homes = categories, homes
        count, width = vectors.shape
        ones, size = np.ones(count, np.float32), len(categories)
        holds = sparse.csr_array((ones, (homes, np.arange(count))), shape=(size, count))
        self.counts = np.bincount(homes, minlength=size).astype(np.float32)
        self.mean: Floats = (vectors.sum(axis=0) + 10 * categories.mean) / np.float32(count + 10)
        self.whiten = self.to_category = np.eye(width, dtype=np.float32)
        self.examples, self.centres = vectors, categories.profiles
        # What a first, quick score compares an item with.
        self.targets = categories.profiles + 0.5 * categories.whitened @ _unwhitened(categories)
        if not count:
            return
        centred = unit(vectors - self.mean)
        # A category's own words count as one more example, so that one with none takes part.
        sums = holds @ centred + categories.profiles
        centres = sums / (self.counts[:, None] + 1)
        self.whiten = whitening(centred - centres[homes])
        self.examples, self.centres = unit(centred @ self.whiten), unit(sums @ self.whiten)
        self.branches = unit(categories.lineage.T @ (sums @ self.whiten))
        # A ridge regression from an item to its category, which serves the empty ones too.
        gram = centred.T @ centred + _RIDGE * self.to_category
        wanted = categories.profiles[homes] - centred / 2
        self.to_category = np.linalg.solve(gram, centred.T @ wanted) + self.to_category / 2
        self.targets = 0.6 * (self.targets + unit(sums))
        self.word_rarity, self.by_word = _bags(holds, wording.words, categories.wording.words)
        self.letter_rarity, self.by_letters = _bags(
            holds, wording.letters, categories.wording.letters
        )
        self.letters = weighted(wording.letters, self.letter_rarity, 2).T.tocsr()

    @cached_property
    def traits(self) -> dict[str, Floats]:
        """Features of a category alone, with how much is filed in it and near it."""
        categories, counts, everyone = self.categories, self.counts, np.ones(len(self.counts))
        total, is_leaf = len(self.homes), categories.graph.children == 0
        below = categories.lineage.T @ counts
        traits = {
            "filled": counts > 0,
            "examples": np.log1p(counts),
            "examples.share": np.log((counts + 0.5) / (total / len(counts) + 0.5)),
            "examples.parent": np.log1p(below[categories.above]),
            "examples.top": np.log((below[categories.tops] + 1) / (total + 1)),
            "taxonomy.filled": (counts[is_leaf] > 0).mean() * everyone,
            # By Good and Turing, how often an item's category has had no example before.
            "taxonomy.single": ((counts == 1).sum() + 1) / (total + 1) * everyone,
            "examples.level": np.where(is_leaf, counts[is_leaf].sum() + 5, counts[~is_leaf].sum())
            / (total + 5),
        }
        return categories.traits | {n: np.asarray(v, np.float32) for n, v in traits.items()}


def _unwhitened(categories: CategoryIndex) -> Floats:
    """The map that lets a plain vector be compared with whitened ones, at about unit scale."""
    whiten = categories.whiten
    found: Floats = whiten.T * np.float32(np.sqrt(len(whiten)) / np.linalg.norm(whiten))
    return found


def _bags(holds: Sparse, examples: Sparse, own: Sparse) -> tuple[Floats, Sparse]:
    """Each token's rarity among categories, and tokens by categories with all that they hold."""
    bags = holds @ examples + own
    rarity = hashed_words.rarity(bags)
    bags.data = np.sqrt(bags.data) * rarity[bags.indices]
    lengths = np.sqrt((bags * bags).sum(axis=1))
    bags.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(bags.indptr))
    bags.eliminate_zeros()
    return rarity, bags.T.tocsr()

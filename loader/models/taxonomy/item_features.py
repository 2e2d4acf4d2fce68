"""Named features of (item, category) pairs. The items of one list inform each other."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import (
    Flags,
    Floats,
    Ints,
    at,
    in_threads,
    smallest,
    softmax,
    spans,
    unit,
)
from arborvec.loader.core.ranking import Sparse
from arborvec.loader.models.taxonomy.descriptions import Descriptions
from arborvec.loader.models.taxonomy.item_index import ItemIndex, Wording, meanings
from arborvec.loader.text.hashed_words import weighted, word_sets

SHORTLIST = 40
_PEERS = 10
_EXAMPLES = 24
_AT_ONCE = 256
_TEMPERATURE = 0.08
# These are 0 while nothing is filed.
_OF_EXAMPLES = (
    *("centre", "centre.peers", "centre.parent", "projected", "filed_words", "filed_letters"),
    *("nearest", "nearest.letters", "vote", "vote.broad", "vote.rebuilt", "vote.family"),
)
Named = Iterator[tuple[str, Floats]]


class _Shortlists(NamedTuple):
    """One row an item."""

    candidates: Ints
    priors: Floats
    # Its nearest examples, and how near they are.
    examples: Ints
    nearness: Floats


def spread(values: Floats, columns: Ints, width: int) -> Sparse:
    """A sparse matrix with each row's `values` in its `columns`."""
    starts = np.arange(len(values) + 1) * values.shape[1]
    return sparse.csr_array((values.flatten(), columns.flatten(), starts), (len(values), width))


def _largest(values: Floats, count: int) -> Ints:
    """The columns of each row's largest values. Of many columns, only the best groups are read."""
    groups = values.shape[1] // 16
    if groups < 4 * count:
        return smallest(-values, count)
    whole = values[:, : 16 * groups].reshape(len(values), 16, groups)
    best = smallest(-whole.max(axis=1), count)
    columns = (best[:, None] + groups * np.arange(16)[:, None]).reshape(len(values), -1)
    rest = np.arange(16 * groups, values.shape[1])
    columns = np.hstack([columns, np.broadcast_to(rest, (len(values), len(rest)))])
    return np.take_along_axis(columns, smallest(-at(values, columns), count), axis=1)


class ItemComparison:
    """A list of new items, each with a shortlist of categories. `barred` is by row."""

    def __init__(
        self,
        index: ItemIndex,
        new: Descriptions,
        barred: Mapping[int, Collection[int]] | None = None,
    ) -> None:
        self._index, self._categories, self._new = index, index.categories, new
        self._barred, self._wording, self._raw = barred or {}, Wording.of(new), meanings(new)
        self.parts = list(spans(len(new), _AT_ONCE))
        # What a whole list has in common, such as a shop's style, says little of any one item.
        mean = (self._raw.sum(axis=0) + 20 * index.mean) / np.float32(len(new) + 20)
        self._centred = unit(self._raw - mean / 2)
        self._names = word_sets(new.names)
        self._words = weighted(self._wording.words, self._categories.word_rarity, 2)
        self._find_peers()
        lists = in_threads(self._shortlists, self.parts)
        self._lists = _Shortlists(*map(np.concatenate, zip(*lists, strict=True)))
        self.candidates = self._lists.candidates
        self.real: Flags = np.isfinite(self._lists.priors)
        self._priors = np.where(self.real, self._lists.priors, np.float32(-1))
        self._chances = softmax(self._priors, _TEMPERATURE)
        self._votes = spread(self._chances, self.candidates, len(self._categories))
        self._demand: Floats = self._votes.sum(axis=0)
        self._family_demand: Floats = self._categories.lineage.T @ self._demand

    def _find_peers(self) -> None:
        """Weigh each item's nearest other items, and blend them into its vector."""

        def nearest(span: slice) -> tuple[Ints, Floats]:
            cosines = self._centred[span] @ self._centred.T
            # A repeat of an item is no second opinion.
            cosines[cosines > 0.995] = -1
            found = _largest(cosines, _PEERS)
            return found, at(cosines, found)

        peers, cosines = map(np.concatenate, zip(*in_threads(nearest, self.parts), strict=True))
        weights = np.maximum(cosines - 0.15, 0) ** 2
        self._support: Floats = weights.sum(axis=1, keepdims=True)
        self._peers = spread(weights / (self._support + 0.3), peers, len(peers))
        self._smoothed = unit(self._centred + 1.5 * (self._peers @ self._centred))

    def _sharpened(self, vectors: Floats) -> Floats:
        return unit((vectors - self._index.mean) @ self._index.whiten)

    def _shortlists(self, span: slice) -> _Shortlists:
        index, categories = self._index, self._categories
        priors = (0.6 * self._centred[span] + 0.4 * self._smoothed[span]) @ index.targets.T
        bonuses = [0.25 * (self._words[span] @ categories.by_word)]
        examples, nearness = np.zeros((len(priors), 0), int), priors[:, :0].copy()
        if len(index.homes):
            cosines = self._sharpened(self._raw[span]) @ index.examples.T
            letters = weighted(self._wording.letters[span], index.letter_rarity, 2)
            cosines += 0.5 * (letters @ index.letters).toarray()
            examples = _largest(cosines, _EXAMPLES)
            nearness = at(cosines, examples)
            votes = spread(softmax(nearness, 0.15), index.homes[examples], len(categories))
            bonuses.append(0.5 * votes.sqrt() * np.maximum(nearness.max(axis=1, keepdims=True), 0))
        for bonus in bonuses:
            cells = bonus.tocoo()
            priors[cells.row, cells.col] += cells.data
        by_trait = 0.08 * index.traits["leaf"] + 0.04 * index.traits["examples"]
        priors += np.where(categories.offered, by_trait, np.float32(-np.inf))
        for row in self._barred.keys() & range(span.start, span.stop):
            priors[row - span.start, list(self._barred[row])] = -np.inf
        candidates = _largest(priors, SHORTLIST)
        return _Shortlists(candidates, at(priors, candidates), examples, nearness)

    def nearest_examples(self) -> Ints:
        """For each item the rows of some examples, the nearest first."""
        return np.take_along_axis(self._lists.examples, np.argsort(-self._lists.nearness), axis=1)

    def features(self, span: slice) -> dict[str, Floats]:
        """For one of the `parts`, each feature as a matrix of items by their candidates."""
        candidates, real = self.candidates[span], self.real[span]
        found = {name: values[candidates] for name, values in self._index.traits.items()}
        compared = dict.fromkeys(_OF_EXAMPLES, np.zeros(candidates.shape, np.float32))
        compared |= dict(self._of_meaning(span, candidates)) | dict(self._of_words(span))
        if len(self._index.homes):
            compared |= dict(self._of_examples(span, candidates))
        for name, values in compared.items():
            best = values.max(axis=1, keepdims=True, where=real, initial=-1)
            found |= {name: values, f"{name}.gap": best - values}
        found |= dict(self._of_list(span, candidates))
        return {name: np.broadcast_to(values, candidates.shape) for name, values in found.items()}

    def _of_meaning(self, span: slice, candidates: Ints) -> Named:
        categories, raw, centred = self._categories, self._raw[span], self._centred[span]
        nodes, floor = categories.nodes, np.float32(categories.floor)
        both = np.stack([centred, self._smoothed[span]], axis=-1)
        if len(nodes.label_vectors) > len(nodes):
            by_label = raw @ nodes.label_vectors.T
            name = at(np.maximum.reduceat(by_label, nodes.label_starts[:-1], 1), candidates)
        else:
            name = _cosines(nodes.name_vectors, candidates, raw)
        text = _cosines(nodes.text_vectors, candidates, raw) if nodes.defined.any() else name
        yield "prior", self._priors[span]
        yield "name", (name - floor) / (1 - floor)
        yield "text", (text - floor) / (1 - floor)
        profile = categories.profiles[candidates] @ both
        yield "profile", profile[..., 0]
        yield "profile.peers", profile[..., 1]
        yield (
            "whitened",
            _cosines(categories.whitened, candidates, unit(centred @ categories.whiten)),
        )
        family = categories.branches[categories.above[candidates]] @ both
        yield "family", family[..., 0]
        yield "family.peers", family[..., 1]
        yield "top", _cosines(categories.branches, categories.tops[candidates], both[..., 1])

    def _of_words(self, span: slice) -> Named:
        categories, candidates = self._categories, self.candidates[span]
        letters = weighted(self._wording.letters[span], categories.letter_rarity, 2)
        in_name = (self._names[span] @ categories.by_name).toarray()
        yield "words", at((self._words[span] @ categories.by_word).toarray(), candidates)
        yield "letters", at((letters @ categories.by_letters).toarray(), candidates)
        yield "in_name", at(in_name, candidates)
        yield "in_name.whole", (at(in_name, candidates) > 0.999).astype(np.float32)
        yield "in_name.parent", at(in_name, categories.above[candidates])
        head = word_sets([(each,) for each in self._new.heads[span]]) @ categories.by_name
        yield "head", np.sqrt(at(head.toarray(), candidates))

    def _of_examples(self, span: slice, candidates: Ints) -> Named:
        index, categories, raw = self._index, self._categories, self._raw[span]
        own, blended = (
            self._sharpened(raw),
            self._sharpened(unit(raw + self._peers[span] @ self._raw)),
        )
        centre = index.centres[candidates] @ np.stack([own, blended], axis=-1)
        yield "centre", centre[..., 0]
        yield "centre.peers", centre[..., 1]
        yield "centre.parent", _cosines(index.branches, categories.above[candidates], own)
        projected = unit(unit(raw - index.mean) @ index.to_category)
        yield "projected", _cosines(categories.profiles, candidates, projected)
        words = weighted(self._wording.words[span], index.word_rarity, 2)
        letters = weighted(self._wording.letters[span], index.letter_rarity, 2)
        yield "filed_words", at((words @ index.by_word).toarray(), candidates)
        yield "filed_letters", at((letters @ index.by_letters).toarray(), candidates)
        examples, nearness = self._lists.examples[span], self._lists.nearness[span]
        vectors, homes = index.examples[examples], index.homes[examples]
        cosines = (vectors @ own[..., None])[..., 0]
        inside = (candidates[..., None] == homes[:, None]).astype(np.float32)
        yield "nearest", (inside * cosines[:, None]).max(axis=2)
        yield "nearest.letters", (inside * (nearness - cosines)[:, None]).max(axis=2)
        # The weights that best rebuild the item from its examples: duplicates share one vote.
        gram = vectors @ vectors.transpose(0, 2, 1) + np.eye(homes.shape[1], dtype=np.float32) / 2
        rebuilt = np.linalg.solve(gram, nearness[..., None])
        yield "vote.rebuilt", (inside @ rebuilt)[..., 0]
        broad = softmax(nearness, 0.2)[..., None]
        yield "vote", np.sqrt(inside @ softmax(nearness, 0.06)[..., None])[..., 0]
        yield "vote.broad", np.sqrt(inside @ broad)[..., 0]
        beside = categories.above[candidates][..., None] == categories.above[homes][:, None]
        yield "vote.family", np.sqrt(beside @ broad)[..., 0]

    def _of_list(self, span: slice, candidates: Ints) -> Named:
        """What the item's other candidates, its peers and the whole list make likely."""
        categories, chances, size = self._categories, self._chances[span], len(self._new)
        yield "chance", np.sqrt(chances)
        yield "chance.best", chances.max(axis=1, keepdims=True)
        for name, groups in (("family", categories.above), ("top", categories.tops)):
            together = groups[candidates][..., None] == groups[candidates][:, None]
            yield f"chance.{name}", np.sqrt(together @ chances[..., None])[..., 0]
        yield "peers.vote", np.sqrt(at((self._peers[span] @ self._votes).toarray(), candidates))
        yield "peers.support", np.log1p(self._support[span])
        others, usual = np.maximum(self._demand[candidates] - chances, 0), size / len(categories)
        yield "demand", np.log((others + 0.3) / (usual + 0.3))
        for name, groups in (("family", categories.above), ("top", categories.tops)):
            yield f"demand.{name}", np.sqrt(self._family_demand[groups[candidates]] / (size + 10))
        yield "item.nearest", self._lists.nearness[span].max(axis=1, keepdims=True, initial=0)


def _cosines(vectors: Floats, rows: Ints, items: Floats) -> Floats:
    """Each item with the `vectors` in its own row of `rows`."""
    found: Floats = (vectors[rows] @ items[..., None])[..., 0]
    return found

"""A tree with what its filed items have taught, ready for new items."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from arborvec.loader.core.arrays import NOBODY, ROOT, Flags, Floats, Ints, places_in_runs, unit
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import OTHER_KEY
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.taxonomy import item_model, nodes
from arborvec.loader.models.taxonomy.descriptions import Descriptions
from arborvec.loader.models.taxonomy.item_features import ItemComparison, spread
from arborvec.loader.models.taxonomy.item_index import CategoryIndex
from arborvec.loader.models.taxonomy.learning import FEWEST_EXAMPLES
from arborvec.loader.models.taxonomy.model import TaxonomyModel
from arborvec.loader.placement.duplicates import DuplicateFinder
from arborvec.loader.placement.glosses import are_short, with_glosses
from arborvec.loader.placement.label_shift import for_list_shares
from arborvec.loader.placement.placer import ITEM, Proposal
from arborvec.loader.placement.ranker import Ranker, distances_to

# A broader answer is the deepest category that has this probability.
PROBABLE = 0.7
_MOST_EXAMPLES = 12_000
_CATCH_ALLS = frozenset(["other", "others", "misc", "miscellaneous", "uncategorized"])
_NAMED = 2
_SECOND_OPINIONS = 20
# The general ranker's greatest weight, and the number of examples from which it has that.
_SAY, _FULL_SAY = 0.6, 200


class ItemRanker:
    """The network of an `earlier` one is taken over while the examples are nearly the same."""

    def __init__(self, tree: Hierarchy, cached: bool, earlier: "ItemRanker | None" = None) -> None:
        self.tree, self._rows = tree, np.flatnonzero(tree.categories)
        self._categories = part = tree.part(self._rows)
        self._other = _catch_all(part)
        places = np.append(np.where(tree.categories, np.cumsum(tree.categories) - 1, ROOT), ROOT)
        homes = places[tree.parents]
        self._filed = _examples(tree, homes, (homes != ROOT) & (homes != self._other))
        self._other_share = float(
            np.mean(homes[~tree.categories] == self._other) if len(self._filed) else 0
        )
        filed = tree.terms.take(self._filed)
        self._glossed = len(filed) > 0 and are_short(filed, tree.settings.lang)
        described = self._described(_with_means(part, filed, homes[self._filed]), glossed=False)
        categories = CategoryIndex(described, part.parents, np.arange(len(part)) != self._other)
        self._examples = item_model.Examples(
            self._described(filed, self._glossed), homes[self._filed]
        )
        self._index = self._examples.index(categories)
        self._learnt_from = {(tree.keys[row], tree.parent_keys[row]) for row in self._filed}
        self.model: TaxonomyModel
        if earlier and 10 * len(earlier._learnt_from ^ self._learnt_from) <= len(filed):
            self.model, self._learnt_from = earlier.model, earlier._learnt_from
        else:
            self.model = item_model.learn_items(
                item_model.shipped_for_items(), categories, self._examples
            )

        self._by_siblings: Ranker | None = None
        if len(filed) >= FEWEST_EXAMPLES:
            known = tree.part(np.union1d(self._rows, self._filed))
            self._by_siblings = Ranker(known, cached, earlier._by_siblings if earlier else None)

    def _described(self, terms: Terms, glossed: bool) -> Descriptions:
        encoder = self.tree.terms.encoder
        if encoder and glossed:
            terms = with_glosses(terms, encoder, self._context)
        return nodes.describe(terms, encoder, self.tree.settings.lang)

    @cached_property
    def _context(self) -> Floats:
        mean: Floats = unit(np.nan_to_num(self.tree.terms.vectors).mean(axis=0)[None])[0]
        return mean

    @cached_property
    def _duplicate_finder(self) -> DuplicateFinder:
        return DuplicateFinder(self._examples.items)

    def propose(
        self, items: Terms, top: int, rejected: Mapping[str, Collection[str]], explained: bool
    ) -> list[Proposal]:
        part, lang = self._categories, self.tree.settings.lang
        new = self._described(items, self._glossed if len(self._filed) else are_short(items, lang))
        barred = {
            row: [part.rows[parent] for parent in rejected[key] if parent in part.rows]
            for row, key in enumerate(items.keys)
            if key in rejected
        }
        compared = ItemComparison(self._index, new, barred)
        candidates = compared.candidates
        chances = np.where(compared.real, item_model.probabilities(self.model, compared), -1)
        if self._by_siblings:
            chances = self._blended(self._by_siblings, items, rejected, candidates, chances)
        if self._other != NOBODY:
            candidates = np.column_stack([candidates, np.full(len(new), self._other)])
            chances = np.column_stack([chances, self._leftovers(chances, barred)])
        best = np.argsort(-chances, axis=1, kind="stable")[:, :top]
        parents, scores = (np.take_along_axis(each, best, 1) for each in (candidates, chances))
        twins = self._duplicate_finder.find(new).rows if len(self._filed) else [NOBODY] * len(new)
        found = zip(
            parents.tolist(),
            scores.tolist(),
            distances_to(part, items.vectors, parents).tolist(),
            self._broader(candidates, np.maximum(chances, 0)),
            compared.nearest_examples().tolist(),
            strict=True,
        )
        keys, proposals = part.keys, []
        for row, (ups, ranked, distances, broader, nearest) in enumerate(found):
            twin = None if twins[row] == NOBODY else self.tree.keys[self._filed[twins[row]]]
            if not (count := sum(score >= 0 for score in ranked)):
                proposals.append(Proposal([""], [0.0], "no other parent is left", twin, [None]))
                continue
            asked = ups[: count if explained else 1]
            reasons = [self._reason(new, row, nearest, parent) for parent in asked]
            proposals.append(
                Proposal(
                    [keys[parent] for parent in ups[:count]],
                    ranked[:count],
                    reasons[0],
                    twin,
                    [each if each == each else None for each in distances[:count]],
                    ITEM,
                    broader,
                    reasons * explained,
                )
            )
        return proposals

    def _blended(
        self,
        ranker: Ranker,
        items: Terms,
        rejected: Mapping[str, Collection[str]],
        candidates: Ints,
        chances: Floats,
    ) -> Floats:
        """The chances, with the general ranker's say among the categories that have examples.

        It reads a few siblings well, but takes an empty category for a sibling. So it only shares
        out anew what the filled ones have between them, and its say grows with the examples.
        Both have learnt the examples' shares, so the list's own then take their place.
        """
        ranking = ranker.ranking(items, _SECOND_OPINIONS, rejected)
        places = np.cumsum(ranker.tree.categories) - 1
        parents = np.where(ranking.parents >= 0, places[np.maximum(ranking.parents, 0)], NOBODY)
        filled = (self._index.counts[candidates] > 0) & (chances >= 0)
        same = candidates[..., None] == parents[:, None]
        theirs = (same * np.nan_to_num(ranking.scores)[:, None]).sum(axis=2) * filled
        ours, weight = chances * filled, _SAY * min(1, len(self._filed) / _FULL_SAY)
        # Terms of a word or two are what the general ranker was made for.
        weight = 0.9 if self._glossed else weight
        mixed = (1 - weight) * ours + weight * theirs
        mixed *= (ours.sum(axis=1) / np.maximum(mixed.sum(axis=1), 1e-12))[:, None]
        return np.where(filled, for_list_shares(mixed, candidates, self._index.counts), chances)

    def _leftovers(self, chances: Floats, barred: Mapping[int, Collection[int]]) -> Floats:
        """The catch-all's part of the chance that nothing fits. It grows with what it holds."""
        nowhere = np.maximum(1 - np.maximum(chances, 0).sum(axis=1), 0)
        found: Floats = nowhere * min(1, 0.2 + 3 * self._other_share)
        found[[row for row, parents in barred.items() if self._other in parents]] = -1
        return found

    def _broader(self, candidates: Ints, chances: Floats) -> list[tuple[str, float] | None]:
        """For each item its deepest probable category, or else the likeliest of all."""
        part = self._categories
        under = spread(chances, candidates, len(part)) @ self._index.categories.lineage
        owners = np.repeat(np.arange(len(chances)), np.diff(under.indptr))
        depths = np.where(under.data >= PROBABLE, part.depth[under.indices], 0)
        order = np.lexsort((-under.data, -depths, owners))
        found: list[tuple[str, float] | None] = [None] * len(chances)
        for cell in order[places_in_runs(owners) == 0].tolist():
            found[owners[cell]] = part.keys[under.indices[cell]], min(1.0, float(under.data[cell]))
        return found

    def _reason(self, new: Descriptions, row: int, nearest: list[int], parent: int) -> str:
        if parent == self._other:
            return "no category fits it well"
        wording, parts = self._index.categories.nodes.names[parent], []
        if wording and set(new.names[row]).issuperset(wording):
            parts.append(f'its name holds "{self._categories.names[parent]}"')
        if alike := [each for each in nearest if self._index.homes[each] == parent][:_NAMED]:
            parts.append(
                "beside " + ", ".join(f'"{self.tree.names[self._filed[e]]}"' for e in alike)
            )
        return "; ".join(parts) or "near it in meaning"


def _catch_all(categories: Hierarchy) -> int:
    """The row of "Other", or `NOBODY`. What it holds has nothing in common to learn."""
    if OTHER_KEY in categories.rows:
        return categories.rows[OTHER_KEY]
    lone = np.setdiff1d(np.flatnonzero(categories.parents == ROOT), categories.parents).tolist()
    return next((row for row in lone if categories.names[row].casefold() in _CATCH_ALLS), NOBODY)


def _examples(tree: Hierarchy, homes: Ints, usable: Flags) -> Ints:
    """The items to learn from. Of very many, the largest categories give only some.

    Where people made the categories, an item that nobody has confirmed is only an earlier guess.
    """
    usable = usable & ~tree.categories
    if 2 * (tree.categories & ~tree.decided).sum() <= tree.categories.sum():
        usable &= tree.decided
    rows = np.random.default_rng(0).permutation(np.flatnonzero(usable))
    rows = rows[np.argsort(homes[rows], kind="stable")]
    return np.sort(rows[np.argsort(places_in_runs(homes[rows]), kind="stable")[:_MOST_EXAMPLES]])


def _with_means(categories: Hierarchy, filed: Terms, homes: Ints) -> Terms:
    """The categories. With no encoder, one that has no vector takes the mean of its items."""
    vectors = np.array(categories.terms.vectors, np.float32)
    missing = np.isnan(vectors[:, 0])
    if categories.terms.encoder or not missing.any():
        return categories.terms
    vectors[missing] = 0
    np.add.at(vectors, homes[missing[homes]], np.nan_to_num(filed.vectors[missing[homes]]))
    return replace(categories.terms, vectors=vectors)

"""How well the user's own labelled items are filed, beside simple baselines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arborvec.errors import InputError
from arborvec.evaluation.placement import RANKER, RANKS, Outcome, PlacementScores, scores_of
from arborvec.loader.core import views
from arborvec.loader.core.arrays import NOBODY, ROOT, Floats, Ints, smallest, spans, unit
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms
from arborvec.loader.placement import kinds
from arborvec.loader.placement.item_ranker import PROBABLE
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.placement.placer import ITEM, Proposal
from arborvec.loader.readers.table import cell_text
from arborvec.output import counted, log, some
from arborvec.rows import Rows

_CONFUSIONS = 10
_LOOKED_AT = 500


def score_gold(
    tree: Hierarchy, terms: Terms, cells: Mapping[str, Sequence[Any]], kind: str | None
) -> PlacementScores:
    """Score the rows whose label the tree has. Any that it has filed are taken out of it first."""
    homes = _homes(tree, terms, cells)
    rows = np.flatnonzero((homes >= 0) & np.array([bool(name.strip()) for name in terms.names]))
    terms, wanted = kinds.as_kind(terms.take(rows), kind or ITEM), homes[rows]
    asked, as_items = {*terms.keys, *terms.names}, ITEM in (terms.kinds or ())
    seen = np.array(
        [not asked.isdisjoint(each) for each in zip(tree.keys, tree.names, strict=True)]
    )
    seen &= ~tree.categories if as_items else ~np.isin(np.arange(len(tree)), tree.parents)
    seen[wanted] = False
    if seen.any():
        log.info("Leaving out of the tree the %d labelled rows that it has.", seen.sum())
        tree, wanted = tree.part(np.flatnonzero(~seen)), np.cumsum(~seen)[wanted] - 1
    terms = kinds.encoded(tree, terms)
    proposals = LearntPlacer(tree).propose(terms, RANKS)
    return replace(score_items(tree, terms, wanted, proposals), kind=proposals[0].kind)


def score_items(
    tree: Hierarchy, items: Terms, homes: Ints, proposals: Sequence[Proposal]
) -> PlacementScores:
    """`homes` has the row of each item's true category."""
    rows, guesses = tree.rows | {"": ROOT}, np.full((len(items), RANKS), NOBODY)
    for row, proposal in enumerate(proposals):
        guesses[row, : len(proposal.parents)] = [rows[key] for key in proposal.parents]
    methods = {RANKER: (guesses, np.array([each.scores[0] for each in proposals]))}
    depth, outcomes = np.append(tree.depth, 0), {}
    for name, (ranked, scores) in (methods | _baselines(tree, items)).items():
        first = np.maximum(ranked[:, 0], ROOT)
        alike = 2 * depth[tree.lca_rows(first, homes)] / (depth[first] + depth[homes])
        outcomes[name] = Outcome(ranked == homes[:, None], scores, alike)
    return replace(
        scores_of([outcomes], len(tree)),
        is_gold=True,
        confused=_confused(tree, homes, guesses[:, 0]),
        broader=_broader(tree, homes, proposals),
    )


def _homes(tree: Hierarchy, terms: Terms, cells: Mapping[str, Sequence[Any]]) -> Ints:
    """Each row's category, or `NOBODY`, by the column whose cells name the most of them."""
    find = _labels(tree)
    parents = [each for each in (terms.parents, terms.parent_keys) if each and any(each)]
    texts = {} if parents else {name: [*map(cell_text, each)] for name, each in cells.items()}
    columns = parents or [each for each in texts.values() if each not in (terms.names, terms.ids)]

    def found(labels: Sequence[str]) -> Ints:
        return np.array([find.get(each, find.get(_plain(each), NOBODY)) for each in labels])

    def worth(labels: Sequence[str]) -> tuple[bool, float]:
        # Of a category and a subcategory column, the deeper is the label.
        rows = found(labels[:_LOOKED_AT])
        return bool((rows >= 0).mean() > 0.5), float(tree.depth[rows[rows >= 0]].sum())

    labels = max(columns, key=worth, default=[""])
    if not ((homes := found(labels)) >= 0).any():
        raise InputError(
            "No column of the gold file names a category of the tree. Add a `parent` column, with "
            "each item's category by its name, key or path."
        )
    if heading := next((name for name, each in texts.items() if each is labels), None):
        log.info("Taking the column %r as each row's true category.", heading)
    if unknown := [each for each, home in zip(labels, homes, strict=True) if home < 0]:
        log.warning(
            "Left out %s whose label is empty, or fits no category or several: %s.",
            *(counted(len(unknown), "row"), some(sorted(set(unknown)))),
        )
    return homes


def _plain(label: str) -> str:
    return ">".join(
        " ".join(part.split()) for part in label.casefold().replace("_", " ").split(">")
    )


def _labels(tree: Hierarchy) -> dict[str, int]:
    """The rows of the possible parents, by key, by path, and by a name that only one path has."""
    rows = np.flatnonzero(tree.categories if kinds.has_kinds(tree) else np.ones(len(tree))).tolist()
    paths, namesakes = views.paths(tree), defaultdict(list)
    for row in rows:
        namesakes[_plain(tree.names[row])].append(row)
    by_name = {}
    for name, named in namesakes.items():
        # A name that only repeats down one branch means the deepest.
        if len(ends := set(named) - set(tree.parents[named].tolist())) == 1:
            by_name[name] = ends.pop()
    return by_name | {_plain(paths[row]): row for row in rows} | {tree.keys[r]: r for r in rows}


def _baselines(tree: Hierarchy, items: Terms) -> dict[str, tuple[Ints, Floats]]:
    vectors, new = unit(np.nan_to_num(tree.terms.vectors)), unit(np.nan_to_num(items.vectors))
    holders = np.flatnonzero(tree.categories if kinds.has_kinds(tree) else np.ones(len(tree)))
    filed = np.flatnonzero(~tree.categories & (tree.parents != ROOT))
    filed = filed[np.argsort(tree.parents[filed], kind="stable")]
    filled, starts = np.unique(tree.parents[filed], return_index=True)
    leaves, encoder = np.setdiff1d(holders, tree.parents[holders]), tree.terms.encoder
    names = unit(encoder.encode([tree.names[r] for r in leaves])) if encoder else vectors[leaves]
    examples = vectors[filed]
    centroids = unit(np.add.reduceat(examples, starts)) if len(filed) else examples

    def scorings(batch: Floats) -> Iterator[tuple[str, Ints, Floats]]:
        yield "nearest leaf by name", leaves, batch @ names.T
        if len(filed):
            yield "nearest example", filled, np.maximum.reduceat(batch @ examples.T, starts, 1)
            yield "nearest centroid", filled, batch @ centroids.T

    found: dict[str, tuple[Ints, Floats]] = {}
    for span in spans(len(new), max(1, 10**7 // len(tree))):
        for name, rows, scores in scorings(new[span]):
            blank = np.full((len(new), RANKS), NOBODY), np.zeros(len(new))
            guesses, firsts = found.setdefault(name, blank)
            best = smallest(-scores, RANKS)
            best = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)
            guesses[span, : best.shape[1]], firsts[span] = rows[best], scores.max(axis=1)
    return found


def _confused(tree: Hierarchy, homes: Ints, guesses: Ints) -> Rows:
    wrong, paths = (homes != guesses) & (guesses >= 0), views.paths(tree)
    pairs = Counter(zip(homes[wrong].tolist(), guesses[wrong].tolist(), strict=True))
    return Rows(
        {"count": count, "true_path": paths[home], "true_key": tree.keys[home]}
        | {"suggested_path": paths[guess], "suggested_key": tree.keys[guess]}
        for (home, guess), count in pairs.most_common(_CONFUSIONS)
    )


def _broader(tree: Hierarchy, homes: Ints, found: Sequence[Proposal]) -> dict[str, float] | None:
    probable = {
        row: tree.rows[each.broader[0]]
        for row, each in enumerate(found)
        if each.broader and each.broader[1] >= PROBABLE
    }
    if not probable:
        return None
    answers = np.array(list(probable.values()))
    right = tree.lca_rows(answers, homes[list(probable)]) == answers
    return {"coverage": len(probable) / len(found), "precision": float(right.mean())}

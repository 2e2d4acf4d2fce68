"""Scoring a tree, and its report."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from arborvec.api.connection import opened
from arborvec.api.idle_options import refuse_idle
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.evaluation import lca
from arborvec.evaluation.edges import EdgeScores, PathScores, score_edges, score_paths
from arborvec.evaluation.truth import WORDNET, Truth, choose_truth
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import ColumnChoice, ColumnOptions
from arborvec.loader.readers.pairs import Pairs, pairs_from
from arborvec.loader.store import access, vectors
from arborvec.loader.store.tree_reader import read_tree
from arborvec.output import log
from arborvec.settings import PathLike

if TYPE_CHECKING:
    from arborvec.evaluation.gold import Gold


def evaluate_edges(
    tree: str | Hierarchy | None = None,
    *,
    against: str | None = None,
    gold: Pairs | None = None,
    lang: str | None = None,
    seed: int = 0,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> EdgeScores:
    """Score a tree's edges, beside those of the best constant parent and of random parents.

    Args:
        tree: A stored tree's name; by default, the only one. With `gold` it may be a tree that
            `build` or `read_csv` gave, and no database is needed.
        against: "wordnet" or a link graph's name; by default, the one that knows most of the tree.
        gold: Your own truth in place of that: a taxonomy file, a DataFrame, or (child, parent)
            pairs. The scores then include `f1`.
        lang: The language of the labels to read from `gold`; by default, the tree's.
        seed: Fixes the random parents.
        db: A connection; by default, the one that `connect` gives.
        encoding, sheet, name_column and their like: How `gold` is read, as for `import_tree`.

    Example:
        >>> arborvec.evaluate_edges("words").to_pandas()
        >>> arborvec.evaluate_edges("tags", gold="taxonomy.ttl").f1["edge"]["f1"]
    """
    check_one_truth(tree, against, gold)
    refuse_idle({"lang": lang, **columns}, no_gold=gold is None)
    if gold is None:
        assert not isinstance(tree, Hierarchy)
        with opened(db) as db, access.reading(db, tree) as record:
            # The cloze guide is trained on no pairs.
            if record.guide and not (record.guide_identity or "").startswith("cloze "):
                log.warning(
                    "These scores include what the guide was trained on. See `evaluate paths`."
                )
            scores = score_edges(choose_truth(db, record, against), seed)
    else:
        if not isinstance(tree, Hierarchy):
            with opened(db) as db, access.reading(db, tree) as record:
                tree = read_tree(db, record)
        scores = read_gold(tree, gold, lang, columns).scores(seed)
    if scores.caveat:
        log.warning("%s", scores.caveat)
    return scores


def check_one_truth(tree: object, against: str | None, gold: Pairs | None) -> None:
    if gold is not None and against:
        raise InputError("Score --against a stored truth or against --gold, not both.")
    if gold is None and isinstance(tree, Hierarchy):
        raise InputError("Only a stored tree is scored in Cypher. Load it, or give --gold.")


def read_gold(tree: Hierarchy, gold: Pairs, lang: str | None, columns: ColumnOptions) -> "Gold":
    from arborvec.evaluation.gold import Gold

    if unknown := columns.keys() - ColumnOptions.__optional_keys__:
        raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}.")
    pairs = pairs_from(gold, columns=ColumnChoice.of(columns), lang=lang or tree.settings.lang)
    return Gold(tree, pairs, str(gold) if isinstance(gold, str | Path) else "gold")


def evaluate_paths(
    tree: str | None = None,
    *,
    against: str | None = None,
    held_out: PathLike | None = None,
    db: Database | None = None,
) -> PathScores:
    """Score each entity's parent, grandparent and great-grandparent, which shows drift.

    Args:
        tree: A stored tree's name; by default, the only one.
        against: "wordnet" or a link graph's name; by default, the one that knows most of the tree.
        held_out: A model's name or path; by default, the tree's guide. Only the entities that it
            was not trained on count.
        db: A connection; by default, the one that `connect` gives.

    Example:
        >>> arborvec.evaluate_paths("words").steps["grandparent"].directed
    """
    with opened(db) as db, access.reading(db, tree) as record:
        truth = choose_truth(db, record, against)
        return score_paths(truth, read_tree(db, record), _fair_keys(truth, held_out))


def evaluate_lca(
    tree: str | None = None,
    *,
    pairs: int = lca.PAIRS,
    held_out: PathLike | None = None,
    seed: int = 0,
    db: Database | None = None,
) -> lca.LcaScores:
    """Score the lowest common ancestors of sampled pairs of neighbours against WordNet.

    Args:
        tree: A stored tree's name; by default, the only one.
        pairs: How many pairs to sample.
        held_out: A model's name or path; by default, the tree's guide. Only the entities that it
            was not trained on count.
        seed: Fixes the sample.
        db: A connection; by default, the one that `connect` gives.

    Example:
        >>> arborvec.evaluate_lca("words", pairs=2000).to_pandas()
    """
    with opened(db) as db, access.reading(db, tree) as record:
        truth = choose_truth(db, record, WORDNET)
        return lca.score_lca(truth, lca_pairs(truth, held_out, pairs, seed))


def _fair_keys(truth: Truth, held_out: PathLike | None) -> set[str]:
    tree = truth.tree
    if not (held_out or tree.guide):
        return set(truth.known)
    from arborvec.loader.models.guides import load_guide
    from arborvec.loader.models.locations import portable
    from arborvec.loader.models.model_file import load_model

    if held_out and portable(held_out) != tree.guide:
        file = load_model(held_out)
    else:
        # A guide that was trained again since would hold out other entities.
        assert tree.guide
        encoder = vectors.encoder_of(tree)
        file = load_guide(tree.guide, encoder, tree.lang, tree.guide_identity)
    found = truth.db.read("tree/by_keys", tree=tree.name, keys=truth.known)
    trained = file.model.trained_on([row["name"] for row in found])
    if trained.all():
        raise InputError("The model was trained on every entity, so none is held out to score.")
    log.info("Scoring the %d entities that the model was not trained on.", (~trained).sum())
    return {row["key"] for row, known in zip(found, trained, strict=True) if not known}


def lca_pairs(
    truth: Truth, held_out: PathLike | None, count: int, seed: int
) -> list[tuple[str, str]]:
    fair, stored = _fair_keys(truth, held_out), vectors.read_vectors(truth.db, truth.tree)
    # Sorted by key, so that every tree over these entities gets the same pairs.
    rows = sorted(
        (row for row, key in enumerate(stored.keys) if key in fair), key=stored.keys.__getitem__
    )
    points = vectors.geometry_of(truth.tree).points(stored.vectors, np.array(rows, np.int64))
    return lca.sample_pairs([stored.keys[row] for row in rows], points, count, seed)


def report(
    out: PathLike = "report.html",
    tree: str | Hierarchy | None = None,
    *,
    against: str | None = None,
    gold: Pairs | None = None,
    lang: str | None = None,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> tuple[Path, Path]:
    """Write one self-contained HTML page of a tree's scores and charts, and its numbers as CSV.

    If the ground truth knows too little of the tree, the page and a warning say so.

    Args:
        out: The page. The CSV goes beside it, and replaces no file but an earlier report's.
        tree: A stored tree's name; by default, the only one. With `gold` it may be a tree that
            `build` or `read_csv` gave, and no database is needed.
        against: "wordnet" or a link graph's name; by default, the one that knows most of the tree.
        gold: Your own truth in place of that: a taxonomy file, a DataFrame, or (child, parent)
            pairs. The page then lists the entities that the two put under different parents.
        lang: The language of the labels to read from `gold`; by default, the tree's.
        db: A connection; by default, the one that `connect` gives.
        encoding, sheet, name_column and their like: How `gold` is read, as for `import_tree`.

    Returns:
        The paths of the page and of the CSV.

    Example:
        >>> page, numbers = arborvec.report("scores.html", "tags", gold="taxonomy.csv")
    """
    from arborvec.api import reports

    check_one_truth(tree, against, gold)
    refuse_idle({"lang": lang, **columns}, no_gold=gold is None)
    page, table = reports.output_paths(out, gold)
    if isinstance(tree, Hierarchy):
        assert gold is not None
        made = reports.on_built_tree(read_gold(tree, gold, lang, columns))
    else:
        with opened(db) as db, access.reading(db, tree) as record:
            if gold is None:
                truth = choose_truth(db, record, against)
                made = reports.against_stored_truth(
                    truth, lambda seed: lca_pairs(truth, None, lca.PAIRS, seed)
                )
            else:
                own = read_gold(read_tree(db, record), gold, lang, columns)
                made = reports.against_gold(db, record, own)
    if made.scores.caveat:
        log.warning("%s", made.scores.caveat)
    made.write(page, table)
    return page, table

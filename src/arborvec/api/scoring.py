"""Scoring a stored tree, and its report."""

import csv
from pathlib import Path

import numpy as np

from arborvec import exporters
from arborvec.api import inputs
from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.evaluation import lca
from arborvec.evaluation.edges import EdgeScores, PathScores, score_edges, score_paths
from arborvec.evaluation.truth import WORDNET, Truth, choose_truth
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.options import Power
from arborvec.loader.readers.pairs import Pairs, pairs_from
from arborvec.loader.store import access, vectors
from arborvec.loader.store.tree_reader import read_embeddings, read_tree
from arborvec.loader.tree.hierarchy import Hierarchy
from arborvec.output import log, replacing
from arborvec.settings import PathLike


def evaluate_edges(
    tree: str | Hierarchy | None = None,
    *,
    against: str | None = None,
    gold: Pairs | None = None,
    seed: int = 0,
    db: Database | None = None,
) -> EdgeScores:
    """Score the edges against "wordnet", a link graph, or your own `gold` pairs.

    With `gold`, `tree` may be one that `build` gave, and no database is needed.
    """
    if gold is not None:
        from arborvec.api.exchange import read
        from arborvec.evaluation.gold import score_gold

        if against:
            raise InputError("Score --against a stored truth or against --gold, not both.")
        pairs = list(pairs_from(gold))
        source = str(gold) if isinstance(gold, str | Path) else "gold"
        return score_gold(
            tree if isinstance(tree, Hierarchy) else read(tree, db=db), pairs, source, seed
        )
    if isinstance(tree, Hierarchy):
        raise InputError("Only a stored tree is scored in Cypher. Load it, or give gold pairs.")
    with opened(db) as db, access.reading(db, tree) as record:
        if record["guide"]:
            log.warning("These scores include what the guide was trained on. See `evaluate paths`.")
        return score_edges(choose_truth(db, record, against), seed)


def evaluate_paths(
    tree: str | None = None,
    *,
    against: str | None = None,
    held_out: PathLike | None = None,
    db: Database | None = None,
) -> PathScores:
    """Score parents, grandparents and great-grandparents.

    Only entities that the model `held_out` (default: the tree's guide) never trained on count.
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

    Only entities that the model `held_out` (default: the tree's guide) never trained on count.
    """
    with opened(db) as db, access.reading(db, tree) as record:
        truth = choose_truth(db, record, WORDNET)
        return lca.score_lca(truth, _lca_pairs(truth, held_out, pairs, seed))


def _fair_keys(truth: Truth, held_out: PathLike | None) -> set[str]:
    if not (model := held_out or truth.tree["guide"]):
        return set(truth.known)
    from arborvec.loader.hypernyms.model_file import load_model

    found = truth.db.read("tree/by_keys", tree=truth.tree.name, keys=truth.known)
    trained = load_model(model).knows([row["name"] for row in found])
    if trained.all():
        raise InputError("The model was trained on every entity, so none is held out to score.")
    log.info("Scoring the %d entities that the model was not trained on.", (~trained).sum())
    return {row["key"] for row, known in zip(found, trained, strict=True) if not known}


def _lca_pairs(
    truth: Truth, held_out: PathLike | None, count: int, seed: int
) -> list[tuple[str, str]]:
    fair, stored = _fair_keys(truth, held_out), vectors.read_vectors(truth.db, truth.tree)
    # Sorted by key, so that every tree over these entities gets the same pairs.
    rows = sorted(
        (row for row, key in enumerate(stored.keys) if key in fair), key=stored.keys.__getitem__
    )
    points = vectors.placement_of(truth.tree).points(stored.vectors, np.array(rows, np.int64))
    return lca.sample_pairs([stored.keys[row] for row in rows], points, count, seed)


def report(
    out: PathLike = "report.html",
    tree: str | None = None,
    *,
    against: str | None = None,
    db: Database | None = None,
) -> tuple[Path, Path]:
    """Write one self-contained HTML page on a tree, and its numbers as CSV beside it."""
    from arborvec.evaluation.report import COLUMNS, make_report
    from arborvec.evaluation.sweeps import Sweeps
    from arborvec.loader.store.links import read_graph

    exporters.format_for(out, "html")
    page_path = Path(out)
    table_path = page_path.with_suffix(".csv")
    if page_path == table_path:
        raise InputError("The report is a web page. End its name in .html; the CSV goes beside it.")
    with opened(db) as db, access.reading(db, tree) as record:
        truth, hierarchy = choose_truth(db, record, against), read_tree(db, record)
        embeddings = read_embeddings(db, record, hierarchy)
        graph = read_graph(db, truth.graph) if truth.graph else None

        def graph_power(power: Power) -> Embeddings:
            assert graph is not None
            return inputs.on_graph(embeddings, graph, power)

        judges_lca = graph is None and len(truth.known) > 1 and not record["guide"]
        pairs = _lca_pairs(truth, None, lca.PAIRS, hierarchy.settings.seed) if judges_lca else None
        sweeps = Sweeps(truth, embeddings, hierarchy.settings)
        page, numbers = make_report(sweeps, hierarchy, pairs, graph_power if graph else None)
    with replacing(page_path) as page_scratch, replacing(table_path) as table_scratch:
        page_scratch.write_text(page, encoding="utf-8")
        with table_scratch.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([COLUMNS, *numbers])
    return page_path, table_path

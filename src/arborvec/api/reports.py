"""Gathering what a report needs, for each kind of ground truth."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from arborvec import exporters
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.evaluation.edges import score_edges
from arborvec.evaluation.gold import Gold
from arborvec.evaluation.report import COLUMNS, Report
from arborvec.evaluation.truth import Truth
from arborvec.loader.curation.sources import on_graph
from arborvec.loader.store.links import read_graph
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import read_tree, with_vectors
from arborvec.output import log
from arborvec.settings import PathLike


def output_paths(out: PathLike, gold: object) -> tuple[Path, Path]:
    """The page and its CSV. The user did not name the CSV, so it replaces only a report's."""
    exporters.format_for(out, "html")
    page, table = Path(out), Path(out).with_suffix(".csv")
    if table == page:
        raise InputError("The report is a web page. End its name in .html; the CSV goes beside it.")
    if isinstance(gold, str | Path) and page.resolve() == Path(gold).resolve():
        raise InputError(f"The report would overwrite {gold}. Choose another name with --out.")
    if table.is_file() and table.stat().st_size:
        with table.open(encoding="utf-8-sig", errors="replace") as stream:
            if not re.match(r"\W*" + r"\W+".join(COLUMNS), stream.readline(100)):
                raise InputError(
                    f"The report's numbers would overwrite {table}, which is not from a report. "
                    "Choose another name with --out."
                )
    return page, table


def against_stored_truth(truth: Truth, lca_pairs: Callable[[int], list[tuple[str, str]]]) -> Report:
    """`lca_pairs` samples pairs from a seed."""
    db, record = truth.db, truth.tree
    log.info("Scoring the tree.")
    tree = read_tree(db, record)
    scores = score_edges(truth, tree.settings.seed)
    report = Report(record.name, tree, truth, scores, record.guide)
    if scores.too_few or not record.width:
        return report
    embeddings = with_vectors(db, record, tree).terms.embedded()
    if truth.graph:
        graph = read_graph(db, truth.graph)
        report.add_sweeps(embeddings, partial(on_graph, embeddings, graph))
    else:
        report.add_sweeps(embeddings)
        if not record.guide:
            report.add_lca(truth, lca_pairs(tree.settings.seed))
    return report


def against_gold(db: Database, record: TreeRecord, gold: Gold) -> Report:
    report = Report(record.name, gold.tree, gold, gold.scores(), record.guide)
    if record.width and not report.scores.too_few:
        report.add_sweeps(with_vectors(db, record, gold.tree).terms.embedded())
    return report


def on_built_tree(gold: Gold) -> Report:
    tree, report = gold.tree, Report(None, gold.tree, gold, gold.scores())
    if tree.geometry and not report.scores.too_few:
        report.add_sweeps(tree.terms.embedded())
    return report

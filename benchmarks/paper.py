"""Guo and Skiena's tables 2 to 4, on the data at hand: `paper.py FOLDER_OF_SPACY_MODELS`.

As in the paper, edge accuracy is the best over p. The LCA hit rate is taken at p = 0.6.
"""

import sys
from pathlib import Path

from common import data, scratch_home, show

import arborvec
from arborvec.evaluation import lca
from arborvec.evaluation.edges import random_parents
from arborvec.evaluation.sweeps import ORDERS
from arborvec.evaluation.truth import choose_truth
from arborvec.loader.build.builder import Builder
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.store.records import TreeRecord, require
from arborvec.loader.store.tree_reader import with_vectors

PS = (0.4, 0.6, 0.8, 1.0)
MODELS = {
    "fra": "fr_core_news_md",
    "ita": "it_core_news_md",
    "jpn": "ja_core_news_md",
    "cmn": "zh_core_web_md",
}


def experiments(db: arborvec.Database, name: str, powers: tuple[str, ...]) -> None:
    """Every order and power, on the entities of a stored tree."""
    record = require(db, TreeRecord, name)
    truth, embeddings = (
        choose_truth(db, record),
        with_vectors(db, record).terms,
    )
    rows, pairs = [], None
    for power in powers:
        for order in ORDERS:
            settings = TreeSettings(power=power, order=order, search="exact", lang=record.lang)
            builder = Builder(embeddings, settings)
            trees = dict(zip(PS, builder.sweep(PS), strict=True))
            shares = dict(
                zip(PS, truth.shares_of_each([t.edges() for t in trees.values()]), strict=True)
            )
            best = max(PS, key=lambda p: shares[p].directed)
            row = {
                "power": power,
                "order": order,
                "directed_at_0.6": shares[0.6].directed,
                "best_p": best,
            }
            row |= {
                m: getattr(shares[best], m)
                for m in ("directed", "undirected", "reversed", "one_hop")
            }
            if not truth.graph:
                pairs = pairs or lca.sample_pairs(
                    builder.keys, builder.problem.points, lca.PAIRS, 0
                )
                hits = lca.score_lca(truth, pairs, trees[0.6])
                row |= {"strict_lca": hits.strict, "relaxed_lca": hits.relaxed}
            rows.append(row)
    context = {"defaults": truth.shares(), "random": truth.shares(random_parents(truth.known, 0))}
    show(
        f"{name}: {len(embeddings):,} entities",
        [{"parents": kind, **vars(shares)} for kind, shares in context.items()],
    )
    show(f"{name}, by power and order", rows)


if __name__ == "__main__":
    with scratch_home(), arborvec.connect() as connection:
        arborvec.import_links(
            data("pantheon/links.tsv"), "people", names=data("pantheon/people.csv")
        )
        arborvec.load(None, "people", graph="people")
        experiments(connection, "people", ("given",))
        arborvec.import_wordnet()
        arborvec.load(data("words/en-10k.npz"), "eng", power="zipf")
        experiments(connection, "eng", ("zipf", "pca"))
        for lang, model in MODELS.items():
            arborvec.import_wordnet(lang)
            arborvec.load(Path(sys.argv[1], model), lang, lang=lang, within="wordnet", limit=10_000)
            experiments(connection, lang, ("zipf", "pca"))

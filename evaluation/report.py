"""One self-contained page on a tree, and its numbers as rows."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from arborvec import settings
from arborvec.evaluation import drawings, plots
from arborvec.evaluation.edges import score_edges
from arborvec.evaluation.lca import LcaScores, score_lca
from arborvec.evaluation.sweeps import Sweeps, by_percentile
from arborvec.evaluation.truth import Shares
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.options import Power
from arborvec.loader.tree.hierarchy import Hierarchy
from arborvec.output import log

COLUMNS = ("section", "x", "measure", "value")
Number = tuple[str, Any, str, Any]


def make_report(
    sweeps: Sweeps,
    tree: Hierarchy,
    lca_pairs: list[tuple[str, str]] | None,
    graph_power: Callable[[Power], Embeddings] | None,
) -> tuple[str, list[Number]]:
    truth, seed = sweeps.truth, tree.settings.seed
    log.info("Scoring the tree.")
    scores, verdicts = score_edges(truth, seed), truth.verdicts()
    rows = np.array([tree.row(verdict.child) for verdict in verdicts], np.int64)
    log.info("Building and scoring it again with other settings.")
    orders = sweeps.by_order()
    sections: dict[str, Mapping[Any, Shares]] = {
        "edges": {"tree": Shares.of(vars(scores)), **scores.baselines},
        "p": sweeps.by_p(),
        "order": {order: sweeps.shares(other) for order, other in orders.items()},
        "power_source": sweeps.by_power(graph_power),
        "edge_length_percentile": by_percentile(verdicts, tree.distance[rows]),
        "power_percentile": by_percentile(verdicts, tree.power[rows]),
    }
    lca: dict[str, LcaScores] = {}
    if lca_pairs:
        lca = {name: score_lca(truth, lca_pairs, t) for name, t in {"tree": tree, **orders}.items()}
    ranks, lengths = sweeps.rank_pairs(), sweeps.against_frequency()
    sides = (
        ("page", "strongest page it links to") if truth.graph else ("hyponym", "strongest hypernym")
    )
    baselines = scores.baselines
    charts = {
        "p": plots.lines(sections["p"], "p, the weight on distance", baselines),
        "order": plots.bars(sections["order"], "insertion order", baselines),
        "power_source": plots.bars(sections["power_source"], "power source", baselines),
        "length": plots.lines(
            sections["edge_length_percentile"], "percentile of edge length", baselines
        ),
        "power": plots.lines(
            sections["power_percentile"], "percentile of the child's power", baselines
        ),
        "ranks": plots.ranks(ranks, *sides),
        "frequency": plots.against_rank(lengths),
    }

    def numbers() -> Iterator[Number]:
        yield "report", "", "format", settings.FORMAT
        for count in ("entities", "root_edges", "unknown_entities"):
            yield "counts", "", count, getattr(scores, count)
        for section, results in sections.items():
            for x, shares in results.items():
                yield from (
                    (section, x, *item) for item in vars(shares).items() if item[1] is not None
                )
        for x, found in (
            {**{k: vars(v) for k, v in lca.items()}, **lca["tree"].baselines} if lca else {}
        ).items():
            yield from (("lca", x, measure, found[measure]) for measure in ("strict", "relaxed"))
        yield from (("ranks", int(low), "hypernym_rank", int(high)) for low, high in ranks)
        for measure in ("norm", "pca_power"):
            each = zip(lengths["rank"].tolist(), lengths[measure].tolist(), strict=True)
            yield from (("frequency", rank, measure, value) for rank, value in each)

    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(
        name=truth.tree.name,
        format=settings.FORMAT,
        settings=tree.settings,
        guide=truth.tree["guide"],
        scores=scores,
        sections=sections,
        lca=lca,
        charts=charts,
        stronger=float(np.mean(ranks[:, 1] < ranks[:, 0])) if len(ranks) else 0.0,
        sampled=len(sweeps.sample) if len(sweeps.sample) < len(truth.known) else None,
        subtrees=drawings.subtrees(tree, {v.child for v in verdicts if v.directed}, 6, seed),
    )
    return page, list(numbers())

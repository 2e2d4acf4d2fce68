"""One self-contained page on a tree, and its numbers as rows."""

import csv
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from arborvec.evaluation import drawings, plots
from arborvec.evaluation.edges import EdgeScores
from arborvec.evaluation.gold import Gold
from arborvec.evaluation.lca import LcaScores, score_lca_of_each
from arborvec.evaluation.sweeps import Sweeps, by_percentile
from arborvec.evaluation.truth import GroundTruth, Shares, Truth, title_of
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import Power
from arborvec.loader.core.terms import Terms
from arborvec.output import counted, log, replacing

FORMAT = 1
COLUMNS = ("section", "x", "measure", "value")


class Report:
    """The tree's own scores. The `add_` methods give it the parts that not every tree can have."""

    def __init__(
        self,
        name: str | None,
        tree: Hierarchy,
        truth: GroundTruth,
        scores: EdgeScores,
        guide: str | None = None,
    ) -> None:
        self.guide = guide
        self.name, self.tree, self.truth, self.scores = name, tree, truth, scores
        self._numbers: list[tuple[str, Any, str, Any]] = [("report", "", "format", FORMAT)]
        self._charts: dict[str, str] = {}
        self._lca: dict[str, LcaScores] = {}
        self._orders: dict[str, Hierarchy] = {}
        self._stronger = 0.0
        self._sampled: int | None = None
        self._verdicts = truth.verdicts()
        counts = ("entities", "root_edges", "unknown_entities")
        self._note("counts", {"": {count: getattr(scores, count) for count in counts}})
        self._note("edges", {name: vars(shares) for name, shares in scores.rows.items()})
        self._note("f1", scores.f1 or {})
        if not scores.too_few:
            self._add_percentiles()

    def _add_percentiles(self) -> None:
        """Scores by edge length and by power, where the tree has those."""
        rows = np.array([self.tree.rows[verdict.child] for verdict in self._verdicts], np.int64)
        for section, values, label in (
            ("edge_length_percentile", self.tree.distance, "percentile of edge length"),
            ("power_percentile", self.tree.power, "percentile of the child's power"),
        ):
            self._chart(section, by_percentile(self._verdicts, values[rows]), plots.lines, label)

    def add_sweeps(
        self, embeddings: Terms, graph_power: Callable[[Power], Terms] | None = None
    ) -> None:
        """Other trees over the same vectors, and what power says about generality."""
        log.info("Building and scoring the tree again with other settings.")
        sweeps = Sweeps(self.truth, embeddings, self.tree.settings)
        self._sampled = len(sweeps.sample) if len(sweeps.sample) < len(self.truth.known) else None
        self._orders = sweeps.by_order()
        self._chart("p", sweeps.by_p(), plots.lines, "p, the weight on distance")
        self._chart("order", sweeps.shares(self._orders), plots.bars, "insertion order")
        self._chart("power_source", sweeps.by_power(graph_power), plots.bars, "power source")
        # Where all have the same power, as in an imported taxonomy, ranks mean nothing.
        if np.ptp(self.tree.power):
            self._add_ranks(sweeps, of_pages=graph_power is not None)

    def add_lca(self, truth: Truth, pairs: Sequence[tuple[str, str]]) -> None:
        trees = {"tree": self.tree, **self._orders}
        self._lca = dict(
            zip(trees, score_lca_of_each(truth, pairs, list(trees.values())), strict=True)
        )
        own = {name: found.rows["tree"] for name, found in self._lca.items()}
        self._note("lca", own | self._lca["tree"].rows)

    def write(self, page: Path, table: Path) -> None:
        with replacing(page) as page_scratch, replacing(table) as table_scratch:
            page_scratch.write_text(self._page(), encoding="utf-8")
            with table_scratch.open("w", encoding="utf-8", newline="") as stream:
                csv.writer(stream).writerows([COLUMNS, *self._numbers])

    def _add_ranks(self, sweeps: Sweeps, of_pages: bool) -> None:
        if len(ranks := sweeps.rank_pairs()):
            sides = ("page", "strongest page it links to")
            if not of_pages:
                sides = ("hyponym", "strongest hypernym")
            self._charts["ranks"] = plots.ranks(ranks, *sides)
            self._stronger = float(np.mean(ranks[:, 1] < ranks[:, 0]))
            self._note("ranks", {int(low): {"hypernym_rank": int(high)} for low, high in ranks})
        lengths = sweeps.against_frequency()
        self._charts["frequency"] = plots.against_rank(lengths)
        for measure in ("norm", "pca_power"):
            each = zip(lengths["rank"].tolist(), lengths[measure].tolist(), strict=True)
            self._note("frequency", {rank: {measure: value} for rank, value in each})

    def _chart(
        self, section: str, results: Mapping[Any, Shares], draw: Callable[..., str], label: str
    ) -> None:
        self._note(section, {x: vars(shares) for x, shares in results.items()})
        if any(shares.edges for shares in results.values()):
            self._charts[section] = draw(results, label, self.scores.baselines)

    def _note(self, section: str, results: Mapping[Any, Mapping[str, Any]]) -> None:
        for x, measures in results.items():
            self._numbers += [
                (section, x, *item) for item in measures.items() if item[1] is not None
            ]

    def _page(self) -> str:
        tree, confirmed = self.tree, {v.child for v in self._verdicts if v.directed}
        template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
        page: jinja2.Template = jinja2.Template(
            template, autoescape=True, undefined=jinja2.StrictUndefined
        )
        return page.render(
            counted=counted,
            name=self.name,
            against=title_of(self.scores.against),
            format=FORMAT,
            settings=tree.settings,
            height=int(tree.depth.max()),
            decided=int(tree.decided.sum()),
            # Categories and imported edges have no score: the settings did not make them.
            by_rule=bool(np.isfinite(tree.score).any()) and not tree.categories.any(),
            guide=self.guide,
            scores=self.scores,
            differences=self.truth.differences() if isinstance(self.truth, Gold) else None,
            lca=self._lca,
            charts=self._charts,
            stronger=self._stronger,
            sampled=self._sampled,
            subtrees=drawings.subtrees(tree, confirmed, 6, tree.settings.seed),
        )

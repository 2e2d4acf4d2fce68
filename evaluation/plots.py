"""The report's charts, as inline SVG."""

import io
from collections.abc import Iterator, Mapping
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arborvec.evaluation.truth import Shares
from arborvec.loader.core.arrays import Floats

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = {
    "directed": "#0072B2",
    "one_hop": "#009E73",
    "reversed": "#D55E00",
    "undirected": "#CC79A7",
    "synonym": "#E69F00",
}


def _axes(x: str, y: str) -> Axes:
    axes = Figure(figsize=(6.2, 3.9), layout="constrained").add_subplot(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e6e6")
    axes.set_axisbelow(True)
    return axes


def _svg(axes: Axes) -> str:
    figure, text = axes.figure, io.StringIO()
    assert isinstance(figure, Figure)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "arborvec"}):
        figure.savefig(
            text,
            format="svg",
            dpi=150,
            metadata=dict.fromkeys(("Date", "Creator", "Type", "Format")),
        )
    return text.getvalue()[text.getvalue().index("<svg") :]


def _series(results: Mapping[Any, Shares]) -> Iterator[tuple[list[float], dict[str, Any]]]:
    for measure, colour in COLOURS.items():
        values = [getattr(shares, measure) for shares in results.values()]
        if any(value is not None for value in values):
            style = {"color": colour, "label": measure.replace("_", " ")}
            yield [np.nan if value is None else value for value in values], style


def _with_baselines(axes: Axes, baselines: Mapping[str, Shares]) -> str:
    for (name, shares), dashes in zip(baselines.items(), ("--", ":"), strict=True):
        label = f"{name} parent, directed"
        axes.axhline(
            shares.directed or 0,
            color="#444",
            linestyle=dashes,
            linewidth=1.2,
            label=label,
            clip_on=False,
        )
    axes.set_ylim(bottom=0)
    return _svg(axes)


def lines(results: Mapping[float, Shares], x: str, baselines: Mapping[str, Shares]) -> str:
    axes = _axes(x, "share of edges")
    for values, style in _series(results):
        axes.plot(list(results), values, marker="o", markersize=3.5, **style)
    return _with_baselines(axes, baselines)


def bars(results: Mapping[str, Shares], x: str, baselines: Mapping[str, Shares]) -> str:
    axes, series = _axes(x, "share of edges"), list(_series(results))
    for place, (values, style) in enumerate(series):
        offset = (place + 0.5) * 0.8 / len(series) - 0.4
        axes.bar(np.arange(len(results)) + offset, values, 0.8 / len(series), **style)
    axes.set_xticks(range(len(results)), list(results))
    return _with_baselines(axes, baselines)


def ranks(pairs: Floats, low: str, high: str) -> str:
    axes = _axes(f"rank of the {low}", f"rank of the {high}")
    axes.scatter(
        pairs[:, 0],
        pairs[:, 1],
        s=4 if len(pairs) > 2000 else 14,
        alpha=0.35,
        color=COLOURS["directed"],
        linewidths=0,
        rasterized=True,
    )
    end = pairs.max(initial=1)
    axes.plot([0, end], [0, end], color="#444", linewidth=1, label="equal ranks")
    return _svg(axes)


def against_rank(columns: Mapping[str, Floats]) -> str:
    axes = _axes("rank by power (1 is the most frequent)", "mean length")
    axes.plot(columns["rank"], columns["norm"], color=COLOURS["directed"], label="vector norm")
    axes.plot(columns["rank"], columns["pca_power"], color=COLOURS["reversed"], label="PCA power")
    axes.set_ylim(bottom=0)
    return _svg(axes)

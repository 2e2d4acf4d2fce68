"""A picture of a tree, from left to right, through matplotlib."""

import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arborvec.errors import InputError
from arborvec.exporters.export import Export
from arborvec.exporters.graphs import legal_in_xml
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT, Ints
from arborvec.loader.core.views import further_edges
from arborvec.loader.readers.table import EXPORT_FORMAT
from arborvec.output import log

# Lines of text: as many as fill a tall page, and as many as `depth` may ask for.
LINES = 70
MAX_LINES = 1000
MAX_DEPTH = 12

_LONGEST_LABEL = 48
# In points.
_FONT, _LINE, _GAP, _MARGIN = 10, 15, 26, 12
_INK, _FAINT, _EDGE = "#1d2420", "#6b756e", "#8aa596"


@dataclass
class _Label:
    text: str
    # How many entities under it are not drawn.
    hidden: int = 0
    is_note: bool = False
    children: list["_Label"] = field(default_factory=list)

    @property
    def lines(self) -> int:
        return sum(child.lines for child in self.children) or 1

    @property
    def entities(self) -> int:
        return (not self.is_note) + sum(child.entities for child in self.children)


def write_svg(export: Export, path: Path) -> None:
    _write(export, path, "svg")


def write_png(export: Export, path: Path) -> None:
    _write(export, path, "png")


def _write(export: Export, path: Path, kind: str) -> None:
    tree, top = export.tree, _fitted(export)
    # Several tops are drawn under the tree's name, which is no entity.
    drawn, notes = top.entities - int((tree.parents == ROOT).sum() > 1), []
    if drawn < len(tree):
        notes.append(f"This shows {drawn:,} of {len(tree):,} entities.")
        if not export.depth:
            log.warning("The picture leaves entities out. %s Try --under or --depth.", notes[0])
    if further := len(further_edges(tree)):
        notes.append(f"Links to further parents ({further:,}) are not drawn.")
    _draw(top, " ".join(notes), path, kind)


def _fitted(export: Export) -> _Label:
    """The most levels that fit. Of too many siblings, the largest are drawn."""
    tree = export.tree
    children, sizes = shape.children(tree.parents), shape.subtree_sizes(tree.parents)

    top = int(children[ROOT][0]) if len(children[ROOT]) == 1 else ROOT

    def labels(row: int, depth: int, most: int) -> _Label:
        name = " ".join(legal_in_xml(export.name if row == ROOT else tree.names[row]).split())
        label = _Label(name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…")
        rows: Ints = children[row]
        if not depth:
            label.hidden = int(sizes[row]) - 1
            return label
        shown = max(most, LINES - 1) if row == top else most
        if len(rows) > shown + 1:
            rows = rows[sorted((-sizes[rows]).argsort(kind="stable")[:shown])]
        label.children = [labels(child, depth - 1, most) for child in rows.tolist()]
        if left := len(children[row]) - len(rows):
            label.children.append(_Label(f"and {left:,} more", is_note=True))
        return label

    if export.depth:
        if export.depth > MAX_DEPTH:
            raise InputError(f"A picture takes up to {MAX_DEPTH} levels. Choose a smaller --depth.")
        # Levels count from the root unless the picture is of one entity.
        depth = export.depth - (top != ROOT and not export.under)
        tries, lines = [(depth, most) for most in (MAX_LINES - 1, 100, 30, 10, 5, 3)], MAX_LINES
    else:
        tries = [(depth, LINES - 1) for depth in (6, 5, 4, 3, 2)]
        tries, lines = [*tries, (2, 12), (2, 6), (2, 3), (1, LINES - 1)], LINES
    for depth, most in tries:
        if (found := labels(top, depth, most)).lines <= lines:
            return found
    raise InputError(
        f"{export.depth} levels of this tree need over {MAX_LINES:,} lines, which is the limit for "
        "a picture. Choose a smaller --depth, or a subtree with --under."
    )


def _draw(top: _Label, caption: str, path: Path, kind: str) -> None:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    def width(text: str) -> float:
        font = FontProperties(size=_FONT)
        return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])

    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.axis("off")
    right = 0.0

    def text(x: float, y: float, words: str, colour: str) -> float:
        nonlocal right
        style: dict[str, Any] = {"size": _FONT, "color": colour, "va": "center_baseline"}
        axes.text(x, y, words, parse_math=False, **style)
        right = max(right, x + width(words))
        return x + width(words)

    def place(label: _Label, x: float, next_x: float, line: int) -> float:
        """Draw a label, whose lines start at `line`, and return how far down it stands."""
        inner = [width(child.text) for child in label.children if child.children]
        ys = []
        for child in label.children:
            ys.append(place(child, next_x, next_x + max(inner, default=0) + _GAP, line))
            line += child.lines
        y = (ys[0] + ys[-1]) / 2 if ys else (line + 0.5) * _LINE
        end = text(x, y, label.text, _FAINT if label.is_note else _INK)
        if label.hidden:
            text(end + 5, y, f"+{label.hidden:,}", _FAINT)
        if ys:
            stem = next_x - _GAP / 2
            edge: dict[str, Any] = {"colors": _EDGE, "linewidth": 0.9}
            axes.hlines(
                [y, *ys], [end + 4] + [stem] * len(ys), [stem] + [next_x - 4] * len(ys), **edge
            )
            axes.vlines(stem, ys[0], ys[-1], capstyle="projecting", **edge)
        return y

    # Text stays text in SVG, where the viewer's own fonts draw every script.
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "arborvec", "text.usetex": False}
    with matplotlib.rc_context(settings), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        place(top, 0, width(top.text) + _GAP, 0)
        height = (top.lines + 2 * bool(caption)) * _LINE
        if caption:
            text(0, height - _LINE / 2, caption, _FAINT)
        axes.set(xlim=(-_MARGIN, right + _MARGIN), ylim=(height + _MARGIN, -_MARGIN))
        figure.set_size_inches((right + 2 * _MARGIN) / 72, (height + 2 * _MARGIN) / 72)
        notes = {"Description": f"arborvec format {EXPORT_FORMAT}"}
        notes |= {"Date": None} if kind == "svg" else {}  # type: ignore[dict-item]
        figure.savefig(path, format=kind, dpi=144, metadata=notes, facecolor="white")
    if kind == "png" and any("missing from" in str(each.message) for each in caught):
        log.warning("matplotlib's font lacks some of the names' characters. SVG shows them all.")

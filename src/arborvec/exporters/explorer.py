"""One offline page to search, fold and unfold a tree."""

from pathlib import Path

import numpy as np

from arborvec.exporters.export import Export
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import nullable
from arborvec.loader.core.views import further_edges
from arborvec.loader.readers.table import EXPORT_FORMAT


def write_explorer(export: Export, path: Path) -> None:
    import jinja2

    tree, confirmed = export.tree, export.confirmed
    data = {
        "names": tree.names,
        "parents": tree.parents.tolist(),
        "further": further_edges(tree),
        "sizes": shape.subtree_sizes(tree.parents).tolist(),
        "lengths": nullable(tree.distance.round(3)),
        "confirmed": [int(key in (confirmed or ())) for key in tree.keys],
        "categories": tree.categories.astype(int).tolist(),
        # 0 is computed, 1 known and 2 pinned.
        "edges": (tree.decided.astype(int) + tree.pinned).tolist(),
        "aliases": [(row, alias) for row, each in enumerate(tree.aliases) for alias in each],
    }
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    page = pages.get_template("explorer.html").render(
        name=export.name,
        count=len(tree),
        data=data,
        judged=confirmed is not None,
        measured=not np.isnan(tree.distance).all(),
        format=EXPORT_FORMAT,
    )
    path.write_text(page, "utf-8")

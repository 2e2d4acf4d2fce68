"""One offline page to search, fold and unfold a tree."""

from pathlib import Path

import numpy as np

from arborvec.exporters.export import Export
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import nullable
from arborvec.loader.readers.table import EXPORT_FORMAT


def write_explorer(export: Export, path: Path) -> None:
    import jinja2

    tree, confirmed = export.tree, export.confirmed
    order = shape.preorder(tree.parents)
    data = {
        "names": [tree.names[row] for row in order],
        "depths": tree.depth[order].tolist(),
        "sizes": shape.subtree_sizes(tree.parents)[order].tolist(),
        "lengths": nullable(tree.distance[order].round(3)),
        "confirmed": [int(tree.keys[row] in (confirmed or ())) for row in order],
        "categories": tree.categories[order].astype(int).tolist(),
        # 0 is computed, 1 known and 2 pinned.
        "edges": (tree.decided.astype(int) + tree.pinned)[order].tolist(),
        "aliases": [(at, alias) for at, row in enumerate(order) for alias in tree.aliases[row]],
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

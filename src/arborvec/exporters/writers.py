"""One writer a format. Names stay text in all of them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from arborvec.errors import InputError
from arborvec.exporters import graphs, tables
from arborvec.exporters.explorer import write_explorer
from arborvec.exporters.export import Export
from arborvec.exporters.nested import write_nested
from arborvec.exporters.paths import write_paths
from arborvec.exporters.pictures import write_png, write_svg
from arborvec.exporters.synonyms import write_synonyms
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import Key
from arborvec.loader.core.siblings import all_children, in_sibling_order
from arborvec.output import replacing
from arborvec.settings import PathLike

__all__ = ["Export", "write"]


def _write_skos(export: Export, path: Path) -> None:
    from arborvec.exporters.skos import write_skos

    write_skos(export, path)


_WRITERS: dict[str, Callable[[Export, Path], None]] = {
    "csv": tables.write_csv,
    "xlsx": tables.write_xlsx,
    "parquet": tables.write_parquet,
    "json": tables.write_json,
    "nested": write_nested,
    "graphml": graphs.write_graphml,
    "dot": graphs.write_dot,
    "skos": _write_skos,
    "synonyms": write_synonyms,
    "paths": write_paths,
    "svg": write_svg,
    "png": write_png,
    "html": write_explorer,
}


# The `origin` cells of the part of a stored tree that lies so many levels under a key.
Origins = Callable[[Hierarchy, str | None, int | None], list[str]]


def _gathered(tree: Hierarchy, top: str) -> Hierarchy:
    """The tree, with all that lies under `top` only by a further parent moved under that parent."""
    if not any(tree.also_under):
        return tree
    children, parents, further = all_children(tree), tree.parents.copy(), list(tree.also_under)
    reached, first_met = [tree.rows[top]], {tree.rows[top]: ROOT}
    for row in reached:
        new = [child for child in children[row] if child not in first_met]
        first_met |= dict.fromkeys(new, row)
        reached += new
    for row in reached[1:]:
        if parents[row] not in first_met:
            parents[row] = first_met[row]
            further[row] = tuple(up for up in further[row] if up != tree.keys[first_met[row]])
    distance = np.where(parents == tree.parents, tree.distance, np.nan)
    return replace(tree, parents=parents, also_under=further, distance=distance)


def write(export: Export, path: PathLike, kind: str, origins: Origins | None = None) -> None:
    if export.depth is not None and export.depth < 1:
        raise InputError(f"depth is {export.depth}, and must be at least 1.")
    # These look below the last level that they write.
    depth = None if kind in ("synonyms", "svg", "png") else export.depth
    if export.under or depth:
        top = Key(export.under) if export.under else None
        # A table can be imported again, and so shows each row under its own parent only.
        is_table = kind in tables.TABLE_FORMATS
        tree = (
            _gathered(export.tree, export.under) if export.under and not is_table else export.tree
        )
        export = replace(export, tree=tree.subtree(top, depth), whole=export.tree)
    if origins and kind in tables.TABLE_FORMATS:
        export = replace(export, origins=origins(export.tree, export.under, depth))
    # A table has each row's rank, and so orders its rows itself. Rules and triples have no order.
    if kind not in (*tables.TABLE_FORMATS, "synonyms", "skos"):
        export = replace(export, tree=in_sibling_order(export.tree))
    with replacing(path) as scratch:
        _WRITERS[kind](export, scratch)

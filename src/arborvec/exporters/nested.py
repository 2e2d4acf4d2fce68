"""JSON in which each entity holds its children."""

import json
from pathlib import Path
from typing import Any

from arborvec.errors import InputError
from arborvec.exporters.export import Export
from arborvec.loader.core import views
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.siblings import all_children
from arborvec.loader.readers.table import EXPORT_FORMAT

_FIELDS = ("children", "also_here")


def write_nested(export: Export, path: Path) -> None:
    """Under a further parent an entity stands only by key and name, marked as `also_here`."""
    tree = export.tree
    if tree.depth.max() > views.MAX_LEVELS:
        raise InputError(
            f"The tree is {tree.depth.max():,} levels deep, and nested JSON takes up to "
            f"{views.MAX_LEVELS}. Add --depth, or write a table."
        )
    children, kinds, parents = all_children(tree), views.kinds(tree), tree.parents.tolist()

    def entity(row: int, parent: int) -> dict[str, Any]:
        named = {"key": tree.keys[row], "name": tree.names[row]}
        if parents[row] != parent:
            return named | {"also_here": True}
        texts = {"definition": tree.definitions[row], "aliases": tree.aliases[row]}
        filled = {name: value for name, value in texts.items() if value}
        own = {f"own {k}" if k in _FIELDS else k: v for k, v in tree.own_cells[row].items() if v}
        below = [entity(child, row) for child in children[row]]
        return named | {"kind": kinds[row]} | filled | own | {"children": below}

    nodes = [entity(row, ROOT) for row in children[ROOT]]
    content = {"format": EXPORT_FORMAT, "tree": export.name, "nodes": nodes}
    path.write_text(json.dumps(content, ensure_ascii=False), "utf-8")

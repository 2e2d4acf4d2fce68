"""JSON in which each entity holds its children."""

import json
from pathlib import Path
from typing import Any

from arborvec.exporters.export import Export, check_depth
from arborvec.loader.core import views
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.siblings import all_children
from arborvec.loader.readers.table import EXPORT_FORMAT

_FIELDS = ("children", "also_here")


def write_nested(export: Export, path: Path) -> None:
    """Under a further parent an entity stands only by key and name, marked as `also_here`."""
    tree = export.tree
    check_depth(tree, "nested JSON takes")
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

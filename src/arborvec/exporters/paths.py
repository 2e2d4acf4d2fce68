"""One path a line, as shops publish their taxonomies."""

from pathlib import Path

from arborvec.exporters.export import Export, check_depth
from arborvec.loader.core import shape, views
from arborvec.loader.readers.paths import quoted_step
from arborvec.loader.readers.table import EXPORT_FORMAT


def write_paths(export: Export, path: Path) -> None:
    """Keys stand in front, before a tab, only if two entities would have the same line."""
    tree = export.tree
    check_depth(tree, "paths take")
    lines = views.paths(tree.with_terms(names=list(map(quoted_step, tree.names))))
    if len(set(lines)) < len(lines):
        lines = [f"{quoted_step(key)}\t{line}" for key, line in zip(tree.keys, lines, strict=True)]
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write(f"# arborvec format {EXPORT_FORMAT}: paths\n")
        stream.writelines(lines[row] + "\n" for row in shape.preorder(tree.parents).tolist())

"""One path a line, as shops publish their taxonomies."""

from pathlib import Path

from arborvec.errors import InputError
from arborvec.exporters.export import Export
from arborvec.loader.core import shape, views
from arborvec.loader.readers.paths import quoted_step
from arborvec.loader.readers.table import EXPORT_FORMAT


def write_paths(export: Export, path: Path) -> None:
    """Keys stand in front, before a tab, only if two entities would have the same line."""
    tree = export.tree
    if tree.depth.max() > views.MAX_LEVELS:
        raise InputError(
            f"The tree is {tree.depth.max():,} levels deep, and paths take up to "
            f"{views.MAX_LEVELS}. Add --depth, or write a table."
        )
    lines = views.paths(tree.with_terms(names=list(map(quoted_step, tree.names))))
    if len(set(lines)) < len(lines):
        lines = [f"{quoted_step(key)}\t{line}" for key, line in zip(tree.keys, lines, strict=True)]
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write(f"# arborvec format {EXPORT_FORMAT}: paths\n")
        stream.writelines(lines[row] + "\n" for row in shape.preorder(tree.parents).tolist())

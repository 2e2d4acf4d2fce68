"""Telling which shape a taxonomy or a list of pairs has, and reading it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.core.pairs import Pair
from arborvec.loader.readers import headings, pair_lists, paths
from arborvec.loader.readers.files import is_path, suffix
from arborvec.loader.readers.frames import Frame, is_frame
from arborvec.loader.readers.grid import Grid
from arborvec.loader.readers.headerless import read_headerless
from arborvec.loader.readers.layouts import (
    TRUTH,
    find_tree_header,
    has_hierarchy,
    layout_of,
)
from arborvec.loader.readers.outline import Node, Outline, Stored
from arborvec.loader.readers.table import cell_text
from arborvec.loader.readers.tables import Opened, chosen_headings, open_table, start_of, whole
from arborvec.loader.readers.tree_tables import read_tree_table

# Lists of pairs may have millions of rows, and so come as a stream.
Structure = Outline | Iterator[Pair]

_RDF_SUFFIXES = (
    ".ttl",
    ".rdf",
    ".owl",
    ".skos",
    ".rdfs",
    ".n3",
    ".nq",
    ".trig",
    ".trix",
    ".jsonld",
)
_RDF_START = re.compile(
    rb"(\xef\xbb\xbf)?(\s|#[^\n]*\n)*+(@prefix|@base|PREFIX\s|<\?xml|<rdf:RDF|<\w+:[^>\s]*>\s+<)"
    rb'|[^"]*"@(context|id|graph|type)"'
)


def source_name(source: Any) -> str:
    return str(source) if is_path(source) else "The DataFrame" if is_frame(source) else "The list"


def read_structure(
    source: Any, choice: ColumnChoice, lang: str, stored: Stored, *, as_tree: bool
) -> Structure:
    """`as_tree` is for a file that is to become a tree, and must leave no doubt."""
    if isinstance(source, Hierarchy):
        return _of_hierarchy(source)
    if not is_path(source) and not is_frame(source):
        return _of_objects(source, choice, stored)
    if is_path(source):
        start = start_of(source)
        if suffix(source) == ".nt" and b"/skos" not in start:
            from arborvec.loader.readers.rdf import read_triples

            return read_triples(source)
        if suffix(source) in _RDF_SUFFIXES or _RDF_START.match(start):
            from arborvec.loader.readers.skos import read_skos

            return read_skos(source, lang)
        if pair_lists.SEMEVAL.search(str(source)):
            terms = pair_lists.read_semeval(source).items()
            return (Pair(term, high) for term, highs in terms for high in highs)
    opened = open_table(source, choice, spaces=True)
    if isinstance(opened, Grid):
        if not opened.sample:
            return iter(())
        if opened.separator != " " or len(opened.sample[0].cells) < 4:
            find_tree_header(opened, chosen_headings(choice))
        if not opened.header:
            return read_headerless(opened, stored, as_tree=as_tree)
    return _with_header(opened, choice, stored)


def _with_header(opened: Opened, choice: ColumnChoice, stored: Stored) -> Structure:
    header, parts = opened.header, opened.parts()
    if (first := next(parts, None)) is None:
        return iter(())
    tables = chain([first], parts)
    is_unnamed = not headings.header_score(header) and not has_hierarchy(header)
    is_one_object = len(first) == 1 and "json" in suffix(opened.source)
    if isinstance(opened, Frame) and is_unnamed and len(header) in (2, 3) and not is_one_object:
        return pair_lists.table_pairs(tables, 0, 1, 2, has_tops=True)
    layout = layout_of(first, choice)
    is_bare = set(range(len(header))) <= layout.columns or layout.truth is not None
    has_keys = (layout.key, layout.parent_key) != (None, None)
    has_ends = layout.name is not None and layout.parent is not None
    if layout.is_edge_list and has_ends and is_bare and not has_keys:
        assert layout.name is not None and layout.parent is not None
        return pair_lists.table_pairs(
            tables, layout.name, layout.parent, layout.truth, has_tops=True
        )
    table = whole(tables)
    stamp = opened.format if isinstance(opened, Frame) else None
    return read_tree_table(table, layout_of(table, choice), stored, stamp)


def _of_objects(source: Any, choice: ColumnChoice, stored: Stored) -> Structure:
    """(child, parent) rows, a mapping from child to parent, paths, or a dict for each row."""
    if not isinstance(source, Iterable):
        raise InputError(f"Cannot read a {type(source).__name__} as a taxonomy or as pairs.")
    rows = iter(source.items() if hasattr(source, "items") else source)
    if (first := next(rows, None)) is None:
        return iter(())
    if isinstance(first, Mapping):
        return _with_header(open_table([first, *rows], choice), choice, stored)
    if isinstance(first, str):
        lines = [first, *map(cell_text, rows)]
        if not paths.path_mark(lines, is_sure=False):
            raise InputError("The list holds neither (child, parent) pairs nor paths, as 'A > B'.")
        return paths.read_path_list("The list", enumerate(lines, 1), [])
    return map(_pair, chain([first], rows))


def _pair(row: Any) -> Pair:
    if isinstance(row, Pair):
        return row
    cells = [] if isinstance(row, str) or not isinstance(row, Iterable) else list(row)
    if any(isinstance(cell, Collection) and not isinstance(cell, str | bytes) for cell in cells):
        cells = []
    if len(cells) == 3 and (mark := cell_text(cells[2]).lower()) in ("true", "false"):
        return Pair(cell_text(cells[0]), cell_text(cells[1]), true=TRUTH[mark])
    if not 2 <= len(cells) <= len(Pair._fields) or any(isinstance(c, str) for c in cells[2:]):
        raise InputError(f"A pair is (child, parent), and {str(row)[:60]} is not.")
    return Pair(cell_text(cells[0]), cell_text(cells[1]), *cells[2:])


def _of_hierarchy(tree: Hierarchy) -> Outline:
    rows = {key: row for row, key in enumerate(tree.keys)}
    nodes = [
        Node(
            name,
            key,
            [up, *(rows[each] for each in also if each in rows)][up < 0 :],
            aliases=aliases,
        )
        for name, key, up, also, aliases in zip(
            tree.names, tree.keys, tree.parents.tolist(), tree.also_under, tree.aliases, strict=True
        )
    ]
    return Outline("The tree", nodes, format=1)

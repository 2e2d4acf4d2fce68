"""Telling which shape a taxonomy or a list of pairs has, and reading it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.views import own_headings
from arborvec.loader.readers import documents, pair_lists, paths
from arborvec.loader.readers.account import NoHierarchy, without_columns
from arborvec.loader.readers.files import File, is_path, suffix
from arborvec.loader.readers.formats import identify
from arborvec.loader.readers.frames import Frame, is_frame
from arborvec.loader.readers.grid import Grid
from arborvec.loader.readers.headerless import headerless_layout, headerless_pairs
from arborvec.loader.readers.headings import column_named, columns_of, header_score
from arborvec.loader.readers.layout import Layout, tell, with_vector, without_variants
from arborvec.loader.readers.outline import Node, Outline, Stored
from arborvec.loader.readers.table import TRUTH, Table, cell_text
from arborvec.loader.readers.tables import Opened, open_table, whole
from arborvec.loader.readers.tree_layouts import find_tree_header, no_hierarchy, tree_layout
from arborvec.loader.readers.tree_tables import export_format, read_tree_table, shape_of

# Lists of pairs may have millions of rows, and so come as a stream.
Structure = Outline | Iterator[Pair]

# What a taxonomy's table may have beside its layout, and what only an export has.
_OTHERS = ("pinned", "distance", "score", "also_under")
_EXPORTED = ("cluster", "cluster_key", "format", "rank", "depth", "kind")


def source_name(source: Any) -> str:
    return str(source) if is_path(source) else "The DataFrame" if is_frame(source) else "The list"


def read_structure(
    source: Any, choice: ColumnChoice, lang: str, stored: Stored, *, as_tree: bool
) -> Structure:
    """`as_tree` is for a file that is to become a tree, and must leave no doubt."""
    if isinstance(source, Hierarchy):
        return _of_hierarchy(source)
    if not is_path(source) and not is_frame(source):
        return _of_objects(source, choice, lang, stored)
    file = identify(source, choice) if is_path(source) else source
    if isinstance(file, File) and (found := _without_table(file, choice, lang, stored)) is not None:
        return found
    opened = _opened(file, choice, lang)
    if not isinstance(opened, Grid) or opened.header or not opened.sample:
        return _of_table(opened, choice, lang, stored, as_tree)
    grid, has_flags = opened, bool(choice.column_flags())
    if has_flags and not choice.shared and grid.format != "paths":
        if choice.headings() and (paths.is_path_list(grid) or grid.separator in " \n"):
            without_columns(grid.source, grid.format, "lines with no header", choice)
        grid.head_by_places()
        return _of_table(grid, choice, lang, stored, as_tree)
    mark = choice.path_separator
    is_marked = mark is not None and any(mark in line for line in grid.sample_lines)
    if grid.lines and (grid.format == "paths" or is_marked or paths.is_path_list(grid)):
        without_columns(grid.source, grid.format, "one path a line", choice)
        return paths.read_path_list(
            grid.source, grid.lines, grid.comments, mark if is_marked else None
        )
    if grid.format == "terms":
        raise no_hierarchy(grid.source)
    layout = None
    if has_flags and not choice.headings():
        grid.head_by_places()
    elif not (layout := headerless_layout(grid)):
        if not grid.lines or not documents.is_indented(grid.sample_lines):
            return headerless_pairs(grid, as_tree=as_tree)
        lines = (line for _, line in grid.lines)
        opened = documents.open_indented(file._replace(format="indented"), lines)
    return _of_table(opened, choice, lang, stored, as_tree, layout)


def _without_table(file: File, choice: ColumnChoice, lang: str, stored: Stored) -> Structure | None:
    source = str(file.path)
    has_classes = "rdf-schema#label" in file.start and "#subClassOf" in file.start
    if (
        file.format == "rdf"
        and suffix(source) == ".nt"
        and not (has_classes or "/skos" in file.start)
    ):
        from arborvec.loader.readers.rdf import read_triples

        without_columns(source, "rdf", "one triple a line", choice)
        return read_triples(file)
    if file.format == "rdf":
        from arborvec.loader.readers.skos import read_skos

        without_columns(source, "rdf", "concepts or classes", choice)
        return read_skos(source, lang, file.encoding, stored)
    if pair_lists.SEMEVAL.search(source):
        without_columns(source, "text", "SemEval's terms and hypernyms", choice)
        terms = pair_lists.read_semeval(source, file.encoding).items()
        return (Pair(term, high) for term, highs in terms for high in highs)
    return None


def _opened(source: Any, choice: ColumnChoice, lang: str) -> Opened:
    def fits(sheet: Grid) -> bool:
        try:
            if sheet.header and sheet.sample:
                tree_layout(sheet.table(sheet.sample), choice, lang)
        except InputError as error:
            return not isinstance(error, NoHierarchy) and not choice.column_flags()
        if sheet.header or not sheet.sample:
            return bool(sheet.sample)
        return headerless_layout(sheet) is not None

    def find_header(grid: Grid) -> None:
        if not any(map(paths.STAMP.match, grid.comments)):
            find_tree_header(grid, choice.headings())

    return open_table(source, choice, find_header, fits=fits, as_tree=True, spaces=True)


def _of_table(
    opened: Opened,
    choice: ColumnChoice,
    lang: str,
    stored: Stored,
    as_tree: bool,
    layout: Layout | None = None,
) -> Structure:
    parts = opened.parts()
    if (first := next(parts, None)) is None:
        return iter(())
    tables = chain([first], parts)
    stamp = export_format(first, opened.stamp if isinstance(opened, Frame) else None)
    if stamp and choice.shared:
        choice = ANY_COLUMNS
    if layout is None and (pairs := _pair_layout(first, choice, lang)):
        assert pairs.name is not None and pairs.parent is not None
        tell(first, pairs, "a child and its parent a row", choice)
        return pair_lists.table_pairs(tables, pairs.name, pairs.parent, pairs.truth, has_tops=True)
    table = whole(tables)
    layout = layout or tree_layout(table, choice, lang)
    if table.nesting is None:
        table = without_variants(table, layout, set())
    layout = _with_others(table, layout, is_export=bool(stamp))
    if as_tree:
        layout = _with_own(table, with_vector(table, layout, choice, loose=False))
    tell(table, layout, shape_of(layout), choice)
    if layout.name is not None and choice.name is None and not stamp:
        _check_names(table, layout)
    return read_tree_table(table, layout, stored, stamp)


def _with_others(table: Table, layout: Layout, *, is_export: bool) -> Layout:
    """With the columns that are read by their exact heading."""
    header = table.header
    names = [*_OTHERS, *(_EXPORTED if is_export else ())]
    names += ["origin"] if column_named(header, "key") is not None else []
    found = (at for name in names if (at := column_named(header, name)) is not None)
    layout = replace(layout, others=[at for at in found if at not in layout.columns])
    if layout.definition is None and column_named(header, "comment") not in layout.columns:
        layout = replace(layout, definition=column_named(header, "comment"))
    return layout


def _with_own(table: Table, layout: Layout) -> Layout:
    """With every headed column that is left, but for those that an export computes."""
    used, is_export = layout.columns, {"name", "parent", "key", "parent_key"} <= {*table.header}
    own = [at for at, text in enumerate(table.header) if text and at not in used]
    if is_export:
        own = [at for at in own if own_headings([table.header[at]]) == [table.header[at]]]
    return replace(layout, own=own)


def _check_names(table: Table, layout: Layout) -> None:
    names, keys = set(table.texts(layout.name)), set(table.texts(layout.key))
    if len(names) < 5 and len(keys) >= 3 * len(names) + 2:
        raise InputError(
            f"{table.source}: the names in {table.header[layout.name or 0]!r} are only "
            f"{len(names)} values, repeated. Choose others with --name-column."
        )


def _pair_layout(table: Table, choice: ColumnChoice, lang: str) -> Layout | None:
    """The layout of a table that holds nothing but pairs of names, by its first rows."""
    header = table.header
    is_unnamed = table.format == "a table" and not (
        header_score(header)[1] or choice.column_flags()
    )
    if is_unnamed and len(header) in (2, 3):
        return Layout(0, parent=1, truth=2 if len(header) > 2 else None)
    if choice.parent is None and not columns_of(header, "parent", "end"):
        return None
    try:
        layout = tree_layout(table, replace(choice, shared=False), lang)
    except InputError:
        return None
    is_bare = set(range(len(header))) <= layout.columns or layout.truth is not None
    is_pairs = layout.by_role().keys() - {"truth"} == {"name", "parent"}
    return layout if layout.is_edge_list and is_pairs and is_bare else None


def _of_objects(source: Any, choice: ColumnChoice, lang: str, stored: Stored) -> Structure:
    """(child, parent) rows, a mapping from child to parent, paths, or a dict for each row."""
    if not isinstance(source, Iterable):
        raise InputError(f"Cannot read a {type(source).__name__} as a taxonomy or as pairs.")
    rows = iter(source.items() if hasattr(source, "items") else source)
    if (first := next(rows, None)) is None:
        return iter(())
    if isinstance(first, Mapping):
        return _of_table(_opened([first, *rows], choice, lang), choice, lang, stored, True)
    if isinstance(first, str):
        lines = [first, *map(cell_text, rows)]
        mark = choice.path_separator or paths.separator_of("The list", lines, is_sure=False)
        if not mark:
            raise InputError("The list holds neither (child, parent) pairs nor paths, as 'A > B'.")
        return paths.read_path_list("The list", enumerate(lines, 1), [], mark)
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

"""A taxonomy in any of its usual shapes, as a tree."""

import json
from dataclasses import dataclass, replace
from typing import Any
from unicodedata import normalize

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.arrays import NOBODY
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.languages import known_code, language_tag
from arborvec.loader.core.options import ANY_COLUMNS, ColumnChoice, TreeSettings
from arborvec.loader.core.terms import Terms, check_names, gather
from arborvec.loader.readers.files import check_text
from arborvec.loader.readers.headings import column_named, parsed
from arborvec.loader.readers.outline import Outline, Stored
from arborvec.loader.readers.structure import read_structure, source_name
from arborvec.loader.readers.table import TRUTH, Table, cell_text, is_number
from arborvec.loader.readers.vector_cells import table_vectors
from arborvec.output import counted, log, some

_ALL_FIELDS = frozenset(
    {"pinned", "categories", "definitions", "aliases", "details", "also_under", "counts", "columns"}
)
_OF_TERMS = {"definitions", "aliases", "counts", "vectors"}
_PREF_LABEL = "http://www.w3.org/2004/02/skos/core#prefLabel"
_KINDS = {"category": True, "item": False}


@dataclass(frozen=True)
class TaxonomyFile:
    """A tree, and what only an import needs to know of the file that had it."""

    tree: Hierarchy
    # The fields of `tree` that the file has, such as "pinned" and "definitions".
    given: frozenset[str]
    # Each row's `origin` cell, if the file was exported from a stored tree.
    origins: list[str] | None = None
    # Each row's `path` cell, in such a file.
    paths: list[str] | None = None
    # Whether arborvec wrote it.
    is_export: bool = False


def read_taxonomy(
    source: Any,
    *,
    columns: ColumnChoice = ANY_COLUMNS,
    lang: str = "eng",
    stored: Stored | None = None,
    listed: Stored | None = None,
) -> TaxonomyFile:
    """The taxonomy in a file or in memory.

    `stored` has the places in the tree that it is to change, to tell what was edited. `listed` has
    those that the tree's source last gave. Both give rows their keys, if the file has none.
    """
    if isinstance(source, Hierarchy):
        return TaxonomyFile(source, _ALL_FIELDS)
    found = read_structure(source, columns, lang, stored or {}, as_tree=True)
    outline = found if isinstance(found, Outline) else Outline.of_pairs(source_name(source), found)
    if outline.table:
        _keep_labels(outline, outline.table, lang)
    tree = _tree(outline, lang, stored or {}, listed or {})
    given = outline.given | ({"also_under"} if any(tree.also_under) else set())
    if outline.format == 1 and not stored:
        # Format 1 had no categories.
        tree, given = replace(tree, categories=np.zeros(len(tree), bool)), given | {"categories"}
    origins = paths = None
    if outline.table:
        fields = _fields(outline, outline.table)
        origins, paths = fields.pop("origins", None), fields.pop("paths", None)
        given |= fields.keys()
        of_terms = {name: fields.pop(name) for name in _OF_TERMS & fields.keys()}
        own = fields.pop("columns", {})
        tree = replace(tree.with_terms(**of_terms), **fields).with_own_columns(own)
    check_text(outline.source, tree.keys, tree.names, tree.definitions, tree.details)
    check_text(outline.source, (alias for aliases in tree.aliases for alias in aliases))
    check_names(outline.source, tree.keys + tree.names)
    return TaxonomyFile(tree, frozenset(given), origins, paths, bool(outline.format))


def _tree(outline: Outline, lang: str, stored: Stored, listed: Stored) -> Hierarchy:
    nodes = outline.nodes
    if outline.faults:
        raise outline.faults[0]
    if not nodes:
        raise InputError(f"{outline.source} has no entities.")
    # Lists of pairs often say that a term is a kind of itself.
    looped = [] if outline.format else [row for row, n in enumerate(nodes) if row in n.parents]
    for row in looped:
        nodes[row].parents.remove(row)
    if looped:
        names = some([nodes[row].name for row in looped])
        log.warning(
            "%s: left out %s from a node to itself: %s.",
            outline.source,
            counted(len(looped), "edge"),
            names,
        )
    parents, order = outline.nearest_parents(stored)
    if NOBODY in parents:
        raise outline.cycle_error(parents)
    _warn_of_look_alikes(outline, parents)
    earlier = (stored, listed) if outline.format else (listed, stored)
    keys = outline.keys(parents, order, *earlier)
    terms = replace(
        Terms.without_vectors([node.name for node in nodes], keys),
        counts=np.zeros(len(nodes)),
        definitions=[node.definition for node in nodes],
        aliases=[node.aliases for node in nodes],
    )
    return Hierarchy(
        terms,
        np.array(parents, np.int64),
        TreeSettings(lang=outline.lang or lang),
        categories=np.array([not node.is_item for node in nodes]),
        also_under=[
            tuple(keys[up] for up in node.parents if up != nearest)
            for node, nearest in zip(nodes, parents, strict=True)
        ],
        details=[node.details for node in nodes],
        vocabulary=outline.vocabulary,
    )


def _warn_of_look_alikes(outline: Outline, parents: list[int]) -> None:
    """With no key, a name that is typed in two ways makes two nodes."""
    first: dict[tuple[int, str], str] = {}
    twins = []
    for node, parent in zip(outline.nodes, parents, strict=True):
        if not node.key:
            form = normalize("NFKC", node.name).casefold().strip(" .")
            twins += [node.name] if first.setdefault((parent, form), node.name) != node.name else []
    if twins:
        log.warning(
            "%s: %s kept apart from it: %s.",
            *(
                outline.source,
                counted(
                    len(twins),
                    "name looks like a sibling's, and is",
                    "names look like a sibling's, and are",
                ),
                some(twins),
            ),
        )


def _keep_labels(outline: Outline, table: Table, lang: str) -> None:
    """Keep the names in every language, in the shape in which SKOS's reader keeps them."""
    layout, tag = outline.layout, language_tag(lang)
    column = next(iter(layout.levels), None) if layout.name is None else layout.name
    used = parsed(table.heading(column)).language or tag
    if used[:2] != tag[:2]:
        log.warning("%s has no names in %r, so those in %r are used.", table.source, lang, used)
        outline.lang, tag = known_code(used), used
    # Beside `name_de`, a column headed only `name` is taken for English.
    plain = "en" if parsed(table.heading(column)).language else tag
    for node in outline.nodes if layout.labels else ():
        if names := {each or plain: text for each, text in (node.translations or {}).items()}:
            labels = [{"@language": each, "@value": text} for each, text in names.items()]
            details = {"format": 1, "language": tag, "statements": {_PREF_LABEL: labels}}
            node.details = json.dumps(details, ensure_ascii=False, separators=(",", ":"))
            outline.given.add("details")


def _fields(outline: Outline, table: Table) -> dict[str, Any]:
    """What the table's other columns say, by the field of `Hierarchy` or `Terms` that takes it."""
    rows, layout = [node.row for node in outline.nodes], outline.layout

    def column(name: str) -> int | None:
        found = column_named(table.header, name)
        return found if found in layout.others else None

    def by_node(cells: list[Any], blank: Any) -> list[Any]:
        return [blank if row < 0 else cells[row] for row in rows]

    def texts(at: int) -> list[str]:
        return by_node([cell.strip() for cell in table.texts(at)], "")

    fields: dict[str, Any] = {}
    if (at := layout.definition) is not None:
        cells = by_node(table.texts(at), "")
        fields["definitions"] = [cell if cell.strip() else None for cell in cells]
    if (at := layout.aliases) is not None:
        fields["aliases"] = by_node(table.lists(at), ())
    if (at := layout.count) is not None:
        power = table.counts(at)
        if (wrong := ~((power >= 0) & (power < np.inf))).any():
            raise table.error(int(wrong.argmax()), "the power must be finite and not negative.")
        fields["counts"] = np.array(by_node(power.tolist(), 0.0))
    if (at := column("pinned")) is not None:
        fields["pinned"] = np.array([_is_true(cell) for cell in texts(at)])
    if (at := layout.kind) is not None:
        kinds = zip(texts(at), outline.nodes, strict=True)
        fields["categories"] = np.array([_KINDS.get(k.lower(), not n.is_item) for k, n in kinds])
    elif (at := column("kind")) is not None:
        wrong_kinds = [cell.strip().lower() not in ("", *_KINDS) for cell in table.texts(at)]
        raise table.error(wrong_kinds.index(True), "the kind must be item or category.")
    for name in ("distance", "score"):
        if (at := column(name)) is not None:
            cells = [cell.replace(",", ".") if is_number(cell) else "nan" for cell in texts(at)]
            fields[name] = np.array(cells, np.float64)
    if (at := column("cluster")) is not None:
        fields["clusters"] = [cell or None for cell in by_node(table.texts(at), "")]
    if (at := column("origin")) is not None:
        fields["origins"] = by_node(table.texts(at), "")
        if (at := column_named(table.header, "path")) is not None:
            fields["paths"] = by_node(table.texts(at), "")
    for at in layout.own:
        title, own = table.header[at], fields.setdefault("columns", {})
        own[f"{title} ({at + 1})" if title in own else title] = by_node(table.texts(at), "")
    return fields | _vectors(outline, table, rows)


def _vectors(outline: Outline, table: Table, rows: list[int]) -> dict[str, Any]:
    """The table's own vectors. A node that has no row, or an empty cell, has none."""
    columns, listed = outline.layout.vector, outline.layout.listed
    if not columns:
        return {}
    nodes = [
        node
        for node, row in enumerate(rows)
        if row >= 0 and _is_filled(table.columns[columns[0]][row])
    ]
    if not nodes:
        return {}
    names = [outline.nodes[node].name for node in nodes]
    found = table_vectors(table.take([rows[node] for node in nodes]), columns, listed, names)
    found = gather(table.source, [Terms(names, found, list(map(str, nodes)))]).vectors
    vectors = np.full((len(rows), found.shape[1]), np.nan, np.float32)
    vectors[nodes] = found
    return {"vectors": vectors, "geometry": Geometry.fit(found, "cosine", with_pca=False)}


def _is_filled(cell: Any) -> bool:
    return isinstance(cell, np.ndarray | list | dict) or bool(cell_text(cell).strip())


def _is_true(cell: str) -> bool:
    # A spreadsheet writes the word in its own language.
    return TRUTH.get(cell.lower(), cell.lower() in ("wahr", "vrai", "verdadero", "vero", "waar"))

"""Showing how a file would be read."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, Literal, Unpack

from arborvec.errors import InputError
from arborvec.loader.core import shape, views
from arborvec.loader.core.languages import language_code
from arborvec.loader.core.options import ColumnChoice, ColumnOptions
from arborvec.loader.readers.account import NoHierarchy, collecting
from arborvec.loader.readers.files import is_path
from arborvec.loader.readers.formats import holds_vectors, identify
from arborvec.loader.readers.headerless import BLANK_PAIRS
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.loader.readers.vectors import read_source

SHOWN = 8


def inspect(
    source: Any,
    *,
    read_as: Literal["taxonomy", "terms", "links"] | None = None,
    lang: str = "eng",
    **columns: Unpack[ColumnOptions],
) -> dict[str, Any]:
    """How a file or a DataFrame would be read. Nothing is written, and no database is needed.

    Gives its `format` and `shape`, the `columns` by role, those `unused` and which of them are
    `kept`, the `counts`, and the `first` few paths or names.

        arborvec.inspect("products.csv", path_column="Categories")["first"]

    Arguments:
        read_as: "taxonomy" as `import_tree` reads, "terms" as `load` and `add` do, or "links". By
            default it is a taxonomy if it has a hierarchy, and otherwise terms.
        lang: The language of the labels.
        input_format, encoding, sheet, path_separator, name_column and the other columns:
            As for `load` and `import_tree`.
    """
    choice, lang_code = ColumnChoice.checked(columns), language_code(lang)
    readers = {
        "taxonomy": partial(_taxonomy, source, choice, lang),
        "terms": partial(_terms, source, choice, lang_code),
        "links": partial(_links, source, choice),
    }
    if read_as not in (None, *readers):
        raise InputError(f"read_as is {read_as!r}. Choose from: {', '.join(readers)}.")
    if read_as:
        return _described(read_as, readers[read_as])
    if not is_path(source) or not holds_vectors(identify(source, choice), vectors=True):
        try:
            found = _described("taxonomy", readers["taxonomy"])
            if found["shape"] != BLANK_PAIRS:
                return found
        except NoHierarchy:
            if choice.path_separator:
                raise
    return _described("terms", readers["terms"])


def _described(read_as: str, read: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    with collecting() as accounts:
        result = read()
    if not accounts:
        raise InputError("inspect takes a file, a DataFrame or a list of rows.")
    return {"read_as": read_as} | asdict(accounts[0]) | result


def _taxonomy(source: Any, choice: ColumnChoice, lang: str) -> dict[str, Any]:
    tree = read_taxonomy(source, columns=choice, lang=lang).tree
    counts = {
        "nodes": len(tree),
        "items": int((~tree.categories).sum()),
        "top_nodes": int((tree.depth == 1).sum()),
        "edges": int((tree.depth > 1).sum()),
        "further_edges": sum(map(len, tree.also_under)),
        "levels": int(tree.depth.max()),
        "vector_width": tree.terms.vectors.shape[1],
    }
    paths = views.paths(tree)
    return {"counts": counts, "first": [paths[row] for row in shape.preorder(tree.parents)[:SHOWN]]}


def _terms(source: Any, choice: ColumnChoice, lang: str) -> dict[str, Any]:
    terms = read_source(source, columns=choice, lang=lang)
    counts = {"entities": len(terms), "vector_width": terms.vectors.shape[1]}
    return {"counts": counts, "first": terms.names[:SHOWN]}


def _links(source: Any, choice: ColumnChoice) -> dict[str, Any]:
    from arborvec.loader.readers.links import read_links

    graph = read_links(source, None, choice)
    first = [" -> ".join(graph.titles[page] for page in link) for link in graph.links[:SHOWN]]
    return {"counts": {"pages": len(graph.ids), "links": len(graph.links)}, "first": first}

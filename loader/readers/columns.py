"""Which columns of a table are the name, the key, the count and the vector."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.readers import headings
from arborvec.loader.readers.headings import columns_ending, columns_named, heading
from arborvec.loader.readers.table import Table, is_count
from arborvec.loader.readers.vector_cells import is_vector_text, parse_vector
from arborvec.output import log, some

Kind = Literal["text", "number", "list", "other"]

_SAMPLE_ROWS = 20
# So many columns of numbers are a vector, whatever they are called.
_MANY_COLUMNS = 16
_DIMENSION = re.compile(
    r"([a-z]{0,2}|dim(ension)?|emb(ed|edding)?s?|vec(tor)?s?|feat(ure)?s?|col(umn)?|comp(onent)?"
    r"|pca|svd|umap|tsne|latent|factor|axis|val(ue)?)_?\d*"
)
_MEASURE = re.compile(
    r"(^|_)(price|cost|amount|stock|quantity|qty|sales|revenue|score|confidence|probability|rank"
    r"|rating|distance|depth|level|tokens|length|size|width|height|weight|year|date|age|id|index|row|unnamed"
    r"|format|no|nr|number|page|lat|latitude|lon|lng|longitude|views|clicks|total)s?(_|\d|$)"
)


@dataclass(frozen=True)
class Columns:
    name: int
    key: int | None
    count: int | None
    definition: int | None
    aliases: int | None
    parent: int | None
    parent_key: int | None
    # One column of lists, or one column a dimension, or none for terms.
    vector: list[int]
    listed: bool


def choose_columns(table: Table, choice: ColumnChoice, *, vectors: bool) -> Columns:
    """From a table's first rows. Without `vectors`, any that it has are left alone."""

    @cache
    def kind(column: int) -> Kind:
        return _kind(table, column)

    chosen = {
        role: table.chosen(name, f"--{role}-column")
        for role in ("name", "key", "count", "definition")
        if (name := getattr(choice, role)) is not None
    }

    def find(role: str, names: tuple[str, ...]) -> int | None:
        found = (at for at in columns_named(table.header, names) if at not in chosen.values())
        return chosen.get(role, next(found, None))

    key, count = find("key", headings.KEYS), find("count", headings.COUNTS)
    definition, aliases = find("definition", headings.DEFINITIONS), find("", headings.ALIASES)
    parent, parent_key = find("", headings.PARENTS), find("", headings.PARENT_KEYS)
    used = {key, count, definition, aliases, parent, parent_key}
    texts = (at for at in range(len(table.header)) if at not in used and kind(at) == "text")
    name = chosen.get("name")
    if name is None:
        name = name_column(table, used)
    if name is None:
        name = _only_names(table, list(texts))
    if name is None:
        # Whatever else tells the rows apart must serve.
        name = next((at for at in (definition, key) if at is not None), 0)
        if name in used - {key, definition} or not _can_name(table, name, kind(name)):
            raise InputError(f"{table.source} has no column of names. Add one called 'name'.")
    if (
        table.header[name]
        and "name" not in chosen
        and headings.column_named(table.header, headings.NAMES) != name
    ):
        log.info("%s: the names are in the column %r.", table.source, table.header[name])
    free = [at for at in range(len(table.header)) if at not in used and at != name]
    vector, listed = vector_columns(table, choice, free) if vectors else ([], False)
    if vectors and not vector:
        vector = _loose_numbers(table, [at for at in free if kind(at) == "number"])
    if count is None and len(table.header) == 2 and not vector and _counts(table, free):
        count = free[0]
    key, definition = (None if at == name else at for at in (key, definition))
    return Columns(name, key, count, definition, aliases, parent, parent_key, vector, listed)


def name_column(table: Table, used: set[int | None]) -> int | None:
    """The column that is headed as the name, if there is one and no other is as likely."""
    ranks = [columns_named(table.header, rank) for rank in headings.NAME_RANKS]
    for rank in (*ranks, columns_ending(table.header, ("name", "title"))):
        found = [at for at in rank if at not in used and _kind(table, at) != "list"]
        if len(found) > 1:
            # Beside words, a column of numbers is a class or an id.
            found = [at for at in found if _kind(table, at) == "text"] or found
        if len(found) > 1:
            raise toss_up(table, found, "name")
        if found:
            return found[0]
    return None


def toss_up(table: Table, columns: list[int], role: str) -> InputError:
    listed = some([table.header[at] for at in sorted(columns)])
    return InputError(
        f"{table.source} has several columns that could be the {role}: {listed}. "
        f"Choose one with --{role}-column."
    )


def _only_names(table: Table, texts: list[int]) -> int | None:
    distinct = [at for at in texts if len(set(table.texts(at))) * 2 > len(table)]
    if len(distinct) > 1 and table.header[distinct[0]]:
        raise toss_up(table, distinct, "name")
    return next(iter(distinct or texts), None)


def _can_name(table: Table, column: int, kind: Kind) -> bool:
    cells = table.texts(column, _SAMPLE_ROWS)
    is_dimension = table.header[column] == "0" or any(re.search(r"[.,]\d", cell) for cell in cells)
    return kind == "text" or (kind == "number" and not is_dimension)


def _kind(table: Table, column: int) -> Kind:
    cells = table.columns[column]
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
        return "number" if cells.ndim == 1 else "list"
    filled = [cell for cell in table.texts(column, _SAMPLE_ROWS) if cell.strip()]
    if sum(map(is_count, filled)) * 2 > len(filled):
        return "number"
    if sum(map(is_vector_text, filled)) * 2 > len(filled):
        return "list"
    is_other = all(re.match(r'\{"|\["|\[\]|(True|False)$', cell) for cell in filled)
    return "other" if is_other else "text"


def _chosen_vector(table: Table, name: str) -> list[int]:
    """A column, several with commas between them, or what a numbered family starts with."""
    if name not in table.header:
        if "," in name:
            return [table.chosen(each, "--vector-column") for each in name.split(",")]
        families = headings.numbered_families(table.header)
        if family := families.get(f"{heading(name)}#") or families.get(f"{heading(name)}_#"):
            return family
    return [table.chosen(name, "--vector-column")]


def vector_columns(table: Table, choice: ColumnChoice, free: list[int]) -> tuple[list[int], bool]:
    """Those of `free` that plainly hold the vector, and whether it is one column of lists."""
    if choice.vector is not None:
        chosen = _chosen_vector(table, str(choice.vector))
        return chosen, len(chosen) == 1 and _kind(table, chosen[0]) != "number"
    header, kinds = table.header, {at: _kind(table, at) for at in free}
    named = [at for at in columns_named(header, headings.VECTORS) if at in kinds] or [
        at
        for at in columns_ending(header, headings.VECTORS)
        if kinds.get(at) == "list" or (at in kinds and not heading(header[at]).startswith("has_"))
    ]
    if len(named) > 1:
        raise toss_up(table, named, "vector")
    if named:
        if kinds[named[0]] == "number":
            raise InputError(
                f"{table.source}: the column {header[named[0]]!r} holds single numbers, not "
                "vectors. Choose another with --vector-column, or embed the names with --encoder."
            )
        return named, True
    family = _family(table, kinds)
    widths = {at: _width(table, at) for at, kind in kinds.items() if kind in ("list", "other")}
    lists = [at for at, width in widths.items() if width > len(family)]
    if len(lists) > 1:
        raise toss_up(table, lists, "vector")
    if lists:
        log.info("%s: the vector is %r.", table.source, header[lists[0]])
    return lists or family, bool(lists)


def _loose_numbers(table: Table, numbers: list[int]) -> list[int]:
    """Columns such as x, y and z are a vector. Prices and scores are none."""
    header = table.header
    numbers = [at for at in numbers if header[at]]
    unknown = [at for at in numbers if not _MEASURE.search(heading(header[at]))]
    axes = [at for at in unknown if _DIMENSION.fullmatch(heading(header[at]))]
    vector = unknown if len(unknown) >= _MANY_COLUMNS else axes
    if len(vector) > 1 or (vector and len(header) == 2 and not _counts(table, vector)):
        log.info("%s: the vector is %s.", table.source, some([header[at] for at in vector], 8))
        return vector
    if len(unknown) == len(numbers) > 1:
        raise InputError(
            f"{table.source} has columns of numbers that may be no vector: "
            f"{some([header[at] for at in unknown])}. If they are one, list them in "
            "--vector-column A,B. To embed the names instead, add --encoder MODEL."
        )
    if numbers:
        log.info(
            "%s: the numbers in %s are left alone.",
            table.source,
            some([header[at] for at in numbers]),
        )
    return []


def _family(table: Table, kinds: dict[int, Kind]) -> list[int]:
    """The most columns such as dim_0, dim_1. Beside them, a price is no dimension."""
    families = []
    for name, columns in headings.numbered_families(table.header).items():
        columns, word = [at for at in columns if at in kinds], name.rstrip("#_")
        numeric = sum(kinds[at] == "number" for at in columns)
        is_long = numeric >= _MANY_COLUMNS // 2 and not _MEASURE.search(word)
        if len(columns) > 1 and numeric and (is_long or _DIMENSION.fullmatch(word)):
            families.append(columns)
    families.sort(key=len, reverse=True)
    if len(families) > 1 and len(families[0]) == len(families[1]):
        starts = some([re.sub(r"\d+", "", table.header[each[0]]) for each in families[:2]])
        raise InputError(
            f"{table.source} has several sets of columns that could be the vector: {starts}. "
            "Choose one with --vector-column."
        )
    return families[0] if families else []


def _width(table: Table, column: int) -> int:
    """The width of an unnamed column's vectors. A few whole numbers, such as sizes, are none."""
    try:
        vectors = [parse_vector(cell) for cell in table.columns[column][:_SAMPLE_ROWS]]
    except ValueError:
        first = table.texts(column, 1)[0]
        return len(re.findall(r"\d\.\d", first)) if is_vector_text(first) else 0
    if _MEASURE.search(heading(table.header[column])):
        return 0
    is_whole = all((vector == vector.round()).all() for vector in vectors)
    return 0 if is_whole and len(set(map(len, vectors))) > 1 else len(vectors[0])


def _counts(table: Table, free: list[int]) -> bool:
    """Whether the one column beside the names holds counts, under a heading that is not known."""
    return (
        len(free) == 1
        and bool(table.header[free[0]])
        and not _MEASURE.search(heading(table.header[free[0]]))
        and all(cell.strip().isdigit() for cell in table.texts(free[0], _SAMPLE_ROWS))
    )

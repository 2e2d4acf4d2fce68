"""Step 2 of a read: which column is which, by the user's flags or else by the headings."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from arborvec.errors import InputError
from arborvec.loader.core.languages import language_tag
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.readers.account import Account, unfit
from arborvec.loader.readers.codes import CODE
from arborvec.loader.readers.headings import ENDING, column_named, columns_of, heading, parsed
from arborvec.loader.readers.table import Table
from arborvec.loader.readers.vector_columns import is_counts, kind_of, vector_columns
from arborvec.output import log, some

Used = Collection[int | None]

KINDS = ("item", "category")
URI = re.compile(r"<?(\w+://|urn:)\S+")
HTML_ESCAPE = re.compile(r"&(amp|quot|apos|lt|gt|nbsp|#\d{1,7});")
# The rank from which a heading, such as `uri`, may be of something other than the key.
_SURE_KEY = 4
_ROLES = (
    *("name", "key", "parent", "parent_key", "path", "code", "levels", "level_keys", "labels"),
    *("definition", "aliases", "count", "kind", "truth", "vector", "others"),
)


@dataclass(frozen=True)
class Layout:
    """The place of each column that is read."""

    name: int | None = None
    key: int | None = None
    parent: int | None = None
    parent_key: int | None = None
    path: int | None = None
    # What stands between a path's names, and whether commas part several paths.
    separator: str | None = None
    has_several_paths: bool = False
    # Codes that imply the tree.
    code: int | None = None
    # From the top down. Levels that hold only codes are their own keys.
    levels: list[int] = field(default_factory=list)
    level_keys: list[int | None] = field(default_factory=list)
    # The name, and the names of the levels, in other languages.
    labels: list[int] = field(default_factory=list)
    definition: int | None = None
    aliases: int | None = None
    count: int | None = None
    kind: int | None = None
    # Marks each pair as true or false.
    truth: int | None = None
    # One column of lists if `listed`, or one column a dimension.
    vector: list[int] = field(default_factory=list)
    listed: bool = False
    # The rest of what is read, such as the columns of arborvec's own exports.
    others: list[int] = field(default_factory=list)
    # The columns that have no role, and are kept as they are.
    own: list[int] = field(default_factory=list)
    # A row is an edge, so a repeated name is one node with several parents.
    is_edge_list: bool = False

    def by_role(self) -> dict[str, list[int]]:
        found = {role: getattr(self, role) for role in _ROLES}
        listed = {role: at if isinstance(at, list) else [at] for role, at in found.items()}
        roles = {role: [at for at in each if at is not None] for role, each in listed.items()}
        return {role: columns for role, columns in roles.items() if columns}

    @property
    def columns(self) -> set[int | None]:
        return {None, *(at for columns in self.by_role().values() for at in columns)}


def flagged(table: Table, choice: ColumnChoice, role: str, name: str | None = None) -> int | None:
    """The column that a flag names, by its heading or by its number from 1."""
    if (name := getattr(choice, role) if name is None else name) is None:
        return None
    name, header = str(name), table.header
    found = header.index(name) if name in header else column_named(header, name)
    # Among several files, a number is meant for the one that has no header.
    is_place = name.isdecimal() and not (choice.shared and any(header))
    if found is None and is_place and 0 < int(name) <= len(table.columns):
        found = int(name) - 1
    if found is None:
        has = f"It has {some(header, 12)}" if any(header) else "Give the column's number"
        if not choice.shared:
            raise InputError(f"{table.source} has no column {name!r} for --{role}-column. {has}.")
        unfit(choice, f"--{role}-column", f"{table.source} has no column {name!r}")
    return found


def flagged_layout(table: Table, choice: ColumnChoice) -> Layout:
    roles = ("name", "key", "count", "definition", "parent")
    found = {role: flagged(table, choice, role) for role in roles}
    parent = found["parent"]
    if parent is not None and parsed(table.header[parent]).role == "parent_key":
        found["parent"], found["parent_key"] = None, parent
    return Layout(**found)  # type: ignore[arg-type]


def first_of(table: Table, used: Used, *roles: str, below: int = ENDING) -> int | None:
    return next(
        (at for at in columns_of(table.header, *roles, below=below) if at not in used), None
    )


def toss_up(table: Table, columns: list[int], role: str) -> InputError:
    listed = some([table.header[at] for at in sorted(columns)])
    return InputError(
        f"{table.source} has several columns that could be the {role}: {listed}. "
        f"Choose one with --{role}-column."
    )


def in_language(table: Table, columns: list[int], lang: str) -> list[int]:
    """Of one heading in several languages, the best. English is also only the default."""
    tags = {at: parsed(table.header[at]).language for at in columns}
    if not any(tags.values()):
        return columns
    tag = language_tag(lang)
    for wanted in ("", "en") if tag == "en" else (tag, tag[:2], "", "en"):
        exact = [at for at in columns if tags[at] == wanted]
        if found := exact or [at for at in columns if wanted and tags[at][:2] == wanted][:1]:
            return found
    return columns[:1]


def with_name(table: Table, layout: Layout, lang: str) -> Layout:
    """With the column that is headed as the name, unless another is as likely."""
    header, name = table.header, layout.name
    named = [at for at in columns_of(header, "name") if at not in layout.columns]
    named = [at for at in named if kind_of(table, at) != "list"]
    # By itself, `pt` or `hr` may head anything.
    named = [
        at for at in named if parsed(header[at]).rank <= ENDING or kind_of(table, at) == "text"
    ]
    if name is None and named:
        found = [at for at in named if parsed(header[at]).rank == parsed(header[named[0]]).rank]
        # Beside words, a column of numbers is a class or an id.
        found = [at for at in found if kind_of(table, at) == "text"] or found
        found = [at for at in found if not header[at].lower().endswith("_label")] or found
        found = in_language(table, found, lang)
        found = [at for at in found if header[at] == "name"][:1] or found
        if len(found) > 1:
            raise toss_up(table, found, "name")
        name = found[0]
        if layout.key is None and (pair := labelled(table, name)):
            name, layout = pair[0], replace(layout, key=pair[1])
    if name is None:
        return layout
    own = parsed(header[name])
    others = [at for at in named if at != name and parsed(header[at])[:3] == own[:3]]
    return replace(layout, name=name, labels=layout.labels + translated(table, name, others))


def translated(table: Table, column: int, others: list[int]) -> list[int]:
    """Those of `others` that are in another language than `column`."""
    language = parsed(table.header[column]).language
    return [at for at in others if parsed(table.header[at]).language != language]


def is_coded(table: Table, column: int) -> bool:
    """Whether a column holds codes or URIs, and no words."""
    cells = [cell for cell in map(str.strip, table.texts(column, 400)) if cell]
    coded = sum(bool(CODE.fullmatch(cell) or URI.fullmatch(cell)) for cell in cells)
    return coded > len(cells) * 0.9


def has_paths(table: Table, column: int) -> bool:
    cells = [cell for cell in table.texts(column, 200) if cell]
    return sum(" > " in cell and "<" not in cell for cell in cells) * 3 > len(cells)


def labelled(table: Table, column: int | None) -> tuple[int, int] | None:
    """A column of labels and that of their codes or URIs, as `itemLabel` and `item`, by either."""
    stem = re.sub(r"_(label|name|title)$", "", heading(table.heading(column)))
    label = column_named(table.header, *(f"{stem}_{word}" for word in ("label", "name", "title")))
    code = column_named(table.header, stem)
    is_pair = stem and label is not None and code is not None and is_coded(table, code)
    return (label, code) if is_pair else None  # type: ignore[return-value]


def distinct_texts(table: Table, used: Used) -> list[int]:
    """The columns of words that tell most rows apart, and that no heading explains."""
    return [
        at
        for at, text in enumerate(table.header)
        if at not in used and parsed(text).role != "type" and kind_of(table, at) == "text"
        if len(set(table.texts(at))) * 2 > len(table)
    ]


def likeliest_key(table: Table, columns: list[int], name: int | None) -> int | None:
    """Of `columns`, one that is headed as the key, or else one that tells all rows apart."""
    header = table.header
    sure = [at for at in columns_of(header, "key", below=_SURE_KEY) if at in columns]
    handles = columns_of(header, "handle") if column_named(header, "title") is not None else []
    named = [row for row, text in enumerate(table.texts(name)) if text or name is None]
    for at in (*sure, *handles):
        if all(map(table.texts(at).__getitem__, named)):
            return at
    distinct = (at for at in columns if len(set(table.texts(at)) - {""}) == len(table))
    return sure[0] if sure else next(distinct, None)


def with_details(table: Table, layout: Layout, lang: str) -> Layout:
    """With the definition, the aliases, the count and the kind."""
    for role in ("definition", "aliases", "count", "kind"):
        below = ENDING + (role == "definition" and layout.code is not None)
        found = [
            at for at in columns_of(table.header, role, below=below) if at not in layout.columns
        ]
        if found and getattr(layout, role) is None:
            layout = replace(layout, **{role: in_language(table, found, lang)[0]})  # type: ignore[arg-type]
    kinds = {cell.strip().lower() for cell in set(table.texts(layout.kind))}
    return layout if kinds <= {"", *KINDS} else replace(layout, kind=None)


def with_vector(table: Table, layout: Layout, choice: ColumnChoice, *, loose: bool) -> Layout:
    """With `loose`, unnumbered columns such as x, y and z may be the vector."""
    free = [at for at in range(len(table.header)) if at not in layout.columns]
    chosen = None if choice.vector is None else str(choice.vector)
    vector, listed = vector_columns(
        table, free, chosen, lambda name: flagged(table, choice, "vector", name), loose=loose
    )
    return replace(layout, vector=vector, listed=listed)


def terms_layout(table: Table, choice: ColumnChoice, lang: str, *, vectors: bool) -> Layout:
    """From a table's first rows. Without `vectors`, any that it has are left alone."""
    header = table.header
    flags = sorted({"--path-column", "--code-column", "--level-column"} & {*choice.column_flags()})
    for flag in flags + ["--path-separator"] * bool(choice.path_separator):
        mend = "It goes with a taxonomy, as for `import tree` or --known."
        unfit(choice, flag, f"{table.source} is read as a list of entities", mend)
    layout = with_details(table, with_name(table, flagged_layout(table, choice), lang), lang)
    if layout.parent is None and layout.parent_key is None:
        parent, key = (first_of(table, layout.columns, role) for role in ("parent", "parent_key"))
        layout = replace(layout, parent=parent, parent_key=key)
    if layout.key is None:
        keys = [at for at in columns_of(header, "key", below=ENDING) if at not in layout.columns]
        layout = replace(layout, key=likeliest_key(table, keys, layout.name))
    if layout.name is None:
        layout = _with_any_name(table, layout)
    if vectors:
        layout = with_vector(table, layout, choice, loose=True)
    if len(header) == 2 and layout.name is not None:
        other = 1 - layout.name
        if other not in layout.columns and is_counts(table, other):
            layout = replace(layout, count=other)
    return layout


def _with_any_name(table: Table, layout: Layout) -> Layout:
    """Whatever tells the rows apart must serve as the name."""
    found = distinct_texts(table, layout.columns)
    if len(found) > 1 and table.header[found[0]]:
        raise toss_up(table, found, "name")
    free = [at for at in range(len(table.header)) if at not in layout.columns]
    found += [at for at in free if kind_of(table, at) == "text"]
    first = [0] if 0 in free and table.header[0] != "0" else []
    for at in (*found, layout.definition, layout.key, *first):
        kind = None if at is None else kind_of(table, at)
        if kind == "text" or (kind == "number" and not re.search(r"[.,]\d", table.texts(at, 1)[0])):
            key, definition = (
                None if each == at else each for each in (layout.key, layout.definition)
            )
            return replace(layout, name=at, key=key, definition=definition)
    raise InputError(f"{table.source} has no column of names. Choose one with --name-column.")


def tell(table: Table, layout: Layout, shape: str, choice: ColumnChoice) -> None:
    """Say how the table is read, and stop or warn where the result looks wrong."""
    used = layout.columns
    for row, column, message in table.faults:
        if column in used and row >= table.numbers[0]:
            raise InputError(message)

    def called(at: int) -> str:
        return table.header[at] or f"column {at + 1}"

    unused = [at for at in range(len(table.columns)) if at not in used]
    unused = [at for at in unused if table.header[at] or any(table.texts(at, 40))]
    roles = {role.replace("_", " "): [*map(called, at)] for role, at in layout.by_role().items()}
    left, kept = [*map(called, unused)], [*map(called, layout.own)]
    Account(table.source, table.format, shape, roles, left, kept).tell()
    for at in unused:
        if layout.parent_key is None and not table.nesting and has_paths(table, at):
            log.warning(
                "%s: the column %r holds paths, and is not used. `import tree` reads it with "
                "--path-column.",
                *(table.source, called(at)),
            )
    for at in [layout.name] if layout.name is not None else layout.levels:
        names = [name for name in table.texts(at, 200) if name]
        where = f"{table.source}: the names in {called(at)!r}"
        mend = "Choose others with --name-column."
        if sum(name.startswith(('{"', '["', "[{")) for name in names) * 2 > len(names) > 1:
            if choice.name is None:
                raise InputError(f"{where} are JSON text. {mend}")
        elif sum(bool(URI.fullmatch(name)) for name in names) * 2 > len(names):
            log.warning("%s are URIs, which say little to people or to an encoder. %s", where, mend)
        elif not escapes_names(table, layout) and (found := [*filter(HTML_ESCAPE.search, names)]):
            log.warning("%s keep HTML's escapes, as in %r.", where, found[0][:60])


def escapes_names(table: Table, layout: Layout) -> bool:
    """Whether this is a taxonomy from WordPress or WooCommerce, which store `&` as `&amp;`."""
    return layout.has_several_paths or heading(table.heading(layout.key)) == "term_id"


def translations(table: Table, layout: Layout, column: int | None) -> dict[str, list[str]]:
    """The cells of a column of names, and then those in other languages, by language tag."""
    own = parsed(table.heading(column))
    found = {own.language: table.texts(column)}
    for at in layout.labels:
        if (other := parsed(table.header[at])).subject == own.subject:
            found.setdefault(other.language, table.texts(at))
    return found


def names_in(table: Table, layout: Layout, column: int | None) -> list[str]:
    """The names in a column. A row that has none in this language takes one in another."""
    names, *others = translations(table, layout, column).values()
    for cells in others:
        names = [name or other for name, other in zip(names, cells, strict=True)]
    return names


def without_variants(table: Table, layout: Layout, seen: set[str]) -> Table:
    """Without the rows by which a shop repeats a product for a variant, an image or a store."""
    handle, view = (first_of(table, (), role) for role in ("handle", "store_view"))
    is_sku = layout.key is not None and parsed(table.header[layout.key]).subject == "sku"
    if layout.name is None or (handle is None and view is None and not is_sku):
        return table
    kept = []
    cells = map(table.texts, (layout.key if handle is None else handle, layout.name, view))
    for row, (product, name, store) in enumerate(zip(*cells, strict=True)):
        kept += [row] * (not product or product not in seen or bool(name and not store))
        seen.add(product)
    if len(kept) == len(table):
        return table
    log.info("%s: %d rows are variants of a product above.", table.source, len(table) - len(kept))
    return table.take(kept)

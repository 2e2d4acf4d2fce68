"""What people call the columns of their tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

# The surest first. Between two of one rank, nothing decides.
NAME_RANKS = (
    ("name", "names", "pref_label", "preferred_label"),
    ("title",),
    ("word", "term", "words", "terms"),
    ("label", "tag", "text", "token", "entity"),
    ("labels", "tags", "keyword", "keywords", "product", "item", "message", "sentence", "query"),
)
NAMES = tuple(name for rank in NAME_RANKS for name in rank)
KEYS = ("key", "id", "sku")
COUNTS = ("power", "count", "counts", "frequency", "freq")
VECTORS = ("vector", "vectors", "embedding", "embeddings", "emb", "vec")
DEFINITIONS = ("definition", "description", "gloss", "scope_note")
ALIASES = ("aliases", "alias", "synonyms", "synonym", "alt_label", "alt_labels")

CHILDREN = ("hyponym", "child", "child_name", "narrower", "subclass")
PARENTS = (
    *("hypernym", "parent", "parents", "parent_name", "parent_label", "parent_title"),
    *("parent_term", "parent_category", "parent_path", "broader", "broader_term", "is_a"),
    *("superclass", "subclass_of", "subtype_of"),
)
KEY_WORDS = ("key", "id", "code", "sku", "uri", "iri", "gid")
PARENT_KEYS = (
    *(f"{side}_{word}" for side in ("parent", "broader", "hypernym") for word in KEY_WORDS),
    *("parent_ids", "parent_category_id", "id_parent"),
)
PATHS = ("path", "full_path", "category_path", "full_name", "breadcrumb", "breadcrumbs")
LEVELS = (
    *("department", "division", "sector", "section", "segment", "group", "subgroup", "aisle"),
    *("main_category", "master_category", "category", "subcategory", "subsubcategory"),
    *("topic", "subtopic", "domain", "kingdom", "phylum", "class", "order", "family", "genus"),
    *("species", "commodity", "product_type", "article_type"),
)
OTHER_ENDS = ("source", "target", "word1", "word2")


def heading(text: str) -> str:
    """A column's name in lower-case words, joined by underscores."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text).lower()).strip("_")


@lru_cache(4096)
def _letters(text: str) -> str:
    return heading(text).replace("_", "")


def columns_named(header: Sequence[str], names: Iterable[str]) -> list[int]:
    """The columns that have one of `names`, in the order of `names`."""
    found = list(map(_letters, header))
    return [at for name in map(_letters, names) for at, each in enumerate(found) if each == name]


def column_named(header: Sequence[str], names: Iterable[str]) -> int | None:
    return next(iter(columns_named(header, names)), None)


def columns_ending(header: Sequence[str], words: Sequence[str]) -> list[int]:
    """The columns whose last word is one of `words`, as in `product_name` or `Unique ID`."""
    return [at for at, cell in enumerate(header) if heading(cell).rpartition("_")[2] in words]


def numbered_families(header: Sequence[str]) -> dict[str, list[int]]:
    """Columns that differ only in a number, in its order. `Level 2 ID` is of `level_#_id`."""
    families = defaultdict(list)
    for at, cell in enumerate(header):
        if found := re.fullmatch(r"(\D*)(\d{1,5})(\D*)", heading(cell)):
            families[f"{found[1]}#{found[3]}"].append((int(found[2]), at))
    return {name: [at for _, at in sorted(found)] for name, found in families.items()}


_KNOWN = frozenset(
    _letters(name)
    for names in (
        *(NAMES, KEYS, COUNTS, VECTORS, DEFINITIONS, ALIASES, CHILDREN, PARENTS, PARENT_KEYS),
        *(PATHS, KEY_WORDS, OTHER_ENDS, ("category", "subcategory", "categories", "kind")),
    )
    for name in names
)
_LEVEL = re.compile(r"(level|lvl|lv|l|tier|cat|category|categorylevel|depth|layer)\d{1,2}\D*")


def header_score(cells: Sequence[str], chosen: Iterable[str] = ()) -> int:
    """How many of a row's cells read as headings. `chosen` are those that the user named."""
    if any(" > " in cell for cell in cells):
        return 0
    short = [cell for cell in cells if 0 < len(cell) <= 60]
    wanted = set(map(_letters, chosen))
    sure = {
        at
        for at, letters in enumerate(map(_letters, short))
        if letters in _KNOWN or letters in wanted or _LEVEL.fullmatch(letters)
    }
    # Each of these alone may as well be a term.
    likely = {
        *columns_named(short, LEVELS),
        *columns_ending(short, (*KEY_WORDS, "name", "title", *DEFINITIONS, *VECTORS)),
    }
    return len(sure | likely) if len(sure | likely) > 1 else len(sure)

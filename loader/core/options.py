"""The settings of a tree. Free of slow imports, so the command line can list the choices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypedDict, get_args

from arborvec.errors import InputError
from arborvec.loader.core.languages import language_code

Metric = Literal["cosine", "l2"]
Order = Literal["descending", "random", "ascending"]
Power = Literal["given", "zipf", "hubness", "wordfreq", "pca", "degree", "in-degree", "pagerank"]
Search = Literal["annoy", "exact", "cells"]

MAX_PARENTS = 20


@dataclass(frozen=True)
class TreeSettings:
    """`power` is None until the input has chosen its default."""

    p: float = 0.6
    metric: Metric = "cosine"
    order: Order = "descending"
    power: Power | None = None
    search: Search = "annoy"
    effort: float = 1.0
    parents: int = 1
    seed: int = 0
    lang: str = "eng"
    device: str = "cpu"

    def __post_init__(self) -> None:
        object.__setattr__(self, "lang", language_code(self.lang))
        choices = {"metric": Metric, "order": Order, "power": Power, "search": Search}
        for name, kind in choices.items():
            value = getattr(self, name)
            if value not in get_args(kind) and (name, value) != ("power", None):
                raise InputError(f"{name} is {value!r}. Choose from: {', '.join(get_args(kind))}.")
        for name, valid, wanted in (
            ("p", 0 <= self.p <= 1, "from 0 to 1"),
            ("effort", 0 < self.effort <= 100, "above 0 and at most 100"),
            ("parents", 1 <= self.parents <= MAX_PARENTS, f"from 1 to {MAX_PARENTS}"),
            ("seed", 0 <= self.seed < 2**32, "from 0 to 2^32 - 1"),
        ):
            if not valid:
                raise InputError(f"{name} is {getattr(self, name)}, and must be {wanted}.")


INPUT_FORMATS = (
    *("csv", "tsv", "xlsx", "parquet", "json", "jsonl", "yaml", "markdown", "opml", "obo", "rdf"),
    *("wordpress", "text", "terms", "paths", "indented", "word2vec", "word2vec-binary", "npy"),
    "npz",
)
_ROLES = ("name", "key", "vector", "count", "definition", "parent", "path", "code", "level")


@dataclass(frozen=True)
class ColumnChoice:
    """What the user said of a file: its columns and its format. The reader works out the rest."""

    name: str | None = None
    key: str | None = None
    vector: str | None = None
    count: str | None = None
    definition: str | None = None
    parent: str | None = None
    path: str | None = None
    code: str | None = None
    level: tuple[str, ...] = ()
    path_separator: str | None = None
    input_format: str | None = None
    encoding: str | None = None
    sheet: tuple[str, ...] = ()
    # The command reads several files, so a flag that does not fit one is left to the others.
    shared: bool = False

    def __post_init__(self) -> None:
        for name in ("level", "sheet"):
            given = getattr(self, name) or ()
            several = given if isinstance(given, list | tuple) else [given]
            object.__setattr__(self, name, tuple(map(str, several)))
        if self.input_format not in (None, *INPUT_FORMATS):
            raise InputError(
                f"input_format is {self.input_format!r}. Choose from: {', '.join(INPUT_FORMATS)}."
            )
        if self.path_separator is not None and not self.path_separator.strip():
            raise InputError("path_separator is blank. Give the mark that stands between names.")
        try:
            b"a".decode(self.encoding or "utf-8", "replace")
        except (LookupError, UnicodeError):
            raise InputError(
                f"encoding is {self.encoding!r}. Use one such as utf-8, cp1252 or shift_jis."
            ) from None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ColumnChoice":
        """From keyword arguments such as `name_column`."""
        given: dict[str, Any] = {
            name.removesuffix("_column"): options.get(name)
            for name in ColumnOptions.__optional_keys__
        }
        return cls(**given)

    @classmethod
    def checked(cls, options: Mapping[str, Any]) -> "ColumnChoice":
        """From keyword arguments that must all be such."""
        if unknown := options.keys() - ColumnOptions.__optional_keys__:
            raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}.")
        return cls.of(options)

    def among_files(self) -> "ColumnChoice":
        """The same, for a command that reads several files."""
        return self if self == ANY_COLUMNS else replace(self, shared=True)

    def without_columns(self) -> "ColumnChoice":
        """Only what says how the file is opened."""
        return ColumnChoice(
            input_format=self.input_format,
            encoding=self.encoding,
            sheet=self.sheet,
            shared=self.shared,
        )

    def column_flags(self) -> list[str]:
        """The flags that were given to choose columns."""
        return [f"--{role}-column" for role in _ROLES if getattr(self, role) not in (None, ())]

    def headings(self) -> list[str]:
        """The headings that the user named, by which a header is found. A number is a place."""
        named = [*self.level, *(getattr(self, role) for role in _ROLES[:-1])]
        texts = [str(name) for name in named if name is not None]
        parts = [*texts, *(part for text in texts for part in text.split(","))]
        return [part for part in parts if not part.isdecimal()]


ANY_COLUMNS = ColumnChoice()


class ColumnOptions(TypedDict, total=False):
    """`ColumnChoice` as keyword arguments."""

    name_column: str | None
    key_column: str | None
    vector_column: str | None
    count_column: str | None
    definition_column: str | None
    parent_column: str | None
    path_column: str | None
    code_column: str | None
    level_column: Sequence[str] | None
    path_separator: str | None
    input_format: str | None
    encoding: str | None
    sheet: str | Sequence[str] | None


class TreeOptions(TypedDict, total=False):
    """`TreeSettings` as keyword arguments."""

    p: float
    metric: Metric
    order: Order
    power: Power | None
    search: Search
    effort: float
    parents: int
    seed: int
    lang: str
    device: str | None


MAX_DEPTH = 6


@dataclass(frozen=True)
class CategoryOptions:
    # The most levels of categories above an item.
    depth: int = 3
    # Scales the number of categories: 0.5 is broader, and 2 is finer.
    detail: float = 1.0
    # Whether case, plurals and plain typos become one item with aliases.
    fold: bool = True
    # The model that names the categories, on the server that OPENAI_BASE_URL names.
    llm: str | None = None

    def __post_init__(self) -> None:
        whole = isinstance(self.depth, int)
        for name, valid, wanted in (
            ("depth", whole and 1 <= self.depth <= MAX_DEPTH, f"from 1 to {MAX_DEPTH}"),
            ("detail", 0.1 <= self.detail <= 10, "from 0.1 to 10"),
            ("llm", self.llm is None or self.llm.strip(), "the name of a model"),
        ):
            if not valid:
                raise InputError(f"{name} is {getattr(self, name)!r}, and must be {wanted}.")

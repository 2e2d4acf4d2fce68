"""The settings of a tree. Free of slow imports, so the command line can list the choices."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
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


@dataclass(frozen=True)
class ColumnChoice:
    """The columns of a table that the user named. The reader works out the others."""

    name: str | None = None
    key: str | None = None
    vector: str | None = None
    count: str | None = None
    definition: str | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ColumnChoice":
        """From keyword arguments such as `name_column`."""
        return cls(*(options.get(f"{field.name}_column") for field in fields(cls)))

    @classmethod
    def checked(cls, options: Mapping[str, Any]) -> "ColumnChoice":
        """From keyword arguments that must all be such."""
        if unknown := options.keys() - ColumnOptions.__optional_keys__:
            raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}.")
        return cls.of(options)


ANY_COLUMNS = ColumnChoice()


class ColumnOptions(TypedDict, total=False):
    """`ColumnChoice` as keyword arguments."""

    name_column: str | None
    key_column: str | None
    vector_column: str | None
    count_column: str | None
    definition_column: str | None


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

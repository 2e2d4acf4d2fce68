"""The settings of a tree of categories. Free of slow imports."""

from dataclasses import dataclass

from arborvec.errors import InputError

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

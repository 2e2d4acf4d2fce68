"""Where a tree's entities come from and how they are read, which `update` follows again."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from arborvec.loader.core.options import ANY_COLUMNS, CategoryOptions, ColumnChoice

# The fields of `ColumnChoice` that every saved recipe has.
_FIRST_COLUMNS = 5


@dataclass(frozen=True)
class Nodes:
    """The nodes that have `label`, and which of their properties to read.

    They hold the vector, the name, and if given a unique id, a count and a definition.

        arborvec.load(arborvec.Nodes("Product", name_property="title", key_property="sku"), "shop")
    """

    label: str
    vector_property: str = "embedding"
    name_property: str = "name"
    key_property: str | None = None
    count_property: str | None = None
    definition_property: str | None = None

    @property
    def identifier(self) -> str:
        return self.key_property or self.name_property


@dataclass(frozen=True)
class Reading:
    """How a source is read. `names` and `counts` are paths, or values in memory."""

    names: Any = None
    counts: Any = None
    limit: int | None = None
    within: str | None = None
    columns: ColumnChoice = ANY_COLUMNS

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Reading":
        names, counts, limit, within = map(options.get, ("names", "counts", "limit", "within"))
        columns = ColumnChoice.of(options)
        if options.get("known") is not None or _path(options.get("exclude")):
            columns = columns.among_files()
        return cls(names, counts, limit, within, columns)


@dataclass(frozen=True)
class Recipe:
    """A source and how it is read. A tree's record has its settings, encoder and guide."""

    # A path, `Nodes`, or data in memory, which cannot be remembered.
    source: Any = None
    reading: Reading = Reading()
    known: Any = None
    categories: CategoryOptions | None = None
    # The source has the edges too, and is not a list of entities.
    is_taxonomy: bool = False

    def saved(self) -> str:
        reading = replace(
            self.reading, names=_path(self.reading.names), counts=_path(self.reading.counts)
        )
        source = self.source if isinstance(self.source, Nodes) else _path(self.source)
        saved = asdict(replace(self, source=source, reading=reading, known=_path(self.known)))
        # A recipe that uses no later field stays the text that it was, and so is no change.
        columns = saved["reading"]["columns"]
        for name in list(columns)[_FIRST_COLUMNS:]:
            if not columns[name]:
                del columns[name]
        if self.nodes and not self.nodes.definition_property:
            del saved["source"]["definition_property"]
        return json.dumps(saved)

    @classmethod
    def restore(cls, saved: str | None) -> "Recipe":
        """The recipe that `saved` wrote."""
        if saved is None:
            return cls()
        found = json.loads(saved)
        source, reading, categories = found["source"], found["reading"], found["categories"]
        return cls(
            Nodes(**source) if isinstance(source, dict) else source,
            Reading(**reading | {"columns": ColumnChoice(**reading["columns"])}),
            found["known"],
            categories and CategoryOptions(**categories),
            found["is_taxonomy"],
        )

    @property
    def nodes(self) -> Nodes | None:
        return self.source if isinstance(self.source, Nodes) else None

    @property
    def known_columns(self) -> ColumnChoice:
        """The flags for the file of known edges, which shares them with the source."""
        return self.reading.columns if self.reading.columns.shared else ANY_COLUMNS

    def describe(self) -> str | None:
        """The source, for a person."""
        return f"(:{self.source.label})" if isinstance(self.source, Nodes) else _path(self.source)


def _path(value: Any) -> str | None:
    return str(Path(value).absolute()) if isinstance(value, str | os.PathLike) else None

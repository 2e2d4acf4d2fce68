"""The nodes that say what is stored: one for each tree, prediction, wordnet and link graph."""

import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any, ClassVar, Self, TypeVar

from arborvec import settings
from arborvec.cypher.database import Runner
from arborvec.errors import InputError, StateError
from arborvec.loader.core.options import Metric, Order, Power, Search, TreeSettings
from arborvec.loader.core.recipe import Recipe
from arborvec.loader.store import older_formats

# The ending of the name under which a replacement is written aside.
STAGED = "#staged"


class State(StrEnum):
    UNFINISHED = "unfinished"
    READY = "ready"
    # A staged record that is whole: first the old content goes, then the new takes its name.
    CLEARING = "clearing"
    PROMOTING = "promoting"
    DROPPING = "dropping"
    # A tree to which a change too large for one transaction is being applied, or taken back.
    CHANGING = "changing"
    UNDOING = "undoing"


@dataclass(frozen=True, kw_only=True)
class Record:
    """Each field but `id` is a property of the node. Neo4j stores no None."""

    LABEL: ClassVar[str]
    NOUN: ClassVar[str]
    # The command that writes one, with a place for its name.
    COMMAND: ClassVar[str]
    FORMAT: ClassVar[int] = 1

    name: str
    # The node's element id.
    id: str = ""
    state: str = State.UNFINISHED.value
    format: int = 0
    revision: str | None = None

    @classmethod
    def of(cls, properties: Mapping[str, Any], id: str = "") -> Self:
        """From a node's properties, less those that this release does not know."""
        known = {each.name for each in fields(cls)}
        return cls(**{k: v for k, v in properties.items() if k in known and v is not None}, id=id)

    @property
    def properties(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name != "id"}

    @property
    def ready(self) -> bool:
        return self.state == State.READY

    @property
    def owner(self) -> str | None:
        """The tree that it belongs to. With its name, that tells it from others of its kind."""
        return None

    def check_format(self) -> None:
        settings.check_format(f"The {self.NOUN} {self.name!r}", self.format, self.FORMAT)

    def create(self, db: Runner) -> Self:
        """Store it as a new, unfinished record."""
        new = replace(
            self, state=State.UNFINISHED.value, format=self.FORMAT, revision=uuid.uuid4().hex
        )
        (row,) = db.write("admin/create_record", kind=self.LABEL, properties=new.properties)
        return replace(new, id=row["id"])

    def save(self, db: Runner, state: State | None = None) -> Self:
        """Write its fields under a new revision, which tells a reader that it was overtaken."""
        new = replace(self, state=state.value if state else self.state, revision=uuid.uuid4().hex)
        if not db.write(
            "admin/update_record", id=self.id, revision=self.revision, properties=new.properties
        ):
            raise StateError(
                f"The {self.NOUN} {self.name!r} was changed or removed by another "
                "command meanwhile. Run this one again."
            )
        return new


@dataclass(frozen=True, kw_only=True)
class TreeRecord(Record):
    LABEL, NOUN, COMMAND, FORMAT = "Tree", "tree", "arborvec load VECTORS --tree {}", 3

    # How it was built.
    p: float = TreeSettings.p
    metric: Metric = TreeSettings.metric
    order: Order = TreeSettings.order
    power: Power | None = None
    search: Search = TreeSettings.search
    effort: float = TreeSettings.effort
    parents: int = TreeSettings.parents
    seed: int = TreeSettings.seed
    lang: str = TreeSettings.lang
    agreement: float | None = None
    guide: str | None = None
    guide_identity: str | None = None

    # Where it came from.
    recipe: str | None = None
    graph: str | None = None
    source_label: str | None = None
    source_identifier: str | None = None
    source_state: str | None = None
    # Changes with each load.
    write_id: str | None = None
    # It began in format 1, which did not mark the edges of --known.
    known_unmarked: bool | None = None

    # Its vectors. The arrays are little-endian float64.
    width: int = 0
    encoder: str | None = None
    encoder_saved: str | None = None
    root: bytes | None = None
    power_scale: float | None = None
    pca: bytes | None = None
    # The name of its vector index, and whether that has to catch up. The history notes neither.
    index: str | None = None
    index_stale: bool | None = None

    # What it counts of its own nodes, so that no command has to go through them all.
    entities: int = 0
    added: int = 0
    decided: int = 0
    categories: int = 0
    unembedded: int = 0
    aliased: int = 0
    waiting: int = 0
    with_decision: int = 0
    height: int = 0
    # None while it has to be looked up.
    lowest_power: float | None = None
    caseless: bool | None = None
    last_change: int = 0
    last_rank: int = 0
    last_slot: int = 0

    # Pairs of keys, as JSON.
    kept_apart: str | None = None

    @property
    def settings(self) -> TreeSettings:
        return TreeSettings(**{name: getattr(self, name) for name in _SETTINGS})

    def with_settings(self, chosen: TreeSettings) -> "TreeRecord":
        return replace(self, **{name: getattr(chosen, name) for name in _SETTINGS})

    def with_recipe(self, recipe: Recipe) -> "TreeRecord":
        record = replace(self, recipe=recipe.saved())
        if nodes := recipe.nodes:
            return replace(record, source_label=nodes.label, source_identifier=nodes.identifier)
        return record

    @property
    def apart(self) -> frozenset[frozenset[str]]:
        return frozenset(map(frozenset, json.loads(self.kept_apart or "[]")))


# A device is the machine's, and not the tree's.
_SETTINGS = [each.name for each in fields(TreeSettings) if each.name != "device"]


@dataclass(frozen=True, kw_only=True)
class PredictionRecord(Record):
    LABEL, NOUN, COMMAND = "Prediction", "prediction", "arborvec predict --model {}"

    tree: str
    edges: int = 0
    # The model's file, and what tells it from a later one of that name.
    file: str = ""
    identity: str | None = None
    # Changes with each `predict`.
    run: str | None = None

    @property
    def owner(self) -> str:
        return self.tree


@dataclass(frozen=True, kw_only=True)
class WordNetRecord(Record):
    LABEL, NOUN, COMMAND = "WordNet", "WordNet", "arborvec import wordnet --lang {}"

    partial: bool | None = None
    synsets: int = 0
    words: int = 0


@dataclass(frozen=True, kw_only=True)
class LinkGraphRecord(Record):
    LABEL, NOUN, COMMAND = "LinkGraph", "link graph", "arborvec import links FILE --graph {}"

    digest: str | None = None
    pages: int = 0
    links: int = 0


Kind = TypeVar("Kind", bound=Record)
_KINDS: dict[str, type[Record]] = {
    kind.LABEL: kind for kind in (TreeRecord, PredictionRecord, WordNetRecord, LinkGraphRecord)
}


def check_name(what: str, name: str) -> None:
    if not 0 < len(name) <= settings.MAX_TITLE_LENGTH or not name.isprintable() or STAGED in name:
        raise InputError(
            f"{name[:40]!r} cannot name a {what}. Use 1 to {settings.MAX_TITLE_LENGTH} printable "
            f"characters, without {STAGED!r}."
        )


def every(db: Runner, kind: type[Kind]) -> list[Kind]:
    """The records of one kind, or with `Record` of all kinds."""
    found = (
        _KINDS[row["kind"]].of(older_formats.record(row["kind"], row["properties"]), row["id"])
        for row in db.read("admin/records")
    )
    return [record for record in found if isinstance(record, kind)]


def predictions_of(db: Runner, tree: str) -> list[PredictionRecord]:
    return [record for record in every(db, PredictionRecord) if record.tree == tree]


def find(db: Runner, kind: type[Kind], name: str, owner: str | None = None) -> Kind | None:
    """A record in any state. One of a newer format is refused."""
    for record in every(db, kind):
        if (record.name, record.owner) == (name, owner):
            record.check_format()
            return record
    return None


def require(db: Runner, kind: type[Kind], name: str, owner: str | None = None) -> Kind:
    """A record whose write is complete."""
    record = find(db, kind, name, owner)
    if record and record.ready:
        return record
    mend = kind.COMMAND.format(name).removesuffix(" --lang eng")
    if record:
        raise StateError(
            f"The {kind.NOUN} {name!r} is unfinished: it is being written, or its write was cut "
            f"off. Wait, or run `{mend}` again."
        )
    others = [each.name for each in every(db, kind) if each.ready and each.owner == owner]
    hint = f" (it has: {', '.join(others)})" if others else ""
    raise StateError(f"The database has no {kind.NOUN} {name!r}{hint}. Run `{mend}`.")

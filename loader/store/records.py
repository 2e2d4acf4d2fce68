"""The nodes that say what is stored: one for each tree, prediction, wordnet and link graph."""

import uuid
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, Literal

from arborvec import settings
from arborvec.cypher.database import Database, Runner
from arborvec.errors import InputError, StateError
from arborvec.loader.core.options import TreeSettings

Kind = Literal["Tree", "Prediction", "WordNet", "LinkGraph"]

# The ending of the name under which a replacement is written aside.
STAGED = "#staged"

FORMATS = {"Tree": 2, "Prediction": 1, "WordNet": 1, "LinkGraph": 1}

# What a tree counts of its own nodes, so that no command has to go through them all.
COUNTS = ("entities", "added", "decided", "categories", "unembedded", "aliased", "waiting")
# Neo4j stores no null, so only this list tells a field that is unset from one that is mistyped.
_FIELDS = {
    *("arborvec", "name", "state", "format", "revision"),
    "kept_apart",
    *(field.name for field in fields(TreeSettings)),
    *COUNTS,
    *("height", "agreement", "caseless", "graph", "guide", "guide_identity", "moved"),
    *("recipe", "source_label", "source_identifier"),
    *("width", "encoder", "encoder_saved", "root", "power_scale", "lowest_power", "pca"),
    *("last_change", "last_rank", "last_slot", "known_unmarked", "source_state", "write_id"),
    *(
        "tree",
        "edges",
        "file",
        "identity",
        "partial",
        "synsets",
        "words",
        "digest",
        "pages",
        "links",
    ),
}

_NOUNS = {
    "Tree": "tree",
    "Prediction": "prediction",
    "WordNet": "WordNet",
    "LinkGraph": "link graph",
}
_MENDS = {
    "Tree": "arborvec load VECTORS --tree {}",
    "Prediction": "arborvec predict --model {}",
    "WordNet": "arborvec import wordnet --lang {}",
    "LinkGraph": "arborvec import links FILE --graph {}",
}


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


@dataclass(frozen=True)
class Record:
    id: str
    kind: Kind
    properties: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        if name not in _FIELDS:
            raise KeyError(f"A record has no field {name!r}.")
        return self.properties.get(name)

    @property
    def name(self) -> str:
        return str(self["name"])

    @property
    def ready(self) -> bool:
        return bool(self["state"] == State.READY)

    def check_format(self) -> None:
        settings.check_format(
            f"The {_NOUNS[self.kind]} {self.name!r}", self["format"], FORMATS[self.kind]
        )

    def update(self, db: Runner, **properties: Any) -> "Record":
        """Every change gives a new revision, which tells a reader that it was overtaken."""
        properties["revision"] = uuid.uuid4().hex
        if not db.write(
            "admin/update_record", id=self.id, revision=self["revision"], properties=properties
        ):
            raise StateError(
                f"The {_NOUNS[self.kind]} {self.name!r} was changed or removed by another "
                "command meanwhile. Run this one again."
            )
        return Record(self.id, self.kind, self.properties | properties)


def check_name(what: str, name: str) -> None:
    if not 0 < len(name) <= settings.MAX_TITLE_LENGTH or not name.isprintable() or STAGED in name:
        raise InputError(
            f"{name[:40]!r} cannot name a {what}. Use 1 to {settings.MAX_TITLE_LENGTH} printable "
            f"characters, without {STAGED!r}."
        )


def create(db: Database, kind: Kind, **properties: Any) -> Record:
    properties |= {
        "state": State.UNFINISHED.value,
        "format": FORMATS[kind],
        "revision": uuid.uuid4().hex,
    }
    (row,) = db.write("admin/create_record", kind=kind, properties=properties)
    return Record(row["id"], kind, properties)


def every(db: Runner, kind: Kind | None = None) -> list[Record]:
    found = [Record(**row) for row in db.read("admin/records")]
    return [record for record in found if kind in (None, record.kind)]


def find(db: Database, kind: Kind, name: str, tree: str | None = None) -> Record | None:
    """A record in any state. One of a newer format is refused."""
    for record in every(db, kind):
        if (record.name, record["tree"]) == (name, tree):
            record.check_format()
            return record
    return None


def require(db: Database, kind: Kind, name: str, tree: str | None = None) -> Record:
    """A record whose write is complete."""
    record = find(db, kind, name, tree)
    if record and record.ready:
        return record
    noun, mend = _NOUNS[kind], _MENDS[kind].format(name).removesuffix(" --lang eng")
    if record:
        raise StateError(
            f"The {noun} {name!r} is unfinished: it is being written, or its write was cut off. "
            f"Wait, or run `{mend}` again."
        )
    others = [r.name for r in every(db, kind) if r.ready and r["tree"] == tree]
    hint = f" (it has: {', '.join(others)})" if others else ""
    raise StateError(f"The database has no {noun} {name!r}{hint}. Run `{mend}`.")

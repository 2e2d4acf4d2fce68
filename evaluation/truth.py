"""The ground truth that a tree is held against, and the Cypher that compares with it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Protocol

from arborvec.cypher.database import Database, Row
from arborvec.errors import StateError
from arborvec.loader.store import records
from arborvec.loader.store.records import LinkGraphRecord, TreeRecord, WordNetRecord

WORDNET = "wordnet"
OTHER_TRUTHS = (
    "Score it against your own taxonomy with --gold FILE or a link graph with --against NAME, or "
    "load it with the right --lang."
)
# (child, parent) as keys.
Edges = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Shares:
    """Shares of `edges`, from 0 to 1. None where a measure does not apply."""

    edges: int
    directed: float | None
    reversed: float | None
    undirected: float | None
    one_hop: float | None
    synonym: float | None

    @classmethod
    def of(cls, row: Row) -> "Shares":
        return cls(**{field.name: row[field.name] for field in fields(Shares)})


class Verdict(NamedTuple):
    child: str
    parent: str
    directed: bool
    reversed: bool
    one_hop: bool | None
    synonym: bool | None

    @property
    def undirected(self) -> bool:
        return self.directed or self.reversed


def shares_of(verdicts: Sequence[Verdict]) -> Shares:
    def share(measure: str) -> float | None:
        flags = [getattr(verdict, measure) for verdict in verdicts]
        return None if not flags or None in flags else sum(flags) / len(flags)

    return Shares(len(verdicts), *(share(field.name) for field in fields(Shares)[1:]))


class GroundTruth(Protocol):
    """What a report asks of WordNet, of a link graph or of a user's own taxonomy."""

    @property
    def known(self) -> list[str]:
        """The keys of the entities that it knows, in insertion order."""

    def shares_of_each(self, lists: Sequence[Edges]) -> list[Shares]:
        """How right each list of edges is."""

    def verdicts(self) -> list[Verdict]:
        """One for each edge of the tree whose ends it knows."""

    def strongest_parents(self, keys: Sequence[str]) -> list[tuple[str, str]]:
        """Each entity that has a true parent in the tree, beside the most powerful of those."""


@dataclass(frozen=True)
class Truth:
    """A `GroundTruth` in the database."""

    db: Database
    tree: TreeRecord
    # None for WordNet.
    graph: str | None
    known: list[str]

    @property
    def name(self) -> str:
        return self.graph or WORDNET

    def ask(self, question: str, **parameters: Any) -> list[Row]:
        """Run this kind of truth's version of a statement."""
        if self.graph is None:
            return self.db.read(f"evaluate/wordnet_{question}", tree=self.tree.name, **parameters)
        parameters["graph"] = self.graph
        return self.db.read(f"evaluate/link_{question}", tree=self.tree.name, **parameters)

    def stored_edges(self, relationship: str = "PARENT") -> Edges:
        (row,) = self.db.read("evaluate/edges", tree=self.tree.name, relationship=relationship)
        return [(child, parent) for child, parent in row["edges"]]

    def shares(self, pairs: Edges | None = None) -> Shares:
        """How right some edges are; by default, the stored ones."""
        return self.shares_of_each([self.stored_edges() if pairs is None else pairs])[0]

    def shares_of_each(self, lists: Sequence[Edges]) -> list[Shares]:
        return [Shares.of(row) for row in self._judge(lists)]

    def shares_and_constant(self, lists: Sequence[Edges]) -> tuple[list[Shares], str]:
        """The shares end in those of the best constant parent, whose key comes with them."""
        rows = self._judge(lists, constant=True)
        return [Shares.of(row) for row in rows], rows[-1].get("constant", self.known[0])

    def verdicts(self, relationship: str = "PARENT") -> list[Verdict]:
        (row,) = self._judge([self.stored_edges(relationship)], each=True)
        return [Verdict(self.known[a], self.known[b], *flags) for a, b, *flags in row["verdicts"]]

    def _judge(
        self, lists: Sequence[Edges], constant: bool = False, each: bool = False
    ) -> list[Row]:
        """One row a list, from one statement: most of its time goes into the entities' senses."""
        places = {key: place for place, key in enumerate(self.known)}
        placed = [
            [[places[low], places[high]] for low, high in edges if low in places and high in places]
            for edges in lists
        ]
        rows = self.ask("edges", keys=self.known, lists=placed, constant=constant, each=each)
        found = {row["list"]: row for row in rows}
        empty = {**vars(shares_of([])), "verdicts": []}
        return [found.get(number, empty) for number in range(len(lists) + constant)]

    def strongest_parents(self, keys: Sequence[str]) -> list[tuple[str, str]]:
        return [(row["low"], row["high"]) for row in self.ask("ranks", keys=keys)]


def title_of(against: str) -> str:
    return {WORDNET: "WordNet", "gold": "the gold list"}.get(against, against)


def choose_truth(db: Database, tree: TreeRecord, against: str | None = None) -> Truth:
    """The named truth, or else the one that knows most of the tree."""
    if against is None:
        counts = {
            r["graph"] or WORDNET: r["entities"] for r in db.read("match/counts", tree=tree.name)
        }
        against = tree.graph or max(counts, key=counts.__getitem__, default=WORDNET)
    graph = None if against == WORDNET else against
    record = (
        _wordnet(db, tree.lang) if graph is None else records.require(db, LinkGraphRecord, graph)
    )
    known = db.read("evaluate/known", tree=tree.name, graph=graph)[0]["keys"]
    if isinstance(record, WordNetRecord) and record.partial and len(known) < tree.entities:
        raise StateError(
            "The database holds only the demo's part of WordNet, which lacks "
            f"{tree.entities - len(known):,} entities of {tree.name!r}. "
            "Run `arborvec import wordnet`."
        )
    if not known:
        raise StateError(f"No entity of {tree.name!r} is in {title_of(against)}. {OTHER_TRUTHS}")
    return Truth(db, tree, graph, known)


def _wordnet(db: Database, lang: str) -> WordNetRecord:
    if records.find(db, WordNetRecord, lang) is None:
        option = "" if lang == "eng" else f" --lang {lang}"
        raise StateError(
            f"WordNet is missing from the database. Run `arborvec import wordnet{option}`, or "
            "score edges against your own taxonomy with --gold FILE."
        )
    return records.require(db, WordNetRecord, lang)

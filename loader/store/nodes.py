"""All that arborvec keeps on one node of a tree, as a value that can be compared and journalled."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from arborvec.cypher.database import Runner
from arborvec.loader.core.arrays import spans
from arborvec.loader.store.batches import BATCH
from arborvec.loader.store.records import Record

Label = Literal["Entity", "Category", "Newcomer", "Removed"]
LinkType = Literal["RUNNER_UP", "ALSO_UNDER", "REJECTED_PARENT", "SUGGESTED_PARENT"]
# An entity that its source has was made by neither.
Maker = Literal["hand", "arborvec"]

IN_TREE = ("Entity", "Category")


class Edge(NamedTuple):
    parent: str
    distance: float | None = None
    score: float | None = None
    pinned: bool = False
    known: bool = False

    @property
    def decided(self) -> bool:
        return self.pinned or self.known


class Link(NamedTuple):
    type: LinkType
    target: str
    rank: int | None = None
    distance: float | None = None
    score: float | None = None


class SourceNode(NamedTuple):
    """A node of the user's. Its element id counts only while it still has `value`."""

    id: str
    key: str
    value: str | None


class Node(NamedTuple):
    """With no label, there is no such node."""

    label: Label | None = None
    edge: Edge | None = None
    links: tuple[Link, ...] = ()
    sources: tuple[SourceNode, ...] = ()
    name: str | None = None
    power: float | None = None
    rank: int | None = None
    depth: int | None = None
    # Where its vector lies among the tree's blocks; 0 while it has none.
    slot: int = 0
    definition: str | None = None
    aliases: tuple[str, ...] = ()
    merged_keys: tuple[str, ...] = ()
    details: str | None = None
    made_by: Maker | None = None
    # A person chose its name, or merged another into it.
    named: bool = False
    merged: bool = False
    cluster: str | None = None
    cluster_key: str | None = None
    # A waiting newcomer's own.
    vector: bytes | None = None
    reason: str | None = None
    duplicate_of: str | None = None

    @property
    def in_tree(self) -> bool:
        return self.label in IN_TREE

    @property
    def parent(self) -> str | None:
        return self.edge.parent if self.edge else None

    def targets(self, kind: LinkType) -> list[str]:
        return [link.target for link in self.links if link.type == kind]

    def relinked(self, kind: LinkType, links: Iterable[Link]) -> tuple[Link, ...]:
        """Its links, with those of one type replaced."""
        return in_order([*(link for link in self.links if link.type != kind), *links])

    def counts(self) -> dict[str, int]:
        """What it adds to each of its record's counts."""
        if not self.in_tree:
            return {"waiting": self.label == "Newcomer"}
        return {
            "entities": 1,
            "added": self.made_by == "hand",
            "decided": bool(self.edge and self.edge.decided),
            "categories": self.label == "Category",
            "unembedded": not self.slot,
            "aliased": bool(self.aliases or self.merged_keys),
        }


ABSENT = Node()
PROPERTIES = Node._fields[4:]


def in_order(links: Iterable[Link]) -> tuple[Link, ...]:
    """One link for each type and target, the first, in an order that makes equal sets equal."""
    distinct = {link[:2]: link for link in reversed(list(links))}
    return tuple(sorted(distinct.values(), key=lambda x: (x.type, x.rank or 0, x.target)))


def read_nodes(db: Runner, tree: Record, keys: Sequence[str]) -> dict[str, Node]:
    found = dict.fromkeys(keys, ABSENT)
    asked = {"tree": tree.name, "properties": PROPERTIES, "identifier": tree["source_identifier"]}
    for span in spans(len(keys), BATCH):
        for key, *row in db.read("nodes/read", keys=keys[span], **asked)[0]["nodes"]:
            found[key] = _node(bool(tree["width"]), *row)
    return found


def _node(
    has_vectors: bool, label: Label, stored: list[Any], edges: list[Any], sources: list[Any]
) -> Node:
    values: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in stored
    }
    # Such a node only holds on to what the user had attached to it.
    if label == "Removed" and "made_by" not in values:
        return ABSENT
    # A slot is stored only where it is not the rank.
    values.setdefault("slot", values.get("rank", 0) if has_vectors else 0)
    up = [Edge(e[1], e[3], e[4], bool(e[5]), bool(e[6])) for e in edges if e[0] == "PARENT"]
    links = (
        in_order(Link(*e[:5]) for e in edges if e[0] != "PARENT") if len(edges) > len(up) else ()
    )
    return Node(
        label,
        up[0] if up else None,
        links,
        tuple(sorted(SourceNode(*s) for s in sources)),
        **values,
    )


def labels_of(label: Label) -> list[str]:
    return ["Entity", "Category"] if label == "Category" else [label]

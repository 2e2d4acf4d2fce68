"""All that arborvec keeps on one node of a tree, as a value that can be compared and journalled.

The history stores a `Node` by its fields' names, and the others by position. So no field may be
renamed, and a new one goes at the end, with a default.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Literal, NamedTuple

from arborvec.loader.core.decisions import UNDECIDED, Decision
from arborvec.loader.core.hierarchy import Maker, Place
from arborvec.loader.core.terms import SourceNode

Label = Literal["Entity", "Category", "Newcomer", "Removed"]
LinkType = Literal["RUNNER_UP", "ALSO_UNDER", "REJECTED_PARENT", "SUGGESTED_PARENT"]

IN_TREE = ("Entity", "Category")


class Edge(NamedTuple):
    parent: str
    distance: float | None = None
    score: float | None = None
    pinned: bool = False
    known: bool = False
    # The user's own properties, packed.
    own: bytes | None = None

    @property
    def decided(self) -> bool:
        return self.pinned or self.known


class Link(NamedTuple):
    type: LinkType
    target: str
    rank: int | None = None
    distance: float | None = None
    score: float | None = None
    own: bytes | None = None


class Node(NamedTuple):
    """One entity, waiting newcomer or removed entity. With no label, there is no such node."""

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
    # Its `Decision` as JSON, unless the fields above show all of that.
    decision: str | None = None
    # Where its source lists it, and those merged into it, if the tree shows otherwise. JSON.
    listed_as: str | None = None

    @property
    def in_tree(self) -> bool:
        return self.label in IN_TREE

    @property
    def exists(self) -> bool:
        """Whether it is in the tree, or waits to be."""
        return self.label is not None and self.label != "Removed"

    @property
    def parent(self) -> str | None:
        return self.edge.parent if self.edge else None

    @property
    def above(self) -> tuple[str, ...]:
        """Its parent, and then its further parents."""
        if not self.edge:
            return ()
        return (
            (self.edge.parent, *self.targets("ALSO_UNDER")) if self.links else (self.edge.parent,)
        )

    @property
    def listed(self) -> dict[str, Place]:
        return {key: (p, name) for key, (p, name) in json.loads(self.listed_as or "{}").items()}

    def targets(self, kind: LinkType) -> list[str]:
        return [link.target for link in self.links if link.type == kind]

    def relinked(self, kind: LinkType, links: Iterable[Link]) -> tuple[Link, ...]:
        """Its links, with those of one type replaced."""
        return in_order([*(link for link in self.links if link.type != kind), *links])

    def counts(self) -> tuple[bool, ...]:
        """What it adds to each of its record's `COUNTS`."""
        outside = self.label == "Newcomer", self.decision is not None
        if self.label not in IN_TREE:
            return False, False, False, False, False, bool(self.merged_keys), *outside
        return (
            True,
            self.made_by == "hand",
            self.edge is not None and (self.edge.pinned or self.edge.known),
            self.label == "Category",
            not self.slot,
            bool(self.aliases or self.merged_keys),
            *outside,
        )


ABSENT = Node()
PROPERTIES = Node._fields[4:]
COUNTS = (
    *("entities", "added", "decided", "categories", "unembedded", "aliased"),
    *("waiting", "with_decision"),
)


def in_order(links: Iterable[Link]) -> tuple[Link, ...]:
    """One link for each type and target, the first, in an order that makes equal sets equal."""
    distinct = {link[:2]: link for link in reversed(list(links))}
    return tuple(sorted(distinct.values(), key=lambda x: (x.type, x.rank or 0, x.target)))


def labels_of(label: Label) -> list[str]:
    return ["Entity", "Category"] if label == "Category" else [label]


def decision_of(node: Node) -> Decision:
    """What a person has said of a stored node."""
    if node.decision is None:
        return _shown_decision(node)
    return UNDECIDED.but(**json.loads(node.decision))


def with_decision(node: Node, decision: Decision) -> Node:
    """The node in a form from which `decision_of` gives `decision`."""
    if (shown := _shown_decision(node)) is decision or shown == decision:
        return node if node.decision is None else node._replace(decision=None)
    said = {
        name: value for name, value in asdict(decision).items() if value != getattr(UNDECIDED, name)
    }
    return node._replace(decision=json.dumps(said, ensure_ascii=False))


def _shown_decision(node: Node) -> Decision:
    pinned = node.edge is not None and node.edge.pinned
    if not (pinned or node.links or node.named or node.merged or node.made_by == "hand"):
        return UNDECIDED
    own_category = node.made_by == "hand" and node.label == "Category"
    return Decision(
        parent=node.parent if pinned else None,
        rejected=tuple(node.targets("REJECTED_PARENT")),
        name=node.name if node.named else None,
        is_category=own_category or None,
        definition=node.definition if own_category else None,
        aliases=node.aliases if node.merged else (),
        merged=node.merged_keys if node.merged else (),
        removed=node.label == "Removed" and node.made_by == "hand",
    )

"""A taxonomy as its file has it: nodes may lack keys, and have several parents."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from arborvec import settings
from arborvec.errors import InputError
from arborvec.loader.core.arrays import NOBODY, ROOT
from arborvec.loader.core.hierarchy import Place
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.pairs import Concept, Pair
from arborvec.loader.core.terms import check_size
from arborvec.loader.readers.layout import Layout
from arborvec.loader.readers.table import Table
from arborvec.output import log, some

# Each stored key's parent key and name.
Stored = Mapping[str, Place]


# In a place, for a parent that is not known. No key has this character.
UNKNOWN_PARENT = "\0"


class _KeyFinder:
    def __init__(self, places: Stored) -> None:
        self._by_place = {place: key for key, place in places.items()}
        uses = Counter(name for _, name in places.values())
        self._by_name = {name: key for key, (_, name) in places.items() if uses[name] == 1}

    def at(self, parent: str, name: str) -> str | None:
        return self._by_place.get((parent, name))

    def alone_named(self, name: str) -> str | None:
        return self._by_name.get(name)


@dataclass(slots=True)
class Node:
    name: str
    key: str = ""
    parents: list[int] = field(default_factory=list)
    # Its row in the outline's table, or -1 if it has none.
    row: int = -1
    is_item: bool = False
    definition: str | None = None
    aliases: tuple[str, ...] = ()
    # Labels in other languages, and hidden ones.
    labels: tuple[str, ...] = ()
    details: str | None = None
    # Its name by language tag, if a table has it in several. A column with no tag has "".
    translations: dict[str, str] | None = None


@dataclass
class Outline:
    source: str
    nodes: list[Node] = field(default_factory=list)
    # The fields of a `Hierarchy` that the file has.
    given: set[str] = field(default_factory=set)
    table: Table | None = None
    layout: Layout = field(default_factory=Layout)
    # The format, if arborvec wrote the file. Each node's first parent is then its own.
    format: int | None = None
    lang: str | None = None
    vocabulary: str | None = None
    # What keeps the file from being a tree, though its pairs can still be used.
    faults: list[InputError] = field(default_factory=list)
    # In a list of edges, a node with no parent is not thereby at the top.
    is_edge_list: bool = False
    # Each node by its parent and its name.
    places: dict[tuple[int, str], int] = field(default_factory=dict)
    _by_identity: dict[object, int] = field(default_factory=dict)

    @classmethod
    def of_pairs(cls, source: str, pairs: Iterable[Pair]) -> "Outline":
        """A name is one node, however many parents it has."""
        outline, false = cls(source), 0

        def node(name: str) -> int:
            if (NOBODY, name.strip()) not in outline.places:
                outline.places[NOBODY, name.strip()] = outline.add(Node(name))
            return outline.places[NOBODY, name.strip()]

        for pair in pairs:
            if not pair.true:
                false += 1
            elif pair.hypernym:
                parent = node(pair.hypernym)
                outline.link(node(pair.hyponym), parent)
            else:
                node(pair.hyponym)
        if false:
            log.info("%s: left out %d pairs that are marked false.", source, false)
        return outline

    def add(self, node: Node) -> int:
        if (place := len(self.nodes)) >= settings.MAX_ENTITIES:
            check_size(self.source, place + 1, 0)
        self.nodes.append(node)
        return place

    def add_row(self, row: int, name: str, key: str, place: object) -> int:
        """The node of the table's row. Rows of one key, or of one name and `place`, share it."""
        assert self.table is not None
        if not name:
            raise self.table.error(row, "the name is empty. Fill it in, or delete its row.")
        node = self._by_identity.get(identity := key or (name, place))
        if node is None:
            node = self._by_identity[identity] = self.add(Node(name, key, row=row))
        elif key and (self.format or self.nodes[node].name != name):
            raise self.table.error(row, f"the key {key!r} is there twice. Give each row its own.")
        return node

    def link(self, child: int, parent: int) -> None:
        if parent != ROOT and parent not in self.nodes[child].parents:
            self.nodes[child].parents.append(parent)

    def node_at(self, path: Sequence[str], under: int = ROOT) -> int:
        """The node at the end of a path. It and its ancestors are made where they are missing."""
        for name in path:
            found = self.places.get((under, name))
            if found is None:
                found = self.add(Node(name, parents=[] if under == ROOT else [under]))
                self.places[under, name] = found
            under = found
        return under

    def pairs(self, *, with_tops: bool = False) -> Iterator[Pair]:
        """Every edge, and first those to each node's nearest parent.

        `with_tops` adds an edge to the root, "", for each top node that has children.
        """
        parents, order = self.nearest_parents({})
        keys = self.keys(parents, order)
        labels = []
        for node, key in zip(self.nodes, keys, strict=True):
            others = (*node.aliases, *node.labels, *(node.translations or {}).values())
            labels.append(Concept(node.name, key, others))
        for label, parent in zip(labels, parents, strict=True):
            if parent >= 0:
                label.parent = labels[parent]
                yield Pair.of(label, labels[parent])
        for label, node, nearest in zip(labels, self.nodes, parents, strict=True):
            yield from (Pair.of(label, labels[up]) for up in node.parents if up != nearest)
        if with_tops and not self.is_edge_list:
            tops = sorted({up for up in parents if up >= 0 and parents[up] == ROOT})
            yield from (Pair.of(labels[top], "") for top in tops)

    def nearest_parents(self, stored: Stored) -> tuple[list[int], list[int]]:
        """Each node's deepest parent, which no other implies; and the nodes from the top down.

        A node keeps its stored parent while the file lists it. One that has no way to the top
        gets NOBODY.
        """
        nodes = self.nodes
        choices = [node.parents[:1] if self.format else node.parents for node in nodes]
        children: list[list[int]] = [[] for _ in nodes]
        for child, ups in enumerate(choices):
            for up in ups:
                children[up].append(child)
        waiting = list(map(len, choices))
        parents, depths, order = [NOBODY] * len(nodes), [0] * len(nodes), []
        ready = deque(node for node, count in enumerate(waiting) if not count)
        # In a cycle, a node cannot wait for all of its parents.
        reached: deque[int] = deque()
        while ready or reached:
            node = (ready or reached).popleft()
            if depths[node]:
                continue
            if len(placed := choices[node]) > 1:
                placed = sorted(filter(depths.__getitem__, placed), key=lambda up: -depths[up])
            parents[node] = placed[0] if placed else ROOT
            depths[node] = 1 + (depths[placed[0]] if placed else 0)
            if len(placed) > 1 and nodes[node].key in stored:
                before = stored[nodes[node].key][0]
                implied = {above for up in placed for above in choices[up]}
                kept = (up for up in placed if nodes[up].key == before and up not in implied)
                parents[node] = next(kept, parents[node])
            order.append(node)
            for child in children[node]:
                waiting[child] -= 1
                (reached if waiting[child] else ready).append(child)
        return parents, order

    def cycle_error(self, parents: list[int]) -> InputError:
        seen: dict[int, str] = {}
        node = parents.index(NOBODY)
        while node not in seen:
            seen[node], node = self.nodes[node].name, self.nodes[node].parents[0]
        cycle = list(seen.values())[list(seen).index(node) :]
        return InputError(
            f"{self.source} has a cycle through {some(cycle, 10)}. Change one of their parents."
        )

    def keys(self, parents: list[int], order: list[int], *earlier: Stored) -> list[str]:
        """The file's own keys. A node with none gets an `earlier` one, its name or else its path.

        An earlier key is found by the node's place, or by a name that only it has.
        """
        keys = [node.key for node in self.nodes]
        if all(keys):
            return keys
        taken, uses = set(keys), Counter(node.name for node in self.nodes)
        finders = [_KeyFinder(places) for places in earlier]

        def is_free_for(name: str, key: str) -> bool:
            """Whether it is an earlier key that no row has, nor has a better claim to."""
            if key in taken or not any(key in places for places in earlier):
                return False
            first = earlier[0].get(key, ("", name))[1]
            return first == name or first not in uses

        for row in order if any(earlier) else ():
            name, up = self.nodes[row].name, parents[row]
            parent = "" if up == ROOT else keys[up] or UNKNOWN_PARENT
            found = chain(
                (finder.at(parent, name) for finder in finders),
                (finder.alone_named(name) for finder in finders if uses[name] == 1),
                (finder.at(UNKNOWN_PARENT, name) for finder in finders),
                (self._path(row, parents) for _ in finders[:1]),
            )
            keys[row] = keys[row] or next((k for k in found if k and is_free_for(name, k)), "")
            taken.add(keys[row])
        # A key names one thing for ever, so none is given again.
        taken.update(*earlier)
        for row, node in enumerate(self.nodes):
            if not keys[row]:
                is_free = uses[node.name] == 1 and node.name not in taken
                key = base = node.name if is_free else self._path(row, parents)
                number = 1
                while key in taken or (not is_free and key != node.name and key in uses):
                    number += 1
                    key = f"{base} ({number if number < 10 else row + number})"
                keys[row] = key
                taken.add(key)
        return keys

    def _path(self, row: int, parents: list[int]) -> str:
        names: list[str] = []
        while row >= 0 and len(names) < 20:
            names.append(self.nodes[row].name)
            row = parents[row]
        return PATH_MARK.join(reversed(names))

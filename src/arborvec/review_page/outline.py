"""A tree in memory that takes single changes, so that no request goes through all of it."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from arborvec.loader.core.concepts import Concept
from arborvec.loader.core.siblings import fold, sibling_key
from arborvec.loader.store.nodes import Node
from arborvec.review_page.indexes import LabelIndex, TextIndex

ROOT = ""
_CANDIDATES = 100


class Wording(NamedTuple):
    """All the texts by which an entity is shown and found."""

    labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # Its preferred labels in the other languages, by tag.
    translations: Mapping[str, str] | None = None
    # How many related concepts and matches it names.
    links: int = 0


def _wording(node: Node, language: str) -> Wording:
    labels, notes = [node.name or "", *node.aliases], [node.definition]
    if node.details is None:
        return Wording(tuple(labels), tuple(filter(None, notes)))
    concept = Concept.of(node.details, labels[0], node.aliases, node.definition, language)
    labels += [*concept.labels.values(), *concept.notations]
    labels += [text for texts in concept.other_labels.values() for text in texts]
    notes += [note["text"] for note in concept.notes]
    notes += [*(match["iri"] for match in concept.matches), *concept.columns.values()]
    return Wording(
        tuple(dict.fromkeys(labels)),
        tuple(dict.fromkeys(filter(None, notes))),
        {tag: text for tag, text in concept.labels.items() if tag not in ("", language)},
        len(concept.related) + len(concept.matches),
    )


class Outline:
    """The entities and waiting newcomers of one tree, by key. Names are in its `language`."""

    def __init__(self, nodes: Mapping[str, Node], language: str) -> None:
        self.language = language
        self.entities = {key: node for key, node in nodes.items() if node.in_tree and key}
        self.waiting = {key: node for key, node in nodes.items() if node.label == "Newcomer"}
        self.added = {key for key, node in self.entities.items() if node.made_by == "hand"}
        # A child is listed under each of its parents.
        self.children: defaultdict[str, list[str]] = defaultdict(list)
        for key in sorted(self.entities, key=self._order):
            for parent in self.entities[key].above or (ROOT,):
                self.children[parent].append(key)
        reached = [ROOT]
        for key in reached:
            reached += (child for child in self.children.get(key, ()) if self.parent(child) == key)
        self.is_whole = len(reached) == len(self.entities) + 1
        # How many entities lie under each, by first parents alone.
        self.below: Counter[str] = Counter()
        for key in reversed(reached[1:]):
            self.below[self.parent(key)] += self.below[key] + 1
        self._wordings = {key: _wording(node, language) for key, node in self.entities.items()}
        worded = self._wordings.items()
        self.labels = LabelIndex((key, text) for key, each in worded for text in each.labels)
        self.notes = TextIndex((key, text) for key, each in worded for text in each.notes)
        # How many entities have a label in each of the other languages.
        self.languages = Counter(tag for _, each in worded for tag in each.translations or ())

    def _order(self, key: str) -> tuple[bool, bool, str, int, str]:
        node = self.entities[key]
        return *sibling_key(key, node.name or "", node.label == "Category", node.rank or 0), key

    def parent(self, key: str) -> str:
        return self.entities[key].parent or ROOT

    def ancestors(self, key: str) -> Iterator[str]:
        """From the parent up, without the root."""
        while key in self.entities and (key := self.parent(key)):
            yield key

    def all_ancestors(self, key: str) -> set[str]:
        """By any of its parents, without the root."""
        found, todo = {ROOT}, [key]
        while todo:
            node = self.entities.get(todo.pop())
            todo += (new := set(node.above if node else ()) - found)
            found |= new
        return found - {ROOT}

    def position(self, key: str, parent: str) -> int:
        """Its place among the children of one of its parents."""
        return bisect_left(self.children[parent], self._order(key), key=self._order)

    def wording(self, key: str) -> Wording:
        return self._wordings.get(key) or Wording()

    def descendants(self, key: str) -> int:
        """How many entities lie under it by any parent, each counted once."""
        return self.below[key] + sum(self.below[top] + 1 for top in self._linked.get(key, ()))

    @cached_property
    def _linked(self) -> dict[str, list[str]]:
        """For each entity, the tops of the subtrees that only a further parent brings under it."""
        found = defaultdict(list)
        for key, node in self.entities.items():
            if node.links and len(node.above) > 1:
                first = node.above[0]
                for above in self.all_ancestors(key) - self.all_ancestors(first) - {first}:
                    found[above].append(key)
        return found

    def update(self, nodes: Mapping[str, Node]) -> None:
        """All leave their parents before any joins one, so that no cycle forms on the way."""
        if any(self._moves_links(key, node) for key, node in nodes.items()):
            vars(self).pop("_linked", None)
        before = {key: self._leave(key) for key in nodes if key in self.entities}
        for key, node in nodes.items():
            self.waiting.pop(key, None)
            if node.label == "Newcomer":
                self.waiting[key] = node
            elif node.in_tree and key:
                self._join(key, node, before.get(key, Wording()))

    def _moves_links(self, key: str, node: Node) -> bool:
        """Whether this change may alter what lies under what by a further parent."""
        above = self.entities[key].above if key in self.entities else ()
        is_linked = max(len(above), len(node.above)) > 1
        return above != node.above and (is_linked or bool(self._linked and self.children.get(key)))

    def _leave(self, key: str) -> Wording:
        for parent in self.entities[key].above:
            del self.children[parent][self.position(key, parent)]
        self._count(key, -1)
        del self.entities[key]
        self.added.discard(key)
        self.languages.subtract(list(self.wording(key).translations or ()))
        return self._wordings.pop(key)

    def _join(self, key: str, node: Node, before: Wording) -> None:
        self.entities[key] = node
        for parent in node.above:
            insort(self.children[parent], key, key=self._order)
        self._count(key, 1)
        if node.made_by == "hand":
            self.added.add(key)
        now = self._wordings[key] = _wording(node, self.language)
        self.languages.update(list(now.translations or ()))
        for label in set(now.labels).difference(before.labels):
            self.labels.add(key, label)
        for note in set(now.notes).difference(before.notes):
            self.notes.add(key, note)

    def _count(self, key: str, sign: int) -> None:
        size = sign * (self.below[key] + 1)
        while key in self.entities:
            key = self.parent(key)
            self.below[key] += size

    def named(self, name: str) -> list[str]:
        """The entities with this name, whatever its case or accents."""
        found = set(self.labels.starting(wanted := fold(name), _CANDIDATES)) & self.entities.keys()
        return sorted(key for key in found if fold(self.entities[key].name or "") == wanted)

    def namesakes(self, key: str) -> list[str]:
        """It, and the other entities of the same name."""
        return [key, *(each for each in self.named(self.entities[key].name or "") if each != key)]

"""A tree in memory that takes single changes, so that no request goes through all of it."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from arborvec.loader.core.keys import OTHER_KEY
from arborvec.loader.store.nodes import Node
from arborvec.review_page.search import LabelIndex, fold

ROOT = ""
_CANDIDATES = 100
_LEVELS_SEARCHED = 12


def _labels(node: Node | None) -> tuple[str, ...]:
    return (node.name or "", *node.aliases) if node and node.in_tree else ()


class Outline:
    """The entities and waiting newcomers of one tree, by key."""

    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self.entities = {key: node for key, node in nodes.items() if node.in_tree and key}
        self.waiting = {key: node for key, node in nodes.items() if node.label == "Newcomer"}
        self.children: defaultdict[str, list[str]] = defaultdict(list)
        for key in sorted(self.entities, key=self._order):
            self.children[self.parent(key)].append(key)
        reached = [ROOT]
        for key in reached:
            reached += self.children.get(key, ())
        self.is_whole = len(reached) == len(self.entities) + 1
        # How many entities lie under each.
        self.below: Counter[str] = Counter()
        for key in reversed(reached[1:]):
            self.below[self.parent(key)] += self.below[key] + 1
        self._index = LabelIndex(
            (key, label) for key, node in self.entities.items() for label in _labels(node)
        )

    def _order(self, key: str) -> tuple[bool, bool, str, int, str]:
        """Categories by name with "Other" last, and then items in the tree's own order."""
        node = self.entities[key]
        is_item = node.label != "Category"
        name = "" if is_item else fold(node.name or "")
        return is_item, key == OTHER_KEY, name, node.rank or 0, key

    def parent(self, key: str) -> str:
        return self.entities[key].parent or ROOT

    def ancestors(self, key: str) -> Iterator[str]:
        """From the parent up, without the root."""
        while key in self.entities and (key := self.parent(key)):
            yield key

    def position(self, key: str) -> int:
        """Its place among its parent's children."""
        return bisect_left(self.children[self.parent(key)], self._order(key), key=self._order)

    def update(self, nodes: Mapping[str, Node]) -> None:
        """All leave their parents before any joins one, so that no cycle forms on the way."""
        before = {key: self.entities[key] for key in nodes if key in self.entities}
        for key in before:
            del self.children[self.parent(key)][self.position(key)]
            self._count(key, -1)
            del self.entities[key]
        for key, node in nodes.items():
            self.waiting.pop(key, None)
            if node.label == "Newcomer":
                self.waiting[key] = node
            elif node.in_tree and key:
                self.entities[key] = node
                insort(self.children[self.parent(key)], key, key=self._order)
                self._count(key, 1)
                for label in set(_labels(node)).difference(_labels(before.get(key))):
                    self._index.add(key, label)

    def _count(self, key: str, sign: int) -> None:
        size = sign * (self.below[key] + 1)
        while key in self.entities:
            key = self.parent(key)
            self.below[key] += size

    def namesakes(self, key: str) -> list[str]:
        """It, and the other entities of the same name."""
        name = self.entities[key].name
        found = self._index.starting(fold(name or ""), _CANDIDATES)
        others = {each for each in found if each in self.entities and each != key}
        return [key, *sorted(each for each in others if self.entities[each].name == name)]

    def search(self, text: str, limit: int) -> list[tuple[str, str]]:
        """The best matches, as a key and the name or alias that matched.

        Each word must be in that label, or else in the name of an ancestor.
        """
        if not (wanted := fold(text)):
            return []
        words = wanted.split()[:8]
        keys = {key for each in {wanted, *words} for key in self._index.starting(each, _CANDIDATES)}
        found = self._ranked(keys, wanted, words)
        if len(found) < limit:
            inside = set(self._index.containing(wanted, _CANDIDATES))
            found += self._ranked(inside - keys, wanted, words)
        if text in self.entities and all(key != text for *_, key, _ in found):
            found.append((0, 0, 0, text, self.entities[text].name or ""))
        return [(key, label) for *_, key, label in sorted(found)[:limit]]

    def _ranked(
        self, keys: set[str], wanted: str, words: list[str]
    ) -> list[tuple[int, int, int, str, str]]:
        found = []
        for key in keys:
            fits = [
                (tier, len(label), -self.below[key], key, label)
                for label in _labels(self.entities.get(key))
                if (tier := self._fit(key, fold(label), wanted, words)) is not None
            ]
            found += sorted(fits)[:1]
        return found

    def _fit(self, key: str, label: str, wanted: str, words: list[str]) -> int | None:
        """0 is best, and None is no match."""
        if wanted in label:
            if label in (wanted, f"{wanted}s"):
                return int(label != wanted)
            return 2 if f" {wanted}" in f" {label}" else 4
        missing = [word for word in words if word not in label]
        if not missing:
            return 3
        if len(missing) == len(words):
            return None
        for _, above in zip(range(_LEVELS_SEARCHED), self.ancestors(key), strict=False):
            name = fold(self.entities[above].name or "")
            if not (missing := [word for word in missing if word not in name]):
                return 5 if words[-1] in label else 6
        return None

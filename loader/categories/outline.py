"""Categories while they are being made: nested lists of rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(eq=False)
class Category:
    items: list[int] = field(default_factory=list)
    children: list["Category"] = field(default_factory=list)
    name: str = ""
    # The term of the list that has become this category.
    row: int | None = None
    # Set where the user or an earlier tree gave it one.
    key: str | None = None
    definition: str | None = None
    # A decision names it, so it stays, even if it is empty.
    kept: bool = False

    def members(self) -> list[int]:
        """The items anywhere below it."""
        return [row for category in self.walk() for row in category.items]

    def walk(self) -> Iterator["Category"]:
        """It and the categories below it, each before its children."""
        waiting = [self]
        while waiting:
            yield (category := waiting.pop())
            waiting += reversed(category.children)

    def upwards(self) -> list["Category"]:
        """It and the categories below it, each after its children."""
        return list(self.walk())[::-1]

    def dissolve(self, child: "Category") -> None:
        """Take over what a child holds, in its place."""
        self.children.remove(child)
        self.children += child.children
        self.items += child.items + ([] if child.row is None else [child.row])

    def discard(self, rows: set[int]) -> None:
        """Take these items out, wherever below it they are."""
        for category in self.walk():
            category.items = [row for row in category.items if row not in rows]

    def prune(self, depth: int) -> None:
        """Dissolve what has under two children or lies too deep, but for what is kept."""
        # The levels that the kept categories need, from each category down.
        needed: dict[Category, int] = {}
        for category in self.upwards():
            needed[category] = category.kept + max([0, *(needed[c] for c in category.children)])
        waiting = [(self, depth)]
        for parent, levels in waiting:
            while deep := [c for c in parent.children if not c.kept and needed[c] >= levels]:
                parent.dissolve(deep[0])
            waiting += [(child, levels - 1) for child in parent.children]
        for parent in self.upwards():
            for child in list(parent.children):
                if not child.kept and len(child.items) + len(child.children) < 2:
                    parent.dissolve(child)

"""Categories for the items that fit no other: "Other", and "other vegetables"."""

from collections.abc import Sequence

from arborvec.loader.categories import constants
from arborvec.loader.categories.outline import Category
from arborvec.loader.core.keys import OTHER_KEY
from arborvec.loader.text.language import Language
from arborvec.output import log


def gather_other(root: Category, free: set[int], names: Sequence[str], language: Language) -> None:
    """The `free` rows that are loose at the top go to "Other", unless they are all there is."""
    loose = [row for row in root.items if row in free]
    if not root.children:
        log.warning("Found no categories: the items are too few, or have too little in common.")
    elif loose:
        other = next((c for c in root.walk() if is_other(c, language)), None)
        if not other:
            term = next((row for row in loose if names[row] == language.other and loose[2:]), None)
            other = Category(name=language.other, row=term, key=OTHER_KEY if term is None else None)
            root.children.append(other)
        other.items += [row for row in loose if row != other.row]
        root.items = [row for row in root.items if row not in free]


def is_other(category: Category, language: Language) -> bool:
    return category.key == OTHER_KEY or category.name.casefold() == language.other.casefold()


def wrap_loose_items(root: Category, free: set[int], language: Language) -> None:
    """Many `free` rows beside subcategories get one of their own, so that a menu stays short."""
    for category in list(root.walk())[1:]:
        loose = [row for row in category.items if row in free]
        if category.children and len(loose) > constants.MOST_LOOSE:
            name = f"{category.name} ({language.other})"
            if language.is_english:
                name = f"{'Other' if category.name[0].isupper() else 'other'} {category.name}"
            category.children.append(Category(loose, name=name))
            category.items = [row for row in category.items if row not in free]

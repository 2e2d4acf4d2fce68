"""From the evidence to named categories: group, then name, file and tidy until they agree."""

from collections.abc import Mapping

from arborvec.loader.categories.evidence import Evidence
from arborvec.loader.categories.filing import refile
from arborvec.loader.categories.grouping import choose_groups, smallest_group
from arborvec.loader.categories.naming import Name, choose_names
from arborvec.loader.categories.outline import Category

P = {"rounds": 2, "weak": 0.5, "regret": 0.85, "most": 0.85}


def outline_of(evidence: Evidence, depth: int, detail: float) -> Category:
    """The root. The items that fit nowhere are loose in it."""
    root = choose_groups(evidence, depth, detail)
    smallest = smallest_group(len(evidence.texts), detail)
    for _ in range(P["rounds"]):
        names = _named(root, evidence)
        refile(root, names, evidence)
        _tidy(root, smallest, names, top=True)
    for category, name in _named(root, evidence).items():
        category.name = name.text
    return root


def _named(root: Category, evidence: Evidence) -> dict[Category, Name]:
    """Names for all. A category that has no good name of its own is dissolved."""
    names = choose_names(root, evidence)
    for parent in reversed(list(root.walk())):
        for child in list(parent.children):
            name = names.get(child)
            lenient = 0.8 if parent is root else 1
            if not name or name.score < lenient * P["weak"] or name.regret < lenient * P["regret"]:
                parent.dissolve(child)
                names.pop(child, None)
    return names


def _tidy(category: Category, smallest: int, names: Mapping[Category, Name], top: bool) -> None:
    """Dissolve the children that are tiny, or nearly all of their parent."""
    size = len(category.members())
    for child in list(category.children):
        _tidy(child, smallest, names, top=False)
        held = len(child.members())
        if held < smallest or (not top and held > min(P["most"] * size, size - 2)):
            category.dissolve(child)

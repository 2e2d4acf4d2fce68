"""From the finished outline to a `Hierarchy`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from arborvec.loader.build.tree_vectors import measured
from arborvec.loader.categories.fixed_nodes import FixedNodes
from arborvec.loader.categories.items import rows_by_key
from arborvec.loader.categories.outline import Category
from arborvec.loader.core.arrays import ROOT, Floats, Ints, spans, unit
from arborvec.loader.core.geometry import Geometry
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import KEY_PREFIX, OTHER_KEY
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.terms import Terms


def assemble(
    root: Category,
    source: Terms,
    own: Mapping[int, Category],
    fixed: FixedNodes,
    settings: TreeSettings,
    used_keys: Iterable[str] = (),
) -> Hierarchy:
    """The outline as a tree, in a menu's order. No new category gets one of `used_keys`."""
    entries, parents = _in_menu_order(root, source.names)
    own_nodes = {category: node for node, category in own.items()}
    taken = {
        *rows_by_key(source),
        *used_keys,
        OTHER_KEY,
        *(category.key for category in root.walk()),
    }
    keys, names, definitions, aliases, merged, nodes = [], [], [], [], [], []
    for entry in entries:
        category = entry if isinstance(entry, Category) else Category(row=entry)
        row = category.row
        key = category.key or (_new_key(category.name, taken) if row is None else source.keys[row])
        name = category.name or source.names[row or 0]
        keys.append(key)
        names.append(name)
        nodes.append(own_nodes.get(category, row))
        given = None if row is None or not source.definitions else source.definitions[row]
        definitions.append(category.definition or given)
        spellings = () if row is None else (source.names[row], *(source.aliases or [()])[row])
        aliases.append(tuple(spelling for spelling in spellings if spelling != name))
        folded = () if row is None else (source.keys[row], *(source.merged_keys or [()])[row])
        merged.append(tuple(other for other in folded if other != key))

    geometry = Geometry.fit(source.vectors, settings.metric, with_pca=False)
    vectors, power = _vectors_and_power(entries, parents, source, geometry)
    pinned, listed = np.array([node in fixed.pinned for node in nodes]), set(source.keys)
    terms = Terms(names, vectors, keys, power, encoder=source.encoder)
    tree = Hierarchy(
        replace(terms, definitions=definitions, aliases=aliases, merged_keys=merged),
        parents,
        replace(settings, power="given", parents=1),
        pinned=pinned,
        known=np.array([node in fixed.parents for node in nodes]) & ~pinned,
        categories=np.array([isinstance(entry, Category) for entry in entries]),
        made_by=[None if key in listed else "arborvec" for key in keys],
        geometry=geometry.scaled_for(power),
    )
    return measured(tree)


def _in_menu_order(root: Category, names: list[str]) -> tuple[list[Category | int], Ints]:
    """Under each category, its categories and then its items, by name. "Other" comes last."""

    def below(category: Category) -> list[Category | int]:
        children = sorted(category.children, key=lambda c: (c.key == OTHER_KEY, c.name.casefold()))
        return [*children, *sorted(category.items, key=lambda row: (names[row].casefold(), row))]

    entries: list[Category | int] = []
    parents, waiting = [], [(entry, ROOT) for entry in reversed(below(root))]
    while waiting:
        entry, parent = waiting.pop()
        if isinstance(entry, Category):
            waiting += [(child, len(entries)) for child in reversed(below(entry))]
        entries.append(entry)
        parents.append(parent)
    return entries, np.array(parents, np.int64)


def _new_key(name: str, taken: set[str | None]) -> str:
    key, number = KEY_PREFIX + name.lower(), 1
    while key in taken:
        number += 1
        key = f"{KEY_PREFIX}{name.lower()} {number}"
    taken.add(key)
    return key


def _vectors_and_power(
    entries: list[Category | int], parents: Ints, source: Terms, geometry: Geometry
) -> tuple[Floats, Floats]:
    """A category has the sum of its items' counts. Unless it is a term, it lies at their mean."""
    listed = [entry.row if isinstance(entry, Category) else entry for entry in entries]
    rows = np.array([-1 if row is None else row for row in listed])
    vectors = source.vectors[rows]
    made = np.flatnonzero(rows < 0)
    power = np.ones(len(rows)) if source.counts is None else source.counts[rows].astype(np.float64)
    power[made] = 0
    for row in range(len(rows) - 1, -1, -1):
        if parents[row] != ROOT:
            power[parents[row]] += power[row]
    length = np.linalg.norm(source.vectors[:4096], axis=1).mean()
    for row in made.tolist():
        category = entries[row]
        assert isinstance(category, Category)
        members = category.members() + [c.row for c in category.walk() if c.row is not None]
        if members:
            parts = (source.vectors[members[span]] for span in spans(len(members), 8192))
            vectors[row] = sum(part.sum(axis=0) for part in parts) / len(members)
        elif source.encoder:
            vectors[row] = source.encoder.encode([category.name])[0]
        else:
            vectors[row] = geometry.root
    if geometry.metric == "cosine":
        vectors[made] = length * unit(vectors[made])
    return vectors, power

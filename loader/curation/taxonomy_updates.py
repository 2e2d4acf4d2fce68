"""Taking a taxonomy's file as the source of a tree: its first version, or its next."""

import logging
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from arborvec.loader.build import tree_vectors
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.concepts import Concept, flattened
from arborvec.loader.core.details import columns_of, has_decided, opened, with_columns
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.invariants import cycle_in
from arborvec.loader.core.languages import language_tag
from arborvec.loader.core.statements import PREFERRED, texts
from arborvec.loader.curation import edits
from arborvec.loader.curation.join import join
from arborvec.loader.curation.origins import Cells, cells_of
from arborvec.loader.readers.taxonomy import TaxonomyFile
from arborvec.loader.store import vocabulary
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import ABSENT, Edge, Link, Node
from arborvec.output import counted, log, some


def as_new_tree(file: TaxonomyFile, encoder: Encoder | None) -> Hierarchy:
    """The file's tree with every edge known, and with vectors if there are any."""
    tree = replace(_acyclic(file.tree), known=np.ones(len(file.tree), bool), clusters=None)
    tree = replace(tree, made_by=[None] * len(tree), guide=None, guide_identity=None)
    tree = replace(tree, details=[_as_given(tree, row) for row in range(len(tree))])
    tops, further = int((tree.parents == ROOT).sum()), sum(map(len, tree.also_under))
    log.info(
        "The taxonomy has %s nodes, %s of them at the top, %s edges and %d levels.",
        *(f"{count:,}" for count in (len(tree), tops, len(tree) - tops + further)),
        tree.depth.max(),
    )
    if encoder:
        return tree_vectors.embedded(tree, encoder)
    return tree_vectors.measured(tree) if tree.geometry else tree


def _as_given(tree: Hierarchy, row: int) -> str | None:
    """A row's details. If it was read from a stored tree, they hold decisions, which stay there."""
    if not has_decided(details := tree.details[row]):
        return details
    words = tree.names[row], tree.aliases[row], tree.definitions[row]
    return flattened(details, Concept.of(details, *words, language_tag(tree.settings.lang)))


def _acyclic(tree: Hierarchy) -> Hierarchy:
    """The tree without the further parents that close a cycle."""
    dropped = []
    while cycle := cycle_in(tree):
        edges = zip(cycle, [*cycle[1:], cycle[0]], strict=True)
        child, parent = next(edge for edge in edges if edge[1] != tree.above(edge[0])[0])
        further, row = list(tree.also_under), tree.rows[child]
        further[row] = tuple(key for key in further[row] if key != parent)
        dropped.append(f"{tree.names[row]} under {tree.names[tree.rows[parent]]}")
        tree = replace(tree, also_under=further)
    if dropped:
        log.warning(
            "Left out %d further parents that make a cycle: %s.", len(dropped), some(dropped)
        )
    return tree


def follow(
    draft: Draft,
    file: TaxonomyFile,
    gone: Collection[str],
    *,
    overrule: bool,
    level: int = logging.INFO,
) -> None:
    """Propose a new version of the tree's source, which lacks the `gone` entities.

    Where it disagrees with a decision, the decision stays and is listed at `level`, unless the
    file is to `overrule` it.
    """
    tree, new = draft.stored_tree(), _acyclic(file.tree)
    now = dict(
        zip(
            tree.keys,
            zip(cells_of(tree), tree.details, tree.known.tolist(), strict=True),
            strict=True,
        )
    )
    decided = set(draft.decided_keys())
    rows: dict[str, tuple[int, Cells]] = {}
    for row, (key, cells) in enumerate(zip(new.keys, cells_of(new), strict=True)):
        if key in now:
            old, details, is_known = now[key]
            cells = _given(file, cells, old)
            same_details = _details(file, new.details[row], details) == details
            if cells == old and is_known and same_details and key not in decided:
                continue
        rows[key] = row, cells
    draft.load([*rows, *gone])
    for key, (row, cells) in rows.items():
        if overrule:
            _overrule(draft, key, cells, new.details[row])
        details = _details(file, new.details[row], draft[key].details)
        draft.put(key, _proposed(draft[key], cells, details))
        if key not in now:
            take_vector(draft, new, row)
    for key in gone:
        draft.put(key, ABSENT)
    if new.vocabulary:
        vocabulary.propose(draft, new.vocabulary)
    join(draft, {key: (cells.parent, cells.name) for key, (_, cells) in rows.items()})
    _list_disagreements(draft, {key: cells for key, (_, cells) in rows.items()}, level)


def _given(file: TaxonomyFile, cells: Cells, old: Cells) -> Cells:
    """A row with the tree's own value for each column that the file lacks. A source has no pins."""
    lacking = {"pinned", "categories", "definitions", "aliases"} - (file.given - {"pinned"})
    if file.is_export and "also_under" not in file.given:
        lacking.add("also_under")
    return cells._replace(**{field: getattr(old, field) for field in lacking})


def _details(file: TaxonomyFile, new: str | None, old: str | None) -> str | None:
    """A row's details, with the tree's own for the parts that the file lacks."""
    if "details" in file.given and "columns" in file.given:
        return new
    if "details" in file.given:
        return with_columns(new, opened(old).get("columns", {})) if columns_of(old) else new
    return with_columns(old, columns_of(new)) if "columns" in file.given else old


def _proposed(node: Node, cells: Cells, details: str | None) -> Node:
    edge = Edge(cells.parent, known=True)
    if node.edge and node.parent == cells.parent:
        edge = node.edge if node.edge.pinned else node.edge._replace(known=True)
    if not node.in_tree:
        node = Node(merged_keys=node.merged_keys, power=node.power, vector=node.vector)
    return node._replace(
        label="Category" if cells.categories else "Entity",
        edge=edge,
        links=node.relinked("ALSO_UNDER", (Link("ALSO_UNDER", up) for up in cells.also_under)),
        name=cells.name,
        definition=cells.definitions,
        aliases=cells.aliases,
        details=details,
    )


def take_vector(draft: Draft, file: Hierarchy, row: int) -> None:
    """Give a new entity the file's vector, in a tree that has the user's own vectors."""
    vector = file.terms.vectors[row : row + 1]
    fits = 0 < vector.shape[1] == draft.record.width and not draft.record.encoder
    if fits and not np.isnan(vector[0, 0]):
        draft.embed([file.keys[row]], vector)


def _overrule(draft: Draft, key: str, cells: Cells, details: str | None) -> None:
    """Withdraw the decisions that a row contradicts."""
    edits.readmit(draft, key)
    said, above = draft.decision(key), (cells.parent, *cells.also_under)
    labelled = {each.language for each in texts(opened(details).get("statements", {}), PREFERRED)}
    agreeing = said.but(
        parent=said.parent if said.parent == cells.parent else None,
        rejected=[up for up in said.rejected if up not in above],
        also_under=[up for up in said.also_under if up in above],
        not_under=[up for up in said.not_under if up not in above],
        name=said.name if said.name == cells.name else None,
        is_category=said.is_category if said.is_category == cells.categories else None,
        definition=said.definition if said.definition == (cells.definitions or "") else None,
        aliases=[alias for alias in said.aliases if alias in cells.aliases],
        dropped_aliases=[alias for alias in said.dropped_aliases if alias not in cells.aliases],
        labels=[each for each in said.labels if each[0] not in labelled],
        columns=[each for each in said.columns if each[0] not in columns_of(details)],
    )
    if agreeing != said:
        draft.decide(key, agreeing)


def _list_disagreements(draft: Draft, rows: dict[str, Cells], level: int) -> None:
    found: dict[tuple[str, str], list[str]] = {}
    for key, cells in rows.items():
        node, said = draft[key], draft.decision(key)
        above = {cells.parent, *cells.also_under}
        differing = {
            ("stay", "where you chose, and not where the source says"): node.in_tree
            and node.parent != cells.parent
            and (said.parent is not None or draft.has(cells.parent))
            and cells.parent not in said.rejected,
            ("stay", "away from a parent that you rejected"): node.in_tree
            and not above.isdisjoint(said.rejected),
            ("keep", "the name that you chose"): node.in_tree and node.name != cells.name,
            ("keep", "the definition, aliases or kind that you chose"): node.in_tree
            and (
                node.definition != cells.definitions
                or (node.label == "Category") != cells.categories
                or not set(cells.aliases) <= {*node.aliases, node.name}
            ),
            ("stay", "removed"): said.removed,
            ("stay", "merged"): not node.exists and draft.survivor(key) is not None,
        }
        for what, differs in differing.items():
            if differs:
                found.setdefault(what, []).append(node.name or cells.name)
    for (verb, rest), names in found.items():
        who = counted(len(names), f"entity {verb}s", f"entities {verb}")
        log.log(level, "%s %s: %s.", who, rest, some(names, 20))

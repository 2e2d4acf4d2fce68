"""Filing newcomers in a stored tree, or leaving them to wait."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.build import tree_vectors
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import newcomers
from arborvec.loader.placement.learnt import Placer
from arborvec.loader.placement.rule import Proposal
from arborvec.loader.store import vectors
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.lookup import find_entity
from arborvec.loader.store.nodes import Edge, Link, Maker, Node, SourceNode
from arborvec.output import log, some

SUGGESTIONS = 5


def add_newcomers(
    draft: Draft,
    new: Terms,
    *,
    made_by: Maker | None,
    confidence: float | None = None,
    candidates: Hierarchy | Terms | Placer | None = None,
    known: Mapping[str, str] | None = None,
) -> int:
    """Gives the number left waiting. `known` has decided parents, beside a `parent` column's."""
    draft.load(new.keys)
    edges = {key: Edge(parent, known=True) for key, parent in (known or {}).items()}
    edges |= {key: Edge(parent, pinned=True) for key, parent in _given_parents(draft, new).items()}
    if candidates is None and len(edges) < len(new):
        candidates = newcomers.read_candidates(draft.db, draft.tree)
    if isinstance(candidates, Hierarchy):
        store_vectors(draft, candidates)
    elif isinstance(candidates, Terms):
        draft.remember(candidates)
    new = newcomers.with_power(draft.tree, new, lowest_power(draft))
    assert new.counts is not None
    new = new.take(np.argsort(-new.counts, kind="stable"))
    proposals = _proposals(draft, new, edges, confidence is not None, candidates)
    waiting = 0
    for row, key in enumerate(new.keys):
        node, proposal = _node(draft[key], new, row, made_by), proposals.get(key)
        if proposal and confidence is not None and not _is_sure(proposal, confidence):
            draft.put(key, _waiting(node, proposal, new.vectors[row].astype("<f4").tobytes()))
            waiting += 1
            continue
        if proposal:
            edges[key] = _best_edge(proposal)
            node = node._replace(
                links=node.relinked("RUNNER_UP", _runner_ups(proposal, draft.tree["parents"]))
            )
        draft.put(key, node)
        enter(draft, key, edges[key])
        if draft.tree["width"] and not np.isnan(new.vectors[row, 0]):
            draft.embed([key], new.vectors[row : row + 1])
    _set_depths(draft, edges)
    _warn_of_duplicates(draft, {key: proposals[key] for key in edges if key in proposals})
    return waiting


def _warn_of_duplicates(draft: Draft, filed: Mapping[str, Proposal]) -> None:
    twins = {key: each.duplicate for key, each in filed.items() if each.duplicate}
    draft.load(twins.values())
    if twins:
        log.warning(
            "%d were filed, but look like nodes that the tree has. If one is, `merge` it: %s.",
            len(twins),
            some([f"{draft[key].name} = {draft[twin].name}" for key, twin in twins.items()], 10),
        )


def _proposals(
    draft: Draft,
    new: Terms,
    decided: Mapping[str, Edge],
    may_wait: bool,
    candidates: Hierarchy | Terms | Placer | None,
) -> dict[str, Proposal]:
    asked = new.take([row for row, key in enumerate(new.keys) if key not in decided])
    if not asked:
        return {}
    tree = draft.tree
    if may_wait and not (tree["guide"] or newcomers.is_learnt(tree)):
        log.warning(
            "This tree has too few decided edges to learn from, so its scores are not "
            "probabilities."
        )
    top = max(SUGGESTIONS * may_wait, tree["parents"])
    found = newcomers.propose(draft.db, tree, asked, top, alone=may_wait, candidates=candidates)
    return dict(zip(asked.keys, found, strict=True))


def _node(earlier: Node, new: Terms, row: int, made_by: Maker | None) -> Node:
    """It may have waited before, and keeps what was decided of it then."""
    assert new.counts is not None
    return Node(
        "Newcomer",
        links=earlier.relinked("SUGGESTED_PARENT", ()),
        name=earlier.name if earlier.named else new.names[row],
        named=earlier.named,
        power=float(new.counts[row]),
        definition=(new.definitions[row] if new.definitions else None) or earlier.definition,
        aliases=new.aliases[row] if new.aliases else earlier.aliases,
        made_by=made_by,
        vector=earlier.vector,
    )


def _waiting(node: Node, proposal: Proposal, vector: bytes) -> Node:
    links = node.relinked("SUGGESTED_PARENT", suggested(proposal))
    return node._replace(
        links=links, vector=vector, reason=proposal.reason, duplicate_of=proposal.duplicate
    )


def suggested(proposal: Proposal) -> list[Link]:
    ranked = enumerate(zip(proposal.parents, proposal.scores, strict=True), 1)
    return [Link("SUGGESTED_PARENT", parent, rank, None, score) for rank, (parent, score) in ranked]


def _best_edge(proposal: Proposal) -> Edge:
    return Edge(proposal.parents[0], next(iter(proposal.distances), None), proposal.scores[0])


def _runner_ups(proposal: Proposal, parents: int) -> list[Link]:
    rows = list(zip_longest(proposal.parents, proposal.distances, proposal.scores))
    return [
        Link("RUNNER_UP", key, rank, *more)
        for rank, (key, *more) in enumerate(rows[1:parents], 2)
        if key
    ]


def enter(draft: Draft, key: str, edge: Edge) -> None:
    """Turn a newcomer into an entity."""
    node = draft[key]
    links = tuple(
        link for link in node.relinked("SUGGESTED_PARENT", ()) if link.target != edge.parent
    )
    draft.set(
        key,
        label="Entity",
        edge=edge,
        links=links,
        rank=draft.next_rank(),
        depth=0,
        vector=None,
        reason=None,
        duplicate_of=None,
    )
    if node.vector and draft.tree["width"]:
        draft.embed([key], np.frombuffer(node.vector, "<f4")[None])


def _set_depths(draft: Draft, edges: Mapping[str, Edge]) -> None:
    """Newcomers may be each other's parents, and so may form a cycle."""
    keys = list(edges)
    rows = dict(zip(keys, range(len(keys)), strict=True))
    parents = np.array([rows.get(edge.parent, ROOT) for edge in edges.values()], np.int64)
    if cycle := shape.cycle(parents):
        raise InputError(
            f"The parents form a cycle through {some([keys[row] for row in cycle], 10)}. Change "
            "one of them."
        )
    draft.load(edge.parent for edge in edges.values())
    for row in shape.preorder(parents).tolist():
        parent = draft[edges[keys[row]].parent]
        if parent.depth is None:
            raise InputError(
                f"{keys[row]!r} is to go under {parent.name!r}, which is left waiting. Give that "
                "a parent too."
            )
        draft.set(keys[row], depth=parent.depth + 1)


def _is_sure(proposal: Proposal, confidence: float) -> bool:
    """A confidence of 1 asks to review everyone, and a score can round up to it."""
    return confidence < 1 and (proposal.scores[0] or 0) >= confidence


def _given_parents(draft: Draft, new: Terms) -> dict[str, str]:
    """The parent's key for each row that names one, in the tree or among the newcomers."""
    cells = list(
        zip(new.parents or [""] * len(new), new.parent_keys or [""] * len(new), strict=True)
    )
    among = dict(zip(new.names, new.keys, strict=True)) | {key: key for key in new.keys}
    draft.load(key for _, key in cells if key)

    def resolve(name: str, key: str) -> str:
        # Of the two, a person edits the name. The key then only tells namesakes apart.
        keyed = (
            key
            and draft[key].in_tree
            and (not name or name.rpartition(PATH_MARK)[2] in (draft[key].name, key))
        )
        if keyed or (key in among and among.get(name, key) == key):
            return key
        try:
            return str(find_entity(draft.db, draft.tree, name or key)["key"])
        except InputError as error:
            if name in among:
                return among[name]
            raise InputError(f"In the parent column: {error}") from error

    wanted = {cell for cell in cells if cell[0] or (cell[1] and new.parents is None)}
    found = {cell: resolve(*cell) for cell in sorted(wanted)}
    return {key: found[cell] for key, cell in zip(new.keys, cells, strict=True) if cell in found}


def lowest_power(draft: Draft) -> float:
    if draft.tree["lowest_power"] is None:
        draft.note(
            lowest_power=draft.db.read("tree/lowest_power", tree=draft.tree.name)[0]["power"]
        )
    return float(draft.tree["lowest_power"])


def store_vectors(draft: Draft, tree: Hierarchy) -> None:
    """Keep the vectors that the encoder made for entities that had none."""
    assert tree.space
    everyone = tree_vectors.embeddings_of(tree)
    draft.remember(everyone)
    if not tree.space.encoder or not draft.tree["unembedded"]:
        return
    missing = set(tree.keys)
    if draft.tree["width"]:
        missing &= set(draft.db.read("tree/unembedded", tree=draft.tree.name)[0]["keys"])
    else:
        draft.note(**vectors.space_properties(tree.space))
    draft.load(missing)
    rows = [row for row, key in enumerate(everyone.keys) if key in missing]
    draft.embed([everyone.keys[row] for row in rows], everyone.vectors[rows])
    for key in missing:
        if edge := draft[key].edge:
            draft.set(key, edge=edge._replace(distance=None))


def join_sources(draft: Draft, keys: Sequence[str], read: Mapping[str, SourceNode]) -> None:
    """Give new entities their MATCHES edges: to the nodes `read`, or to those that they name."""
    tree = draft.tree
    entered = [key for key in keys if draft[key].in_tree] if tree["source_label"] else []
    values = {value: key for key in entered if key not in read for value in (draft[key].name, key)}
    found = {key: [read[key]] for key in entered if key in read}
    if values:
        asked = {"label": tree["source_label"], "identifier": tree["source_identifier"]}
        for row in draft.db.read("match/named", values=dict.fromkeys(values, True), **asked):
            key = values[row["value"]]
            found.setdefault(key, []).append(SourceNode(row["id"], key, row["value"]))
    for key, nodes in found.items():
        draft.set(key, sources=tuple(sorted(nodes)))

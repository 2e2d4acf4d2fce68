"""The one rule by which every command's proposals meet people's decisions.

A command puts into the draft what its source says, or what it has computed, as if nobody had
decided anything. Here, field by field, a decision then takes the place of that.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.decisions import UNDECIDED, Decision
from arborvec.loader.core.details import opened, with_decided
from arborvec.loader.core.hierarchy import Place
from arborvec.loader.core.invariants import cycle_above
from arborvec.loader.core.terms import SourceNode
from arborvec.loader.curation import listings
from arborvec.loader.store import commit as store
from arborvec.loader.store import matches
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import ABSENT, Edge, Link, Node, decision_of, in_order
from arborvec.output import counted, log, some


def join(draft: Draft, listed: Mapping[str, Place] | None = None, *, strict: bool = False) -> None:
    """Make the draft a tree in which every decision holds.

    `listed` has the places that a taxonomy's file gives the proposed nodes. Where an edge that was
    just decided closes a cycle, a weaker edge gives way, or if `strict` the draft is refused.
    """
    if before := draft.take_pending():
        _Join(draft, before, listed or {}, strict).run()
        draft.take_pending()


def commit(draft: Draft, action: str, summary: str, *, strict: bool = False) -> dict[str, int]:
    """Join the draft and write it as one entry of the history. Gives the counts of its changes."""
    join(draft, strict=strict)
    return store.write(draft, action, summary)


class _Join:
    def __init__(
        self, draft: Draft, before: dict[str, Node], listed: Mapping[str, Place], strict: bool
    ) -> None:
        self.draft, self.listed, self.strict = draft, listed, strict
        # The nodes in question as they were, and as they are proposed.
        self.before = before
        self.proposed = {key: draft[key] for key in before}
        # The parent that each would have had, of those that are not in the tree.
        self.former_parents: dict[str, str] = {}
        # The edges that gave way to break a cycle.
        self.avoided: dict[str, set[str]] = {}

    def run(self) -> None:
        draft = self.draft
        entering = [
            k for k, node in self.proposed.items() if node.exists and not self.before[k].exists
        ]
        if entering and draft.stored_record.with_decision:
            # A decision may have waited for one of them.
            for key in draft.decided_keys():
                if draft.stored(key).decision:
                    self._include(key)
        self._bring_back_survivors(entering)
        for key in [key for key in self.before if not self._stays(key)]:
            self._settle_existence(key)
        if leaving := [k for k, node in self.before.items() if node.in_tree and not draft.has(k)]:
            for key in draft.pointing_at(leaving):
                self._include(key)
        present = [key for key in self.before if draft[key].exists]
        draft.load_ancestry(target for key in present for target in self._mentioned(key))
        for key in present:
            if not self._needs_nothing(key):
                self._settle(key)
        self._break_cycles([k for k in present if draft[k].above != self.before[k].above])
        self._enter([key for key in present if draft.has(key) and not self.before[key].in_tree])
        listings.note(draft, self.before, self.listed)
        self._report(leaving, present)

    def _include(self, key: str) -> None:
        if key not in self.before:
            self.before[key] = self.proposed[key] = self.draft[key]

    def _stays(self, key: str) -> bool:
        """Whether it is an entity that stays, and of which nothing is decided."""
        is_entity = self.proposed[key].in_tree and self.before[key].in_tree
        return is_entity and self.draft.decision(key) is UNDECIDED

    def _needs_nothing(self, key: str) -> bool:
        """Whether a proposal stands as it is. Nearly all of a large change do."""
        node, old = self.proposed[key], self.before[key]
        if node.links or old.links or node.merged_keys or node.named or node.merged:
            return False
        if not (node.edge and old.edge and node.depth) or node.edge.pinned or old.edge.own:
            return False
        return self._stays(key) and node.edge.parent != key and self.draft.has(node.edge.parent)

    def _mentioned(self, key: str) -> Iterator[str]:
        node, said = self.proposed[key], self.draft.decision(key)
        yield from node.above
        yield from (link.target for link in node.links)
        if said:
            yield from (said.parent or "", *said.also_under, *said.rejected)

    # Which nodes there are.

    def _bring_back_survivors(self, entering: list[str]) -> None:
        """An entity is there as long as any of the keys that were merged into it is proposed."""
        draft = self.draft
        for key, into in draft.merged_among(entering).items():
            if not draft[into].exists and not draft.decision(into).removed:
                self._include(into)
                old = self.before[into]
                node = self.proposed[key]._replace(name=old.name, merged_keys=old.merged_keys)
                # It keeps its own IRI.
                node = node._replace(details=old.details) if old.details else node
                draft.nodes[into] = self.proposed[into] = old if old.exists else node
                if key in draft.new_vectors and not old.exists:
                    draft.new_vectors[into] = draft.new_vectors[key]

    def _settle_existence(self, key: str) -> None:
        draft, node, old = self.draft, self.proposed[key], self.before[key]
        said = draft.decision(key)
        into = None if node.exists and old.exists else draft.survivor(key)
        if node.exists and not said.removed and into is None:
            if node.label == "Newcomer" and self._pin(key, said) is not None:
                draft.nodes[key] = self.proposed[key] = node._replace(label="Entity")
            return
        pin = self._pin(key, said)
        self.former_parents[key] = (node.parent or old.parent or "") if pin is None else pin
        if into is not None and old.label != "Removed":
            draft.decide(key, UNDECIDED)
        # The IRI of a concept that leaves its source is exported as deprecated. A load starts anew.
        is_retired = into is None and draft.all_vectors is None and "iri" in opened(old.details)
        draft.nodes[key] = _remains(old if old.label else node, draft.decision(key), is_retired)

    def _standing_for(self, key: str) -> str | None:
        """The entity that has this key, or into which that was merged. None if there is none."""
        if self.draft.has(key):
            return key
        into = self.draft.survivor(key)
        return into if into is not None and self.draft.has(into) else None

    def _pin(self, key: str, said: Decision) -> str | None:
        parent = None if said.parent is None else self._standing_for(said.parent)
        return None if parent == key != said.parent else parent

    # What each has.

    def _settle(self, key: str) -> None:
        draft, node, old = self.draft, self.proposed[key], self.before[key]
        said = draft.decision(key)
        if said or node.named or node.merged or node.decision:
            told = _with_fields(node, said)
            if draft.record.encoder and (told.name, told.definition) != (
                node.name,
                node.definition,
            ):
                draft.new_vectors.pop(key, None)
            node = told
        if node.merged_keys:
            # Format 2 could give a merged key to a new category, and that has it now.
            merged = tuple(each for each in node.merged_keys if draft.survivor(each) == key)
            if not set(said.merged) <= set(merged):
                draft.decide(key, said.but(merged=[k for k in said.merged if k in merged]))
            node = node._replace(merged_keys=merged)
        if node.duplicate_of and not draft.has(node.duplicate_of):
            node = node._replace(duplicate_of=self._standing_for(node.duplicate_of))
        rejected = {
            up for each in said.rejected if (up := self._standing_for(each)) not in (None, key)
        }
        edge = self._edge(key, said, rejected) if node.in_tree else None
        links = node.links
        if links or old.links or said:
            links = self._links(key, edge, said, rejected)
        if edge is not node.edge or links is not node.links:
            node = node._replace(edge=edge, links=links)
        if old.in_tree and node.depth is None:
            node = node._replace(depth=old.depth)
        draft.nodes[key] = node

    def _edge(self, key: str, said: Decision, rejected: set[str]) -> Edge:
        node, old = self.proposed[key], self.before[key]
        avoided = self.avoided.get(key, ())
        if (pin := self._pin(key, said)) is not None:
            score = next((link.score for link in node.links if link.target == pin), None)
            suggested = Edge(pin, score=score if old.label == "Newcomer" else None)
            edge = next((e for e in (node.edge, old.edge) if e and e.parent == pin), suggested)
            edge = edge._replace(pinned=True)
        else:
            offers = self._offers(key)
            # While a pin waits for its parent, the entity may go back to the one that it left.
            left = map(self._standing_for, said.not_under if said.parent is None else ())
            barred = {*rejected, *avoided, *filter(None, left)}
            allowed = (e for e in offers if e.parent not in barred)
            edge = next((e for e in allowed if e.parent != key), Edge(""))
            edge = edge._replace(pinned=False) if edge.pinned else edge
        if old.edge and old.edge.own and old.parent == edge.parent:
            return edge._replace(own=old.edge.own)
        return edge

    def _offers(self, key: str) -> Iterator[Edge]:
        """The edges that an entity with no pin may have, the most wanted first."""
        node, old = self.proposed[key], self.before[key]
        if not (first := node.edge or old.edge):
            return
        parent = self._standing_for(first.parent)
        if parent == first.parent:
            yield first
        elif parent is not None:
            yield old.edge if old.edge and old.parent == parent else Edge(parent, known=first.known)
        # It stays where it is, unless its source has just put it under a node that is left out.
        was = old.listed.get(key, (old.parent,))[0]
        has_moved = parent is None and key in self.listed and self.listed[key][0] != was
        if old.edge and self.draft.has(old.edge.parent) and not has_moved:
            yield old.edge
        known = first.known and parent is None and self.draft.decision(first.parent).removed
        above, seen = first.parent, set()
        while above and above not in seen:
            seen.add(above)
            if above in self.former_parents:
                above = self.former_parents[above]
            else:
                above = next(iter(self.draft.above(above)), "")
            if (parent := self._standing_for(above)) is not None:
                yield Edge(parent, known=known)

    def _links(
        self, key: str, edge: Edge | None, said: Decision, rejected: set[str]
    ) -> tuple[Link, ...]:
        node, old, parent = self.proposed[key], self.before[key], edge.parent if edge else None
        offered = [link for link in node.links if link.type != "REJECTED_PARENT"]
        if edge:
            offered = [link for link in offered if link.type != "SUGGESTED_PARENT"]
            # A pin takes the place of the first parent only.
            further = [node.parent] if node.parent in old.targets("ALSO_UNDER") else []
            offered += [Link("ALSO_UNDER", up) for up in (*further, *said.also_under) if up]
        barred = {key, parent, *rejected, *self.avoided.get(key, ())}
        not_under = {"", *map(self._standing_for, said.not_under)}
        links = [Link("REJECTED_PARENT", up) for up in rejected if up and up != parent]
        for link in offered:
            target = self._standing_for(link.target)
            if link.type == "RUNNER_UP" and target != link.target:
                continue
            if (
                target is not None
                and target not in barred
                and not (link.type == "ALSO_UNDER" and target in not_under)
            ):
                links.append(link._replace(target=target))
        own = {link[:2]: link.own for link in old.links}
        return in_order(link._replace(own=own.get(link[:2])) for link in links)

    # Cycles.

    def _break_cycles(self, moved: list[str]) -> None:
        draft = self.draft
        while cycle := cycle_above(moved, draft.above):
            edges = list(zip(cycle, [*cycle[1:], cycle[0]], strict=True))
            draft.load(cycle)
            if self.strict and any(
                self._strength(*edge) == (True, False) and self._is_new(edge[0]) for edge in edges
            ):
                names = some([draft[key].name or key for key in cycle], 10)
                raise InputError(
                    f"That would make a cycle through {names}. Change one of their parents first."
                )
            child, parent = min(
                edges, key=lambda e: (*self._strength(*e), draft[e[0]].parent == e[1])
            )
            self._include(child)
            self.avoided.setdefault(child, set()).add(parent)
            if self._strength(child, parent)[0]:
                self._withdraw(child, parent)
            self._settle(child)
            moved.append(child)

    def _strength(self, child: str, parent: str) -> tuple[bool, bool]:
        """Whether an edge is a decision, and whether the tree had it already."""
        said = self.draft.decision(child)
        decided = [self._pin(child, said), *map(self._standing_for, said.also_under)]
        return parent in decided, parent in self.before.get(child, self.draft[child]).above

    def _is_new(self, key: str) -> bool:
        return self.draft.decision(key) != decision_of(self.draft.stored(key))

    def _withdraw(self, child: str, parent: str) -> None:
        draft, said = self.draft, self.draft.decision(child)
        pin = None if self._pin(child, said) == parent else said.parent
        further = [up for up in said.also_under if self._standing_for(up) != parent]
        draft.decide(child, said.but(parent=pin, also_under=further))
        log.warning(
            "%r no longer goes under %r: with a later decision, that would make a cycle.",
            *(draft[child].name, draft[parent].name),
        )

    # What follows.

    def _enter(self, keys: list[str]) -> None:
        """Give the entities that are new in the tree what only an entity has."""
        draft, last_rank = self.draft, self.draft.record.last_rank
        for key in keys:
            node = draft[key]
            if node.vector and draft.record.width:
                draft.new_vectors.setdefault(key, np.frombuffer(node.vector, "<f4"))
            if node.rank is None:
                last_rank += 1
                power = draft.lowest_power() if node.power is None else node.power
                draft.nodes[key] = node._replace(
                    rank=last_rank, power=power, vector=None, reason=None, duplicate_of=None
                )
        draft.record = replace(draft.record, last_rank=last_rank)
        unjoined = [key for key in keys if draft.record.source_label and not draft[key].sources]
        values = {value: key for key in unjoined for value in (draft[key].name or key, key)}
        for row in matches.nodes_with(draft.db, draft.record, values):
            node = draft[key := values[row["value"]]]
            sources = sorted([*node.sources, SourceNode(row["id"], key, row["value"])])
            draft.nodes[key] = node._replace(sources=tuple(sources))

    def _report(self, leaving: list[str], present: list[str]) -> None:
        draft = self.draft
        gone = {k for k in leaving if not draft.decision(k).removed and not draft.survivor(k)}
        lapsed = [f"your edits of {draft[key].name}" for key in gone if draft.decision(key)]
        for key in present if gone else ():
            if (edge := self.before[key].edge) and edge.pinned and edge.parent in gone:
                lapsed.append(f"{draft[key].name} under {self.before[edge.parent].name}")
        if lapsed:
            log.warning(
                "%s, since an entity is gone. That ends if it comes back: %s.",
                *(
                    counted(len(lapsed), "decision no longer applies", "decisions no longer apply"),
                    some(sorted(lapsed), 20),
                ),
            )


def _remains(node: Node, said: Decision, is_retired: bool) -> Node:
    """What stays of a node that is not in the tree: its decisions, for the day that it is back."""
    if not said and not is_retired:
        return ABSENT
    return Node(
        "Removed",
        name=node.name,
        details=node.details if said.removed or is_retired else None,
        made_by="hand" if said.removed else "arborvec" if is_retired else None,
        merged_keys=node.merged_keys if said.removed else said.merged,
        decision=node.decision,
        listed_as=node.listed_as,
    )


def _with_fields(node: Node, said: Decision) -> Node:
    """A node with the name, kind, definition, aliases, labels and merges that were decided."""
    name, label = said.name or node.name, node.label
    if node.in_tree and said.is_category is not None:
        label = "Category" if said.is_category else "Entity"
    barred = {*said.dropped_aliases, *([name] if said.name or said.aliases else ())}
    return node._replace(
        label=label,
        name=name,
        definition=node.definition if said.definition is None else said.definition or None,
        aliases=tuple(a for a in dict.fromkeys(node.aliases + said.aliases) if a not in barred),
        merged_keys=tuple(dict.fromkeys(node.merged_keys + said.merged)),
        details=with_decided(node.details, said),
        named=said.name is not None,
        merged=bool(said.merged),
    )

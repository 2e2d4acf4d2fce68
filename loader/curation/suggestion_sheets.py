"""Proposals spelt out for a person: as rows, and as the user's own table with more columns."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from arborvec.loader.core.terms import Terms
from arborvec.loader.placement.placer import ITEM, Proposal

# The score from which a summary counts an answer as sure.
SURE = 0.7
_NO_ANSWER = Proposal([""], [None], "the row has no name or no vector")


class Catalogue(NamedTuple):
    """Every row of a source, and its own columns by heading if it is a table."""

    terms: Terms
    cells: dict[str, list[Any]]


class Parent(NamedTuple):
    name: str | None
    path: str | None


# By key.
Parents = Mapping[str, Parent]


def _parent(parents: Parents, key: str | None) -> Parent:
    return parents[key] if key else Parent(None, None)


def listed(name: str, key: str, found: Proposal, parents: Parents) -> list[dict[str, Any]]:
    """One row for each of a newcomer's suggested parents."""
    broader, chance = found.broader or (None, None)
    return [
        {
            "name": name,
            "rank": place + 1,
            "parent": _parent(parents, parent).name,
            "parent_key": parent,
            "score": found.scores[place],
            "distance": found.distances[place],
            "key": key,
            "path": _parent(parents, parent).path or "",
            "reason": found.reasons[place] if found.reasons else found.reason,
            "duplicate": _parent(parents, found.duplicate).path,
            "duplicate_key": found.duplicate,
            "kind": found.kind,
            "broader_path": _parent(parents, broader).path,
            "broader_key": broader,
            "broader_score": chance,
        }
        for place, parent in enumerate(found.parents)
    ]


class Sheet:
    """Gathers one answer for each row of a catalogue, in order. `add` reads the result.

    The runners-up are whole paths, which can be pasted over `parent` whatever names repeat.
    """

    def __init__(self, catalogue: Catalogue, parents: Parents, top: int) -> None:
        self._catalogue, self._parents, self._top = catalogue, parents, top
        self._added: dict[str, list[Any]] = defaultdict(list)
        self.counts = Counter[str]()

    def append(self, answer: Proposal | None) -> None:
        found, parents = answer or _NO_ANSWER, self._parents
        best, (broader, chance) = _parent(parents, found.parents[0]), found.broader or (None, None)
        cells = {
            "parent": best.name,
            "score": _rounded(found.scores[0]),
            "parent_path": best.path,
            "broader_path": _parent(parents, broader).path,
            "broader_score": _rounded(chance),
            "reason": found.reason,
            "duplicate": _parent(parents, found.duplicate).path,
        }
        for place in range(1, self._top):
            has = place < len(found.parents)
            cells[f"parent_{place + 1}"] = (
                has and _parent(parents, found.parents[place]).path
            ) or None
            cells[f"score_{place + 1}"] = _rounded(found.scores[place]) if has else None
        cells |= {"parent_key": found.parents[0] or None, "kind": found.kind}
        for name, cell in cells.items():
            self._added[name].append(cell)
        self.counts["rows"] += 1
        if found.kind:
            self.counts["sure"] += (found.scores[0] or 0) >= SURE
            self.counts["duplicates"] += bool(found.duplicate)

    def columns(self) -> dict[str, list[Any]]:
        """The user's columns, and then the answers. A heading that is taken gets a prefix."""
        (terms, own), added = self._catalogue, dict(self._added)
        if ITEM not in added["kind"]:
            del added["broader_path"], added["broader_score"]
        if not any(added["kind"]):
            del added["kind"]
        if not own:
            return {"name": terms.names} | added | _carried(terms)
        columns = dict(own)
        taken = {str(heading).strip().casefold(): heading for heading in own}
        if terms.kinds and "kind" in taken and "kind" in added:
            said = zip(columns[taken["kind"]], terms.kinds, added.pop("kind"), strict=True)
            columns[taken["kind"]] = [cell if kind else told for cell, kind, told in said]
        for name, cells in added.items():
            while name in taken:
                name = f"suggested_{name}"
            columns[name] = cells
        return columns


def _rounded(score: float | None) -> float | None:
    return None if score is None else _thousandths(round(1000 * score))


@cache
def _thousandths(count: int) -> float:
    """One object for each value, which in a million rows saves much memory."""
    return count / 1000


def _carried(terms: Terms) -> dict[str, list[Any]]:
    """What `add` needs of terms that came in no table."""
    fields = {"key": terms.ids, "definition": terms.definitions, "aliases": terms.aliases}
    columns: dict[str, list[Any]] = {
        n: list(each) for n, each in fields.items() if each and any(each)
    }
    if terms.vectors.shape[1] and not terms.encoder:
        columns["vector"] = [json.dumps([float(str(x)) for x in row]) for row in terms.vectors]
    return columns

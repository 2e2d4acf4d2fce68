"""Pasted text as a table of newcomers, with a note on every line that is not taken as it stands."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count

from arborvec.errors import InputError
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.core.siblings import fold
from arborvec.loader.readers.files import check_text
from arborvec.loader.readers.headings import ENDING, columns_of, header_score, is_level, parsed
from arborvec.review_page.outline import Outline

_STEP = re.compile(r"\s+[>›»→]\s+")
# These stand inside names too, so they part a path only after a node of the tree.
_DOUBTFUL_STEP = re.compile(r"\s*[>/]\s*")
_NAME_ROLES = ("name", "child", "path")
_PLACE_ROLES = ("path", "category", "categories")
_OF_THE_TERM = ("key", "definition", "parent", "parent_key")


@dataclass
class _Term:
    name: str
    key: str = ""
    definition: str = ""
    # As it was pasted, and then as a key.
    path: list[str] = field(default_factory=list)
    parent: str | None = None
    # The cells that `add` reads by itself, such as aliases and the kind.
    others: list[str] = field(default_factory=list)


class Paste:
    """`table` is for `add`, and is empty if nothing is new. `notes` are for the user."""

    def __init__(self, outline: Outline, text: str) -> None:
        check_text("The pasted text", [text])
        self._outline, self._headings = outline, list[str]()
        self.notes: list[str] = []
        self._merged = {old: k for k, node in outline.entities.items() for old in node.merged_keys}
        self._waiting = {_plain(node.name or ""): node for node in outline.waiting.values()}
        self._kept: dict[str, _Term] = {}
        self._by_name: dict[str, list[_Term]] = {}
        # A pasted parent comes before its pasted children.
        for term in sorted(self._terms(_cells(text)), key=lambda term: len(term.path)):
            self._find_parent(term)
            if not (self._repeats(term) or self._is_there(term)):
                term.key = term.key or self._free_key(term)
                self._kept[term.key] = term
                self._by_name.setdefault(_plain(term.name), []).append(term)

    @property
    def table(self) -> list[list[str]]:
        rows = [
            [term.name, term.key, term.definition, term.parent or "", *term.others]
            for term in self._kept.values()
        ]
        return rows and [["name", "key", "definition", "parent_key", *self._headings], *rows]

    def _terms(self, rows: list[list[str]]) -> list[_Term]:
        has_heading = max(len(rows), len(rows[0])) > 1 and _is_heading(rows[0])
        if has_heading and len(rows[0]) == 1:
            self.notes.append(f"“{rows[0][0]}” was taken as a heading, and not as a term.")
        if len(levels := self._levels(rows, has_heading)) > 1:
            rows = [_with_path(row, levels) for row in rows]
            rows[0][0] = "name" if has_heading else rows[0][0]
        width = len(rows[0])
        roles = self._by_heading(rows.pop(0)) if has_heading else self._by_content(rows)
        others = [at for at in range(width) if at not in roles.values()] * has_heading
        terms = []
        for row in rows:
            cells = dict.fromkeys(_OF_THE_TERM, "") | {role: row[at] for role, at in roles.items()}
            *path, name = self._steps(cells["name"])
            if not name:
                self.notes.append(f"A row has no name, and was left out: {' '.join(row).strip()}")
                continue
            if parent := cells["parent"] or cells["parent_key"]:
                path = self._steps(parent)
                path = path[:-1] if len(path) > 1 and path[-1] == name else path
            rest = [row[at] for at in others]
            terms.append(_Term(name, cells["key"], cells["definition"], path, None, rest))
        return terms

    def _levels(self, rows: list[list[str]], has_heading: bool) -> list[int]:
        """The columns that together give each term's path, if any do."""
        if has_heading:
            levels = [at for at, text in enumerate(rows[0]) if is_level(parsed(text).subject)]
            return [] if columns_of(rows[0], "name", below=ENDING) else levels
        # Two cells that lead down the tree are no name and definition.
        for end in range(len(rows[0]) - 1, 1, -1):
            if 2 * sum(bool(self._nodes_at(row[:end])) for row in rows) > len(rows):
                is_name = sum(_words(row[end]) for row in rows) <= 4 * len(rows)
                return list(range(end + is_name))
        return []

    def _by_heading(self, header: list[str]) -> dict[str, int]:
        roles = {role: at[0] for role in _OF_THE_TERM if (at := columns_of(header, role))}
        free = [at for at in range(len(header)) if at not in roles.values()]
        roles["name"] = next(chain(columns_of(header, *_NAME_ROLES), free, [0]))
        filed_under = [at for at in columns_of(header, *_PLACE_ROLES) if at != roles["name"]]
        if filed_under and not roles.keys() & {"parent", "parent_key"}:
            roles["parent"] = filed_under[0]
        self._headings = [text for at, text in enumerate(header) if at not in roles.values()]
        # A few columns with no role are no vector.
        if 0 < len(unused := [text for text in self._headings if not parsed(text).role]) < 8:
            self.notes.append(f"These columns are not kept: {', '.join(unused)}.")
        return roles

    def _by_content(self, rows: list[list[str]]) -> dict[str, int]:
        """Names come first. A column of nodes holds parents, and the wordiest other definitions."""
        columns = [list(filter(None, cells)) for cells in zip(*rows, strict=True)]
        texts = [at for at, cells in enumerate(columns) if any(map(str.isalpha, "".join(cells)))]
        roles = {}
        for at in reversed(texts) if len(texts) > 1 else ():
            known = [bool(self._nodes_at(self._steps(cell))) for cell in columns[at][:200]]
            # Known names that definitions follow are the terms themselves.
            is_names = at == texts[0] and max(map(_words, columns[texts[1]])) > 3
            if 2 * sum(known) > len(known) and not is_names and "parent" not in roles:
                roles["parent"] = at
        texts = [at for at in texts if at not in roles.values()] or [0]
        wordy = [at for at in texts if not all(map(_is_code, columns[at]))] or texts
        roles["name"] = wordy[0]
        if wordy[1:]:
            roles["definition"] = max(wordy[1:], key=lambda at: sum(map(_words, columns[at])))
        if len(columns) > 1:
            taken = {at: f"the {role}" for role, at in roles.items()}
            told = (f"column {at + 1} is {taken.get(at, 'left out')}" for at in range(len(columns)))
            self.notes.append(f"The cells have no headings, so {', '.join(told)}.")
        return roles

    def _steps(self, text: str) -> list[str]:
        steps = _STEP.split(text)
        if len(steps) == 1 and not self._outline.named(text):
            doubtful = _DOUBTFUL_STEP.split(text)
            if len(doubtful) > 2 or (len(doubtful) == 2 and ">" in text):
                return doubtful if doubtful[-1] and self._nodes_at(doubtful[:-1]) else steps
        return steps

    def _nodes_at(self, path: list[str]) -> list[str]:
        """The entities whose path ends so, by any of their parents."""

        def ends_so(key: str, names: list[str]) -> bool:
            node = self._outline.entities.get(key)
            if not node or fold(node.name or "") != fold(names[-1]):
                return False
            return len(names) == 1 or any(ends_so(parent, names[:-1]) for parent in node.above)

        found = [key for key in self._outline.named(path[-1]) if ends_so(key, path)]
        return found or [key for key in [PATH_MARK.join(path)] if key in self._outline.entities]

    def _find_parent(self, term: _Term) -> None:
        if not term.path:
            return
        pasted = [
            each.key
            for each in self._by_name.get(_plain(term.path[-1]), ())
            if each.parent and _ends_alike([*each.path, each.name], term.path)
        ]
        if len(found := pasted or self._nodes_at(term.path)) == 1:
            term.parent = found[0]
        else:
            cause = "Several nodes are" if found else "The tree has no node"
            place = PATH_MARK.join(term.path)
            self.notes.append(f"{cause} called “{place}”, so “{term.name}” gets no parent from it.")

    def _repeats(self, term: _Term) -> bool:
        """Whether an earlier line says the same. That one gets its definition, if it lacks one."""
        for first in self._by_name.get(_plain(term.name), ()):
            differ = (
                ours and theirs and _plain(ours) != _plain(theirs)
                for ours, theirs in (
                    (first.definition, term.definition),
                    (first.parent, term.parent),
                    (first.key, term.key),
                    *zip(first.others, term.others, strict=True),
                )
            )
            if not any(differ):
                first.definition = first.definition or term.definition
                first.parent = first.parent or term.parent
                first.others = [a or b for a, b in zip(first.others, term.others, strict=True)]
                self.notes.append(f"“{term.name}” repeats “{first.name}”, and was taken once.")
                return True
        return False

    def _is_there(self, term: _Term) -> bool:
        """Whether the tree or the queue has all that it says. With more to say, it gets a card."""
        outline, wanted = self._outline, _plain(term.name)
        if key := self._merged.get(term.key) or (term.key in outline.entities and term.key):
            self.notes.append(f"“{term.name}” has the key of {self._path(key)}, and was left out.")
            return True
        if first := self._kept.get(term.key):
            self.notes.append(f"“{term.name}” has the key of “{first.name}”, and was left out.")
            return True
        twins = [k for k in outline.named(term.name) if _plain(outline.entities[k].name) == wanted]
        twins += [self._merged[term.name]] if term.name in self._merged else []
        if term.parent:
            twins = [key for key in twins if term.parent in outline.entities[key].above]
        elif term.path:
            twins = []
        for key in twins:
            if term.definition in ("", outline.entities[key].definition):
                self.notes.append(f"“{term.name}” is in the tree already, as {self._path(key)}.")
                return True
        if twins:
            term.parent = None
            self.notes.append(
                f"“{term.name}” is in the tree already, as {self._path(twins[0])}. It waits with "
                "its own definition, to be merged or filed."
            )
        waiting = self._waiting.get(wanted)
        if waiting and not term.parent and term.definition in ("", waiting.definition):
            self.notes.append(f"“{term.name}” waits already.")
            return True
        return False

    def _free_key(self, term: _Term) -> str:
        """Its name, unless that is another's key. A newcomer that waits is only said again."""
        longer = PATH_MARK.join([*term.path[-1:], term.name])
        keys = chain([term.name, longer], (f"{longer} [{number}]" for number in count(2)))

        def is_free(key: str) -> bool:
            if waiting := self._outline.waiting.get(key):
                is_it = waiting.name == term.name and not (waiting.definition and term.definition)
                return is_it and key not in self._kept
            return all(
                key not in each for each in (self._outline.entities, self._merged, self._kept)
            )

        return next(filter(is_free, keys))

    def _path(self, key: str) -> str:
        keys = [key, *self._outline.ancestors(key)][:4]
        names = (self._outline.entities[each].name or "" for each in reversed(keys))
        return f"“{' › '.join(names)}”"


def _cells(text: str) -> list[list[str]]:
    """Rows of equal length. A spreadsheet quotes a cell that holds a line break."""
    rows = [line.split("\t") for line in text.splitlines()]
    if "\t" in text:
        with suppress(csv.Error):
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
    rows = [cells for row in rows if any(cells := [cell.strip() for cell in row])]
    if not rows:
        raise InputError("There is no term to add. Paste one a line.")
    if all(sum(map(bool, row)) == 1 for row in rows):
        return [["".join(row)] for row in rows]
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def _with_path(row: list[str], levels: list[int]) -> list[str]:
    path = PATH_MARK.join(filter(None, (row[at] for at in levels)))
    return [path, *(cell for at, cell in enumerate(row) if at not in levels)]


def _is_heading(cells: list[str]) -> bool:
    if len(cells) > 1:
        sure, likely = header_score(cells)
        return likely > 1 or (sure == 1 and max(map(_words, cells)) <= 3)
    role, rank, subject, _ = parsed(cells[0])
    is_name = role in (*_NAME_ROLES, "category", "categories") and rank < ENDING
    about = subject.removeprefix("new_")
    return is_name or (role == "name" and is_level(subject)) or about in ("terms", "categories")


def _plain(text: str | None) -> str:
    return " ".join((text or "").casefold().split())


def _ends_alike(first: list[str], second: list[str]) -> bool:
    return all(_plain(a) == _plain(b) for a, b in zip(first[::-1], second[::-1], strict=False))


def _words(text: str) -> int:
    return len(text.split())


def _is_code(text: str) -> bool:
    return _words(text) == 1 and any(map(str.isdigit, text))

"""Records that hold one another, or name one another, gathered into a table."""

from dataclasses import replace
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.views import MAX_LEVELS
from arborvec.loader.readers.account import undefined_parents
from arborvec.loader.readers.files import File
from arborvec.loader.readers.frames import Frame, open_records
from arborvec.output import log

TOP = -1


class Nesting:
    """One row a node. Records with one id are one node."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.records: list[dict[str, Any]] = []
        self.rows: dict[str, int] = {}
        self._depths: list[int] = []
        self._holders: list[list[int]] = []
        # The ids that a row gives as its parents, which win over its holders. Empty is the top.
        self.stated: dict[int, list[str]] = {}

    def add(
        self, record: dict[str, Any], holder: int = TOP, key: str = "", *, is_full: bool = False
    ) -> int:
        row = self.rows.setdefault(key, len(self.records)) if key else len(self.records)
        depth = 1 if holder == TOP else self._depths[holder] + 1
        if depth > MAX_LEVELS:
            raise too_deep(self.file)
        if row == len(self.records):
            self.records.append(record)
            self._holders.append([])
            self._depths.append(depth)
        else:
            # A record says more than a mention of it does.
            before = self.records[row]
            self.records[row] = before | record if is_full else record | before
        self.hold(row, holder)
        return row

    def hold(self, row: int, holder: int) -> None:
        if holder != TOP and holder not in self._holders[row]:
            self._holders[row].append(holder)

    def state(self, row: int, parents: list[str]) -> None:
        if parents:
            self.stated[row] = [*self.stated.get(row, ()), *parents]

    def frame(self) -> Frame:
        source, parents, missing, overruled = str(self.file.path), self._holders, [], 0
        for row, keys in self.stated.items():
            found = [self.rows[key] for key in keys if key in self.rows]
            missing += [key for key in keys if key not in self.rows and not parents[row]]
            if found or not keys:
                overruled += bool(set(parents[row]) - set(found))
                parents[row] = found
        if overruled:
            log.warning(
                "%s: %d nodes are also listed under others than the parents that they name. "
                "Those that they name are used.",
                *(source, overruled),
            )
        undefined_parents(source, missing, "Those edges are left out.")
        return replace(open_records(source, self.records, self.file.format), nesting=parents)


def too_deep(file: File) -> InputError:
    return InputError(f"{file.path} is nested over {MAX_LEVELS} levels deep, which is the limit.")

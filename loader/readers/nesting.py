"""Records that hold one another, or name one another, gathered into a table."""

from dataclasses import replace
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.terms import check_size
from arborvec.loader.core.views import MAX_LEVELS
from arborvec.loader.readers.account import undefined_parents
from arborvec.loader.readers.files import File
from arborvec.loader.readers.frames import Frame, open_records

TOP = -1


class Nesting:
    """One row a node. Records with one id are one node."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.records: list[dict[str, Any]] = []
        self.rows: dict[str, int] = {}
        self._depths: list[int] = []
        # Each row's holders, and the ids that it gives as its parents, which win over those.
        self._holders: list[list[int]] = []
        self._stated: dict[int, list[str]] = {}
        self._tops: set[int] = set()

    def add(
        self, record: dict[str, Any], holder: int = TOP, key: str = "", *, is_full: bool = False
    ) -> int:
        row = self.rows.setdefault(key, len(self.records)) if key else len(self.records)
        depth = 1 if holder == TOP else self._depths[holder] + 1
        if depth > MAX_LEVELS:
            raise too_deep(self.file)
        if row == len(self.records):
            check_size(str(self.file.path), row, 0)
            self.records.append({})
            self._holders.append([])
            self._depths.append(depth)
        # A record says more than a mention of it does.
        before = self.records[row]
        self.records[row] = before | record if is_full else record | before
        self.hold(row, holder)
        return row

    def hold(self, row: int, holder: int) -> None:
        self._holders[row] += [holder] * (holder != TOP)

    def put_at_top(self, row: int) -> None:
        self._tops.add(row)

    def state(self, row: int, parents: list[str]) -> None:
        self._stated.setdefault(row, []).extend(parents)

    def frame(self) -> Frame:
        source, parents, missing = str(self.file.path), [], []
        for row, holders in enumerate(self._holders):
            stated, holders = self._stated.get(row, []), [] if row in self._tops else holders
            found = [self.rows[key] for key in stated if key in self.rows] or holders
            missing += [key for key in stated if key not in self.rows and not holders]
            parents.append(list(dict.fromkeys(found)))
        undefined_parents(source, missing, "Those edges are left out.")
        return replace(open_records(source, self.records, self.file.format), nesting=parents)


def too_deep(file: File) -> InputError:
    return InputError(f"{file.path} is nested over {MAX_LEVELS} levels deep, which is the limit.")

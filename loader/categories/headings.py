"""A shipped tree of everyday names for categories, each with a few examples."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from arborvec.loader.core.arrays import ROOT, Floats
from arborvec.loader.core.languages import ENGLISH

_FOLDER = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Headings:
    """Each heading comes before those under it."""

    names: list[str]
    parents: list[int]
    examples: list[list[str]]

    @cached_property
    def under(self) -> Floats:
        """Headings by headings: 1 where the first is the second, or lies under it."""
        under = np.eye(len(self.names), dtype=np.float32)
        for number, parent in enumerate(self.parents):
            if parent != ROOT:
                under[number] += under[parent]
        return under

    @cached_property
    def tops(self) -> list[int]:
        return [number for number, parent in enumerate(self.parents) if parent == ROOT]

    def names_in(self, lang: str) -> list[str]:
        """The headings' names in a language. Empty if they are not translated into it."""
        if lang == ENGLISH:
            return self.names
        (_, *languages), *rows = (line.split("|") for line in _lines("translations.txt"))
        if lang not in languages:
            return []
        translated = {row[0]: row[1 + languages.index(lang)] for row in rows}
        return [translated.get(name, name) for name in self.names]


@cache
def read_headings() -> Headings:
    headings, path = Headings([], [], []), [ROOT]
    for number, line in enumerate(_lines("headings.txt")):
        name, _, examples = line.strip().partition(": ")
        del path[1 + len(line) - len(line.lstrip()) :]
        headings.names.append(name)
        headings.parents.append(path[-1])
        headings.examples.append(examples.split(", ") if examples else [])
        path.append(number)
    return headings


def _lines(file: str) -> list[str]:
    lines = (_FOLDER / file).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]

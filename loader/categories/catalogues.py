"""The shipped trees of names: everyday headings with examples, and public taxonomies."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.languages import ENGLISH

_FOLDER = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Catalogue:
    """A tree of names. Each comes before those under it."""

    source: str
    names: list[str]
    parents: list[int]
    examples: list[list[str]]

    @cached_property
    def under(self) -> sparse.csr_array:
        """Names by names: 1 where the first is the second, or lies under it."""
        paths: list[list[int]] = []
        for number, parent in enumerate(self.parents):
            paths.append([number] if parent == ROOT else [*paths[parent], number])
        starts = np.cumsum([0, *map(len, paths)])
        return sparse.csr_array((np.ones(starts[-1], np.float32), np.concatenate(paths), starts))

    @cached_property
    def tops(self) -> list[int]:
        return [number for number, parent in enumerate(self.parents) if parent == ROOT]


def read_headings() -> Catalogue:
    """The everyday headings, in English."""
    return _read("headings.txt")


def headings_in(lang: str) -> list[str]:
    """The headings' names in a language. Empty if they are not translated into it."""
    names = read_headings().names
    if lang == ENGLISH:
        return names
    (_, *languages), *rows = (line.split("|") for line in _lines("translations.txt"))
    if lang not in languages:
        return []
    translated = {row[0]: row[1 + languages.index(lang)] for row in rows}
    return [translated.get(name, name) for name in names]


def read_taxonomies(lang: str) -> list[Catalogue]:
    """The public taxonomies that are shipped in this language."""
    return [_read(file.name) for file in sorted(_FOLDER.glob(f"*.{lang}.txt"))]


@cache
def _read(file: str) -> Catalogue:
    catalogue, path = Catalogue(file.partition(".")[0], [], [], []), [ROOT]
    for number, line in enumerate(_lines(file)):
        name, _, examples = line.strip().partition(": ")
        del path[1 + len(line) - len(line.lstrip()) :]
        catalogue.names.append(name)
        catalogue.parents.append(path[-1])
        catalogue.examples.append(examples.split(", ") if examples else [])
        path.append(number)
    return catalogue


def _lines(file: str) -> list[str]:
    lines = (_FOLDER / file).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]

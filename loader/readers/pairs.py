"""Hypernym pairs from files: tables, BLESS, TExEval, SemEval, LHD's N-Triples and SKOS."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.pairs import Pair
from arborvec.loader.readers.files import open_text, suffix
from arborvec.loader.readers.table import Line, column_named, from_text, is_number, read_lines
from arborvec.settings import PathLike

Pairs = PathLike | Iterable[tuple[str, str]]

_LOW = ("key", "hyponym", "child", "narrower", "name", "term", "source", "word1")
_HIGH = ("parent_key", "hypernym", "parent", "broader", "target", "word2")
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_BLESS_RELATIONS = {"hyper", "coord", "mero", "attri", "event", "random-n", "random-j", "random-v"}


def read_pairs(path: PathLike) -> Iterator[Pair]:
    """The pairs of a file, as a stream."""
    if suffix(path) in (".nt", ".ttl", ".rdf"):
        from arborvec.loader.readers import rdf

        found = rdf.read_triples(path) if suffix(path) == ".nt" else rdf.read_skos(path)
    elif re.search(r"\.(data|gold)\.txt$", str(path)):
        found = (Pair(term, high) for term, highs in read_semeval(path).items() for high in highs)
    else:
        found = _table(path)
    first = next(found, None)
    if first is None:
        raise InputError(f"{path} has no pairs.")
    return chain([first], found)


def read_semeval(path: PathLike) -> dict[str, list[str]]:
    """Terms with their gold hypernyms, from either of the task's two files."""
    sides: list[Any] = []
    for kind in ("data", "gold"):
        with open_text(Path(re.sub(r"\.(data|gold)\.txt$", f".{kind}.txt", str(path)))) as stream:
            sides.append([line.strip().split("\t") for line in stream.read().strip().split("\n")])
    if len(sides[0]) != len(sides[1]):
        raise InputError(f"{path} and its twin differ in their number of lines.")
    return {term[0]: [high for high in gold if high] for term, gold in zip(*sides, strict=True)}


def _table(path: PathLike) -> Iterator[Pair]:
    lines = read_lines(path, spaces=True)
    sample = list(islice(lines, 20))
    if not sample:
        return
    first = sample[0].cells
    if len(first) == 4 and first[2] in _BLESS_RELATIONS:
        yield from _bless(chain(sample, lines))
        return
    low, high = column_named(first, _LOW), column_named(first, _HIGH)
    if low is not None and high is not None:
        if column_named(first, ["parent_key"]) is None:
            low = column_named(first, [*_LOW[1:], "key"])
        label, sample = column_named(first, ("label", "true", "is_hypernym", "gold")), sample[1:]
        if not all(line.cell(label).lower() in _TRUTH for line in sample):
            label = None
    elif all(len(line.cells) == 3 and line.cells[0].isdigit() for line in sample) and not all(
        is_number(line.cells[2]) or line.cells[2].lower() in _TRUTH for line in sample
    ):
        low, high, label = 1, 2, None
    else:
        labelled = sum(line.cell(2).lower() in _TRUTH for line in sample) * 2 > len(sample)
        # Between blanks, a third word is more likely part of a term than a remark.
        low, high, label = 0, 1, 2 if labelled or sample[0].separator == " " else None
    for line in chain(sample, lines):
        # In an exported tree, an empty parent is the root.
        if not line.cell(high) and column_named(first, ("parent", "parent_key")) is not None:
            continue
        if not (line.cell(low) and line.cell(high)):
            raise line.error("a pair needs a hyponym and a hypernym.")
        truth = _TRUTH.get(line.cell(label).lower() or "true")
        if truth is None:
            raise line.error(
                f"{line.cell(label)!r} is not True or False. Separate terms that hold spaces "
                f"by tabs."
            )
        yield Pair(from_text(line.cell(low)), from_text(line.cell(high)), true=truth)


def _bless(lines: Iterator[Line]) -> Iterator[Pair]:
    """Its noun pairs: hypernyms are true, and the other relations false."""
    for line in lines:
        if line.cell(3).endswith("-n"):
            low, high = line.cells[0].removesuffix("-n"), line.cells[3].removesuffix("-n")
            yield Pair(low, high, true=line.cells[2] == "hyper")


def pairs_from(
    source: Pairs, *, columns: ColumnChoice = ANY_COLUMNS, lang: str = "eng"
) -> Iterable[Pair]:
    """The pairs of a file, or of (child, parent) tuples."""
    if isinstance(source, str | Path):
        return read_pairs(source)
    return (pair if isinstance(pair, Pair) else Pair(*pair) for pair in source)  # type: ignore[union-attr]

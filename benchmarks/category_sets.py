"""The flat lists of the categories benchmark, each with the gold groups that are hidden from it."""

import csv
import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from common import data

from arborvec.evaluation.categories import Groups, groups_of

TAGS = Path(__file__).with_name("tags")


class FlatList(NamedTuple):
    names: list[str]
    gold: Groups
    lang: str = "eng"
    definitions: list[str | None] | None = None
    # Each item's own gold category, where the list has one.
    labels: list[str] | None = None
    # The shipped taxonomy that holds the answers, and must be left out.
    source: str | None = None


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def tag_lines(name: str) -> list[tuple[list[str], list[list[str]]]]:
    """Each line's path, and the spellings of each of its tags."""
    lines = (TAGS / f"{name}.txt").read_text("utf-8").splitlines()
    parts = [line.split(": ") for line in lines if not line.startswith("#")]
    return [
        (path.split(" > ") if path else [], [tag.split("=") for tag in tags.split(", ")])
        for path, tags in parts
    ]


def tags(name: str) -> FlatList:
    above = {
        spelling: [(tuple(path[: level + 1]), step) for level, step in enumerate(path)]
        for path, found in tag_lines(name)
        for spellings in found
        for spelling in spellings
    }
    return FlatList(sorted(above), groups_of(above))


def leaves(folder: Path, seed: int, size: int = 500, under: str | None = None) -> FlatList:
    """Leaves at random, by name only. `under` keeps those below the node of that name."""
    names = {row["id"]: row["name"] for row in rows_of(folder / "terms.tsv")}
    parents = defaultdict(list)
    for edge in rows_of(folder / "edges.tsv"):
        parents[edge["child_id"]].append(edge["parent_id"])
    above = defaultdict(set)
    for leaf in parents.keys() - {parent for found in parents.values() for parent in found}:
        level, nodes = {leaf}, set()
        while level := {up for node in level for up in parents.get(node, ())} - nodes:
            nodes |= level
        if under is None or under in map(names.get, nodes):
            above[names[leaf]] |= {(node, names[node]) for node in nodes}
    drawn = random.Random(seed).sample(sorted(above), min(size, len(above)))
    lang = "deu" if folder.name.endswith("-de") else "eng"
    gold = groups_of({name: sorted(above[name]) for name in drawn})
    return FlatList(drawn, gold, lang, source=folder.name.partition("-")[0])


def messages(part: int, size: int = 2000) -> FlatList:
    """One of the disjoint parts of banking77, shuffled."""
    rows = rows_of(data("taxonomies/banking77/items.tsv"))
    labels = {row["text"].strip(): row["label"].replace("_", " ") for row in rows}
    drawn = random.Random(0).sample(sorted(labels), len(labels))[part * size : (part + 1) * size]
    gold = groups_of({text: [(labels[text], labels[text])] for text in drawn})
    return FlatList(drawn, gold, labels=[labels[text] for text in drawn])


def real_list(path: str, lang: str = "eng") -> FlatList:
    """A table with `name`, and perhaps `definition` and a path in `category`."""
    rows = list({row["name"]: row for row in rows_of(data(f"lists/{path}"))}.values())
    paths = [row.get("category", "").replace("_", " & ").split(" > ") for row in rows]
    definitions = [row.get("definition") or None for row in rows]
    found = _with_paths([row["name"] for row in rows], paths)
    return found._replace(lang=lang, definitions=definitions if any(definitions) else None)


def filed_items(name: str, size: int = 1000) -> FlatList:
    """Items at random that people have filed under a taxonomy, with its top three levels."""
    folder = data(f"items/{name}")
    names = {row["id"]: row["name"] for row in rows_of(folder / "terms.tsv")}
    parents = {edge["child_id"]: edge["parent_id"] for edge in rows_of(folder / "edges.tsv")}
    paths = {}
    for row in rows_of(folder / "items.tsv"):
        path = [row["category_id"]]
        while path[0] in parents:
            path.insert(0, parents[path[0]])
        paths[row["text"].strip()] = [names[node] for node in path[:3]]
    drawn = random.Random(0).sample(sorted(paths), size)
    return _with_paths(drawn, [paths[text] for text in drawn])


def _with_paths(names: list[str], paths: list[list[str]]) -> FlatList:
    above = {
        name: [(tuple(path[: level + 1]), step) for level, step in enumerate(path)]
        for name, path in zip(names, paths, strict=True)
    }
    labels = [path[-1] for path in paths]
    return FlatList(names, groups_of(above), labels=labels if any(labels) else None)

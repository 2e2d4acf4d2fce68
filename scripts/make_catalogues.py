"""Write the public taxonomies that lend their names to categories.

    python scripts/make_catalogues.py

It reads the folder that ARBORVEC_DATA names, and needs `pip install trove-classifiers`. Every
`taxonomies/shopify-LANG/raw/categories.txt` there gives a file for its language.
"""

import csv
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from arborvec.loader.core.languages import ENGLISH, language_code
from arborvec.loader.text.language import words_of

FOLDER = Path(__file__).parents[1] / "loader" / "categories"
MOST_WORDS = 5
Branch = tuple[str, ...]


def shopify(file: Path) -> Iterator[Branch]:
    """Less the deep names that only add a word to their parent's, which the items' words give."""
    for line in file.read_text("utf-8").splitlines():
        if line.startswith("gid:"):
            path = tuple(line.partition(" : ")[2].split(" > "))
            above = {word[:5] for step in path[-2:-1] for word in words_of(step)}
            repeats = any(word[:5] in above for word in words_of(path[-1]))
            if len(path) <= 3 or (len(path) <= 5 and (not repeats or " & " in path[-2])):
                yield path


def iab(file: Path) -> Iterator[Branch]:
    with file.open(encoding="utf-8", newline="") as lines:
        for row in list(csv.reader(lines, delimiter="\t"))[2:]:
            path = tuple(step.strip() for step in row[3:7] if step.strip())
            # These mark what advertisers avoid, and are no subjects.
            if path and path[0] != "Sensitive Topics":
                yield path


def soc(file: Path) -> Iterator[Branch]:
    """The major, minor and broad groups."""
    import openpyxl

    path: list[str] = []
    for group, _, title, *_ in openpyxl.load_workbook(file).worksheets[0].values:
        if group in (levels := ["Major", "Minor", "Broad"]):
            path[levels.index(group) :] = [str(title).strip()]
            yield tuple(path)


def trove() -> Iterator[Branch]:
    """Two levels of topics. Those below are mostly products and protocols."""
    from trove_classifiers import sorted_classifiers

    for classifier in sorted_classifiers:
        kind, *path = classifier.split(" :: ")
        acronym = any(re.search(r"^\S*[A-Z]{2}|\d", step) for step in path)
        branded = {"Desktop Environment", "Documentation"} & {*path[:1]} or "Emacs" in path
        if kind == "Topic" and len(path) <= 2 and not acronym and not branded:
            yield tuple(step.replace("/", " & ") for step in path)


def write(name: str, lang: str, credit: Iterable[str], branches: Iterable[Branch]) -> None:
    """One name a line, indented by its depth. What is under a name that is left out moves up."""
    given = set(branches)
    tree = set()
    for path in given:
        steps = (path[at] for at in range(len(path)) if path[: at + 1] in given)
        plain = (re.sub(r"\s*\(.*?\)", "", step).replace(" and ", " & ") for step in steps)
        tree.add(tuple(dict.fromkeys(filter(is_usable, plain))))
    lines = [f"# {line}".rstrip() for line in credit]
    lines.append("# Shortened by scripts/make_catalogues.py.")
    lines += [" " * (len(path) - 1) + path[-1] for path in sorted(tree - {()})]
    (FOLDER / f"{name}.{lang}.txt").write_text("\n".join(lines) + "\n", "utf-8")


def is_usable(name: str) -> bool:
    leftover = re.match(r"(Other|Miscellaneous|Sonstige|Andere)\b", name)
    return len(words_of(name)) <= MOST_WORDS and ":" not in name and not leftover


def main() -> None:
    data = os.environ.get("ARBORVEC_DATA") or sys.exit("Set ARBORVEC_DATA: see CONTRIBUTING.md.")
    folder = Path(data, "taxonomies")
    licence = (folder / "shopify-en/raw/LICENSE").read_text("utf-8").splitlines()
    for file in sorted(folder.glob("shopify-*/raw/categories.txt")):
        lang = language_code(file.parts[-3].partition("-")[2])
        write("shopify", lang, ["Shopify's Standard Product Taxonomy.", *licence], shopify(file))
    write(
        "iab",
        ENGLISH,
        ["IAB Tech Lab's Content Taxonomy 3.1. https://creativecommons.org/licenses/by/3.0/"],
        iab(folder / "iab-content/raw/Content Taxonomy 3.1.tsv"),
    )
    write(
        "soc",
        ENGLISH,
        ["The 2018 Standard Occupational Classification, by the US Bureau of Labor Statistics."],
        soc(folder / "soc-2018/raw/soc_2018_definitions.xlsx"),
    )
    write(
        "trove",
        ENGLISH,
        [
            "The topics of the Python Packaging Authority's trove-classifiers.",
            "https://www.apache.org/licenses/LICENSE-2.0",
        ],
        trove(),
    )


if __name__ == "__main__":
    main()

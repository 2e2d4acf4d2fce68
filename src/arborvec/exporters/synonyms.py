"""Rules for Solr, Elasticsearch and OpenSearch: a search for a term also finds what is under it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from unicodedata import ucd_3_2_0

from arborvec.exporters.export import Export
from arborvec.loader.core import shape
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.views import further_edges
from arborvec.loader.readers.table import EXPORT_FORMAT
from arborvec.output import log, some

# Children and grandchildren.
DEPTH = 2

_CONJUNCTION = re.compile(r",? (?:&|and|or|/|und|oder|et) ")
# A longer label is a sentence or a title.
_MOST_WORDS = 9
_CATCH_ALLS = {"other", "others", "misc", "miscellaneous", "general", "more", "all"}
# In "Cameras & Accessories", these mean nothing alone.
_FILLERS = _CATCH_ALLS | {
    *("accessories", "parts", "supplies", "equipment", "products", "services", "sets", "kits"),
    *("attachments", "components", "zubehör", "accessoires"),
}


def split_label(label: str) -> list[str]:
    """What a shopper would type for each half of a label.

    "Fresh & Frozen Fruits" shares its noun, "Dog Collars & Leashes" its first word, and
    "Bars & Restaurants" nothing.
    """
    if len(_CONJUNCTION.findall(label)) != 1 or len(label.split()) > _MOST_WORDS or "(" in label:
        return []
    parts = [part.split() for part in _CONJUNCTION.sub(", ", label).split(", ")]
    if not all(parts):
        return []
    first, last = parts[0], parts[-1]
    found = []
    for words in parts:
        is_alone = len(words) == 1
        if is_alone and len(last) > 1 and not _is_plural(words[0]):
            words = words + last[1:]
        elif len(last) > 1 and _is_plural(last[-1]) and not _is_plural(words[-1]):
            words = words + last[-1:]
        elif is_alone and len(first) > 1 and len(last) == 1 and _is_plural(first[-1]):
            words = first[:-1] + words
        # German leaves out the end of a compound: "Obst- & Gemüsesäfte".
        if not any(word.strip("-") != word for word in words):
            found.append(" ".join(words))
    return [part for part in found if part.lower() not in _FILLERS]


def _is_plural(word: str) -> bool:
    return bool(re.search(r"[^s'’iu]s$", word.lower()))


def write_synonyms(export: Export, path: Path) -> None:
    tree = export.tree
    # An item's name is a title, such as "Salt & Vinegar Chips", where a tree tells items apart.
    may_split = (tree.categories | (not tree.categories.any())).tolist()
    wholes = [
        _terms([name, *aliases]) for name, aliases in zip(tree.names, tree.aliases, strict=True)
    ]
    halves = [
        _terms(split_label(_plain(name))) if splits else []
        for name, splits in zip(tree.names, may_split, strict=True)
    ]
    if wordless := [name for name in tree.names if not _has_word(name)]:
        log.warning("Left out %d names with no letter or digit: %s.", len(wordless), some(wordless))
    children = _children(tree)

    def below(level: list[int]) -> Iterator[str]:
        for _ in range(export.depth or DEPTH):
            if not level:
                return
            yield from (term for row in level for term in wholes[row] + halves[row])
            level = list(dict.fromkeys(child for row in level for child in children[row]))

    def rules(row: int) -> Iterator[list[str]]:
        for term in wholes[row]:
            yield [term, *wholes[row], *halves[row], *below(children[row])]
        own = {term.lower() for child in children[row] for term in wholes[child] + halves[child]}
        for half in halves[row]:
            # Under "Fruits & Vegetables", a search for fruits must not find "Root Vegetables".
            foreign = _words(*halves[row]) - _words(half)
            mine = _words(half) - _words(*(other for other in halves[row] if other != half))
            named = ((child, _words(tree.names[child])) for child in children[row])
            fitting = [child for child, words in named if words & mine or not words & foreign]
            if half.lower() not in own:
                yield [half, *wholes[row], *below(fitting)]

    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write(
            f"# arborvec format {EXPORT_FORMAT}: a term => itself and the terms below it\n"
        )
        for row in range(len(tree)):
            for rule in rules(row):
                if len(terms := list(dict.fromkeys(rule))) > 1:
                    stream.write(f"{terms[0]} => {', '.join(terms)}\n")


def _children(tree: Hierarchy) -> list[list[int]]:
    children = [rows.tolist() for rows in shape.children(tree.parents)]
    for child, parent in further_edges(tree):
        children[parent].append(child)
    return children


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f]", " ", text).split())


def _terms(texts: Iterable[str]) -> list[str]:
    usable = (text for text in texts if _has_word(text) and text.lower() not in _CATCH_ALLS)
    return [re.sub(r"[\\,=#]", r"\\\g<0>", _plain(text)) for text in usable]


def _words(*texts: str) -> set[str]:
    return {word.removesuffix("s") for text in texts for word in re.findall(r"\w+", text.lower())}


def _has_word(text: str) -> bool:
    """Whether Lucene would find a word in the text.

    It refuses the whole file for one term that its analyzer makes nothing of.
    Its tokenizer knows an older Unicode than Python does.
    """
    return any(ucd_3_2_0.category(mark) in ("Lu", "Ll", "Lt", "Lo", "Nd") for mark in text)

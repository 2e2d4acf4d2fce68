"""Rules for Solr, Elasticsearch and OpenSearch: a search for a term also finds what is under it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from unicodedata import ucd_3_2_0

from arborvec.exporters.export import Export
from arborvec.loader.core.siblings import all_children
from arborvec.loader.readers.table import EXPORT_FORMAT
from arborvec.output import counted, log, some

# Children and grandchildren.
DEPTH = 2
# Lucene takes 1,024 clauses a query, and may make one of each word in each field. This many
# words a rule leave room, over three fields, for the rest of what was typed.
MOST_WORDS_A_RULE = 300

_CONJUNCTION = re.compile(r",? (?:&|and|or|/|und|oder|et) ")
# A longer label is a sentence or a title.
_MOST_WORDS = 9
# As Lucene's standard tokenizer, or finer: an ideograph or a hiragana is a word.
_SINGLE = "\u3040-\u309f\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_TOKEN = re.compile(rf"[{_SINGLE}\u2600-\u27bf\U0001f000-\U0001faff]|[^\W{_SINGLE}]+")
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
        log.warning(
            "Left out %s with no letter or digit: %s.",
            counted(len(wordless), "name"),
            some(wordless),
        )
    children = all_children(tree)

    def below(level: list[int]) -> Iterator[list[str]]:
        for _ in range(export.depth or DEPTH):
            if not level:
                return
            yield [term for row in level for term in wholes[row] + halves[row]]
            level = list(dict.fromkeys(child for row in level for child in children[row]))

    def rules(row: int) -> Iterator[list[list[str]]]:
        """Each rule by levels. The first has the term that is searched, and its other names."""
        for term in wholes[row]:
            yield [[term, *wholes[row], *halves[row]], *below(children[row])]
        own = {term.lower() for child in children[row] for term in wholes[child] + halves[child]}
        for half in halves[row]:
            # Under "Fruits & Vegetables", a search for fruits must not find "Root Vegetables".
            foreign = _words(*halves[row]) - _words(half)
            mine = _words(half) - _words(*(other for other in halves[row] if other != half))
            named = ((child, _words(tree.names[child])) for child in children[row])
            fitting = [child for child, words in named if words & mine or not words & foreign]
            if half.lower() not in own:
                yield [[half, *wholes[row]], *below(fitting)]

    # Lucene joins the rules of terms that have the same words, so those share one limit.
    joined: dict[tuple[str, ...], list[list[list[str]]]] = {}
    for rule in chain.from_iterable(map(rules, range(len(tree)))):
        joined.setdefault(_tokens(rule[0][0]), []).append(rule)
    cut = []
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write(
            f"# arborvec format {EXPORT_FORMAT}: a term => itself and the terms below it\n"
        )
        for alike in joined.values():
            levels = chain.from_iterable(zip_longest(*alike, fillvalue=[]))
            wanted = list(dict.fromkeys(chain.from_iterable(levels)))
            terms = _within_limit(wanted)
            cut += wanted[:1] if len(terms) < len(wanted) > 1 else []
            for term in dict.fromkeys(rule[0][0] for rule in alike) if len(terms) > 1 else ():
                stream.write(f"{term} => {', '.join(terms)}\n")
    if cut:
        log.warning(
            "%d rules keep only their nearest %d words, since more could overflow a query: %s.",
            *(len(cut), MOST_WORDS_A_RULE, some(cut)),
        )


def _tokens(term: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(term.lower()))


def _within_limit(terms: list[str]) -> list[str]:
    """As many of the first terms as a rule may have."""
    words = 0
    for count, term in enumerate(terms):
        if (words := words + len(_tokens(term))) > MOST_WORDS_A_RULE:
            return terms[:count]
    return terms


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

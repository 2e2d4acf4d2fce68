"""Outlines and ontologies that are no tables: Markdown, indented text, OPML, WordPress and OBO."""

import html
import re
from collections.abc import Callable, Iterable
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.views import MAX_LEVELS
from arborvec.loader.readers.files import File, read_whole
from arborvec.loader.readers.frames import Frame
from arborvec.loader.readers.nesting import TOP, Nesting, too_deep
from arborvec.output import log

MAX_MARKDOWN_BYTES = 20_000_000
MAX_DOCUMENT_BYTES = 200_000_000

# Blanks and bullets, the dashes by which WordPress shows depth, or the lines of a drawn tree.
_INDENT = re.compile(r"(?:[ \t\xa0│├└─]++|[-*+•–—]++ |—|--++)*+")
_OBO_TEXT = re.compile(r'"((?:[^"\\]|\\.)*+)"|((?:[^!{\\]|\\.|(?<=\S)[!{]|\{(?![^{}]*=))*+)')


def _by_depth(file: File, names: Iterable[tuple[int, str]]) -> Frame:
    """Each name under the last that is less deep."""
    nesting, above = Nesting(file), [(-1, TOP)]
    for depth, name in names:
        while above[-1][0] >= depth:
            above.pop()
        above.append((depth, nesting.add({"name": name}, above[-1][1])))
    return nesting.frame()


def _indented(line: str) -> tuple[int, str]:
    end = _INDENT.match(line).end()  # type: ignore[union-attr]
    return len(line[:end].expandtabs()), line[end:].strip(" \t\r\n")


def is_indented(lines: list[str]) -> bool:
    depths, names = zip(*map(_indented, lines), strict=True)
    has_cells = sum(bool(re.search(r"\S *[\t,;]", name)) for name in names) * 2 > len(lines)
    deeper = sum(depth > depths[0] for depth in depths)
    return not has_cells and min(depths) == depths[0] and deeper >= len(lines) * 0.3


def open_indented(file: File, lines: Iterable[str] | None = None) -> Frame:
    lines = file.text(MAX_DOCUMENT_BYTES).split("\n") if lines is None else lines
    return _by_depth(file, (each for each in map(_indented, lines) if each[1]))


def open_markdown(file: File) -> Frame:
    """Headings, and the lists under them."""
    from markdown_it import MarkdownIt

    text = re.sub(r"(?s)\A---\n.*?\n---\n", "", file.text(MAX_MARKDOWN_BYTES))
    # The parser drops in silence what lies deeper than this.
    deepest = 2 * MAX_LEVELS + 4
    parser = MarkdownIt("commonmark", {"maxNesting": deepest + 4, "html": False})
    try:
        tokens = parser.parse(text)
    except RecursionError:
        raise too_deep(file) from None
    names, prose = [], 0
    for at, token in enumerate(tokens):
        if token.level > deepest:
            raise too_deep(file)
        if token.type == "inline":
            parts = (" " if "break" in each.type else each.content for each in token.children or ())
            name = "".join(parts).strip()
            if at > 1 and tokens[at - 2].type == "list_item_open":
                names.append((10 + token.level, name))
            elif tokens[at - 1].type == "heading_open":
                names.append((int(tokens[at - 1].tag[1]), name))
            else:
                prose += 1
        prose += token.type in ("code_block", "fence")
    if not names:
        raise InputError(
            f"{file.path} has no Markdown headings or lists. For plain lines, add "
            "--input-format text."
        )
    if prose:
        log.warning("%s: left out %d paragraphs that are no heading or item.", file.path, prose)
    return _by_depth(file, (each for each in names if each[1]))


def _xml(file: File) -> Any:
    from defusedxml import ElementTree

    # XML names its own encoding.
    size = MAX_DOCUMENT_BYTES
    content = file.text(size) if file.encoding else read_whole(file.path, size, file.format)
    try:
        return ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"Cannot read {file.path} as XML: {str(error)[:200]}.") from error


def open_opml(file: File) -> Frame:
    nesting = Nesting(file)
    waiting = [(each, TOP) for each in reversed(_xml(file).findall("body/outline"))]
    while waiting:
        element, holder = waiting.pop()
        record = {"name": element.get("text") or element.get("title")}
        record |= {"definition": note} if (note := element.get("_note")) else {}
        row = nesting.add(record, holder)
        waiting += [(each, row) for each in reversed(element.findall("outline"))]
    return nesting.frame()


def open_wordpress(file: File) -> Frame:
    """The categories of an export, and those of its shop, keyed by their slugs."""
    nesting, root = Nesting(file), _xml(file)
    shop = root.findall("channel/{*}term[{*}term_taxonomy='product_cat']")
    for element in shop or root.findall("channel/{*}category[{*}cat_name]"):
        said = {each.tag.rpartition("_")[2]: html.unescape(each.text or "") for each in element}
        key = said.get("slug") or said.get("nicename", "")
        record = {"id": key, "name": said.get("name"), "definition": said.get("description")}
        nesting.state(nesting.add(record, key=key), said.get("parent", "").split())
    return nesting.frame()


def open_obo(file: File) -> Frame:
    """The terms, by `is_a`."""
    nesting, obsolete = Nesting(file), 0
    for stanza in re.split(r"(?m)^(?=\[)", file.text(MAX_DOCUMENT_BYTES)):
        if not stanza.startswith("[Term]"):
            continue
        said: dict[str, list[str]] = {}
        for tag, text in re.findall(r"(?m)^(id|name|def|synonym|is_a|is_obsolete): *(.*)", stanza):
            found = _OBO_TEXT.match(text.replace('"', r"\"") if tag == "name" else text)
            value = (found[1] or found[2] or "").strip() if found else ""
            value = re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), value)
            said.setdefault(tag, []).append(value)
        if "id" not in said:
            raise InputError(f"{file.path}: a [Term] has no id: {stanza[:60]!r}.")
        if said.get("is_obsolete") == ["true"]:
            obsolete += 1
            continue
        key = said["id"][0]
        record: dict[str, Any] = {"id": key, "name": said.get("name", [key])[0]}
        record |= {"definition": said.get("def", [""])[0], "aliases": said.get("synonym", [])}
        nesting.state(nesting.add(record, key=key), said.get("is_a", []))
    if obsolete:
        log.warning("%s: left out %d obsolete terms.", file.path, obsolete)
    return nesting.frame()


OPENERS: dict[str, Callable[[File], Frame]] = {
    "indented": open_indented,
    "markdown": open_markdown,
    "opml": open_opml,
    "wordpress": open_wordpress,
    "obo": open_obo,
}

"""An entity as a SKOS concept: what its source said of it, as people have edited it since."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from arborvec.loader.core.details import Details, closed, columns_of, decided_in, opened
from arborvec.loader.core.languages import known_code
from arborvec.loader.core.statements import (
    ALTERNATIVE,
    DEFINITIONS,
    HIDDEN,
    NAMES,
    PREFERRED,
    RDFS,
    SKOS,
    Statements,
    Text,
    Value,
    aliases_of,
    fits,
    names,
    nearest,
    primary,
    text_of,
    texts,
)

_NOTES = (
    *DEFINITIONS,
    *(SKOS + kind for kind in ("note", "example", "historyNote", "editorialNote", "changeNote")),
    f"{RDFS}comment",
)
_MATCHES = tuple(f"{SKOS}{kind}Match" for kind in ("exact", "close", "broad", "narrow", "related"))
_LANGUAGE = re.compile(r'"@language":"([^"]+)"')
# These describe the record of a concept and not its meaning, so a merge leaves them where they are.
_OF_THE_RECORD = re.compile(r"/dc/.*/(created|modified|issued|identifier)$")


class Retired(NamedTuple):
    """An entity that has left the tree. Others may have published its IRI."""

    key: str
    name: str
    details: str | None = None
    # The key of the entity into which it was merged.
    replaced_by: str | None = None


@dataclass(frozen=True)
class Concept:
    iri: str | None
    # They meet SKOS's conditions on labels.
    statements: Statements
    definition: str | None
    # The IRIs of the concepts that call it related, where it does not say so of them.
    related_from: list[str]
    columns: dict[str, str]

    @classmethod
    def of(
        cls,
        details: str | None,
        name: str,
        aliases: Sequence[str],
        definition: str | None,
        tag: str,
    ) -> "Concept":
        """From an entity's fields. `tag` is the language of its tree."""
        found = opened(details)
        said, tag = found.get("statements", {}), found.get("language", tag)
        labels, merged = decided_in(found, "labels"), decided_in(found, "merged").values()
        language = _set_name(said, name, tag)
        _set_labels(said, labels)
        for each in merged:
            _take_over(said, each.get("statements", {}))
        _set_labels(said, {each: text for each, text in labels.items() if not text})
        _set_aliases(said, name, aliases, language, tag)
        _set_definition(said, definition, language, tag)
        _settle_labels(said)
        inverse = [iri for each in (found, *merged) for iri in each.get("related_from", ())]
        return cls(found.get("iri"), said, definition, inverse, columns_of(details))

    @property
    def labels(self) -> dict[str, str]:
        """The preferred label in each language."""
        return {each.language: each.text for each in sorted(names(self.statements), key=_by_tag)}

    @property
    def other_labels(self) -> dict[str, list[str]]:
        """The alternative and hidden labels in each language."""
        found: dict[str, list[str]] = {}
        for each in sorted(set(texts(self.statements, ALTERNATIVE + HIDDEN)), key=_by_tag):
            found.setdefault(each.language, []).append(each.text)
        return found

    @property
    def notes(self) -> list[dict[str, str]]:
        """Every note but the entity's own definition."""
        return [
            {"kind": _short(kind), "language": each.language, "text": each.text}
            for kind in _NOTES
            for each in texts(self.statements, [kind]) or self._comments_in(kind)
            if each.text != self.definition
        ]

    def _comments_in(self, kind: str) -> list[Text]:
        """Some editors write a note as a node that has a comment."""
        nodes = self.statements.get(kind, ())
        return [each for node in nodes for each in texts(node, [f"{RDFS}comment"])]

    @property
    def notations(self) -> list[str]:
        return [each.text for each in texts(self.statements, [f"{SKOS}notation"])]

    @property
    def matches(self) -> list[dict[str, str]]:
        return [{"kind": _short(k), "iri": iri} for k in _MATCHES for iri in self._linked(k)]

    @property
    def related(self) -> list[str]:
        """The keys of the related concepts, which may have been merged or removed since."""
        iris = [*self._linked(f"{SKOS}related"), *self.related_from]
        return list(dict.fromkeys(map(key_of, iris)))

    def _linked(self, kind: str) -> list[str]:
        return [value["@id"] for value in self.statements.get(kind, ()) if "@id" in value]

    def bequest(self) -> str:
        """What the survivor of a merge keeps of it, as JSON."""
        kept = {"iri": self.iri, "statements": self.statements, "related_from": self.related_from}
        return closed({name: part for name, part in kept.items() if part}) or "{}"


def without_meaning(bequest: Details) -> Details:
    """What stays with a merged concept, once its survivor has the rest."""
    said = bequest.get("statements", {})
    kept = {kind: values for kind, values in said.items() if _OF_THE_RECORD.search(kind)}
    return {"statements": kept} | ({"iri": bequest["iri"]} if "iri" in bequest else {})


def table_cells(details: str | None, name: str, tag: str) -> dict[str, str]:
    """An entity's further cells in a table: its labels in other languages, and its own columns."""
    languages = set(map(primary, _LANGUAGE.findall(details or "")))
    if languages <= {primary(tag)} and '"labels":' not in (details or ""):
        return columns_of(details)
    found = Concept.of(details, name, (), None, tag)
    others = [Text(text, each) for each, text in found.labels.items()]
    return found.columns | {label_heading(e.language): e.text for e in others if not fits(e, tag)}


def label_heading(tag: str) -> str:
    return "name_" + re.sub("(?<=-)[a-z]{2}$", lambda region: region[0].upper(), tag.lower())


def label_language(heading: str) -> str | None:
    """The language tag of a heading that `label_heading` could have made."""
    found = re.fullmatch(r"name_([a-z]{2,3}(-\w+)*)", heading)
    return found[1] if found and known_code(found[1]) else None


def flattened(details: str | None, concept: Concept) -> str | None:
    """Details in which what was decided is as if the source had said it, for another tree."""
    parts = {"statements": concept.statements, "columns": concept.columns, "decided": {}}
    return closed(opened(details) | parts)


def key_of(iri: str) -> str:
    """The IRI, or the key that arborvec made it of."""
    own = re.fullmatch(r"urn:arborvec:[^:]*:(.+)", iri)
    return unquote(own[1]) if own else str(iri)


def _short(iri: str) -> str:
    return iri.rpartition("#")[2]


def _by_tag(each: Text) -> tuple[str, str]:
    return each.language, each.text


def _add(said: Statements, kind: str, value: Value) -> None:
    if value not in said.setdefault(kind, []):
        said[kind].append(value)


def _drop(said: Statements, kinds: Iterable[str], is_meant: Callable[[Text], bool]) -> None:
    for kind in said.keys() & set(kinds):
        said[kind] = [v for v in said[kind] if not ((each := text_of(v)) and is_meant(each))]


def _set_name(said: Statements, name: str, tag: str) -> str:
    """Make `name` the preferred label, and give its language."""
    old = nearest(names(said), tag)
    if old and old.text == name:
        return old.language
    # A label in another language only stood in for the name, and stays.
    language = old.language if old and fits(old, tag) else tag
    _drop(said, NAMES, lambda each: each == old and each.language == language)
    said.setdefault(PREFERRED[0], []).insert(0, Text(name, language).value)
    return language


def _set_labels(said: Statements, labels: Mapping[str, str]) -> None:
    languages = {tag.lower() for tag in labels}
    is_plain = not texts(said, PREFERRED)
    for each in names(said) if labels and is_plain else ():
        _add(said, PREFERRED[0], each.value)
    _drop(said, NAMES, lambda each: each.language.lower() in languages)
    for tag, text in labels.items():
        if text:
            _add(said, PREFERRED[0], Text(text, tag).value)


def _take_over(said: Statements, theirs: Statements) -> None:
    """Add a merged concept's statements. A second definition in one language becomes a note."""
    defined = texts(said, DEFINITIONS)
    languages = {each.language for each in defined}
    preferred = {each.language.lower() for each in names(said)}
    for each in () if texts(said, PREFERRED) else names(said):
        _add(said, PREFERRED[0], each.value)
    for kind, values in theirs.items():
        if kind == f"{SKOS}topConceptOf" or _OF_THE_RECORD.search(kind):
            continue
        for value in values:
            found, place = text_of(value), kind
            if found and kind in NAMES and found.language.lower() in preferred:
                place = ALTERNATIVE[kind == PREFERRED[1]]
            elif found and kind == DEFINITIONS[0] and found.language in languages:
                place = kind if found in texts(said, [kind]) else f"{SKOS}note"
            _add(said, place, value)


def _set_aliases(
    said: Statements, name: str, aliases: Sequence[str], language: str, tag: str
) -> None:
    old = aliases_of(said, name, language or tag)
    dropped = set(old) - set(aliases)
    _drop(said, ALTERNATIVE, lambda each: each.text in dropped and fits(each, language or tag))
    for alias in aliases:
        if alias != name and alias not in old:
            _add(said, ALTERNATIVE[0], Text(alias, language).value)


def _set_definition(said: Statements, definition: str | None, language: str, tag: str) -> None:
    known = texts(said, DEFINITIONS)
    old = nearest(known, language or tag)
    if definition == (old.text if old else None):
        return
    if not definition:
        _drop(said, DEFINITIONS, lambda each: each == old)
        return
    # A scope note, or a definition in another language, only stood in for it, and stays.
    _drop(said, DEFINITIONS[:1], lambda each: each == old and fits(each, language or tag))
    said.setdefault(DEFINITIONS[0], []).insert(0, Text(definition, language).value)


def _settle_labels(said: Statements) -> None:
    """Leave one preferred label a language, and each text as one kind of label (S13 and S14).

    Most consumers know no SKOS-XL, so its labels also get plain ones.
    """
    preferred: dict[str, str] = {}
    kinds: dict[tuple[str, str], tuple[str, str]] = {}
    for pair in (PREFERRED, ALTERNATIVE, HIDDEN):
        for place, kind in enumerate(pair):
            for value in said.pop(kind, []):
                if (found := text_of(value)) is None:
                    _add(said, kind, value)
                    continue
                text, language = found.text, found.language.lower()
                if pair == PREFERRED and preferred.setdefault(language, text) != text:
                    _add(said, ALTERNATIVE[place], value)
                elif kinds.setdefault((text, language), pair) == pair:
                    _add(said, kind, value)
                    if place:
                        _add(said, pair[0], found.value)

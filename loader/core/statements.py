"""What a thesaurus says of a concept, in the shape of expanded JSON-LD, and its labels."""

from collections.abc import Iterable
from typing import Any, NamedTuple

SKOS = "http://www.w3.org/2004/02/skos/core#"
XL = "http://www.w3.org/2008/05/skos-xl#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"

PREFERRED, ALTERNATIVE, HIDDEN = (
    (SKOS + kind, XL + kind) for kind in ("prefLabel", "altLabel", "hiddenLabel")
)
NAMES = (*PREFERRED, f"{RDFS}label")
DEFINITIONS = (f"{SKOS}definition", f"{SKOS}scopeNote")
_TEXT_OF_NODE = (f"{XL}literalForm", "http://www.w3.org/1999/02/22-rdf-syntax-ns#value")

Value = dict[str, Any]
# Objects by the IRI of their property.
Statements = dict[str, list[Value]]


class Text(NamedTuple):
    text: str
    # A language tag, or "".
    language: str

    @property
    def value(self) -> Value:
        return {"@value": self.text} | ({"@language": self.language} if self.language else {})


class Wording(NamedTuple):
    name: str | None
    # The name's language tag, or "".
    language: str
    aliases: tuple[str, ...]
    definition: str | None


def text_of(value: Value) -> Text | None:
    """The text of a literal, or of the SKOS-XL label or note that holds one."""
    value = next((value[name][0] for name in _TEXT_OF_NODE if name in value), value)
    return Text(value["@value"], value.get("@language", "")) if value.get("@value") else None


def texts(statements: Statements, properties: Iterable[str]) -> list[Text]:
    values = (value for name in properties for value in statements.get(name, ()))
    return list(filter(None, map(text_of, values)))


def primary(tag: str) -> str:
    return tag.lower().partition("-")[0]


def fits(found: Text, tag: str) -> bool:
    """Whether a text is in the language of `tag`, or in none."""
    return primary(found.language) in ("", primary(tag))


def nearest(found: list[Text], tag: str) -> Text | None:
    """The first text in a language, or else in none, in English, or in any."""
    order = (tag.lower(), primary(tag), "", "en")

    def rank(each: Text) -> tuple[bool, int, int]:
        language = primary(each.language)
        place = order.index(language) if language in order else len(order)
        return each.language.lower() != order[0], place, len(each.language)

    return min(found, key=rank, default=None)


def names(statements: Statements) -> list[Text]:
    return texts(statements, PREFERRED) or texts(statements, NAMES)


def aliases_of(statements: Statements, name: str | None, tag: str) -> tuple[str, ...]:
    found = names(statements) + texts(statements, ALTERNATIVE)
    return tuple(dict.fromkeys(e.text for e in found if e.text != name and fits(e, tag)))


def wording(statements: Statements, tag: str) -> Wording:
    """The labels and the definition in one language, or in the nearest that the concept has."""
    name, language = nearest(names(statements), tag) or (None, tag)
    definition = nearest(texts(statements, DEFINITIONS), language or tag)
    aliases = aliases_of(statements, name, language or tag)
    return Wording(name, language, aliases, definition.text if definition else None)

"""SKOS in any RDF syntax, through rdflib.

All that a file says of a concept, but for its place, is kept in the entity's `details`: its IRI,
and its statements in the shape of expanded JSON-LD.
"""

import json
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from rdflib import OWL, RDF, RDFS, SKOS, Dataset, Graph, Literal, URIRef

from arborvec.errors import InputError
from arborvec.loader.core.languages import known_code, language_tag
from arborvec.loader.readers.account import undefined_parents
from arborvec.loader.readers.files import File, encoding_of, read_whole, suffix
from arborvec.loader.readers.outline import Node, Outline
from arborvec.loader.readers.rdf import term_of
from arborvec.loader.readers.table import EXPORT_FORMAT
from arborvec.output import log
from arborvec.settings import PathLike, check_format

MAX_RDF_BYTES = 200_000_000

XL = "http://www.w3.org/2008/05/skos-xl#"
NAME_PROPERTIES = (str(SKOS.prefLabel), f"{XL}prefLabel", str(RDFS.label))
ALIAS_PROPERTIES = (str(SKOS.altLabel), f"{XL}altLabel")
DEFINITION_PROPERTIES = (str(SKOS.definition), str(SKOS.scopeNote))
_HIDDEN = (str(SKOS.hiddenLabel), f"{XL}hiddenLabel")
_TEXT_OF_NODE = (f"{XL}literalForm", str(RDF.value))
_STRUCTURE = {
    *(SKOS.broader, SKOS.narrower, SKOS.broaderTransitive, SKOS.narrowerTransitive),
    *(SKOS.hasTopConcept, RDFS.subClassOf),
}
_CLASSES = {OWL.Class, RDFS.Class}
_LABELS = set(map(URIRef, NAME_PROPERTIES))
_SYNTAXES = {".n3": "n3", ".nq": "nquads", ".trig": "trig", ".trix": "trix"}

# Objects by the IRI of their property.
Statements = dict[str, list[dict[str, Any]]]


class Wording(NamedTuple):
    name: str | None
    # The name's language tag, or "".
    language: str
    aliases: tuple[str, ...]
    definition: str | None


def text_of(value: dict[str, Any]) -> tuple[str, str] | None:
    """The text and language of a literal, or of the SKOS-XL label or note that holds one."""
    value = next((value[name][0] for name in _TEXT_OF_NODE if name in value), value)
    return (value["@value"], value.get("@language", "")) if value.get("@value") else None


def _texts(statements: Statements, properties: tuple[str, ...]) -> list[tuple[str, str]]:
    values = (value for name in properties for value in statements.get(name, ()))
    return list(filter(None, map(text_of, values)))


def wording(statements: Statements, tag: str) -> Wording:
    """The labels and the definition in one language, or in the nearest that the concept has."""

    def best(texts: list[tuple[str, str]], wanted: str) -> tuple[str | None, str]:
        order = (wanted.lower(), _primary(wanted), "", "en")

        def rank(text: tuple[str, str]) -> tuple[bool, int, int]:
            primary = _primary(text[1])
            place = order.index(primary) if primary in order else len(order)
            return text[1].lower() != order[0], place, len(text[1])

        return min(texts, key=rank, default=(None, wanted))

    preferred = _texts(statements, NAME_PROPERTIES[:2]) or _texts(statements, NAME_PROPERTIES[2:])
    name, language = best(preferred, tag)
    aliases = (
        text
        for text, each in preferred + _texts(statements, ALIAS_PROPERTIES)
        if text != name and _primary(each) in ("", _primary(language or tag))
    )
    definition, _ = best(_texts(statements, DEFINITION_PROPERTIES), language or tag)
    return Wording(name, language, tuple(dict.fromkeys(aliases)), definition)


def _primary(tag: str) -> str:
    return tag.lower().partition("-")[0]


def read_skos(path: PathLike, lang: str, encoding: str | None = None) -> Outline:
    """Read concepts by `broader` and `narrower`, or with none, classes by `subClassOf`."""
    about: dict[Any, dict[Any, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for subject, relation, value in _triples(path, encoding):
        about[subject][relation].append(value)
    about = dict(about)
    schemes = _schemes(path, about)
    above = _edges(about, schemes)
    if not above:
        raise InputError(f"{path} has no SKOS concepts, and no classes with rdfs:subClassOf.")
    # A parent of which the file says nothing belongs to another vocabulary.
    has_labels = any(about.get(each, {}).keys() & _LABELS for each in above)
    if outside := {up for ups in above.values() for up in ups if has_labels and up not in about}:
        undefined_parents(str(path), sorted(map(str, outside)), "Those edges are left out.")
        above = {each: ups - outside for each, ups in above.items() if each not in outside}
    _free_top_concepts(path, about, above)
    flags = {each: about.get(each, {}).get(OWL.deprecated, ()) for each in above}
    deprecated = {
        each for each in above if any(str(f).lower() in ("true", "1") for f in flags[each])
    }
    if deprecated:
        log.warning("%s: left out %d deprecated concepts.", path, len(deprecated))
    tag, found, languages = language_tag(lang), {}, Counter[str]()
    for concept in above.keys() - deprecated:
        statements = _statements(about, concept, above)
        words = wording(statements, tag)
        languages[_primary(words.language)] += 1
        details = {"format": 1, "language": tag, "statements": statements}
        details |= {"iri": str(concept)} if isinstance(concept, URIRef) else {}
        if not above[concept]:
            homes = [s for s in schemes if s in _homes(about, concept)] or schemes[:1]
            details["schemes"] = {str(s): _statements(about, s, above) for s in homes}
        labels = _texts(statements, NAME_PROPERTIES + ALIAS_PROPERTIES + _HIDDEN)
        found[concept] = Node(
            name=words.name or term_of(concept) or str(concept),
            key=_key(concept),
            definition=words.definition,
            aliases=words.aliases,
            labels=tuple(text for text, _ in labels),
            details=json.dumps(details, ensure_ascii=False, sort_keys=True, separators=(",", ":")),
        )
    order = sorted(found, key=lambda concept: (found[concept].name, found[concept].key))
    rows = {concept: row for row, concept in enumerate(order)}
    outline = Outline(str(path), given={"definitions", "aliases", "details", "also_under"})
    for concept in order:
        found[concept].parents = sorted(rows[up] for up in _living(concept, above, deprecated))
        outline.add(found[concept])
    if languages and not languages.keys() & {"", _primary(tag)}:
        [(commonest, _)] = languages.most_common(1)
        log.warning("%s has no labels in %r, so those in %r are used.", path, lang, commonest)
        outline.lang = known_code(commonest)
    return outline


def _triples(path: PathLike, encoding: str | None) -> Iterator[tuple[Any, Any, Any]]:
    content = read_whole(path, MAX_RDF_BYTES, "RDF")
    if (encoding := encoding_of(content, encoding)) != "utf-8":
        text = File(path, "RDF", encoding).text(MAX_RDF_BYTES)
        content = re.sub(r"\A\s*<\?xml[^>]*>", '<?xml version="1.0"?>', text).encode()
    content = content.lstrip()
    syntax = _SYNTAXES.get(suffix(path), "turtle")
    if syntax != "trix" and re.match(rb"<(\?xml|!--|!DOCTYPE|[\w:]+\s+[\w:]+=)", content):
        syntax = "xml"
    elif re.match(rb'(\[\s*)?\{\s*"', content):
        syntax = "json-ld"
    try:
        if syntax == "json-ld":
            json.loads(content, object_hook=_refuse_remote_context)
        options: dict[str, Any] = {"data": content, "publicID": Path(path).absolute().as_uri()}
        # rdflib's own parsers call what it has deprecated.
        with warnings.catch_warnings(action="ignore"):
            if syntax in ("turtle", "xml"):
                return iter(Graph("SimpleMemory").parse(format=syntax, **options))
            dataset = Dataset()
            dataset.parse(format=syntax, **options)
            return iter({quad[:3] for quad in dataset.quads()})
    except Exception as error:  # Each of rdflib's parsers has errors of its own.
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"Cannot read {path} as SKOS: {cause}") from error


def _refuse_remote_context(found: dict[str, Any]) -> dict[str, Any]:
    """Refuse a JSON-LD context that rdflib would fetch: reading must not reach the network."""
    contexts = [found.get("@context"), found.get("@import")]
    while contexts:
        context = contexts.pop()
        if isinstance(context, str):
            raise ValueError(f"its @context is elsewhere, at {context[:80]}. Paste it in.")
        contexts += context if isinstance(context, list) else []
    return found


def _homes(about: dict[Any, Any], concept: Any) -> list[Any]:
    said = about.get(concept, {})
    return [*said.get(SKOS.topConceptOf, ()), *said.get(SKOS.inScheme, ())]


def _schemes(path: PathLike, about: dict[Any, Any]) -> list[Any]:
    schemes = {home for subject in about for home in _homes(about, subject)}
    schemes |= {
        each for each, said in about.items() if SKOS.ConceptScheme in said.get(RDF.type, ())
    }
    for scheme in schemes:
        for version in about.get(scheme, {}).get(OWL.versionInfo, ()):
            if stamp := re.fullmatch(r"arborvec format (\d+)", version):
                check_format(str(path), int(stamp[1]), EXPORT_FORMAT)
    return sorted(scheme for scheme in schemes if isinstance(scheme, URIRef))


def _edges(about: dict[Any, Any], schemes: list[Any]) -> dict[Any, set[Any]]:
    """The parents of every concept."""
    above: dict[Any, set[Any]] = {}
    pref_labels = {SKOS.prefLabel, URIRef(f"{XL}prefLabel")}
    for subject, said in about.items():
        kinds = said.get(RDF.type, ())
        if SKOS.Concept in kinds or (not kinds and said.keys() & pref_labels):
            above[subject] = set()
    for up, down in (
        (SKOS.broader, SKOS.narrower),
        (SKOS.broaderTransitive, SKOS.narrowerTransitive),
        (RDFS.subClassOf, None),
    ):
        edges = [(low, high) for low, said in about.items() for high in said.get(up, ())]
        edges += [(low, high) for high, said in about.items() for low in said.get(down, ())]
        if up == RDFS.subClassOf:
            # Restrictions are blank nodes.
            edges = [] if above else [e for e in edges if all(isinstance(n, URIRef) for n in e)]
            classes = (c for c, said in about.items() if _CLASSES & {*said.get(RDF.type, ())})
            above = above or {c: set() for c in classes if isinstance(c, URIRef) and c != OWL.Thing}
        for low, high in edges:
            above.setdefault(low, set())
            if high not in (low, OWL.Thing):
                above[low].add(high)
                above.setdefault(high, set())
        if edges:
            break
    # Some files hang their top concepts from the scheme.
    others = {each for each in schemes if SKOS.Concept not in about.get(each, {}).get(RDF.type, ())}
    return {concept: ups - others for concept, ups in above.items() if concept not in others}


def _free_top_concepts(path: PathLike, about: dict[Any, Any], above: dict[Any, set[Any]]) -> None:
    """Where a cycle runs through a top concept, the scheme's word wins over that `broader`."""
    tops = {top for said in about.values() for top in said.get(SKOS.hasTopConcept, ())}
    tops |= {each for each, said in about.items() if SKOS.topConceptOf in said}
    for top in sorted(tops & above.keys()):
        for parent in sorted(above[top]):
            found, waiting = set(), [parent]
            while waiting:
                if (each := waiting.pop()) not in found:
                    found.add(each)
                    waiting += above.get(each, ())
            if top in found:
                above[top].remove(parent)
                log.warning("%s: %s is a top concept, so it is not under %s.", path, top, parent)


def _living(concept: Any, above: dict[Any, set[Any]], deprecated: set[Any]) -> set[Any]:
    """A concept's parents, with theirs in the place of those that are deprecated."""
    found, waiting = {concept}, list(above[concept])
    while waiting:
        if (parent := waiting.pop()) not in found:
            found.add(parent)
            waiting += above[parent] if parent in deprecated else ()
    return found - deprecated - {concept}


def _statements(about: dict[Any, Any], subject: Any, concepts: Any, depth: int = 2) -> Statements:
    """All that is said of a subject, but for its place in the hierarchy.

    Labels and notes may be nodes with statements of their own, which are kept within.
    """
    statements: Statements = {}
    for relation, values in about.get(subject, {}).items():
        if relation in _STRUCTURE:
            continue
        holds_text = bool(re.search("(Label|Note|#note|#definition|#example)$", relation))
        listed = []
        for value in values:
            if isinstance(value, Literal):
                marks = {"@value": value, "@language": value.language, "@type": value.datatype}
                listed.append({mark: str(each) for mark, each in marks.items() if each is not None})
                continue
            node: dict[str, Any] = {"@id": str(value)} if isinstance(value, URIRef) else {}
            if depth and value not in concepts and (holds_text or not node):
                node |= _statements(about, value, concepts, depth - 1)
            listed.append(node)
        statements[str(relation)] = sorted(
            listed, key=lambda each: json.dumps(each, sort_keys=True)
        )
    return statements


def _key(concept: Any) -> str:
    """The IRI, or the key that arborvec made one of. A blank node has none."""
    if own := re.fullmatch(r"urn:arborvec:[^:]*:(.+)", concept):
        return unquote(own[1])
    return str(concept) if isinstance(concept, URIRef) else ""

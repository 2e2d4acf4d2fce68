"""SKOS in any RDF syntax, through rdflib.

All that a file says of a concept, but for its place, is kept in the entity's `details`: its IRI,
and its statements. What it says of other things is kept in the tree's `vocabulary`.
"""

import json
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from rdflib import OWL, RDF, RDFS, SKOS, Dataset, Graph, Literal, URIRef

from arborvec.errors import InputError
from arborvec.loader.core.concepts import key_of
from arborvec.loader.core.details import closed
from arborvec.loader.core.languages import known_code, language_tag
from arborvec.loader.core.statements import (
    ALTERNATIVE,
    HIDDEN,
    NAMES,
    XL,
    Statements,
    Value,
    primary,
    texts,
    wording,
)
from arborvec.loader.readers.account import undefined_parents
from arborvec.loader.readers.files import File, encoding_of, read_whole, suffix
from arborvec.loader.readers.outline import Node, Outline
from arborvec.loader.readers.rdf import term_of
from arborvec.loader.readers.table import EXPORT_FORMAT
from arborvec.output import counted, log
from arborvec.settings import PathLike, check_format

MAX_RDF_BYTES = 200_000_000

# Stands in for the file's own address while it is parsed, so that a relative IRI stays relative.
_BASE = "http://relative.invalid/"
_MAX_NESTING = 50
_STRUCTURE = {
    *(SKOS.broader, SKOS.narrower, SKOS.broaderTransitive, SKOS.narrowerTransitive),
    *(SKOS.hasTopConcept, RDFS.subClassOf),
}
_CLASSES = {OWL.Class, RDFS.Class}
_LABELS = set(map(URIRef, NAMES))
_HOLDS_TEXT = re.compile("(Label|Note|#note|#definition|#example)$")
_SYNTAXES = {".n3": "n3", ".nq": "nquads", ".trig": "trig", ".trix": "trix"}


def read_skos(
    path: PathLike, lang: str, encoding: str | None = None, stored: Collection[str] = ()
) -> Outline:
    """Read concepts by `broader` and `narrower`, or with none, classes by `subClassOf`.

    `stored` has the keys of the tree that the file is to change.
    """
    # Format 2 made keys of the file's own address, and a key stays for ever.
    address = Path(path).absolute().as_uri()
    is_older = any(key.startswith(address.rpartition("/")[0]) for key in stored)
    about: dict[Any, dict[Any, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for subject, relation, value in _triples(path, encoding, address if is_older else _BASE):
        about[_relative(subject)][_relative(relation)].append(_relative(value))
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
        log.warning(
            "%s: %s out of the tree, but in its SKOS export.",
            path,
            counted(len(deprecated), "deprecated concept stays", "deprecated concepts stay"),
        )
    tag, found, languages = language_tag(lang), {}, Counter[str]()
    describe, related_from = _Describer(about, above, schemes), _related_from(about)
    for concept in above.keys() - deprecated:
        statements = describe(concept)
        words = wording(statements, tag)
        languages[primary(words.language)] += 1
        details = {"format": 1, "language": tag, "statements": statements}
        details |= {"iri": str(concept)} if isinstance(concept, URIRef) else {}
        if concept in related_from:
            details["related_from"] = sorted(related_from[concept])
        if not above[concept]:
            homes = [s for s in schemes if s in _homes(about, concept)] or schemes[:1]
            details["schemes"] = {str(s): describe(s) for s in homes}
        labels = texts(statements, NAMES + ALTERNATIVE + HIDDEN)
        found[concept] = Node(
            name=words.name or term_of(concept) or str(concept),
            key=key_of(concept) if isinstance(concept, URIRef) else "",
            definition=words.definition,
            aliases=words.aliases,
            labels=tuple(text for text, _ in labels),
            details=json.dumps(details, ensure_ascii=False, sort_keys=True, separators=(",", ":")),
        )
    order = sorted(found, key=lambda concept: (found[concept].name, found[concept].key))
    rows = {concept: row for row, concept in enumerate(order)}
    outline = Outline(str(path), given={"definitions", "aliases", "details", "also_under"})
    outline.vocabulary = _vocabulary(describe, above, deprecated)
    for concept in order:
        found[concept].parents = sorted(rows[up] for up in _living(concept, above, deprecated))
        outline.add(found[concept])
    if languages and not languages.keys() & {"", primary(tag)}:
        [(commonest, _)] = languages.most_common(1)
        log.warning("%s has no labels in %r, so those in %r are used.", path, lang, commonest)
        outline.lang = known_code(commonest)
    return outline


def _triples(path: PathLike, encoding: str | None, base: str) -> Iterator[tuple[Any, Any, Any]]:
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
        options: dict[str, Any] = {"data": content, "publicID": base}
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


class _Describer:
    """All that is said of a subject, but for its place in the hierarchy.

    Blank nodes, lists, and the nodes that hold a label or a note are kept within.
    """

    def __init__(
        self, about: dict[Any, Any], concepts: Collection[Any], schemes: list[Any]
    ) -> None:
        self.about, self.concepts, self.schemes = about, concepts, schemes
        # The nodes that some description has within it.
        self.within: set[Any] = set()

    def __call__(self, subject: Any) -> Statements:
        return self._statements(subject, {subject}, 0)

    def _statements(self, subject: Any, seen: set[Any], depth: int) -> Statements:
        statements: Statements = {}
        has_place = subject in self.concepts or subject in self.schemes
        for relation, values in sorted(self.about.get(subject, {}).items()):
            if not (has_place and relation in _STRUCTURE):
                holds_text = bool(_HOLDS_TEXT.search(relation))
                listed = [self._value(each, seen, depth, holds_text) for each in values]
                if len(listed) > 1:
                    listed.sort(key=lambda each: json.dumps(each, sort_keys=True))
                statements[str(relation)] = listed
        return statements

    def _value(self, value: Any, seen: set[Any], depth: int, holds_text: bool) -> Value:
        if isinstance(value, Literal):
            marks = {"@value": value, "@language": value.language, "@type": value.datatype}
            return {mark: str(each) for mark, each in marks.items() if each is not None}
        node: Value = {"@id": str(value)} if isinstance(value, URIRef) else {}
        is_elsewhere = value in self.concepts or (node and not holds_text)
        if is_elsewhere or value in seen or depth > _MAX_NESTING:
            return node
        members = []
        while not node and value not in seen and RDF.first in self.about.get(value, {}):
            seen.add(value)
            members.append(self._value(self.about[value][RDF.first][0], seen, depth + 1, False))
            value = self.about[value].get(RDF.rest, [RDF.nil])[0]
        if members:
            return {"@list": members}
        seen.add(value)
        self.within.add(value)
        return node | self._statements(value, seen, depth + 1)


def _vocabulary(describe: _Describer, above: dict[Any, set[Any]], deprecated: set[Any]) -> str:
    """What the file says beside its living concepts. Of an ontology, only what is deprecated."""
    about = describe.about
    is_thesaurus = any(
        relation.startswith(str(SKOS)) for c in above for relation in about.get(c, ())
    )
    others = deprecated | (about.keys() - above.keys() if is_thesaurus else set())
    named = {each: describe(each) for each in sorted(others) if isinstance(each, URIRef)}
    values = {value for said in about.values() for values in said.values() for value in values}
    unnamed = [describe(each) for each in others - values if not isinstance(each, URIRef)]
    edges = [
        (low, high)
        for low, highs in above.items()
        for high in highs
        if deprecated & {low, high} and isinstance(low, URIRef) and isinstance(high, URIRef)
    ]
    parts = {
        "subjects": {each: said for each, said in named.items() if each not in describe.within},
        "schemes": describe.schemes,
        "unnamed": sorted(unnamed, key=json.dumps),
        "edges": sorted(edges),
    }
    return closed({name: part for name, part in parts.items() if part}) or "{}"


def _related_from(about: dict[Any, Any]) -> dict[Any, list[str]]:
    """For each concept, those that call it related where it does not say so of them."""
    found = defaultdict(list)
    for subject, said in about.items():
        for other in said.get(SKOS.related, ()) if isinstance(subject, URIRef) else ():
            if subject not in about.get(other, {}).get(SKOS.related, ()):
                found[other].append(str(subject))
    return found


def _relative(term: Any) -> Any:
    is_relative = isinstance(term, URIRef) and str.startswith(term, _BASE)
    return URIRef(term.removeprefix(_BASE)) if is_relative else term

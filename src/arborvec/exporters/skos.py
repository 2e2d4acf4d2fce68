"""SKOS as Turtle. A concept that came from SKOS goes out with all that its file said of it."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rdflib import OWL, RDF, SKOS, BNode, Graph, Literal, URIRef

from arborvec.exporters.export import Export
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.views import further_edges
from arborvec.loader.readers import skos
from arborvec.loader.readers.rdf import term_of
from arborvec.loader.readers.skos import Statements, text_of, wording
from arborvec.loader.readers.table import EXPORT_FORMAT
from arborvec.loader.text.language import Language

_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`]')
_STAMP = f"arborvec format {EXPORT_FORMAT}"


def write_skos(export: Export, path: Path) -> None:
    tree, graph = export.tree, Graph("SimpleMemory")
    graph.bind("skosxl", skos.XL)
    tag = Language.of(tree.settings.lang).tag
    details = [json.loads(text or "{}") for text in tree.details]
    own = URIRef(f"urn:arborvec:{quote(export.name, safe='')}")
    schemes = {_iri(iri): said for each in details for iri, said in each.get("schemes", {}).items()}
    for scheme, said in schemes.items():
        _add(graph, scheme, said)
    if not schemes:
        graph.add((own, RDF.type, SKOS.ConceptScheme))
        graph.add((own, SKOS.prefLabel, Literal(export.name, tag)))
        graph.add((own, OWL.versionInfo, Literal(_STAMP)))
    main = next(iter(schemes), own)
    concepts = [
        _iri(each.get("iri") or (key if _is_iri(key) else f"{own}:{quote(key, safe='')}"))
        for key, each in zip(tree.keys, details, strict=True)
    ]
    for row, (concept, each) in enumerate(zip(concepts, details, strict=True)):
        said = each.get("statements", {})
        words = (tree.names[row], tree.aliases[row], tree.definitions[row])
        _reword(said, each.get("language", tag), concept, *words)
        tops = [_iri(top["@id"]) for top in said.pop(str(SKOS.topConceptOf), []) if "@id" in top]
        _add(graph, concept, said)
        graph.add((concept, RDF.type, SKOS.Concept))
        if not each or not schemes:
            graph.add((concept, SKOS.inScheme, main))
        if tree.parents[row] == ROOT:
            for scheme in tops or [*map(_iri, each.get("schemes", ()))] or [main]:
                graph.add((concept, SKOS.topConceptOf, scheme))
                graph.add((scheme, SKOS.hasTopConcept, concept))
    for low, high in [*enumerate(tree.parents.tolist()), *further_edges(tree)]:
        if high != ROOT:
            graph.add((concepts[low], SKOS.broader, concepts[high]))
            graph.add((concepts[high], SKOS.narrower, concepts[low]))
    with path.open("wb") as stream:
        stream.write(f"# {_STAMP}\n".encode())
        graph.serialize(stream, "turtle", encoding="utf-8")


def _is_iri(key: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+.-]*://.", key)) and not _NOT_IN_IRI.search(key)


def _iri(text: str) -> URIRef:
    return URIRef(_NOT_IN_IRI.sub(lambda found: quote(found[0]), text))


def _reword(
    said: Statements,
    tag: str,
    concept: URIRef,
    name: str,
    aliases: tuple[str, ...],
    definition: str | None,
) -> None:
    """Bring the statements in line with what was edited since they were read."""
    read = wording(said, tag)
    language = read.language if read.name else tag

    def drop(properties: tuple[str, ...], text: str | None) -> None:
        for each in set(properties) & said.keys():
            said[each] = [
                value
                for value in said[each]
                if (found := text_of(value)) is None
                or found[0] != text
                or (each in skos.NAME_PROPERTIES and found[1] != language)
            ]

    def add(relation: URIRef, text: str) -> None:
        said.setdefault(str(relation), []).append({"@value": text, "@language": language or None})

    for alias in set(read.aliases) - set(aliases):
        drop(skos.ALIAS_PROPERTIES, alias)
    if name != read.name and (read.name or not said or name != term_of(concept)):
        drop(skos.NAME_PROPERTIES, read.name)
        drop(skos.ALIAS_PROPERTIES, name)
        add(SKOS.prefLabel, name)
    for alias in aliases:
        if alias != name and alias not in read.aliases:
            add(SKOS.altLabel, alias)
    if definition != read.definition:
        drop(skos.DEFINITION_PROPERTIES, read.definition)
        if definition:
            add(SKOS.definition, definition)
    # Most consumers know no SKOS-XL, and need the plain labels beside it.
    for kind in ("prefLabel", "altLabel", "hiddenLabel"):
        for text, each in filter(None, map(text_of, said.get(skos.XL + kind, []))):
            said.setdefault(str(SKOS[kind]), []).append({"@value": text, "@language": each or None})


def _add(graph: Graph, subject: Any, said: dict[str, Any]) -> None:
    for relation, values in said.items():
        for value in () if relation == "@id" else values:
            node: Any
            if "@value" in value:
                node = Literal(value["@value"], value.get("@language"), value.get("@type"))
            else:
                node = _iri(value["@id"]) if "@id" in value else BNode()
                _add(graph, node, value)
            graph.add((subject, _iri(relation), node))

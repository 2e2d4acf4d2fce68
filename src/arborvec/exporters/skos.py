"""SKOS as Turtle. A thesaurus goes out with all that its file said, and no IRI is just gone."""

import re
from collections.abc import Iterable, Iterator, Set
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rdflib import DCTERMS, OWL, RDF, SKOS, BNode, Graph, Literal, URIRef
from rdflib.collection import Collection

from arborvec.exporters import skos_integrity
from arborvec.exporters.export import Export
from arborvec.loader.core.arrays import ROOT
from arborvec.loader.core.concepts import Concept, Retired
from arborvec.loader.core.details import opened
from arborvec.loader.core.statements import XL, Statements, Value, wording
from arborvec.loader.core.views import further_edges
from arborvec.loader.readers.table import EXPORT_FORMAT
from arborvec.loader.text.language import Language

_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`]')
_STAMP = f"arborvec format {EXPORT_FORMAT}"
# The place and the links of a retired concept do not outlast it.
_OF_THE_LIVING = {str(SKOS.topConceptOf), str(SKOS.related)}


def write_skos(export: Export, path: Path) -> None:
    graph = _Thesaurus(export).graph
    skos_integrity.check(graph, mend=export.is_edited)
    with path.open("wb") as stream:
        stream.write(f"# {_STAMP}\n".encode())
        graph.serialize(stream, "turtle", encoding="utf-8")


class _Thesaurus:
    def __init__(self, export: Export) -> None:
        self.tree, self.graph = export.tree, Graph("SimpleMemory")
        self.graph.bind("skosxl", XL)
        self.tag = Language.of(self.tree.settings.lang).tag
        self.own = URIRef(f"urn:arborvec:{quote(export.name, safe='')}")
        whole = export.whole or self.tree
        self.details = {
            key: opened(text) for key, text in zip(whole.keys, whole.details, strict=True)
        }
        self.iris = {key: self._iri_of(key, each.get("iri")) for key, each in self.details.items()}
        # What stands for each retired concept's IRI. None, if nothing does.
        self.heirs = {
            self._iri_of(each.key, opened(each.details).get("iri")): self.iris.get(
                each.replaced_by or ""
            )
            for each in export.retired
        }
        self.is_part = len(whole) > len(self.tree)
        rest = opened(whole.vocabulary)
        schemes = {i: s for d in self.details.values() for i, s in d.get("schemes", {}).items()}
        others = {_iri(iri): said for iri, said in (schemes | rest.get("subjects", {})).items()}
        self.schemes = [*map(_iri, dict.fromkeys([*schemes, *rest.get("schemes", ())]))]
        living = set(self.iris.values())
        for subject, said in others.items():
            if subject not in living and (subject in self.schemes or not self.is_part):
                self._add(subject, said)
        if not self.schemes:
            self.graph.add((self.own, RDF.type, SKOS.ConceptScheme))
            self.graph.add((self.own, SKOS.prefLabel, Literal(export.name, self.tag)))
            self.graph.add((self.own, OWL.versionInfo, Literal(_STAMP)))
        self._add_concepts()
        for each in export.retired:
            if not self.is_part or each.replaced_by in self.tree.rows:
                self._add_retired(each)
        if not self.is_part:
            for said in rest.get("unnamed", ()):
                self._add(BNode(), said)
            self._add_edges(self._harmless(rest.get("edges", ()), others.keys()))

    def _iri_of(self, key: str, given: str | None) -> URIRef:
        is_iri = re.match(r"[a-z][a-z0-9+.-]*://.", key) and not _NOT_IN_IRI.search(key)
        return _iri(given or (key if is_iri else f"{self.own}:{quote(key, safe='')}"))

    def _add_concepts(self) -> None:
        tree, graph, main = self.tree, self.graph, next(iter(self.schemes), self.own)
        for row, key in enumerate(tree.keys):
            concept, details = self.iris[key], self.details[key]
            words = tree.names[row], tree.aliases[row], tree.definitions[row]
            said = Concept.of(tree.details[row], *words, self.tag).statements
            tops = [
                _iri(top["@id"]) for top in said.pop(str(SKOS.topConceptOf), []) if "@id" in top
            ]
            self._add(concept, said)
            graph.add((concept, RDF.type, SKOS.Concept))
            if "statements" not in details or not self.schemes:
                graph.add((concept, SKOS.inScheme, main))
            if tree.parents[row] == ROOT and not tree.also_under[row]:
                for scheme in tops or [*map(_iri, details.get("schemes", ()))] or [main]:
                    graph.add((concept, SKOS.topConceptOf, scheme))
                    graph.add((scheme, SKOS.hasTopConcept, concept))
        edges = [*tree.edges(), *((tree.keys[a], tree.keys[b]) for a, b in further_edges(tree))]
        self._add_edges((self.iris[low], self.iris[high]) for low, high in edges)

    def _add_edges(self, edges: Iterable[tuple[URIRef, URIRef]]) -> None:
        for low, high in edges:
            self.graph.add((low, SKOS.broader, high))
            self.graph.add((high, SKOS.narrower, low))

    def _add_retired(self, retired: Retired) -> None:
        details, graph = opened(retired.details), self.graph
        concept = self._iri_of(retired.key, details.get("iri"))
        # Its source may have deprecated it in its own words.
        if (concept, OWL.deprecated, None) not in graph:
            words = wording(details.get("statements", {}), details.get("language", self.tag))
            found = Concept.of(
                retired.details, retired.name, words.aliases, words.definition, self.tag
            )
            self._add(
                concept, {k: v for k, v in found.statements.items() if k not in _OF_THE_LIVING}
            )
            graph.add((concept, RDF.type, SKOS.Concept))
            graph.set((concept, OWL.deprecated, Literal(True)))
        if heir := self.heirs[concept]:
            graph.add((concept, DCTERMS.isReplacedBy, heir))

    def _harmless(
        self, edges: Iterable[list[str]], described: Set[URIRef]
    ) -> Iterator[tuple[URIRef, URIRef]]:
        """Those edges of deprecated concepts that give no other concept a new ancestor."""
        above: dict[str, list[str]] = {}
        for low, high in edges:
            above.setdefault(_iri(low), []).append(_iri(high))
        keys: dict[str, str] = {iri: key for key, iri in self.iris.items()}
        left = self.heirs.keys() - described
        for low, highs in above.items():
            for high in highs:
                reached = [high]
                for iri in reached:
                    reached += () if iri in keys else set(above.get(iri, ())).difference(reached)
                if low in reached or not left.isdisjoint((low, high)):
                    continue
                living = {keys[iri] for iri in reached if iri in keys}
                if low not in keys or living <= set(self.tree.above(keys[low])):
                    yield URIRef(low), URIRef(high)

    def _add(self, subject: Any, said: Statements) -> None:
        for relation, values in said.items():
            for value in () if relation == "@id" else values:
                node = self._node(value)
                # A link between two that were merged would lead back to the survivor.
                is_loop = node == subject and _iri(value["@id"]) != node
                if node is not None and not is_loop:
                    self.graph.add((subject, _iri(relation), node))

    def _node(self, value: Value) -> Any:
        """The term for a value, with all that is said within it. None for a removed concept."""
        if "@value" in value:
            return Literal(value["@value"], value.get("@language"), value.get("@type"))
        if "@list" in value:
            return self._list(value["@list"])
        node = _iri(value["@id"]) if "@id" in value else BNode()
        self._add(node, value)
        return self.heirs.get(node, node) if isinstance(node, URIRef) else node

    def _list(self, values: list[Value]) -> Any:
        members = [node for node in map(self._node, values) if node is not None]
        if any(_iri(value.get("@id", "")) in self.heirs for value in values):
            # Two that were merged are listed once.
            members = list(dict.fromkeys(members))
        return Collection(self.graph, BNode(), members).uri if members else RDF.nil


def _iri(text: str) -> URIRef:
    return URIRef(_NOT_IN_IRI.sub(lambda found: quote(found[0]), text))

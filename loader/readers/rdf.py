"""Pairs in RDF, through rdflib."""

import logging
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from rdflib import SKOS, Graph, Literal
from rdflib.exceptions import ParserError
from rdflib.plugins.parsers.ntriples import W3CNTriplesParser

from arborvec.errors import InputError
from arborvec.loader.pairs import Pair
from arborvec.loader.readers.files import head, open_text, suffix
from arborvec.loader.readers.links import title_of
from arborvec.settings import PathLike

_FORMATS = {".nt": "nt", ".ttl": "turtle", ".rdf": "xml"}
_IS_A = re.compile(r"[#/](type|hypernym|subClassOf)$")

# DBpedia has IRIs that rdflib reads well but complains of, one by one.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


def read_triples(path: PathLike) -> Iterator[Pair]:
    """N-Triples as the Linked Hypernyms Dataset has them, a line at a time."""
    if str(SKOS).encode() in head(path):
        yield from read_skos(path)
        return
    found: list[Pair] = []

    class Sink:
        def triple(self, low: Any, relation: Any, high: Any) -> None:
            if _IS_A.search(relation):
                found.append(Pair(_term(low), _term(high)))

    parser = W3CNTriplesParser(Sink())  # type: ignore[arg-type]
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            try:
                parser.parsestring(line)
            except ParserError as error:
                raise InputError(f"{path}, line {number}: this is not a triple.") from error
            yield from found
            found.clear()


def _term(node: Any) -> str:
    if isinstance(node, Literal):
        return str(node)
    if "/resource/" in node:
        # Drop the note in "Gary Pearson (comedian)", which gives the answer away.
        return re.sub(r" \(.*\)$", "", title_of(node.partition("/resource/")[2]))
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title_of(re.split("[#/]", node)[-1]))


def read_skos(path: PathLike) -> Iterator[Pair]:
    """broader and narrower, between preferred labels: English or untagged ones first."""
    with open_text(path) as stream:
        text = stream.read()
    try:
        graph = Graph().parse(data=text, format=_FORMATS[suffix(path)])
    except Exception as error:  # Each of rdflib's parsers has errors of its own.
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"Cannot read {path} as SKOS: {cause}") from error

    def label(concept: Any) -> str:
        labels: list[Any] = list(graph.objects(concept, SKOS.prefLabel))
        labels.sort(key=lambda text: ((text.language or "en")[:2] != "en", text.language or ""))
        return str(labels[0]) if labels else _term(concept)

    narrower = ((low, high) for high, low in graph.subject_objects(SKOS.narrower))
    edges = chain(graph.subject_objects(SKOS.broader), narrower)
    yield from sorted({Pair(label(low), label(high)) for low, high in edges})

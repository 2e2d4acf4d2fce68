"""N-Triples of types and hypernyms, through rdflib."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from rdflib import Literal
from rdflib.exceptions import ParserError
from rdflib.plugins.parsers.ntriples import W3CNTriplesParser

from arborvec.errors import InputError
from arborvec.loader.core.pairs import Pair
from arborvec.loader.readers.files import File
from arborvec.loader.readers.links import title_of

_IS_A = re.compile(r"[#/](type|hypernym|subClassOf)$")

# DBpedia has IRIs that rdflib reads well but complains of, one by one.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


def read_triples(file: File) -> Iterator[Pair]:
    """N-Triples as the Linked Hypernyms Dataset has them, a line at a time."""
    found: list[Pair] = []

    class Sink:
        def triple(self, low: Any, relation: Any, high: Any) -> None:
            if _IS_A.search(relation):
                found.append(Pair(term_of(low), term_of(high)))

    parser = W3CNTriplesParser(Sink())  # type: ignore[arg-type]
    with file.lines() as stream:
        for number, line in enumerate(stream, 1):
            try:
                parser.parsestring(line)
            except ParserError as error:
                raise InputError(f"{file.path}, line {number}: this is not a triple.") from error
            yield from found
            found.clear()


def term_of(node: Any) -> str:
    if isinstance(node, Literal):
        return str(node)
    if "/resource/" in node:
        # Drop the note in "Gary Pearson (comedian)", which gives the answer away.
        return re.sub(r" \(.*\)$", "", title_of(node.partition("/resource/")[2]))
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title_of(re.split("[#/]", node)[-1]))

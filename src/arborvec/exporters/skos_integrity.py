"""The links that SKOS forbids. A move or a merge can bring one about."""

from functools import cache
from typing import Any

from rdflib import SKOS, Graph

from arborvec.output import counted, log, some


def check(graph: Graph, *, mend: bool) -> None:
    """Warn of the forbidden links, and leave them out if asked to `mend` the graph."""
    clashes = _clashes(graph)
    for triple in clashes if mend else ():
        graph.remove(triple)
    if pairs := {" and ".join(sorted(_label(graph, end) for end in each[::2])) for each in clashes}:
        log.warning(
            "SKOS forbids %s, beside the hierarchy or a closer match: %s. %s",
            *(counted(len(pairs), "link"), some(sorted(pairs))),
            "They are left out." if mend else "They go out as they came, until the tree is edited.",
        )


def _clashes(graph: Graph) -> list[tuple[Any, Any, Any]]:
    """The hierarchy wins over `related` (S27), and `exactMatch` over other matches (S46)."""
    parents: dict[Any, list[Any]] = {}
    for low, high in graph.subject_objects(SKOS.broader):
        parents.setdefault(low, []).append(high)

    @cache
    def ancestors(concept: Any) -> set[Any]:
        found, waiting = set(), [concept]
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                waiting += parents.get(each, ())
        return found

    clashes = [
        (one, relation, other)
        for relation in (SKOS.related, SKOS.relatedMatch)
        for one, other in graph.subject_objects(relation)
        if other in ancestors(one) or one in ancestors(other)
    ]
    clashes += [
        (one, relation, other)
        for pair in graph.subject_objects(SKOS.exactMatch)
        for one, other in (pair, pair[::-1])
        for relation in (SKOS.broadMatch, SKOS.narrowMatch, SKOS.relatedMatch)
        if (one, relation, other) in graph
    ]
    clashes += [
        (one, SKOS.relatedMatch, other)
        for one, other in graph.subject_objects(SKOS.relatedMatch)
        if any((one, relation, other) in graph for relation in (SKOS.broadMatch, SKOS.narrowMatch))
    ]
    return clashes


def _label(graph: Graph, concept: Any) -> str:
    return min(map(str, graph.objects(concept, SKOS.prefLabel)), default=str(concept))

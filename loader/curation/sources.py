"""A tree's entities, from a file, from memory, from the user's nodes or from a link graph."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.build.power import GRAPH_POWERS
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.forest import row_finder
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.pairs import spaced
from arborvec.loader.core.recipe import Nodes, Reading
from arborvec.loader.core.terms import Terms, gather
from arborvec.loader.readers.terms import with_counts
from arborvec.loader.readers.vectors import read_embeddings
from arborvec.loader.text.wordnet import read_wordnet
from arborvec.output import log, progress

if TYPE_CHECKING:
    from arborvec.cypher.database import Database
    from arborvec.loader.build.link_graph import LinkGraph


def read_outside(source: Any, reading: Reading, encoder: Encoder | None, lang: str) -> Terms:
    """The terms of a source that needs no database."""
    if isinstance(source, Nodes):
        raise InputError("Nodes are read from Neo4j. Use `load`, `add` or `update` with them.")
    return read_embeddings(
        source,
        names=reading.names,
        counts=reading.counts,
        encoder=encoder,
        columns=reading.columns,
        lang=lang,
        limit=reading.limit,
        keep=_keeper(reading.within, lang),
    )


def read_terms(
    db: "Database",
    source: Any,
    reading: Reading,
    encoder: Encoder | None,
    lang: str,
    tree: str | None = None,
) -> Terms:
    """The terms of any source. `tree` may have some of the user's nodes already."""
    if not isinstance(source, Nodes):
        return read_outside(source, reading, encoder, lang)
    from arborvec.loader.store.user_nodes import read_label

    keep = _keeper(reading.within, lang)
    found = read_label(
        db,
        source,
        encoder=encoder,
        limit=reading.limit,
        keep=keep,
        tree=tree,
        definition_property=source.definition_property,
    )
    return found if reading.counts is None else with_counts(found, reading.counts, reading.columns)


def read_pages(
    db: "Database", name: str, own: Terms | None, reading: Reading, settings: TreeSettings
) -> tuple[Terms, TreeSettings]:
    """A link graph's pages, with their `own` vectors or DeepWalk's; and the power that suits."""
    from arborvec.loader.store.links import read_graph

    graph = read_graph(db, name)
    if settings.power is None and reading.counts is None and (not own or own.counts is None):
        settings = replace(settings, power="degree")
    vectors = own or gather(name, [_walk_embeddings(graph, settings.seed)], reading.limit)
    pages = on_graph(vectors, graph, settings.power if settings.power in GRAPH_POWERS else None)
    if own is None and reading.counts is not None:
        pages = with_counts(pages, reading.counts, reading.columns)
    return pages, settings


def source_state(db: "Database", source: Any) -> str | None:
    """A text that changes when the source does. None for one that cannot be looked at again."""
    if isinstance(source, Nodes):
        from arborvec.loader.store.user_nodes import fingerprint

        return fingerprint(db, source)
    if not isinstance(source, str | Path) or not Path(source).is_file():
        return None
    return "{0.st_size}:{0.st_mtime_ns}".format(Path(source).stat())


def _keeper(within: str | None, lang: str) -> Callable[[str], bool] | None:
    if within is None:
        return None
    if within != "wordnet":
        raise InputError(f"within is {within!r}, and only 'wordnet' is known.")
    lexicon, caseless = read_wordnet(lang), True

    def keep(name: str) -> bool:
        # A stream shows that it has capitals only once one turns up.
        nonlocal caseless
        caseless = caseless and name == name.lower()
        return bool(lexicon.matches(spaced(name), caseless))

    return keep


def _walk_embeddings(graph: "LinkGraph", seed: int) -> Terms:
    from arborvec.loader.build.link_graph import WALKS_A_PAGE, deepwalk

    log.info("Embedding %d pages with DeepWalk.", len(graph.ids))
    with progress("DeepWalk", WALKS_A_PAGE * len(graph.ids), "walks") as advance:
        return Terms(graph.titles, deepwalk(graph, seed, advance), graph.ids)


def on_graph(embeddings: Terms, graph: "LinkGraph", power: str | None) -> Terms:
    """The entities that are pages, under the pages' ids and titles; with `power` as counts."""
    finder = row_finder(graph.ids, graph.titles)
    pages = {
        finder.get(key, finder.get(spaced(key))): row
        for row, key in reversed(list(enumerate(embeddings.keys)))
    }
    found = sorted((row, page) for page, row in pages.items() if page is not None)
    if not found:
        raise InputError("No vector's key is the id or title of a page in the link graph.")
    if len(found) < len(embeddings):
        log.warning("Left out %d vectors that are of no page.", len(embeddings) - len(found))
        embeddings = embeddings.take([row for row, _ in found])
    places = np.array([page for _, page in found])
    return replace(
        embeddings,
        names=[graph.titles[page] for page in places],
        ids=[graph.ids[page] for page in places],
        counts=graph.power(power)[places] if power else embeddings.counts,
    )

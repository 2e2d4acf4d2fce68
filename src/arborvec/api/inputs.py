"""Turning the arguments of `build`, `load` and `train` into embeddings, pairs and guides."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.pairs import spaced
from arborvec.loader.readers.wordnet import read_wordnet
from arborvec.loader.tree.forest import row_finder
from arborvec.output import log, progress

if TYPE_CHECKING:
    from arborvec.loader.links import LinkGraph


def keeper(within: str | None, lang: str) -> Callable[[str], bool] | None:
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


def walk_embeddings(graph: "LinkGraph", seed: int) -> Embeddings:
    from arborvec.loader.links import WALKS_A_PAGE, deepwalk

    log.info("Embedding %d pages with DeepWalk.", len(graph.ids))
    with progress("DeepWalk", WALKS_A_PAGE * len(graph.ids), "walks") as advance:
        return Embeddings(graph.titles, deepwalk(graph, seed, advance), graph.ids)


def on_graph(embeddings: Embeddings, graph: "LinkGraph", power: str | None) -> Embeddings:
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

"""Turning the arguments of `build`, `load` and `train` into embeddings, pairs and guides."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.hypernyms.locations import WORDNET_GUIDE, wordnet_guide_path
from arborvec.loader.pairs import Pair, spaced
from arborvec.loader.readers.pairs import read_pairs
from arborvec.loader.readers.terms import read_terms
from arborvec.loader.readers.wordnet import read_wordnet
from arborvec.loader.tree.forest import row_finder
from arborvec.output import log, progress
from arborvec.settings import PathLike

if TYPE_CHECKING:
    from arborvec.loader.hypernyms.model_file import Model
    from arborvec.loader.links import LinkGraph

Pairs = PathLike | Iterable[tuple[str, str]]
TermList = PathLike | Iterable[str]


def pairs_from(source: Pairs) -> Iterable[Pair]:
    if isinstance(source, str | Path):
        return read_pairs(source)
    return (pair if isinstance(pair, Pair) else Pair(*pair) for pair in source)  # type: ignore[union-attr]


def terms_from(source: TermList | None) -> list[str]:
    if isinstance(source, str | Path):
        return [name for part in read_terms(source) for name in part.names]
    return list(source or ())  # type: ignore[arg-type]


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


def guide_path(guide: PathLike, encoder: str | None, lang: str, exclude: list[str]) -> PathLike:
    """Where a guide's model lies. The WordNet guide is trained the first time."""
    if guide != WORDNET_GUIDE:
        if exclude:
            raise InputError("--exclude goes with --guide wordnet, or with `arborvec train`.")
        return guide
    if not encoder:
        raise InputError(
            "--guide wordnet needs --encoder. For other vectors, load the tree, run "
            "`arborvec train`, and name that model as the guide."
        )
    path = wordnet_guide_path(encoder, lang, exclude)
    if not path.exists():
        from arborvec.loader.encoder import encode_cached
        from arborvec.loader.hypernyms import wordnet_guide
        from arborvec.loader.hypernyms.model_file import Model, save_model
        from arborvec.loader.hypernyms.terms import Terms

        log.info("Training a guide on WordNet for this encoder. It takes minutes, once.")
        lexicon = read_wordnet(lang)
        names = wordnet_guide.vocabulary(lexicon)
        ranker = wordnet_guide.fit_wordnet_guide(
            lexicon, Terms(names, encode_cached(names, encoder)), exclude
        )
        save_model(Model(WORDNET_GUIDE, ranker, encoder), path)
    return path


def model_for(name: PathLike, embeddings: Embeddings) -> "Model":
    """A saved model, refused unless it belongs to these vectors' space."""
    from arborvec.loader.hypernyms.model_file import load_model
    from arborvec.loader.hypernyms.terms import Terms

    model = load_model(name)
    model.check_space(Terms.of(embeddings), embeddings.encoder)
    return model

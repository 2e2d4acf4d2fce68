"""Putting trees and ground truth into the database, listing them, and taking them out."""

import dataclasses
from pathlib import Path
from typing import Any, Unpack

from arborvec.api import building, inputs
from arborvec.api.building import BuildOptions
from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError, StateError
from arborvec.loader.embeddings import Embeddings, gather
from arborvec.loader.hypernyms.locations import is_path, model_path
from arborvec.loader.options import TreeSettings
from arborvec.loader.readers.terms import with_counts
from arborvec.loader.readers.vectors import Source
from arborvec.loader.readers.wordnet import read_wordnet
from arborvec.loader.store import access, records, switching, wordnet
from arborvec.loader.store.records import STAGED, Record
from arborvec.loader.store.sources import Nodes, read_nodes
from arborvec.loader.store.tree_reader import read_pins
from arborvec.loader.store.tree_writer import refuse_losses, write_tree
from arborvec.loader.tree.hierarchy import Hierarchy
from arborvec.loader.tree.power import GRAPH_POWERS
from arborvec.output import log
from arborvec.settings import PathLike


def load(
    source: Source | Nodes | None,
    tree: str,
    *,
    graph: str | None = None,
    replace: bool = False,
    db: Database | None = None,
    **options: Unpack[BuildOptions],
) -> Hierarchy:
    """Build a tree and store it as `tree`, in the place of any old one: whole or not at all.

    With `graph`, the entities are that link graph's pages, and `source` may be None.
    """
    records.check_name("tree", tree)
    settings = building.settings_from(options)
    if graph is None:
        building.refuse_graph_power(settings)
        if source is None:
            raise InputError(
                "Name the vectors to load: a file, --graph NAME or --from-label LABEL."
            )
    in_database = source is None or isinstance(source, Nodes)
    embeddings = None if in_database else building.read(source, options)
    with opened(db) as db:
        old = records.find(db, "Tree", tree)
        if old and old.ready and not replace:
            refuse_losses(db, old)
        pins = read_pins(db, old) if old and old.ready else []
        sources = None
        if isinstance(source, Nodes):
            keep = inputs.keeper(options.get("within"), settings.lang)
            embeddings, sources = read_nodes(db, source, options.get("limit"), keep)
        if graph is not None:
            embeddings, settings = _pages(db, graph, embeddings, settings, options)
        assert embeddings is not None
        if in_database and (counts := options.get("counts")) is not None:
            embeddings = with_counts(embeddings, counts)
        hierarchy, guide = building.grow(embeddings, settings, options, pins)

        def check_old(now: Record) -> None:
            # Pins made during the build would be missing from it.
            if now["moved"] and (not old or now["revision"] != old["revision"]):
                raise StateError(f"Another command changed {tree!r} meanwhile. Run this one again.")
            if not replace:
                refuse_losses(db, now)

        notes = {"graph": graph, "guide": guide}
        write_tree(db, tree, hierarchy, check_old=check_old, sources=sources, notes=notes)
    return hierarchy


def _pages(
    db: Database, name: str, own: Embeddings | None, settings: TreeSettings, options: BuildOptions
) -> tuple[Embeddings, TreeSettings]:
    from arborvec.loader.store.links import read_graph

    graph = read_graph(db, name)
    if settings.power is None and options.get("counts") is None and (not own or own.counts is None):
        settings = dataclasses.replace(settings, power="degree")
    own = own or gather(name, [inputs.walk_embeddings(graph, settings.seed)], options.get("limit"))
    power = settings.power if settings.power in GRAPH_POWERS else None
    return inputs.on_graph(own, graph, power), settings


def import_wordnet(lang: str = "eng", *, db: Database | None = None) -> dict[str, Any]:
    """Store WordNet's nouns and verbs, with the words of one Open Multilingual Wordnet language."""
    with opened(db) as db:
        if wordnet.is_stored(db, lang, partial=False):
            log.info("WordNet is already there.")
            record = records.require(db, "WordNet", lang)
        else:
            record = wordnet.write_wordnet(db, read_wordnet(lang), partial=False)
        return {"lang": lang, "synsets": record["synsets"], "words": record["words"]}


def import_links(
    path: PathLike,
    graph: str,
    *,
    names: PathLike | None = None,
    replace: bool = False,
    db: Database | None = None,
) -> dict[str, Any]:
    """Store an edge list as the link graph `graph`. `names` has a name for each id."""
    from arborvec.loader.readers.links import read_links
    from arborvec.loader.store.links import write_graph

    records.check_name("link graph", graph)
    if graph == "wordnet":
        raise InputError("--against wordnet means WordNet, so give the graph another name.")
    links = read_links(path, names)
    with opened(db) as db:
        record = write_graph(db, graph, links, replace=replace)
    return {"graph": graph, "pages": record["pages"], "links": record["links"]}


def trees(*, db: Database | None = None) -> list[dict[str, Any]]:
    """The stored trees, with their size, settings and the models that have predicted for them."""
    shown = (
        "name",
        "state",
        "entities",
        "height",
        "power",
        "p",
        "metric",
        "order",
        "search",
        "lang",
        "format",
    )
    with opened(db) as db:
        found = [record for record in records.every(db) if not record.name.endswith(STAGED)]
    return [
        {column: tree[column] for column in shown}
        | {"models": [r.name for r in found if r["tree"] == tree.name and r.ready]}
        for tree in found
        if tree.kind == "Tree"
    ]


def drop(
    tree: str | None = None,
    *,
    graph: str | None = None,
    model: PathLike | None = None,
    db: Database | None = None,
) -> None:
    """Remove one tree, one link graph, or one model with its predictions in every tree.

    A model that is given by path keeps its file.
    """
    if [tree, graph, model].count(None) != 2:
        raise InputError("Name one thing to drop: a tree, --graph NAME or --model NAME.")
    kind: records.Kind = (
        "Tree" if tree is not None else "LinkGraph" if graph is not None else "Prediction"
    )
    name = model_path(model).stem if model is not None else tree or graph
    file: Path | None = None if model is None or is_path(model) else model_path(model)
    with opened(db) as db, access.writing(db, f"dropping {name!r}") as db:
        found = [record for record in records.every(db, kind) if record.name == name]
        if not found and not (file and file.exists()):
            raise StateError(f"There is nothing called {name!r} to drop. See `arborvec trees`.")
        for record in found:
            record.check_format()
            switching.remove(db, record)
    if file:
        file.unlink(missing_ok=True)

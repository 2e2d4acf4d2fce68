"""Putting trees and ground truth into the database, listing them, and taking them out."""

import dataclasses
from pathlib import Path
from typing import Any, Unpack

from arborvec.api.backups import save_if_decided
from arborvec.api.connection import opened
from arborvec.api.idle_options import refuse_idle
from arborvec.api.in_memory import OPTIONS_HELP, BuildOptions, Plan
from arborvec.cypher.database import Database
from arborvec.errors import InputError, StateError
from arborvec.loader.core.decisions import NO_DECISIONS
from arborvec.loader.core.devices import takes_device
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.languages import language_code
from arborvec.loader.core.options import ColumnChoice, ColumnOptions
from arborvec.loader.core.recipe import Nodes, Recipe
from arborvec.loader.curation import loads
from arborvec.loader.curation.sources import read_pages, read_terms, source_state
from arborvec.loader.models.locations import is_path, model_path
from arborvec.loader.readers.vectors import Source
from arborvec.loader.store import access, records, switch, wordnet
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.records import (
    STAGED,
    LinkGraphRecord,
    PredictionRecord,
    Record,
    TreeRecord,
    WordNetRecord,
)
from arborvec.loader.text.wordnet import read_wordnet
from arborvec.output import log
from arborvec.rows import Rows
from arborvec.settings import PathLike


@takes_device
def load(
    source: Source | Nodes | None,
    tree: str,
    *,
    graph: str | None = None,
    replace: bool = False,
    db: Database | None = None,
    **options: Unpack[BuildOptions],
) -> Hierarchy:
    """Build a tree and store it in the place of any old one: whole or not at all.

        arborvec.load("products.parquet", "shop", categories=True, depth=2)

    Arguments:
        source: Whatever `build` takes, or `Nodes` for nodes of your own.
        tree: The name to store it under.
        graph: A link graph whose pages are the entities. `source` may then be None.
        replace: Start afresh although decisions or additions would be lost. Pins stay.
        db: A connection to use.
    """
    records.check_name("tree", tree)
    if source is None and graph is None:
        raise InputError("Name the vectors to load: a file, --graph NAME or --from-label LABEL.")
    plan = Plan.of(source, options, graph)
    known, reading, lang = plan.known(), plan.recipe.reading, plan.settings.lang
    # A file that cannot be read should not start a server.
    terms = None if source is None or isinstance(source, Nodes) else plan.read()
    with opened(db) as db:
        old, pins = records.find(db, TreeRecord, tree), NO_DECISIONS
        if old and old.ready:
            seen = Draft(db, old)
            if not replace:
                loads.refuse_losses(seen)
            pins = loads.pins_of(seen)
        record = TreeRecord(name=tree, graph=graph, source_state=source_state(db, source))
        if isinstance(source, Nodes):
            terms = read_terms(db, source, reading, plan.encoder, lang)
        if graph is not None:
            terms, settings = read_pages(db, graph, terms, reading, plan.settings)
            plan = dataclasses.replace(plan, settings=settings)
        assert terms
        built = plan.compute(terms, dataclasses.replace(pins, known=known))
        del terms

        def over_old(draft: Draft) -> bool:
            if not replace and (not old or draft.record.revision != old.revision):
                loads.refuse_losses(draft)
            return replace

        summary = plan.recipe.describe() or graph or "data in memory"
        return loads.store(db, record.with_recipe(plan.recipe), built, ("load", summary), over_old)


load.__doc__ = f"{load.__doc__}{OPTIONS_HELP}"


def import_wordnet(lang: str = "eng", *, db: Database | None = None) -> dict[str, Any]:
    """Store WordNet's nouns and verbs, with the words of `lang` in the Open Multilingual Wordnet.

    arborvec.import_wordnet("fra")
    """
    lang = language_code(lang)
    with opened(db) as db:
        if wordnet.is_stored(db, lang, partial=False):
            log.info("WordNet is already there.")
            record = records.require(db, WordNetRecord, lang)
        else:
            record = wordnet.write_wordnet(db, read_wordnet(lang), partial=False)
        return {"lang": lang, "synsets": record.synsets, "words": record.words}


def import_links(
    path: PathLike,
    graph: str,
    *,
    names: PathLike | None = None,
    replace: bool = False,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> dict[str, Any]:
    """Store an edge list as the link graph `graph`. `names` has a name for each id.

    `replace` goes on although relationships of your own to its pages would be lost.
    `input_format`, `encoding` and `sheet` say how the files are opened.

        arborvec.import_links("links.tsv", "people", names="people.csv")
    """
    from arborvec.loader.readers.links import read_links
    from arborvec.loader.store.links import write_graph

    records.check_name("link graph", graph)
    if graph == "wordnet":
        raise InputError("--against wordnet means WordNet, so give the graph another name.")
    links = read_links(path, names, ColumnChoice.checked(columns))
    with opened(db) as db:
        record = write_graph(db, graph, links, replace=replace)
    return {"graph": graph, "pages": record.pages, "links": record.links}


def trees(*, db: Database | None = None) -> Rows:
    """The stored trees, with their size, settings and the models that have predicted for them.

    `stale` says that the tree's source has changed since it was last loaded or updated.

        [tree["name"] for tree in arborvec.trees() if tree["stale"]]
    """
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
        found = [r for r in records.every(db, Record) if not r.name.endswith(STAGED)]
        return Rows(
            {column: getattr(tree, column) for column in shown}
            | {"models": [r.name for r in found if r.owner == tree.name and r.ready]}
            | {"waiting": tree.waiting, "stale": _is_stale(db, tree)}
            for tree in found
            if isinstance(tree, TreeRecord)
        )


def _is_stale(db: Database, tree: TreeRecord) -> bool | None:
    if not tree.source_state or tree.format > tree.FORMAT:
        return None
    now = source_state(db, Recipe.restore(tree.recipe).source)
    return None if now is None else bool(now != tree.source_state)


def drop(
    tree: str | None = None,
    *,
    graph: str | None = None,
    model: PathLike | None = None,
    backup: bool = True,
    db: Database | None = None,
) -> dict[str, Any]:
    """Remove one tree, one link graph, or one model with its predictions in every tree.

    A tree that has decisions made by hand is saved first, unless `backup` is False, and the result
    has that file's path. A model that is given by path keeps its file.

        arborvec.drop("shop")["backup"]
    """
    if [tree, graph, model].count(None) != 2:
        raise InputError("Name one thing to drop: a tree, --graph NAME or --model NAME.")
    refuse_idle({"no_backup": not backup}, no_tree=tree is None)
    kind: type[Record] = TreeRecord if tree is not None else PredictionRecord
    kind = LinkGraphRecord if graph is not None else kind
    name = model_path(model).stem if model is not None else tree or graph
    file: Path | None = None if model is None or is_path(model) else model_path(model)
    saved = None
    with opened(db) as db, access.writing(db, f"dropping {name!r}") as db:
        found = [record for record in records.every(db, kind) if record.name == name]
        if not found and not (file and file.exists()):
            raise StateError(f"There is nothing called {name!r} to drop. See `arborvec trees`.")
        for record in found:
            record.check_format()
            if backup and isinstance(record, TreeRecord):
                saved = save_if_decided(db, record)
            switch.remove(db, record)
    if file:
        file.unlink(missing_ok=True)
    return {"dropped": name, "backup": saved and str(saved)}

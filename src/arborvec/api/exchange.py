"""Trees out to files, and files in."""

import dataclasses
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from arborvec import exporters
from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError, StateError
from arborvec.evaluation.truth import choose_truth
from arborvec.exporters.writers import Export, write
from arborvec.loader.build import tree_vectors
from arborvec.loader.core.devices import takes_device
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import Reference
from arborvec.loader.core.options import ColumnChoice, ColumnOptions
from arborvec.loader.core.recipe import Reading, Recipe
from arborvec.loader.curation import additions, loads, origins, recipes, taxonomy_updates
from arborvec.loader.curation.join import commit
from arborvec.loader.curation.sources import source_state
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.loader.store import access, history, records, vocabulary
from arborvec.loader.store.draft import Draft, editing
from arborvec.loader.store.lookup import find_entity
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import read_tree
from arborvec.loader.text.encoder import SentenceEncoder
from arborvec.settings import PathLike


def read(tree: str | None = None, *, db: Database | None = None) -> Hierarchy:
    """The stored `tree`, in memory.

    arborvec.read("shop").ancestors("Okra")
    """
    with opened(db) as db, access.reading(db, tree) as record:
        return read_tree(db, record)


def export(
    out: PathLike,
    tree: str | None = None,
    *,
    format: str | None = None,
    under: Reference | None = None,
    depth: int | None = None,
    db: Database | None = None,
) -> Path:
    """Write the stored `tree` to `out`, in `format` or in the one that its suffix names.

    `under` writes only that entity's subtree. `depth` is the number of levels, or for synonym rules
    the number that a search reaches down.

    arborvec.export("shop.xlsx", "shop")
    """
    kind = exporters.format_for(out, format)
    with opened(db) as db, access.reading(db, tree) as record:
        top = find_entity(db, record, under)["key"] or None if under else None
        exported = Export(record.name, read_tree(db, record), under=top, depth=depth)
        if kind == "html":
            # A tree with no ground truth simply has no edge marked.
            with suppress(StateError):
                confirmed = {v.child for v in choose_truth(db, record).verdicts() if v.directed}
                exported = dataclasses.replace(exported, confirmed=confirmed)
        if kind == "skos":
            exported = _as_thesaurus(exported, Draft(db, record))
        latest = next(iter(history.entries(db, record, 1)), {"millis": 0})
    write(exported, out, kind, partial(origins.origins_of, record.name, latest["millis"]))
    return Path(out)


def _as_thesaurus(exported: Export, draft: Draft) -> Export:
    """The export with what only SKOS has room for."""
    return dataclasses.replace(
        exported,
        tree=dataclasses.replace(exported.tree, vocabulary=vocabulary.stored(draft)),
        retired=vocabulary.retired(draft),
        is_edited=bool(draft.record.added or draft.decisions().by_key),
    )


@takes_device
def import_tree(
    path: Any,
    tree: str,
    *,
    encoder: str | None = None,
    lang: str | None = None,
    replace: bool = False,
    device: str | None = None,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> Hierarchy:
    """Store a taxonomy as `tree`, or take its next version or an edited export into that tree.

        arborvec.import_tree("categories.txt", "shop")

    Arguments:
        path: A file or DataFrame of paths, level columns, parent ids, codes or pairs; or
            nested JSON or YAML, an outline, SKOS, OWL or OBO.
        encoder: The model that embeds the names and definitions now. Without it, the default
            one does so when they are first needed.
        lang: The language of the labels, "eng" by default.
        replace: Delete the entities that the file lacks, and let it win where it disagrees with
            a decision. Without this, only the edited cells of an export overrule one.
        device: "cpu" or "cuda", for the encoder. By default, a GPU if one works.
        input_format, encoding, sheet: How the file is opened, where its suffix does not say.
        name_column, key_column, vector_column, count_column, definition_column, parent_column,
        path_column, path_separator, level_column, code_column:
            Which column is which, where the header leaves a doubt.
    """
    records.check_name("tree", tree)
    choice, model = (
        ColumnChoice.checked(columns),
        SentenceEncoder.named(encoder) if encoder else None,
    )
    recipe = Recipe(path, Reading(columns=choice), is_taxonomy=True)
    summary = recipe.describe() or "data in memory"
    with opened(db) as db:
        old = records.find(db, TreeRecord, tree)
        if old is None or not old.ready:
            file = read_taxonomy(path, columns=choice, lang=lang or "eng")
            record = TreeRecord(name=tree, source_state=source_state(db, path)).with_recipe(recipe)
            new = taxonomy_updates.as_new_tree(file, model)
            return loads.store(db, record, new, ("import", summary), _refuse_rival)
        with editing(db, tree, f"importing into the tree {tree!r}") as draft:
            if model and draft.record.width and model.name != draft.record.encoder:
                raise InputError(
                    f"The tree {tree!r} has other vectors already. Import under another --tree."
                )
            if model and not draft.record.width:
                additions.store_vectors(draft, tree_vectors.embedded(draft.stored_tree(), model))
            recipes.import_file(draft, recipe, lang, replace=replace)
            if not any(commit(draft, "import", summary).values()):
                return draft.stored_tree()
            return read_tree(draft.db, access.tree_record(draft.db, tree))


def _refuse_rival(draft: Draft) -> bool:
    raise StateError(f"Another command stored {draft.record.name!r} meanwhile. Run this one again.")


def read_csv(path: Any, *, lang: str = "eng", **columns: Unpack[ColumnOptions]) -> Hierarchy:
    """An exported tree, or any taxonomy that `import_tree` takes, in memory.

        arborvec.read_csv("categories.txt").to_pandas()

    `lang` picks among labels. `encoding`, `sheet`, `name_column` and their like are as for
    `import_tree`.
    """
    return read_taxonomy(path, columns=ColumnChoice.checked(columns), lang=lang).tree

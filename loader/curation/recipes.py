"""Following a tree's recipe again, with its source or a new one."""

import logging
from dataclasses import fields, replace
from typing import Any

from arborvec.errors import InputError, StateError
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.core.recipe import Reading, Recipe
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import (
    draft_trees,
    listings,
    newcomers,
    rebuilds,
    sheets,
    taxonomy_updates,
    term_updates,
)
from arborvec.loader.curation.join import join
from arborvec.loader.curation.sources import read_pages, source_state
from arborvec.loader.readers.files import is_path, suffix
from arborvec.loader.readers.taxonomy import TaxonomyFile, read_taxonomy
from arborvec.loader.store import history, older_formats
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import IN_TREE
from arborvec.loader.store.tree_reader import with_vectors
from arborvec.output import counted, some


def revised(draft: Draft, source: Any, given: Reading) -> Recipe:
    """The remembered recipe, with what the caller gave in the place of what it had."""
    recipe = Recipe.restore(draft.record.recipe)
    reading = recipe.reading
    is_other = source is not None and Recipe(source).describe() != recipe.describe()
    if is_other:
        # A file of names belongs to one matrix.
        reading = replace(reading, names=None)
    chosen = {f.name: value for f in fields(given) if (value := getattr(given, f.name)) is not None}
    chosen["columns"] = _revised_columns(recipe, source if is_other else None, given.columns)
    return replace(
        recipe,
        source=recipe.source if source is None else source,
        reading=replace(reading, **chosen),
    )


def _revised_columns(recipe: Recipe, other: Any, given: ColumnChoice) -> ColumnChoice:
    """New column flags replace all the old ones. Each flag that opens a file replaces its own."""
    old = recipe.reading.columns
    is_alike = is_path(other) and is_path(recipe.source) and suffix(other) == suffix(recipe.source)
    opening = old if other is None or is_alike or recipe.known else ANY_COLUMNS
    columns = replace(
        given if given.column_flags() else old,
        path_separator=given.path_separator
        or (None if given.column_flags() else old.path_separator),
        input_format=given.input_format or opening.input_format,
        encoding=given.encoding or opening.encoding,
        sheet=given.sheet or opening.sheet,
        shared=old.shared,
    )
    # An edited export has other columns than the source for which the flags were given.
    is_inherited = other is not None and recipe.is_taxonomy and given == ANY_COLUMNS
    return (
        columns.among_files()
        if is_inherited or (recipe.known and given != ANY_COLUMNS)
        else columns
    )


def follow(draft: Draft, recipe: Recipe, *, rebuild: bool, replace_most: bool) -> None:
    """Bring the draft in line with the recipe's source, as `update` does."""
    has_source = recipe.source is not None or draft.record.graph
    if not has_source and not rebuild:
        raise InputError(
            f"The tree {draft.record.name!r} remembers no source that can be read again. Name one: "
            "`arborvec update FILE`, or --from-label LABEL."
        )
    _mark_older_sheet_edits(draft)
    if not recipe.is_taxonomy:
        _remember(draft, recipe)
        source = _read_terms(draft, recipe) if has_source else None
        term_updates.follow(draft, recipe, source, rebuild=rebuild, replace_most=replace_most)
        return
    if recipe.source is not None:
        file = _read_taxonomy(draft, recipe.source, recipe.reading.columns, None)
        if not _is_the_source(draft, recipe) and (
            found := sheets.origins_in(file, draft.record.name)
        ):
            sheets.apply(draft, file, found, replace=replace_most)
        else:
            _remember(draft, recipe)
            gone = term_updates.lacking(draft, file.tree.keys, replace=replace_most)
            taxonomy_updates.follow(draft, file, gone, overrule=False)
    if rebuild:
        join(draft)
        if not draft_trees.tree_of(draft, draft.stored_tree()).decided.all():
            rebuilds.place_again(draft, draft_trees.tree_of(draft, _embedded(draft)))


def import_file(draft: Draft, recipe: Recipe, lang: str | None, *, replace: bool) -> None:
    """Take a taxonomy's file into a stored tree: as its source's next version, or else as edits."""
    _mark_older_sheet_edits(draft)
    if _is_the_source(draft, recipe) and Recipe.restore(draft.record.recipe).is_taxonomy:
        recipe = revised(draft, recipe.source, recipe.reading)
    file = _read_taxonomy(draft, recipe.source, recipe.reading.columns, lang)
    found = sheets.origins_in(file, draft.record.name)
    is_version = _is_the_source(draft, recipe) or not (found or file.is_export)
    if not (is_version and Recipe.restore(draft.record.recipe).is_taxonomy):
        sheets.apply(draft, file, found, replace=replace)
        return
    gone = term_updates.lacking(draft, file.tree.keys, replace=True)
    if gone and not replace:
        raise StateError(
            f"The file lacks {counted(len(gone), 'entity')} of the tree {draft.record.name!r}: "
            f"{some(sorted(gone))}. `arborvec update FILE` removes them and keeps your decisions. "
            "With --replace, the file wins over those too."
        )
    if replace:
        tree = draft.stored_tree()
        gone = [key for key in tree.keys if key not in file.tree.rows]
    _remember(draft, recipe)
    taxonomy_updates.follow(draft, file, gone, overrule=replace, level=logging.WARNING)


def _embedded(draft: Draft) -> Hierarchy:
    return with_vectors(draft.db, draft.record, draft.stored_tree())


def _is_the_source(draft: Draft, recipe: Recipe) -> bool:
    return (
        recipe.describe() is not None
        and recipe.describe() == Recipe.restore(draft.record.recipe).describe()
    )


def _remember(draft: Draft, recipe: Recipe) -> None:
    state = source_state(draft.db, recipe.source)
    draft.record = replace(draft.record.with_recipe(recipe), source_state=state)


def _read_taxonomy(
    draft: Draft, source: Any, columns: ColumnChoice, lang: str | None
) -> TaxonomyFile:
    places = {"stored": draft.stored_tree().places(), "listed": listings.places(draft)}
    return read_taxonomy(source, columns=columns, lang=lang or draft.record.lang, **places)


def _read_terms(draft: Draft, recipe: Recipe) -> Terms:
    db, tree, source = draft.db, draft.record, recipe.source
    own = None if source is None else newcomers.read_for(db, tree, source, recipe.reading)
    if tree.graph:
        return read_pages(db, tree.graph, own, recipe.reading, tree.settings)[0]
    assert own
    return own


def _mark_older_sheet_edits(draft: Draft) -> None:
    """Make decisions of the sheets' edits that only the history of format 2 shows."""
    db, record = draft.db, draft.stored_record
    for entry in reversed(history.entries(db, record) if record.last_change > 1 else []):
        rows = list(older_formats.sheet_edits(entry, history.rows_of(db, record, entry)))
        draft.load(key for key, _, _ in rows)
        for key, before, after in rows:
            node, said = draft[key], draft.decision(key)
            if not node.in_tree or before.get("label", "Entity") not in IN_TREE or said.cells:
                continue
            if after.get("definition", ...) == node.definition and said.definition is None:
                said = said.but(definition=node.definition or "")
            if after.get("label") == node.label != before.get("label") and said.is_category is None:
                said = said.but(is_category=node.label == "Category")
            if "aliases" in after and not said.dropped_aliases:
                added = [
                    a for a in after["aliases"] if a in node.aliases and a not in before["aliases"]
                ]
                dropped = [a for a in before["aliases"] if a not in node.aliases]
                said = said.but(aliases=[*said.aliases, *added], dropped_aliases=dropped)
            if said != draft.decision(key):
                draft.decide(key, said)

"""Following a tree's recipe again, with its source or a new one."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.options import ANY_COLUMNS
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.recipe import Reading, Recipe
from arborvec.loader.curation import additions, newcomers, rebuilds, taxonomy_updates, term_updates
from arborvec.loader.curation.sources import Entities, read_pages, source_state
from arborvec.loader.readers.pairs import known_edges
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.loader.store import vectors
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.tree_reader import StoredTree, add_space, read_stored
from arborvec.output import log


def revised_recipe(draft: Draft, source: Any, given: Reading) -> Recipe:
    """The remembered recipe, with what the caller gave in the place of what it had."""
    recipe = Recipe.restore(draft.tree["recipe"])
    if draft.tree["recipe"] is None:
        # Format 1 remembered no recipe, and only an imported tree had no vectors.
        recipe = replace(
            recipe,
            is_taxonomy=not (
                draft.tree["known_unmarked"] or (draft.tree["format"] == 1 and draft.tree["width"])
            ),
        )
    reading = recipe.reading
    if source is not None and Recipe(source).describe() != recipe.describe():
        # A file of names belongs to one matrix.
        reading = replace(reading, names=None)
    chosen = {f.name: value for f in fields(given) if (value := getattr(given, f.name)) is not None}
    if given.columns == ANY_COLUMNS:
        del chosen["columns"]
    return replace(
        recipe,
        source=recipe.source if source is None else source,
        reading=replace(reading, **chosen),
    )


def follow(draft: Draft, recipe: Recipe, *, rebuild: bool, replace_most: bool) -> None:
    tree = draft.tree
    has_source = recipe.source is not None or tree["graph"]
    if not has_source and not rebuild:
        raise InputError(
            f"The tree {tree.name!r} remembers no source that can be read again. Name one: "
            "`arborvec update FILE`, or --from-label LABEL."
        )
    draft.note(**recipe.notes(), source_state=source_state(draft.db, recipe.source))
    stored = read_stored(draft.db, tree)
    if recipe.is_taxonomy:
        _follow_taxonomy(draft, stored, recipe, rebuild, replace_most)
    elif has_source:
        _follow_entities(draft, stored, recipe, rebuild, replace_most)
    else:
        whole = add_space(draft.db, tree, stored.tree)
        additions.store_vectors(draft, whole)
        rebuilds.rebuild(draft, whole, None, None, recipe, _known(recipe, tree["lang"]))


def _follow_taxonomy(
    draft: Draft, stored: StoredTree, recipe: Recipe, rebuild: bool, replace_most: bool
) -> None:
    if recipe.source is not None:
        asked = {"columns": recipe.reading.columns, "lang": draft.tree["lang"]}
        taxonomy = read_taxonomy(
            recipe.source, stored=taxonomy_updates.before_edit(stored.tree), **asked
        )
        gone = term_updates.lacking(stored, taxonomy.tree.keys, replace=replace_most)
        taxonomy_updates.follow_version(
            draft, stored, taxonomy, term_updates.outside(draft)[0], gone
        )
    if rebuild and not stored.tree.decided.all():
        rebuilds.place_again(draft, add_space(draft.db, draft.tree, stored.tree))
    taxonomy_updates.set_depths(draft, stored.tree)


def _follow_entities(
    draft: Draft, stored: StoredTree, recipe: Recipe, rebuild: bool, replace_most: bool
) -> None:
    entities = _read(draft, recipe)
    source = entities.embeddings
    gone = term_updates.lacking(stored, source.keys, replace=replace_most)
    stored = replace(stored, tree=add_space(draft.db, draft.tree, stored.tree))
    additions.store_vectors(draft, stored.tree)
    tree = term_updates.follow_rows(draft, stored, source, gone)
    new = term_updates.newcomers(draft, tree, source)
    if rebuild:
        rebuilds.rebuild(draft, tree, new, source.keys, recipe, _known(recipe, draft.tree["lang"]))
    elif new and not len(tree):
        raise InputError("Nothing of the tree is left to place the newcomers in. Add --rebuild.")
    elif new:
        term_updates.file_newcomers(draft, tree, new, _known(recipe, draft.tree["lang"]))
    term_updates.mend_matches(draft, tree, entities, new.keys)


def _read(draft: Draft, recipe: Recipe) -> Entities:
    db, tree = draft.db, draft.tree
    own = (
        None
        if recipe.source is None
        else newcomers.read_for(db, tree, recipe.source, recipe.reading)
    )
    if not tree["graph"]:
        assert own
        return own
    settings = vectors.settings_of(tree)
    pages, _ = read_pages(
        db, tree["graph"], own.embeddings if own else None, recipe.reading, settings
    )
    return Entities(pages, own.nodes if own else {})


def _known(recipe: Recipe, lang: str) -> Sequence[Pair]:
    """The edges of the remembered file. Those that were applied are stored, and need no file."""
    if recipe.known and not Path(recipe.known).exists():
        log.warning("%s is gone, so only the known edges that the tree has are kept.", recipe.known)
        return []
    return known_edges(recipe.known, lang)

"""From a flat list to a tree of named categories."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.build.power import given_power
from arborvec.loader.categories import constants
from arborvec.loader.categories.assembly import assemble
from arborvec.loader.categories.catalogues import Catalogue, read_taxonomies
from arborvec.loader.categories.continuity import former_members, inherit, mark_withdrawn
from arborvec.loader.categories.describe import describe
from arborvec.loader.categories.doubtful import is_doubtful
from arborvec.loader.categories.fixed_nodes import FixedNodes, fixed_nodes_of
from arborvec.loader.categories.items import folded, rows_by_key
from arborvec.loader.categories.leftovers import gather_other, is_other, wrap_loose_items
from arborvec.loader.categories.llm import LanguageModel
from arborvec.loader.categories.outline import Category
from arborvec.loader.categories.phrases import unknown_share
from arborvec.loader.categories.sample import file_the_rest, sample_of
from arborvec.loader.categories.space import Encode
from arborvec.loader.categories.steps import outline_of
from arborvec.loader.categories.user_categories import fill, own_categories
from arborvec.loader.categories.variants import find_variants, nouns_for
from arborvec.loader.core.arrays import unit
from arborvec.loader.core.decisions import NO_DECISIONS, Decisions
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import CategoryOptions, TreeSettings
from arborvec.loader.core.terms import Terms, without_zero_vectors
from arborvec.loader.text.encoder import default_encoder
from arborvec.loader.text.language import Language
from arborvec.loader.text.nouns import Nouns
from arborvec.output import counted, log, some


def categorise(
    embeddings: Terms,
    settings: TreeSettings,
    options: CategoryOptions,
    decisions: Decisions = NO_DECISIONS,
    *,
    earlier: Hierarchy | None = None,
    taxonomies: Sequence[Catalogue] | None = None,
) -> Hierarchy:
    """The items under a few levels of named categories, whatever the order of their rows.

    Pins and known edges are kept, and a known parent that the list lacks is made and filled.
    `earlier` is the tree that this one replaces: its decided categories stay, and the others pass
    on their keys and names. `taxonomies` lend their names, in place of the shipped ones.
    """
    model = LanguageModel(options.llm) if options.llm else None
    source, language = _in_fixed_order(embeddings, settings), Language.of(settings.lang)
    nouns = nouns_for(source.names, language)
    fixed = fixed_nodes_of(source, decisions, earlier)
    groups = [[row] for row in range(len(source))]
    if options.fold:
        groups = _variants(source, language, nouns, earlier)
        groups = fixed.apart(_undecided(groups, source.keys, decisions))
        _list_folds(groups, source.names)
    listed, fixed = folded(source, groups), fixed.folded(groups)
    rows = rows_by_key(listed)

    sample = sample_of(listed.keys, settings.seed)
    drawn = listed.take(sample)
    taxonomies = read_taxonomies(language.code) if taxonomies is None else taxonomies
    description = describe(drawn, language, nouns, _encoder_for_names(drawn, language), taxonomies)
    _warn_of_unknown_words(drawn, language)
    root = outline_of(description, options.depth, options.detail)
    proxies = file_the_rest(root, sample, listed.vectors)
    _match_case(root, drawn.names)

    fixed = _with_named_terms(fixed, root, listed.names, language)
    own = own_categories(listed, fixed)
    if fixed.parents or own:
        former = former_members(earlier, rows) if earlier else {}
        fill(root, own, fixed, description, proxies, former)
    root.prune(options.depth)
    free = set(range(len(listed))) - fixed.parents.keys() - own.keys()
    wrap_loose_items(root, free, language)
    root.prune(options.depth)
    if earlier:
        inherit(root, earlier, rows, free)
    _promote_terms(root, listed.names, free, language)
    root.prune(options.depth)
    gather_other(root, free, listed.names, language)
    if model:
        model.rename(root, lambda category: _typical_first(category, listed))
    mark_withdrawn(root, decisions, language.stem)
    _part_namesakes(root, listed.names)
    tree = assemble(root, listed, own, fixed, settings, earlier.keys if earlier else ())
    _report(root, len(listed), len(source), language)
    return tree


def _in_fixed_order(embeddings: Terms, settings: TreeSettings) -> Terms:
    """The most used first, and then by key."""
    if settings.metric == "cosine":
        embeddings = without_zero_vectors(embeddings)
    counts = np.ones(len(embeddings)) if embeddings.counts is None else given_power(embeddings)
    keys = embeddings.keys
    return embeddings.take(sorted(range(len(keys)), key=lambda row: (-counts[row], keys[row])))


def _encoder_for_names(items: Terms, language: Language) -> Encode | None:
    """No text can be compared with the user's own vectors, so the default encoder reads the names.

    None where the items are only numbers, or it cannot be had.
    """
    if items.encoder:
        return items.encoder.encode
    if not any(character.isalpha() for text in items.texts for character in text):
        return None
    try:
        (encoder := default_encoder(language.code)).encode(items.texts)
    except InputError as error:
        log.warning("Going on without an encoder, so the names will be rougher. %s", error)
        return None
    return encoder.encode


def _warn_of_unknown_words(items: Terms, language: Language) -> None:
    if items.encoder and (share := unknown_share(items.texts, language)) > constants.MOST_UNKNOWN:
        log.warning(
            "%.0f%% of the items have only rare words, of which the encoder knows little, so many "
            "will be misfiled. Add a `definition` column, check --lang, or try a larger --encoder.",
            100 * share,
        )


def _variants(
    source: Terms, language: Language, nouns: Nouns, earlier: Hierarchy | None
) -> list[list[int]]:
    variants = find_variants(source, language, nouns)
    if pairs := [f"{source.names[a]} = {source.names[b]}" for a, b in variants.doubtful]:
        log.warning(
            "%s apart. If one is the same thing twice, `merge` it: %s.",
            counted(len(pairs), "pair looks alike, and stays", "pairs look alike, and stay"),
            some(pairs, 10),
        )
    # An item keeps its key when a better spelling arrives.
    stored = set(earlier.keys if earlier else ())
    return [sorted(g, key=lambda row: source.keys[row] not in stored) for g in variants.groups]


def _undecided(groups: list[list[int]], keys: list[str], decisions: Decisions) -> list[list[int]]:
    """The groups of variants, with each term alone that a person has added or said anything of."""
    alone = {*decisions.by_key, *decisions.added}.union(*decisions.apart)
    rest = ([row for row in group if keys[row] not in alone] for group in groups)
    return [*filter(None, rest), *([row] for row, key in enumerate(keys) if key in alone)]


def _list_folds(groups: Sequence[list[int]], names: Sequence[str]) -> None:
    for first, *others in groups:
        if others:
            log.info("Folded %s into %r.", ", ".join(repr(names[r]) for r in others), names[first])


def _match_case(root: Category, names: Sequence[str]) -> None:
    """Categories get a capital where most items have one."""
    if 2 * sum(name[:1].isupper() for name in names) > len(names):
        for category in root.walk():
            category.name = category.name[:1].upper() + category.name[1:]


def _with_named_terms(
    fixed: FixedNodes, root: Category, names: Sequence[str], language: Language
) -> FixedNodes:
    """A term whose edge is decided, and that names a category, is that category."""
    named = {language.stem(category.name) for category in root.walk()}
    rows = (row for row in fixed.parents if row < fixed.count)
    terms = {row for row in rows if language.stem(names[row]) in named}
    return replace(fixed, categories=fixed.categories | terms)


def _promote_terms(
    root: Category, names: Sequence[str], free: set[int], language: Language
) -> None:
    """A term of the list that names a category becomes it."""
    categories = list(root.walk())[1:]
    unlisted = [category for category in categories if category.row is None]
    wanted = {language.stem(c.name): c for c in unlisted if not is_doubtful(c.name)}
    for row in sorted(free.intersection(root.members())):
        if len(names[row]) < 100 and (category := wanted.pop(language.stem(names[row]), None)):
            category.row = row
            category.name = category.name if category.key else names[row]
    root.discard({category.row for category in categories if category.row is not None})


def _typical_first(category: Category, listed: Terms) -> list[str]:
    members = np.array(sorted(category.members())[:2000], np.int64)
    points = unit(listed.vectors[members])
    order = np.argsort(-(points @ points.sum(axis=0)).round(3), kind="stable")
    return [listed.names[row] for row in members[order]]


def _part_namesakes(root: Category, names: Sequence[str]) -> None:
    """A computed category yields its name to a sibling that has it too."""
    for parent in root.walk():
        used = Counter(names[row].casefold() for row in parent.items)
        for child in sorted(parent.children, key=lambda c: (not c.kept, c.key is None)):
            while used[child.name.casefold()] and not child.kept:
                child.name = f"{child.name} (more)"
            used[child.name.casefold()] += 1


def _report(root: Category, items: int, rows: int, language: Language) -> None:
    categories = list(root.walk())[1:]
    other = sum(len(category.items) for category in categories if is_other(category, language))
    log.info(
        "Filed %d items under %d categories, %d of them at the top. %s%s in %r.",
        *(items, len(categories), len(root.children)),
        f"Folded {counted(rows - items, 'variant')}. " * (rows > items),
        *(counted(other, "is", "are"), language.other),
    )
    if doubtful := [repr(category.name) for category in categories if is_doubtful(category.name)]:
        log.info("%d are named by examples, and need a name: %s.", len(doubtful), some(doubtful, 3))

"""From a flat list to a tree of named categories."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arborvec.loader.build.power import given_power
from arborvec.loader.categories.assembly import assemble
from arborvec.loader.categories.continuity import former_members, inherit, mark_withdrawn
from arborvec.loader.categories.evidence import gather_evidence
from arborvec.loader.categories.fixed_nodes import FixedNodes, fixed_nodes_of
from arborvec.loader.categories.headings import Headings, read_headings
from arborvec.loader.categories.items import folded, rows_by_key
from arborvec.loader.categories.llm import LanguageModel
from arborvec.loader.categories.messages import topics_of
from arborvec.loader.categories.names import ELLIPSIS
from arborvec.loader.categories.outline import Category
from arborvec.loader.categories.sample import file_the_rest, sample_of
from arborvec.loader.categories.term_categories import outline_of
from arborvec.loader.categories.user_categories import fill, own_categories
from arborvec.loader.categories.variants import find_variants, nouns_for
from arborvec.loader.core.arrays import unit
from arborvec.loader.core.decisions import NO_DECISIONS, Decisions
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.keys import OTHER, OTHER_KEY
from arborvec.loader.core.options import CategoryOptions, TreeSettings
from arborvec.loader.core.terms import Terms, without_zero_vectors
from arborvec.loader.text.language import Language
from arborvec.loader.text.nouns import Nouns
from arborvec.output import log, some


def categorise(
    embeddings: Terms,
    settings: TreeSettings,
    options: CategoryOptions,
    decisions: Decisions = NO_DECISIONS,
    *,
    earlier: Hierarchy | None = None,
    headings: Headings | None = None,
) -> Hierarchy:
    """The items under a few levels of named categories, whatever the order of their rows.

    Pins and known edges are kept, and a known parent that the list lacks is made and filled.
    `earlier` is the tree that this one replaces: its decided categories stay, and the others pass
    on their keys and names.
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
    headings = headings or read_headings()
    encode = listed.encoder.encode if listed.encoder else None
    names = [listed.names[row] for row in sample]
    evidence = gather_evidence(names, listed.vectors[sample], language, nouns, headings, encode)
    root = (topics_of if evidence.sentences else outline_of)(
        evidence, options.depth, options.detail
    )
    proxies = file_the_rest(root, sample, listed.vectors)
    _match_case(root, names)

    fixed = _with_named_terms(fixed, root, listed.names, language)
    own = own_categories(listed, fixed)
    if fixed.parents or own:
        fill(root, own, fixed, evidence, proxies, former_members(earlier, rows) if earlier else {})
    root.prune(options.depth)
    free = set(range(len(listed))) - fixed.parents.keys() - own.keys()
    if earlier:
        inherit(root, earlier, rows, free)
    _promote_terms(root, listed.names, free, language)
    root.prune(options.depth)
    _gather_other(root, free, listed.names)
    if model:
        model.rename(root, lambda category: _typical_first(category, listed))
    mark_withdrawn(root, decisions, language.stem)
    _part_namesakes(root, listed.names)
    # "Other" is the same category whatever it holds, so its key is free again.
    used_keys = set(earlier.keys if earlier else ()) - {OTHER_KEY}
    tree = assemble(root, listed, own, fixed, settings, used_keys)
    _report(root, len(listed), len(source))
    return tree


def _in_fixed_order(embeddings: Terms, settings: TreeSettings) -> Terms:
    """The most used first, and then by key."""
    if settings.metric == "cosine":
        embeddings = without_zero_vectors(embeddings)
    counts = np.ones(len(embeddings)) if embeddings.counts is None else given_power(embeddings)
    keys = embeddings.keys
    return embeddings.take(sorted(range(len(keys)), key=lambda row: (-counts[row], keys[row])))


def _variants(
    source: Terms, language: Language, nouns: Nouns, earlier: Hierarchy | None
) -> list[list[int]]:
    variants = find_variants(source, language, nouns)
    if pairs := [f"{source.names[a]} = {source.names[b]}" for a, b in variants.doubtful]:
        log.warning(
            "%d pairs look alike, and stay apart. If one is the same thing twice, `merge` it: %s.",
            len(pairs),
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
    wanted = {language.stem(c.name): c for c in unlisted if not c.name.endswith(ELLIPSIS)}
    for row in sorted(free.intersection(root.members())):
        if len(names[row]) < 100 and (category := wanted.pop(language.stem(names[row]), None)):
            category.row = row
            category.name = category.name if category.key else names[row]
    root.discard({category.row for category in categories if category.row is not None})


def _gather_other(root: Category, free: set[int], names: Sequence[str]) -> None:
    """What fits nowhere goes to "Other", unless it would be alone there or is all there is."""
    loose = [row for row in root.items if row in free]
    other = next((c for c in root.children if c.name.casefold() == OTHER.casefold()), None)
    if not root.children:
        log.warning("Found no categories: the items are too few, or have too little in common.")
    elif other or len(loose) > 1:
        if not other:
            term = next((row for row in loose if names[row] == OTHER and len(loose) > 2), None)
            root.children.append(other := Category(name=OTHER, row=term))
        other.items += [row for row in loose if row != other.row]
        root.items = [row for row in root.items if row not in free]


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


def _report(root: Category, items: int, rows: int) -> None:
    other = sum(len(child.items) for child in root.children if child.name == OTHER)
    log.info(
        "Filed %d items under %d categories, %d of them at the top. %s%d are in %r.",
        *(items, len(list(root.walk())) - 1, len(root.children)),
        f"Folded {rows - items} variants. " * (rows > items),
        *(other, OTHER),
    )

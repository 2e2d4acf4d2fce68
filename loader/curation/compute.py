"""Computing a tree in the way that was asked for: plain, guided, or of categories."""

from collections.abc import Sequence
from dataclasses import replace

from arborvec.loader.build.builder import Builder
from arborvec.loader.build.guided import BEST_EDGES, WEIGHTS
from arborvec.loader.core.decisions import Decisions
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.invariants import check_tree
from arborvec.loader.core.options import CategoryOptions, TreeSettings
from arborvec.loader.core.terms import Terms
from arborvec.output import log
from arborvec.settings import PathLike


def compute(
    terms: Terms,
    settings: TreeSettings,
    decisions: Decisions,
    *,
    categories: CategoryOptions | None = None,
    earlier: Hierarchy | None = None,
    guide: PathLike | None = None,
    exclude: Sequence[str] = (),
) -> Hierarchy:
    """The tree of `terms`. `earlier` is one of categories that it replaces."""
    if categories:
        from arborvec.loader.categories.pipeline import categorise

        tree = categorise(terms, settings, categories, decisions, earlier=earlier)
    else:
        tree = _by_rule_or_guide(terms, settings, decisions, guide, exclude)
    check_tree(tree)
    return tree.with_terms(nodes=terms.nodes)


def _by_rule_or_guide(
    terms: Terms,
    settings: TreeSettings,
    decisions: Decisions,
    guide: PathLike | None,
    exclude: Sequence[str],
) -> Hierarchy:
    opened = None
    if guide:
        from arborvec.loader.models.guides import open_guide

        opened = open_guide(guide, terms, settings.lang, exclude)
    builder = Builder(terms, settings)
    log.info(
        "Building a tree of %s entities with %s power%s.",
        f"{len(builder.keys):,}",
        builder.settings.power,
        f", guided by {guide}" if guide else f" and {settings.search} search",
    )
    if opened is None:
        return builder.tree(decisions)
    weights = BEST_EDGES if opened.file.model.follows_power else WEIGHTS
    tree = builder.tree(decisions, opened.rank, weights)
    return replace(tree, guide=opened.reference, guide_identity=opened.identity)

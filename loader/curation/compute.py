"""Computing a tree in the way that was asked for: plain, guided, or of categories."""

from collections.abc import Sequence
from dataclasses import dataclass

from arborvec.loader.build.builder import Builder
from arborvec.loader.core import shape
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import CategoryOptions, TreeSettings
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.terms import Terms
from arborvec.output import log
from arborvec.settings import PathLike


@dataclass(frozen=True)
class Decisions:
    """Edges that a computed tree must have, and those that it must not."""

    pins: Sequence[Pair] = ()
    known: Sequence[Pair] = ()
    rejected: Sequence[Pair] = ()


@dataclass(frozen=True)
class Grown:
    tree: Hierarchy
    # How to find its guide again, and how to tell that it is the same.
    guide: str | None = None
    guide_identity: str | None = None

    def __post_init__(self) -> None:
        shape.check_tree(self.tree.parents, self.tree.names)


def grow(
    embeddings: Terms,
    settings: TreeSettings,
    decisions: Decisions,
    guide: PathLike | None = None,
    exclude: Sequence[str] = (),
) -> Grown:
    opened = None
    if guide:
        from arborvec.loader.models.guides import open_guide

        opened = open_guide(guide, embeddings, settings.lang, exclude)
    builder = Builder(embeddings, settings)
    log.info(
        "Building a tree of %s entities with %s power%s.",
        f"{len(builder.keys):,}",
        builder.settings.power,
        f", guided by {guide}" if guide else f" and {settings.search} search",
    )
    tree = builder.tree(
        decisions.pins, decisions.known, opened.rank if opened else None, decisions.rejected
    )
    return Grown(tree, opened.reference, opened.identity) if opened else Grown(tree)


def grow_categories(
    embeddings: Terms,
    settings: TreeSettings,
    decisions: Decisions,
    options: CategoryOptions,
    earlier: Hierarchy | None = None,
) -> Grown:
    from arborvec.loader.categories.pipeline import categorise

    return Grown(
        categorise(
            embeddings,
            settings,
            options,
            known=decisions.known,
            pins=decisions.pins,
            earlier=earlier,
        )
    )

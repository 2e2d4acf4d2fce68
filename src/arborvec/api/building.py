"""Building a tree, with or without a database."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from arborvec import exporters
from arborvec.api import inputs
from arborvec.errors import InputError
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.options import TreeOptions, TreeSettings
from arborvec.loader.pairs import Pair
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.vectors import Counts, Source, read_embeddings
from arborvec.loader.tree.builder import Builder
from arborvec.loader.tree.guided import Offers
from arborvec.loader.tree.hierarchy import Hierarchy
from arborvec.loader.tree.power import GRAPH_POWERS
from arborvec.output import log
from arborvec.settings import PathLike


class BuildOptions(TreeOptions, total=False):
    """The keyword arguments that `build` and `load` share; docs/trees.md describes them."""

    names: Names | None
    counts: Counts | None
    encoder: str | None
    limit: int | None
    within: str | None
    guide: PathLike | None
    exclude: inputs.TermList | None
    known: inputs.Pairs | None


def build(
    source: Source,
    out: PathLike | None = None,
    *,
    format: str | None = None,
    **options: Unpack[BuildOptions],
) -> Hierarchy:
    """Build the tree of a file, an array, a DataFrame or KeyedVectors. No database is needed."""
    kind = out and exporters.format_for(out, format)
    settings = settings_from(options)
    refuse_graph_power(settings)
    tree, _ = grow(read(source, options), settings, options)
    if out:
        from arborvec.exporters.writers import Export, write

        write(Export(Path(out).stem, tree), out, str(kind))
    return tree


def settings_from(options: BuildOptions) -> TreeSettings:
    given: dict[str, Any] = dict(options)
    if unknown := given.keys() - BuildOptions.__optional_keys__:
        raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}.")
    if options.get("exclude") and not options.get("guide"):
        raise InputError("--exclude goes with --guide wordnet.")
    return TreeSettings(
        **{name: given[name] for name in given.keys() & TreeOptions.__optional_keys__}
    )


def refuse_graph_power(settings: TreeSettings) -> None:
    if settings.power in GRAPH_POWERS:
        raise InputError(
            f"{settings.power} power needs a link graph: use `arborvec load --graph NAME`."
        )


def read(source: Source, options: BuildOptions) -> Embeddings:
    return read_embeddings(
        source,
        names=options.get("names"),
        counts=options.get("counts"),
        encoder=options.get("encoder"),
        limit=options.get("limit"),
        keep=inputs.keeper(options.get("within"), options.get("lang", "eng")),
    )


def grow(
    embeddings: Embeddings, settings: TreeSettings, options: BuildOptions, pins: Sequence[Pair] = ()
) -> tuple[Hierarchy, PathLike | None]:
    """The tree, and where its guide lies."""
    known = [pair for pair in inputs.pairs_from(options.get("known") or ()) if pair.true]
    guide, path = None, None
    if name := options.get("guide"):
        from arborvec.loader.hypernyms.model_file import check_term_count
        from arborvec.loader.hypernyms.offers import offers_of
        from arborvec.loader.hypernyms.terms import Terms

        check_term_count(len(embeddings))
        exclude = inputs.terms_from(options.get("exclude"))
        path = inputs.guide_path(name, embeddings.encoder, settings.lang, exclude)
        model = inputs.model_for(path, embeddings)

        def guide(ordered: Embeddings) -> Offers:
            return offers_of(model.ranker, Terms.of(ordered))

    builder = Builder(embeddings, settings)
    log.info(
        "Building a tree of %s entities with %s power%s.",
        f"{len(builder.keys):,}",
        builder.settings.power,
        f", guided by {name}" if name else f" and {settings.search} search",
    )
    return builder.tree(pins, known, guide), path

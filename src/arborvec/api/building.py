"""Building a tree, with or without a database."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from arborvec import exporters
from arborvec.api import inputs
from arborvec.errors import InputError
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.encoder import Encoder
from arborvec.loader.options import ColumnChoice, ColumnOptions, TreeOptions, TreeSettings
from arborvec.loader.pairs import Pair
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.pairs import Pairs, pairs_from
from arborvec.loader.readers.terms import TermList, terms_from
from arborvec.loader.readers.vectors import Counts, Source, read_embeddings
from arborvec.loader.tree.builder import Builder
from arborvec.loader.tree.hierarchy import Hierarchy
from arborvec.loader.tree.power import GRAPH_POWERS
from arborvec.output import log
from arborvec.settings import PathLike


class BuildOptions(TreeOptions, ColumnOptions, total=False):
    """The keyword arguments that `build` and `load` share; docs/trees.md describes them."""

    names: Names | None
    counts: Counts | None
    encoder: str | None
    limit: int | None
    within: str | None
    guide: PathLike | None
    exclude: TermList | None
    known: Pairs | None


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
        encoder=Encoder.named(name) if (name := options.get("encoder")) else None,
        columns=ColumnChoice.of(options),
        lang=options.get("lang", "eng"),
        limit=options.get("limit"),
        keep=inputs.keeper(options.get("within"), options.get("lang", "eng")),
    )


def grow(
    embeddings: Embeddings, settings: TreeSettings, options: BuildOptions, pins: Sequence[Pair] = ()
) -> tuple[Hierarchy, PathLike | None]:
    """The tree, and where its guide lies."""
    known = [pair for pair in pairs_from(options.get("known") or ()) if pair.true]
    guide, path = None, None
    if name := options.get("guide"):
        from arborvec.loader.hypernyms.guides import open_guide

        opened = open_guide(name, embeddings, settings.lang, terms_from(options.get("exclude")))
        guide, path = opened.offers, opened.reference
    builder = Builder(embeddings, settings)
    log.info(
        "Building a tree of %s entities with %s power%s.",
        f"{len(builder.keys):,}",
        builder.settings.power,
        f", guided by {name}" if name else f" and {settings.search} search",
    )
    return builder.tree(pins, known, guide), path

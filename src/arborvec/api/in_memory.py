"""Building a tree, with or without a database."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Unpack

from arborvec import exporters
from arborvec.api.idle_options import COUNTED_POWERS, refuse_idle
from arborvec.errors import InputError
from arborvec.loader.build.power import GRAPH_POWERS, given_power
from arborvec.loader.core.decisions import Decisions
from arborvec.loader.core.devices import takes_device
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import CategoryOptions, ColumnOptions, TreeOptions, TreeSettings
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.recipe import Nodes, Reading, Recipe
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation.compute import compute
from arborvec.loader.curation.sources import read_outside
from arborvec.loader.readers.files import is_path
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.pairs import Pairs, known_edges
from arborvec.loader.readers.terms import TermList, terms_from
from arborvec.loader.readers.vectors import Counts, Source
from arborvec.loader.text.encoder import SentenceEncoder
from arborvec.output import refuse_overwriting
from arborvec.settings import PathLike


class BuildOptions(TreeOptions, ColumnOptions, total=False):
    """The keyword arguments that `build` and `load` share."""

    names: Names | None
    counts: Counts | None
    encoder: str | None
    limit: int | None
    within: str | None
    guide: PathLike | None
    exclude: TermList | None
    known: Pairs | None
    categories: bool
    depth: int | None
    detail: float | None
    fold: bool | None
    llm: str | None


_FILES = ("names", "counts", "known", "exclude", "guide")

OPTIONS_HELP = """
    Reading the source:
        names: For an array or .npy, one name a row, or a file of them.
        counts: Counts by name, or a file of them, as the power.
        input_format, encoding, sheet: How the file is opened, where its suffix does not say.
        name_column, key_column, vector_column, count_column, definition_column, parent_column,
        path_column, path_separator, level_column, code_column:
            Which column of a table is which, where its header leaves a doubt. With `known`, each
            file takes those that fit it.
        encoder: The sentence-transformers model that embeds terms. There is a default.
        lang: The terms' language, such as "eng" (the default) or "fra".
        limit: Read only the first so many entities.
        within: "wordnet" keeps only the words that WordNet has.

    Choosing parents:
        power: What makes an entity general: "given", "zipf", "hubness", "wordfreq" or "pca";
            with a link graph also "degree", "in-degree" or "pagerank". By default the input says.
        p: The weight on distance, against power, from 0 to 1 (0.6).
        metric: "cosine" (the default) or "l2".
        order: "descending" (the default), "random" or "ascending", by power.
        search: "annoy" (the default), "cells" or "exact".
        effort: Above 1, an approximate search is slower and closer to exact.
        device: "cpu" or "cuda", for the encoder, a guide's training and exact search.
            By default the first two take a GPU if one works.
        parents: Also keep this many, less one, as runners-up.
        known: A taxonomy, or (child, parent) pairs, whose edges are kept.
        guide: A model that picks the parents: "general", "cloze", "general+cloze", "wordnet", or
            your own.
        exclude: Terms that the guide "wordnet" must not train on.
        seed: Fixes every random choice.

    Making categories:
        categories: Hang the entities under new, named categories.
        depth: The most levels of categories (3).
        detail: Below 1 they are broader, and above 1 finer.
        fold: False keeps variants such as "tomato" and "Tomatoes" apart.
        llm: A model on an OpenAI-compatible server that names the categories.
"""


@dataclass(frozen=True)
class Plan:
    """The keyword arguments, checked and sorted by the step that uses them."""

    recipe: Recipe
    settings: TreeSettings
    encoder: Encoder | None
    guide: PathLike | None
    exclude: TermList | None

    @classmethod
    def of(cls, source: Any, options: BuildOptions, graph: str | None = None) -> "Plan":
        given: dict[str, Any] = dict(options)
        if unknown := given.keys() - BuildOptions.__optional_keys__:
            raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}.")
        given["device"] = given.get("device") or TreeSettings.device
        settings = TreeSettings(
            **{name: given[name] for name in given.keys() & TreeOptions.__optional_keys__}
        )
        if settings.power in GRAPH_POWERS and graph is None:
            raise InputError(
                f"{settings.power} power needs a link graph: use `arborvec load --graph NAME`."
            )
        _refuse_idle(source, given)
        recipe = Recipe(source, Reading.of(given), given.get("known"), _categories(given))
        encoder = SentenceEncoder.named(given["encoder"]) if given.get("encoder") else None
        return cls(recipe, settings, encoder, given.get("guide"), given.get("exclude"))

    def read(self) -> Terms:
        return read_outside(
            self.recipe.source, self.recipe.reading, self.encoder, self.settings.lang
        )

    def known(self) -> list[Pair]:
        return known_edges(self.recipe.known, self.settings.lang, self.recipe.known_columns)

    def compute(self, terms: Terms, decisions: Decisions) -> Hierarchy:
        opening = self.recipe.reading.columns.without_columns().among_files()
        categories, exclude = self.recipe.categories, terms_from(self.exclude, opening)
        if categories and self.settings.power == "given":
            given_power(terms)  # Refuses input that has no counts.
        return compute(
            terms,
            self.settings,
            decisions,
            categories=categories,
            guide=self.guide,
            exclude=exclude,
        )


def _refuse_idle(source: Any, given: dict[str, Any]) -> None:
    categories, power = bool(given.get("categories")), given.get("power")
    if isinstance(source, Nodes):
        own_vectors = source.vector_property != Nodes.vector_property
        given = given | {"vector_property": own_vectors, "count_property": source.count_property}
    # Categories do follow the counts that the input or a link graph gives.
    uncounted = power not in (None, *COUNTED_POWERS)
    refuse_idle(
        given | {"power": uncounted, "fold": given.get("fold") is not None},
        categories=categories,
        no_categories=not categories,
        guide=bool(given.get("guide")),
        no_wordnet_guide=given.get("guide") != "wordnet",
        exact=given.get("search") == "exact",
        computed_power=power not in (None, "given"),
        encoder=bool(given.get("encoder")),
    )
    # Where there is another file, the flags that say how to read one are for that.
    has_files = any(is_path(given.get(name)) for name in ("known", "counts", "exclude"))
    refuse_idle(
        {
            name: given[name]
            for name in given
            if not (has_files and name in ColumnOptions.__optional_keys__)
        },
        nodes=isinstance(source, Nodes),
        no_source=source is None,
    )


def _categories(given: dict[str, Any]) -> CategoryOptions | None:
    chosen = {
        f.name: given[f.name] for f in fields(CategoryOptions) if given.get(f.name) is not None
    }
    return CategoryOptions(**chosen) if given.get("categories") else None


@takes_device
def build(
    source: Source,
    out: PathLike | None = None,
    *,
    format: str | None = None,
    **options: Unpack[BuildOptions],
) -> Hierarchy:
    """Build a tree in memory. No database is needed.

        tree = arborvec.build(["kitten", "cat", "poodle", "dog"], "pets.html", guide="general")

    Arguments:
        source: A file or folder, a DataFrame, an array with `names`, a dict of vectors,
            gensim's KeyedVectors, or a list of terms.
        out: A file to write the tree to.
        format: That file's format, if its suffix does not say.
    """
    refuse_idle({"format": format}, no_out=not out)
    kind = out and exporters.format_for(out, format)
    plan = Plan.of(source, options)
    if out:
        refuse_overwriting(out, source, *(options.get(name) for name in _FILES))
    known = plan.known()
    tree = plan.compute(plan.read(), Decisions(known=known))
    if out:
        from arborvec.exporters.writers import Export, write

        write(Export(Path(out).stem, tree), out, str(kind))
    return tree


build.__doc__ = f"{build.__doc__}{OPTIONS_HELP}"

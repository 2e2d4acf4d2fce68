"""Suggesting parents for newcomers, and measuring how good the suggestions are."""

from typing import TYPE_CHECKING, Any, Unpack

from arborvec.api.connection import opened
from arborvec.api.idle_options import refuse_idle
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.exporters.tables import check_room, table_format, write_table
from arborvec.loader.core.devices import takes_device
from arborvec.loader.core.options import MAX_PARENTS, ColumnChoice, ColumnOptions
from arborvec.loader.core.recipe import Reading
from arborvec.loader.curation import taxonomy_files
from arborvec.loader.curation.newcomers import is_learnt, shown_as_categories, with_categories
from arborvec.loader.curation.suggestion_sheets import Sheet
from arborvec.loader.curation.suggestions import Request, Suggestions, read_for
from arborvec.loader.placement.kinds import check_kind
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.vectors import Source
from arborvec.loader.store.draft import previewing
from arborvec.loader.store.tree_reader import with_vectors
from arborvec.output import log, protecting_inputs
from arborvec.rows import Rows
from arborvec.settings import PathLike

if TYPE_CHECKING:
    from arborvec.evaluation.placement import PlacementScores


@takes_device
def suggest(
    source: Source,
    tree: str | None = None,
    *,
    taxonomy: Any = None,
    kind: str | None = None,
    top: int = 5,
    out: PathLike | None = None,
    names: Names | None = None,
    encoder: str | None = None,
    lang: str | None = None,
    device: str | None = None,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> Rows:
    """The `top` parents for each new entity of `source`. The tree is not changed.

    They come from a stored `tree`, or from a `taxonomy` in a file or in memory, which needs no
    database and is embedded by `encoder`, or by the default one for `lang`. `kind` is "item" or
    "category", and by default is told from the list and the tree. `out` gets the source's own rows
    and columns with the answers beside them, which `add` reads. `names` goes with an array of
    vectors. `name_column`, `key_column`, `vector_column` and `definition_column` choose a table's
    columns. `device` is "cpu" or "cuda".

    A row has `name`, `rank`, `parent`, `parent_key`, `score`, `distance`, `key`, the parent's
    `path`, a `reason`, and the `duplicate` that the newcomer seems to be, with `duplicate_key`.
    It has its `kind`, and for an item the `broader_path`, `broader_key` and `broader_score` of the
    deepest category that it is probably somewhere under.

        arborvec.suggest(["Okra", "Cat hammocks"], taxonomy="categories.txt").to_pandas()
    """
    request, reading = Request(top, kind, listing=True), _reading(names, columns)
    return _suggest(source, tree, taxonomy, request, out, reading, encoder, lang, db)[0]


@takes_device
@protecting_inputs()
def write_suggestions(
    source: Source,
    tree: str | None = None,
    *,
    out: PathLike,
    taxonomy: Any = None,
    kind: str | None = None,
    top: int = 5,
    names: Names | None = None,
    encoder: str | None = None,
    lang: str | None = None,
    device: str | None = None,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> dict[str, int]:
    """`suggest` for a catalogue of any size: it writes `out`, and gives only counts."""
    request, reading = Request(top, kind, listing=False), _reading(names, columns)
    return _suggest(source, tree, taxonomy, request, out, reading, encoder, lang, db)[1]


def _reading(names: Names | None, columns: ColumnOptions) -> Reading:
    return Reading(names=names, columns=ColumnChoice.checked(columns))


def _suggest(
    source: Source,
    tree: str | None,
    taxonomy: Any,
    request: Request,
    out: PathLike | None,
    reading: Reading,
    encoder: str | None,
    lang: str | None,
    db: Database | None,
) -> tuple[Rows, dict[str, int]]:
    _check_target(tree, taxonomy, encoder, lang)
    check_kind(request.kind)
    if not 1 <= request.top <= MAX_PARENTS:
        raise InputError(f"top is {request.top}, and must be from 1 to {MAX_PARENTS}.")
    if out is not None:
        table_format(out)
    if taxonomy is not None:
        whole, catalogue = taxonomy_files.read_both(taxonomy, source, reading, encoder, lang)
        found = Suggestions.learnt(LearntPlacer(whole), catalogue, request)
    else:
        with opened(db) as db, previewing(db, tree) as draft:
            found = Suggestions.in_stored_tree(draft, source, reading, request)
    if out is None:
        return found.spelt_out(request, None), {}
    check_room(out, found.catalogue.cells or {"name": found.catalogue.terms.names})
    rows = found.spelt_out(request, sheet := Sheet(found.catalogue, found.parents, request.top))
    write_table(sheet.columns(), out, own=found.catalogue.cells.keys())
    return rows, dict(sheet.counts)


@takes_device
def evaluate_placement(
    tree: str | None = None,
    *,
    taxonomy: Any = None,
    gold: Source | None = None,
    kind: str | None = None,
    hidden: int = 500,
    misplaced: int = 10,
    encoder: str | None = None,
    lang: str | None = None,
    seed: int = 0,
    device: str | None = None,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> "PlacementScores":
    """Hide up to `hidden` leaves, chosen by `seed`, and score how they are placed again.

    With `gold`, a table of items and their true categories, those are scored instead. `kind` says
    which newcomers to score: by default items, if there is `gold` or the tree holds any.
    `tree`, `taxonomy`, `encoder`, `lang`, `device` and the columns are as for `suggest`.

    The result has `first_guess`, `top_five`, `mrr` and `wu_palmer`, the same for the
    `baselines`, precision and coverage by `confidence`, and the nodes that look most `misplaced`.
    It has the `kind` that was scored, and for `gold` the categories that are most `confused`.

        arborvec.evaluate_placement(taxonomy="categories.txt").first_guess
    """
    from arborvec.evaluation.items import score_gold
    from arborvec.evaluation.placement import score_placement

    check_kind(kind)
    _check_target(tree, taxonomy, encoder, lang)
    refuse_idle(columns, no_taxonomy=taxonomy is None and gold is None)
    if hidden < 1 or misplaced < 0:
        raise InputError("hidden must be at least 1, and misplaced at least 0.")
    reading, labelled = _reading(None, columns), None
    if taxonomy is not None and gold is not None:
        whole, labelled = taxonomy_files.read_both(taxonomy, gold, reading, encoder, lang)
    elif taxonomy is not None:
        whole = taxonomy_files.read_alone(taxonomy, reading.columns, encoder, lang)
    else:
        with opened(db) as db, previewing(db, tree) as draft:
            whole = with_vectors(draft.db, record := draft.record)
            whole = with_categories(whole, shown_as_categories(draft, whole))
            labelled = None if gold is None else read_for(draft, gold, reading)
        if not is_learnt(record):
            log.warning(
                "`add` and `suggest` place newcomers in %r by %s, not by the ranker that is scored "
                "here.",
                *(record.name, "its guide" if record.guide else "the paper's rule"),
            )
    if labelled:
        return score_gold(whole, *labelled, kind)
    return score_placement(whole, hidden, misplaced, seed, kind)


def _check_target(tree: str | None, taxonomy: Any, encoder: str | None, lang: str | None) -> None:
    if tree and taxonomy is not None:
        raise InputError("Give --tree or --taxonomy, not both.")
    if taxonomy is None and (encoder or lang):
        raise InputError("--encoder and --lang go with --taxonomy. A stored tree keeps its own.")

"""Suggesting parents for newcomers, and measuring how good the suggestions are."""

from typing import TYPE_CHECKING, Any, Unpack

from arborvec.api.connection import opened
from arborvec.api.idle_options import refuse_idle
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.exporters.tables import table_format, write_table
from arborvec.loader.core.devices import takes_device
from arborvec.loader.core.options import MAX_PARENTS, ColumnChoice, ColumnOptions
from arborvec.loader.core.recipe import Reading
from arborvec.loader.curation import taxonomy_files
from arborvec.loader.curation.newcomers import is_learnt
from arborvec.loader.curation.suggestions import Suggestions
from arborvec.loader.readers.matrices import Names
from arborvec.loader.readers.vectors import Source
from arborvec.loader.store import access
from arborvec.loader.store.draft import previewing
from arborvec.loader.store.tree_reader import with_vectors
from arborvec.output import log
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
    database and is embedded by `encoder`, or by the default one for `lang`. `out` gets a table
    with one row a newcomer, which `add` reads. `names` goes with an array of vectors.
    `name_column`, `key_column`, `vector_column` and `definition_column` choose a table's columns.
    `device` is "cpu" or "cuda".

    A row has `name`, `rank`, `parent`, `parent_key`, `score`, `distance`, `key`, the parent's
    `path`, a `reason`, and the `duplicate` that the newcomer seems to be, with `duplicate_key`.

        arborvec.suggest(["Okra", "Cat hammocks"], taxonomy="categories.txt").to_pandas()
    """
    _check_target(tree, taxonomy, encoder, lang)
    if not 1 <= top <= MAX_PARENTS:
        raise InputError(f"top is {top}, and must be from 1 to {MAX_PARENTS}.")
    if out is not None:
        table_format(out)
    reading = Reading(names=names, columns=ColumnChoice.checked(columns))
    if taxonomy is not None:
        found = Suggestions.in_taxonomy(
            *taxonomy_files.read_both(taxonomy, source, reading, encoder, lang), top
        )
    else:
        with opened(db) as db, previewing(db, tree) as draft:
            found = Suggestions.in_stored_tree(draft, source, reading, top)
    if out is not None:
        write_table(found.sheet(top), out)
    return found.rows()


@takes_device
def evaluate_placement(
    tree: str | None = None,
    *,
    taxonomy: Any = None,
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

    `tree`, `taxonomy`, `encoder`, `lang`, `device` and the columns are as for `suggest`.

    The result has `first_guess`, `top_five`, `mrr` and `wu_palmer`, the same for three
    `baselines`, precision and coverage by `confidence`, and the nodes that look most `misplaced`.

        arborvec.evaluate_placement(taxonomy="categories.txt").first_guess
    """
    from arborvec.evaluation.placement import score_placement

    _check_target(tree, taxonomy, encoder, lang)
    refuse_idle(columns, no_taxonomy=taxonomy is None)
    if hidden < 1 or misplaced < 0:
        raise InputError("hidden must be at least 1, and misplaced at least 0.")
    if taxonomy is not None:
        whole = taxonomy_files.read_alone(taxonomy, ColumnChoice.checked(columns), encoder, lang)
    else:
        with opened(db) as db, access.reading(db, tree) as record:
            whole = with_vectors(db, record)
        if not is_learnt(record):
            log.warning(
                "`add` and `suggest` place newcomers in %r by %s, not by the ranker that is scored "
                "here.",
                *(record.name, "its guide" if record.guide else "the paper's rule"),
            )
    return score_placement(whole, hidden, misplaced, seed)


def _check_target(tree: str | None, taxonomy: Any, encoder: str | None, lang: str | None) -> None:
    if tree and taxonomy is not None:
        raise InputError("Give --tree or --taxonomy, not both.")
    if taxonomy is None and (encoder or lang):
        raise InputError("--encoder and --lang go with --taxonomy. A stored tree keeps its own.")

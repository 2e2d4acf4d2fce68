"""Finding a stored tree's entities by meaning, here or in Cypher."""

from collections.abc import Sequence
from typing import Any

from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError, StateError
from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.keys import Reference
from arborvec.loader.curation.searching import searched_tree
from arborvec.loader.readers.files import check_text
from arborvec.loader.readers.vector_cells import is_vector_text, parse_vector
from arborvec.loader.store import access, vector_index
from arborvec.loader.store.changed_vectors import text_encoder
from arborvec.loader.store.lookup import find_entity
from arborvec.loader.store.migration import migrated
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.text.encoder import SentenceEncoder
from arborvec.rows import Rows
from arborvec.settings import PathLike


def search(
    text: str | Sequence[float] | Floats,
    tree: str | None = None,
    *,
    top: int = 10,
    under: Reference | None = None,
    encoder: PathLike | None = None,
    db: Database | None = None,
) -> Rows:
    """The `top` entities nearest to `text` in meaning and wording: name, key, path and score.

    `text` may be a vector. A tree of your own vectors takes words only with the `encoder` that
    made them. `under` keeps to one entity and all below it. The first call reads the tree, and
    later ones only what has changed.

        arborvec.search("something to keep tea warm", "shop", top=3)
    """
    if top < 1:
        raise InputError(f"top is {top}, and must be at least 1.")
    with opened(db) as db, access.reading(db, tree) as record:
        words = _words(text, takes_words=bool(encoder) or not _has_own_vectors(record))
        _check_encoder(record, words, encoder)
        key = "" if under is None else find_entity(db, record, under)["key"]
        searched = searched_tree(db, record)
        chosen = searched.encoder or (SentenceEncoder.named(encoder) if encoder else None)
        vector = chosen.encode([words])[0] if chosen and words else _parsed(text)
        _check_vector(record, vector, searched.width)
        return Rows(searched.best(vector, words, top, key))


def index(
    tree: str | None = None, *, drop: bool = False, db: Database | None = None
) -> dict[str, Any]:
    """Put each entity's vector on its node, under one of Neo4j's vector indexes, for Cypher.

    Every later change keeps it in step. The result has its name as `index`, and the `encoder`
    to embed queries with. `drop` removes the index and those vectors, and nothing else.

        arborvec.index("shop")["index"]
    """
    with opened(db) as db, access.writing(db, "indexing a tree") as db:
        record = access.tree_record(db, tree)
        if drop:
            if record.index:
                vector_index.drop(db, record)
            return {"tree": record.name, "index": record.index, "dropped": bool(record.index)}
        made, encoder = vector_index.build(db, migrated(db, record)), text_encoder(record)
        return {"tree": record.name, **made, "encoder": encoder.name if encoder else None}


def vector_for_index(db: Database, tree: TreeRecord, asked: object) -> list[float]:
    """A stored query's `$vector`, from a vector or a text, if the tree's index can answer it."""
    settings = db.read("index/settings", name=tree.index) if tree.index else []
    if not settings or tree.index_stale:
        state = "is being made, or was cut off" if tree.index_stale else "is missing"
        raise StateError(f"The vector index of {tree.name!r} {state}. Run `arborvec index`.")
    encoder = text_encoder(tree)
    if words := _words(asked, takes_words=bool(encoder)):
        if not encoder:
            raise InputError(
                f"The tree {tree.name!r} holds your own vectors, so this takes one of "
                f"{tree.width:,} numbers, as in vector='[0.1, 0.2, ...]'."
            )
        asked = encoder.encode([words])[0]
    _check_vector(tree, vector := _parsed(asked), settings[0]["width"])
    return list(vector.tolist())


def _has_own_vectors(tree: TreeRecord) -> bool:
    return bool(tree.width and not tree.encoder)


def _words(asked: object, takes_words: bool) -> str | None:
    """The text to search for, or None if it is a vector, or one that is written out."""
    if not isinstance(asked, str):
        return None
    check_text("The search", [asked])
    if not (asked := asked.strip()):
        raise InputError("The text to search for is empty.")
    # A code such as "10 20 30" is text, unless there is nothing to embed it with.
    if is_vector_text(asked) and (not takes_words or (asked[0], asked[-1]) == ("[", "]")):
        return None
    return asked


def _check_encoder(tree: TreeRecord, words: str | None, encoder: PathLike | None) -> None:
    if encoder and (own := text_encoder(tree)) and SentenceEncoder.named(encoder).name != own.name:
        raise InputError(f"The tree {tree.name!r} is embedded by {own.name}. Leave --encoder out.")
    if encoder and words is None:
        raise InputError("--encoder does nothing for a vector. Leave it out, or give text.")
    if not encoder and words is not None and _has_own_vectors(tree):
        raise InputError(
            f"The tree {tree.name!r} holds your own vectors. Name the model that made them with "
            f"--encoder, or search for a vector of {tree.width:,} numbers, as in '[0.1, 0.2, ...]'."
        )


def _parsed(vector: object) -> Floats:
    try:
        return parse_vector(vector)
    except ValueError as error:
        cause = str(error).removesuffix(" Fill it in, or delete its row.")
        raise InputError(f"The vector to search for {cause}") from None


def _check_vector(tree: TreeRecord, vector: Floats, width: int) -> None:
    if len(vector) != width:
        raise InputError(
            f"The vector to search for is {len(vector):,} wide, and those of the tree "
            f"{tree.name!r} are {width:,}. Use the model that made the tree's vectors."
        )
    if tree.metric == "cosine" and not vector.any():
        raise InputError("The vector to search for is zero, and has no direction.")

"""The poster's experiment on any set of pairs."""

from collections.abc import Sequence
from typing import Unpack

from arborvec.errors import InputError
from arborvec.evaluation.poster.data import read_pair_set
from arborvec.evaluation.poster.table import PosterTable, poster_rows
from arborvec.evaluation.truth import WORDNET
from arborvec.loader.core.devices import takes_device
from arborvec.loader.core.options import ColumnChoice, ColumnOptions
from arborvec.loader.readers.vectors import Source, read_embeddings
from arborvec.loader.text.encoder import SentenceEncoder
from arborvec.settings import PathLike

MAX_TRAINING_PAIRS = 10_000


@takes_device
def poster(
    data: Sequence[PathLike],
    *,
    vectors: Source | None = None,
    encoder: str | None = None,
    max_pairs: int = MAX_TRAINING_PAIRS,
    epochs: int = 12,
    device: str | None = None,
    seed: int = 0,
    **columns: Unpack[ColumnOptions],
) -> PosterTable:
    """The table of Rodriguez's poster, on a random split and a split by term.

    Args:
        data: Each is "wordnet", a file of pairs, or a folder with train, val and test files.
        vectors: The terms' vectors, in any form that `load` takes.
        encoder: Embeds the terms of each set that `vectors` covers less than half of.
        max_pairs: The most pairs to train on.
        epochs: The most for each LSTM.
        device: "cpu" or "cuda". By default, a GPU if one works.
        seed: Decides the splits, the false pairs and the first weights.
        columns: How files are read, as for `load`: `encoding`, `parent_column` and the like.

    Example:
        >>> rows = arborvec.poster(["wordnet"], vectors=arborvec.sample_path(), max_pairs=2000)
        >>> rows.to_pandas().pivot(index="model", columns="split", values="test")
    """
    if vectors is None and (not encoder or WORDNET in data):
        raise InputError(
            "Give --vectors, or --encoder. WordNet's pairs need --vectors for their words."
        )
    choice = ColumnChoice.checked(columns).among_files()
    own = None if vectors is None else read_embeddings(vectors, columns=choice)
    named = SentenceEncoder.named(encoder) if encoder else None
    sets = (read_pair_set(source, own, named, seed, choice) for source in data)
    return PosterTable(row for pairs in sets for row in poster_rows(pairs, max_pairs, epochs, seed))

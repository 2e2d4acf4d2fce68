"""The poster's experiment on any set of pairs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from arborvec.errors import InputError
from arborvec.evaluation.poster_table import PosterRow, balanced_splits, poster_rows
from arborvec.evaluation.truth import WORDNET
from arborvec.loader.encoder import Encoder
from arborvec.loader.hypernyms.splits import Split
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.pairs import Pair, folded
from arborvec.loader.readers.pairs import read_pairs
from arborvec.loader.readers.vectors import Source, read_embeddings
from arborvec.loader.readers.wordnet import read_wordnet
from arborvec.output import log
from arborvec.settings import PathLike

MAX_TRAINING_PAIRS = 10_000
# Enough of a file as large as LHD's to fill the splits, and few enough to encode.
_MAX_READ_PAIRS = 100_000


def poster(
    data: Sequence[PathLike],
    *,
    vectors: Source | None = None,
    encoder: str | None = None,
    max_pairs: int = MAX_TRAINING_PAIRS,
    epochs: int = 12,
    seed: int = 0,
) -> list[PosterRow]:
    """The poster's table for each of `data`, on a random split and a split by term.

    Each is "wordnet", a file of pairs, or a folder with train, val and test files. With both
    `vectors` and `encoder`, the encoder serves the sets that the vectors cover less than half of.
    """
    if vectors is None and (not encoder or WORDNET in data):
        raise InputError(
            "Give --vectors, or --encoder. WordNet's pairs need --vectors for their words."
        )
    own = None if vectors is None else Terms.of(read_embeddings(vectors))
    rows: list[PosterRow] = []
    for source in data:
        if own and source == WORDNET:
            parts = [list(read_wordnet().pairs(own.names))]
        else:
            parts = [_sample(file, seed) for file in _files(Path(source))]
        total, terms, covered = sum(map(len, parts)), own, parts
        if own:
            covered = [
                [p for p in part if {folded(p.hyponym), folded(p.hypernym)} <= own.index.keys()]
                for part in parts
            ]
        if encoder and (not own or sum(map(len, covered)) * 2 < total):
            log.info("%s: using the encoder's vectors.", source)
            names = sorted(
                {folded(t) for part in parts for p in part for t in (p.hyponym, p.hypernym)}
            )
            terms, covered = Terms(names, Encoder.named(encoder).encode(names)), parts
        assert terms is not None
        pairs = [pair for part in covered for pair in part]
        rows += poster_rows(
            Path(source).stem,
            balanced_splits(pairs, seed, max_pairs, Split(*covered) if len(covered) == 3 else None),
            terms,
            out_of_vocabulary=1 - len(pairs) / total,
            # The poster's numbers for BLESS and for LHD.
            clusters=30 if "bless" in str(source).lower() else 15,
            epochs=epochs,
            seed=seed,
        )
    return rows


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    found = [sorted(source.glob(f"{part}*")) for part in ("train", "val", "test")]
    if not all(found):
        raise InputError(f"{source} needs three files, named train*, val* and test*.")
    return [files[0] for files in found]


def _sample(path: Path, seed: int) -> list[Pair]:
    """An even sample of a stream of pairs."""
    random, kept = np.random.default_rng(seed), []
    for count, pair in enumerate(read_pairs(path), 1):
        if count <= _MAX_READ_PAIRS:
            kept.append(pair)
        elif (place := int(random.integers(count))) < _MAX_READ_PAIRS:
            kept[place] = pair
    return list(dict.fromkeys(kept))

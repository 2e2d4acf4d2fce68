"""Sets of labelled pairs for the poster's table, with vectors for their terms."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from arborvec.errors import InputError
from arborvec.evaluation.truth import WORDNET
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.options import ANY_COLUMNS, ColumnChoice
from arborvec.loader.core.pairs import Pair, folded
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.pairs.splits import Split, balanced, random_split, split_by_term
from arborvec.loader.readers.pairs import pairs_from
from arborvec.loader.text.wordnet import read_wordnet
from arborvec.output import log
from arborvec.settings import PathLike

# Enough of a file as large as LHD's to fill the splits, and few enough to encode.
_MAX_READ_PAIRS = 100_000
_FEWEST_PAIRS = 10


@dataclass(frozen=True)
class PairSet:
    name: str
    # One list of pairs, or the set's own training, validation and test pairs.
    parts: list[list[Pair]]
    terms: Terms
    # The share of the set's pairs that were left out for lack of a vector.
    missing: float = 0.0

    @property
    def clusters(self) -> int:
        """The clusters of piecewise projection: as in the poster, 30 on BLESS and otherwise 15."""
        return 30 if self.name.lower().startswith("bless") else 15

    def balanced_splits(self, seed: int, most: int | None) -> dict[str, Split]:
        """A random split and one by term, with at most `most` training pairs."""
        pairs = [pair for part in self.parts for pair in part]
        true = [pair for pair in pairs if pair.true]
        parts = self.parts if len(self.parts) == 3 else split_by_term(pairs, seed)
        splits = {
            "random": random_split(balanced(pairs, seed), seed),
            "by term": Split(*(balanced(part, seed, true) for part in parts)),
        }
        for name, split in splits.items():
            if min(map(len, split)) < _FEWEST_PAIRS:
                raise InputError(
                    f"Too few pairs have vectors: the split {name!r} would be nearly empty."
                )
            drawn = np.random.default_rng(seed).permutation(len(split.training))[:most]
            splits[name] = split._replace(training=[split.training[place] for place in drawn])
        return splits


def read_pair_set(
    source: PathLike,
    vectors: Terms | None,
    encoder: Encoder | None,
    seed: int,
    columns: ColumnChoice = ANY_COLUMNS,
) -> PairSet:
    """Read a set of pairs, with vectors for its terms.

    The encoder serves where there are no `vectors`, or they cover under half of the pairs.
    """
    name = Path(source).stem
    if vectors and source == WORDNET:
        parts = [list(read_wordnet().pairs(vectors.names))]
    else:
        parts = [_sample(file, seed, columns) for file in _files(Path(source))]
    if vectors:
        covered = [[p for p in part if min(map(vectors.row, p[:2])) >= 0] for part in parts]
        missing = 1 - sum(map(len, covered)) / max(1, sum(map(len, parts)))
        if not encoder or missing <= 0.5:
            return PairSet(name, covered, vectors, missing)
    assert encoder is not None
    log.info("%s: using the encoder's vectors.", source)
    names = sorted({folded(term) for part in parts for pair in part for term in pair[:2]})
    return PairSet(name, parts, Terms(names, encoder.encode(names)))


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    found = [sorted(source.glob(f"{part}*")) for part in ("train", "val", "test")]
    if not all(found):
        raise InputError(f"{source} needs three files, named train*, val* and test*.")
    return [files[0] for files in found]


def _sample(path: Path, seed: int, columns: ColumnChoice) -> list[Pair]:
    """An even sample of a stream of pairs."""
    random, kept = np.random.default_rng(seed), []
    for count, pair in enumerate(pairs_from(path, columns=columns), 1):
        if count <= _MAX_READ_PAIRS:
            kept.append(pair)
        elif (place := int(random.integers(count))) < _MAX_READ_PAIRS:
            kept[place] = pair
    return list(dict.fromkeys(pair._replace(concepts=None) for pair in kept))

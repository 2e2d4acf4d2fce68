"""The vectors in a spaCy model's folder, read without spaCy."""

import json
from collections.abc import Iterator
from pathlib import Path

import msgpack

from arborvec.errors import InputError
from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.terms import Terms
from arborvec.loader.readers.files import in_parts, open_bytes, open_text
from arborvec.loader.readers.matrices import load_npy
from arborvec.output import counted, log


def open_spacy(folder: Path) -> tuple[Floats, dict[str, int]]:
    """The model's matrix, and the row of each string. Many strings may share a row."""
    found = [path for up in ("", "vocab/", "*/vocab/") for path in folder.glob(f"{up}key2row")]
    if not found:
        raise InputError(
            f"{folder} is a folder, but holds neither Parquet parts nor a spaCy model."
        )
    vocab = found[0].parent
    matrix = load_npy(vocab / "vectors")
    try:
        with open_text(vocab / "strings.json") as stream:
            strings = {_spacy_hash(text): text for text in json.load(stream) if text}
        with open_bytes(found[0]) as content:
            by_hash = msgpack.unpackb(content.read(), strict_map_key=False)
        if not set(by_hash.values()) <= set(range(len(matrix))):
            raise ValueError("key2row names rows that the vectors lack")
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"The spaCy model in {folder} is damaged. Install it again.") from error
    return matrix, {strings[key]: row for key, row in by_hash.items() if key in strings}


def read_spacy(folder: Path, limit: int | None) -> Iterator[Terms]:
    """Each row under the first string that maps to it."""
    matrix, by_string = open_spacy(folder)
    first = {row: text for text, row in reversed(by_string.items())}
    rows = sorted(first)
    if len(rows) < len(matrix):
        log.info(
            "%s: %s left out.",
            folder,
            counted(
                len(matrix) - len(rows),
                "vector has no string, and is",
                "vectors have no string, and are",
            ),
        )
    for part in in_parts(rows, limit):
        yield Terms([first[row] for row in part], matrix[part], by_frequency=True)


def _spacy_hash(text: str) -> int:
    """MurmurHash64A with seed 1."""
    data, prime, mask = text.encode(), 0xC6A4A7935BD1E995, 2**64 - 1
    value, whole = 1 ^ (len(data) * prime & mask), len(data) // 8 * 8
    for start in range(0, whole, 8):
        block = int.from_bytes(data[start : start + 8], "little") * prime & mask
        value = (value ^ ((block ^ block >> 47) * prime & mask)) * prime & mask
    if data[whole:]:
        value = (value ^ int.from_bytes(data[whole:], "little")) * prime & mask
    value = (value ^ value >> 47) * prime & mask
    return value ^ value >> 47

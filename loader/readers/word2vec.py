"""word2vec, GloVe and fastText vectors, as text or in word2vec's binary form.

gensim's reader splits keys at spaces, trusts the header's count and names no line in its errors.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.arrays import Floats
from arborvec.loader.core.terms import Terms, check_size
from arborvec.loader.readers.files import File, in_parts, open_bytes
from arborvec.output import log, some
from arborvec.settings import PathLike

HEADER = re.compile(r"[ \t]*(\d+)[ \t]+(\d+)[ \t\r]*\n?", re.ASCII)
_BLANKS = " \t\r\n"
# Looser than a float, so that a broken file is refused and not taken for a list of terms.
_NUMBER = re.compile(r"[-+]?(\.?\d([-+.,:\de]*\d)?\.?|nan|inf)", re.IGNORECASE)

Entry = tuple[str, Floats]


def read(file: File, limit: int | None) -> Iterator[Terms]:
    is_binary = file.format == "word2vec-binary"
    entries = _binary_entries(file.path, limit) if is_binary else _text_entries(file, limit)
    for part in in_parts(entries, limit):
        names, vectors = zip(*part, strict=True)
        yield Terms(list(names), np.stack(vectors), by_frequency=True)


def _fields(line: str) -> list[str]:
    return [field for field in line.strip(_BLANKS).replace("\t", " ").split(" ") if field]


def _is_float(field: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", field, re.I))


def _numbers_at_end(line: str) -> int:
    fields = _fields(line)[:0:-1]
    return next((n for n, field in enumerate(fields) if not _is_float(field)), len(fields))


def is_binary(start: bytes) -> bool:
    first, _, rest = start.partition(b"\n")
    if not HEADER.fullmatch(first.decode("latin-1")):
        return False
    after_key = rest.partition(b" ")[2]
    as_text = re.match(rb"[^\n]*[ \t][-+.,:\w]+[ \t\r]*(\n|$)", rest.lstrip())
    has_controls = re.search(rb"[\x00-\x08\x0e-\x1f]", after_key[:4096])
    is_garbled = "\ufffd" in after_key[:4096].decode(errors="replace")[:-1]
    return bool(has_controls or (is_garbled and not as_text))


def is_text(text: str, least: int) -> bool:
    """Whether a file begins with a header, or with lines that end in `least` numbers or more."""
    lines = [line for line in re.split("[\r\n]", text, maxsplit=40)[:40] if line.strip(_BLANKS)]
    rows = list(map(_fields, lines))
    if not rows or ("\t" in lines[0] and not _NUMBER.fullmatch(rows[0][-1])):
        return False
    if HEADER.fullmatch(lines[0]) and (len(rows) == 1 or _NUMBER.fullmatch(rows[1][-1])):
        return True
    vectors = [
        len(row) > least
        and all(map(_NUMBER.fullmatch, row[-least:]))
        and not re.search(r"[^\W\d][,;]\"?-?\.?\d", line[:200])
        for row, line in zip(rows, lines, strict=True)
    ]
    return sum(vectors) * 2 + vectors[0] > len(rows)


def may_be_names(text: str) -> bool:
    """Whether lines that end in a few numbers may as well be names, such as "iPhone 15 128"."""
    lines = [line for line in text.splitlines()[:40] if line.strip(_BLANKS)]
    if HEADER.fullmatch(lines[0]) or is_text(text, 8):
        return False
    ends = [field for line in lines for field in _fields(line)[-2:]]
    return sum(map(str.isdecimal, ends)) * 2 > len(ends) and any(
        end.isdecimal() and len(end) > 1 for end in ends
    )


def _text_entries(file: File, limit: int | None) -> Iterator[Entry]:
    path = file.path
    with file.lines(newline="\n") as stream:
        lines = ((n, line) for n, line in enumerate(stream, 1) if line.strip(_BLANKS))
        sample = list(islice(lines, 20))
        if not sample:
            return
        if "\r" in sample[0][1].rstrip(_BLANKS):
            raise InputError(f"{path} ends its lines with a bare CR. Save it with LF or CRLF.")
        widths = [_numbers_at_end(line) for _, line in sample]
        header = HEADER.fullmatch(sample[0][1])
        # Two whole numbers may also be a key and a vector one wide.
        if header and (int(header[2]) == 1 or set(widths[1:]) != {1}):
            promised, width, sample = int(header[1]), int(header[2]), sample[1:]
        else:
            promised, width = None, max(widths, key=widths.count)
        check_size(str(path), 0 if limit else promised or 0, width)
        rows = 0
        for number, line in chain(sample, lines):
            try:
                yield _entry(line, width)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from error
            rows += 1
    _check_count(path, promised, rows)


def _entry(line: str, width: int) -> Entry:
    line = line.strip(_BLANKS)
    fields = line.split(" ")
    if len(fields) != width + 1 or "\t" in line or "" in fields:
        fields = _fields(line)
    if re.fullmatch(r"\d+:[-+.\de]+", fields[-1]):
        raise ValueError("it has sparse index:value fields. Write the vectors out in full.")
    if width == 0:
        raise ValueError("it has no vector.")
    if len(fields) <= width:
        raise ValueError(f"it has {len(fields) - 1} numbers, not {width}. Is the file cut off?")
    words = fields[:-width]
    if len(words) > 1 and _is_float(words[-1]) and re.search(r"\.\d\d|e-|^-|^0\.", words[-1]):
        raise ValueError(f"it has {_numbers_at_end(line)} numbers, not {width}.")
    try:
        with np.errstate(over="ignore"):
            vector = np.array(fields[-width:], np.float32)
    except ValueError:
        wrong = next((field for field in fields[-width:] if not _is_float(field)), "")
        raise ValueError(f"it should end in {width} numbers, but has {wrong[:40]!r}.") from None
    if not np.isfinite(vector).all():
        raise ValueError("its vector holds nan or inf.")
    return " ".join(words), vector


def _binary_entries(path: PathLike, limit: int | None) -> Iterator[Entry]:
    with open_bytes(path) as stream:
        if not (header := HEADER.fullmatch(stream.readline(100).decode("latin-1"))):
            raise InputError(f"{path} does not start with word2vec's `count dim` header.")
        promised, width = map(int, header.groups())
        check_size(str(path), 0 if limit else promised, width)
        rows, damaged = 0, []
        try:
            while key := b"".join(iter(lambda: stream.read(1).strip(b" "), b"")).lstrip(b"\n"):
                data = stream.read(4 * width)
                rows += 1
                if len(data) < 4 * width:
                    raise InputError(f"{path} is cut off in the middle of vector {rows}.")
                name = key.decode("utf-8", "replace")
                if name.encode() != key:
                    damaged.append(name)
                yield name, np.frombuffer(data, "<f4")
            if stream.read(1):
                raise InputError(f"{path} has an empty key after vector {rows}.")
        finally:
            if damaged:
                log.warning("%s: replaced broken UTF-8 in the keys %s.", path, some(damaged))
    _check_count(path, promised, rows)


def _check_count(path: PathLike, promised: int | None, rows: int) -> None:
    if promised not in (None, rows):
        log.warning("%s: the header says %d rows, but there are %d.", path, promised, rows)

"""CSV and TSV, byte for byte as `csv.writer` writes them.

It goes a column at a time, which is twice as fast, since most columns need no quotes at all.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from arborvec.loader.core.arrays import spans
from arborvec.loader.readers.table import FORMULA_MARKS, as_text

_SIGNED_NUMBER = re.compile(r"[-+][\d.,]*")


def write_delimited(
    columns: Mapping[str, Sequence[Any]], path: Path, separator: str, own: Collection[str]
) -> None:
    """No text becomes a formula. In the user's `own` columns, a signed number stays as it is."""
    header = _quoted(_texts(list(columns), is_own=False), separator)
    texts = [
        _quoted(_texts(cells, is_own=name in own), separator) for name, cells in columns.items()
    ]
    # Without a byte order mark, Excel on Windows reads UTF-8 as its own code page. Plain ASCII
    # needs none, and the mark trips some programs.
    is_ascii = all(all(map(str.isascii, cells)) for cells in (header, *texts))
    with path.open("w", encoding="ascii" if is_ascii else "utf-8-sig", newline="") as stream:
        stream.write(separator.join(header) + "\r\n")
        for span in spans(max(map(len, texts), default=0), 1024):
            rows = zip(*(cells[span] for cells in texts), strict=True)
            # A row of one empty cell would pass for a blank line.
            stream.write("\r\n".join([separator.join(row) or '""' for row in rows]) + "\r\n")


def _texts(cells: Sequence[Any], *, is_own: bool) -> list[str]:
    kinds = set(map(type, cells))
    texts = list(cells) if kinds == {str} else ["" if c is None else str(c) for c in cells]
    if any(issubclass(kind, str) for kind in kinds):
        for row in [row for row, text in enumerate(texts) if text and text[0] in FORMULA_MARKS]:
            if isinstance(cells[row], str) and not (
                is_own and _SIGNED_NUMBER.fullmatch(texts[row])
            ):
                texts[row] = as_text(texts[row])
    return texts


def _quoted(texts: list[str], separator: str) -> list[str]:
    def needs_quotes(text: str) -> bool:
        return separator in text or '"' in text or "\n" in text or "\r" in text

    if not needs_quotes("".join(texts)):
        return texts
    return ['"' + text.replace('"', '""') + '"' if needs_quotes(text) else text for text in texts]

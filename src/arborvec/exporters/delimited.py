"""CSV and TSV, byte for byte as `csv.writer` writes them.

It goes a column at a time, which is twice as fast, since most columns need no quotes at all.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import NoneType
from typing import Any

from arborvec.loader.core.arrays import spans
from arborvec.loader.readers.table import FORMULA_MARKS, as_text

_MAY_BE_FORMULA = re.compile(f"\0[{re.escape(FORMULA_MARKS)}]")
_SIGNED_NUMBER = re.compile(r"[-+][\d.,]*")


def write_delimited(
    columns: Mapping[str, Sequence[Any]], path: Path, separator: str, own: Collection[str]
) -> None:
    """No text becomes a formula. In the user's `own` columns, a signed number stays as it is."""
    # Without a byte order mark, Excel on Windows reads UTF-8 as its own code page. Plain ASCII
    # needs none, and the mark trips some programs.
    is_ascii = all(map(_is_ascii, (list(columns), *columns.values())))
    with path.open("w", encoding="ascii" if is_ascii else "utf-8-sig", newline="") as stream:
        stream.write(separator.join(_texts(list(columns), separator, is_own=False)) + "\r\n")
        for span in spans(max(map(len, columns.values()), default=0), 1024):
            texts = [
                _texts(cells[span], separator, is_own=n in own) for n, cells in columns.items()
            ]
            rows = zip(*texts, strict=True)
            # A row of one empty cell would pass for a blank line.
            stream.write("\r\n".join([separator.join(row) or '""' for row in rows]) + "\r\n")


def _is_ascii(cells: Sequence[Any]) -> bool:
    kinds = set(map(type, cells))
    if kinds <= {int, float, bool, NoneType}:
        return True
    return all(map(str.isascii, cells if kinds == {str} else map(str, cells)))


def _texts(cells: Sequence[Any], separator: str, *, is_own: bool) -> list[str]:
    kinds = set(map(type, cells))
    if kinds == {str}:
        texts = list(cells)
    elif NoneType in kinds:
        texts = ["" if cell is None else str(cell) for cell in cells]
    else:
        texts = list(map(str, cells))
    joined = "\0" + "\0".join(texts)
    if _MAY_BE_FORMULA.search(joined):
        for row, cell in enumerate(cells):
            if isinstance(cell, str) and not (is_own and _SIGNED_NUMBER.fullmatch(cell)):
                texts[row] = as_text(cell)

    def needs_quotes(text: str) -> bool:
        return separator in text or '"' in text or "\n" in text or "\r" in text

    if not needs_quotes(joined):
        return texts
    return ['"' + text.replace('"', '""') + '"' if needs_quotes(text) else text for text in texts]

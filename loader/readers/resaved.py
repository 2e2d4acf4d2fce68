"""Undoing what a spreadsheet does to text when it opens a CSV file and saves it again."""

import re
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from arborvec.loader.readers.outline import Stored
from arborvec.loader.readers.table import Table
from arborvec.output import counted, log, some

_SAVED_NUMBER = re.compile(r"-?(0|[1-9]\d*)([.,]\d*[1-9])?|-?\d([.,]\d+)?E[-+]\d\d+")
# What remains of a long number, or of a code that looked like a date.
_LOSSY = re.compile(
    r"\d([.,]\d+)?E\+\d\d+|\d{1,2}[-. ]+[A-Z][a-z]{2}|[A-Z][a-z]{2}[- ]\d\d|\d+([-/.])\d+\2\d+"
)
_MEND = "Export as .xlsx, which keeps text as text."


def restore_text(
    table: Table, stored: Stored, keys: list[str], names: list[str], *parents: list[str]
) -> None:
    """Put the stored keys and names back into those lists. `parents` are their keys and names."""
    present = set(keys)
    missing = defaultdict(list)
    for key in stored.keys() - present:
        missing[_value(key)].append(key)
        missing["name", stored[key][1]].append(key)
    was_key: dict[str, str] = {}
    was_name: dict[str, str] = {}
    for row, key in enumerate(keys):
        if key and key not in stored and missing:
            found = [each for each in missing.get(_value(key), ()) if _is_resaved(key, each)]
            if len(found) != 1 and (found or _LOSSY.fullmatch(key)):
                by_name = missing.get(("name", names[row]), [])
                if len(by_name) != 1 and (found or names[row] == key):
                    cause = f"a spreadsheet seems to have turned a key into {key!r}."
                    raise table.error(row, f"{cause} {_MEND}")
                found = by_name
            if len(found) == 1:
                was_key[key] = "" if key in was_key else found[0]
                key = keys[row] = found[0]
        if key in stored and _is_resaved(names[row], stored[key][1]):
            was_name[names[row]] = stored[key][1]
            names[row] = stored[key][1]
    unchanged = set(names)
    parent_keys, parent_names = parents
    for row, (key, name) in enumerate(zip(parent_keys, parent_names, strict=True)):
        key = parent_keys[row] = was_key.get(key) or key
        if key in stored and _is_resaved(name, stored[key][1]):
            parent_names[row] = stored[key][1]
        elif name not in unchanged:
            parent_names[row] = was_name.get(name) or was_key.get(name) or name
    if changed := {new: old for new, old in (was_key | was_name).items() if old}:
        log.warning(
            "%s: a spreadsheet changed %s, such as %s to %s. They are read as they were. %s",
            *(
                table.source,
                counted(len(changed), "key or name", "keys or names"),
                some([*changed.values()][:1]),
                some([*changed][:1]),
                _MEND,
            ),
        )


def _value(text: str) -> object:
    """What a spreadsheet makes of a text."""
    with suppress(InvalidOperation):
        if (number := Decimal(text.replace(",", "."))).is_finite():
            return number
    if text.lower() in ("true", "false"):
        return text.lower()
    return text


def _is_resaved(cell: str, original: str) -> bool:
    is_typed = _SAVED_NUMBER.fullmatch(cell) or cell in ("TRUE", "FALSE", "True", "False")
    return cell != original and bool(is_typed) and _value(cell) == _value(original)

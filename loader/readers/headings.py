"""What a column's heading says of it, by the table in `headings.toml`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

# The rank of a heading that only ends in a known word.
ENDING = 50


class Heading(NamedTuple):
    role: str
    # The lower, the surer.
    rank: int = ENDING
    # What the column is about: `level_2` in `Level 2 URI`, or else the whole heading.
    subject: str = ""
    language: str = ""


def heading(text: str) -> str:
    """A column's name in lower-case words, joined by underscores."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text).lower()).strip("_")


@lru_cache(4096)
def letters(text: str) -> str:
    return heading(text).replace("_", "")


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
WORDS = {kind: frozenset(map(letters, words.split())) for kind, words in _DATA["words"].items()}
_WHOLE = {
    letters(name): (role, rank)
    for role, ranks in _DATA["roles"].items()
    for rank, names in enumerate(ranks)
    for name in names.split()
}
_ENDINGS = [(f"_{end}", role) for role, ends in _DATA["endings"].items() for end in ends.split()]
_OF_PARENT = {"name": "parent", "key": "parent_key", "code": "parent_key", "slug": "parent_key"}
_NO_SIGN = ("", "handle", "slug", "depth", "store_view", "type")


@lru_cache(4096)
def parsed(text: str) -> Heading:
    words = heading(text)
    if whole := _WHOLE.get(letters(text)):
        return Heading(*whole, words)
    tagged = re.sub(r"[^_]+$", lambda last: _DATA["languages"].get(last[0], last[0]), words)
    found = re.fullmatch(r"(?:(.+?)_)??([a-z]{2})(_(?!id)[a-z]{2})?", tagged)
    if found and found[2] in WORDS["language"]:
        bare = parsed(found[1]) if found[1] else Heading("name", ENDING + 1)
        if bare.role in ("name", "definition", "aliases", "parent") or is_level(bare.subject):
            return bare._replace(language=found[2] + (found[3] or "").upper().replace("_", "-"))
    for ending, role in _ENDINGS:
        if words.endswith(ending):
            is_above = words.partition("_")[0] in WORDS["parent"]
            role = _OF_PARENT.get(role, "type") if is_above else role
            return Heading(role, ENDING, words.removesuffix(ending))
    return Heading("", ENDING, words)


def level_number(subject: str) -> int | None:
    """2 for `Level 2`, `L2` or `tier_2`."""
    found = re.fullmatch(r"(\D+)(\d{1,2})(category)?", letters(subject))
    return int(found[2]) if found and found[1] in WORDS["numbered_level"] else None


def is_level(subject: str) -> bool:
    return letters(subject) in WORDS["level"] or level_number(subject) is not None


def columns_of(header: Sequence[str], *roles: str, below: int = 99) -> list[int]:
    """The columns of these roles whose rank is `below` that given, the surest first."""
    found = [(each.rank, at) for at, each in enumerate(map(parsed, header)) if each.role in roles]
    return [at for rank, at in sorted(found) if rank < below]


def column_named(header: Sequence[str], *names: str) -> int | None:
    found = list(map(letters, header))
    return next((found.index(name) for name in map(letters, names) if name in found), None)


def numbered_families(header: Sequence[str]) -> dict[str, list[int]]:
    """Columns that differ only in a last number, in its order, by the letters before it."""
    families = defaultdict(list)
    for at, cell in enumerate(header):
        if found := re.fullmatch(r"(\D*)(\d{1,5})", letters(cell)):
            families[found[1]].append((int(found[2]), at))
    return {name: [at for _, at in sorted(found)] for name, found in families.items()}


def header_score(cells: Sequence[str], chosen: Iterable[str] = ()) -> tuple[int, int]:
    """How many cells surely read as headings, and how many may. The user named the `chosen`."""
    wanted, sure, likely = set(map(letters, chosen)), 0, 0
    for cell in () if any(" > " in cell for cell in cells) else cells:
        if 0 < len(cell) <= 60:
            role, rank, subject, _ = parsed(cell)
            if letters(cell) in wanted or (role not in _NO_SIGN and rank < ENDING):
                sure += 1
            elif role not in _NO_SIGN or is_level(subject):
                likely += 1
    # One such alone may as well be a term.
    return sure, sure + likely if sure + likely > 1 else sure

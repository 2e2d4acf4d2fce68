"""The tree that a classification's codes imply, as in ISCO, NAICS, SOC and a numbered outline."""

import re
import unicodedata
from collections.abc import Sequence

from arborvec.loader.core.arrays import ROOT
from arborvec.loader.readers.headings import parsed

CODE = re.compile(r"[A-Z]{0,2}\d[-.\d]*|[A-Z]")
_RANGE = re.compile(r"(\d{2,3}) ?[-–] ?(\d{2,3})")


def plain_codes(cells: Sequence[str]) -> list[str]:
    """Without full-width digits, the dot of `1.2.`, or the `.0` that pandas gives whole numbers."""
    codes = [unicodedata.normalize("NFKC", cell).strip().rstrip(".") for cell in cells]
    are_floats = all(re.fullmatch(r"(\d+\.0)?", code) for code in codes)
    return [code.removesuffix(".0") for code in codes] if are_floats else codes


def implied_parents(
    cells: Sequence[str], depths: Sequence[str], *, is_sure: bool, title: str = "code"
) -> list[int]:
    """Each row's parent row: the one whose code is the longest beginning of its own.

    `depths` are the cells of a level column. Unless `is_sure`, mere ids give an empty list.
    """
    codes = plain_codes(cells)
    stems, by_parts = _stems(codes)
    rows = {stem: row for row, stem in reversed(list(enumerate(stems))) if stem}
    ranges = {row: found for row, code in enumerate(codes) if (found := _RANGE.fullmatch(code))}
    for row, found in ranges.items() if len(ranges) * 3 < len(codes) + 3 else ():
        for number in range(int(found[1]), int(found[2]) + 1):
            rows.setdefault(str(number).zfill(len(found[1])), row)
    parents = []
    for row, stem in enumerate(stems):
        ends = (n for n in range(min(len(stem), 300) - 1, 0, -1) if not by_parts or stem[n] in ".-")
        above = (rows[stem[:end]] for end in ends if stem[:end] in rows)
        parents.append(next((up for up in above if up != row), ROOT))
    # ISIC and NACE head their divisions with a letter, which no code repeats.
    section = ROOT
    for row, code in enumerate(codes):
        if re.fullmatch("[A-Z]", code):
            section = row
        elif parents[row] == ROOT and code[:1].isdecimal():
            parents[row] = section
    if not is_sure and not _is_a_tree(codes, parents, any(depths), title):
        return []
    return _with_levels(parents, depths)


def _stems(codes: list[str]) -> tuple[list[str], bool]:
    """The codes without the zeros that pad them, and whether they grow only by whole parts."""
    filled = list(filter(None, codes)) or [""]
    # SOC's 11-1000 and O*NET's 11-1011.00; or CPV's 03100000-2, with its check digit.
    is_soc = sum(bool(re.fullmatch(r"\d\d-\d{4}(\.\d\d)?", code)) for code in filled)
    if is_cpv := all(re.fullmatch(r"\d{8}-\d", code) for code in filled):
        codes, filled = [code[:8] for code in codes], [code[:8] for code in filled]
    width = len(filled[0])
    if is_soc * 2 > len(filled):
        return [code.rstrip("0") for code in codes], False
    if all(len(code) == width and code.isdecimal() for code in filled):
        lengths = [max(len(code.rstrip("0")), 1 + (width > 5)) for code in codes]
        # UNSPSC grows by two digits, so few of its stems have an odd length.
        is_even = sum(n % 2 for n in lengths) * 3 < len(codes) or _fits_pairs(filled)
        step = 2 if width > 5 and is_even and not is_cpv else 1
        return [code[: n + n % step] for code, n in zip(codes, lengths, strict=True)], False
    # NACE's 01.11 is under 01.1, but an outline's 1.11 stands beside 1.1.
    is_nace = all(re.fullmatch(r"[A-Z]?\d\d(\.\d+)*|[A-Z]{1,2}|\D{9,}.*", code) for code in filled)
    marked = sum(bool(re.search(r"[.-]", code)) and not _RANGE.fullmatch(code) for code in filled)
    return codes, marked * 4 > len(filled) and not (is_nace and any(map(CODE.fullmatch, filled)))


def _fits_pairs(codes: list[str]) -> bool:
    """Whether each code has a parent that differs from it in a whole pair of digits."""
    known = set(codes)
    stems = (code[: (len(code.rstrip("0")) - 1) // 2 * 2] for code in codes)
    return all(not stem or stem.ljust(len(codes[0]), "0") in known for stem in stems)


def _is_a_tree(codes: list[str], parents: list[int], has_depths: bool, title: str) -> bool:
    filled = list(filter(None, codes)) or [""]
    if sum(up != ROOT for up in parents) * 2 < len(filled) or len(set(filled)) < len(filled) * 0.9:
        return False
    if not all(code.isdecimal() and len(code) < 20 for code in filled):
        return parsed(title).role != "key" or sum("." in c or "-" in c for c in filled) * 2 >= len(
            filled
        )
    # Row numbers and a database's ids begin with one another too.
    numbers = list(map(int, filled))
    is_dense = len(numbers) * 2 > max(numbers) - min(numbers) > 9 + 2 * (len(numbers) < 4)
    is_outline = filled == sorted(filled) and numbers != sorted(numbers)
    return is_outline or (not is_dense and (has_depths or parsed(title).role == "code"))


def _with_levels(parents: list[int], depths: Sequence[str]) -> list[int]:
    """Where the codes skip a level, as some of SOC's do, the order of the rows tells."""
    levels = [each for each in dict.fromkeys(depths) if each]
    levels = sorted(levels, key=int) if all(map(str.isdecimal, levels)) else levels
    above = dict(zip(levels[1:], levels, strict=False))
    last: dict[str, int] = {}
    for row, depth in enumerate(depths):
        up, before = parents[row], last.get(above.get(depth, "\0"), ROOT)
        if before != ROOT and up != before and up == parents[before]:
            parents[row] = before
        last[depth] = row
    return parents

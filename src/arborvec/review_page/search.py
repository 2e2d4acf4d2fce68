"""Finding entities as the user types: by any label, else by their notes or by single words."""

from itertools import chain
from typing import Literal, NamedTuple

from arborvec.loader.core.siblings import fold
from arborvec.review_page.indexes import stems
from arborvec.review_page.outline import Outline

_CANDIDATES = 100
_LEVELS_SEARCHED = 12
_MOST_WORDS = 8
_WORDS_AROUND = 6


class Match(NamedTuple):
    key: str
    # The label that matched, or a part of the note.
    text: str
    by: Literal["label", "note", "word"]


def search(outline: Outline, text: str, limit: int) -> list[Match]:
    """The best matches of the whole text. If no label matches, those of one of its words too."""
    labelled = _by_label(outline, text, limit)
    found = [Match(key, label, "label") for key, label in labelled]
    if len(found) < limit:
        found += _by_note(outline, fold(text), limit)
    if not labelled:
        by_word = [_by_label(outline, word, limit) for word in sorted(stems(text))[:_MOST_WORDS]]
        # A rare word says more than a common one.
        by_word.sort(key=len)
        found += [Match(key, label, "word") for key, label in chain.from_iterable(by_word)]
    first: dict[str, Match] = {}
    for match in found:
        first.setdefault(match.key, match)
    return list(first.values())[:limit]


def _by_note(outline: Outline, wanted: str, limit: int) -> list[Match]:
    found = []
    for key in outline.notes.containing(wanted, limit) if len(wanted) > 2 else ():
        for note in outline.wording(key).notes:
            if (at := fold(note).find(wanted)) >= 0:
                words, before = note.split(), fold(note).count(" ", 0, at)
                start = max(0, min(before, len(words)) - _WORDS_AROUND)
                stop = before + wanted.count(" ") + _WORDS_AROUND
                part = ["…"] * (start > 0) + words[start:stop] + ["…"] * (stop < len(words))
                found.append(Match(key, " ".join(part), "note"))
    return found


def _by_label(outline: Outline, text: str, limit: int) -> list[tuple[str, str]]:
    """Keys, with the label that matched. Each word must be in that, or in an ancestor's name."""
    if not (wanted := fold(text)):
        return []
    words, index = wanted.split()[:_MOST_WORDS], outline.labels
    keys = {key for each in {wanted, *words} for key in index.starting(each, _CANDIDATES)}
    found = _ranked(outline, keys, wanted, words)
    if len(found) < limit:
        # For compounds, and for scripts without spaces.
        inside = set(index.containing(wanted, _CANDIDATES))
        found += _ranked(outline, inside - keys, wanted, words)
    if text in outline.entities and all(key != text for *_, key, _ in found):
        found.append((0, 0, 0, text, outline.entities[text].name or ""))
    return [(key, label) for *_, key, label in sorted(found)[:limit]]


def _ranked(
    outline: Outline, keys: set[str], wanted: str, words: list[str]
) -> list[tuple[int, int, int, str, str]]:
    found = []
    for key in keys:
        fits = [
            (tier, len(label), -outline.below[key], key, label)
            for label in outline.wording(key).labels
            if (tier := _fit(outline, key, fold(label), wanted, words)) is not None
        ]
        found += sorted(fits)[:1]
    return found


def _fit(outline: Outline, key: str, label: str, wanted: str, words: list[str]) -> int | None:
    """0 is best, and None is no match."""
    if wanted in label:
        if label in (wanted, f"{wanted}s"):
            return int(label != wanted)
        return 2 if f" {wanted}" in f" {label}" else 4
    missing = [word for word in words if word not in label]
    if not missing:
        return 3
    if len(missing) == len(words):
        return None
    for _, above in zip(range(_LEVELS_SEARCHED), outline.ancestors(key), strict=False):
        name = fold(outline.entities[above].name or "")
        if not (missing := [word for word in missing if word not in name]):
            return 5 if words[-1] in label else 6
    return None

"""Finding the spellings of one item: case, punctuation, plurals and plain typos."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from arborvec.loader.categories.phrases import are_sentences
from arborvec.loader.core.arrays import Floats, unit
from arborvec.loader.core.terms import Terms
from arborvec.loader.text.language import Language
from arborvec.loader.text.nouns import NO_NOUNS, Nouns, read_nouns

# Spaces, hyphens and underscores, unless they part digits or sign a number, and a hashtag's mark.
_SEPARATOR = re.compile(r"^#(?=[^\W\d])|(?<=[^\W\d])[\s_-]+(?=[^\W_])|(?<=\d)[\s_-]+(?=[^\W\d])")
_SHORTEST_TYPO = 5
# Names are often coined by doubling a letter of a shorter word: Radarr, Rallly, Dribbble.
_SHORTEST_SURE_TYPO = 8
# On the Zipf scale: a typo is rarer than this, and rarer than its word by this much.
_TYPO_FREQUENCY, _TYPO_GAP = 2.6, 1.1
_WORD_FREQUENCY, _COMMON_FREQUENCY = 2.3, 3.2
# Outside English, a plural is known by such an ending together with a close vector.
_ENDINGS = ("s", "es", "x", "e", "n", "en", "er")
_CLOSE = 0.85


class Variants(NamedTuple):
    # The rows of each item, its best spelling first.
    groups: list[list[int]]
    # Pairs of rows that may be one item.
    doubtful: list[tuple[int, int]]


def find_variants(source: Terms, language: Language, nouns: Nouns) -> Variants:
    """Group the rows that spell one thing. Earlier rows win ties for the best spelling."""
    names, points = source.names, source.vectors
    words = [_SEPARATOR.sub(" ", _plain(name)).split() for name in names]
    by_form: dict[str, list[int]] = defaultdict(list)
    doubtful = []
    for row, parts in enumerate(words):
        by_form[_joined(parts)].append(row)
    misspelt: set[int] = set()
    home = {form: form for form in by_form}

    def find(form: str) -> str:
        return form if home[form] == form else find(home[form])

    links = [*_plurals(by_form, words, points, language, nouns), *_accents(by_form, language)]
    for wrong, right, sure in _typos(by_form, words, language, nouns):
        links.append((wrong, right, sure))
        misspelt.update(by_form[wrong] if sure else ())
    for first, second, sure in links:
        if sure:
            home[find(first)] = find(second)
    for first, second, _ in links:
        if find(first) != find(second):
            doubtful.append((by_form[first][0], by_form[second][0]))

    def style(row: int) -> tuple[bool, bool]:
        plural = any(language.singular(word) != word for word in words[row][-1:])
        return names[row] != names[row].lower(), plural

    def preference(row: int) -> tuple[object, ...]:
        rarest = min(map(language.zipf, words[row]), default=0)
        odd = names[row].startswith("#") or "_" in names[row]
        spaced = " ".join(words[row])
        listed = spaced in nouns.senses or language.stem(spaced) in nouns.senses
        uses = 0 if source.counts is None else source.counts[row]
        unusual = [own != most for own, most in zip(style(row), usual, strict=True)]
        return row in misspelt, -uses, odd, not listed, unusual, -rarest, row

    # The spelling that stays has the case and the number that most of the list has.
    styles = [style(row) for row in range(0, len(names), 1 + len(names) // 2000)]
    usual = [2 * sum(each) > len(each) for each in zip(*styles, strict=True)]
    groups: dict[str, list[int]] = defaultdict(list)
    for form, rows in by_form.items():
        groups[find(form)] += rows
    ordered: list[list[int]] = []
    for rows in groups.values():
        meanings = _by_meaning(sorted(rows, key=preference), source) if rows[1:] else [rows]
        doubtful += [(meanings[0][0], other[0]) for other in meanings[1:]]
        ordered += meanings
    return Variants(sorted(ordered), sorted(set(doubtful)))


def folds_that_hold(
    source: Terms, folds: Iterable[tuple[str, str]], lang: str
) -> list[tuple[str, str]]:
    """Those of the (variant, survivor) pairs of keys that `source` gives no reason to part.

    Vectors count as the user's own unless `source` has an encoder. Those that are NaN or 0 wide
    part nothing. If `source` lacks the survivor, only an id parts the variant.
    """
    if not (folds := list(folds)):
        return []
    language = Language.of(lang)
    groups = find_variants(source, language, nouns_for(source.names, language)).groups
    items = {source.keys[row]: number for number, group in enumerate(groups) for row in group}
    with_id = {key for row, key in enumerate(source.keys) if _has_id(source, row)}
    return [
        (variant, survivor)
        for variant, survivor in folds
        if variant not in items
        or (variant not in with_id and items.get(survivor, items[variant]) == items[variant])
    ]


def nouns_for(names: Sequence[str], language: Language) -> Nouns:
    """The wordnet's nouns, or none for a list of sentences."""
    return NO_NOUNS if are_sentences(names, language) else read_nouns(language.code)


def _by_meaning(rows: list[int], source: Terms) -> list[list[int]]:
    """Split rows that are spelt alike by their ids, their definitions and the user's vectors."""
    definitions = {
        row: _plain(source.definitions[row] or "") if source.definitions else ""
        for row in rows
        if not _has_id(source, row)
    }
    usual = next(filter(None, definitions.values()), "")

    def agree(first: int, second: int) -> bool:
        alike = (definitions[first] or usual) == (definitions[second] or usual)
        return alike and bool(source.encoder or _are_close(source.vectors, first, second))

    meanings: list[list[int]] = []
    for row in definitions:
        if same := next((m for m in meanings if all(agree(row, other) for other in m)), None):
            same.append(row)
        else:
            meanings.append([row])
    return meanings + [[row] for row in rows if row not in definitions]


def _has_id(source: Terms, row: int) -> bool:
    """Whether the row's key is more than its name, which stored trees and exports give as one."""
    return source.keys[row] != source.names[row]


def _are_close(vectors: Floats, first: int, second: int) -> bool:
    """Whether two vectors point the same way, or are not known."""
    pair = vectors[[first, second]]
    if not pair.size or np.isnan(pair).any():
        return True
    return bool(unit(pair).prod(axis=0).sum() >= _CLOSE)


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).lower().replace("’", "'").strip()


def _joined(words: Sequence[str]) -> str:
    """Join words with no spaces, but for those between digits: "1 2" is not "12"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def _plurals(
    by_form: dict[str, list[int]],
    words: list[list[str]],
    points: Floats,
    language: Language,
    nouns: Nouns,
) -> Iterator[tuple[str, str, bool]]:
    """Pairs that differ by a plural, as (plural, singular, whether it is sure)."""
    for form, rows in by_form.items():
        parts = words[rows[0]]
        if language.is_english:
            single = [*parts[:-1], *map(language.singular, parts[-1:])]
            if single != parts and _joined(single) in by_form:
                # "Glasses" and "shorts" are words of their own. So is "shoes", but seldom.
                own = nouns.senses.get(" ".join(parts), {}).keys()
                shared = own & nouns.senses.get(" ".join(single), {}).keys()
                close = _are_close(points, rows[0], by_form[_joined(single)][0])
                yield form, _joined(single), not own or bool(shared) or close
            continue
        for other in {form.removesuffix(ending) for ending in _ENDINGS} - {form}:
            if len(other) > 3 and other in by_form:
                yield form, other, _are_close(points, rows[0], by_form[other][0])


def _accents(by_form: dict[str, list[int]], language: Language) -> Iterator[tuple[str, str, bool]]:
    """Pairs that differ by accents, as (accented, bare, whether it is sure).

    "Rosé" is no "rose", and "péché" no "pêche".
    """
    for form in by_form:
        letters = () if form.isascii() else unicodedata.normalize("NFD", form)
        bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
        if bare and bare.isascii() and bare in by_form:
            yield form, bare, language.is_english and language.zipf(bare) < _COMMON_FREQUENCY


def _typos(
    by_form: dict[str, list[int]], words: list[list[str]], language: Language, nouns: Nouns
) -> Iterator[tuple[str, str, bool]]:
    """Pairs that differ by one slip in one word, as (misspelt, right, whether it is sure)."""
    vocabulary = {word for parts in words for word in parts if word.isalpha()}
    # Two words are one slip apart only if they share a form that has at most one letter less.
    by_deletion = defaultdict(list)
    for word in sorted(vocabulary):
        if len(word) >= _SHORTEST_TYPO:
            shorter = (word[:at] + word[at + 1 :] for at in range(1, len(word)))
            for short in {word, _undoubled(word), *shorter}:
                by_deletion[short].append(word)
    mends: dict[str, dict[str, bool]] = defaultdict(dict)
    for alike in by_deletion.values():
        for pair in combinations(alike, 2):
            wrong, right = sorted(pair, key=language.zipf)
            rare, common = language.zipf(wrong), language.zipf(right)
            listed = wrong in nouns.senses or language.singular(wrong) in nouns.senses
            senses, others = (nouns.senses.get(word, {}).keys() for word in (wrong, right))
            if senses and senses <= others and _is_typing_slip(wrong, right) is not None:
                # Two accepted spellings, such as "yoghurt" and "yogurt".
                mends[wrong][right] = True
            elif common >= _WORD_FREQUENCY and rare < min(common, _TYPO_FREQUENCY) and not listed:
                slip = _is_typing_slip(wrong, right)
                if slip is not None:
                    is_long = len(right) >= _SHORTEST_SURE_TYPO
                    mends[wrong][right] = slip and is_long and common - rare >= _TYPO_GAP
    for form, rows in by_form.items():
        parts = words[rows[0]]
        found = [
            (mended, sure)
            for at, word in enumerate(parts)
            for right, sure in mends.get(word, {}).items()
            if (mended := _joined([*parts[:at], right, *parts[at + 1 :]])) in by_form
        ]
        meant = {language.singular(mended) for mended, _ in found}
        yield from ((form, mended, sure and len(meant) == 1) for mended, sure in found)


def _is_typing_slip(wrong: str, right: str) -> bool | None:
    """Whether a letter is doubled, undoubled or swapped. None if they are over one edit apart.

    Any other edit often makes a name of its own: Plone of plane, Rockset of rocket.
    """
    if _undoubled(wrong) == _undoubled(right):
        return True
    at = next((n for n, (a, b) in enumerate(zip(wrong, right, strict=False)) if a != b), None)
    at = min(len(wrong), len(right)) if at is None else at
    if len(wrong) == len(right):
        if wrong[at + 1 :] == right[at + 1 :]:
            return False
        swapped = wrong[:at] + wrong[at : at + 2][::-1] + wrong[at + 2 :]
        return True if swapped == right else None
    short, long = sorted((wrong, right), key=len)
    return False if long[:at] + long[at + 1 :] == short else None


def _undoubled(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))

"""Which entity a file's term means, where names alone would confuse two."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from arborvec.loader.core.arrays import ROOT, Ints
from arborvec.loader.core.pairs import Concept, End, folded


def identity(term: End) -> str:
    """What tells a term from another of the same name."""
    return term.key if isinstance(term, Concept) else term


class Matches(NamedTuple):
    # The row of each term that means one entity, by the term's `identity`.
    rows: dict[str, int]
    # The terms that could mean several, or that share their one entity with a namesake.
    ambiguous: list[End]

    def row(self, term: End) -> int | None:
        return self.rows.get(identity(term))


def match_terms(
    terms: Iterable[End],
    keys: Sequence[str],
    names: Sequence[str],
    *,
    aliases: Sequence[Sequence[str]] | None = None,
    parents: Ints | None = None,
) -> Matches:
    """Terms by key, else by name, else by any other label, each as written and then folded.

    Namesakes are told apart by their paths, if the entities have `parents`.
    """
    wanted = {identity(term): term for term in terms}
    by_key = {key: row for row, key in enumerate(keys)}
    rows = _by_key(wanted, by_key, names)
    if len(rows) == len(wanted):
        return Matches(rows, [])
    exact, loose, other, placed = (defaultdict[Any, list[int]](list) for _ in range(4))
    forms = list(map(_loosely, names))
    for row, (name, form) in enumerate(zip(names, forms, strict=True)):
        exact[name].append(row)
        loose[form].append(row)
        for alias in dict.fromkeys(map(_loosely, aliases[row] if aliases else ())):
            other[alias].append(row)
        if parents is not None:
            placed[form, None if parents[row] == ROOT else forms[parents[row]]].append(row)
    # A concept may claim only an entity that no other has.
    taken = set(rows.values())
    uses = Counter(str(term) for key, term in wanted.items() if key not in rows)
    ambiguous: list[End] = []

    def settle(term: End, found: list[int]) -> None:
        if len(found) == 1:
            rows[identity(term)] = found[0]
            taken.add(found[0])
        elif found:
            ambiguous.append(term)

    def free(term: End, found: list[int]) -> list[int]:
        usable = (row for row in found if row not in taken or not isinstance(term, Concept))
        return list(islice(usable, 2))

    unnamed = []
    for term in [term for key, term in wanted.items() if key not in rows]:
        found = exact.get(str(term)) or loose.get(_loosely(term))
        if not found:
            unnamed.append(term)
        elif isinstance(term, Concept) and len(found) + uses[term.name] > 2:
            twins = placed.get((_loosely(term), term.parent and _loosely(term.parent.name)), [])
            best = free(term, _by_path(term, twins, forms, parents))
            settle(term, best or (free(term, found) if uses[term.name] == 1 else found * 2))
        else:
            settle(term, free(term, found))
    for term in unnamed:
        labels = map(_loosely, (str(term), *(term.others if isinstance(term, Concept) else ())))
        offers = (free(term, loose.get(label) or other.get(label, [])) for label in labels)
        settle(term, next(filter(None, offers), []))
    return Matches(rows, ambiguous)


def _loosely(term: End) -> str:
    return folded(str(term)).strip()


def _by_key(wanted: dict[str, End], by_key: dict[str, int], names: Sequence[str]) -> dict[str, int]:
    """Two files may both number their rows from 1, so numbers count only where names agree."""
    found = {key: by_key[key] for key in wanted if key in by_key}
    numbered = {
        key: names[row] == key or _loosely(names[row]) in map(_loosely, (term.name, *term.others))
        for key, row in found.items()
        if isinstance(term := wanted[key], Concept) and key.isdigit()
    }
    if sum(numbered.values()) * 5 >= len(numbered) * 4:
        return found
    return {key: row for key, row in found.items() if numbered.get(key, True)}


def _by_path(term: Concept, rows: list[int], forms: list[str], parents: Ints | None) -> list[int]:
    """Those of `rows` whose ancestors have the names of the term's for the most levels."""
    level = {row: row for row in rows}
    label: Concept | None = term
    while label is not None and parents is not None and len(level) > 1:
        label = label.parent
        form = _loosely(label) if label else None
        above = {row: int(parents[at]) for row, at in level.items()}
        agreeing = {
            row: at for row, at in above.items() if form == (None if at == ROOT else forms[at])
        }
        if not agreeing:
            break
        level = agreeing
    return list(level)

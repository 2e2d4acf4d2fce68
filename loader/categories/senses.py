"""Which WordNet sense each item has in this list: "python" among snakes, or among languages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from arborvec.loader.categories.space import NameSpace
from arborvec.loader.core.arrays import Floats, unit
from arborvec.loader.text.nouns import Nouns
from arborvec.loader.text.senses import Senses

# A sense's log odds: the cosines of its gloss to the item, its neighbours and the whole list,
# and the logs of its share of the word's uses and of how crowded its hypernyms are.
_ITEM, _NEIGHBOURS, _LIST, _USES, _CROWDING = 6, 12, 6, 0.4, 0.8
_CROWDED = 3e-4
_ROUNDS = 4


class HypernymChances(NamedTuple):
    synsets: list[int]
    # Items by `synsets`: the chance that the item is one, or a kind of one.
    chances: sparse.csr_array
    # Each item's gloss as a vector, shortened by doubt. None without an encoder.
    glosses: Floats | None
    # For each item, the chance that WordNet has it whole, in the sense that it has here.
    known: Floats


def choose_senses(
    senses: Sequence[Senses],
    vectors: Floats,
    neighbours: sparse.csr_array,
    nouns: Nouns,
    space: NameSpace | None,
    fields: Floats,
) -> HypernymChances:
    """Weigh each item's senses by their glosses and by the rest of the list.

    `vectors` have unit length. Each row of `neighbours` holds weights that add up to 1. `fields`
    says how far each top heading applies to the list: among programs, "flask" is no bottle.
    """
    count = len(senses)
    items = np.repeat(np.arange(count), [len(found.shares) for found in senses])
    options = [synset for found in senses for synset in found.shares]
    if not options:
        return HypernymChances([], sparse.csr_array((count, 0)), None, np.zeros(count))
    paths = {synset: nouns.above(synset) for synset in set(options)}
    synsets = sorted({above for path in paths.values() for above in path})
    cells = [(row, above) for row, synset in enumerate(options) for above in paths[synset]]
    rows, aboves = np.transpose(cells)
    columns = np.searchsorted(synsets, aboves)
    ancestors = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    sizes = np.array([nouns.sizes[synset] for synset in synsets])

    shares = np.array([share for found in senses for share in found.shares.values()])
    evidence, glosses = _USES * np.log(shares + 0.02), None
    whole = np.array([found.whole for found in senses])[items]
    trust = np.where(whole, 1.0, 0.6)
    plausible: Floats = np.ones(len(items))
    if space:
        glosses = unit(space.encode([_described(synset, nouns) for synset in options]))
        around = unit(neighbours @ vectors)
        context = _ITEM * vectors + _NEIGHBOURS * around + _LIST * unit(vectors.mean(0)[None])
        evidence += np.einsum("ij,ij->i", glosses, context[items])
        fit = np.einsum("ij,ij->i", glosses, (vectors + around)[items]) / 2
        trust = 1 / (1 + np.exp(15 * (np.where(whole, 0.3, 0.45) - fit)))
        plausible = np.clip(1.5 * space.fields(space.project(glosses)) @ fields, 0.02, 1)
        evidence += np.log(plausible)

    scores, vouched = evidence, np.zeros(len(options))
    for _ in range(_ROUNDS + 1):
        odds = np.exp(scores - scores.max())
        chances = plausible * np.maximum(trust, vouched) * odds / np.bincount(items, odds)[items]
        chosen = sparse.csr_array((chances, (items, np.arange(len(items)))), (count, len(items)))
        kinds = chosen @ ancestors
        # A sense is likely if the other items, and the near ones above all, crowd its hypernyms.
        others = kinds.sum(axis=0)[columns] - kinds[items[rows], columns]
        near = (neighbours @ kinds)[items[rows], columns]
        crowding = (np.maximum(others, 0) / count + near) / (sizes[columns] + 20)
        density = np.bincount(rows, crowding) + 1e-5
        scores = evidence + _CROWDING * np.log(density)
        # That also vouches for a rare word, which the encoder does not know.
        vouched = whole / (1 + (_CROWDED / density) ** 3)
    blended = None if glosses is None else (chosen @ glosses).astype(np.float32)
    known = np.bincount(items, chances * whole, count).astype(np.float64)
    return HypernymChances(synsets, kinds, blended, known)


def _described(synset: int, nouns: Nouns) -> str:
    names = [word for found in nouns.above(synset)[:2] for word in nouns.lemmas[found][:1]]
    return f"{', '.join(names)}: {nouns.glosses[synset].partition(';')[0][:120]}"

"""Small taxonomies cut from WordNet, shaped like the ones that users want built."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from arborvec.loader.core.pairs import MAX_HOPS, Pair, folded
from arborvec.loader.text.lexicon import Lexicon

_SIZES = range(40, 1200)


def wordnet_subtrees(
    lexicon: Lexicon, seed: int, banned: Collection[str] = ()
) -> Iterator[list[Pair]]:
    """Disjoint subtrees of the nouns, in random order with the larger ones favoured.

    Abstract and physical ones alternate, or plants and animals would crowd out the rest.
    """
    below, labels = defaultdict(list), _labels(lexicon, banned)
    for edge in lexicon.hypernyms:
        if not edge.instance and ".n." in edge.above:
            below[edge.above].append(edge.below)

    def subtree(top: str) -> dict[str, list[str]]:
        """Each synset under `top`, with the labels above it, the nearest first."""
        paths, queue = {top: list[str]()}, [top]
        for synset in queue:
            path = [labels[synset], *paths[synset]] if synset in labels else paths[synset]
            children = [child for child in below.get(synset, ()) if child not in paths]
            paths |= dict.fromkeys(children, path[:MAX_HOPS])
            queue += children
            if len(paths) > _SIZES.stop:
                break
        return paths

    halves: dict[bool, list[list[Pair]]] = {True: [], False: []}
    taken: set[str] = set()
    tops, random = sorted(below.keys() & labels), np.random.default_rng(seed)
    subtrees = [paths for paths in map(subtree, tops) if len(paths) in _SIZES]
    # Small subtrees are many and flat. Drawn evenly, they would teach that all lies under the top.
    for paths in sorted(subtrees, key=lambda paths: random.exponential() / len(paths)):
        if taken.isdisjoint(paths):
            taken.update(paths)
            abstract = any(
                up.startswith("abstraction.") for up in lexicon.above(next(iter(paths)), 30)
            )
            halves[abstract].append([
                Pair(labels[synset], label, hops)
                for synset, path in paths.items() if synset in labels
                for hops, label in enumerate(path, 1) if label != labels[synset]
            ])  # fmt: skip
    for both in zip(halves[True], halves[False], strict=False):
        yield from filter(None, both)


def _labels(lexicon: Lexicon, banned: Collection[str]) -> dict[str, str]:
    """For each synset, a word that mostly means it, as the terms of a real taxonomy do."""
    best: dict[str, tuple[bool, float, str]] = {}
    for word, senses in lexicon.words.items():
        if senses[0].share >= 0.6 and (label := folded(word)) not in banned:
            synset = senses[0].synset
            choice = (folded(synset).startswith(f"{label}."), senses[0].share, label)
            best[synset] = max(best.get(synset, choice), choice)
    return {synset: choice[-1] for synset, choice in best.items()}

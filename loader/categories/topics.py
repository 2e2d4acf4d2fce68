"""Which of the everyday headings each item belongs under."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from arborvec.loader.categories.headings import Headings
from arborvec.loader.categories.phrases import runs_of
from arborvec.loader.core.arrays import ROOT, Floats, unit
from arborvec.loader.text.language import Language

Encode = Callable[[Sequence[str]], Floats]

_SHRINKAGE, _STRETCH = 1.0, 0.2
# Added to a cosine where the item, its head or some of its words are a heading or its example.
_WHOLE, _HEAD, _PART = 0.25, 0.1, 0.05
_SHARPNESS, _CONTEXT = 10, 0.6
# The score from which an item is a kind of a narrow heading, and of the broadest.
_FLOOR, _FLOOR_IF_BROAD = 0.45, 0.33
# The prior is the list's own use of the headings. These many items' worth are even, and local.
_EVEN, _LOCAL = 12, 6
# Its weight in choosing a field, and within one.
_BROAD, _NARROW = 1.0, 0.55
_ROUNDS = 4
_DECISIVE = 1.8


class HeadingSpace:
    """The encoder's space, stretched along what tells headings apart and not along spelling.

    The map is a shrunken linear discriminant, fitted on the headings' examples.
    """

    def __init__(self, headings: Headings, encode: Encode) -> None:
        self._encode = encode
        self._vectors: dict[str, Floats] = {}
        listed = zip(headings.names, headings.examples, strict=True)
        texts = [[name, name, *examples] for name, examples in listed]
        sizes = np.array(list(map(len, texts)))
        starts = sizes.cumsum() - sizes
        points = unit(encode([text for group in texts for text in group]))
        centres = np.add.reduceat(points, starts) / sizes[:, None]
        self._mean = points.mean(axis=0)
        spread = points - np.repeat(centres, sizes, axis=0)
        within, axes = np.linalg.eigh(spread.T @ spread)
        whitening = axes / np.sqrt(within + _SHRINKAGE * within.mean() + 1e-6)
        apart = (centres - self._mean) @ whitening
        between, axes = np.linalg.eigh(apart.T @ apart)
        self._map = whitening @ axes * (between / (between.mean() + 1e-9) + 0.1) ** _STRETCH
        self.headings = unit(np.add.reduceat(self.project(points), starts))

    def project(self, vectors: Floats) -> Floats:
        return unit((unit(vectors) - self._mean) @ self._map)

    def embed(self, texts: Sequence[str]) -> Floats:
        if new := sorted(set(texts) - self._vectors.keys()):
            self._vectors.update(zip(new, self.project(self._encode(new)), strict=True))
        return np.array([self._vectors[text] for text in texts])


class Topics(NamedTuple):
    """How each item relates to each heading, as matrices of items by headings."""

    # The chance that the heading suits the item better than any other does.
    best: Floats
    # The same for the heading and those below it.
    leaning: Floats
    # The chance that the item belongs there. It may lean to a heading that does not suit it.
    holds: Floats
    # As `holds`, but shared out among the runners-up too, which show what items have in common.
    shares: Floats


def word_scores(texts: Sequence[str], headings: Headings, language: Language) -> Floats:
    """Items by headings: what the item's own words say for the heading."""
    having = defaultdict(list)
    for number, name in enumerate(headings.names_in(language.code)):
        examples = headings.examples[number] if language.is_english else []
        for text in (name, *examples):
            having[language.stem(text)].append(number)
    scores = np.zeros((len(texts), len(headings.names)), np.float32)
    for row, text in enumerate(texts):
        ways = (_PART, runs_of(text, language)), (_HEAD, language.heads(text)), (_WHOLE, [text])
        for score, phrases in ways:
            for phrase in phrases:
                scores[row, having.get(language.stem(phrase), [])] = score
    return scores


def find_topics(scores: Floats, neighbours: sparse.csr_array, headings: Headings) -> Topics:
    """The chances of each heading for each item.

    `scores` are on the scale of cosines. The list decides between an item's close choices.
    """
    under, parents = headings.under, np.array(headings.parents)
    sizes = under.sum(axis=0)
    evenly = sizes / np.where(parents == ROOT, len(sizes), sizes[parents])
    weights = np.where(parents == ROOT, _BROAD, _NARROW)
    evidence = _SHARPNESS * (scores + _CONTEXT * (neighbours @ scores))
    sure = expit(20 * (scores.max(axis=1, keepdims=True) - _FLOOR_IF_BROAD))
    best = softmax(evidence, axis=1)
    for _ in range(_ROUNDS):
        own = sure * best
        at = np.maximum(own.sum(axis=0) - own, 0) + _LOCAL * (neighbours @ own)
        below = at @ under
        above = np.where(parents == ROOT, at.sum(axis=1, keepdims=True), below[:, parents])
        steps = np.log((below + _EVEN * evenly) / (above + _EVEN))
        prior = steps * weights @ under.T + _NARROW * np.log((at + _EVEN / sizes) / (below + _EVEN))
        best = softmax(evidence + prior, axis=1)
    breadth = np.clip(np.log(sizes) / np.log(12), 0, 1)
    floors = _FLOOR + (_FLOOR_IF_BROAD - _FLOOR) * breadth
    suits = expit(20 * ((best * scores) @ under / (best @ under + 1e-9) - floors))
    sharp = softmax(_DECISIVE * (evidence + prior), axis=1)
    found = sharp, sharp @ under, sharp @ under * suits, best @ under * suits
    return Topics(*(chances.astype(np.float32) for chances in found))

"""WordNet and the Open Multilingual Wordnet, through NLTK."""

import warnings
import zipfile
import zlib
from collections import defaultdict
from functools import cache
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.languages import ENGLISH, language_code
from arborvec.loader.core.pairs import spaced
from arborvec.loader.text.corpora import corpus, unreadable
from arborvec.loader.text.lexicon import Hypernym, Lexicon, Sense, Synset
from arborvec.output import progress

_PLACEHOLDERS = {"GAP!", "PSEUDOGAP!"}


@cache
def read_wordnet(lang: str = ENGLISH) -> Lexicon:
    """All nouns and verbs, with the words of one language. A missing corpus is downloaded."""
    lang = language_code(lang)
    with warnings.catch_warnings():
        # NLTK warns of each OMW row that names a synset which does not exist.
        warnings.simplefilter("ignore")
        try:
            return _read(open_reader(lang), lang)
        except (OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise unreadable(error) from error


def open_reader(lang: str = ENGLISH) -> Any:
    """NLTK's reader, with `lang` available."""
    from nltk.corpus.reader import CorpusReader, WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "wordnet") -> None:
            """NLTK would spend seconds on mapping WordNet 3.0 to itself."""

    root = corpus("wordnet")
    if lang == ENGLISH:
        return Reader(root, None)
    omw = CorpusReader(corpus("omw-1.4", "omw-2.0"), r".*/wn-data-.*\.tab", encoding="utf8")
    reader = Reader(root, omw)
    reader.add_omw()
    if lang not in reader.langs():
        known = ", ".join(sorted(reader.langs()))
        raise InputError(
            f"The Open Multilingual Wordnet has no language {lang!r}. It has: {known}."
        )
    return reader


def _read(reader: Any, lang: str) -> Lexicon:
    synsets = []
    with progress("Reading WordNet", None, "synsets") as advance:
        for pos in "nv":
            for synset in reader.all_synsets(pos):
                synsets.append(synset)
                advance(1)
    names = {(synset.pos(), synset.offset()): synset.name() for synset in synsets}
    hypernyms = [
        Hypernym(synset.name(), above.name(), instance)
        for synset in synsets
        for instance, aboves in ((False, synset.hypernyms()), (True, synset.instance_hypernyms()))
        for above in sorted(aboves)
    ]
    uses = _tagged_uses(reader, names) if lang == ENGLISH else {}
    counts: dict[str, dict[str, float]] = defaultdict(dict)
    for synset in synsets:
        for lemma in synset.lemma_names(lang):
            if lemma not in _PLACEHOLDERS:
                # The Chinese wordnet marks a word's parts with +.
                word = spaced(lemma.replace("+", "") if lang == "cmn" else lemma)
                counts[word][synset.name()] = uses.get((lemma.lower(), synset.name()), 1.0)
    words = {
        word: [
            Sense(name, round(count / sum(senses.values()), 4))
            for name, count in sorted(senses.items(), key=lambda item: -item[1])
        ]
        for word, senses in counts.items()
    }
    depths = _depths(hypernyms)
    described = [
        Synset(s.name(), s.pos(), s.definition(), depths.get(s.name(), 0)) for s in synsets
    ]
    return Lexicon(lang, described, hypernyms, words)


def _tagged_uses(reader: Any, names: dict[tuple[str, int], str]) -> dict[tuple[str, str], float]:
    """How often each sense was tagged, plus a little for coming early in WordNet's order."""
    uses = {}
    with reader.open("index.sense") as index:
        for line in index.read().splitlines():
            key, offset, number, count = line.split()
            lemma, _, rest = key.partition("%")
            if pos := {"1": "n", "2": "v"}.get(rest[0]):
                uses[lemma, names.get((pos, int(offset)), "")] = int(count) + 1 / int(number)
    return uses


def _depths(hypernyms: list[Hypernym]) -> dict[str, int]:
    parents = defaultdict(list)
    for edge in hypernyms:
        parents[edge.below].append(edge.above)
    depths: dict[str, int] = {}

    def depth(synset: str) -> int:
        if synset not in depths:
            # Set first, since some copies of WordNet 3.0 have a cycle.
            depths[synset] = 0
            depths[synset] = max((depth(up) + 1 for up in parents.get(synset, ())), default=0)
        return depths[synset]

    return {synset: depth(synset) for synset in parents}

"""Make the demo's sample: `python scripts/make_sample.py FOLDER_OF_EN_CORE_WEB_LG`.

It takes the 10,000 most frequent lower-case alphabetic nouns and verbs of WordNet 3.0 that have a
vector in spaCy's en_core_web_lg 3.8, and the part of WordNet above them. Single letters are
left out.
"""

import json
import lzma
import sys
from pathlib import Path

import numpy as np

from arborvec.api.sample import FOLDER
from arborvec.loader.readers.spacy import open_spacy
from arborvec.loader.text.frequencies import word_frequencies
from arborvec.loader.text.wordnet import read_wordnet
from arborvec.settings import FORMAT

SIZE = 10_000


def main(model: Path) -> None:
    lexicon = read_wordnet()
    matrix, rows = open_spacy(model)
    words = sorted(w for w in lexicon.words if w.isalpha() and w.islower() and w in rows)
    words = [word for word in words if len(word) > 1 and matrix[rows[word]].any()]
    frequencies = word_frequencies(words, "eng").round()
    chosen = np.argsort(-frequencies, kind="stable")[:SIZE]
    names = [words[place] for place in chosen]
    np.savez_compressed(
        FOLDER / "words.npz",
        names=np.array(names),
        vectors=matrix[[rows[name] for name in names]].astype(np.float16),
        power=frequencies[chosen],
    )
    part = lexicon.part_above(names)
    content = {name: getattr(part, name) for name in ("lang", "synsets", "hypernyms", "words")}
    packed = json.dumps(content | {"format": FORMAT}, separators=(",", ":")).encode()
    (FOLDER / "wordnet.json.xz").write_bytes(lzma.compress(packed, preset=9))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The sample that the package ships, and the demo that runs on it."""

import json
import lzma
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from arborvec.api.connection import opened
from arborvec.api.loading import load
from arborvec.api.scoring import evaluate_edges
from arborvec.cypher.database import Database
from arborvec.evaluation.edges import EdgeScores
from arborvec.loader.lexicon import Hypernym, Lexicon, Sense, Synset
from arborvec.loader.store import access, records, switching, wordnet
from arborvec.output import log

if TYPE_CHECKING:
    from arborvec.evaluation.hypernyms import HypernymScores

FOLDER = Path(__file__).parent.parent / "sample"
NAME = "demo"
_SHOWN = ("banana", "violin", "surgeon", "volcano")


@dataclass(frozen=True)
class Demo:
    edges: EdgeScores
    paths: dict[str, list[str]]
    hypernyms: "HypernymScores | None"


def sample_path() -> Path:
    """10,000 English words with vectors and counts, as a file for `build` or `load`."""
    return FOLDER / "words.npz"


def sample_lexicon() -> Lexicon:
    """The part of WordNet above the sample's words."""
    stored = json.loads(lzma.decompress((FOLDER / "wordnet.json.xz").read_bytes()))
    return Lexicon(
        stored["lang"],
        [Synset(*row) for row in stored["synsets"]],
        [Hypernym(*row) for row in stored["hypernyms"]],
        {word: [Sense(*row) for row in senses] for word, senses in stored["words"].items()},
    )


def demo(*, model: bool = True, replace: bool = False, db: Database | None = None) -> Demo:
    """The whole job on the sample. The tree and the model that it stores are called demo."""
    with opened(db) as db:
        if not wordnet.is_stored(db, "eng", partial=True):
            log.info("Writing the part of WordNet above the sample's words.")
            wordnet.write_wordnet(db, sample_lexicon(), partial=True)
        if earlier := records.find(db, "Prediction", NAME, NAME):
            with access.writing(db, "running the demo again") as writer:
                switching.remove(writer, earlier)
        tree = load(sample_path(), NAME, replace=replace, db=db)
        log.info("Scoring its edges in Cypher.")
        edges, hypernyms = evaluate_edges(NAME, against="wordnet", db=db), None
        if model:
            from arborvec.api.learning import evaluate_hypernyms, predict, train

            train(NAME, NAME, networks=1, epochs=8, db=db)
            log.info("Writing the model's predictions, and scoring them in Cypher.")
            predict(NAME, NAME, db=db)
            hypernyms = evaluate_hypernyms(NAME, NAME, db=db)
    return Demo(edges, {word: tree.ancestors(word) for word in _SHOWN}, hypernyms)

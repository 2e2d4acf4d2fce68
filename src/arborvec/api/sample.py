"""The samples that the package ships, and the demo that runs on one."""

import lzma
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from arborvec.api.connection import opened
from arborvec.api.scores import evaluate_edges
from arborvec.api.storage import load
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.evaluation.edges import EdgeScores
from arborvec.loader.core.devices import takes_device
from arborvec.loader.store import access, records, switch, wordnet
from arborvec.loader.store.records import PredictionRecord
from arborvec.loader.text.lexicon import Lexicon
from arborvec.output import log, replacing
from arborvec.settings import PathLike

if TYPE_CHECKING:
    from arborvec.evaluation.hypernyms import HypernymScores

FOLDER = Path(__file__).parent.parent / "sample"
NAME = "demo"
GUIDED = "demo-guided"
_FILES = {
    "words": "words.npz",
    "tags": "tags.txt",
    "taxonomy": "taxonomy.txt",
    "newcomers": "newcomers.txt",
    "products": "products.csv",
}
_SHOWN = ("banana", "violin", "surgeon", "volcano")
# The first few of these that the model was not trained on are shown too.
_SPARE = """laptop trumpet carrot dentist sword jacket truck eagle hammer cottage whiskey tennis
rabbit sofa pistol nurse onion helicopter piano cheese lawyer snake boot copper chess canyon"""
_HELD_OUT_SHOWN = 4


@dataclass(frozen=True)
class Demo:
    edges: EdgeScores
    # Some words' ancestors, in the paper's tree and in the guided one.
    paths: dict[str, list[str]]
    hypernyms: "HypernymScores | None"
    guided_paths: dict[str, list[str]] = field(default_factory=dict)
    # The words on the guided paths whose hypernyms the model saw in training.
    trained: list[str] = field(default_factory=list)


def sample_path(name: str = "words") -> Path:
    """A file that the package ships.

    Args:
        name: "words" is 10,000 English words with vectors and counts, for `build` or `load`.
            "tags" is a recipe site's tags, for categories. "taxonomy" is a shop's categories,
            "newcomers" are new categories for it, and "products" are items to file in it.

    Example:
        >>> tree = arborvec.build(arborvec.sample_path("tags"), categories=True)
    """
    if name not in _FILES:
        raise InputError(f"There is no sample {name!r}. Choose from: {', '.join(_FILES)}.")
    return FOLDER / _FILES[name]


def copy_samples(folder: PathLike = ".") -> list[Path]:
    """Copy the small samples into a folder, to try commands on.

    Args:
        folder: It is made if need be. A different file of one of those names is never replaced.

    Example:
        >>> [path.name for path in arborvec.copy_samples("try")]
        ['tags.txt', 'taxonomy.txt', 'newcomers.txt', 'products.csv']
    """
    samples = [sample_path(name) for name in _FILES if name != "words"]
    copies = {Path(folder, sample.name): sample.read_bytes() for sample in samples}
    for path, content in copies.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise InputError(
                f"{path} is there already, and is not the sample. Name another folder."
            )
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for path, content in copies.items():
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return list(copies)


def sample_lexicon() -> Lexicon:
    """The part of WordNet above the sample's words."""
    return Lexicon.of_json(lzma.decompress((FOLDER / "wordnet.json.xz").read_bytes()))


@takes_device
def demo(
    *,
    model: bool = True,
    replace: bool = False,
    device: str | None = None,
    db: Database | None = None,
) -> Demo:
    """The whole job on 10,000 English words: the paper's tree, its scores, and a guided tree.

    The first tree and the model are stored as demo, and the tree that it guides as demo-guided.

    Args:
        model: False stops after the paper's tree.
        replace: Start afresh although additions to those trees would be lost.
        device: "cpu" or "cuda", for the model. By default, a GPU if one works.
        db: A connection from `connect`, in place of the default one.

    Example:
        >>> arborvec.demo(model=False).paths["banana"][0]
        'fruit'
    """
    with opened(db) as db:
        if not wordnet.is_stored(db, "eng", partial=True):
            log.info("Writing the part of WordNet above the sample's words.")
            wordnet.write_wordnet(db, sample_lexicon(), partial=True)
        if earlier := records.find(db, PredictionRecord, NAME, NAME):
            with access.writing(db, "running the demo again") as writer:
                switch.remove(writer, earlier)
        tree = load(sample_path(), NAME, replace=replace, db=db)
        log.info("Scoring its edges in Cypher.")
        edges = evaluate_edges(NAME, against="wordnet", db=db)
        if not model:
            return Demo(edges, {word: tree.ancestors(word) for word in _SHOWN}, None)
        from arborvec.api.hypernyms import evaluate_hypernyms, predict, train
        from arborvec.loader.models.model_file import load_model

        train(NAME, NAME, networks=1, epochs=8, db=db)
        log.info("Writing the model's predictions, and scoring them in Cypher.")
        predict(NAME, NAME, db=db)
        hypernyms = evaluate_hypernyms(NAME, NAME, db=db)
        guided = load(sample_path(), GUIDED, guide=NAME, replace=replace, db=db)
    seen = dict(zip(guided.names, load_model(NAME).model.trained_on(guided.names), strict=True))
    held_out = [word for word in _SPARE.split() if not seen.get(word, True)]
    shown = [*_SHOWN, *held_out[:_HELD_OUT_SHOWN]]
    paths = {word: guided.ancestors(word) for word in shown}
    trained = {step for word, path in paths.items() for step in (word, *path) if seen[step]}
    plain = {word: tree.ancestors(word) for word in shown}
    return Demo(edges, plain, hypernyms, paths, sorted(trained))

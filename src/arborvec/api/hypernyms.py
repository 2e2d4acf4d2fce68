"""Training hypernym models, writing their predictions, and scoring those."""

from dataclasses import replace
from typing import Any, Unpack, get_args

import numpy as np

from arborvec.api.connection import opened
from arborvec.api.idle_options import refuse_idle
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.evaluation.hypernyms import TOP, HypernymScores, score_hypernyms
from arborvec.evaluation.truth import WORDNET, choose_truth
from arborvec.loader.core.arrays import NOBODY
from arborvec.loader.core.devices import takes_device
from arborvec.loader.core.options import ColumnChoice, ColumnOptions
from arborvec.loader.core.pairs import without
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.guides import find_model
from arborvec.loader.models.locations import PROMPTS_SUFFIX, model_path, portable
from arborvec.loader.models.lstm.background import background_for
from arborvec.loader.models.lstm.training import EPOCHS, FOLDS, fit_lstm_model
from arborvec.loader.models.model import SHORTLIST
from arborvec.loader.models.model_file import save_model
from arborvec.loader.models.pairs.holdout import Holdout, SplitBy, with_vectors
from arborvec.loader.models.ranking import rank
from arborvec.loader.models.senses import training_senses
from arborvec.loader.readers.pairs import Pairs, pairs_from
from arborvec.loader.readers.terms import TermList, terms_from
from arborvec.loader.store import access, records, tree_reader, vectors, wordnet
from arborvec.loader.store.predictions import write_predictions
from arborvec.loader.store.records import PredictionRecord, TreeRecord, WordNetRecord
from arborvec.loader.text.lexicon import Lexicon
from arborvec.loader.text.wordnet import read_wordnet
from arborvec.output import log
from arborvec.settings import PathLike


@takes_device
def train(
    model: PathLike,
    tree: str | None = None,
    *,
    pairs: Pairs = WORDNET,
    holdout: float = 0.2,
    split: SplitBy | None = None,
    exclude: TermList | None = None,
    background: PathLike | None = None,
    networks: int = FOLDS,
    epochs: int = EPOCHS,
    seed: int = 0,
    device: str | None = None,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> dict[str, Any]:
    """Train a hypernym model on a stored tree's vectors, and save it.

    Args:
        model: The name to save it under, or a path that ends in .safetensors.
        tree: The tree's name, unless the database has only one.
        pairs: "wordnet", a file of pairs or a taxonomy, or (hyponym, hypernym) tuples.
        holdout: The share of the entities that are kept from being a hyponym, for scoring.
        split: "term" holds out just those. "synset" holds out their WordNet synonyms too,
            and is the default for WordNet's pairs.
        exclude: Terms, or a file of them, to keep off both sides of every pair.
        background: A model, or "wordnet", to start from and to consult.
        networks: How many LSTMs to train, from 1 to 5.
        epochs: The most for each. Training stops when validation stops improving.
        seed: Decides the held-out entities and the first weights.
        device: "cpu" or "cuda". By default, a GPU if one works.
        db: A connection from `connect`, in place of the default one.
        columns: How files are read, as for `load`: `encoding`, `parent_column` and the like.

    Example:
        >>> arborvec.train("is-a", "words")["held_out"]
        2000
    """
    choice = ColumnChoice.checked(columns)
    choice = choice if exclude is None else choice.among_files()
    path, banned = model_path(model), terms_from(exclude, choice.without_columns().among_files())
    if path.suffix == PROMPTS_SUFFIX:
        raise InputError(f"{path} would be read as prompts. Name the model without {path.suffix}.")
    if not (0 <= holdout < 1 and 1 <= networks <= FOLDS and epochs >= 1 and seed >= 0):
        raise InputError(
            f"holdout goes from 0 to under 1, networks from 1 to {FOLDS}, "
            "epochs from 1 up and seed from 0 up."
        )
    if split not in (None, *get_args(SplitBy)):
        raise InputError(f"split is {split!r}. Choose from: {', '.join(get_args(SplitBy))}.")
    from_wordnet = isinstance(pairs, str) and pairs == WORDNET
    refuse_idle(columns, no_source=from_wordnet and exclude is None)
    refuse_idle({"split": split == "synset"}, no_holdout=not holdout)
    by_synset = split == "synset" if split else from_wordnet
    with opened(db) as db, access.reading(db, tree) as record:
        terms, lang = _entities(db, record), record.lang
        lexicon = _lexicon(db, lang, terms) if from_wordnet or by_synset else None
    held = Holdout.drawn(terms.names, holdout, seed, lexicon if by_synset else None)
    given = (
        lexicon.pairs(terms.names)
        if lexicon and from_wordnet
        else pairs_from(pairs, columns=choice, lang=lang)
    )
    usable = held.training_pairs(without(with_vectors(given, terms), banned))
    consulted = None
    if background:
        consulted, terms = background_for(background, terms, lang, [*banned, *held.names])
    fitted = fit_lstm_model(
        usable,
        terms,
        lang=lang,
        seed=seed,
        networks=networks,
        epochs=epochs,
        background=consulted,
        unfair_names=sorted(held.synonyms),
    )
    if lexicon and from_wordnet:
        fitted = replace(fitted, senses=training_senses(lexicon, usable))
    save_model(fitted, path)
    return {
        "model": path.stem,
        "pairs": len(fitted.graph.hyponyms),
        "hyponyms": len(fitted.graph.children),
        "held_out": len(held.scored),
        "path": str(path),
    }


def _entities(db: Database, tree: TreeRecord) -> Terms:
    return tree_reader.with_vectors(db, tree).terms.embedded()


def _lexicon(db: Database, lang: str, terms: Terms) -> Lexicon:
    stored = records.find(db, WordNetRecord, lang)
    if stored and stored.ready:
        lexicon = wordnet.read_lexicon(db, lang)
        if not stored.partial or len(lexicon.senses_of(terms.names)) == len(terms):
            return lexicon
    log.info("The database lacks WordNet, or has too little of it. Reading it through NLTK.")
    return read_wordnet(lang)


@takes_device
def predict(
    model: PathLike,
    tree: str | None = None,
    *,
    top: int = TOP,
    confidence: float = 0.0,
    device: str | None = None,
    db: Database | None = None,
) -> dict[str, Any]:
    """Write each entity's likeliest hypernyms as PREDICTED_HYPERNYM edges, replacing the model's.

    Args:
        model: The name or path that `train` saved it under. "cloze", a .toml file of prompts for
            it, and "general" need no training.
        tree: The tree's name, unless the database has only one.
        top: How many hypernyms to write for each entity.
        confidence: The least score to write. A score is the probability of a direct hypernym.
        device: "cpu" or "cuda". By default, a GPU if one works.
        db: A connection from `connect`, in place of the default one.

    Example:
        >>> arborvec.predict("is-a", "words", top=3)["edges"]
        30000
    """
    if not (1 <= top <= SHORTLIST and 0 <= confidence <= 1):
        raise InputError(f"top goes from 1 to {SHORTLIST}, and confidence from 0 to 1.")
    with opened(db) as db:
        record = access.tree_record(db, tree)
        file = find_model(model, vectors.encoder_of(record), record.lang)
        records.check_name("model", file.name)
        terms = file.in_own_space(_entities(db, record))
        ranking = rank(file.model.scorer(terms, record.lang), np.arange(len(terms)), top=top)
        kept = np.where(ranking.scores >= confidence, ranking.parents, NOBODY)
        trained = file.model.trained_on(terms.names)
        notes = {"file": portable(model), "identity": file.identity}
        edges = write_predictions(
            db, record, file.name, terms.keys, trained, kept, ranking.scores, **notes
        )
    return {
        "model": file.name,
        "edges": edges,
        "entities": len(terms),
        "in_training": int(trained.sum()),
    }


@takes_device
def evaluate_hypernyms(
    model: PathLike | None = None,
    tree: str | None = None,
    *,
    gold: Pairs | None = None,
    device: str | None = None,
    db: Database | None = None,
    **columns: Unpack[ColumnOptions],
) -> HypernymScores:
    """Score a model's stored predictions on held-out entities, beside two baselines.

    Args:
        model: The model's name, unless only one has predicted for the tree.
        tree: The tree's name, unless the database has only one.
        gold: A file of true pairs, or (hyponym, hypernym) tuples, in place of WordNet.
        device: "cpu" or "cuda". By default, a GPU if one works.
        db: A connection from `connect`, in place of the default one.
        columns: How files are read, as for `load`: `encoding`, `parent_column` and the like.

    Example:
        >>> scores = arborvec.evaluate_hypernyms("is-a", "words")
        >>> scores.one_hop.p_at_1 > scores.baselines["vote"]["one_hop"].p_at_1
        True
    """
    refuse_idle(columns, no_gold=gold is None)
    choice = ColumnChoice.checked(columns)
    with opened(db) as db, access.reading(db, tree) as record:
        name = model_path(model).stem if model else _only_prediction(db, record)
        prediction = records.require(db, PredictionRecord, name, record.name)
        if gold is None:
            choose_truth(db, record, WORDNET)
        encoder = vectors.encoder_of(record)
        file = find_model(prediction.file, encoder, record.lang, prediction.identity)
        file.check_identity(
            prediction.identity, "it predicted", f"Run `arborvec predict --model {name}` again."
        )
        terms = file.in_own_space(_entities(db, record))
        pairs = None if gold is None else pairs_from(gold, columns=choice, lang=record.lang)
        scores = score_hypernyms(db, record.name, name, file.model, terms, pairs)
        access.check_unchanged(db, prediction)
        return scores


def _only_prediction(db: Database, tree: TreeRecord) -> str:
    stored = [record.name for record in records.predictions_of(db, tree.name)]
    if len(stored) != 1:
        raise InputError(
            f"Choose a model with --model: {', '.join(stored) or 'none has predicted yet'}."
        )
    return stored[0]

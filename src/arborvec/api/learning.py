"""Training hypernym models, writing their predictions, and scoring those."""

from typing import Any

import numpy as np

from arborvec.api.connection import opened
from arborvec.cypher.database import Database
from arborvec.errors import InputError
from arborvec.evaluation.hypernyms import TOP, HypernymScores, score_hypernyms
from arborvec.evaluation.truth import WORDNET, choose_truth
from arborvec.loader.arrays import NOBODY
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.hypernyms import training
from arborvec.loader.hypernyms.evidence import SHORTLIST
from arborvec.loader.hypernyms.guides import guide_path, model_for
from arborvec.loader.hypernyms.locations import WORDNET_GUIDE, model_path, portable
from arborvec.loader.hypernyms.model_file import Model, check_term_count, save_model
from arborvec.loader.hypernyms.splits import hold_out
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.pairs import Pair, folded, without
from arborvec.loader.readers.pairs import Pairs, pairs_from
from arborvec.loader.readers.terms import TermList, terms_from
from arborvec.loader.readers.wordnet import read_wordnet
from arborvec.loader.store import access, records, wordnet
from arborvec.loader.store.predictions import write_predictions
from arborvec.loader.store.records import Record
from arborvec.loader.store.tree_reader import read_embeddings, read_tree
from arborvec.output import log
from arborvec.settings import PathLike


def train(
    model: PathLike,
    tree: str | None = None,
    *,
    pairs: Pairs = WORDNET,
    holdout: float = 0.2,
    exclude: TermList | None = None,
    background: PathLike | None = None,
    networks: int = training.FOLDS,
    epochs: int = training.EPOCHS,
    seed: int = 0,
    db: Database | None = None,
) -> dict[str, Any]:
    """Train the default model on a stored tree's vectors, and save it under a name or a path.

    A `holdout` share of the entities is the hyponym of no training pair, so that the model can
    be scored. `background` is a model, or "wordnet", to start from and to consult.
    """
    path, banned = model_path(model), terms_from(exclude)
    if not (0 <= holdout < 1 and 1 <= networks <= training.FOLDS and epochs >= 1 and seed >= 0):
        raise InputError(
            f"holdout goes from 0 to under 1, networks from 1 to {training.FOLDS}, "
            "epochs from 1 up and seed from 0 up."
        )
    with opened(db) as db, access.reading(db, tree) as record:
        embeddings = _entities(db, record)
        terms = Terms.of(embeddings)
        usable = _wordnet_pairs(db, record, terms) if pairs == WORDNET else _usable(pairs, terms)
    held = hold_out(terms.names, holdout, seed)
    usable = [pair for pair in without(usable, banned) if folded(pair.hyponym) not in held]
    expert = None
    if background:
        hidden = [*banned, *sorted(held)] if background == WORDNET_GUIDE else []
        base = guide_path(background, embeddings.encoder, record["lang"], hidden)
        expert = model_for(base, embeddings).ranker.experts[0]
    ranker = training.fit_ranker(
        usable, terms, seed=seed, networks=networks, epochs=epochs, background=expert
    )
    saved = Model(path.stem, ranker, embeddings.encoder.name if embeddings.encoder else None)
    save_model(saved, path)
    return {
        "model": saved.name,
        "pairs": len(saved.memory.hyponyms),
        "hyponyms": len(saved.memory.voters),
        "held_out": len(held),
        "path": str(path),
    }


def _entities(db: Database, tree: Record) -> Embeddings:
    check_term_count(tree["entities"])
    return read_embeddings(db, tree, read_tree(db, tree))


def _wordnet_pairs(db: Database, tree: Record, terms: Terms) -> list[Pair]:
    stored = records.find(db, "WordNet", tree["lang"])
    if stored and stored.ready:
        lexicon = wordnet.read_lexicon(db, tree["lang"])
        if not stored["partial"] or len(lexicon.senses_of(terms.names)) == len(terms):
            return list(lexicon.pairs(terms.names))
    log.info("The database lacks WordNet, or has too little of it. Reading it through NLTK.")
    return list(read_wordnet(tree["lang"]).pairs(terms.names))


def _usable(source: Pairs, terms: Terms) -> list[Pair]:
    usable, total = [], 0
    for pair in pairs_from(source):
        total += 1
        if folded(pair.hyponym) in terms.index and folded(pair.hypernym) in terms.index:
            usable.append(pair)
    if total > len(usable):
        lost = total - len(usable)
        log.warning(
            "%d of %d pairs (%.1f%%) have a term with no vector.", lost, total, 100 * lost / total
        )
    return usable


def predict(
    model: PathLike,
    tree: str | None = None,
    *,
    top: int = TOP,
    confidence: float = 0.0,
    db: Database | None = None,
) -> dict[str, Any]:
    """Write each entity's `top` hypernyms that score `confidence` or more as PREDICTED_HYPERNYM.

    A score is the probability of being a direct hypernym. The model's earlier edges go.
    """
    if not (1 <= top <= SHORTLIST and 0 <= confidence <= 1):
        raise InputError(f"top goes from 1 to {SHORTLIST}, and confidence from 0 to 1.")
    with opened(db) as db:
        record = access.tree_record(db, tree)
        embeddings = _entities(db, record)
        loaded = model_for(model, embeddings)
        records.check_name("model", loaded.name)
        guesses = loaded.ranker.guess(Terms.of(embeddings), np.arange(len(embeddings))).top(top)
        kept = np.where(guesses.direct >= confidence, guesses.candidates, NOBODY)
        trained = loaded.knows(embeddings.names)
        edges = write_predictions(
            db,
            record,
            loaded.name,
            embeddings.keys,
            trained,
            kept,
            guesses.direct,
            file=portable(model),
        )
    return {
        "model": loaded.name,
        "edges": edges,
        "entities": len(embeddings),
        "in_training": int(trained.sum()),
    }


def evaluate_hypernyms(
    model: PathLike | None = None,
    tree: str | None = None,
    *,
    gold: Pairs | None = None,
    db: Database | None = None,
) -> HypernymScores:
    """Score a model's stored predictions on held-out entities, against WordNet or `gold`."""
    with opened(db) as db, access.reading(db, tree) as record:
        if model is None:
            stored = [r.name for r in records.every(db, "Prediction") if r["tree"] == record.name]
            if len(stored) != 1:
                raise InputError(
                    f"Choose a model with --model: {', '.join(stored) or 'none has predicted yet'}."
                )
            model = stored[0]
        prediction = records.require(db, "Prediction", model_path(model).stem, record.name)
        if gold is None:
            choose_truth(db, record, WORDNET)
        embeddings = _entities(db, record)
        memory = model_for(prediction["file"], embeddings).memory
        pairs = None if gold is None else pairs_from(gold)
        scores = score_hypernyms(
            db, record.name, prediction.name, memory, Terms.of(embeddings), embeddings.keys, pairs
        )
        access.check_unchanged(db, prediction)
        return scores

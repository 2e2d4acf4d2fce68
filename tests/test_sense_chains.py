"""Choosing the sense that a vector means, and parents within its chain."""

import numpy as np
from support import lexicon_of

from arborvec.loader.build.guided import guided_parents
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.lstm.tree_scores import with_known_senses
from arborvec.loader.models.pairs.graph import TrainingGraph, selector
from arborvec.loader.models.senses import SenseChains, training_senses
from arborvec.loader.text.lexicon import Lexicon, Sense

ABOVE = {"food": None, "flora": None, "fruit": "food", "herb": "flora", "hidden": None}
ABOVE |= dict.fromkeys(["pear", "plum", "banana.fruit"], "fruit")
ABOVE |= dict.fromkeys(["mint", "sage", "banana.plant"], "herb")
NAMES = ["food", "flora", "fruit", "herb", "pear", "plum", "mint", "sage", "banana"]
LEXICON = lexicon_of(ABOVE, {name: name for name in NAMES})
LEXICON.words["banana"] = [Sense("banana.plant", 0.6), Sense("banana.fruit", 0.4)]
LEXICON.words["nourishment"] = [Sense("food", 0.5), Sense("hidden", 0.5)]
NAMES += ["nourishment", "foods"]
TERMS = Terms(NAMES, np.eye(len(NAMES), dtype=np.float32))
PAIRS = list(LEXICON.pairs(NAMES))


def parents(near_banana, guesses=()):
    rows = np.arange(len(NAMES))
    neighbours = np.tile(TERMS.rows(near_banana), (len(NAMES), 1))
    senses = Lexicon.of_json(training_senses(LEXICON, PAIRS).as_json())
    chains = SenseChains(senses, TrainingGraph.of(PAIRS, TERMS), TERMS, neighbours, "eng")
    guessed = [{TERMS.row(up): score for low, up, score in guesses if low == n} for n in NAMES]
    no_wording = selector(np.full(len(NAMES), -1), len(NAMES))
    ranking = with_known_senses(Ranking.of(guessed), chains, rows, no_wording, len(NAMES))
    return {NAMES[low]: [*NAMES, None][up] for low, up in enumerate(guided_parents(ranking, {}))}


def test_the_neighbours_choose_the_sense():
    assert parents(["pear", "plum"])["banana"] == "fruit"
    assert parents(["mint", "sage"])["banana"] == "herb"


def test_no_guess_is_a_synonym_or_an_inflection():
    guesses = [("food", "nourishment", 0.9), ("food", "foods", 0.8), ("food", "flora", 0.1)]
    assert parents(["pear"], guesses)["food"] == "flora"


def test_a_word_that_is_only_a_hypernym_is_not_looked_up():
    senses = training_senses(LEXICON, PAIRS)
    assert senses.words["nourishment"] == [Sense("food", 0.5)] and "foods" not in senses.words

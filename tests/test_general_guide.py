"""`--guide general`, with the shipped weights and the default encoder."""

import shutil

import numpy as np
import pytest
from support import check_whole, parents_in, parents_of

import arborvec
from arborvec.loader.models.general.model import shipped
from arborvec.loader.models.guides import load_guide
from arborvec.loader.models.locations import model_path
from arborvec.loader.models.taxonomy import model as taxonomy
from arborvec.loader.text.encoder import ENGLISH, MULTILINGUAL

TRUTH = {
    "guitar": "musical instrument",
    "electric guitar": "guitar",
    "piano": "musical instrument",
    "violin": "musical instrument",
    "tennis": "sport",
    "football": "sport",
    "swimming": "sport",
    "apple": "fruit",
    "banana": "fruit",
    "mango": "fruit",
    "truck": "vehicle",
    "car": "vehicle",
    "sports car": "car",
}
TERMS = sorted({*TRUTH, *TRUTH.values()})


def right(parents):
    return len(TRUTH.items() & parents.items())


def test_it_beats_the_plain_tree_whatever_the_order():
    guided = parents_of(arborvec.build(TERMS, guide="general"))
    assert right(guided) >= 10 and right(guided) > right(parents_of(arborvec.build(TERMS)))
    assert parents_of(arborvec.build(TERMS[::-1], guide="general")) == guided


def test_own_vectors_are_guided_by_their_names():
    vectors = np.random.default_rng(0).normal(size=(len(TERMS), 8))
    assert right(parents_of(arborvec.build(vectors, names=TERMS, guide="general"))) >= 10


@pytest.mark.parametrize("terms", [["tea"], ["tea", "green tea"], ["tea", "Tea", "?", "茶"]])
def test_the_shortest_lists(terms):
    assert sorted(arborvec.build(terms, guide="general").names) == sorted(terms)


def test_a_stored_tree_keeps_its_guide_for_newcomers(db):
    arborvec.load(TERMS, "things", guide="general", db=db)
    assert right(parents_in(db, "things")) >= 10
    arborvec.add(["grand piano"], db=db)
    assert parents_in(db, "things")["grand piano"] == "piano"
    check_whole(db, "things")


def test_a_model_of_the_same_name_wins_except_in_an_older_tree(tmp_path, monkeypatch):
    monkeypatch.setenv("ARBORVEC_HOME", str(tmp_path))
    model_path("general").parent.mkdir()
    shutil.copy(taxonomy.WEIGHTS, model_path("general"))
    assert load_guide("general", None, "eng").model.kind == "taxonomy"
    assert load_guide("general", None, "eng", identity="general").model.kind == "general"


def test_each_default_encoder_has_weights():
    assert shipped(None, "eng", with_cloze=False).encoder.name == ENGLISH
    assert shipped(None, "deu", with_cloze=False).encoder.name == MULTILINGUAL

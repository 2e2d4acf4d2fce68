import numpy as np
import pytest
from category_checks import TAGS, check_shape

import arborvec
from arborvec.loader.categories.variants import find_variants, folds_that_hold
from arborvec.loader.core.terms import Terms
from arborvec.loader.text.encoder import default_encoder
from arborvec.loader.text.language import Language
from arborvec.loader.text.nouns import read_nouns


def terms(names, vectors=None, **fields):
    """With `vectors` as the user's own, or else with an encoder's that say nothing."""
    if vectors is None:
        vectors, fields["encoder"] = np.eye(len(names)), default_encoder("eng")
    return Terms(names, np.array(vectors, np.float32), **fields)


def variants(names, **fields):
    return find_variants(terms(names, **fields), Language("eng"), read_nouns("eng"))


@pytest.mark.parametrize(
    "spellings",
    [
        "tomato, Tomatoes, tomatos, TOMATO",
        "strawberry, strawberries",
        "knife, knives",
        "broccoli, brocoli",
        "mozzarella, mozarella",
        "mountain, mountian",
        "gluten free, gluten-free, Gluten_Free, #glutenfree",
        "jalapeno, jalapeño",
        "yogurt, yoghurt",
    ],
)
def test_spellings_fold_under_the_best(spellings, data):
    names = spellings.split(", ")[::-1]
    (group,) = variants(names).groups
    assert names[group[0]].replace("-", " ") == names[-1]


@pytest.mark.parametrize(
    "pair",
    [
        "pear, peas",
        "rose, rosé",
        "AA batteries, AAA batteries",
        "iPhone 14, iPhone 15",
        "C, C++",
        "C++, C#",
        "desert, dessert",
        "glass, glasses",
        "new, news",
        "angel, angle",
        "1.5 mm, 15 mm",
        "size 1 2, size 12",
        "hyperthermia, hypothermia",
        "alkane, alkene",
        "Austria, Australia",
        "heroin, heroine",
        "Plane, Plone",
        "Rocket, Rockset",
        "radar, Radarr",
        "envelope, eonvelope",
    ],
)
def test_look_alikes_stay_apart(pair, data):
    assert variants(pair.split(", ")).groups == [[0], [1]]


def test_namesakes_that_are_defined_differently_stay_apart():
    found = variants(["Mercury", "mercury"], definitions=["a planet", "a metal"])
    assert found.groups == [[0], [1]] and len(found.doubtful) == 1


def test_rows_with_different_ids_never_fold(data):
    names = ["Whole Milk", "Whole Milk", "whole milks"]
    assert variants(names, ids=["A", "B", "C"]).groups == [[0], [1], [2]]
    assert len(variants(names[1:], ids=names[1:]).groups) == 1


def test_the_users_own_vectors_must_agree(data):
    found = variants(["apple", "apples", "Apple"], vectors=[[1, 0], [1, 0.1], [0, 1]])
    assert found.groups == [[0, 1], [2]] and found.doubtful == [(0, 2)]


def test_stored_folds_are_judged_by_the_source_as_it_is_now(data):
    names = ["Plane", "Plone", "tomato", "Tomatoes", "pears", "salmon", "salmon", "figs"]
    source = terms(names, ids=[*names[:5], "S1", "X2", "X3"])
    holding = [("Tomatoes", "tomato"), ("gone", "tomato"), ("pears", "gone")]
    parted = [("Plone", "Plane"), ("X2", "S1"), ("X3", "gone")]
    assert folds_that_hold(source, parted + holding, "eng") == holding
    for vectors, held in ((np.eye(2), []), (np.zeros((2, 0)), holding[:1])):
        assert folds_that_hold(terms(names[2:4], vectors), holding[:1], "eng") == held


def test_every_fold_is_listed(caplog):
    with caplog.at_level("INFO", "arborvec"):
        tree = arborvec.build(TAGS, categories=True)
    listed = "\n".join(line for line in caplog.messages if line.startswith("Folded"))
    folded = [key for keys in tree.merged_keys for key in keys]
    assert folded and all(repr(key) in listed for key in folded)


def test_no_key_is_lost_and_folding_can_be_switched_off():
    tree = arborvec.build(TAGS, categories=True)
    row = tree.row("tomato")
    assert set(tree.aliases[row]) == set(tree.merged_keys[row]) == {"Tomatoes", "tomatos"}
    apart = arborvec.build(TAGS, categories=True, fold=False)
    check_shape(apart, TAGS)
    assert set(TAGS) <= set(apart.keys)


def test_doubtful_pairs_are_only_suggested(caplog, data):
    tree = arborvec.build([*TAGS, "glass", "glasses"], categories=True)
    assert {"glass", "glasses"} <= set(tree.keys)
    assert "glasses = glass" in caplog.text

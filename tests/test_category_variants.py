import numpy as np
import pytest
from category_checks import TAGS, check_shape

import arborvec
from arborvec.loader.categories.language import Language
from arborvec.loader.categories.nouns import read_nouns
from arborvec.loader.categories.variants import find_variants
from arborvec.loader.embeddings import Embeddings


def variants(names, **fields):
    source = Embeddings(names, np.eye(len(names), dtype=np.float32), **fields)
    return find_variants(source, Language("eng"), read_nouns("eng"))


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
    ],
)
def test_look_alikes_stay_apart(pair, data):
    assert variants(pair.split(", ")).groups == [[0], [1]]


def test_namesakes_that_are_defined_differently_stay_apart():
    found = variants(["Mercury", "mercury"], definitions=["a planet", "a metal"])
    assert found.groups == [[0], [1]] and len(found.doubtful) == 1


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

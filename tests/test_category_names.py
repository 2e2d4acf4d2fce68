"""Names and shapes on lists whose words no shipped catalogue has."""

import numpy as np
import pytest
from category_checks import check_shape, items_under

import arborvec
from arborvec.loader.categories import constants
from arborvec.loader.categories.doubtful import is_doubtful
from arborvec.loader.categories.leftovers import gather_other, wrap_loose_items
from arborvec.loader.categories.outline import Category
from arborvec.loader.categories.phrases import shared_phrases, unknown_share
from arborvec.loader.categories.pipeline import categorise
from arborvec.loader.core.options import CategoryOptions, TreeSettings
from arborvec.loader.core.terms import Terms
from arborvec.loader.text.language import Language
from arborvec.loader.text.nouns import read_nouns

ENGLISH = Language.of("eng")


def clustered(groups, size):
    random = np.random.default_rng(0)
    centres = random.normal(size=(groups, 32)).repeat(size, axis=0)
    return (centres + 0.2 * random.normal(size=centres.shape)).astype(np.float32)


def test_a_brand_a_unit_or_a_colour_names_nothing(data):
    titles = [f"Sonata X{n} Carved Teak Totem {n + 9} cm, Purple" for n in range(6)]
    titles += [f"Giftsthatwow Y{n} Brass Pocket Sundial {n + 3} cm, Purple" for n in range(6)]
    phrases = shared_phrases(titles, [""] * 12, ENGLISH, read_nouns("eng"), False)
    words = set(ENGLISH.stem(" ".join(phrase.text for phrase in phrases)).split())
    assert {"totem", "sundial"} <= words and not words & {"sonata", "giftsthatwow", "cm", "purple"}


def test_definitions_name_the_groups_of_own_vectors():
    kinds, ways = ("pastebin", "metronome", "planetarium"), ("A tiny", "A fast", "An old", "Your")
    definitions = [f"{way} {kind} for all." for kind in kinds for way in ways]
    names = [f"Z{number}q" for number in range(12)]
    terms = Terms(names, clustered(3, 4), definitions=definitions)
    tree = categorise(terms, TreeSettings(), CategoryOptions(), taxonomies=[])
    for at, kind in enumerate(kinds):
        (home,) = {tree.ancestors(name)[0] for name in names[4 * at : 4 * at + 4]}
        assert kind in home.lower()


def test_many_nameless_groups_make_a_short_menu_of_doubtful_names():
    names = [f"{row:04}" for row in range(400)]
    tree = arborvec.build(clustered(40, 10), names=names, categories=True)
    check_shape(tree, names)
    assert 5 <= (tree.depth == 1).sum() <= 20
    assert all(map(is_doubtful, np.array(tree.names)[tree.categories]))
    assert items_under(tree, tree.ancestors("0000")[0]) == set(names[:10])


def test_leftovers_get_categories_in_the_lists_language():
    count, german = constants.MOST_LOOSE + 5, Language.of("de")
    fruit = Category(list(range(3, count)), [Category([1, 2], name="Beeren")], "Obst")
    root, free = Category([0], [fruit]), set(range(count))
    wrap_loose_items(root, free, german)
    gather_other(root, free, ["Ding"] * count, german)
    sizes = {category.name: len(category.items) for category in root.walk()}
    assert sizes == {"": 0, "Obst": 0, "Beeren": 2, "Obst (Sonstiges)": count - 3, "Sonstiges": 1}


def test_rare_words_count_as_unknown_unless_they_are_defined():
    texts = ["Zulip", "Miniflux", "Kanboard: a board for tasks", "apple"]
    assert unknown_share(texts, ENGLISH) == pytest.approx(0.5)

import csv
import random
from unittest import mock

import numpy as np
import pytest
from category_checks import TAGS, check_shape, items_under, paths
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AWKWARD, error_of, run

import arborvec
from arborvec.evaluation.categories import category_scores, tree_groups, unplaced_share
from arborvec.loader.categories import constants, pipeline, variants
from arborvec.loader.categories.catalogues import headings_in, read_headings
from arborvec.loader.categories.phrases import are_sentences
from arborvec.loader.text.language import Language
from arborvec.loader.text.nouns import NO_NOUNS

SNAKES = """python, boa, cobra, king cobra, mamba, black mamba, viper, adder, puff adder, asp,
rattlesnake, sidewinder, copperhead, cottonmouth, garter snake, grass snake, corn snake, rat snake,
krait, anaconda, taipan, coral snake, racer, ball python, diamondback, gaboon viper, water snake"""
MESSAGES = {
    "password": [
        "I forgot my password",
        "How do I reset my password?",
        "Can you reset my password for me?",
        "The link to reset my password has expired",
        "I need to reset the password of my account",
        "My password does not work any more",
    ],
    "parcel": [
        "My parcel has not arrived",
        "Where is my parcel?",
        "The parcel was due on Monday and has not arrived",
        "Can I track my parcel?",
        "Why is my parcel so late?",
        "I am still waiting for the parcel",
    ],
    "refund": [
        "I want a refund",
        "When will I get my refund?",
        "The refund is not on my statement",
        "How do I ask for a refund?",
        "Can I have a refund for these shoes?",
        "You promised me a refund last week",
    ],
}


def build(source, **options):
    return arborvec.build(source, categories=True, **options)


def clusters(groups, size, seed=0):
    """Names that say nothing, and vectors that say all."""
    random = np.random.default_rng(seed)
    centres = random.normal(size=(groups, 24)).repeat(size, axis=0)
    names = [f"{row:05}" for row in range(groups * size)]
    gold = {frozenset(names[at : at + size]): [""] for at in range(0, len(names), size)}
    return names, centres + 0.35 * random.normal(size=centres.shape), gold


@pytest.fixture(scope="module")
def tags():
    return build(TAGS)


def test_tags_get_everyday_categories(tags):
    check_shape(tags, TAGS)
    assert paths(tags)["carrot"] == ["vegetables", "root vegetables", "carrot"]
    assert items_under(tags, "cheese") >= {"brie", "cheddar", "parmesan"}
    assert items_under(tags, "Other") == {"misc", "to try"}
    assert unplaced_share(tags) < 0.03


def test_a_term_that_names_a_category_becomes_it(tags):
    assert tags.categories[tags.row("fruit")] and tags.keys[tags.row("fruit")] == "fruit"
    assert items_under(tags, "fruit") >= {"apple", "lemon", "strawberry"}


def test_a_rare_newcomer_is_read_with_its_gloss(tags):
    rows = arborvec.suggest(["haddock", "emmental", "tangelo"], taxonomy=tags, top=1)
    haddock, emmental, tangelo = (row["parent"] for row in rows)
    assert (haddock, emmental) == ("fish", "cheese") and tangelo in ("citrus fruit", "fruit")


def test_the_order_of_the_rows_changes_nothing(tags):
    again = build(random.Random(1).sample(TAGS, len(TAGS)))
    assert (again.keys, again.edges()) == (tags.keys, tags.edges())


def test_depth_caps_the_levels_and_detail_sets_the_number():
    check_shape(build(TAGS, depth=1), TAGS, depth=1)
    broad, fine = (build(TAGS, detail=detail).categories.sum() for detail in (0.3, 3))
    assert broad < 0.7 * fine


def test_a_word_takes_the_sense_of_its_list(data):
    names = SNAKES.replace("\n", " ").split(", ")
    snakes = build(names)
    check_shape(snakes, names)
    assert "viper" in snakes.ancestors("sidewinder")
    assert not {"scarf", "snakes", "programming languages"} & set(snakes.names)
    assert "boa" in snakes.ancestors("python")
    software = "python java ruby rust kotlin mysql postgres sqlite redis linux windows ubuntu macos"
    assert build(software.split()).ancestors("python")[0].startswith("programming")


def test_without_wordnet_the_headings_still_name(monkeypatch):
    monkeypatch.setattr(variants, "read_nouns", lambda lang: NO_NOUNS)
    tree = build(TAGS)
    check_shape(tree, TAGS)
    assert "vegetables" in tree.ancestors("carrot") and "fruit" in tree.ancestors("lemon")


def test_messages_get_topics_named_by_key_phrases():
    texts = [text for group in MESSAGES.values() for text in group]
    tree = build(texts)
    check_shape(tree, texts)
    for word, group in MESSAGES.items():
        (topic,) = {tree.ancestors(text)[0] for text in group}
        assert word in topic.lower() and len(topic.split()) <= 3


def test_a_long_title_is_no_sentence():
    titles = ["Acme Pro 15 inch Gaming Laptop 16GB RAM 1TB SSD Black with Charger"] * 3
    assert not are_sentences(titles, Language("eng"))
    assert are_sentences(["my card is not working"] * 3, Language("eng"))


def test_own_vectors_decide_the_groups():
    names, vectors, gold = clusters(6, 12)
    tree = build(vectors, names=names)
    check_shape(tree, names)
    assert category_scores(tree_groups(tree, names), gold).recall > 0.95


def test_another_language_gets_names_in_it_even_without_an_encoder(data, monkeypatch, caplog):
    missing = mock.Mock(side_effect=arborvec.InputError("Cannot load the encoder."))
    monkeypatch.setattr(pipeline, "default_encoder", missing)
    kinds = {
        "nourriture": ["pomme", "poire", "banane", "cerise", "abricot", "prune"],
        "oiseau": ["aigle", "hibou", "moineau", "corbeau", "perroquet", "hirondelle"],
        "meuble": ["chaise", "armoire", "canapé", "fauteuil", "commode", "tabouret"],
    }
    _, vectors, _ = clusters(3, 6)
    tree = build(vectors, names=[name for group in kinds.values() for name in group], lang="fra")
    assert {kind: items_under(tree, kind) for kind in kinds} == {
        k: set(v) for k, v in kinds.items()
    }
    assert "Going on without an encoder" in caplog.text


@pytest.mark.parametrize("lang", ["eng", "fra", "deu", "spa", "ita"])
def test_every_heading_has_a_name_of_its_own(lang):
    assert len(set(headings_in(lang))) == len(read_headings().parents)


def test_a_long_list_is_filed_under_the_categories_of_a_sample(monkeypatch):
    monkeypatch.setattr(constants, "SAMPLE_SIZE", 120)
    names, vectors, gold = clusters(8, 100)
    tree = build(vectors, names=names)
    check_shape(tree, names)
    assert category_scores(tree_groups(tree, names), gold).recall > 0.95


_NAMES = st.sampled_from([*AWKWARD, *TAGS, "Other", "other", "&", "…", *MESSAGES["refund"]])


@settings(max_examples=30)
@given(st.lists(_NAMES, min_size=1, max_size=40, unique=True), st.integers(1, 4), st.integers(0, 3))
def test_any_list_gives_a_well_formed_tree(names, depth, spread):
    random = np.random.default_rng(len(names))
    vectors = random.integers(1, 3, (len(names), 3)) + spread * random.normal(size=(len(names), 3))
    with mock.patch.object(pipeline, "_encoder_for_names", return_value=None):
        check_shape(build(vectors, names=names, depth=depth), names, depth)


def test_the_measure_follows_its_definition():
    gold = {frozenset("abcd"): ["red fruit"], frozenset("efgh"): ["tools"]}
    scores = category_scores({frozenset("abc"): ["fruits"]}, gold)
    assert (scores.precision, scores.recall) == pytest.approx((6 / 7, 3 / 7))
    assert (scores.f1, scores.named) == pytest.approx((4 / 7, 1))


def test_the_command_runs_on_the_copied_sample(tmp_path):
    assert "tags.txt" in run("sample", tmp_path).stdout
    done = run("build", tmp_path / "tags.txt", "--categories", "--out", tmp_path / "tags.csv")
    assert done.returncode == 0, done.stderr
    with (tmp_path / "tags.csv").open(encoding="utf-8-sig") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    assert rows["carrot"]["path"] == "vegetables > root vegetables > carrot"
    assert (rows["carrot"]["kind"], rows["fruit"]["kind"]) == ("item", "category")
    assert "tomatos" in rows["tomato"]["aliases"]
    (tmp_path / "tags.txt").write_text("mine")
    assert "is not the sample" in error_of(run("sample", tmp_path))
    assert (tmp_path / "tags.txt").read_text() == "mine"


@pytest.mark.parametrize("options", [{"depth": 0}, {"detail": 50}, {"llm": " "}, {"guide": "x"}])
def test_bad_options_are_refused(options):
    with pytest.raises(arborvec.InputError, match=next(iter(options))):
        build(TAGS, **options)

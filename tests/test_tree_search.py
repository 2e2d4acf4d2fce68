"""`search`: entities by meaning and wording."""

from functools import partial

import numpy as np
import pytest
from support import AWKWARD, blob, error_of, pets, run, run_json

import arborvec
from arborvec.loader.core.arrays import unit
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import searching
from arborvec.loader.search.term_search import TermSearch
from arborvec.loader.text.encoder import ENGLISH, default_encoder
from arborvec.loader.text.trigrams import TrigramIndex

SHOP = """Kitchen > Kettles
Kitchen > Frying pans
Kitchen > Knives
Garden > Lawn mowers
Garden > Knives
Software > PhotoPrism
Software > Image galleries
"""


@pytest.fixture
def shop(db, write):
    arborvec.import_tree(write("shop.txt", SHOP), "shop", db=db)
    return db


def at(degrees):
    return [np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]


def names(db, text, **options):
    return [row["name"] for row in arborvec.search(text, db=db, **options)]


def as_read_anew(db, *arguments, **options):
    """The result, which must be the one that a new process gets."""
    found, kept = arborvec.search(*arguments, db=db, **options), dict(searching._kept)
    searching._kept.clear()
    fresh = arborvec.search(*arguments, db=db, **options)
    searching._kept.update(kept)
    assert {r["key"]: r["path"] for r in found} == {r["key"]: r["path"] for r in fresh}
    assert [r["score"] for r in found] == pytest.approx([r["score"] for r in fresh], abs=1e-5)
    return [row["name"] for row in found]


def test_trigrams_tell_a_label_from_its_near_spellings():
    index = TrigramIndex(
        ["Crème_Brûlée", "10000", "100000", "C++", "C#", "東京タワー", "-", "a\nb"]
    )
    for row, text in enumerate(["creme-brulee", "10000", "100000", "c++", "C#", "東京タワー"]):
        assert np.flatnonzero(index.similarities(text) == 1).tolist() == [row]
    assert index.similarities("crem brulee").argmax() == 0 and index.similarities("東京")[5] > 0
    assert not index.similarities("xyz").any() and not index.similarities("_").any()


@pytest.mark.parametrize("metric", ["cosine", "l2"])
def test_the_rough_pass_loses_none_of_the_nearest(metric):
    vectors, queries = blob(20_000, width=128).vectors, blob(10, 1, width=128).vectors
    search = TermSearch([["x"]] * len(vectors), vectors, metric)
    points = unit(vectors) if metric == "cosine" else vectors
    for query in queries:
        rows, _ = search.best(query, None, 10, np.ones(len(vectors), bool))
        assert rows.tolist() == np.square(points - query).sum(axis=1).argsort()[:10].tolist()


def test_a_vector_finds_the_nearest_with_their_paths(db):
    arborvec.load(pets(), "pets", p=1, search="exact", db=db)
    first, second = arborvec.search(at(-27), top=2, db=db)
    assert first == {
        "name": "kitten",
        "key": "kitten",
        "path": "animal > cat > kitten",
        "score": pytest.approx(np.cos(np.radians(1)), abs=1e-5),
    }
    assert second["name"] == "gizmo"
    assert names(db, str([float(x) for x in at(-27)]), top=1) == ["kitten"]
    assert names(db, np.array(at(-27)), under="poodle") == ["poodle", "toy_poodle", "rock"]


def test_a_euclidean_tree_is_searched_by_distance(db):
    arborvec.load({"near": [1, 1], "aligned": [9, 0], "zero": [0, 0]}, "t", metric="l2", db=db)
    assert names(db, [1.2, 0]) == ["near", "zero", "aligned"]


@pytest.mark.slow
def test_no_edit_leaves_a_search_stale(db):
    arborvec.load(pets(), "pets", p=1, search="exact", db=db)
    arborvec.search(at(0), db=db)
    edits = [
        lambda: arborvec.rename("kitten", "kitty", db=db),
        lambda: arborvec.category("young", under="cat", members=["kitty", "poodle"], db=db),
        lambda: arborvec.category("all", members=["young", "hound"], db=db),
        lambda: arborvec.move("poodle", "cat", db=db),
        lambda: arborvec.remove("gizmo", db=db),
        lambda: arborvec.merge("feline", "cat", db=db),
        lambda: arborvec.add({"lion": at(-22)}, db=db),
        lambda: arborvec.load(blob(20, width=2), "pets", replace=True, db=db),
    ]
    undo, redo = (partial(each, db=db) for each in (arborvec.undo, arborvec.redo))
    for step in [*edits, *[undo] * len(edits), redo, redo]:
        step()
        tree = arborvec.read(db=db)
        assert sorted(as_read_anew(db, at(-25), top=50)) == sorted(tree.names)
        if "cat" in tree.names:
            assert set(names(db, at(0), top=50, under="cat")) == set(tree.subtree("cat").names)


def test_an_undone_edit_is_told_from_the_one_that_takes_its_number(db):
    arborvec.load(pets(), "pets", db=db)
    arborvec.rename("rock", "stone", db=db)
    assert names(db, at(150), top=1) == ["stone"]
    arborvec.undo(db=db)
    arborvec.rename("cat", "puss", db=db)
    assert names(db, at(150), top=1) == ["rock"]


@pytest.mark.parametrize(
    ("asked", "options", "cause"),
    [
        ("cat", {}, "Name the model that made them with --encoder"),
        ([1, 2, 3], {}, "is 3 wide, and those of the tree 'pets' are 2"),
        ([0, 0], {}, "no direction"),
        ([1, float("nan")], {}, "holds nan"),
        ([], {}, "is empty.$"),
        ("  ", {}, "is empty"),
        ("\ud83d", {}, "not valid Unicode"),
        ([1, 0], {"top": 0}, "at least 1"),
        ([1, 0], {"under": "yak"}, "no entity 'yak'"),
        ([1, 0], {"encoder": "any"}, "does nothing for a vector"),
    ],
)
def test_a_wrong_search_is_explained(db, asked, options, cause):
    arborvec.load(pets(), "pets", db=db)
    with pytest.raises(arborvec.InputError, match=cause):
        arborvec.search(asked, db=db, **options)


@pytest.mark.slow
def test_a_text_finds_by_meaning_and_by_wording(shop):
    assert names(shop, "boil water for tea", top=1) == ["Kettles"]
    assert names(shop, "cut the grass", top=1) == ["Lawn mowers"]
    assert names(shop, "fotoprism", top=1) == ["PhotoPrism"]
    found = arborvec.search("knives", under="Garden", db=shop)
    assert (found[0]["path"], found[0]["score"], len(found)) == ("Garden > Knives", 1, 3)
    arborvec.rename("Kettles", "Bicycles", db=shop)
    arborvec.merge("PhotoPrism", "Image galleries", db=shop)
    assert as_read_anew(shop, "bike", top=3)[0] == "Bicycles"
    assert as_read_anew(shop, "photoprism", top=1) == ["Image galleries"]
    arborvec.edit("Frying pans", label={"de": "Bratpfannen"}, db=shop)
    assert as_read_anew(shop, "bratpfanne", top=1) == ["Frying pans"]
    with pytest.raises(arborvec.InputError, match="Leave --encoder out"):
        arborvec.search("bike", encoder="intfloat/e5-small-v2", db=shop)


@pytest.mark.slow
def test_own_vectors_take_text_with_their_encoder(db):
    words = ["violin", "potato", *AWKWARD]
    arborvec.load(Terms(words, default_encoder("eng").encode(words)), "own", db=db)
    assert names(db, "string instrument", top=1, encoder=ENGLISH) == ["violin"]
    assert [names(db, each, top=1, encoder=ENGLISH)[0] for each in AWKWARD] == AWKWARD
    arborvec.load(pets(), "pets", db=db)
    with pytest.raises(arborvec.InputError, match="384 wide, and those of the tree 'pets' are 2"):
        arborvec.search("cat", "pets", encoder=ENGLISH, db=db)


@pytest.mark.slow
def test_the_commands(shop):
    (row,) = run_json("search", "cut the grass", "--tree", "shop", "--top", 1)
    assert list(row) == ["name", "key", "path", "score"] and row["path"] == "Garden > Lawn mowers"
    assert "Nearest in meaning: 'Image galleries'" in error_of(run("show", "pictures"))

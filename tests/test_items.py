"""Filing items under categories, on vectors of the test's own unless it says otherwise."""

import datetime
import logging
from dataclasses import replace

import numpy as np
import pandas
import pytest
from public import cli, read_sheet
from support import check_whole
from test_placement import firsts, tree_of

import arborvec
from arborvec.api.edits import set_kind
from arborvec.errors import InputError
from arborvec.loader.core.decisions import Decision, Decisions
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import edits, newcomers
from arborvec.loader.curation.join import commit
from arborvec.loader.placement import learnt
from arborvec.loader.placement.label_shift import for_list_shares
from arborvec.loader.placement.learnt import LearntPlacer
from arborvec.loader.store.draft import editing

WIDTH = 48
AISLES = {
    "Dairy": ["Yogurts", "Cheeses", "Creams", "Spreads"],
    "Bakery": ["Loaves", "Cakes", "Bagels", "Pies"],
    "Drinks": ["Juices", "Teas", "Sodas", "Beers"],
}
LEAVES = [leaf for leaves in AISLES.values() for leaf in leaves]
_random = np.random.default_rng(0)
VECTORS = {top: _random.normal(size=WIDTH) for top in AISLES}
VECTORS |= {
    leaf: 0.7 * VECTORS[top] + _random.normal(size=WIDTH)
    for top, leaves in AISLES.items()
    for leaf in leaves
}


def products(leaves, each, seed=1):
    """Titles that give nothing away, with vectors around their categories'."""
    random = np.random.default_rng(seed)
    return pandas.DataFrame(
        {
            "name": f"Acme no. {seed}{at:02}{number:03} in a box of 12",
            "vector": (VECTORS[leaf] + 0.6 * random.normal(size=WIDTH)).tolist(),
            "aisle": leaf,
        }
        for at, leaf in enumerate(leaves)
        for number in range(each)
    )


def shop(*filed):
    parents = {leaf: top for top, leaves in AISLES.items() for leaf in leaves}
    categories = pandas.DataFrame(
        {"name": name, "parent": parents.get(name, ""), "kind": "category", "vector": list(vector)}
        for name, vector in VECTORS.items()
    )
    items = [each.rename(columns={"aisle": "parent"}).assign(kind="item") for each in filed]
    return pandas.concat([categories, *items], ignore_index=True)


def asked(table):
    return table[["name", "vector"]]


def parents_of(table, taxonomy, **options):
    rows = arborvec.suggest(asked(table), taxonomy=taxonomy, top=1, **options)
    return [row["parent"] for row in rows]


@pytest.mark.parametrize("examples", [0, 1, 8])
def test_items_go_under_their_leaves_with_no_flag(examples, caplog):
    new, taxonomy = products(LEAVES, 3), shop(*[products(LEAVES, examples, 2)] * bool(examples))
    with caplog.at_level(logging.INFO, "arborvec"):
        assert parents_of(new, taxonomy) == new.aisle.tolist()
    assert "as items" in caplog.text and "--kind category" in caplog.text


def test_a_category_with_no_examples_is_chosen_when_others_have_many():
    new = products(LEAVES[::2], 3)
    assert parents_of(new, shop(products(LEAVES[1::2], 30, 2))) == new.aisle.tolist()


def test_a_crowd_settles_a_close_call_but_makes_nothing_sure():
    chances = np.array([[0.4, 0.45, 0.05]] + [[0.65, 0.2, 0.05]] * 100 + [[0.01, 0.01, 0.95]])
    candidates = np.tile([3, 7, 9], (len(chances), 1))
    moved = for_list_shares(chances, candidates, examples=np.full(20, 5.0))
    assert moved[0].argmax() == 0 and moved[-1].argmax() == 2
    assert (moved <= np.maximum(chances, 0.6) + 1e-6).all()
    assert moved.sum(axis=1) == pytest.approx(chances.sum(axis=1))


def test_a_list_with_the_shares_of_the_examples_keeps_its_scores():
    chances, candidates = np.tile([0.5, 0.3, 0.1], (100, 1)), np.tile([0, 1, 2], (100, 1))
    assert for_list_shares(chances, candidates, np.array([50.0, 30, 10])) == pytest.approx(chances)


def test_the_kind_is_taken_from_a_column_before_the_flag():
    vectors = [TISANES["Tisanes"].tolist(), VECTORS["Teas"].tolist()]
    new = pandas.DataFrame(
        {"name": ["Tisanes", "Mint"], "kind": ["category", ""], "vector": vectors}
    )
    rows = arborvec.suggest(new, taxonomy=shop(), kind="item", top=1)
    assert [(row["kind"], row["parent"]) for row in rows] == [
        ("category", "Drinks"),
        ("item", "Teas"),
    ]
    with pytest.raises(InputError, match="Choose from: item, category"):
        arborvec.suggest(new, taxonomy=shop(), kind="product")


def test_a_doubt_of_the_kind_lowers_the_scores(monkeypatch, caplog):
    new = asked(products(["Teas"], 1))
    (sure,) = arborvec.suggest(new, taxonomy=shop(), kind="item", top=1)
    monkeypatch.setattr(learnt.kinds, "chance_of_items", lambda *_: 0.6)
    (unsure,) = arborvec.suggest(new, taxonomy=shop(), top=1)
    assert unsure["score"] == pytest.approx(0.6 * sure["score"]) and "60%" in caplog.text


@pytest.mark.parametrize(
    ("names", "is_sure"), [(["Aioli", "Tofu"], False), (["Tisanes", "Scones"], True)]
)
def test_a_few_names_are_surely_categories_only_if_worded_like_them(names, is_sure, caplog):
    new = {name: VECTORS["Teas"] + number for number, name in enumerate(names)}
    guessed = arborvec.suggest(new, taxonomy=shop(), top=1)
    told = arborvec.suggest(new, taxonomy=shop(), top=1, kind="category")
    assert (guessed[0]["score"] == told[0]["score"]) == is_sure
    assert ("Say which they are" in caplog.text) != is_sure


def test_an_item_between_two_leaves_is_probably_under_their_parent():
    taxonomy = shop(products(LEAVES, 8, 2))
    new = {"either": VECTORS["Teas"] + VECTORS["Sodas"] + VECTORS["Beers"] + VECTORS["Juices"]}
    first, *_ = rows = arborvec.suggest(new, taxonomy=taxonomy, kind="item", top=20)
    assert first["broader_path"] == "Drinks" and first["score"] < 0.7 <= first["broader_score"]
    under = sum(row["score"] for row in rows if row["path"].startswith("Drinks"))
    assert first["broader_score"] == pytest.approx(under, abs=1e-4)


def test_other_is_not_learnt_and_takes_only_what_fits_nowhere():
    strays = products(LEAVES, 4, 3).assign(aisle="Other")
    taxonomy = shop(products(LEAVES, 2, 2), strays)
    taxonomy.loc[len(taxonomy)] = ["Other", "", "category", list(np.mean([*VECTORS.values()], 0))]
    new = products(LEAVES, 2)
    assert parents_of(new, taxonomy) == new.aisle.tolist()
    stranger = {"stranger": -np.mean([*VECTORS.values()], 0)}
    assert arborvec.suggest(stranger, taxonomy=taxonomy, kind="item")[0]["parent"] == "Other"


def test_a_rejected_category_is_never_offered():
    placer = LearntPlacer(tree_of(shop()))
    new = Terms(["one", "two"], np.stack([VECTORS["Teas"]] * 2), kinds=["item"] * 2)
    said = {"one": Decision(rejected=("Teas",)), "two": Decision(rejected=tuple(VECTORS))}
    one, two = placer.propose(new, 20, Decisions(said))
    assert sorted(one.parents) == sorted(VECTORS.keys() - {"Teas"}) and two.parents == [""]


@pytest.mark.parametrize(
    ("title", "is_duplicate"),
    [
        ("ACME Kettle KX200 1.5 l, black", True),
        ("Acme kettle KX300 1.5 l black", False),
        ("Acme kettle KX200 15 l black", False),
        ("Acme kettle KX200 1.5 l white", False),
        ("Acme kettle KX200 1.5 l aubergine", False),
    ],
)
def test_titles_that_differ_in_model_size_or_colour_are_no_duplicates(title, is_duplicate):
    filed = products(LEAVES, 1, 2)
    filed.loc[0, "name"] = "Acme kettle KX200 1.5 l black"
    (row,) = arborvec.suggest({title: filed.vector[0]}, taxonomy=shop(filed), kind="item", top=1)
    assert bool(row["duplicate"]) == is_duplicate


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "jsonl"])
def test_a_catalogue_keeps_its_rows_and_columns(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(learnt, "_BATCH", 2)
    monkeypatch.setattr(newcomers, "MAX_NEWCOMERS", 2)
    table = asked(products(["Teas", "Cakes", "Beers", "Pies", "Creams"], 1))
    table = table.assign(name=["same", "same", "Beers", "", "last"], score=list("abcde"))
    table = table.assign(change=["-5", "+1", "0", "2", "3"], day=datetime.date(2020, 1, 2))
    out = tmp_path / f"filed.{suffix}"
    arborvec.suggest(table, taxonomy=shop(), kind="item", out=out, name_column="name")
    read = {"csv": "csv", "parquet": "parquet", "xlsx": "excel", "jsonl": "json"}[suffix]
    options = {"parquet": {}, "jsonl": {"lines": True, "dtype": False}}.get(suffix, {"dtype": str})
    found = getattr(pandas, f"read_{read}")(out, **options).astype(object).fillna("")
    assert list(found)[:5] == list(table)
    for column in ("name", "score", "change"):
        assert found[column].tolist() == table[column].tolist()
    assert found.parent_key.tolist() == ["Teas", "Cakes", "Beers", "", "Creams"]
    assert found.parent_path[0] == "Drinks > Teas" and float(found.suggested_score[0]) > 0.3


def test_only_items_may_be_more_than_the_limit(monkeypatch):
    monkeypatch.setattr(newcomers, "MAX_NEWCOMERS", 2)
    with pytest.raises(InputError, match="unless they are items"):
        arborvec.suggest(asked(products(LEAVES, 1)), taxonomy=shop(), kind="category")


def test_gold_is_scored_without_its_filed_rows_and_names_the_confusions(caplog):
    gold = products(LEAVES, 3)
    gold.loc[gold.aisle == "Teas", "aisle"] = "drinks > sodas"
    gold.loc[0, "aisle"] = "Nowhere"
    taxonomy = shop(gold[gold.aisle == "drinks > sodas"].assign(aisle="Sodas"))
    with caplog.at_level(logging.INFO, "arborvec"):
        scores = arborvec.evaluate_placement(taxonomy=taxonomy, gold=gold, name_column="name")
    assert "Taking the column 'aisle'" in caplog.text
    assert (scores.hidden, scores.nodes, scores.kind) == (35, len(VECTORS), "item")
    assert scores.first_guess == pytest.approx(32 / 35)
    assert [(r["count"], r["true_key"], r["suggested_key"]) for r in scores.confused] == [
        (3, "Sodas", "Teas")
    ]
    with pytest.raises(InputError, match="No column of the gold file"):
        arborvec.evaluate_placement(taxonomy=shop(), gold=asked(gold))


def test_an_estimate_says_which_kind_it_is_for():
    with_items, quick = shop(products(LEAVES, 2)), {"hidden": 2, "misplaced": 0}
    assert arborvec.evaluate_placement(taxonomy=shop(), **quick).kind == "category"
    assert arborvec.evaluate_placement(taxonomy=with_items, **quick).kind == "item"
    assert (
        arborvec.evaluate_placement(taxonomy=with_items, kind="category", **quick).kind
        == "category"
    )
    with pytest.raises(InputError, match="--gold"):
        arborvec.evaluate_placement(taxonomy=shop(), kind="item")


@pytest.fixture
def stored(db):
    arborvec.import_tree(shop(), "shop", db=db)
    return db


TISANES = {"Tisanes": 0.7 * VECTORS["Drinks"] + np.random.default_rng(5).normal(size=WIDTH)}


def kinds_in(db):
    return dict(arborvec.read(db=db).to_pandas()[["key", "kind"]].to_numpy())


def best_for_a_tisane(db):
    return arborvec.suggest({"Mint": TISANES["Tisanes"]}, kind="item", db=db)[0]["parent"]


@pytest.mark.parametrize("waits", [False, True])
def test_a_filed_category_is_a_category(stored, waits):
    arborvec.add(TISANES, confidence=1 if waits else None, db=stored)
    if waits:
        assert arborvec.waiting(db=stored)[0]["kind"] == "category"
        arborvec.accept(0, db=stored)
    assert kinds_in(stored)["Tisanes"] == "category" and best_for_a_tisane(stored) == "Tisanes"
    check_whole(stored, "shop")


def test_a_category_that_was_stored_as_an_item_is_mended_unless_a_person_said_so(stored):
    arborvec.add(TISANES, db=stored)
    set_kind("Tisanes", "item", db=stored)
    assert best_for_a_tisane(stored) != "Tisanes"
    with editing(stored, "shop", "forgetting") as draft:
        draft.decide("Tisanes", replace(draft.decision("Tisanes"), is_category=None))
        edits.pin(draft, "Tisanes", "Drinks")
        commit(draft, "move", "as an earlier version stored it")
    assert kinds_in(stored)["Tisanes"] == "item" and best_for_a_tisane(stored) == "Tisanes"
    arborvec.add(asked(products(["Teas"], 1)), kind="item", db=stored)
    assert kinds_in(stored)["Tisanes"] == "category"
    check_whole(stored, "shop")


def test_add_files_items_also_one_that_is_called_as_its_category(stored, tmp_path):
    new = products(LEAVES, 1)
    new.loc[0, "name"] = "Yogurts"
    arborvec.suggest(asked(new), out=tmp_path / "filed.csv", db=stored)
    assert arborvec.add(tmp_path / "filed.csv", db=stored) == {"added": 12, "skipped": 0}
    assert arborvec.add(tmp_path / "filed.csv", db=stored) == {"added": 0, "skipped": 12}
    items = arborvec.read(db=stored).to_pandas().query("kind == 'item'")
    assert dict(zip(items.name, items.parent, strict=True)) == dict(
        new[["name", "aisle"]].to_numpy()
    )
    check_whole(stored, "shop")


def test_a_waiting_newcomer_that_changes_its_kind_is_placed_anew(stored):
    between = {"Infusions": TISANES["Tisanes"] + 0.5 * VECTORS["Teas"]}
    arborvec.add(between, confidence=1, kind="category", db=stored)
    set_kind("Infusions", "item", db=stored)
    (row,) = arborvec.waiting(db=stored)
    assert (row["kind"], row["suggestions"][0]["parent"]) == ("item", "Teas")
    arborvec.undo(db=stored)
    (row,) = arborvec.waiting(db=stored)
    assert (row["kind"], row["suggestions"][0]["parent"]) == ("category", "Drinks")


@pytest.mark.slow
def test_the_sample_products_with_the_default_encoder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("sample")
    done = cli("suggest products.csv --taxonomy taxonomy.txt --out filed.csv")
    assert "Wrote 20 rows to filed.csv." in done.stdout
    filed = {row["sku"]: row["parent"] for row in read_sheet(tmp_path / "filed.csv")}
    wanted = {"K-102": "Kettles", "K-104": "Mugs", "F-203": "Bookcases", "L-402": "Chandeliers"}
    assert wanted.items() <= filed.items()
    as_categories = firsts(arborvec.suggest("newcomers.txt", taxonomy="taxonomy.txt"))
    assert {row["kind"] for row in as_categories.values()} == {"category"}

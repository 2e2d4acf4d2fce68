"""Placing newcomers in a stored taxonomy, and with the default encoder."""

import logging

import numpy as np
import pandas
import pytest
from openpyxl import load_workbook
from support import check_whole, parents_in, run
from test_placement import firsts, split

import arborvec

SHOP = {
    "Food > Fruit": "Apples, Pears, Oranges, Bananas",
    "Food > Vegetables": "Carrots, Onions, Spinach, Cabbage",
    "Furniture > Chairs": "Office Chairs, Folding Chairs, Stools",
    "Furniture > Tables": "Coffee Tables, Desks, Dining Tables",
}


@pytest.fixture
def shop(write):
    lines = [f"{path} > {name}" for path, names in SHOP.items() for name in names.split(", ")]
    return write("shop.txt", "\n".join(lines))


@pytest.fixture
def stored(db):
    table, new, parents = split()
    arborvec.import_tree(table, "own", db=db)
    return new, parents


def test_add_files_the_sure_ones_and_a_rejected_parent_is_not_offered_again(db, stored):
    new, parents = stored
    asked = dict(zip(new.names, new.vectors, strict=True))
    asked["between"] = new.vectors.mean(axis=0)
    suggested = firsts(arborvec.suggest(asked, db=db))
    sure = {name for name, row in suggested.items() if row["score"] >= 0.9}
    assert sure and "between" not in sure
    assert arborvec.add(asked, confidence=0.9, db=db)["waiting"] == len(asked) - len(sure)
    filed = parents_in(db, "own")
    assert {name: filed[name] for name in asked if name in filed} == {n: parents[n] for n in sure}
    refused = suggested["between"]["parent_key"]
    arborvec.reject("between", refused, db=db)
    again = arborvec.suggest({"between": asked["between"]}, top=20, db=db)
    assert again and refused not in [row["parent_key"] for row in again]
    check_whole(db, "own")


def test_at_a_confidence_of_one_everyone_waits_even_with_one_parent_to_choose(db):
    vectors = np.random.default_rng(0).normal(size=(3010, 16))
    names = [f"item {row}" for row in range(len(vectors))]
    star = {"name": names[:3000], "parent": ["", *names[:1] * 2999], "vector": list(vectors[:3000])}
    arborvec.import_tree(pandas.DataFrame(star), "star", db=db)
    new = dict(zip(names[3000:], vectors[3000:], strict=True))
    assert arborvec.add(new, confidence=1, db=db)["waiting"] == len(new)


def test_add_says_which_newcomers_look_like_existing_nodes(db, stored, caplog):
    new, parents = stored
    twin = next(name for name in reversed(parents) if name not in new.names)
    with caplog.at_level(logging.WARNING):
        arborvec.add({twin.upper(): new.vectors[-1]}, db=db)
    assert twin in caplog.text and "merge" in caplog.text


def test_an_edited_sheet_goes_back_in_through_add(db, stored, tmp_path):
    new, parents = stored
    arborvec.suggest(new, out=tmp_path / "new.xlsx", db=db)
    book = load_workbook(tmp_path / "new.xlsx")
    header, *rows = book.active.iter_rows()
    at = {cell.value: place for place, cell in enumerate(header)}
    assert [row[at["name"]].value for row in rows] == new.names
    pasted, typed = rows[0][at["parent_2"]].value, parents[new.names[5]]
    rows[0][at["parent"]].value, rows[1][at["parent"]].value = pasted, typed
    rows[2][at["parent"]].value = None
    book.save(tmp_path / "new.xlsx")
    assert arborvec.add(tmp_path / "new.xlsx", db=db) == {"added": len(new), "skipped": 0}
    wanted = parents | {new.names[0]: pasted.rpartition(" > ")[2], new.names[1]: typed}
    assert wanted.items() <= parents_in(db, "own").items()


def test_a_stored_tree_scores_as_its_file_does(db, stored):
    scores = arborvec.evaluate_placement(hidden=20, misplaced=0, db=db)
    assert scores.nodes == len(split()[0]) and scores.first_guess > 0.9


def test_terms_are_placed_in_an_imported_taxonomy_with_no_set_up(db, shop):
    wanted = {"Broccoli": "Vegetables", "Rocking Chairs": "Chairs", "Peaches": "Fruit"}
    from_file = firsts(arborvec.suggest([*wanted, "Tax law", "Banana"], taxonomy=shop))
    assert from_file["Tax law"]["score"] < 0.3
    assert from_file["Banana"]["duplicate"] == "Food > Fruit > Bananas"
    arborvec.import_tree(shop, "shop", db=db)
    arborvec.add(list(wanted), db=db)
    tree = arborvec.read("shop", db=db)
    for name, parent in wanted.items():
        assert tree.ancestors(name)[0] == from_file[name]["parent"] == parent


def test_the_commands_need_no_database(tmp_path):
    table, new, parents = split(4, 8)
    table.to_parquet(tmp_path / "own.parquet")
    table.assign(name=table.name + " too")[-1:].to_parquet(tmp_path / "new.parquet")
    own, home = ("--taxonomy", tmp_path / "own.parquet"), {"ARBORVEC_HOME": str(tmp_path / "home")}
    done = run("suggest", tmp_path / "new.parquet", *own, env=home)
    assert f" > {parents[new.names[-1]]}\n" in done.stdout and "beside" in done.stdout
    done = run("evaluate", "placement", *own, env=home)
    assert "neighbours' vote" in done.stdout and "coverage" in done.stdout
    assert not list(tmp_path.glob("home/**/neo4j*"))

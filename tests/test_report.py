"""The report and `--gold`, on trees that WordNet and the usual assumptions do not fit."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from support import at_angles, blob, pets

import arborvec
from arborvec import cli

GOLD = [("cat", "feline"), ("feline", "animal"), ("kitten", "cat"), ("dog", "animal")]
GOLD += [("poodle", "dog"), ("hound", "dog"), ("<i>yak", "animal"), ("rock", "<i>yak")]
PATHS = "Home\nHome > Lamps\nHome > Lamps > Other\nCars\nCars > Tyres\nCars > Tyres > Other\n"


def numbers_in(table):
    with table.open(encoding="utf-8") as stream:
        rows = csv.DictReader(stream)
        return {(r["section"], r["x"], r["measure"]): float(r["value"]) for r in rows}


def test_a_tree_that_wordnet_barely_knows_gets_words_and_no_charts(loaded, tmp_path, caplog):
    tags = blob(40)
    tags.names[7] = "rock"
    arborvec.load(tags, "tags", search="exact", db=loaded)
    page, table = arborvec.report(tmp_path / "r.html", "tags", db=loaded)
    said = "Of the tree's 40 entities, WordNet knows 1, so none of its edges can be judged"
    text = page.read_text("utf-8").replace("&#39;", "'")
    assert said in text and "--gold" in text and said in caplog.text
    assert "<figure>" not in text and "<table" not in text and 'class="twigs"' in text
    assert numbers_in(table)["counts", "", "unknown_entities"] == 39
    caplog.clear()
    assert arborvec.evaluate_edges("tags", db=loaded).edges == 0 and said in caplog.text


def test_a_report_against_gold_needs_no_wordnet(db, tmp_path):
    built = arborvec.load(pets(), "pets", p=1, search="exact", db=db)
    page, table = arborvec.report(tmp_path / "r.html", gold=GOLD, db=db)
    text, numbers = page.read_text("utf-8"), numbers_in(table)
    assert text.count("<figure>") == 7 and "<i>yak" not in text
    assert "<td>cat<td>animal<td>feline" in text and "<td>dog<td>(root)<td>animal" in text
    assert "<td>kitten<td>" not in text
    scores = arborvec.evaluate_edges(gold=GOLD, db=db)
    assert numbers["f1", "edge", "f1"] == scores.f1["edge"]["f1"] == 2 * 3 / (8 + 8)
    assert numbers["p", "1.0", "one_hop"] == numbers["edges", "tree", "one_hop"] == 3 / 5
    assert numbers_in(arborvec.report(page, built, gold=GOLD)[1]) == pytest.approx(numbers)


def test_namesakes_stay_apart_in_a_tree_with_no_vectors(write, tmp_path):
    # The two "Other" rows come in the opposite order, and under keys that the gold file lacks.
    rows = ["1,Cars,", "2,Home,", "3,Tyres,1", "4,Lamps,1", "5,Other,3", "6,Other,4"]
    tree = write("tree.csv", "\n".join(["id,name,parent_id", *rows]))
    given = ["--file", str(tree), "--gold", str(write("gold.txt", PATHS))]
    done = CliRunner().invoke(cli.arborvec, ["evaluate", "edges", *given, "--json"])
    assert json.loads(done.stdout)["f1"]["edge"] == {"precision": 0.75, "recall": 0.75, "f1": 0.75}
    done = CliRunner().invoke(cli.arborvec, ["report", *given, "--out", str(tmp_path / "r.html")])
    assert done.exit_code == 0, done.exception
    text = (tmp_path / "r.html").read_text("utf-8")
    assert "1 of the 6 entities" in text and "<td>Lamps<td>Cars<td>Home" in text
    assert "<figure>" not in text and "nan" not in text and "built with" not in text


def test_gold_as_a_table_with_named_columns():
    tree = arborvec.build(at_angles({"a": (0, 9), "b": (5, 5), "c": (6, 2), "z": (150, 1)}), p=1)
    gold = pd.DataFrame({"sku": ["x1", "x2", "x3"], "de": list("ABC"), "en": list("abc")})
    gold["parent_id"] = [None, "x1", "x1"]
    scores = arborvec.evaluate_edges(tree, gold=gold, key_column="sku", name_column="en")
    assert (scores.edges, scores.one_hop, scores.directed) == (2, 0.5, 0.5)
    frame = scores.to_pandas()
    assert list(frame.index) == ["tree", "constant", "random"]
    assert frame.loc["constant", "one_hop"] == 1 and np.isnan(frame["synonym"]).all()


def test_the_numbers_never_replace_a_file_of_the_users(write, tmp_path):
    gold = write("mine.csv", "child,parent\ncat,animal\n")
    with pytest.raises(arborvec.InputError, match=r"would overwrite .*mine\.csv"):
        arborvec.report(tmp_path / "mine.html", arborvec.build(pets()), gold=gold)
    assert gold.read_text() == "child,parent\ncat,animal\n"

"""The other columns of an imported table."""

import pytest
from public import edit_sheet, read_sheet, write_sheet

import arborvec

ROWS = [
    {"id": "1", "name": "Tools", "parent_id": "", "owner": "Ann", "margin": ""},
    {"id": "2", "name": "Saws", "parent_id": "1", "owner": "", "margin": "-3"},
    {"id": "3", "name": "Blades", "parent_id": "1", "owner": "=Bob", "margin": "007"},
]


@pytest.fixture
def source(db, tmp_path):
    arborvec.import_tree(path := write_sheet(tmp_path / "tools.csv", ROWS), "t", db=db)
    return path


def cells(db):
    tree = arborvec.read("t", db=db)
    return {name: tuple(own.values()) for name, own in zip(tree.names, tree.own_cells, strict=True)}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "json"])
def test_they_go_out_and_come_back(db, source, tmp_path, suffix):
    before = cells(db)
    assert before == {"Tools": ("Ann", ""), "Saws": ("", "-3"), "Blades": ("=Bob", "007")}
    path = arborvec.export(tmp_path / f"out.{suffix}", db=db)
    arborvec.import_tree(path, "t", db=db)
    assert len(arborvec.history(db=db)) == 1
    copy = arborvec.read_csv(path)
    assert copy.own_cells[copy.rows["3"]] == {"owner": "=Bob", "margin": "007"}


def test_an_edited_cell_is_a_decision_and_the_others_follow_the_source(db, source, tmp_path):
    sheet = arborvec.export(tmp_path / "out.csv", db=db)
    assert list(read_sheet(sheet)[0])[-2:] == ["owner", "margin"]
    arborvec.update(edit_sheet(source, {"Blades": {"owner": "Eve"}}), db=db)
    arborvec.import_tree(edit_sheet(sheet, {"Tools": {"owner": "Cy"}}), "t", db=db)
    arborvec.update(edit_sheet(source, {"Tools": {"owner": "Di", "margin": "9"}}), db=db)
    assert cells(db) == {"Tools": ("Cy", "9"), "Saws": ("", "-3"), "Blades": ("Eve", "007")}


def test_a_merge_fills_the_survivors_empty_cells(db, source, caplog):
    arborvec.merge("Blades", "Saws", db=db)
    assert "keeps its own margin, and not '007'" in caplog.text
    assert not arborvec.update(db=db)["changes"] and cells(db)["Saws"] == ("=Bob", "-3")


@pytest.mark.parametrize("lang", ["en", "nl"])
def test_labels_are_columns_too(db, tmp_path, lang):
    rows = [row | {"name_de": f"{row['name']} de"} for row in ROWS]
    arborvec.import_tree(write_sheet(tmp_path / "tools.csv", rows), "t", lang=lang, db=db)
    arborvec.edit("Saws", label={"pt-BR": "Serras", "sw": "Misumeno"}, db=db)
    sheet = arborvec.export(tmp_path / "out.csv", db=db)
    arborvec.import_tree(sheet, "t", db=db)
    assert len(arborvec.history(db=db)) == 2
    edits = {"Saws": {"name_de": "Sägen", "name_sw": ""}, "Tools": {"name_pt-BR": "Ferramentas"}}
    arborvec.import_tree(edit_sheet(sheet, edits), "t", db=db)
    assert not arborvec.update(db=db)["changes"]
    arborvec.import_tree(arborvec.read(db=db), "copy", db=db)
    arborvec.edit("Saws", "copy", alias="Hand saws", db=db)
    for tree in ("t", "copy"):
        saws, tools = (arborvec.concept(name, tree, db=db)["labels"] for name in ("Saws", "Tools"))
        assert saws == {lang: "Saws", "de": "Sägen", "pt-BR": "Serras"}
        assert tools == {lang: "Tools", "de": "Tools de", "pt-BR": "Ferramentas"}

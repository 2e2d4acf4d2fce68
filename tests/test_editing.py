import numpy as np
import pandas as pd
import pytest
from support import AWKWARD, PET_PARENTS, at_angles, blob, cypher, parents_in, pets, snapshot

import arborvec
from arborvec.loader.build.tree_vectors import problem_of
from arborvec.loader.search.parents import exact_parents

WRONG_DEPTHS = "MATCH (c:Entity)-[:PARENT]->(p) WHERE c.depth <> p.depth + 1 RETURN c.name"


def test_add_places_newcomers_and_moves_no_one(loaded):
    new = at_angles({"pup": (41, 1), "big dog": (40, 500), "cat": (90, 1)})
    assert arborvec.add(new, db=loaded) == {"added": 2, "skipped": 1}
    assert parents_in(loaded, "pets") == PET_PARENTS | {"big dog": "toy_poodle", "pup": "big dog"}
    arborvec.add(at_angles({"Poodle": (42, 1)}), db=loaded)
    assert parents_in(loaded, "pets")["Poodle"] == "pup"
    assert arborvec.evaluate_edges(db=loaded).unknown_entities == 3
    assert cypher(loaded, WRONG_DEPTHS) == []
    with pytest.raises(arborvec.StateError, match="3 added entities"):
        arborvec.load(pets(), "pets", db=loaded)


@pytest.mark.parametrize("options", [{"metric": "l2", "parents": 2}, {"power": "pca"}])
def test_add_uses_the_trees_own_placement(db, options):
    old, new = blob(300), blob(20, seed=1)
    tree = arborvec.load(old, "t", search="exact", db=db, **options)
    arborvec.add(new.vectors, names=new.names, db=db)
    placement, vectors = (
        tree.geometry,
        np.vstack([tree.terms.vectors, new.vectors]),
    )
    problem = problem_of(
        placement, placement.points(vectors), np.append(tree.power, [tree.power.min()] * 20)
    )
    expected = exact_parents(problem, np.arange(300, 320), 0.6).parents[:, 0]
    assert arborvec.read(db=db).parents[300:].tolist() == expected.tolist()


def test_suggest_writes_nothing_and_wrong_vectors_are_refused(loaded, caplog):
    before = snapshot(loaded)
    caplog.set_level("INFO", "arborvec")
    found = arborvec.suggest(
        at_angles({"a": (-25, 1), "b": (-25, 1), "dog": (20, 1)}), top=2, db=loaded
    )
    assert [row["parent"] for row in found] == ["kitten", "cat", "kitten", "cat"]
    assert found[0]["score"] == pytest.approx(1) and "no probabilities" in caplog.text
    with pytest.raises(arborvec.InputError, match="8 wide, and the tree's are 2"):
        arborvec.add(blob(3), db=loaded)
    assert snapshot(loaded) == before


def test_a_move_is_pinned_and_survives_a_rebuild(loaded):
    with pytest.raises(arborvec.InputError, match="cycle"):
        arborvec.move("cat", "gizmo", db=loaded)
    with pytest.raises(arborvec.InputError, match="cycle"):
        arborvec.move("cat", "cat", db=loaded)
    moves = {"feline": "animal", "cat": "feline", "rock": ""}
    for entity, under in moves.items():
        arborvec.move(entity, under, db=loaded)
    assert parents_in(loaded, "pets") == PET_PARENTS | moves
    assert cypher(loaded, WRONG_DEPTHS) == []
    assert arborvec.trees(db=loaded)[0]["height"] == 5
    lengths = arborvec.read(db=loaded).distance
    for _ in range(2):
        rebuilt = arborvec.load(pets(), "pets", p=1, replace=True, db=loaded)
        assert parents_in(loaded, "pets") == PET_PARENTS | moves
        assert rebuilt.distance == pytest.approx(lengths) and rebuilt.pinned.sum() == 3


def edited(db, tmp_path, change):
    path = arborvec.export(tmp_path / "tree.csv", "pets", db=db)
    sheet = pd.read_csv(path, keep_default_na=False).set_index("key", drop=False)
    sheet = change(sheet)
    sheet.sort_values("name").to_csv(path, index=False, sep=";", decimal=",", encoding="utf-8-sig")
    return path


def set_cell(key, column, value):
    def change(sheet):
        sheet.loc[key, column] = value
        return sheet

    return change


def test_a_spreadsheet_edit_comes_back_as_pins(loaded, tmp_path):
    def change(sheet):
        sheet.loc["dog", "parent"] = "animal"
        sheet.loc["rock", "parent"] = ""
        sheet.loc["feline", "parent_key"] = "animal"
        sheet.loc["kitten", "name"] = "young cat"
        sheet.loc["new", ["name", "parent", "pinned"]] = ["things", "", False]
        sheet.loc["gizmo", "parent"] = "things"
        return sheet

    tree = arborvec.import_tree(edited(loaded, tmp_path, change), "pets", db=loaded)
    edits = {"dog": "animal", "rock": "", "feline": "animal", "things": "", "gizmo": "things"}
    assert parents_in(loaded, "pets") == PET_PARENTS | edits
    assert {key for key, pinned in zip(tree.keys, tree.pinned, strict=True) if pinned} == set(edits)
    assert tree.keys[:10] == pets().names
    assert arborvec.suggest(at_angles({"a": (-25, 1)}), db=loaded)[0]["parent"] == "young cat"
    arborvec.load(pets(), "pets", p=1, replace=True, db=loaded)
    assert parents_in(loaded, "pets")["dog"] == "animal"


def test_renaming_a_parent_keeps_its_children(loaded, tmp_path):
    rename = set_cell("cat", "name", "house cat")
    tree = arborvec.import_tree(edited(loaded, tmp_path, rename), "pets", db=loaded)
    assert tree.ancestors("kitten") == ["house cat", "animal"] and not tree.pinned.any()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (set_cell("cat", "parent", "gizmo"), "cycle through"),
        (set_cell("cat", "parent", "anmal"), "line 3: .*'anmal'"),
        (lambda sheet: sheet.drop("rock"), "lacks 1 entity.*--replace"),
        (set_cell("cat", "format", 3), "has format 3"),
    ],
)
def test_a_bad_edit_changes_nothing(loaded, tmp_path, change, cause):
    path, before = edited(loaded, tmp_path, change), snapshot(loaded)
    with pytest.raises(arborvec.ArborvecError, match=cause):
        arborvec.import_tree(path, "pets", db=loaded)
    assert snapshot(loaded) == before


def test_a_tree_imported_without_vectors(db, write):
    arborvec.import_tree(write("t.csv", "Name,Parent\nb,a\na,\nc,a\n"), "plain", db=db)
    arborvec.move("c", "b", db=db)
    assert parents_in(db, "plain") == {"a": "", "b": "a", "c": "b"}
    with pytest.raises(arborvec.StateError, match="without vectors"):
        arborvec.add(blob(2), db=db)


def test_a_stale_export_brings_its_edits_and_undoes_nothing(loaded, tmp_path, caplog):
    path = edited(loaded, tmp_path, set_cell("hound", "parent", "animal"))
    arborvec.move("rock", "cat", db=loaded)
    arborvec.rename("dog", "canine", db=loaded)
    arborvec.remove("gizmo", db=loaded)
    arborvec.add(at_angles({"pup": (19.5, 1)}), db=loaded)
    before = parents_in(loaded, "pets")
    tree = arborvec.import_tree(path, "pets", db=loaded)
    assert parents_in(loaded, "pets") == before | {"hound": "animal"} and "canine" in tree.names
    assert "4 entities changed in the tree since" in caplog.text
    arborvec.move("hound", "cat", db=loaded)
    arborvec.import_tree(path, "pets", db=loaded)
    assert parents_in(loaded, "pets") == before | {"hound": "cat"}
    path = edited(loaded, tmp_path, set_cell("hound", "parent", "animal"))
    arborvec.move("hound", "rock", db=loaded)
    with pytest.raises(arborvec.StateError, match=r"also changed.*'hound'.*--replace"):
        arborvec.import_tree(path, "pets", db=loaded)
    arborvec.import_tree(path, "pets", replace=True, db=loaded)
    assert parents_in(loaded, "pets") == before | {"hound": "animal"}


def test_a_column_that_the_file_lacks_is_left_alone(loaded, tmp_path):
    arborvec.move("rock", "cat", db=loaded)
    arborvec.merge("hound", "dog", db=loaded)
    arborvec.category("toys", definition="Things to play with", db=loaded)
    arborvec.clusters(db=loaded)
    before = snapshot(loaded)
    arborvec.import_tree(
        edited(loaded, tmp_path, lambda s: s[["name", "parent"]]), "pets", db=loaded
    )
    assert snapshot(loaded) == before


def test_an_unedited_export_changes_nothing_whatever_the_names(db, tmp_path):
    names = [*AWKWARD, "apple ", "apple", " #pear", "```x", "a\nb", "'=x"]
    arborvec.load(np.eye(len(names)), "t", names=names, db=db)
    before = snapshot(db)
    for suffix in ("csv", "xlsx"):
        arborvec.import_tree(arborvec.export(tmp_path / f"t.{suffix}", db=db), "t", db=db)
    assert snapshot(db) == before

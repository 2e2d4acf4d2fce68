"""What a release stored must open in every later release. Never make these fixtures anew."""

import base64
import gzip
import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support import check_whole, cypher, families, parents_of

import arborvec
from arborvec.loader.models.model_file import load_model
from arborvec.loader.store.records import Record

FIXTURES = Path(__file__).parent / "fixtures" / "format1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())
LATER = [FIXTURES.with_name("format2"), FIXTURES.with_name("format3")]


@pytest.fixture
def stored(db, home):
    return restored(db, home, FIXTURES)


def restored(db, home, folder):
    def restore(value):
        if "datetime" in value:
            return datetime.fromisoformat(value["datetime"])
        return base64.b64decode(value["bytes"]) if "bytes" in value else value

    graph = json.loads(
        gzip.decompress((folder / "graph.json.gz").read_bytes()), object_hook=restore
    )
    made = cypher(
        db,
        (
            "UNWIND $nodes AS node CREATE (n:$(node.labels)) SET n = node.properties RETURN "
            "elementId(n) AS id"
        ),
        nodes=graph["nodes"],
    )
    cypher(
        db,
        """UNWIND $edges AS edge MATCH (a) WHERE elementId(a) = edge[0] MATCH (b) WHERE
        elementId(b) = edge[1]
        CREATE (a)-[r:$(edge[2])]->(b) SET r = edge[3]""",
        edges=[[made[a]["id"], made[b]["id"], *rest] for a, b, *rest in graph["edges"]],
    )
    (home / "models").mkdir(exist_ok=True)
    shutil.copy(folder / "old.safetensors", home / "models")
    return db


@pytest.mark.parametrize("folder", [FIXTURES, *LATER], ids=lambda folder: folder.name)
def test_a_stored_graph_opens_whole(db, home, folder):
    restored(db, home, folder)
    expected = json.loads((folder / "expected.json").read_text())
    tree = arborvec.read("old", db=db)
    assert parents_of(tree) == parents_of(arborvec.read_csv(folder / "tree.csv"))
    assert tree.pinned.sum() == 1 and tree.clusters and len(tree.runner_ups.children)
    for against in ("wordnet", "links"):
        scores = arborvec.evaluate_edges("old", against=against, db=db)
        assert scores.directed == pytest.approx(expected[against])
    scores = arborvec.evaluate_hypernyms("old", "old", db=db)
    assert scores.one_hop.mrr == pytest.approx(expected["mrr"])
    arborvec.add({"new": expected["vector"]}, "old", db=db)
    assert parents_of(arborvec.read("old", db=db))["new"] == expected["parent"]


@pytest.mark.parametrize("folder", [FIXTURES, *LATER], ids=lambda folder: folder.name)
def test_a_stored_model_predicts_as_it_did(db, home, folder):
    restored(db, home, folder)
    asked = "MATCH (a)-[r:PREDICTED_HYPERNYM {rank: 1}]->() RETURN r.score AS score ORDER BY a.key"
    before = [row["score"] for row in cypher(db, asked)]
    arborvec.predict("old", "old", db=db)
    assert [row["score"] for row in cypher(db, asked)] == pytest.approx(before, abs=0.01)


@pytest.mark.parametrize("folder", LATER, ids=lambda folder: folder.name)
def test_a_stored_history_is_read_and_undone(db, home, folder):
    restored(db, home, folder)
    expected = json.loads((folder / "expected.json").read_text())
    assert arborvec.history("kept", db=db) == expected["history"]
    for now, frozen in zip(arborvec.waiting("kept", db=db), expected["waiting"], strict=True):
        assert {field: now[field] for field in frozen} == frozen
    assert arborvec.diff(folder / "kept.csv", check_whole(db, "kept")) == []
    for _ in expected["history"][:-1]:
        arborvec.undo("kept", db=db)
    assert arborvec.diff(folder / "imported.csv", check_whole(db, "kept")) == []
    assert arborvec.waiting("kept", db=db) == []


@pytest.mark.parametrize("kind", ["csv", "json", "ttl", "xlsx"])
@pytest.mark.parametrize("folder", LATER, ids=lambda folder: folder.name)
def test_a_stored_export_gives_its_tree(db, home, folder, kind):
    restored(db, home, folder)
    arborvec.import_tree(folder / f"kept.{kind}", "copy", db=db)
    assert arborvec.diff("kept", "copy", db=db) == []


def test_a_backup_of_format_1_is_restored_with_its_history(db):
    expected = json.loads((LATER[1] / "expected.json").read_text())
    arborvec.restore(LATER[1] / "kept.arborvec", db=db)
    assert arborvec.diff(LATER[1] / "kept.csv", check_whole(db, "kept")) == []
    assert arborvec.history("kept", db=db) == expected["history"]


def test_a_newer_tree_is_refused_by_name(stored):
    cypher(stored, "MATCH (t:Tree) SET t.format = 4")
    for command in (arborvec.read, arborvec.evaluate_edges, arborvec.drop):
        with pytest.raises(arborvec.StateError, match="tree 'old' has format 4"):
            command("old", db=stored)
    with pytest.raises(arborvec.StateError, match="format 4"):
        arborvec.load({"a": [1.0]}, "old", replace=True, db=stored)


def test_a_newer_model_is_refused_by_name(tmp_path):
    with safe_open(FIXTURES / "old.safetensors", "numpy") as file:
        header = json.loads(file.metadata()["arborvec"]) | {"format": 3}
    save_file(
        load_file(FIXTURES / "old.safetensors"),
        tmp_path / "next.safetensors",
        {"arborvec": json.dumps(header)},
    )
    with pytest.raises(arborvec.StateError, match="model 'next' has format 3"):
        load_model(tmp_path / "next.safetensors")


def test_a_migration_that_is_cut_off_is_run_again(stored, monkeypatch):
    before = arborvec.read("old", db=stored)

    def cut_off(*_, **__):
        raise arborvec.DatabaseError("cut off")

    with monkeypatch.context() as patch, pytest.raises(arborvec.DatabaseError):
        patch.setattr(Record, "save", cut_off)
        arborvec.rename("top", "summit", db=stored)
    assert arborvec.trees(db=stored)[0]["format"] == 1
    assert arborvec.diff(before, "old", db=stored) == []
    arborvec.import_tree(FIXTURES / "tree.csv", "old", db=stored)
    assert arborvec.trees(db=stored)[0]["format"] == 3 and arborvec.history(db=stored) == []
    assert arborvec.diff(before, check_whole(stored, "old")) == []
    assert arborvec.evaluate_hypernyms(db=stored).one_hop.mrr == pytest.approx(EXPECTED["mrr"])


def test_the_pins_and_additions_of_format_1_are_decisions(stored):
    source = families(groups=6, size=8, width=6)[0]
    assert not arborvec.update(source, dry_run=True, db=stored)["changes"]
    arborvec.update(source, rebuild=True, db=stored)
    parents = parents_of(check_whole(stored, "old"))
    assert parents["m0x0"] == "hub0" and "added" in parents
    arborvec.undo(db=stored)
    assert arborvec.diff(FIXTURES / "tree.csv", "old", db=stored) == []


def test_an_export_of_format_1_undoes_no_later_move(stored):
    arborvec.move("m1x1", "top", db=stored)
    assert (
        parents_of(arborvec.import_tree(FIXTURES / "tree.csv", "old", db=stored))["m1x1"] == "top"
    )


def test_loading_over_format_1_says_how_many_edges_change(stored, caplog):
    before = parents_of(arborvec.read(db=stored))
    after = parents_of(
        arborvec.load(families(groups=6, size=8, width=6)[0], "old", replace=True, db=stored)
    )
    assert (
        f"{sum(before[key] != after[key] for key in after)} of the tree's 56 edges change"
        in caplog.text
    )
    arborvec.undo(db=stored)
    assert parents_of(check_whole(stored, "old")) == before

"""What format 1 stored must open in every later release. Never make these fixtures anew."""

import base64
import gzip
import json
import shutil
from pathlib import Path

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support import check_whole, cypher, families, parents_of

import arborvec
from arborvec.loader.hypernyms.model_file import load_model
from arborvec.loader.store.records import Record

FIXTURES = Path(__file__).parent / "fixtures" / "format1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())


@pytest.fixture
def stored(db, home):
    def restore(value):
        return base64.b64decode(value["bytes"]) if "bytes" in value else value

    graph = json.loads(
        gzip.decompress((FIXTURES / "graph.json.gz").read_bytes()), object_hook=restore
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
    shutil.copy(FIXTURES / "old.safetensors", home / "models")
    return db


def test_a_format_1_graph_opens_whole(stored):
    tree = arborvec.read("old", db=stored)
    assert parents_of(tree) == parents_of(arborvec.read_csv(FIXTURES / "tree.csv"))
    assert tree.pinned.sum() == 1 and tree.clusters and len(tree.runner_ups.children)
    for against in ("wordnet", "links"):
        assert arborvec.evaluate_edges(against=against, db=stored).directed == pytest.approx(
            EXPECTED[against]
        )
    assert arborvec.evaluate_hypernyms(db=stored).one_hop.mrr == pytest.approx(EXPECTED["mrr"])
    arborvec.add({"new": EXPECTED["vector"]}, db=stored)
    assert parents_of(arborvec.read(db=stored))["new"] == EXPECTED["parent"]


def test_a_format_1_model_predicts_as_it_did(stored):
    asked = "MATCH (a)-[r:PREDICTED_HYPERNYM {rank: 1}]->() RETURN r.score AS score ORDER BY a.key"
    before = [row["score"] for row in cypher(stored, asked)]
    arborvec.predict("old", db=stored)
    assert [row["score"] for row in cypher(stored, asked)] == pytest.approx(before, abs=0.01)


def test_a_newer_tree_is_refused_by_name(stored):
    cypher(stored, "MATCH (t:Tree) SET t.format = 3")
    for command in (arborvec.read, arborvec.evaluate_edges, arborvec.drop):
        with pytest.raises(arborvec.StateError, match="tree 'old' has format 3"):
            command("old", db=stored)
    with pytest.raises(arborvec.StateError, match="format 3"):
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
        patch.setattr(Record, "update", cut_off)
        arborvec.rename("top", "summit", db=stored)
    assert arborvec.trees(db=stored)[0]["format"] == 1
    assert arborvec.diff(before, "old", db=stored) == []
    arborvec.import_tree(FIXTURES / "tree.csv", "old", db=stored)
    assert arborvec.trees(db=stored)[0]["format"] == 2 and arborvec.history(db=stored) == []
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

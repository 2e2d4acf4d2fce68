"""What format 1 stored must open in every later release. Never make these fixtures anew."""

import base64
import gzip
import json
import shutil
from pathlib import Path

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support import cypher, parents_of

import arborvec
from arborvec.loader.hypernyms.model_file import load_model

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
    cypher(stored, "MATCH (t:Tree) SET t.format = 2")
    for command in (arborvec.read, arborvec.evaluate_edges, arborvec.drop):
        with pytest.raises(arborvec.StateError, match="tree 'old' has format 2"):
            command("old", db=stored)
    with pytest.raises(arborvec.StateError, match="format 2"):
        arborvec.load({"a": [1.0]}, "old", replace=True, db=stored)


def test_a_newer_model_is_refused_by_name(tmp_path):
    with safe_open(FIXTURES / "old.safetensors", "numpy") as file:
        header = json.loads(file.metadata()["arborvec"]) | {"format": 2}
    save_file(
        load_file(FIXTURES / "old.safetensors"),
        tmp_path / "next.safetensors",
        {"arborvec": json.dumps(header)},
    )
    with pytest.raises(arborvec.StateError, match="model 'next' has format 2"):
        load_model(tmp_path / "next.safetensors")

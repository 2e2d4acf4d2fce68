import csv
import socket
import subprocess
import sys

import pytest
from support import PET_PARENTS, at_angles, cypher, error_of, pets, run, run_json, save, snapshot

import arborvec


def test_help_imports_nothing_slow():
    probe = "import sys, arborvec.cli; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", probe], capture_output=True, text=True
    ).stdout.split()
    assert "click" in modules and not {"numpy", "neo4j", "torch", "nltk"} & set(modules)
    assert "demo" in run("--help").stdout


def test_a_quick_command_leaves_pandas_out_but_importable(loaded):
    probe = "import sys, arborvec.cli as c; c.main(); print('pandas' in sys.modules); import pandas"
    printed = subprocess.check_output([sys.executable, "-c", probe, "trees"], text=True)
    assert printed.split()[-1] == "False"


def test_every_export_can_be_imported():
    assert all(callable(getattr(arborvec, name)) for name in arborvec.__all__)


def test_an_export_into_standard_output_holds_nothing_else(tmp_path):
    vectors = save(pets(), tmp_path / "v.npz")
    done = run("build", vectors, "--out", "/dev/stdout", "--format", "csv", "--p", "1")
    rows = csv.DictReader(done.stdout.splitlines())
    assert {row["name"]: row["parent"] for row in rows} == PET_PARENTS
    assert "root_edges" in done.stderr


def test_build_needs_no_database(tmp_path):
    env, out = {"ARBORVEC_HOME": str(tmp_path / "unused")}, tmp_path / "tree.csv"
    done = run("build", save(pets(), tmp_path / "v.npz"), "--out", out, "--p", "1", env=env)
    assert "given power" in done.stderr and "exact parent" in done.stderr
    with out.open() as stream:
        assert {row["name"]: row["parent"] for row in csv.DictReader(stream)} == PET_PARENTS
    assert (
        run_json("evaluate", "edges", "--file", out, "--gold", out, env=env)["f1"]["edge"]["f1"]
        == 1
    )
    assert not (tmp_path / "unused").exists()


def test_the_commands_in_turn(loaded, tmp_path, write):
    new = save(at_angles({"pup": (27, 1)}), tmp_path / "new.npz")
    assert (
        run_json("load", save(pets(), tmp_path / "v.npz"), "--tree", "pets", "--p", 1)["entities"]
        == 10
    )
    scores = run_json("evaluate", "edges", "--tree", "pets")
    assert {"edges", "directed", "reversed", "undirected", "one_hop", "synonym"} < scores.keys()
    assert {"pairs", "strict", "relaxed"} < run_json("evaluate", "lca", "--pairs", 20).keys()
    assert run_json("query", "children", "name=cat", "limit=1")[0]["name"] == "kitten"
    assert run_json("query", "RETURN $a AS a, $b AS b", "a=007", "b:=[1]") == [
        {"a": "007", "b": [1]}
    ]
    for arguments, expected in (
        (["evaluate", "edges"], "always 'animal'"),
        (["evaluate", "lca", "--pairs", 20], "no_truth"),
        (["evaluate", "paths"], "great_grandparent"),
        (["query"], "ancestors"),
        (["suggest", new], "poodle"),
        (["add", new], "added"),
        (["move", "pup", "--under", "dog"], "dog"),
        (["show", "dog"], "└─ pup"),
        (["clusters"], "3 clusters"),
        (["browse", "--no-open"], "/browser/?dbms="),
        (["export", "--out", tmp_path / "t.csv"], "Wrote"),
        (["import", "tree", tmp_path / "t.csv", "--tree", "copy"], "11"),
        (["import", "links", write("l.txt", "a b\n"), "--graph", "g"], "pages"),
        (["trees"], "copy"),
        (["drop", "copy"], "Dropped"),
        (["db", "status"], "bolt://127.0.0.1:"),
    ):
        done = run(*arguments)
        assert expected in done.stdout, (arguments, done.stderr)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["load", "missing.txt", "--tree", "pets"], "Cannot read missing.txt"),
        (["load", "--tree", "pets"], "Name the vectors"),
        (["load", "v.txt", "--tree", "x", "--metric", "l1"], "See `arborvec load --help`"),
        (["query", "CREATE (:X)"], "--write"),
        (["drop"], "Name one thing"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(loaded, arguments, cause):
    before, done = snapshot(loaded), run(*arguments)
    assert cause in error_of(done) and len(done.stderr.splitlines()) == 1 and not done.stdout
    assert snapshot(loaded) == before


def test_a_server_named_by_the_environment(loaded, tmp_path):
    server = arborvec.LocalServer()
    env = {
        "NEO4J_URI": server.status().uri,
        "NEO4J_PASSWORD": server.password,
        "ARBORVEC_HOME": str(tmp_path / "unused"),
    }
    run_json("query", "CREATE (:Mine)", "--write", env=env)
    assert (
        len(cypher(loaded, "MATCH (n:Mine) RETURN n")) == 1 and not (tmp_path / "unused").exists()
    )
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for change, cause in (
            ({"NEO4J_PASSWORD": "wrong"}, "refused the login"),
            ({"NEO4J_URI": f"bolt://127.0.0.1:{closed.getsockname()[1]}"}, "Cannot reach"),
            ({"NEO4J_URI": f"neo4j://127.0.0.1:{closed.getsockname()[1]}"}, "Cannot reach"),
            ({"NEO4J_URI": "nonsense"}, "not a Neo4j address"),
            ({"NEO4J_DATABASE": "absent"}, "absent"),
        ):
            done = run("trees", env=env | change)
            assert cause in error_of(done) and len(done.stderr.splitlines()) == 1

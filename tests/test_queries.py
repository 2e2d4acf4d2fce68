import re
from pathlib import Path

import numpy as np
import pytest
from support import blob, cypher, pets, snapshot

import arborvec
from arborvec.cypher import statements
from arborvec.loader.store.predictions import write_predictions
from arborvec.loader.store.records import TreeRecord, require

COOKBOOK = re.findall(
    r"```cypher\n(.*?)```",
    (Path(__file__).parents[1] / "docs/cookbook.md").read_text("utf-8"),
    re.S,
)


def names(db, query, **parameters):
    return [row["name"] for row in arborvec.query(query, parameters, db=db)]


def predict_by_hand(db, tree, guesses):
    keys = arborvec.read(tree, db=db).keys
    rows = np.array([[keys.index(guesses[key]) if key in guesses else -1] for key in keys])
    record = require(db, TreeRecord, tree)
    write_predictions(
        db, record, "demo", keys, np.zeros(len(keys), bool), rows, np.full(rows.shape, 0.9)
    )


def test_stored_queries(loaded):
    assert names(loaded, "ancestors", name="kitten") == ["cat", "animal", "(root)"]
    assert names(loaded, "children", name="cat") == ["kitten", "feline"]
    assert names(loaded, "children", name="cat", limit="1") == ["kitten"]
    assert names(loaded, "siblings", name="poodle") == ["hound"]
    assert names(loaded, "subtree", name="cat") == ["kitten", "feline", "gizmo"]
    for a, b, lca in (
        ("gizmo", "feline", "cat"),
        ("cat", "gizmo", "cat"),
        ("cat", "cat", "cat"),
        ("cat", "dog", "(root)"),
    ):
        assert names(loaded, "lca", a=a, b=b) == [lca]
    assert len(arborvec.query("path", name="kitten", db=loaded)[0]["path"]) == 7
    assert arborvec.query("disagreements", db=loaded) == [{"child": "feline", "parent": "cat"}]
    assert (
        arborvec.query("breadcrumb", name="kitten", db=loaded)[0]["breadcrumb"]
        == "animal > cat > kitten"
    )
    assert [row["action"] for row in arborvec.query("changes", db=loaded)] == ["load"]
    predict_by_hand(loaded, "pets", {"kitten": "animal", "gizmo": "rock"})
    assert names(loaded, "hypernyms", name="kitten") == ["animal"]
    assert names(loaded, "discoveries") == ["gizmo"]


@pytest.mark.parametrize(
    ("query", "parameters", "cause"),
    [
        ("ancestor", {}, "There are: ancestors"),
        ("ancestors", {}, "needs the parameter name"),
        ("ancestors", {"name": "cat", "nam": "x"}, "has no parameter nam"),
        ("ancestors", {"name": "yak"}, "no entity 'yak'"),
        ("ancestors", {"name": "cat", "tree": "nope"}, "no tree 'nope'"),
        ("MATCH (n RETURN n", {}, "Invalid input"),
        ("MATCH (n) DETACH DELETE n", {}, "--write"),
    ],
)
def test_a_wrong_query_is_explained_and_changes_nothing(loaded, query, parameters, cause):
    before = snapshot(loaded)
    with pytest.raises(arborvec.ArborvecError, match=cause):
        arborvec.query(query, parameters, db=loaded)
    assert snapshot(loaded) == before


def test_every_statement_declares_its_parameters():
    for file in statements.FOLDER.glob("*/*.cypher"):
        found = statements.statement(f"{file.parent.name}/{file.stem}")
        body = re.sub(r"^//.*", "", found.text, flags=re.M)
        assert set(re.findall(r"\$(\w+)", body)) == set(found.parameters), file
        assert found.purpose


def test_no_stored_query_scans_the_store(loaded):
    arborvec.load(blob(3000), "large", db=loaded)
    arborvec.index("pets", db=loaded)

    def steps(plan):
        return [plan, *(step for child in plan.get("children", ()) for step in steps(child))]

    for stored in statements.stored_queries().values():
        given = {"tree": "pets", "name": "cat", "a": "cat", "b": "gizmo", "vector": [1.0, 0.0]}
        given |= stored.defaults
        with loaded.session(write=False) as session:
            plan = steps(session.run(f"PROFILE {stored.text}", given).consume().profile)
        assert not [step["operatorType"] for step in plan if "Scan" in step["operatorType"]], (
            stored.name
        )
        assert sum(step.get("dbHits", 0) for step in plan) < 1500, stored.name


@pytest.mark.slow
def test_a_very_deep_path_gets_an_answer_and_no_hang(db, write):
    rows = "".join(f"n{n},{f'n{n - 1}' if n else ''}\n" for n in range(21_000))
    arborvec.import_tree(write("chain.csv", "name,parent\n" + rows), "chain", db=db)
    assert len(arborvec.query("ancestors", name="n20999", db=db)) == 21_000
    assert len(arborvec.query("subtree", name="n0", db=db)) == 20_999
    assert names(db, "lca", a="n20999", b="n20000") == ["n20000"]
    assert "20,971 more levels" in arborvec.show("n20999", db=db)
    start = "(:Entity {tree: 'chain', name: 'n20999'})"
    for query in (
        "path",
        f"MATCH p = {start}-[:PARENT*]->(:Root) RETURN p",
        f"MATCH p = {start}-[:PARENT]->+(:Root) RETURN p",
    ):
        with pytest.raises(arborvec.InputError, match="21,000 levels deep"):
            arborvec.query(query, name="n20999", db=db)
    assert arborvec.query(f"MATCH p = {start}-[:PARENT*3]->() RETURN length(p) AS n", db=db) == [
        {"n": 3}
    ]


def test_show(loaded):
    lines = arborvec.show("cat", db=loaded).splitlines()
    assert lines == [
        "(root)",
        "└─ animal",
        "   └─ cat  ◀",
        "      ├─ kitten  0.005",
        "      └─ feline  0.000",
    ]


def test_every_cookbook_query_finds_something(loaded):
    assert len(COOKBOOK) >= 7
    arborvec.load(pets(), "demo", p=1, parents=2, db=loaded)
    arborvec.clusters("demo", db=loaded)
    predict_by_hand(loaded, "demo", {"gizmo": "rock"})
    cypher(
        loaded,
        (
            "MATCH (e:Entity {tree: 'demo', name: 'poodle'}) CREATE (e)-[:MATCHES]->(:Product "
            "{title: 'x'})"
        ),
    )
    for query in COOKBOOK:
        assert arborvec.query(query, db=loaded), query

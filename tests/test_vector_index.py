"""`index`: the vectors on the nodes, and Neo4j's index of them."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import at_angles, blob, content, cypher, error_of, pets, run, run_json, save

import arborvec
from arborvec.errors import StateError
from arborvec.loader.core.terms import Terms
from arborvec.loader.store import journal, records, vector_index
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.tree_reader import with_vectors
from arborvec.loader.text.encoder import default_encoder

pytestmark = pytest.mark.slow

GUIDE = Path(__file__).parents[1] / "docs/search.md"
PRODUCTS = {
    "Hot drinks": ["green tea", "espresso beans"],
    "Bicycles": ["mountain bike", "folding bike"],
}


def indexes(db):
    return {row["name"] for row in cypher(db, "SHOW VECTOR INDEXES")}


@pytest.fixture(autouse=True)
def no_indexes(db):
    """Emptying the database leaves its indexes."""
    for name in indexes(db):
        cypher(db, "DROP INDEX $name", name=name)


@pytest.fixture
def indexed(db):
    arborvec.load(pets(), "pets", p=1, search="exact", db=db)
    arborvec.index("pets", db=db)
    return db


def check_in_step(db, tree):
    """The index gives every entity and nothing else, each with the vector that the tree has."""
    record = records.require(db, TreeRecord, tree)
    terms = with_vectors(db, record).terms.embedded()
    found = cypher(
        db,
        "CALL db.index.vector.queryNodes($index, 10000, $vector) YIELD node "
        "RETURN node.key AS key, node.tree AS tree, node.arborvec_vector AS vector",
        index=record.index,
        vector=terms.vectors[0].tolist(),
    )
    on_nodes = {row["key"]: row["vector"] for row in found}
    assert not record.index_stale and {row["tree"] for row in found} == {tree}
    assert sorted(on_nodes) == sorted(terms.keys)
    assert np.allclose([on_nodes[key] for key in terms.keys], terms.vectors, atol=1e-5)
    assert (
        cypher(db, "MATCH (n:Removed|Newcomer) WHERE n.arborvec_vector IS NOT NULL RETURN n") == []
    )


def there_and_back(db, tree, steps):
    for step in steps:
        step()
        check_in_step(db, tree)
    for again in (arborvec.undo, arborvec.redo):
        for _ in steps:
            again(tree, db=db)
            check_in_step(db, tree)


def test_every_change_keeps_own_vectors_in_step(db, tmp_path):
    source = save(pets(), tmp_path / "pets.npz")
    arborvec.load(source, "pets", p=1, search="exact", db=db)
    arborvec.index(db=db)

    def update():
        save(at_angles({"animal": (5, 100), "cat": (-40, 80), "yak": (70, 5)}), source)
        arborvec.update(replace=True, db=db)

    steps = [
        lambda: arborvec.category("young", "cat", members=["kitten", "poodle"], db=db),
        lambda: arborvec.category("all", members=["young", "hound"], db=db),
        lambda: arborvec.category("empty", db=db),
        lambda: arborvec.move("poodle", "empty", db=db),
        lambda: arborvec.remove("kitten", db=db),
        lambda: arborvec.merge("feline", "cat", db=db),
        lambda: arborvec.add({"lion": [0.9, -0.3]}, db=db),
        update,
        lambda: arborvec.update(rebuild=True, db=db),
        lambda: arborvec.load(blob(20, width=5), "pets", metric="l2", replace=True, db=db),
    ]
    there_and_back(db, "pets", steps)


def test_every_change_keeps_the_vectors_of_texts_in_step(db, write):
    paths = [f"{top} > {name}\n" for top, names in PRODUCTS.items() for name in names]
    arborvec.import_tree(write("shop.txt", "".join(paths)), "shop", db=db)
    assert arborvec.index(db=db)["entities"] == 6
    steps = [
        lambda: arborvec.rename("green tea", "matcha", db=db),
        lambda: arborvec.add(["cargo bike", "cocoa"], confidence=0, db=db),
        lambda: arborvec.edit("Bicycles", definition="Vehicles with pedals", db=db),
        lambda: arborvec.category("Tea", "Hot drinks", members=["matcha"], db=db),
        lambda: arborvec.update(write("shop.txt", "".join(paths[:-1])), db=db),
    ]
    there_and_back(db, "shop", steps)
    (row,) = run_json("query", "nearest", "vector=Japanese powdered tea", "limit=1")
    assert row["ancestors"][0] == "Hot drinks"


def test_a_large_change_that_is_cut_off_is_caught_up_by_the_next_writer(indexed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(journal, "ROWS_A_TRANSACTION", 0)
        patch.setattr(vector_index, "catch_up", lambda db: None)
        arborvec.add({"lion": [0.9, -0.3]}, db=indexed)
    with pytest.raises(StateError, match=r"was cut off. Run `arborvec index`"):
        arborvec.query("nearest", vector=[1, 0], db=indexed)
    arborvec.rename("rock", "stone", db=indexed)
    check_in_step(indexed, "pets")


def test_trees_of_different_widths_live_side_by_side(db):
    names = ["a_b", "a b", "A`b\\", "東京"]
    for width, name in enumerate(names, 2):
        arborvec.load(blob(9, width=width), name, db=db)
        assert arborvec.index(name, db=db)["width"] == width
    assert len(indexes(db)) == 4 and "arborvec_vectors_a_b" in indexes(db)
    arborvec.drop(names.pop(), db=db)
    assert len(indexes(db)) == 3
    for name in names:
        check_in_step(db, name)


def test_a_width_that_neo4j_cannot_index_is_refused(indexed):
    arborvec.load(blob(3, width=4097), "wide", db=indexed)
    with pytest.raises(
        arborvec.InputError, match="up to 4,096 wide, and those of 'wide' are 4,097"
    ):
        arborvec.index("wide", db=indexed)
    with pytest.raises(arborvec.InputError, match="index --drop"):
        arborvec.load(blob(3, width=4097), "pets", db=indexed)
    assert indexes(indexed) == {"arborvec_vectors_pets"}
    arborvec.load(blob(3, width=4096), "pets", db=indexed)
    check_in_step(indexed, "pets")


def test_the_vectors_are_not_the_users_and_leave_no_trace(db, tmp_path, caplog):
    arborvec.load(pets(), "pets", p=1, search="exact", db=db)
    cypher(db, "MATCH (e:Entity {name: 'cat'}) SET e.embedding = [7.0]")
    before, sheet = content(db, "pets"), arborvec.export(tmp_path / "a.json", db=db).read_bytes()
    arborvec.index(db=db)
    assert arborvec.export(tmp_path / "b.json", db=db).read_bytes() == sheet
    assert len(arborvec.history(db=db)) == 1
    with pytest.raises(StateError, match="properties on 1 entity"):
        arborvec.load(blob(5), "pets", db=db)
    assert [arborvec.index(drop=True, db=db)["dropped"] for _ in range(2)] == [True, False]
    assert content(db, "pets") == before and not indexes(db)
    arborvec.index(db=db)
    cypher(db, "MATCH (e:Entity {name: 'cat'}) REMOVE e.embedding")
    arborvec.load(blob(5), "pets", db=db)
    assert cypher(db, "MATCH (n:Removed) RETURN n") == [] and not caplog.text


def test_a_restored_tree_has_an_index_if_it_or_the_one_it_replaces_had(indexed, tmp_path):
    arborvec.restore(arborvec.backup("pets", tmp_path / "with", db=indexed), "copy", db=indexed)
    arborvec.load(blob(7), "plain", db=indexed)
    plain = arborvec.backup("plain", tmp_path / "without", db=indexed)
    check_in_step(indexed, "pets")
    arborvec.restore(plain, "pets", replace=True, db=indexed)
    assert indexes(indexed) == {"arborvec_vectors_pets", "arborvec_vectors_copy"}
    check_in_step(indexed, "copy")
    check_in_step(indexed, "pets")


def test_an_index_that_was_dropped_in_cypher_is_made_again(indexed):
    cypher(indexed, "DROP INDEX arborvec_vectors_pets")
    with pytest.raises(StateError, match="is missing"):
        arborvec.query("nearest", vector=[1, 0], db=indexed)
    arborvec.index(db=indexed)
    check_in_step(indexed, "pets")


def test_the_stored_queries(indexed):
    def ask(query, **more):
        return arborvec.query(query, vector=[0.89, -0.45], db=indexed, **more)

    (row,) = ask("nearest", limit=1)
    assert (row["name"], row["ancestors"]) == ("kitten", ["animal", "cat"])
    assert [row["name"] for row in ask("nearest_under", name="dog", limit=2)] == ["hound", "dog"]
    link = "MATCH (e:Entity) WHERE e.name IN $names CREATE (e)-[:MATCHES]->(:Toy {title: e.name})"
    cypher(indexed, link, names=["gizmo", "kitten", "feline", "dog"])
    found = [(row["category"], row["node"]["title"]) for row in ask("nearest_own")]
    assert found == [("kitten", "kitten"), ("kitten", "gizmo")]
    cypher(indexed, "MATCH (toy:Toy) WHERE toy.title IN ['kitten', 'gizmo'] DETACH DELETE toy")
    assert [(row["category"], row["node"]["title"]) for row in ask("nearest_own")] == [
        ("cat", "feline")
    ]
    for vector, cause in (("cat", "your own vectors"), ([1, 2, 3], "3 wide"), ([0, 0], "is zero")):
        with pytest.raises(arborvec.InputError, match=cause):
            arborvec.query("nearest", vector=vector, db=indexed)


def test_the_command(db):
    arborvec.load(Terms(["a", "b"], np.eye(2, dtype=np.float32)), "t", db=db)
    assert "Run `arborvec index`" in error_of(run("query", "nearest", "vector:=[1, 0]"))
    assert {run_json("index", "--tree", "t")["index"]} == indexes(db)
    assert "Dropped the index arborvec_vectors_t." in run("index", "--drop").stdout


def test_the_guides_retriever_runs_in_neo4j_graphrag(db, write):
    retrievers = pytest.importorskip("neo4j_graphrag.retrievers")
    names = [name for each in PRODUCTS.values() for name in each]
    cypher(db, "UNWIND $names AS name CREATE (:Product {name: name})", names=names)
    arborvec.import_tree(write("shop.txt", "".join(f"Shop > {c}\n" for c in PRODUCTS)), "t", db=db)
    arborvec.add(arborvec.Nodes("Product"), kind="item", db=db)
    (query,) = re.findall(r'with_ancestors = """(.*?)"""', GUIDE.read_text("utf-8"), re.S)
    retriever = retrievers.VectorCypherRetriever(db.driver, arborvec.index(db=db)["index"], query)
    vector = default_encoder("eng").encode(["a strong coffee"])[0].tolist()
    (record,) = retriever.get_search_results(query_vector=vector, top_k=1).records
    (row,) = arborvec.query("nearest", vector=vector, limit=1, db=db)
    assert record.data() == {each: row[each] for each in ("name", "score", "ancestors")}
    assert (row["name"], row["ancestors"]) == ("espresso beans", ["Shop", "Hot drinks"])
    found = arborvec.query("nearest_own", vector=vector, db=db)
    assert [row["node"]["name"] for row in found] == ["espresso beans", "green tea"]

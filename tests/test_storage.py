import numpy as np
import pytest
from support import (
    AWKWARD,
    PET_PARENTS,
    blob,
    content,
    cypher,
    parents_in,
    parents_of,
    pets,
    pets_lexicon,
    snapshot,
)

import arborvec
from arborvec.loader.core.terms import Terms
from arborvec.loader.store import journal, records, vectors
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.wordnet import read_lexicon, write_wordnet


def matches(db):
    rows = cypher(db, "MATCH (e:Entity)-[:MATCHES]->(w:Word) RETURN e.name AS e, w.name AS w")
    return sorted((row["e"], row["w"]) for row in rows)


def test_a_tree_of_several_batches_reads_back_whole(db):
    data = blob(12_000)
    built = arborvec.load(data, "big", parents=2, db=db)
    assert parents_in(db, "big") == parents_of(built)
    stored = arborvec.read("big", db=db)
    assert (stored.keys, stored.settings) == (built.keys, built.settings)
    assert np.array_equal(stored.runner_ups.parents, built.runner_ups.parents)
    assert np.array_equal(stored.distance, built.distance)
    assert np.array_equal(
        vectors.read_vectors(db, records.require(db, TreeRecord, "big")).vectors, data.vectors
    )
    wrong = "MATCH (c:Entity)-[:PARENT]->(p) WHERE c.depth <> p.depth + 1 RETURN c"
    assert cypher(db, wrong) == []
    assert cypher(db, "MATCH (n) WHERE n.arborvec IS NULL RETURN n") == []


def test_replacing_and_dropping_touch_one_tree(loaded):
    before = snapshot(loaded)
    arborvec.load(blob(30), "other", db=loaded)
    second = arborvec.load(blob(20, seed=1), "other", db=loaded)
    assert parents_in(loaded, "other") == parents_of(second)
    listed = [
        (t["name"], t["entities"], t["state"], t["format"]) for t in arborvec.trees(db=loaded)
    ]
    assert listed == [("other", 20, "ready", 3), ("pets", 10, "ready", 3)]
    arborvec.drop("other", db=loaded)
    assert snapshot(loaded) == before
    with pytest.raises(arborvec.StateError, match="nothing called 'other'"):
        arborvec.drop("other", db=loaded)


def test_a_replacement_that_fails_leaves_the_old_tree(loaded, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = snapshot(loaded)
    monkeypatch.setattr(journal.vectors, "write_blocks", interrupt)
    with pytest.raises(KeyboardInterrupt):
        arborvec.load(blob(30), "pets", db=loaded)
    assert snapshot(loaded) == before


def test_a_constraint_of_the_users_stops_a_load_cleanly(loaded):
    before, namesakes = content(loaded, "pets"), Terms(["Jo", "Jo"], np.eye(2), ["1", "2"])
    cypher(loaded, "CREATE CONSTRAINT theirs FOR (e:Entity) REQUIRE e.name IS UNIQUE")
    try:
        for tree in ("pets", "new"):
            with pytest.raises(arborvec.DatabaseError, match="constraint"):
                arborvec.load(namesakes, tree, db=loaded)
    finally:
        cypher(loaded, "DROP CONSTRAINT theirs")
    assert content(loaded, "pets") == before and len(arborvec.trees(db=loaded)) == 1


@pytest.mark.parametrize(
    ("change", "loss"),
    [
        ("CREATE (:Note)-[:ABOUT]->(e)", "1 relationship of your own"),
        ("CREATE (e)-[:MATCHES]->(:Product)", "1 relationship of your own"),
        ("SET e.owner = 'me'", "labels or properties on 1"),
    ],
)
def test_replacing_says_what_would_be_lost(loaded, change, loss):
    arborvec.load(pets(), "pets", db=loaded)
    cypher(loaded, f"MATCH (e:Entity {{name: 'cat'}}) {change}")
    with pytest.raises(arborvec.StateError, match=loss):
        arborvec.load(pets(), "pets", db=loaded)
    assert len(arborvec.load(blob(4), "pets", replace=True, db=loaded)) == 4


def test_trees_and_wordnet_match_in_either_order(loaded):
    first = matches(loaded)
    assert {("poodle", "Poodle"), ("toy_poodle", "toy poodle")} < set(first) and len(first) == 9
    cypher(loaded, "MATCH (n) DETACH DELETE n")
    arborvec.load(pets(), "pets", db=loaded)
    write_wordnet(loaded, pets_lexicon(), partial=False)
    assert matches(loaded) == first


def test_a_vocabulary_with_capitals_matches_only_as_written(db):
    write_wordnet(db, pets_lexicon(), partial=False)
    arborvec.load(np.eye(3), "cased", names=["poodle", "Dog", "cat"], db=db)
    assert matches(db) == [("cat", "cat")]


def test_a_part_of_wordnet_is_named_and_later_completed(db):
    whole = pets_lexicon()
    arborvec.load(pets(), "pets", db=db)
    with pytest.raises(arborvec.StateError, match=r"missing.*`arborvec import wordnet`"):
        arborvec.evaluate_edges(db=db)
    write_wordnet(db, whole.part_above(["cat", "dog"]), partial=True)
    with pytest.raises(arborvec.StateError, match=r"demo's part.*`arborvec import wordnet`"):
        arborvec.evaluate_edges(db=db)
    write_wordnet(db, whole, partial=False)
    stored = read_lexicon(db, "eng")
    assert (stored.words, sorted(stored.hypernyms)) == (whole.words, sorted(whole.hypernyms))
    before = snapshot(db)
    write_wordnet(db, whole, partial=False)
    write_wordnet(db, whole.part_above(["cat"]), partial=True)
    assert snapshot(db) == before


def test_awkward_names_stay_text(db):
    tree = arborvec.load(np.eye(len(AWKWARD)), "it's `a` $tree", names=AWKWARD, db=db)
    for name in AWKWARD:
        found = arborvec.query("ancestors", name=name, db=db)
        assert [row["name"] for row in found] == [*tree.ancestors(name), "(root)"]


def test_the_longest_allowed_name_fits_the_index(db):
    arborvec.load(np.eye(2), "木" * 100, names=["x" * 7000, "y"], db=db)
    assert "x" * 7000 in parents_in(db, "木" * 100)


def test_an_ambiguous_name_lists_its_keys(db):
    arborvec.load(Terms(["Jo", "Jo", "Al"], np.eye(3), ["1", "2", "3"]), "people", db=db)
    with pytest.raises(arborvec.InputError, match="Use a key: '1', '2'"):
        arborvec.query("children", name="Jo", db=db)
    assert "Jo  ◀" in arborvec.show("2", db=db)


def test_loading_from_the_users_nodes(db):
    data = pets()
    rows = [
        [n, v.tolist(), c]
        for n, v, c in zip(data.names, data.vectors, data.counts.tolist(), strict=True)
    ]
    cypher(
        db,
        "UNWIND $rows AS r CREATE (:`My Product` {title: r[0], embedding: r[1], sold: r[2]})",
        rows=rows,
    )
    cypher(db, "CREATE (:`My Product` {title: 'no vector'})-[:LIKE]->(:Shop)")
    before = snapshot(db)
    nodes = arborvec.Nodes("My Product", name_property="title", count_property="sold")
    for _ in range(2):
        arborvec.load(nodes, "products", p=1, db=db)
    assert parents_in(db, "products") == PET_PARENTS
    joined = (
        "MATCH (e:Entity)-[:MATCHES]->(p:`My Product`) WHERE e.name = p.title RETURN count(*) AS n"
    )
    assert cypher(db, joined) == [{"n": 10}]
    arborvec.drop("products", db=db)
    assert snapshot(db) == before
    cypher(db, "CREATE (:`My Product` {title: 'dog', embedding: [0.0, 1.0]})")
    assert arborvec.load(nodes, "products", db=db).names.count("dog") == 2
    with pytest.raises(arborvec.InputError, match="None of the 1 :Shop nodes"):
        arborvec.load(arborvec.Nodes("Shop"), "shops", db=db)


def test_a_callers_driver_is_used_and_left_open(loaded):
    with arborvec.Database(loaded.driver) as wrapped:
        assert arborvec.trees(db=wrapped)[0]["name"] == "pets"
    assert cypher(loaded, "RETURN 1 AS one") == [{"one": 1}]

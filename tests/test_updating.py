import numpy as np
import pandas as pd
import pytest
from support import (
    PET_PARENTS,
    blob,
    check_whole,
    content,
    cypher,
    parents_of,
    pets,
    snapshot,
)

import arborvec
from arborvec.api import in_memory


def sheet():
    data = pets()
    columns = {"id": [f"k-{name}" for name in data.names], "name": data.names, "count": data.counts}
    return pd.DataFrame(columns | {"vector": data.vectors.tolist()}, index=data.names)


def changes(rows):
    return [(row["change"], row["key"], row["before"], row["after"]) for row in rows]


def test_update_follows_the_remembered_file_and_moves_nothing_else(
    db, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    rows = sheet()
    rows.to_parquet("v.parquet", index=False)
    arborvec.load("v.parquet", "t", p=1, db=db)
    arborvec.add({"by hand": [0, 1]}, db=db)
    arborvec.rename("hound", "beagle", db=db)
    arborvec.move("gizmo", "poodle", db=db)
    cypher(db, "MATCH (e:Entity {name: 'cat'}) CREATE (:Note)-[:ABOUT]->(e) SET e.owner = 'me'")
    assert arborvec.trees(db=db)[0]["stale"] is False
    rows.loc[["cat", "hound"], "name"] = ["house cat", "ignored"]
    rows.at["kitten", "vector"] = [-1.0, 0.0]
    rows.loc["pup"] = ["k-pup", "pup", 1, [0.93, 0.33]]
    rows.drop("poodle").to_parquet("v.parquet", index=False)
    monkeypatch.chdir("/")
    assert arborvec.trees(db=db)[0]["stale"] is True
    before = snapshot(db)
    expected = arborvec.update(dry_run=True, db=db)
    assert snapshot(db) == before and arborvec.update(db=db) == expected
    assert sorted(changes(expected["changes"])) == [
        ("added", "k-pup", None, "k-dog"),
        ("changed", "k-kitten", None, None),
        ("moved", "k-gizmo", "k-poodle", "k-dog"),
        ("moved", "k-toy_poodle", "k-poodle", "k-dog"),
        ("removed", "k-poodle", "k-dog", None),
        ("renamed", "k-cat", "cat", "house cat"),
    ]
    assert "no longer applies" in caplog.text and "gizmo under poodle" in caplog.text
    tree = check_whole(db, "t")
    assert {"by hand", "beagle"} < set(tree.names) and tree.distance[tree.row("kitten")] > 1.9
    assert arborvec.suggest({"x": [-1, -0.1]}, db=db)[0]["parent"] == "kitten"
    assert cypher(db, "MATCH (:Note)-->(e:Entity) RETURN e.owner AS o") == [{"o": "me"}]
    entries = arborvec.history(db=db)
    assert not arborvec.update(db=db)["changes"] and arborvec.history(db=db) == entries
    assert arborvec.trees(db=db)[0]["stale"] is False


@pytest.mark.parametrize(
    "options", [{"metric": "l2", "parents": 3}, {"power": "zipf"}, {"power": "pca", "p": 0.3}]
)
def test_a_rebuild_is_what_a_build_with_the_remembered_options_gives(db, options):
    data = blob(200)
    arborvec.load(data.take(np.arange(20, 150)), "t", search="exact", db=db, **options)
    arborvec.update(data, rebuild=True, db=db)
    stored, built = check_whole(db, "t"), arborvec.build(data, search="exact", **options)
    assert stored.keys == built.keys and stored.parents.tolist() == built.parents.tolist()
    assert stored.distance == pytest.approx(built.distance) and stored.power == pytest.approx(
        built.power
    )
    if stored.runner_ups:
        assert stored.runner_ups.parents.tolist() == built.runner_ups.parents.tolist()
    assert not arborvec.update(rebuild=True, db=db)["changes"]


def test_a_source_that_lost_most_of_its_rows_needs_replace(loaded):
    few, before = pets().take([0, 1, 2]), content(loaded, "pets")
    with pytest.raises(arborvec.StateError, match=r"lacks 7 of the 10.*--replace"):
        arborvec.update(few, db=loaded)
    with pytest.raises(arborvec.InputError, match="remembers no source"):
        arborvec.update(db=loaded)
    assert content(loaded, "pets") == before
    assert arborvec.update(few, replace=True, db=loaded)["removed"] == 7


@pytest.fixture
def products(db):
    rows = sheet().to_dict("records")
    cypher(
        db,
        "UNWIND $rows AS r CREATE (:Product {name: r.name, embedding: r.vector, sold: r.count})",
        rows=rows,
    )
    return arborvec.Nodes("Product", count_property="sold")


def joined(db):
    rows = cypher(db, "MATCH (e:Entity)-[:MATCHES]->(p) RETURN e.key AS key, p.name AS name")
    return sorted((row["key"], row["name"]) for row in rows)


def test_update_follows_the_users_nodes(db, products):
    arborvec.load(products, "t", p=1, db=db)
    arborvec.merge("hound", "dog", db=db)
    cypher(db, "MATCH (p:Product {name: 'cat'}) SET p.name = 'house cat'")
    cypher(db, "MATCH (p:Product {name: 'rock'}) DETACH DELETE p")
    cypher(db, "MATCH ({key: 'gizmo'})-[edge:MATCHES]->() DELETE edge")
    cypher(
        db,
        "UNWIND ['dog', 'pup', 'owl'] AS name CREATE (:Product {name: name, embedding: '[1, 2]'})",
    )
    arborvec.add({"owl": [1, 2]}, db=db)
    assert ("owl", "owl") in joined(db) and arborvec.trees(db=db)[0]["stale"]
    before = content(db, "t")
    done = arborvec.update(db=db)
    assert [done[kind] for kind in ("added", "removed", "moved", "renamed")] == [2, 1, 0, 1]
    assert {("cat", "house cat"), ("dog", "hound"), ("gizmo", "gizmo"), ("pup", "pup")} < set(
        joined(db)
    )
    rolled = arborvec.query("rollup", name="", db=db)
    assert sum(row["nodes"] for row in rolled) == 12 == len(joined(db))
    arborvec.undo(db=db)
    assert content(db, "t") == before


def test_add_takes_the_users_new_nodes(db, products):
    arborvec.load(products, "t", db=db)
    cypher(db, "CREATE (:Product {name: 'pup', embedding: [1.0, 0.3]})")
    assert arborvec.add(products, db=db) == {"added": 1, "skipped": 10}
    assert ("pup", "pup") in joined(db)


def test_nodes_deleted_during_a_build_are_not_mistaken_for_their_successors(
    db, products, monkeypatch, caplog
):
    grow = in_memory.compute

    def change_the_nodes(*arguments, **options):
        # What a node that has taken over a deleted one's element id looks like.
        cypher(db, "MATCH (p:Product {name: 'cat'}) SET p.name = 'unrelated'")
        cypher(db, "MATCH (p:Product {name: 'dog'}) REMOVE p:Product SET p:Invoice")
        cypher(db, "MATCH (p:Product {name: 'rock'}) DELETE p")
        return grow(*arguments, **options)

    monkeypatch.setattr(in_memory, "compute", change_the_nodes)
    arborvec.load(products, "t", db=db)
    assert joined(db) == [
        (name, name) for name in sorted(PET_PARENTS.keys() - {"cat", "dog", "rock"})
    ]
    assert "3 of your nodes" in caplog.text


VERSION_1 = (
    "id,name,parent_id\n1,food,\n2,fruit,1\n3,apple,2\n4,nuts,1\n5,pecan,4\n6,misc,\n7,kale,6\n"
)
VERSION_2 = "id,name,parent_id\n1,groceries,\n2,fruits,5\n3,apple,1\n"
VERSION_2 += "4,nuts,1\n5,pecan,1\n8,almond,4\n7,kale,1\n"


def test_update_takes_a_new_version_of_an_imported_taxonomy(db, write):
    arborvec.import_tree(write("t.csv", VERSION_1), "t", db=db)
    arborvec.rename("fruit", "fresh fruit", db=db)
    arborvec.move("pecan", "2", db=db)
    arborvec.remove("nuts", db=db)
    arborvec.category("mine", db=db)
    write("t.csv", VERSION_2)
    arborvec.update(db=db)
    tree = check_whole(db, "t")
    assert parents_of(tree) == {
        "1": "",
        "2": "1",
        "3": "1",
        "5": "2",
        "7": "1",
        "8": "1",
        "mine": "",
    }
    assert tree.names[:2] == ["groceries", "fresh fruit"] and tree.decided.all()


def test_diff_of_trees_and_files_counts_a_moved_subtree_once(loaded, tmp_path):
    earlier = arborvec.export(tmp_path / "earlier.csv", db=loaded)
    arborvec.move("cat", "dog", db=loaded)
    arborvec.rename("cat", "puss", db=loaded)
    arborvec.remove("rock", db=loaded)
    arborvec.category("toys", db=loaded)
    expected = [
        ("added", "toys", None, ""),
        ("removed", "rock", "toy_poodle", None),
        ("moved", "cat", "animal", "dog"),
        ("renamed", "cat", "cat", "puss"),
    ]
    assert changes(arborvec.diff(earlier, "pets", db=loaded)) == expected
    assert (
        changes(arborvec.diff(str(earlier), arborvec.export(tmp_path / "now.json", db=loaded)))
        == expected
    )
    assert arborvec.diff("pets", "pets", db=loaded) == []
    with pytest.raises(arborvec.InputError, match=r"no file typo\.csv"):
        arborvec.diff("typo.csv", "pets", db=loaded)

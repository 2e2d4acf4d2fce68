"""Values that must come back as they were, or be stored in the tree's own terms."""

import numpy as np
import pytest
from support import PET_PARENTS, check_whole, content, cypher, families, parents_in, pets

import arborvec

TYPED = """{day: date('2024-02-29'), at: datetime('2024-02-29T10:00:00.123456789+05:30'),
  zoned: datetime('2024-07-01T10:00[Europe/Berlin]'), utc: datetime('2024-07-01T10:00Z'),
  local: localdatetime('2024-07-01T10:00'), noon: time('12:00+01:00'), span: duration('P1M2DT3.5S'),
  flat: point({x: 1, y: 2}), place: point({latitude: 52.5, longitude: 13.4}),
  days: [date('2024-01-01')], note: 'mine', counts: [1, 2]}"""
EDGE = "(:Entity {tree: $tree, key: 'kitten'})-[edge:PARENT]->()"


def is_as_typed(db, tree):
    same = "all(name IN keys(typed) WHERE edge[name] = typed[name])"
    text = f"MATCH {EDGE} WITH edge, {TYPED} AS typed RETURN {same} AS same"
    return cypher(db, text, tree=tree) == [{"same": True}]


def test_properties_of_any_type_outlast_an_undo_and_a_backup(loaded, tmp_path):
    cypher(loaded, f"MATCH {EDGE} SET edge += {TYPED}", tree="pets")
    arborvec.backup("pets", tmp_path / "early", db=loaded)
    arborvec.move("kitten", "dog", "pets", db=loaded)
    assert not is_as_typed(loaded, "pets")
    arborvec.undo("pets", db=loaded)
    arborvec.restore(tmp_path / "early", "copy", db=loaded)
    assert is_as_typed(loaded, "pets") and is_as_typed(loaded, "copy")


def test_the_learnt_ranker_measures_in_the_trees_metric(db):
    data, pairs = families(groups=4, size=5)
    arborvec.load(data, "t", metric="l2", known=pairs, db=db)
    vector = 1.5 * data.vectors[7]
    arborvec.add({"new": vector}, db=db)
    tree = check_whole(db, "t")
    parent = data.vectors[data.row(tree.ancestors("new")[0])]
    assert tree.distance[tree.row("new")] == pytest.approx(np.linalg.norm(vector - parent), 1e-3)


def test_a_language_that_was_stored_as_typed_is_settled(loaded):
    cypher(loaded, "MATCH (t:Tree) SET t.lang = 'en', t.format = 2")
    assert arborvec.read(db=loaded).settings.lang == "eng"
    assert arborvec.evaluate_edges(db=loaded).edges > 0


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH ({key: 'cat'})-[edge:PARENT]->() DELETE edge",
        "MATCH (a:Entity {key: 'animal'}), (b:Entity {key: 'gizmo'}) CREATE (a)-[:PARENT]->(b)",
        "MATCH (e:Entity) WHERE e.key IN ['', 'dog'] DETACH DELETE e",
    ],
)
def test_loading_again_mends_a_tree_that_was_changed_in_cypher(loaded, damage):
    before = content(loaded, "pets")[:2]
    cypher(loaded, damage)
    arborvec.load(pets(), "pets", p=1, search="exact", replace=True, db=loaded)
    check_whole(loaded, "pets")
    assert parents_in(loaded, "pets") == PET_PARENTS and content(loaded, "pets")[:2] == before


def test_a_draft_that_would_lose_a_decision_is_not_written(loaded, monkeypatch):
    arborvec.rename("cat", "puss", db=loaded)
    before = content(loaded, "pets")
    monkeypatch.setattr("arborvec.loader.curation.join._with_fields", lambda node, _: node)
    with pytest.raises(arborvec.StateError, match="your name of 'dog' would be lost"):
        arborvec.rename("dog", "mutt", db=loaded)
    assert content(loaded, "pets") == before

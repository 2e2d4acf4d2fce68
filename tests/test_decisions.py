import pandas as pd
import pytest
from support import (
    PET_PARENTS,
    at_angles,
    check_whole,
    content,
    cypher,
    parents_in,
    parents_of,
    pets,
)

import arborvec


def test_rename_keeps_the_key_and_matches_the_new_name(loaded):
    assert arborvec.rename("gizmo", "kitten", db=loaded) == {
        "key": "gizmo",
        "before": "gizmo",
        "name": "kitten",
    }
    matched = "MATCH ({key: 'gizmo'})-[:MATCHES]->(w) RETURN w.name AS name"
    assert cypher(loaded, matched) == [{"name": "kitten"}]
    assert "kitten  ◀" in arborvec.show("cat > kitten > kitten", db=loaded)
    arborvec.undo(db=loaded)
    assert cypher(loaded, matched) == []


def test_merge_leaves_an_alias_and_moves_the_children(loaded):
    assert arborvec.merge("poodle", "hound", db=loaded)["children_moved"] == 1
    assert "hound  ◀" in arborvec.show("poodle", db=loaded)
    assert arborvec.add(at_angles({"poodle": (26, 1)}), db=loaded) == {"added": 0, "skipped": 1}
    arborvec.merge("cat", "gizmo", db=loaded)
    tree = check_whole(loaded, "pets")
    assert tree.ancestors("kitten") == ["gizmo", "animal"] and tree.ancestors("rock")[1] == "hound"
    assert tree.aliases[tree.row("hound")] == ("poodle",)
    assert cypher(loaded, "MATCH (n:Removed) RETURN n") == []


def test_remove_sends_the_children_up_and_keeps_what_the_user_attached(loaded, caplog):
    cypher(loaded, "MATCH (e:Entity {key: 'cat'}) CREATE (:Note)-[:ABOUT]->(e) SET e.owner = 'me'")
    before = content(loaded, "pets")
    arborvec.remove(["cat", "kitten"], db=loaded)
    assert parents_in(loaded, "pets")["gizmo"] == parents_in(loaded, "pets")["feline"] == "animal"
    arborvec.undo(db=loaded)
    arborvec.merge("cat", "feline", db=loaded)
    assert "stay on (:Removed) nodes" in caplog.text
    arborvec.undo(db=loaded)
    assert content(loaded, "pets") == before
    assert cypher(loaded, "MATCH (:Note)-->(e:Entity) RETURN e.name AS name") == [{"name": "cat"}]


def test_a_rejected_parent_is_left_and_never_comes_back(loaded):
    assert arborvec.reject("kitten", "cat", db=loaded)["parent"] == "feline"
    arborvec.update(pets(), rebuild=True, db=loaded)
    assert parents_in(loaded, "pets")["kitten"] != "cat"
    arborvec.move("kitten", "cat", db=loaded)
    assert cypher(loaded, "MATCH ()-[r:REJECTED_PARENT]->() RETURN r") == []


def test_a_category_takes_members_and_a_taken_name_gets_another_key(loaded):
    made = arborvec.category("dog", "animal", members=["poodle", "hound"], db=loaded)
    assert made["key"] == "animal > dog" == parents_in(loaded, "pets")["hound"]
    arborvec.update(pets(), rebuild=True, db=loaded)
    tree = check_whole(loaded, "pets")
    assert tree.ancestors("hound") == ["dog", "animal"] and tree.categories.sum() == 1


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda db: arborvec.rename("Cat", "x", db=db), "Did you mean 'cat'"),
        (lambda db: arborvec.show("kiten", db=db), "Did you mean 'kitten'"),
        (lambda db: arborvec.rename("cat", " ", db=db), "name is empty"),
        (lambda db: arborvec.rename("cat", "\udc80", db=db), "surrogate|not .*text|Unicode"),
        (lambda db: arborvec.remove("", db=db), "root cannot"),
        (lambda db: arborvec.remove(list(PET_PARENTS), db=db), "leave the tree empty"),
        (lambda db: arborvec.merge("cat", "cat", db=db), "not into itself"),
        (lambda db: arborvec.category("kitten", "cat", db=db), "already"),
        (lambda db: arborvec.category("x", "kitten", members=["cat"], db=db), "cycle"),
        (lambda db: arborvec.move("cat", "", expect={"cat": ("cat", "dog")}, db=db), "elsewhere"),
        (lambda db: arborvec.undo(expect=7, db=db), "elsewhere"),
        (lambda db: arborvec.add(table(a="yak"), db=db), "parent column.*no entity 'yak'"),
        (lambda db: arborvec.add(table(a="b", b="a"), db=db), "cycle through"),
        (lambda db: arborvec.add(arborvec.Nodes("Nothing"), db=db), "None of the 0"),
    ],
)
def test_a_wrong_edit_is_explained_and_changes_nothing(loaded, edit, cause):
    before = content(loaded, "pets")
    with pytest.raises(arborvec.ArborvecError, match=cause):
        edit(loaded)
    assert content(loaded, "pets") == before


def table(**parents):
    return pd.DataFrame(
        {
            "name": list(parents),
            "parent": list(parents.values()),
            "vector": [[1, -0.5]] * len(parents),
        }
    )


def test_add_obeys_a_parent_column(loaded, caplog):
    arborvec.add(table(pebble="stone", stone="rock", free=None, top="(root)", cat="dog"), db=loaded)
    added = {"pebble": "stone", "stone": "rock", "free": "kitten", "top": ""}
    tree = check_whole(loaded, "pets")
    assert parents_of(tree) == PET_PARENTS | added and tree.pinned.sum() == 3
    assert "under another parent, and stay there: 'cat'" in caplog.text


def test_counts_are_not_set_beside_another_kind_of_power(db, caplog):
    tree = arborvec.load(pets(), "pets", power="zipf", db=db)
    arborvec.add(at_angles({"pup": (27, 1e9)}), db=db)
    assert arborvec.read(db=db).power[-1] == tree.power.min()
    assert "power is zipf, not counts" in caplog.text


def test_unsure_newcomers_wait_outside_the_tree_until_they_are_settled(loaded):
    new = at_angles({"a": (-25, 1), "b": (19, 1), "c": (27, 1), "d": (149, 1)})
    arborvec.load(pets(), "pets", p=0.9, db=loaded)
    before = parents_in(loaded, "pets")
    assert arborvec.add(new, confidence=1, db=loaded) == {"added": 0, "skipped": 0, "waiting": 4}
    assert parents_of(arborvec.read(db=loaded)) == before

    def suggested(key):
        (row,) = [row for row in arborvec.waiting(db=loaded) if row["key"] == key]
        return [each["parent_key"] for each in row["suggestions"]]

    first = suggested("a")
    arborvec.reject("a", list(filter(None, first)), db=loaded)
    arborvec.add(new.take([0]), confidence=1, db=loaded)
    assert first[0] == "kitten" and not set(suggested("a")) & set(first) - {""}
    arborvec.move("a", "cat", db=loaded)
    arborvec.merge("b", "dog", db=loaded)
    arborvec.remove("c", db=loaded)
    assert arborvec.accept(0.5, db=loaded) == {"added": 1, "waiting": 0}
    assert parents_of(check_whole(loaded, "pets")) == before | {"a": "cat", "d": "rock"}
    assert arborvec.suggest(at_angles({"e": (148.9, 1)}), db=loaded)[0]["parent"] == "d"


def test_loading_without_the_known_edges_says_how_many_would_change(db, caplog):
    known = [("kitten", "cat"), ("poodle", "cat"), ("rock", "animal")]
    for _ in range(2):
        assert arborvec.load(pets(), "pets", p=1, known=known, db=db).known.sum() == 3
    with pytest.raises(arborvec.StateError, match="3 known edges, of which 2 would change"):
        arborvec.load(pets(), "pets", p=1, db=db)
    arborvec.load(pets(), "pets", p=1, replace=True, db=db)
    assert "loses 3 known" in caplog.text and parents_in(db, "pets") == PET_PARENTS

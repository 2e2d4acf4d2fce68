import pytest
from category_checks import TAGS, items_under, paths
from support import check_whole, cypher

import arborvec


@pytest.fixture
def stored(db, write):
    source = write("tags.txt", "\n".join(TAGS))
    arborvec.load(source, "tags", categories=True, db=db)
    return source


def test_own_categories_are_kept_and_filled():
    known = [("Booze", "Bar"), ("Mixers", "Bar"), ("beer", "Booze"), ("rum", "Booze")]
    known += [("lemonade", "Mixers"), ("tomato", "Salad"), ("cucumber", "Salad")]
    tree = arborvec.build(TAGS, categories=True, known=known)
    assert all(tree.ancestors(child)[0] == parent for child, parent in known)
    assert items_under(tree, "Booze") >= {"whiskey", "red wine"}
    assert "vegetables" in tree.ancestors("carrot")


def test_own_categories_need_no_examples(write):
    known = write("menu.txt", "Shop > Fishmonger\nShop > Cheeses\nShop > Baked goods\n")
    tree = arborvec.build(TAGS, categories=True, known=known)
    assert items_under(tree, "Fishmonger") >= {"cod", "salmon"}
    assert items_under(tree, "Cheeses") >= {"brie", "cheddar"}
    assert items_under(tree, "Baked goods") >= {"baguette", "brioche"}
    assert "carrot" not in items_under(tree, "Shop")


def test_own_categories_stay_though_nothing_fits_them():
    known = [("beer", "Bar"), ("Snow tyres", "Garage"), ("Wiper blades", "Garage")]
    tree = arborvec.build(TAGS, categories=True, known=known)
    assert all(tree.ancestors(child)[0] == parent for child, parent in known)
    assert tree.categories[tree.row("Snow tyres")] and not items_under(tree, "Garage")


def test_categories_are_stored_and_take_newcomers(stored, db):
    built, tree = arborvec.build(TAGS, categories=True), check_whole(db, "tags")
    assert paths(tree) == paths(built)
    labelled = cypher(db, "MATCH (c:Entity:Category) RETURN count(c) AS n")
    assert labelled == [{"n": built.categories.sum()}]
    added = arborvec.add(["gouda", "swordfish", "oyster", "tomatos"], db=db)
    assert added == {"added": 3, "skipped": 1}
    tree = check_whole(db, "tags")
    assert tree.ancestors("gouda")[0] == "cheese" and "seafood" in tree.ancestors("swordfish")


def test_a_rebuild_keeps_keys_names_and_decisions(stored, db):
    before = arborvec.read("tags", db=db)
    key = before.keys[before.row("root vegetables")]
    arborvec.rename("root vegetables", "Roots", db=db)
    arborvec.move("tomato", "fruit", db=db)
    arborvec.reject("brie", "cheese", db=db)
    arborvec.category("Legumes", db=db)
    kept = [tag for tag in TAGS if tag != "turnip"]
    stored.write_text("\n".join([*kept, "yam", "celeriac", "gouda"]))
    arborvec.update(rebuild=True, db=db)
    tree = check_whole(db, "tags")
    assert tree.keys[tree.row("Roots")] == key
    assert items_under(tree, "Roots") >= {"carrot", "yam"}
    assert tree.ancestors("tomato")[0] == "fruit" and tree.ancestors("brie")[0] != "cheese"
    assert items_under(tree, "Legumes") >= {"lentils", "chickpeas"}


def test_a_rebuild_of_the_same_list_changes_nothing(stored, db):
    before = arborvec.read("tags", db=db)
    arborvec.update(rebuild=True, db=db)
    assert paths(arborvec.read("tags", db=db)) == paths(before)

"""`edit`, `redo`, one entity's history, and what a merge or a removal does to a thesaurus."""

import pytest
from playwright.sync_api import expect
from public import cli, cli_json, family_rows, ups, whole, write_sheet
from rdflib import DCTERMS, OWL, RDF, SKOS, Graph, Literal, Namespace
from rdflib.compare import isomorphic

import arborvec
from arborvec import InputError, StateError

X = Namespace("http://example.org/")
PREFIXES = f"""
@prefix skos: <{SKOS}> . @prefix owl: <{OWL}> . @prefix dct: <{DCTERMS}> . @prefix : <{X}> .
"""
FOOD = """
:scheme a skos:ConceptScheme ; skos:hasTopConcept :food .
:food a skos:Concept ; skos:prefLabel "Food"@en ; skos:topConceptOf :scheme .
:veg a skos:Concept ; skos:prefLabel "Vegetables"@en, "Gemüse"@de ; skos:broader :food .
:fruit a skos:Concept ; skos:prefLabel "Fruit"@en ; skos:broader :food .
:herb a skos:Concept ; skos:prefLabel "Herbs"@en ; skos:broader :food .
:berry a skos:Concept ; skos:prefLabel "Berries"@en ; skos:broader :fruit .
:basil a skos:Concept ; skos:prefLabel "Basil"@en ; skos:broader :herb ; skos:related :tomato .
:tomato a skos:Concept ; skos:prefLabel "Tomato"@en, "Tomate"@de ; skos:altLabel "Love apple"@en ;
  skos:broader :berry, :veg ; skos:scopeNote "Not tinned"@en ; skos:related :aubergine .
:egg a skos:Concept ; skos:prefLabel "Eggplant"@en, "Eierfrucht"@de ; skos:broader :veg ;
  skos:definition "Solanum melongena"@en .
:aubergine a skos:Concept ; skos:prefLabel "Aubergine"@en, "Melanzani"@de, "Melanzana"@it ;
  skos:hiddenLabel "Aubergene"@en ; skos:notation "V-12" ; skos:definition "A nightshade"@en ;
  skos:exactMatch <http://other.org/Q7> ; skos:broader :berry ; dct:created "2001" .
:pizza a skos:OrderedCollection ; skos:prefLabel "On a pizza"@en ;
  skos:memberList (:tomato :basil :aubergine :egg :herb) ; skos:member :basil, :aubergine .
:old a skos:Concept ; skos:prefLabel "Wolf peach"@en ; owl:deprecated true ;
  dct:isReplacedBy :tomato ; skos:broader :veg .
"""


@pytest.fixture
def food(db, write):
    source = write("food.ttl", PREFIXES + FOOD)
    arborvec.import_tree(source, "t", db=db)
    return source


@pytest.fixture
def exported(db, tmp_path):
    return lambda: Graph().parse(arborvec.export(tmp_path / "out.ttl", "t", db=db))


def said(graph, concept, relation):
    return {each.n3() for each in graph.objects(X[concept], relation)}


def parents(db, name):
    return [each["name"] for each in arborvec.concept(name, db=db)["parents"]]


@pytest.mark.slow
def test_an_edit_outlasts_an_update_an_import_and_a_backup(db, food, exported, tmp_path):
    done = cli_json(
        "edit Tomato --definition 'A red berry' --alias Pomodoro --drop-alias 'Love apple' "
        "--label fr=Tomate --label de=Paradeiser --also-under Herbs --not-under Vegetables "
        "--kind item"
    )
    assert done["changed"] == ["definition", "aliases", "labels", "kind", "also_under"]
    edited = arborvec.concept("Tomato", db=db)
    assert edited["labels"] == {"de": "Paradeiser", "en": "Tomato", "fr": "Tomate"}
    assert (edited["aliases"], edited["kind"]) == (["Pomodoro"], "item")
    assert edited["notes"] == [{"kind": "scopeNote", "language": "en", "text": "Not tinned"}]
    assert parents(db, "Tomato") == ["Berries", "Herbs"]
    assert {each["name"] for each in edited["related"]} == {"Aubergine", "Basil"}
    assert "label de    " in cli("concept Tomato").stdout

    assert not arborvec.update(db=db, rebuild=True)["changes"]
    food.write_text(food.read_text("utf-8").replace('"Tomate"@de', '"Tomaten"@de'), "utf-8")
    arborvec.import_tree(food, "t", db=db)
    arborvec.backup("t", tmp_path / "t.backup", db=db)
    arborvec.drop("t", backup=False, db=db)
    arborvec.restore(tmp_path / "t.backup", db=db)
    assert arborvec.concept("Tomato", db=db) == edited
    graph = exported()
    assert said(graph, "tomato", SKOS.prefLabel) == {
        '"Tomato"@en',
        '"Paradeiser"@de',
        '"Tomate"@fr',
    }
    assert (X.pizza, SKOS.member, X.basil) in graph

    arborvec.import_tree(food, "t", replace=True, db=db)
    assert arborvec.concept("Tomato", db=db)["labels"]["de"] == "Tomaten"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Say what to change"),
        ({"label": "Beeren"}, "has no language"),
        ({"label": {"no such": "x"}}, "is no language"),
        ({"label": "en=Berries", "alias": "Berries"}, "own name"),
        ({"drop_alias": "Nuts"}, "has no alias"),
        ({"alias": "Soft fruit", "also_under": "Tomato"}, "cycle"),
        ({"not_under": "Fruit"}, "only parent"),
        ({"not_under": "Herbs"}, "is not under"),
        ({"unpin": True}, "not pinned"),
        ({"unreject": "Herbs"}, "was not rejected"),
    ],
)
def test_a_wrong_edit_changes_nothing(db, food, options, cause):
    with pytest.raises(InputError, match=cause):
        arborvec.edit("Berries", db=db, **options)
    assert len(arborvec.history(db=db)) == 1


def test_a_pin_and_a_rejection_can_be_taken_back(db, food):
    arborvec.move("Tomato", "Herbs", db=db)
    arborvec.reject("Tomato", "Vegetables", db=db)
    assert arborvec.edit("Tomato", unpin=True, unreject="Vegetables", db=db)["changed"]
    assert parents(db, "Tomato") == ["Herbs"]
    arborvec.update(db=db)
    assert sorted(parents(db, "Tomato")) == ["Berries", "Vegetables"]


def test_a_parent_that_was_left_stays_left_when_the_source_has_no_other(db, food):
    arborvec.edit("Tomato", not_under="Vegetables", db=db)
    food.write_text(food.read_text("utf-8").replace(":berry, :veg", ":veg"), "utf-8")
    arborvec.update(db=db)
    assert parents(db, "Tomato") == ["Berries"]


def test_rename_keeps_an_alias_and_refuses_a_siblings_name(db, food, exported):
    for name in ("Eggplant", "Aubergine"):
        with pytest.raises(InputError, match=f"has a child called '{name}'"):
            arborvec.rename("Tomato", name, db=db)
    cli("rename Tomato 'Love apple' --keep-alias")
    assert said(exported(), "tomato", SKOS.altLabel) == {'"Tomato"@en'}


def test_a_rename_keeps_the_foreign_label_that_stood_in(db, write, exported):
    arborvec.import_tree(write("food.ttl", PREFIXES + FOOD), "t", lang="de", db=db)
    arborvec.edit("Fruit", label={"German": "Obst"}, db=db)
    assert said(exported(), "fruit", SKOS.prefLabel) == {'"Fruit"@en', '"Obst"@de'}


def test_an_unedited_thesaurus_comes_out_as_it_went_in(food, exported):
    graph = exported()
    graph.remove((None, SKOS.narrower, None))
    assert isomorphic(graph, Graph().parse(food))


def test_a_merge_moves_everything_and_a_removal_leaves_no_link(db, food, exported):
    arborvec.merge("Aubergine", "Eggplant", db=db)
    arborvec.remove("Basil", db=db)
    graph = exported()
    assert said(graph, "egg", SKOS.prefLabel) == {
        '"Eggplant"@en',
        '"Eierfrucht"@de',
        '"Melanzana"@it',
    }
    assert said(graph, "egg", SKOS.altLabel) == {'"Aubergine"@en', '"Melanzani"@de'}
    moved = SKOS.hiddenLabel, SKOS.notation, SKOS.exactMatch, SKOS.definition, SKOS.note
    assert [said(graph, "egg", relation) for relation in moved] == [
        *({'"Aubergene"@en'}, {'"V-12"'}, {"<http://other.org/Q7>"}),
        *({'"Solanum melongena"@en'}, {'"A nightshade"@en'}),
    ]
    assert set(graph.objects(X.egg, SKOS.broader)) == {X.veg, X.berry}
    assert set(graph.subject_objects(SKOS.related)) == {(X.tomato, X.egg)}
    assert set(graph.subjects(OWL.deprecated, Literal(True))) == {X.old, X.aubergine, X.basil}
    assert graph.value(X.aubergine, DCTERMS.isReplacedBy) == X.egg
    assert said(graph, "aubergine", DCTERMS.created) == {'"2001"'}
    assert not {*graph.subjects(None, X.basil), *graph.subjects(None, X.aubergine)}
    assert list(graph.items(graph.value(X.pizza, SKOS.memberList))) == [X.tomato, X.egg, X.herb]
    assert not arborvec.update(db=db)["changes"] and isomorphic(exported(), graph)


def test_a_concept_that_leaves_its_source_is_deprecated_until_it_is_back(db, food, exported):
    text = food.read_text("utf-8")
    food.write_text(text + ':kale a skos:Concept ; skos:prefLabel "Kale"@en ; skos:broader :veg .')
    for content, is_deprecated in (
        (food.read_text(), False),
        (text, True),
        (food.read_text(), False),
    ):
        food.write_text(content, "utf-8")
        arborvec.update(db=db)
        graph = exported()
        assert ((X.kale, OWL.deprecated, None) in graph) == is_deprecated
        assert (X.kale, RDF.type, SKOS.Concept) in graph


def test_the_further_children_of_a_removed_node_go_up_too(db, food):
    arborvec.category("Nightshades", "Herbs", db=db)
    arborvec.edit("Eggplant", also_under="Nightshades", db=db)
    arborvec.edit("Nightshades", also_under="Fruit", db=db)
    assert arborvec.remove("Nightshades", db=db)["children_moved"] == 1
    assert sorted(parents(db, "Eggplant")) == ["Fruit", "Herbs", "Vegetables"]
    # Food is above its other parents already.
    arborvec.remove("Vegetables", db=db)
    assert sorted(parents(db, "Eggplant")) == ["Fruit", "Herbs"]
    assert parents(db, "Tomato") == ["Berries"]
    assert not arborvec.update(db=db)["changes"]


def test_a_relative_iri_stays_relative(db, write, tmp_path):
    text = PREFIXES + '<#a> skos:prefLabel "A" . <b> skos:prefLabel "B" ; skos:broader <#a> .'
    assert arborvec.import_tree(write("t.ttl", text), "t", db=db).keys == ["#a", "b"]
    out = arborvec.export(tmp_path / "out.ttl", db=db).read_text()
    assert "skos:broader <#a>" in out and tmp_path.name not in out


@pytest.mark.slow
def test_redo_applies_again_what_undo_took_back(db, tmp_path):
    rows = family_rows()[0]
    source = write_sheet(tmp_path / "rows.csv", rows[:-3])
    arborvec.load(source, "t", db=db)
    states = [whole(db, "t")]
    for change in (
        lambda: arborvec.update(write_sheet(source, rows), db=db),
        lambda: arborvec.load(write_sheet(source, rows[2:]), "t", replace=True, db=db),
        lambda: arborvec.add(write_sheet(tmp_path / "new.csv", rows[:1]), db=db),
    ):
        change()
        states.append(whole(db, "t"))
    with pytest.raises(StateError, match="no change to redo"):
        arborvec.redo(db=db)
    for state in states[-2::-1]:
        arborvec.undo(db=db)
        assert whole(db, "t") == state
    for state in states[1:]:
        cli("redo")
        assert whole(db, "t") == state
    # It needs every vector.
    arborvec.update(rebuild=True, db=db)
    arborvec.undo(db=db)
    arborvec.rename("top", "summit", db=db)
    with pytest.raises(StateError, match="no change to redo"):
        arborvec.redo(db=db)
    assert ups(whole(db, "t")["top"]) == ups(states[-1]["top"])


def test_the_history_of_one_entity(db, food):
    arborvec.rename("Basil", "Sweet basil", db=db)
    arborvec.move("Herbs", "Vegetables", db=db)
    arborvec.edit("Sweet basil", label="de=Basilikum", also_under="Fruit", db=db)
    arborvec.remove("Sweet basil", db=db)
    found = cli_json("history 'Sweet basil'")
    assert [(e["action"], [tuple(c.values()) for c in e["changes"]]) for e in found] == [
        ("remove", [("kind", "category", None), ("parent", "Herbs", None)]),
        ("edit", [("also_under", None, ["Fruit"]), ("label de", None, "Basilikum")]),
        ("rename", [("name", "Basil", "Sweet basil")]),
        ("import", []),
    ]
    assert "Basilikum" in cli("history 'Sweet basil'").stdout


@pytest.mark.slow
def test_a_child_shows_under_each_of_its_parents(db, food, page, tmp_path):
    assert "Tomato  ◀  (also under Vegetables)" in arborvec.show("Tomato", db=db)
    assert arborvec.show("Vegetables", db=db).splitlines()[-2:] == [
        "      ├─ Eggplant",
        "      └─ Tomato  (also under Berries)",
    ]
    arborvec.category("Cherry tomato", "Tomato", db=db)
    page.goto(arborvec.export(tmp_path / "food.html", db=db).as_uri())
    page.click("#unfold")
    expect(page.locator(".row .parents")).to_have_text(["2 parents", "also here"])
    page.locator(".row:has-text('also here') .name").click()
    page.get_by_text("Cherry tomato").nth(1).click()
    expect(page.locator("#path")).to_have_text("Cherry tomato → Tomato → Vegetables → Food")

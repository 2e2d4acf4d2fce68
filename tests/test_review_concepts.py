"""A thesaurus on the review page: several parents, languages, notes and links."""

import pytest
from playwright.sync_api import expect
from reviewing import go_to, pick, press, row, says
from support import check_whole

import arborvec

pytest_plugins = ["review_fixtures"]
pytestmark = pytest.mark.slow


def parents(db, name):
    return [each["name"] for each in arborvec.concept(name, db=db)["parents"]]


def test_a_child_shows_under_each_parent_and_its_links_are_edited_there(thesaurus, review, page):
    review(thesaurus)
    expect(row(page, "Fruit").locator(".count")).to_have_text("2")
    press(page, "ArrowDown", "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("a further parent of 1 child")
    press(page, "Escape", "ArrowRight", "ArrowRight", "ArrowRight")
    expect(page.locator(".row .name")).to_have_text(
        ["Crops", "Fruit", "Tomato", "Cherry tomato", "Sauces"]
    )
    expect(row(page, "Tomato")).to_contain_text("also here")
    press(page, "m")
    pick(page, "Sauces")
    says(page, "now also under “Sauces”, and no longer under “Fruit”")
    assert parents(thesaurus, "Tomato") == ["Crops", "Sauces"]
    row(page, "Sauces").click()
    row(page, "Tomato").click()
    press(page, "Delete")
    page.get_by_role("dialog").get_by_role("button", name="Take out").click()
    says(page, "no longer under “Sauces”")
    go_to(page, "Tomato")
    press(page, "a")
    pick(page, "Fruit")
    expect(page.locator(".cursor")).to_contain_text("2 parents")
    assert parents(thesaurus, "Tomato") == ["Crops", "Fruit"]
    check_whole(thesaurus, "plants")


def test_the_whole_concept_is_shown_found_and_translated(thesaurus, review, page):
    review(thesaurus)
    for text in ("paradeiser", "tomate", "t-100", "poisonous", "other.example/tom", "red berry"):
        page.get_by_role("combobox", name="Search").fill(text)
        expect(page.get_by_role("option", name=text).first).to_contain_text("Tomato")
    press(page, "Enter")
    panel = page.get_by_role("complementary")
    for text in ("German Tomate (also Paradeiser)", "History note: Once", "T-100", "RelatedSauces"):
        expect(panel).to_contain_text(text)
    expect(panel.get_by_role("link", name="http://other.example/tomato")).to_be_visible()
    page.get_by_label("Language of the names").select_option(label="German")
    expect(page.locator(".row .name")).to_have_text(["Nutzpflanzen", "Tomate", "Obst", "Sauces"])
    press(page, "End", "r")
    page.get_by_label("Label in German").fill("Soßen")
    press(page, "Enter")
    expect(row(page, "Soßen")).to_be_visible()
    press(page, "m")
    pick(page, "obst")
    says(page, "Moved “Soßen” under “Obst”")
    assert arborvec.concept("Sauces", db=thesaurus)["labels"] == {"de": "Soßen", "en": "Sauces"}


def test_wording_pins_redo_and_a_nodes_history(thesaurus, review, page):
    review(thesaurus)
    go_to(page, "Tomato")
    press(page, "e")
    page.get_by_label("Definition").clear()
    page.keyboard.type("A nightshade.")
    page.get_by_label("Aliases").fill("Pomodoro")
    page.get_by_label("Label in German").fill("")
    page.get_by_label("Language code").fill("fr")
    page.get_by_label("Label in that language").fill("Tomate rouge")
    press(page, "Enter")
    says(page, "Changed the definition, aliases and labels of “Tomato”")
    press(page, "r")
    page.get_by_label("Name", exact=True).fill("Tomatoes")
    page.get_by_label("as an alias").check()
    page.get_by_role("button", name="Rename", exact=True).click()
    says(page, "kept the old name as an alias")
    press(page, "u")
    says(page, "Undid: rename")
    press(page, "Shift+U")
    says(page, "Redid: rename")
    found = arborvec.concept("Tomatoes", db=thesaurus)
    assert (found["definition"], found["aliases"]) == ("A nightshade.", ["Pomodoro", "Tomato"])
    assert found["labels"] == {"en": "Tomatoes", "fr": "Tomate rouge"}
    arborvec.move("Cherry tomato", "Fruit", db=thesaurus)
    page.get_by_role("link", name="Its history").click()
    expect(page.locator("tbody strong")).to_have_text(["rename", "edit", "import"])
    expect(page.get_by_role("table")).to_contain_text("A red berry. → A nightshade.")
    press(page, "t")
    go_to(page, "Cherry tomato")
    page.get_by_role("button", name="Release the pin").click()
    says(page, "Released the pin")
    assert not arborvec.concept("Cherry tomato", db=thesaurus)["pinned"]

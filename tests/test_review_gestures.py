"""On the review page one gesture decides one thing, and the page says what happened."""

import re

import pytest
from playwright.sync_api import expect
from reviewing import actions, go_to, in_hand, look, parent_of, pick, press, row, says
from support import check_whole

import arborvec

pytest_plugins = ["review_fixtures"]
pytestmark = pytest.mark.slow


def parents_offered(page):
    return page.locator(".choice .path strong")


def open_card(page, name):
    page.get_by_role("link", name=name).click()
    expect(in_hand(page)).to_have_text(name)
    look(page)


def test_a_second_click_or_enter_spares_the_next_card(shop, review, page):
    first, second, third = (each["name"] for each in arborvec.waiting(db=shop))
    review(shop)
    page.get_by_role("button", name="Accept:").first.dblclick()
    says(page, f"Filed “{first}”")
    look(page)
    press(page, "Enter", "Enter")
    says(page, f"Filed “{second}”")
    look(page)
    page.route(re.compile("/do/reject"), lambda route: held.append(route))
    held = []
    press(page, "Shift+R")
    expect(page.get_by_role("article")).to_contain_text("Looking for more parents")
    press(page, "Enter")
    expect(page.get_by_role("article")).to_be_focused()
    page.wait_for_timeout(200)
    held[0].continue_()
    says(page, "Rejected 5 parents")
    assert [each["name"] for each in arborvec.waiting(db=shop)] == [third]


def test_the_tree_changes_only_what_was_chosen_and_seen(shop, review, page):
    review(shop, "tree")
    go_to(page, "Rye bread")
    press(page, "Backspace", "g")
    expect(page.get_by_role("option").first).to_be_visible()
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Nothing is chosen yet")
    press(page, "Escape", "Space")
    go_to_row(page, "Green tea")
    press(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("Food › Bread › Rye bread")
    press(page, "Escape", "Escape")
    assert actions(shop) == ["add", "import"]
    expect(page.get_by_role("complementary").get_by_role("heading", level=2)).to_have_text(
        "Green tea"
    )
    page.get_by_role("button", name="Remove").dblclick()
    press(page, "Delete")
    says(page, "Removed “Green tea”")
    look(page)
    expect(page.locator("#problem")).to_be_empty()
    assert actions(shop) == ["remove", "add", "import"]
    row(page, "Food").click(modifiers=["Control"])
    press(page, "Escape", "Space")
    row(page, "Black tea").click(modifiers=["Control"])
    press(page, "m")
    pick(page, "Drills")
    says(page, "Moved “Food” under “Drills”")
    assert arborvec.read(db=shop).ancestors("Black tea") == ["Tea", "Food", "Drills", "Tools"]


def go_to_row(page, name):
    press(page, "/")
    pick(page, name)
    expect(page.locator(".cursor .name")).to_have_text(name)


def test_a_rejection_holds_until_it_is_taken_back(shop, review, page):
    card = arborvec.waiting(db=shop)[0]
    best, second = (each["parent"] for each in card["suggestions"][:2])
    review(shop)
    press(page, "r")
    expect(page.locator(".rejected")).to_contain_text(best)
    press(page, "/")
    pick(page, best)
    expect(page.get_by_role("dialog")).to_contain_text("Nothing is chosen yet")
    assert best not in page.locator("[role=option] strong").all_text_contents()
    press(page, "Escape")
    arborvec.merge(second, best, db=shop)
    expect(parents_offered(page)).to_have_count(3)
    assert best not in parents_offered(page).all_text_contents()
    look(page)
    page.get_by_role("button", name=f"Take back: {best}").click()
    says(page, "Took back")
    expect(parents_offered(page).first).to_have_text(best)
    expect(page.locator(".rejected")).to_have_count(0)


def test_a_batch_files_what_is_ticked_and_counts_what_was_filed(shop, review, page):
    arborvec.add(["Plum tea", "White tea", "white teas"], confidence=1, db=shop)
    review(shop)
    open_card(page, "Band saws")
    press(page, "s", "b")
    page.get_by_role("spinbutton").fill("0")
    preview = page.get_by_role("dialog")
    expect(preview).to_contain_text("4 of 6 newcomers")
    expect(preview.locator("li", has_text="Band saws")).to_contain_text("skippedTools › Saws")
    preview.get_by_role("checkbox", name="Plum tea").uncheck()
    arborvec.remove("Corn bread", db=shop)
    preview.get_by_role("button", name="Accept 3").click()
    says(page, "Filed 2 newcomers. 1 had been changed elsewhere")
    waiting = {each["name"].lower().removesuffix("s") for each in arborvec.waiting(db=shop)}
    assert waiting == {"band saw", "plum tea", "white tea"}
    expect(page.get_by_role("link", name="Duplicates")).to_contain_text("1")
    check_whole(shop, "shop")


def test_a_paste_is_accounted_for_and_a_duplicate_is_not_nested(shop, review, page):
    review(shop)
    press(page, "p")
    lines = ["Name", "Plum tea", "plum TEA", "Black tea", "Tools > Saws > Bread", "Hand saw"]
    page.get_by_label("Terms, one a line").fill("\n".join(lines))
    press(page, "Control+Enter")
    told = page.get_by_role("dialog", name="2 terms wait for review. 1 term was filed.")
    expect(told.get_by_role("listitem")).to_contain_text(["“Name”", "“plum TEA”", "“Black tea”"])
    press(page, "Enter")
    assert arborvec.read(db=shop).children("Saws").count("Bread") == 1
    open_card(page, "Hand saw")
    assert "Hand saws" not in parents_offered(page).all_text_contents()
    press(page, "Enter")
    says(page, "It may be a duplicate of “Hand saws”")
    press(page, "g")
    says(page, "Merged “Hand saw” into “Hand saws”")


def test_a_card_is_corrected_and_learns_of_a_new_category(shop, review, page):
    review(shop)
    open_card(page, "Band saws")
    press(page, "e")
    page.get_by_label("Name", exact=True).fill("Corn tea")
    press(page, "Enter")
    expect(in_hand(page)).to_have_text("Corn tea")
    expect(parents_offered(page).first).to_have_text("Tea")
    open_card(page, "Corn bread")
    press(page, "n")
    page.get_by_label("Name", exact=True).fill("Corn")
    press(page, "Enter")
    says(page, "Made “Corn”")
    open_card(page, "Corn tea")
    page.get_by_role("button", name="Accept: Corn", exact=True).wait_for()
    look(page)
    page.get_by_role("button", name="Accept: Corn", exact=True).click()
    says(page, "Filed “Corn tea” under “Corn”")
    assert parent_of(shop, "Corn tea") == "Corn"
    assert actions(shop)[:3] == ["accept", "category", "correct"]
    check_whole(shop, "shop")


def test_search_goes_by_meaning_when_no_name_matches(shop, review, page):
    review(shop, "tree")
    press(page, "/")
    page.keyboard.type("zzz chain qqq")
    first = page.get_by_role("option").first
    expect(first).to_contain_text("Chain sawsby meaning")
    press(page, "Enter", "m")
    expect(page.get_by_role("dialog").get_by_role("combobox")).to_be_focused()
    page.keyboard.type("zzz drills")
    expect(page.get_by_role("option").nth(1)).to_contain_text("Drillsby meaning")

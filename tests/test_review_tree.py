"""The review page's tree, in headless Chromium."""

from urllib.parse import unquote

import numpy as np
import pytest
from playwright.sync_api import expect
from reviewing import actions, go_to, parent_of, pick, press, row, says
from support import AWKWARD, check_whole, cypher

import arborvec

pytest_plugins = ["review_fixtures"]


def test_every_edit_by_keyboard(loaded, review, page):
    review(loaded)
    press(page, "ArrowDown", "ArrowRight", "ArrowRight", "Space", "ArrowDown", "Space", "m")
    pick(page, "kitten")
    says(page, "Moved 2 nodes under “kitten”")
    assert parent_of(loaded, "poodle") == parent_of(loaded, "hound") == "kitten"
    go_to(page, "gizmo")
    press(page, "F2")
    page.get_by_label("Name", exact=True).fill("Gerät")
    press(page, "Enter")
    expect(row(page, "Gerät")).to_be_visible()
    press(page, "g")
    pick(page, "rock")
    says(page, "Merged “Gerät” into “rock”")
    go_to(page, "feline")
    press(page, "n")
    page.get_by_label("Name", exact=True).fill("Adjectives")
    press(page, "Enter")
    expect(page.locator(".cursor.category.new")).to_have_accessible_name("Adjectives")
    press(page, "Control+x", "Home", "Control+v")
    says(page, "Moved “Adjectives” under “animal”")
    go_to(page, "toy_poodle")
    press(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("The children stay")
    press(page, "Enter")
    says(page, "Removed “toy_poodle”")
    press(page, "/")
    pick(page, "GERAT")
    expect(page.get_by_role("complementary")).to_contain_text("Also calledGerät")
    assert actions(loaded) == ["remove", "move", "category", "merge", "rename", "move", "load"]
    tree = check_whole(loaded, "pets")
    assert tree.ancestors("feline") == ["Adjectives", "animal"]
    assert tree.ancestors("rock")[0] == "poodle"


def drag(page, source, target):
    source.hover()
    page.mouse.down()
    page.mouse.move(300, 500)
    target.hover()
    page.mouse.up()


def test_dragging_one_or_several_and_a_refused_cycle(loaded, review, page):
    review(loaded, "tree/hound")
    drag(page, row(page, "dog"), row(page, "poodle"))
    expect(page.locator("#problem")).to_contain_text("That would make a cycle")
    assert actions(loaded) == ["load"]
    row(page, "poodle").click(modifiers=["Control"])
    expect(page.get_by_role("heading", name="2 nodes selected")).to_be_visible()
    drag(page, row(page, "hound"), row(page, "animal"))
    says(page, "Moved 2 nodes under “animal”")
    expect(row(page, "poodle")).to_have_accessible_description("decided, pinned")
    drag(page, row(page, "cat"), page.get_by_text("Drop here for the top level"))
    says(page, "Moved “cat” at the top level")
    assert [parent_of(loaded, name) for name in ("poodle", "hound", "cat")] == [
        "animal",
        "animal",
        None,
    ]
    page.locator("#notice").get_by_role("button", name="Undo").click()
    expect(row(page, "cat")).to_have_count(1)
    says(page, "Undid")
    assert parent_of(loaded, "cat") == "animal"


def test_edges_differ_and_a_node_has_its_links(loaded, review, page):
    arborvec.category("New & #1/2+", "cat", definition="Made by hand", db=loaded)
    arborvec.move("feline", "cat", db=loaded)
    cypher(
        loaded,
        """MATCH (a:Entity {key: 'kitten'}), (b:Entity {key: 'animal'})
        CREATE (a)-[:PREDICTED_HYPERNYM {model: 'small', rank: 1, score: 0.5}]->(b)""",
    )
    server = review(loaded, "tree/kitten")
    panel = page.get_by_role("complementary")
    expect(panel).to_contain_text("animal › cat")
    expect(panel).to_contain_text("Predicted hypernymsanimal 0.50")
    style = "edge => getComputedStyle(edge).borderLeft"
    edges = [row(page, name).locator(".edge") for name in ("kitten", "feline", "New & #1/2+")]
    assert len({edge.evaluate(style) for edge in edges}) == 3
    row(page, "New & #1/2+").click()
    expect(panel).to_contain_text("Made by hand")
    page.reload()
    expect(panel).to_contain_text("Made by hand")
    link = panel.get_by_role("link", name="Neo4j Browser").get_attribute("href")
    leads_to = page.request.get(server.url + link, max_redirects=0).headers["location"]
    assert unquote(leads_to) == unquote(arborvec.browse("New & #1/2+", db=loaded).url)
    page.goto(server.url + "#tree/nobody")
    expect(page.locator("#problem")).to_contain_text("not in the tree")


def test_a_dialog_does_not_overwrite_what_changed_behind_it(loaded, review, page):
    review(loaded, "tree/dog")
    press(page, "r")
    page.get_by_label("Name", exact=True).fill("mine")
    arborvec.rename("dog", "theirs", db=loaded)
    expect(page.locator(".cursor .name")).to_have_text("theirs")
    press(page, "Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("changed elsewhere")
    assert "theirs" in arborvec.read(db=loaded).names


def test_names_stay_text(db, review, page):
    names = [*AWKWARD, "<img src=x onerror=alert(1)>", "__proto__"]
    arborvec.load(np.eye(len(names)), "t", names=names, db=db)
    arborvec.category("<b>all</b>", members=names, db=db)
    review(db)
    press(page, "Enter")
    expect(page.locator(".row")).to_have_count(len(names) + 1)
    assert sorted(page.locator(".row .name").all_text_contents()[1:]) == sorted(names)
    go_to(page, names[-2])
    press(page, "Delete")
    says(page, "Removed")
    press(page, "h")
    expect(page.get_by_role("table")).to_contain_text(names[-2])
    assert page.locator("img, b").count() == 0


def test_children_load_as_they_come_into_sight(db, review, page):
    names = [f"n{n}" for n in range(1500)]
    vectors = np.random.default_rng(0).normal(size=(len(names), 2))
    arborvec.load(vectors, "t", names=names, known=[(name, "n0") for name in names[1:]], db=db)
    review(db)
    with page.expect_response(lambda response: "api/rows" in response.url) as unfolded:
        press(page, "ArrowRight")
    assert len(unfolded.value.json()["rows"]) < 300
    page.get_by_role("tree").hover()
    page.mouse.wheel(0, 28 * 700)
    expect(page.locator("[aria-posinset='710']")).to_be_in_viewport()
    press(page, "End")
    expect(page.locator(".cursor")).to_have_attribute("aria-posinset", "1499")
    assert page.locator(".row").count() < 50


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_narrow_window(shop, review, page, scheme):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme=scheme)
    review(shop)
    for key, shown in (("s", ".choice"), ("t", ".details h2"), ("h", "table")):
        press(page, key)
        expect(page.locator(shown).first).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")

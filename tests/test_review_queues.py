"""The review page's queues, in headless Chromium."""

import json
import re

from playwright.sync_api import expect
from reviewing import FailingRelay, actions, in_hand, look, parent_of, pick, press, says
from support import check_whole

import arborvec

pytest_plugins = ["review_fixtures"]


def test_accept_reject_skip_and_undo_by_keyboard(shop, review, page):
    first, second, third = arborvec.waiting(db=shop)
    review(shop)
    expect(in_hand(page)).to_have_text(first["name"])
    parents = [each["parent"] for each in first["suggestions"]]
    expect(page.locator(".choice .path strong")).to_have_text(parents)
    path = arborvec.read(db=shop).ancestors(parents[0])[::-1]
    expect(page.locator(".choice .path").first).to_have_text(" › ".join([*path, parents[0]]))
    # No key waits for the one before it to be saved.
    press(page, "Enter", "s", "r", "2")
    says(page, f"Filed “{third['name']}”")
    assert parent_of(shop, first["name"]) == parents[0]
    assert parent_of(shop, third["name"]) == third["suggestions"][2]["parent"]
    assert actions(shop)[:3] == ["accept", "reject", "accept"]
    expect(in_hand(page)).to_have_text(second["name"])
    press(page, "u")
    expect(in_hand(page)).to_have_text(third["name"])
    page.reload()
    expect(in_hand(page)).to_have_text(third["name"])
    expect(page.locator(".choice")).to_have_count(4)
    look(page)
    press(page, "Shift+R")
    says(page, "Rejected 4 parents")
    expect(page.locator(".choice")).to_have_count(5)
    check_whole(shop, "shop")


def test_another_parent_a_new_category_and_discarding(shop, review, page):
    first, second, third = (each["name"] for each in arborvec.waiting(db=shop))
    review(shop)
    press(page, "/")
    pick(page, "THE A LA")
    expect(in_hand(page)).to_have_text(second)
    press(page, "/")
    pick(page, "Novelties")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Novelties")
    page.get_by_role("button", name="Change…").click()
    pick(page, "tools")
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    press(page, "Enter")
    expect(in_hand(page)).to_have_text(third)
    look(page)
    page.get_by_role("button", name="Discard").click()
    says(page, "Discarded")
    expect(page.get_by_role("heading", name="No newcomer is waiting")).to_be_visible()
    tree = check_whole(shop, "shop")
    assert parent_of(shop, first) == "Thé à la menthe" and third not in tree.names
    assert tree.ancestors(second) == ["Novelties", "Tools"]


def test_paste_terms_and_accept_all_above_a_score(shop, review, page):
    review(shop)
    press(page, "p")
    page.get_by_label("Terms, one a line").fill(
        "name\tdefinition\nWhite tea\tA pale tea\nGreen teas\ttea"
    )
    page.keyboard.type("s")
    expect(page.get_by_label("Terms, one a line")).to_have_value(re.compile("\tteas$"))
    press(page, "Backspace", "Control+Enter")
    says(page, "2 terms wait for review")
    page.get_by_role("link", name="White tea").click()
    expect(page.get_by_text("A pale tea")).to_be_visible()
    waiting = [each for each in arborvec.waiting(db=shop) if not each["duplicate_of"]]
    percent = int(100 * waiting[1]["suggestions"][0]["score"])
    sure = {
        each["name"] for each in waiting if round(100 * each["suggestions"][0]["score"]) >= percent
    }
    press(page, "b")
    page.get_by_role("spinbutton").fill(str(percent))
    expect(page.get_by_role("dialog")).to_contain_text(f"{len(sure)} of 5 newcomers")
    assert len(arborvec.waiting(db=shop)) == 5
    press(page, "Enter")
    says(page, f"Filed {len(sure)} newcomers")
    assert {each["name"] for each in waiting} & set(arborvec.read(db=shop).names) == sure


def test_duplicates_are_merged_or_kept_apart_for_good(shop, review, page, write):
    twins = write("twins.csv", "name,parent\ngreen tea,Tea\nhand saws,Saws\n")
    arborvec.add(twins, db=shop)
    server = review(shop, "duplicates")
    page.locator(".items a", has_text=re.compile("green.tea", re.I)).click()
    page.get_by_role("button", name="Merge into this: Green tea", exact=True).click()
    says(page, "Merged “green tea” into “Green tea”")
    page.locator(".items a", has_text=re.compile("hand.saws", re.I)).click()
    expect(in_hand(page)).to_contain_text("hand saws")
    look(page)
    press(page, "k")
    says(page, "Kept both")
    assert actions(shop)[:2] == ["keep apart", "merge"]
    server.close()
    expect(page.locator("#trouble")).to_contain_text("has stopped")
    review(shop, "duplicates")
    expect(page.get_by_role("heading", name="No likely duplicate is left")).to_be_visible()


def test_a_duplicate_may_merge_into_any_node_of_that_name(db, bag_of_words, review, page, write):
    paths = "Food > Tea > Hand saws\nFood > Tea > Mint tea\nTools > Saws > Hand saws\n"
    arborvec.import_tree(write("t.txt", paths), "shop", encoder=bag_of_words, db=db)
    arborvec.add(["hand saw"], confidence=1, db=db)
    review(db, "duplicates")
    expect(page.locator(".choice")).to_have_count(2)
    page.locator(".choice", has_text="Tools").get_by_role("button").click()
    says(page, "Merged")
    tree = arborvec.read(db=db)
    [row] = [row for row, aliases in enumerate(tree.aliases) if aliases]
    assert tree.names[tree.parents[row]] == "Saws"


def test_misplaced_nodes_are_moved_or_kept(db, bag_of_words, review, page, write):
    paths = [f"Food > Tea > {kind} tea" for kind in ("Green", "Black", "Mint", "White")]
    paths += [f"Tools > Saws > {kind} saws" for kind in ("Hand", "Chain", "Band")]
    paths += ["Tools > Saws > Apple tea", "Food > Tea > Power saws"]
    arborvec.import_tree(write("t.txt", "\n".join(paths)), "shop", encoder=bag_of_words, db=db)
    review(db, "misplaced")
    page.locator(".items a", has_text="Apple tea").click()
    expect(in_hand(page)).to_have_text("Apple tea")
    press(page, "Enter")
    says(page, "Moved “Apple tea” under “Tea”")
    page.locator(".items a", has_text="Power saws").click()
    look(page)
    page.get_by_role("button", name="Keep where it is").click()
    says(page, "Kept “Power saws” under “Tea”")
    tree = arborvec.read(db=db)
    assert {tree.names[at] for at in tree.pinned.nonzero()[0]} == {"Apple tea", "Power saws"}
    expect(page.locator(".items a", has_text="Power saws")).to_have_count(0)


def test_a_stale_tab_overwrites_nothing(shop, review, page):
    name = arborvec.waiting(db=shop)[0]["name"]
    page.clock.install()
    review(shop)
    # With its clock stopped, the tab does not look for changes.
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
    page.wait_for_timeout(500)
    arborvec.move(name, "Drills", db=shop)
    press(page, "Enter")
    expect(page.locator("#problem")).to_contain_text("changed elsewhere")
    assert parent_of(shop, name) == "Drills"
    expect(page.locator(".items a")).to_have_count(2)
    page.clock.resume()
    press(page, "u")
    expect(page.get_by_role("dialog")).to_contain_text("It was made elsewhere")
    press(page, "Escape")
    assert parent_of(shop, name) == "Drills"


def test_the_page_recovers_from_a_lost_database(shop, review, page):
    name = arborvec.waiting(db=shop)[0]["name"]
    with FailingRelay() as relay, relay.connect() as relayed:
        server = review(relayed)
        with relay.cut_off():
            press(page, "Enter")
            expect(page.locator("#trouble")).to_contain_text("The database cannot be reached")
            expect(page.locator("#problem")).to_contain_text("Try again")
            expect(in_hand(page)).to_have_text(name)
        expect(page.locator("#trouble")).to_be_hidden()
        assert len(arborvec.waiting(db=shop)) == 3
        look(page)
        press(page, "Enter")
        says(page, f"Filed “{name}”")
        server.close()


def test_history_undo_and_download(shop, review, page):
    review(shop)
    arborvec.rename("Saws", "Blades", db=shop)
    says(page, "changed elsewhere: rename 'Saws' to 'Blades'")
    press(page, "d")
    assert page.get_by_role("radio").count() == len(arborvec.exporters.FORMATS)
    page.get_by_role("radio", name=re.compile("^json")).check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert download.value.suggested_filename == "shop.json"
    assert "Blades" in json.dumps(json.loads(download.value.path().read_text()))
    page.get_by_role("link", name="History").click()
    expect(page.locator("tbody strong")).to_have_text(["rename", "add", "import"])
    page.get_by_role("table").get_by_role("button", name="Undo").click()
    expect(page.locator("tbody strong")).to_have_text(["add", "import"])
    assert parent_of(shop, "Hand saws") == "Saws"


def test_a_newcomer_shows_its_kind_and_can_switch_it(shop, review, page):
    first = arborvec.waiting(db=shop)[0]
    review(shop)
    expect(page.locator(".subject .badge")).to_have_text("category")
    press(page, "k")
    says(page, "is now an item")
    expect(page.locator(".subject .badge")).to_have_text("item")
    now = next(each for each in arborvec.waiting(db=shop) if each["key"] == first["key"])
    assert now["kind"] == "item" and now["suggestions"] != first["suggestions"]
    parents = [each["parent"] for each in now["suggestions"]]
    expect(page.locator(".choice .path strong")).to_have_text(parents)
    check_whole(shop, "shop")


def test_doubtful_names_wait_in_a_queue_until_they_are_renamed(db, review, page):
    words = ["apple", "pear", "plum", "cherry", "hammer", "saw", "drill", "chisel"]
    arborvec.load(words, "list", categories=True, db=db)
    arborvec.category("Saw, drill, …", members=["saw", "drill"], db=db)
    review(db, "names")
    expect(in_hand(page)).to_have_text("Saw, drill, …")
    press(page, "Enter")
    expect(page.get_by_role("textbox", name="Name")).to_be_focused()
    page.keyboard.type("Cutting tools")
    press(page, "Enter")
    expect(page.locator(".empty:visible")).to_contain_text("No doubtful name is left")
    assert parent_of(db, "saw") == "Cutting tools"
    press(page, "t")
    expect(page.get_by_role("link", name="Names")).to_be_hidden()

"""The exported page and Neo4j Browser, in headless Chromium."""

import base64
from pathlib import Path

import numpy as np
from playwright.sync_api import expect
from support import AWKWARD, at_angles, pets

import arborvec


def test_search_fold_and_unfold(loaded, page, tmp_path):
    page.goto(arborvec.export(tmp_path / "pets.html", db=loaded).as_uri())
    names = page.locator(".row .name")
    expect(names).to_have_text(["animal", "dog"])
    names.get_by_text("dog").click()
    expect(names).to_have_text(["animal", "dog", "poodle", "hound"])
    expect(page.locator(".confirmed .name")).to_have_text(["poodle"])
    page.fill("#search", "GIZ")
    expect(page.locator("#path")).to_have_text("gizmo → kitten → cat → animal")
    expect(page.locator(".selected .length")).to_have_text("0.002")
    page.click("#fold")
    expect(names).to_have_count(2)


def test_the_export_marks_categories_and_pins_and_finds_aliases(loaded, page, tmp_path):
    arborvec.category("Pets", members=["dog"], db=loaded)
    arborvec.rename("hound", "Chien de chasse à courre", db=loaded)
    arborvec.merge("hound", "poodle", db=loaded)
    page.goto(arborvec.export(tmp_path / "pets.html", db=loaded).as_uri())
    page.fill("#search", "CHASSE A")
    expect(page.locator(".selected .name")).to_have_text("poodle")
    expect(page.locator(".row.category .name")).to_have_text(["Pets"])
    expect(page.locator(".row:has(.pin) .name")).to_have_text(["Pets", "dog"])
    expect(page.locator(".selected")).to_contain_class("computed")
    page.get_by_role("tree").press("ArrowLeft")
    page.get_by_role("tree").press("ArrowLeft")
    expect(page.locator("#path")).to_have_text("dog → Pets")


def test_names_stay_text(page, tmp_path):
    names = [*AWKWARD, "<img src=x onerror=alert(1)>", "<!--"]
    arborvec.build(np.eye(len(names)), tmp_path / "t.html", names=names)
    page.goto((tmp_path / "t.html").as_uri())
    page.click("#unfold")
    assert sorted(page.locator(".row .name").all_text_contents()) == sorted(names)


def test_a_large_tree_draws_only_the_rows_in_sight(page, tmp_path, write):
    from arborvec.exporters.writers import Export
    from arborvec.exporters.writers import write as export

    rows = "".join(f"n{n},{f'n{n // 7}' if n else ''}\n" for n in range(100_000))
    export(
        Export("big", arborvec.read_csv(write("t.csv", "name,parent\n" + rows))),
        tmp_path / "t.html",
        "html",
    )
    page.goto((tmp_path / "t.html").as_uri())
    page.click("#unfold")
    page.fill("#search", "n99999")
    expect(page.locator(".selected .name")).to_be_in_viewport()
    expect(page.locator(".selected .name")).to_have_text("n99999")
    assert page.locator(".row").count() < 50


def test_the_reports_numbers_stay_whole_in_a_narrow_window(page, tmp_path):
    gold = [("kitten", "cat"), ("cat", "animal"), ("dog", "animal"), ("poodle", "dog")]
    report, _ = arborvec.report(tmp_path / "r.html", arborvec.build(pets(), p=1), gold=gold)
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(report.as_uri())
    lines = page.locator("table:not(.words) td:not(:first-child)").evaluate_all(
        """cells => cells.map(cell => {
            const range = document.createRange();
            range.selectNodeContents(cell);
            return new Set([...range.getClientRects()].map(box => box.top)).size;
        })"""
    )
    assert set(lines) == {1} and page.evaluate("document.documentElement.scrollWidth") == 340


def drop_file(page, path):
    transfer = page.evaluate_handle(
        """([name, data]) => {
            const transfer = new DataTransfer();
            const bytes = Uint8Array.from(atob(data), (c) => c.charCodeAt(0));
            transfer.items.add(new File([bytes], name));
            return transfer;
        }""",
        [path.name, base64.b64encode(path.read_bytes()).decode()],
    )
    for event in ("dragenter", "dragover", "drop"):
        page.dispatch_event("[data-testid=editor-Run]", event, {"dataTransfer": transfer})


def test_neo4j_browser_draws_the_tree(loaded, page, tmp_path):
    arborvec.add(at_angles({"C# & co": (-27, 1)}), db=loaded)
    link = arborvec.browse("C# & co", db=loaded)
    page.set_default_timeout(90_000)
    page.goto(link.url)
    page.fill("[data-testid=password]", Path(link.password_file).read_text().strip())
    page.click("[data-testid=connect]")
    page.wait_for_selector("[data-testid=password]", state="detached")
    drop_file(page, link.style)
    page.click("[data-testid=editor-Run]")
    nodes = page.locator("svg g.node")
    expect(nodes).to_have_count(5, timeout=60_000)
    assert {text.replace(" ", "") for text in nodes.all_text_contents()} == {
        "C#&co",
        "kitten",
        "cat",
        "animal",
        "(root)",
    }
    fills = {
        circle.get_attribute("fill") for circle in page.locator("g.node circle.b-outline").all()
    }
    assert fills == {"#2B7A4B", "#5B3A1E"}
    drop_file(page, link.favourites)
    page.click("[data-testid=navigationFavorites]")
    page.get_by_text("arborvec", exact=True).first.click()
    expect(page.get_by_text("ancestors", exact=True)).to_be_visible()
    page.screenshot(path=tmp_path / "browser.png")

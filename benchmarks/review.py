"""The review page in Chromium, on trees of 1,000 and 100,000, and on a node with 50,000 children.

Each time runs from the key or the click until the page shows the result, and is a median. The
trees take turns, so both meet the same load.
"""

import shutil
import time
from contextlib import ExitStack
from dataclasses import replace
from statistics import median

import numpy as np
import pandas
from common import processor, scratch_home, show, synthetic, timed
from playwright.sync_api import Page, sync_playwright

import arborvec

LAPS, WIDTH, BRANCHING, WIDE = 9, 64, 10, 50_000


def store(tree: str, size: int, parents: np.ndarray) -> None:
    """A taxonomy with vectors of its own, at which newcomers wait."""
    nodes = synthetic(size, WIDTH)
    above = ["" if row < 0 else nodes.names[row] for row in parents]
    table = pandas.DataFrame({"name": nodes.names, "parent": above, "vector": list(nodes.vectors)})
    arborvec.import_tree(table, tree)
    arborvec.add(replace(synthetic(60, WIDTH, seed=1), counts=None), tree, confidence=1)


def until(page: Page, condition: str) -> None:
    page.wait_for_function(f"() => {condition}", polling=4, timeout=120_000)


def shows(selector: str, text: str = "") -> str:
    return (
        f"[...document.querySelectorAll({selector!r})].some(e => e.textContent.includes({text!r}))"
    )


def lap(page: Page, url: str, number: int) -> dict[str, float]:
    def seconds(action, *arguments, condition: str) -> float:
        start = time.perf_counter()
        action(*arguments)
        until(page, condition)
        return time.perf_counter() - start

    page.goto("about:blank")
    found = {"open": seconds(page.goto, url, condition=shows(".choice:focus"))}
    found["accept"] = seconds(page.keyboard.press, "Enter", condition=shows("#notice", "Filed"))
    page.keyboard.press("t")
    until(page, shows(".cursor"))
    unfolded = shows(".row[aria-level='2']")
    found["unfold"] = seconds(page.keyboard.press, "ArrowRight", condition=unfolded)
    page.keyboard.press("/")
    name = f"item 0-{500 + 7 * number}"
    found["search"] = seconds(
        page.keyboard.insert_text, name, condition=shows("[role=option]", name)
    )
    return found


def main() -> None:
    print(processor())
    with ExitStack() as stack:
        stack.enter_context(scratch_home())
        for size in (1_000, 100_000):
            store(f"{size:,}", size, np.arange(size) // BRANCHING - 1)
        store("wide", WIDE + 1, np.append(-1, np.zeros(WIDE, int)))
        started = {tree: timed(arborvec.review, tree) for tree in ("1,000", "100,000", "wide")}
        playwright = stack.enter_context(sync_playwright())
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for server, _ in started.values():
            stack.enter_context(server)
            while not page.request.get(f"{server.url}api/state").json()["warm"]:
                time.sleep(0.5)
        laps = [
            {tree: lap(page, server.url, number) for tree, (server, _) in started.items()}
            for number in range(LAPS + 2)
        ][2:]
    rows = [
        {"step": step} | {tree: median(each[tree][step] for each in laps) for tree in started}
        for step in laps[0]["wide"]
    ]
    rows.append({"step": "start the server"} | {tree: run[1] for tree, run in started.items()})
    show("Seconds", [row | {"ratio": row["100,000"] / row["1,000"]} for row in rows])


if __name__ == "__main__":
    main()

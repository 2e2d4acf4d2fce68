"""Ways to use the review page, and to take its database away."""

from contextlib import contextmanager

from playwright.sync_api import expect
from relay import Relay

import arborvec


class FailingRelay(Relay):
    _is_cut_off = False

    @contextmanager
    def cut_off(self):
        self._is_cut_off = True
        self.drop_all()
        yield
        self._is_cut_off = False

    def _carry(self, client, server):
        if self._is_cut_off:
            client.close()
            server.close()
        else:
            super()._carry(client, server)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def look(page):
    """Take as long as a person does to see a new card. Until then, no key decides it."""
    page.wait_for_timeout(600)


def in_hand(page):
    return page.get_by_role("article").get_by_role("heading", level=2)


def go_to(page, name):
    press(page, "/")
    pick(page, name)
    expect(page.get_by_role("tree")).to_be_focused()
    expect(page.get_by_role("complementary").get_by_role("heading", level=2)).to_have_text(name)


def says(page, text):
    expect(page.locator("#notice")).to_contain_text(text)


def pick(page, text):
    """Type into the search box that has the focus, and take the first match."""
    expect(page.locator("[role=combobox]:focus")).to_be_visible()
    page.keyboard.type(text)
    press(page, "Enter")


def row(page, name):
    return page.get_by_role("treeitem", name=name, exact=True)


def parent_of(db, name):
    return next(iter(arborvec.read(db=db).ancestors(name)), None)


def actions(db):
    return [entry["action"] for entry in arborvec.history(db=db)]

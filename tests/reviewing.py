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

"""A small shop under review, and its page."""

import pytest
from playwright.sync_api import expect

import arborvec

SHOP = {
    "Food > Fruit": ["Apple fruit", "Pear fruit", "Plum fruit"],
    "Food > Tea": ["Green tea", "Black tea", "Thé à la menthe"],
    "Food > Bread": ["Rye bread", "White bread"],
    "Tools > Saws": ["Hand saws", "Chain saws"],
    "Tools > Drills": ["Hand drills", "Power drills"],
}
NEWCOMERS = ["Mint tea", "Band saws", "Corn bread"]

# The first short item waits while WordNet is read.
expect.set_options(timeout=90_000)


@pytest.fixture(scope="session")
def bag_of_words(tmp_path_factory):
    """An encoder that needs no download."""
    from test_encoder import save_encoder

    text = " ".join([*SHOP, *NEWCOMERS, *(name for names in SHOP.values() for name in names)])
    words = sorted(set(text.lower().split()) - {">"})
    return str(save_encoder(tmp_path_factory.mktemp("encoder"), words))


@pytest.fixture
def shop(db, write, bag_of_words, tmp_path, monkeypatch):
    """The database with the tree "shop", at which three newcomers wait."""
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))
    paths = "".join(f"{path} > {name}\n" for path, names in SHOP.items() for name in names)
    arborvec.import_tree(write("shop.txt", paths), "shop", encoder=bag_of_words, db=db)
    arborvec.add(NEWCOMERS, confidence=1, db=db)
    return db


@pytest.fixture
def review(page):
    """Opens a database's only tree in `page`. An error in a script fails the test."""
    servers, errors = [], []
    page.on("pageerror", lambda error: errors.append(error))

    def open_page(db, view=""):
        servers.append(arborvec.review(db=db))
        page.goto(f"{servers[-1].url}#{view}")
        expect(page.locator(".choice:focus, .empty button:focus, .cursor")).to_be_visible()
        return servers[-1]

    yield open_page
    page.goto("about:blank")
    for server in servers:
        server.close()
    assert errors == []

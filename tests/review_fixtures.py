"""A small shop under review, and its page."""

import pytest
from playwright.sync_api import expect

import arborvec
from arborvec.loader.text import nouns

SHOP = {
    "Food > Fruit": ["Apple fruit", "Pear fruit", "Plum fruit"],
    "Food > Tea": ["Green tea", "Black tea", "Thé à la menthe"],
    "Food > Bread": ["Rye bread", "White bread"],
    "Tools > Saws": ["Hand saws", "Chain saws"],
    "Tools > Drills": ["Hand drills", "Power drills"],
}
NEWCOMERS = ["Mint tea", "Band saws", "Corn bread"]
THESAURUS = """
@prefix : <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:a a skos:Concept ; skos:prefLabel "Crops"@en, "Nutzpflanzen"@de .
:b a skos:Concept ; skos:prefLabel "Fruit"@en, "Obst"@de .
:c a skos:Concept ; skos:prefLabel "Sauces"@en .
:d a skos:Concept ; skos:prefLabel "Tomato"@en, "Tomate"@de ; skos:broader :a, :b ;
  skos:altLabel "Love apple"@en, "Paradeiser"@de ; skos:definition "A red berry."@en ;
  skos:historyNote "Once thought poisonous."@en ; skos:notation "T-100" ; skos:related :c ;
  skos:exactMatch <http://other.example/tomato> .
:e a skos:Concept ; skos:prefLabel "Cherry tomato"@en ; skos:broader :d .
"""

# The first change waits while torch is imported.
expect.set_options(timeout=60_000)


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
    nouns.read_nouns("eng")
    wordnet = nouns.cache_file("eng")
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))
    if wordnet.exists():
        nouns.cache_file("eng").parent.mkdir(parents=True)
        nouns.cache_file("eng").symlink_to(wordnet)
    paths = "".join(f"{path} > {name}\n" for path, names in SHOP.items() for name in names)
    arborvec.import_tree(write("shop.txt", paths), "shop", encoder=bag_of_words, db=db)
    arborvec.add(NEWCOMERS, confidence=1, db=db)
    return db


@pytest.fixture
def thesaurus(db, write, bag_of_words):
    """The database with the tree "plants". Fruit has only a child whose first parent is Crops."""
    arborvec.import_tree(write("plants.ttl", THESAURUS), "plants", encoder=bag_of_words, db=db)
    assert [each["name"] for each in arborvec.concept("Tomato", db=db)["parents"]] == [
        "Crops",
        "Fruit",
    ]
    return db


@pytest.fixture
def review(page):
    """Opens a database's only tree in `page`. An error in a script fails the test."""
    servers, errors = [], []
    page.on("pageerror", lambda error: errors.append(error))

    def open_page(db, view=""):
        servers.append(arborvec.review(db=db))
        page.goto(f"{servers[-1].url}#{view}")
        expect(
            page.locator(".choice:focus, article:focus, .empty button:focus, .cursor")
        ).to_be_visible()
        return servers[-1]

    yield open_page
    page.goto("about:blank")
    for server in servers:
        server.close()
    assert errors == []

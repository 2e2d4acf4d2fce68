import pytest
from support import cypher

import arborvec
from arborvec.loader.store.user_nodes import read_label


@pytest.fixture
def apps(db):
    cypher(
        db,
        "CREATE (:App {name: 'Kit', embedding: [1.0, 0.0], about: ' A wiki. ', stars: 4}), "
        "(:App {name: 'Zed', embedding: [0.0, 1.0]})",
    )
    return arborvec.Nodes("App")


def test_a_property_gives_the_definitions(db, apps):
    terms = read_label(db, apps, definition_property="about")
    assert sorted(terms.texts) == ["Kit: A wiki.", "Zed"]
    assert read_label(db, apps).definitions is None


@pytest.mark.parametrize(("name", "error"), [("abuot", "None of the :App"), ("stars", "not text")])
def test_a_property_without_text_is_refused(db, apps, name, error):
    with pytest.raises(arborvec.InputError, match=error):
        read_label(db, apps, definition_property=name)

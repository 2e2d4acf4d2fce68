"""Every command that reads a table takes the flags that a reader's message may advise."""

import inspect

import pytest
from support import cypher

import arborvec


@pytest.mark.parametrize("name", ["train", "evaluate_hypernyms", "poster", "import_links"])
def test_the_function_takes_the_flags(name):
    assert "columns" in inspect.signature(getattr(arborvec, name)).parameters


def test_links_are_read_in_the_given_encoding(db, write):
    path = write("links.tsv", "Köln\tBonn\nBonn\tKöln\n".encode("cp1252"))
    with pytest.raises(arborvec.InputError, match="--encoding"):
        arborvec.import_links(path, "towns", db=db)
    arborvec.import_links(path, "towns", encoding="cp1252", db=db)
    assert {row["t"] for row in cypher(db, "MATCH (p:Page) RETURN p.title AS t")} == {
        "Köln",
        "Bonn",
    }

"""How the review page reads pasted text."""

import pytest

from arborvec.loader.store.nodes import Edge, Node
from arborvec.review_page.outline import Outline
from arborvec.review_page.pasted import Paste

PARENTS = {"Food": "", "Tea": "Food", "Shoes": "", "Care": "Shoes", "Laces": "Shoes"}


def pasted(text):
    nodes = {name: Node("Category", Edge(up), name=name) for name, up in PARENTS.items()}
    nodes["Old"] = Node("Category", Edge(""), name="Renamed", merged_keys=("Gone",))
    nodes["Mate"] = Node("Newcomer", name="Mate")
    paste = Paste(Outline(nodes, "en"), text)
    return paste.table[1:], " ".join(paste.notes)


def waits(name, definition="", key=None):
    return [name, key or name, definition, ""]


@pytest.mark.parametrize(
    ("text", "rows", "note"),
    [
        ("Shoe Waxes\nshoe  waxes", [waits("Shoe Waxes")], "“shoe  waxes” repeats “Shoe Waxes”"),
        ("Wax\t\nwax\tIt shines", [waits("Wax", "It shines")], "repeats"),
        ("C\nC++\nC#", [waits("C"), waits("C++"), waits("C#")], ""),
        ("tea\nmate\nGone", [], "“tea” is in the tree already, as “Food › Tea”. “mate” waits"),
        ("Old", [waits("Old", key="Old [2]")], ""),
        ("Category\nOolong", [waits("Oolong")], "“Category” was taken as a heading"),
        ("Title", [waits("Title")], ""),
        ("Oolong\tA half-dark tea", [waits("Oolong", "A half-dark tea")], "2 is the definition"),
        ("17\tOolong\tTea", [["Oolong", "Oolong", "", "Tea"]], "column 1 is left out"),
        ("Tea\tOolong", [["Oolong", "Oolong", "", "Tea"]], "column 1 is the parent"),
        ('Oolong\t"Two\nlines"', [waits("Oolong", "Two\nlines")], "no headings"),
        ('5" nails\tShort', [waits('5" nails', "Short")], "no headings"),
        ("Food > Tea > Oolong", [["Oolong", "Oolong", "", "Tea"]], ""),
        ("Food/Tea/Oolong\nTea/Coffee", [waits("Tea/Coffee"), ["Oolong"] * 2 + ["", "Tea"]], ""),
        ("Food › Ice › Sorbet", [waits("Sorbet")], "no node called “Food > Ice”"),
        (
            "Food > Ice > Sorbet\nFood > Ice",
            [["Ice", "Ice", "", "Food"], ["Sorbet", "Sorbet", "", "Ice"]],
            "",
        ),
        ("Term\tParent\nCare\tTea", [["Care", "Tea > Care", "", "Tea"]], ""),
        ("Shoes > Care", [], "“Care” is in the tree already, as “Shoes › Care”"),
        (
            "name\tdefinition\nCare\tOf the elderly",
            [waits("Care", "Of the elderly", "Care [2]")],
            "It waits with its own definition",
        ),
        ("name\tkind\nSencha\titem", [[*waits("Sencha"), "item"]], ""),
        ("name\tdefinition", [], ""),
        ("Food\tTea\tOolong", [["Oolong", "Oolong", "", "Tea"]], ""),
        ("Level 1\tLevel 2\tLevel 3\nFood\tIce\t", [["Ice", "Ice", "", "Food"]], ""),
        ("Name\tCategory\tOwner\nIce\tFood\tAl", [["Ice", "Ice", "", "Food", "Al"]], "kept: Owner"),
        ("id\tname\n7\tIce\n7\tRice", [waits("Ice", key="7")], "“Rice” has the key of “Ice”"),
    ],
)
def test_no_line_is_lost_unnamed_or_taken_for_what_it_is_not(text, rows, note):
    found, notes = pasted(text)
    assert found == rows and note in notes and bool(note) == bool(notes)

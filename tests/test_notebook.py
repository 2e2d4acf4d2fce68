import nbclient
import nbformat
import numpy as np
import pytest
from support import PET_PARENTS, parents_of, pets

import arborvec

CELLS = [
    """import arborvec, numpy as np
angles = np.radians([0, 20, -20, -26, 150])
names = ["animal", "dog", "cat", "<b>kitten</b>", "rock"]
counts = dict(zip(names, [9, 8, 7, 6, 5]))
vectors = np.stack([np.cos(angles), np.sin(angles)], axis=1)
tree = arborvec.build(vectors, names=names, counts=counts, p=1, search="exact")
tree""",
    "tree.subtree('cat').to_pandas()[['path', 'kind']]",
    "tree.cut(length=1).to_pandas()['size'].tolist()",
]


@pytest.fixture(scope="module")
def tree():
    return arborvec.build(pets(), p=1, search="exact", parents=2)


def test_a_real_notebook_shows_a_tree_that_folds(page, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    shown, table, sizes = (cell.outputs[-1]["data"] for cell in notebook.cells)
    assert "cat &gt; &lt;b&gt;kitten" in table["text/html"] and sizes["text/plain"] == "[3, 1, 1]"
    page.set_content(shown["text/html"])
    kitten = page.get_by_text("<b>kitten</b>")
    assert not kitten.is_visible()
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert kitten.is_visible()


def test_children_and_subtrees(tree):
    assert (tree.children(), tree.children("cat")) == (["animal", "dog"], ["kitten", "feline"])
    cats = tree.subtree("cat")
    assert parents_of(cats) == {"cat": "", "kitten": "cat", "feline": "cat", "gizmo": "kitten"}
    assert np.isnan(cats.distance[0]) and cats.power.tolist() == [80, 50, 40, 30]
    assert cats.terms.vectors.tolist() == pets().vectors[[2, 5, 6, 7]].tolist()
    assert tree.subtree("cat", 1).names == ["cat", "kitten", "feline"]
    assert tree.subtree(depth=1).names == ["animal", "dog"]


def test_pandas_and_networkx(tree):
    frame = tree.to_pandas().set_index("name")
    assert frame["parent"].fillna("").to_dict() == PET_PARENTS
    assert frame.loc["gizmo", "path"] == "animal > cat > kitten > gizmo"
    graph = tree.to_networkx()
    assert set(graph.edges) == set(tree.edges()) and graph.nodes["cat"]["depth"] == 2


def test_cut_needs_no_database(tree):
    found = tree.cut(length=0.5)
    assert [(row["cluster"], row["size"]) for row in found] == [
        ("animal", 5),
        ("dog", 4),
        ("rock", 1),
    ]
    assert sorted(found.to_pandas().explode("members")["members"]) == sorted(tree.names)
    assert len(tree.cut(percentile=100)) == 2 and tree.clusters is None


@pytest.mark.parametrize(
    ("wanted", "offered"),
    [("Kitten", "'kitten'"), ("poodel", "'poodle'"), ("toy", "'toy_poodle'"), ("zzz", "spelling")],
)
def test_near_matches_are_offered(tree, wanted, offered):
    with pytest.raises(arborvec.InputError, match=offered):
        tree.row(wanted)


def test_the_display_of_a_large_tree_stays_small():
    chain = arborvec.read_csv([(f"n{n}", f"n{n - 1 if n < 2000 else 0}") for n in range(1, 9000)])
    assert len(chain._repr_html_()) < 50_000 and "more" in chain._repr_html_()

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import networkx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AWKWARD, parents_of

import arborvec
from arborvec.exporters.tables import write_table
from arborvec.exporters.writers import Export, write
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms
from arborvec.loader.readers.pairs import pairs_from
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.loader.readers.vectors import read_source

SHOP = [
    {
        "id": "001",
        "name": "Cats",
        "parent_id": "",
        "definition": "Felines",
        "aliases": "kitty|puss",
    },
    {"id": "002", "name": "Dogs", "parent_id": ""},
    {"id": "003", "name": "Toys", "parent_id": "001"},
    {"id": "004", "name": "Toys", "parent_id": "002"},
    {"id": "005", "name": "Balls", "parent_id": "003, 004", "kind": "item"},
]


@pytest.fixture
def built(tmp_path):
    def build(suffix):
        vectors = np.random.default_rng(0).normal(size=(len(AWKWARD), 3))
        counts = {name: 20 - place for place, name in enumerate(AWKWARD)}
        path = tmp_path / f"tree{suffix}"
        return arborvec.build(vectors, path, names=AWKWARD, counts=counts, p=1), path

    return build


def test_csv_holds_no_formula_and_reads_back(built):
    tree, path = built(".csv")
    sheet = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert list(sheet)[:5] == ["name", "parent", "key", "parent_key", "distance"]
    assert sheet["name"].tolist() == ["'=1+1" if name == "=1+1" else name for name in AWKWARD]
    assert parents_of(arborvec.read_csv(path)) == parents_of(tree)
    assert arborvec.evaluate_edges(tree, gold=path).f1["edge"]["f1"] == 1


def test_parquet(built):
    tree, path = built(".parquet")
    frame = pd.read_parquet(path).fillna("")
    assert dict(zip(frame["name"], frame["parent"], strict=True)) == parents_of(tree)


def test_json(built):
    tree, path = built(".json")
    content = json.loads(path.read_text("utf-8"))
    assert content["format"] == 2
    assert {row["name"]: row["parent"] or "" for row in content["entities"]} == parents_of(tree)


def test_graphml(built):
    tree, path = built(".graphml")
    edges = ElementTree.parse(path).findall(".//{*}edge")
    assert {(edge.get("source"), edge.get("target")) for edge in edges} == set(tree.edges())
    assert dict(networkx.read_graphml(path).nodes(data="label")) == {name: name for name in AWKWARD}


def test_skos(built):
    tree, path = built(".ttl")
    asked = (
        "SELECT ?low ?high { ?c skos:broader ?p ; skos:prefLabel ?low . ?p skos:prefLabel ?high }"
    )
    assert {tuple(map(str, row)) for row in rdflib.Graph().parse(path).query(asked)} == set(
        tree.edges()
    )
    assert {pair[:2] for pair in pairs_from(path)} == set(tree.edges())
    assert set(arborvec.build(np.eye(len(AWKWARD)), names=AWKWARD, known=path).edges()) >= set(
        tree.edges()
    )


@pytest.mark.skipif(not shutil.which("rapper"), reason="raptor's rapper is not on PATH")
def test_skos_with_a_reader_other_than_rdflib(built):
    tree, path = built(".ttl")
    triples = subprocess.run(
        ["rapper", "-q", "-i", "turtle", path], capture_output=True, text=True, check=True
    ).stdout
    assert {json.loads(text) for text in re.findall(r'prefLabel> (".*")@en \.', triples)} == {
        "tree",
        *AWKWARD,
    }
    assert triples.count("#broader>") == len(tree.edges())


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz's dot is not on PATH")
def test_dot(built):
    _, path = built(".dot")
    drawing = subprocess.run(["dot", "-Tsvg", path], capture_output=True, check=True).stdout
    assert {text.text for text in ElementTree.fromstring(drawing).findall(".//{*}text")} == set(
        AWKWARD
    )


def test_a_bad_target_is_refused_before_the_work(tmp_path):
    for out, cause in ((tmp_path / "no" / "t.csv", "folder"), (tmp_path / "t.xyz", "--format")):
        with pytest.raises(arborvec.InputError, match=cause):
            arborvec.build("never read", out)


def exported(tmp_path, kind, tree=None, **options):
    path = tmp_path / f"shop{arborvec.exporters.FORMATS[kind]}"
    write(Export("shop", tree or read_taxonomy(SHOP).tree, **options), path, kind)
    return path


def test_later_columns_stand_after_those_of_format_1(tmp_path):
    path = exported(tmp_path, "csv", origins=list("abcde"))
    assert path.read_bytes().startswith(b"name,")
    sheet = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert (
        " ".join(sheet.columns[9:])
        == "pinned format path kind aliases definition also_under origin"
    )
    assert sheet.iloc[0, 11:15].tolist() == ["Cats", "category", '["kitty", "puss"]', "Felines"]
    assert sheet.iloc[4, 11:13].tolist() == ["Cats > Toys > Balls", "item"]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "json"])
def test_a_table_comes_back_whole(tmp_path, kind):
    tree, origins = read_taxonomy(SHOP).tree, ["007", "1e5", "=x", "-1", "TRUE"]
    found = read_taxonomy(exported(tmp_path, kind, origins=origins))
    assert found.origins == origins
    pd.testing.assert_frame_equal(found.tree.to_pandas(), tree.to_pandas())


def test_the_parent_column_wins_over_the_path(tmp_path):
    sheet = pd.read_csv(exported(tmp_path, "csv"), dtype=str, keep_default_na=False)
    sheet.loc[2, "parent"], sheet.loc[3, "path"] = "Dogs", "Cats > Toys"
    assert read_taxonomy(sheet).tree.children("Dogs") == ["Toys", "Toys"]


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_renamed_parent_does_not_lose_its_children_to_a_namesake(tmp_path, is_stored):
    sheet = pd.read_csv(exported(tmp_path, "csv"), dtype=str, keep_default_na=False)
    stored = {row.key: (row.parent_key, row.name) for row in sheet.itertuples()}
    sheet.loc[2, "name"] = "Cat toys"
    tree = read_taxonomy(sheet, stored=stored if is_stored else None).tree
    assert tree.ancestors("Balls") == ["Cat toys", "Cats"]
    with pytest.raises(arborvec.InputError, match="its parent 'Toys' has no row"):
        read_taxonomy(sheet.drop(2), stored=stored)


@pytest.mark.parametrize("kind", ["skos", "paths"])
def test_namesakes_stay_apart(tmp_path, kind):
    tree = read_taxonomy(exported(tmp_path, kind)).tree
    assert sorted(tree.to_pandas()["path"]) == sorted(read_taxonomy(SHOP).tree.to_pandas()["path"])


def test_paths_are_plain_and_may_be_of_a_part(tmp_path):
    assert exported(tmp_path, "paths", under="001", depth=1).read_text().splitlines() == [
        "# arborvec format 2: paths",
        "Cats",
        "Cats > Toys",
    ]


_TRICKY = [
    "#tag",
    "# x",
    "```",
    "```csv",
    " a",
    "a ",
    " ",
    "a > b",
    "a\tb",
    "a\nb",
    "a\rb",
    '"',
    "'",
]
_TRICKY += [
    "'=1",
    "-",
    "0",
    "1.0",
    "null",
    "name",
    "parent",
    "a;b;c",
    "#N/A",
    "_x000A_",
    "\x01",
    "[1",
]
_NAMES = st.sampled_from(_TRICKY) | st.text(
    st.characters(exclude_categories=["Cs"]), min_size=1, max_size=4
)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "json", "paths"])
@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(_NAMES, _NAMES, st.integers(0, 9)),
        min_size=1,
        max_size=8,
        unique_by=lambda row: row[0],
    )
)
def test_whatever_is_written_reads_back_the_same(tmp_path, kind, rows):
    keys, names, ups = map(list, zip(*rows, strict=True))
    parents = np.array([up % (row + 1) - 1 for row, up in enumerate(ups)])
    zeros = np.zeros(len(rows))
    tree = Hierarchy(Terms.without_vectors(names, keys), parents, distance=zeros, score=zeros)
    found = read_taxonomy(exported(tmp_path, kind, tree)).tree
    assert sorted(found.to_pandas()["path"]) == sorted(tree.to_pandas()["path"])
    if kind != "paths":
        assert (found.keys, found.names, found.edges()) == (keys, names, tree.edges())


def test_a_format_1_file_keeps_its_padded_names_and_its_hashtags(tmp_path):
    path = tmp_path / "old.csv"
    path.write_text(
        "name,parent,key,parent_key,distance,score,power,rank,depth,pinned,format\n"
        "apple ,,apple ,,0.1,1.0,9.0,1,1,False,1\n"
        "#pear,apple ,#pear,apple ,0.1,1.0,2.0,2,2,True,1\n"
        " a &amp; b,#pear, a &amp; b,#pear,0.1,1.0,1.0,3,3,False,1\n"
    )
    tree = arborvec.read_csv(path)
    assert tree.ancestors(" a &amp; b") == ["#pear", "apple "] and not tree.categories.any()


def test_in_a_workbook_a_name_is_never_a_formula_or_a_number(built):
    _, path = built(".xlsx")
    cells = [row[0] for row in openpyxl.load_workbook(path).active.iter_rows(min_row=2)]
    assert [cell.value for cell in cells] == AWKWARD
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "json", "jsonl"])
def test_a_sheet_of_suggestions_reads_back_as_terms_with_parents(tmp_path, suffix):
    scores = {name: [0.5, 0.25] for name in ("score", "score_2", "score_3")}
    others = {"parent": ["Cats", None], "parent_key": ["001", None], "parent_2": ["a", "b"]}
    write_table({"name": ["=1+1", "007"]} | others | scores, tmp_path / f"s.{suffix}")
    found = read_source(tmp_path / f"s.{suffix}")
    assert (found.names, found.vectors.shape) == (["=1+1", "007"], (2, 0))
    assert (found.parents, found.parent_keys) == (["Cats", ""], ["001", ""])


def test_a_picture_shows_names_as_text_and_counts_what_it_leaves_out(tmp_path, built):
    def texts(path):
        return {text.text for text in ElementTree.parse(path).findall(".//{*}text")}

    assert texts(built(".svg")[1]) >= set(AWKWARD)
    assert texts(exported(tmp_path, "svg", under="001", depth=1)) > {"Cats", "Toys", "+1"}
    wide = read_taxonomy([(f"n{n}", "top") for n in range(100)]).tree
    assert "and 31 more" in texts(exported(tmp_path, "svg", wide))
    assert exported(tmp_path, "png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("name", "start"), [("tea", b"name,"), ("café", b"\xef\xbb\xbfname,")])
def test_a_csv_has_a_byte_order_mark_where_a_spreadsheet_needs_one(tmp_path, name, start):
    arborvec.build({name: [1.0, 0.0], "milk": [1.0, 1.0]}, out=tmp_path / "tree.csv")
    assert (tmp_path / "tree.csv").read_bytes().startswith(start)
    assert name in arborvec.read_csv(tmp_path / "tree.csv").names


UNSORTED = [
    {"id": "1", "name": "Tools", "parent_id": "", "kind": "category"},
    {"id": "2", "name": "spare blade", "parent_id": "1", "kind": "item"},
    {"id": "3", "name": "Saws", "parent_id": "1", "kind": "category"},
    {"id": "4", "name": "Écrous", "parent_id": "1", "kind": "category"},
    {"id": "5", "name": "Garden", "parent_id": "", "kind": "category"},
]


@pytest.mark.parametrize("kind", ["csv", "json", "nested", "paths", "graphml", "dot", "html"])
def test_siblings_have_the_order_of_the_screen(tmp_path, kind):
    text = exported(tmp_path, kind, read_taxonomy(UNSORTED).tree).read_text("utf-8")
    assert text.index("Écrous") < text.index("Saws") < text.index("spare blade")
    assert text.index("Garden") < text.index("Tools")


def test_nested_json_is_nested_and_comes_back(tmp_path):
    tree, path = read_taxonomy(SHOP).tree, exported(tmp_path, "nested")
    cats, dogs = json.loads(path.read_text("utf-8"))["nodes"]
    assert cats["children"][0]["children"][0]["kind"] == "item"
    assert dogs["children"][0]["children"] == [{"key": "005", "name": "Balls", "also_here": True}]
    back = read_taxonomy(path).tree
    assert {key: back.above(key) for key in back.keys} == {
        key: tree.above(key) for key in tree.keys
    }
    assert back.aliases[back.rows["001"]] == ("kitty", "puss")


def test_a_picture_says_what_it_leaves_out(tmp_path, caplog):
    assert "This shows" not in exported(tmp_path, "svg").read_text("utf-8") + caplog.text
    text = exported(tmp_path, "svg", depth=1).read_text("utf-8")
    assert "This shows 2 of 5 entities. Links to further parents (1) are not drawn." in text
    exported(tmp_path, "svg", read_taxonomy([(f"n{n}", "top") for n in range(100)]).tree)
    assert "shows 70 of 101" in caplog.text


def test_a_subtree_has_the_children_of_further_parents(tmp_path):
    lines = exported(tmp_path, "paths", under="002").read_text().splitlines()
    assert lines[1:] == ["Dogs", "Dogs > Toys", "Dogs > Toys > Balls"]

import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import arborvec
from arborvec import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.core.term_matches import match_terms
from arborvec.loader.readers import sheets
from arborvec.loader.readers.pairs import pairs_from
from arborvec.loader.readers.taxonomy import read_taxonomy

PATHS = ["Garden", "Garden > Tools", "Garden > Tools > Rakes", "Kitchen", "Kitchen > Pans"]
ROWS = [
    {"id": 1, "name": "Garden", "parent_id": None},
    {"id": 2, "name": "Tools", "parent_id": 1},
    {"id": 3, "name": "Rakes", "parent_id": 2},
    {"id": 4, "name": "Kitchen", "parent_id": None},
    {"id": 5, "name": "Pans", "parent_id": 4},
]
BY_ID = "id,name,parent_id\n1,Garden,\n2,Tools,1\n3,Rakes,2\n4,Kitchen,\n5,Pans,4\n"
TWINS = "Cats > Toys > Wands\nDogs > Toys > Frisbees\n"


def paths_of(tree):
    return sorted(
        " > ".join([*tree.ancestors(key)[::-1], name])
        for key, name in zip(tree.keys, tree.names, strict=True)
    )


def numbered(form):
    return "".join(form.format(number, path) for number, path in enumerate(PATHS, 1))


def workbook(*sheet_rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheet_rows:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


WITH_IDS = {
    "google.txt": "# Version: 2021\n" + numbered("{} - {}\n"),
    "shopify.txt": "# A\n# Format: {GID} : {A} > {B}\n\n" + numbered("{}    : {}\n"),
    "pasted.txt": numbered("{} – {}\n").replace(" ", "\xa0"),
    "titled.csv": "Nr,Pfad\n" + numbered("{},{}\n"),
    "magento.csv": "id,name,path\n1,Garden,1\n2,Tools,1/2\n3,Rakes,1/2/3\n"
    "4,Kitchen,4\n5,Pans,4/5\n",
    "floats.csv": pd.DataFrame(ROWS).astype({"id": float}).to_csv(index=False),
    "tabs.txt": numbered("{}\t{}\n"),
    "bare.csv": numbered('{},"{}"\n'),
    "path.csv": "ID;Full path\n" + numbered("{};{}\n"),
    "slashes.csv": "id,path\n" + numbered("{},{}\n").replace(" > ", "/"),
    "ids.csv": BY_ID,
    "parent.csv": BY_ID.replace("parent_id", "parent"),
    "value.csv": BY_ID.replace("name", "value"),
    "database.csv": BY_ID.replace("id,name,parent_id", "categoryId,categoryName,parentId").replace(
        ",\n", ",0\n"
    ),
    "pandas.csv": pd.DataFrame(ROWS).to_csv(),
    "headless.csv": BY_ID.partition("\n")[2],
    "iab.tsv": "Ids\t\t\tTiers\nUnique ID\tParent\tName\tTier 1\tTier 2\n1\t\tGarden\tGarden\n"
    "2\t1\tTools\tGarden\tTools\n3\t2\tRakes\tKitchen\tRakes\n4\t\tKitchen\n5\t4\tPans\n",
    "edges.tsv": "child_id\tchild\tparent_id\tparent\n2\tTools\t1\tGarden\n3\tRakes\t2\tTools\n"
    "5\tPans\t4\tKitchen\n",
    "google.csv": "1,Garden,,\n2,Garden,Tools,\n3,Garden,Tools,Rakes\n4,Kitchen,,\n5,Kitchen,Pans,",
    "level-ids.csv": "L1 ID,L1 name,L2 ID,L2 name,L3 ID,L3 name\n1,Garden,2,Tools,3,Rakes\n"
    "4,Kitchen,5,Pans\n",
    "rows.jsonl": "".join(json.dumps(row) + "\n" for row in ROWS),
    "rows.json": json.dumps({"version": 3, "categories": ROWS}, indent=1),
    "ids.xlsx": workbook(
        [["Read me"]], [["Shop"], [], list(ROWS[0]), *([*r.values()] for r in ROWS)]
    ),
    "ids.parquet": pd.DataFrame(ROWS).to_parquet(),
}
WITHOUT_IDS = {
    "plain.txt": "\n".join(PATHS),
    "leaves.txt": "\ufeffGarden>Tools>Rakes\r\n\r\nKitchen>Pans\r\n",
    "levels.csv": "Level 1,Level 2,Level 3\nGarden,Tools,Rakes\nKitchen,Pans,\n",
    "indented.csv": "Tier 1;Tier 2;Tier 3\nGarden;;\n;Tools;\n;;Rakes\nKitchen;;\n;Pans;\n",
    "german.csv": "Ebene 1;Ebene 2;Ebene 3\nGarden;Tools;Rakes\nKitchen;Pans;\n",
    "words.csv": "Department,Category,Sub-category\nGarden,Tools,Rakes\nKitchen,Pans\n",
    "items.csv": "name,category\nRakes,Garden > Tools\nPans,Kitchen\n",
    "outline.txt": "- Garden\n  - Tools\n    - Rakes\n- Kitchen\n  - Pans\n",
    "names.csv": "Name, Parent\nRakes, Tools\nGarden,\nTools, Garden\nKitchen,\nPans, Kitchen\n",
    "pairs.tsv": "Tools\tGarden\nRakes\tTools\nPans\tKitchen\n",
    "turned.csv": "parent,child\nGarden,Tools\nTools,Rakes\nKitchen,Pans\n",
    "keys.json": '{"Garden": {"Tools": ["Rakes"]}, "Kitchen": ["Pans"]}',
    "only-ids.csv": "child_id,parent_id\nTools,Garden\nRakes,Tools\nPans,Kitchen\n",
    "nested.json": '[{"name": "Garden", "children": [{"name": "Tools", "children": [{"name": '
    '"Rakes"}]}]}, {"name": "Kitchen", "children": [{"name": "Pans"}]}]',
}


@pytest.mark.parametrize("name", WITH_IDS | WITHOUT_IDS)
def test_every_shape_gives_the_same_tree_and_pairs(write, name):
    path = write(name, (WITH_IDS | WITHOUT_IDS)[name])
    tree = read_taxonomy(path).tree
    assert paths_of(tree) == PATHS
    keys = {row["name"]: str(row["id" if name in WITH_IDS else "name"]) for row in ROWS}
    assert dict(zip(tree.names, tree.keys, strict=True)) == keys
    pairs = {("Tools", "Garden"), ("Rakes", "Tools"), ("Pans", "Kitchen")}
    assert {pair[:2] for pair in pairs_from(path)} == pairs


def test_python_objects():
    pairs = [("Tools", "Garden"), ("Rakes", "Tools"), ("Pans", "Kitchen")]
    frames = (pd.DataFrame(ROWS), pd.DataFrame(ROWS).set_index("id"), pd.DataFrame(pairs))
    for source in (*frames, ROWS, PATHS, pairs, np.array(pairs), dict(pairs)):
        assert paths_of(tree := read_taxonomy(source).tree) == PATHS
        assert {pair[:2] for pair in pairs_from(source)} == set(pairs)
    assert {pair[:2] for pair in pairs_from(tree)} == set(pairs)
    for wrong in (["a", "b"], [("a",)], {"a": ["b"]}, 7, np.array([["a", "b", "c"]])):
        with pytest.raises(InputError, match="pair"):
            list(pairs_from(wrong))


def test_a_comma_in_a_path_belongs_to_its_name(write):
    path = write("t.txt", "10 - Rakes, Hoes\n11 - Rakes, Hoes > Big, Heavy\n")
    assert read_taxonomy(path).tree.names == ["Rakes, Hoes", "Big, Heavy"]


@pytest.mark.parametrize(
    "content",
    [
        TWINS,
        "L1,L2,L3\n" + TWINS.replace(" > ", ","),
        "name,parent\nCats,\nDogs,\nToys,Cats\nToys,Dogs\n"
        "Wands,Cats > Toys\nFrisbees,Dogs > Toys\n",
    ],
)
def test_one_name_under_two_parents_is_two_nodes(write, content):
    tree = read_taxonomy(write("t.csv", content)).tree
    assert (tree.ancestors("Wands"), tree.ancestors("Frisbees")) == (
        ["Toys", "Cats"],
        ["Toys", "Dogs"],
    )
    assert {"Cats > Toys", "Dogs > Toys"} < set(tree.keys)


def test_a_name_that_is_typed_in_two_ways_is_pointed_out(write, caplog):
    assert len(read_taxonomy(write("t.txt", "Garden > Tools\nGARDEN > Seeds\n")).tree) == 4
    assert "1 name looks like a sibling's" in caplog.text


def test_terms_find_their_entity_by_key_or_by_path(write):
    table = "id,name,parent_id\n1,Dogs,\n2,Toys,1\n3,Cats,\n4,Toys,3\n5,wands,4\n6,Frisbees,2\n"
    tree = read_taxonomy(write("t.csv", table)).tree

    def matched(content, **more):
        pairs = list(pairs_from(write("gold.txt", content)))
        found = match_terms((t for pair in pairs for t in pair.ends), tree.keys, tree.names, **more)
        rows = {tuple(map(found.row, pair.ends)) for pair in pairs}
        return rows, found.ambiguous

    edges = {(1, 0), (3, 2), (4, 3), (5, 1)}
    assert matched(table) == matched(TWINS, parents=tree.parents) == (edges, [])
    # These numbers are another file's own.
    other_ids = "1 - Cats\n2 - Cats > Toys\n3 - Cats > Toys > Wands\n7 - Dogs > Toys > Frisbees\n"
    assert matched(other_ids.replace("2 -", "6 -"), parents=tree.parents) == (edges, [])
    assert list(map(str, matched(TWINS)[1])) == ["Toys", "Toys"]


def test_the_nearest_of_several_parents_is_the_parent_and_no_edge_is_lost(write):
    tree = read_taxonomy(write("t.csv", "child,parent\nc,a\nc,b\nb,a\nc,x\n")).tree
    assert tree.ancestors("c") == ["b", "a"] and tree.also_under[tree.row("c")] == ("a", "x")
    listed = read_taxonomy(write("t.csv", 'id,name,parent_id\na,A,\nb,B,a\nc,C,"a, b"\n')).tree
    assert listed.ancestors("c") == ["B", "A"] and listed.also_under[2] == ("a",)


def test_other_columns_are_kept_and_missing_ones_are_not_claimed(write):
    content = 'name,parent,About,Synonyms,vector\na,,first,x|y,\nb,a,,"[""z, 1""]","[1, 2]"\n'
    found = read_taxonomy(write("t.csv", content), columns=ColumnChoice(definition="about"))
    assert found.given == {"definitions", "aliases", "vectors", "geometry"}
    assert found.tree.definitions == ["first", None]
    assert found.tree.aliases == [("x", "y"), ("z, 1",)]
    np.testing.assert_equal(found.tree.terms.vectors, [[np.nan, np.nan], [1, 2]])


def test_rows_filed_under_levels_are_items(write):
    found = read_taxonomy(write("t.csv", "sku,title,category,subcategory\n7,Okra,Food,Pods\n"))
    assert found.tree.keys == ["Food", "Pods", "7"] and "categories" in found.given
    assert found.tree.categories.tolist() == [True, True, False]


def test_a_file_with_no_keys_takes_those_of_the_stored_tree(write):
    stored = {"c": ("", "Cats"), "d": ("", "Dogs"), "ct": ("c", "Toys"), "w": ("d", "Wands")}
    tree = read_taxonomy(write("t.txt", TWINS), stored=stored).tree
    assert tree.keys == ["c", "ct", "w", "d", "Dogs > Toys", "Frisbees"]


def test_what_a_spreadsheet_changed_is_put_back(write, caplog):
    stored = {"001": ("", "007"), "1e5": ("001", "Café"), "1-2": ("1e5", "saw")}
    saved = "name,parent,key,parent_key\n7,,1,\nCafé,7,1.00E+05,1\nsaw,Café,2-Jan,1.00E+05\n"
    tree = read_taxonomy(write("t.csv", saved), stored=stored).tree
    assert (tree.keys, tree.names) == (list(stored), ["007", "Café", "saw"])
    assert tree.parents.tolist() == [-1, 0, 1] and "a spreadsheet changed" in caplog.text
    with pytest.raises(InputError, match=r"line 2: a spreadsheet.*'2-Jan'.*xlsx"):
        read_taxonomy(
            write("t.csv", "name,parent,key\n2-Jan,,2-Jan\n"), stored={"1-2": ("", "1-2")}
        )


BROKEN = {
    "ids.csv": ("id,name\n" + "".join(f"{n},n{n}\n" for n in range(1, 40)), "no parents"),
    "arrows.txt": ("a -> b\na -> c\n", "--path-separator '->'"),
    "files.csv": ("name,path\nGarden,img/g.png\n", "no parents, no paths"),
    "levels.csv": ("Garden,Tools,Rakes\nKitchen,Pans,Woks\n", "--level-column 1"),
    "turned.csv": ("a,b\na,c\nd,e\nd,f\n", "--parent-column 1"),
    "words.txt": ("Home Garden\nPet Supplies\n", "a flat list"),
    "flat.txt": ("Garden\nKitchen\n", "no parents, no paths"),
    "messages.csv": ("text,label\nhello,greeting\n", "'text', 'label'"),
    "twice.csv": (BY_ID + "5,Woks,4\n", "line 7: the key '5' is there twice"),
    "which.csv": ("name,parent\na,\nb,\nx,a\nx,b\ny,x\n", "line 6: 2 rows are named 'x'"),
    "cycle.csv": ("child,parent\na,b\nb,c\nc,a\n", "cycle through"),
    "quote.csv": (BY_ID + '6,"Woks,5\n7,Lids,5\n', "line 7: .*quote left open"),
    "deep.txt": (" > ".join("a" * 101), "over 100 levels"),
    "half.jsonl": ('{"name": "a\\ud83d", "parent": null}\n', "not valid Unicode"),
    "cut.jsonl": ('{"name": "a", "parent": null}\n{"name": "b', "line 2: this is not JSON"),
    "cut.xlsx": (WITH_IDS["ids.xlsx"][:900], "Excel workbook"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + bytes(60), "Save it as .xlsx"),
    "empty.csv": ("", "no entities"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_taxonomy_gets_its_cause(write, name):
    content, cause = BROKEN[name]
    with pytest.raises(InputError, match=cause):
        read_taxonomy(write(name, content))


def test_a_small_workbook_that_unpacks_to_a_huge_one_is_refused(write, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_UNPACKED_BYTES", 10**6)
    content = io.BytesIO(WITH_IDS["ids.xlsx"])
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", bytes(3 * 10**6))
    with pytest.raises(InputError, match="unpacks to 3 MB"):
        read_taxonomy(write("t.xlsx", content.getvalue()))


@pytest.mark.parametrize(
    ("file", "nodes", "edges"),
    [
        ("shopify-de/raw/categories.txt", 10595, 10569),
        ("iab-content/raw/Content Taxonomy 3.1.tsv", 704, 667),
        ("soc-2018/edges.tsv", 1447, 1424),
        ("soc-2018/raw/soc_2018_definitions.xlsx", 1447, 1424),
        ("naics-2022/raw/2022_NAICS_Descriptions.xlsx", 2125, 2105),
    ],
)
def test_publishers_files(data, file, nodes, edges):
    tree = read_taxonomy(data / "taxonomies" / file).tree
    listed = data / "taxonomies" / file.partition("/")[0] / "edges.tsv"
    rows = [line.split("\t") for line in listed.read_text("utf-8").splitlines()[1:]]
    assert (len(tree), len(tree.edges())) == (nodes, edges)
    names = dict(zip(tree.keys, tree.names, strict=True))
    assert {(names[low], names[high]) for low, high in tree.edges()} == {(r[1], r[3]) for r in rows}


def test_best_buys_own_file_gives_every_edge_of_its_paths(data):
    folder = data / "taxonomies" / "bestbuy-categories"
    rows = [line.split("\t") for line in (folder / "edges.tsv").read_text("utf-8").splitlines()[1:]]
    edges = read_taxonomy(folder / "raw" / "categories.json").tree.edges()
    assert len(rows) == 4679 and {(row[0], row[2]) for row in rows} <= set(edges)


@pytest.mark.parametrize(
    ("text", "above_kitchen"),
    [
        ("Garden > Tools\nKitchen > Pans\n", []),
        ("Level 1,Level 2\nGarden,Tools\nKitchen,Pans\n", []),
        ("name,parent\nGarden,\nTools,Garden\nKitchen,\nPans,Kitchen\n", []),
        ("child,parent\nTools,Garden\nPans,Kitchen\n", ["Tools", "Garden"]),
    ],
)
def test_a_known_taxonomy_keeps_its_top_level_and_a_list_of_edges_has_none(
    write, text, above_kitchen
):
    vectors = {"Garden": [1, 0.0], "Tools": [1, 1.0], "Kitchen": [0.99, 1], "Pans": [-1, 0.1]}
    counts = dict(zip(vectors, (9, 8, 7, 6), strict=True))
    tree = arborvec.build(vectors, counts=counts, known=write("known.txt", text))
    assert tree.ancestors("Pans") == ["Kitchen", *above_kitchen]

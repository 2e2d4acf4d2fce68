"""Formats, flags, and the files that shops and statistics offices publish."""

import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import arborvec
from arborvec import InputError, cli
from arborvec.exporters.writers import Export
from arborvec.exporters.writers import write as export
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.core.recipe import Reading, Recipe
from arborvec.loader.readers.vectors import read_embeddings, read_rows, read_source

TREE = ["Boats", "Boats > Canoes", "Boats > Canoes > Open canoes", "Rigging", "Rigging > Ropes"]
NAMES = [path.rpartition(" > ")[2] for path in TREE]
LEVELS = [["Level 1", "Level 2", "Level 3"], *(path.split(" > ") for path in TREE)]


def paths(source, **flags):
    return sorted(arborvec.read_csv(source, **flags).to_pandas()["path"])


def workbook(sheets, change=lambda book: None):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(content)
    return content.getvalue()


def coded(codes, header="Code,Title\n", gap=","):
    return header + "".join(f"{c}{gap}{n}\n" for c, n in zip(codes.split(), NAMES, strict=True))


SHAPES = {
    "isco.csv": coded("1 11 111 2 21"),
    "naics.csv": coded("31-33 321 3211 44 441"),
    "soc.csv": coded("11-0000 11-1000 11-1010 20-0000 20-1000"),
    "unspsc.csv": coded("10000000 10100000 10101500 11000000 11110000"),
    "cpv.csv": coded("03000000-1 03100000-2 03110000-5 30000000-9 30100000-0"),
    "nace.csv": coded("A 01 01.1 B 05"),
    "danish.csv": coded("1 1.1 1.1.1 2 2.1", "Kode;Titel\n", ";"),
    "outline.txt": coded("1 1.1 1.1.10 11 11.1", "", " "),
    "bare.tsv": coded("11 111 1111 21 211", "", "\t"),
    "stepped.csv": "Major,Minor,Broad,Job\n10-0,,,Boats\n,10-1,,Canoes\n,,10-11,Open canoes\n"
    "20-0,,,Rigging\n,20-1,,Ropes\n",
    "filled.csv": "Section,Division,Group,Title\nA,,,Boats\nA,1,,Canoes\nA,1,1,Open canoes\n"
    "B,,,Rigging\nB,1,,Ropes\n",
    "titles.csv": "Segment,Segment Title,Family,Family Title,Class,Class Title\n"
    "1,Boats,11,Canoes,111,Open canoes\n2,Rigging,21,Ropes,,\n",
    "onet.csv": "Major Group,Minor Group,O*NET-SOC,Title\n10-0,,,Boats\n,10-1,,Canoes\n"
    ",,10-1.01,Open canoes\n20-0,,,Rigging\n,20-1,,Ropes\n",
    "hs.csv": "hscode,description,parent\n01,Boats,\n012,Canoes,01\n7,Open canoes,012\n"
    "02,Rigging,\n9,Ropes,02\n",
    "own-ids.csv": "L1 ID,L1 name,L2 ID,L2 name,L3 ID,L3 name\n1,Boats,1,Canoes,1,Open canoes\n"
    "2,Rigging,2,Ropes,,\n",
    "esco.csv": "conceptType,conceptUri,conceptLabel,broaderType,broaderUri,broaderLabel\n"
    "G,urn:2,Canoes,G,urn:1,Boats\nL,urn:3,Open canoes,G,urn:2,Canoes\n"
    "L,urn:5,Ropes,G,urn:4,Rigging\n",
    "wikidata.csv": "item,itemLabel,superclass,superclassLabel\nurn:2,Canoes,urn:1,Boats\n"
    "urn:3,Open canoes,urn:2,Canoes\nurn:5,Ropes,urn:4,Rigging\n",
    "ends.csv": "parentLabel,parent,childLabel,child\nBoats,Q1,Canoes,Q2\n"
    "Canoes,Q2,Open canoes,Q3\nRigging,Q4,Ropes,Q5\n",
    "shopify-types.csv": "Handle,Title,Product Category,Type\nb,Open canoes,,Boats > Canoes\n"
    "r,Ropes,,Rigging\n",
    "parts.yaml": "- title: Boats\n  parts:\n  - {title: Canoes, parts: [Open canoes]}\n"
    "- {title: Rigging, parts: [Ropes]}\n",
    "slugs.csv": "name,slug,parent_slug\nBoats,b,\nCanoes,c,b\nOpen canoes,o,c\nRigging,r,\n"
    "Ropes,p,r\n",
    "dashes.txt": "Boats\n— Canoes\n— — Open canoes\nRigging\n— Ropes\n",
    "tree.md": "## Boats\n\n- Canoes\n  - Open *canoes*\n\n## Rigging\n\n### Ropes\n",
    "map.yaml": "Boats:\n  - Canoes:\n      - Open canoes\nRigging:\n  Ropes:\n",
    "ids.yml": "- {id: 1, name: Boats, children: [2]}\n- {id: 2, name: Canoes, children: [3]}\n"
    "- {id: 3, name: Open canoes}\n- {id: 4, name: Rigging, children: [Ropes]}\n",
    "aisles.json": '{"version": 2, "departments": [{"title": "Boats", "aisles": [{"title": '
    '"Canoes", "shelves": [{"title": "Open canoes"}]}]}, {"title": "Rigging", "aisles": '
    '[{"title": "Ropes"}]}]}',
    "tree.opml": '<opml><body><outline text="Boats"><outline text="Canoes"><outline text="Open '
    'canoes"/></outline></outline><outline text="Rigging"><outline text="Ropes"/></outline>'
    "</body></opml>",
    "tree.obo": "".join(
        f"[Term]\nid: T:{n}\nname: {name}\n{f'is_a: T:{up} ! x' if up else ''}\n\n"
        for n, (name, up) in enumerate(zip(NAMES, (0, 1, 2, 0, 4), strict=True), 1)
    ),
    "utf16.csv": coded("1 11 111 2 21", gap="\t", header="Code\tTitle\n").encode("utf-16"),
    "notes.xlsx": workbook({"Read me": [["Name", "Description"], ["a", "b"]], "Tree": LEVELS}),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_needs_no_flag(write, name):
    assert paths(write(name, SHAPES[name])) == TREE


FLAGGED = {
    "parent.csv": (
        "Ware;Über\nBoats;\nCanoes;Boats\nOpen canoes;Canoes\nRigging;\nRopes;Rigging\n",
        {"parent_column": "Über"},
    ),
    "path.csv": (
        "Nr,Weg\n" + "".join(f"x{n},{p.replace(' > ', '|')}\n" for n, p in enumerate(TREE)),
        {"path_column": "Weg", "path_separator": "|", "key_column": "Nr"},
    ),
    "marks.txt": ("\n".join(TREE).replace(">", "::"), {"path_separator": "::"}),
    "levels.csv": (
        "c,b,a\nOpen canoes,Canoes,Boats\n,Ropes,Rigging\n",
        {"level_column": ["a", "b", "c"]},
    ),
    "places.csv": ("Boats,Canoes,Open canoes\nRigging,Ropes,\n", {"level_column": [1, 2, 3]}),
    "turned.csv": ("Boats,Canoes\nCanoes,Open canoes\nRigging,Ropes\n", {"parent_column": "1"}),
    "ids.csv": (coded("1 11 111 2 21", "id,name\n"), {"code_column": "id"}),
    "tree.conf": (SHAPES["map.yaml"], {"input_format": "yaml"}),
    "tops.xlsx": (
        workbook({"A": LEVELS[:4], "B": [LEVELS[0], *LEVELS[4:]]}),
        {"sheet": ["A", "b"]},
    ),
}


@pytest.mark.parametrize("name", FLAGGED)
def test_flags_say_how_a_file_is_read(write, name):
    content, flags = FLAGGED[name]
    path = write(name, content)
    assert paths(path, **flags) == TREE
    assert arborvec.diff(path, arborvec.read_csv(path, **flags), **flags) == []
    known = arborvec.build(dict(zip(NAMES, np.eye(5), strict=True)), known=path, **flags)
    assert known.ancestors("Open canoes")[:2] == ["Canoes", "Boats"]


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 8)}]\n" for n in range(12)
)
REFUSED = {
    "lfs.txt": ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "Git LFS"),
    "page.vec": ("<!DOCTYPE html>\n<html>Not found</html>", "HTML page"),
    "tree.toml": ("[boats]\nname = 'x'\n", r"\.toml is no format.*--input-format"),
    "feed.xml": ('<?xml version="1.0"?><feed/>', "XML with the root <feed>"),
    "food.txt": ("en: Boats\n\n< en:Boats\nen: Canoes\n", "Open Food Facts"),
    "broken.yaml": ("a: [b\n", "as YAML"),
    "broken.json": ("Boats > Canoes\n", "as JSON"),
    "bomb.yaml": (BOMB, "aliases repeat over"),
    "loop.yaml": ("&a [*a]", "aliases repeat over"),
    "deep.yaml": ("[" * 900 + "]" * 900, "over 100 levels"),
    "deep.json": ('{"a":' * 5000 + "1" + "}" * 5000, "over 100 levels"),
    "deep.md": ("".join(f"{'  ' * n}- a\n" for n in range(120)), "over 100 levels"),
    "deep.opml": (
        "<opml><body>" + '<outline text="a">' * 200 + "</outline>" * 200 + "</body></opml>",
        "over 100 levels",
    ),
    "entities.opml": ('<!DOCTYPE opml [<!ENTITY a "b">]><opml>&a;</opml>', "as XML"),
    "latin.csv": ("name;parent\nNœuds;\n".encode("cp1252"), "--encoding cp1252"),
    "tops.xlsx": (FLAGGED["tops.xlsx"][0], "'A', 'B'.*--sheet"),
    "error.xlsx": (workbook({"S": [*LEVELS, ["Boats", "#N/A"]]}), "S!B7 holds #N/A"),
    "formula.xlsx": (workbook({"S": [*LEVELS, ["Boats", "=A2"]]}), "S!B7 is a formula"),
    "two-paths.csv": ("name,a,b\nx,p > q,r > s\n", "'a', 'b'.*--path-column"),
    "two-levels.csv": ("L1,L2,Tier 1,Tier 2\na,b,c,d\n", "--level-column 'L1'.* or .*'Tier 1'"),
    "two-parents.csv": ("name,parent,broader\na,,\nc,,\nb,a,c\n", "'broader'.*--parent-column"),
    "settings.yaml": ("server:\n  port: 80\n", "'port' holds a value"),
    "few.csv": (
        "id,name,parent_id\n" + "".join(f"{n},{'ab'[n % 2]},{n // 2}\n" for n in range(1, 9)),
        "only 2 values, repeated",
    ),
    "json.csv": ('name,parent\n"{""a"": 1}",\n"{""a"": 2}",\n', "JSON text"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_true_cause(write, name):
    content, cause = REFUSED[name]
    for read in (arborvec.read_csv, arborvec.inspect):
        with pytest.raises(InputError, match=cause):
            read(write(name, content))


def test_codes_with_labels_are_levels_under_any_heading(write):
    content = "Ware Code,Ware Title,Art Code,Art Title\n11,Canoes,1,Boats\n12,Punts,1,Boats\n"
    assert arborvec.read_csv(write("t.csv", content)).edges() == [("11", "1"), ("12", "1")]


def test_a_code_in_full_width_digits_is_the_same_code(write):
    content = "code,name\n11,Farming\n111,Crops\n\uff11\uff11\uff12,Animals\n1121,Cattle\n"
    assert arborvec.read_csv(write("t.csv", content)).ancestors("Cattle") == ["Animals", "Farming"]


def test_an_encoding_is_for_the_file_that_needs_it(write):
    text = "name;parent\nGréement;\nNœuds;Gréement\n"
    old, new = write("old.csv", text.encode("cp1252")), write("new.csv", text)
    assert arborvec.diff(old, new, encoding="cp1252") == []
    with pytest.raises(InputError, match="is UTF-8, so --encoding cp1252 does not fit"):
        arborvec.read_csv(new, encoding="cp1252")


def test_merged_cells_and_zeros_that_only_a_format_shows(write):
    def change(book):
        book["S"].merge_cells("C2:C3")
        book["S"]["A2"].number_format = "00000"

    rows = [["sku", "name", "category"], [7, "Otter", "Canoes"], [8, "Heron", None]]
    tree = arborvec.read_csv(write("t.xlsx", workbook({"S": rows}, change)))
    assert tree.edges() == [("00007", "Canoes"), ("8", "Canoes")]


SHOPS = {
    "woocommerce": "ID,Type,SKU,Name,Description,Categories,Tags,Parent,Attribute 1 name\n"
    '1,variable,B1,Otter,,"Boats > Canoes, Offers",river,,Colour\n'
    "2,variation,,Otter - Red,,,,id:1,Colour\n"
    '3,simple,R1,Oar,,"Rigging > Oars\\, paddles",,,\n',
    "magento": "sku,store_view_code,product_type,categories,name\n"
    'B1,,configurable,"Boats/Canoes,Offers",Otter\nB1,de,configurable,,Fischotter\n'
    'R1,,simple,"Rigging/Oars\\, paddles",Oar\n',
    "shopify": "Handle,Title,Body (HTML),Product Category,Type,Option1 Name,Variant SKU\n"
    "otter,Otter,<p>a</p>,Boats > Canoes,Canoe,Colour,B1\notter,,,,,,B2\n"
    'oar,Oar,,"Rigging > Oars, paddles",Oar,,\n',
}


@pytest.mark.parametrize("shop", SHOPS)
def test_a_shops_export_is_categories_with_items_under_them(write, shop):
    tree = arborvec.read_csv(path := write("products.csv", SHOPS[shop]))
    items = [name for name, kind in zip(tree.names, tree.categories, strict=True) if not kind]
    assert items == ["Otter", *["Otter - Red"] * (shop == "woocommerce"), "Oar"]
    assert tree.ancestors("Otter") == ["Canoes", "Boats"]
    assert tree.ancestors("Oar") == ["Oars, paddles", "Rigging"]
    assert tree.also_under[tree.row("Otter")] == (() if shop == "shopify" else ("Offers",))
    assert sorted(read_source(path).names) == sorted(items)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "id,label_en,label_de,parent_id\n1,Boats,Boote,\n2,Canoes,,1\n"),
        ("t.csv", "id,English,German,parent_id\n1,Boats,Boote,\n2,Canoes,,1\n"),
        ("t.csv", "Level 1 EN,Level 1 DE,Level 2 EN,Level 2 DE\nBoats,Boote,Canoes,\n"),
        ("t.csv", "L1,L2,L1 (German),L2 (German)\nBoats,,Boote,\n,Canoes,,\n"),
        ("t.csv", "l1_id,l1_name_de,l1_name_en,l2_id,l2_name_en\n1,Boote,Boats,2,Canoes\n"),
        (
            "t.json",
            '{"1": {"name": {"en": "Boats", "de": "Boote"}}, "2": {"name": {"en": "Canoes"}, '
            '"parents": ["1"]}}',
        ),
    ],
)
def test_lang_picks_the_name_and_the_others_are_kept(write, tmp_path, name, content):
    path = write(name, content)
    assert paths(path, lang="deu") == ["Boote", "Boote > Canoes"]
    export(Export("t", arborvec.read_csv(path)), tmp_path / "t.ttl", "skos")
    assert paths(tmp_path / "t.ttl", lang="deu")[0] == "Boote"
    assert paths(tmp_path / "t.ttl")[0] == "Boats"


def test_namesakes_in_level_columns_keep_their_own_labels(write, tmp_path):
    rows = "L1 en,L1 de,L2 en,L2 de\nFood,Essen,Other,Anderes\nDrink,Getränke,Other,Sonstige\n"
    german = ["Essen", "Essen > Anderes", "Getränke", "Getränke > Sonstige"]
    export(Export("t", arborvec.read_csv(path := write("t.csv", rows))), tmp_path / "t.ttl", "skos")
    assert paths(tmp_path / "t.ttl", lang="deu") == german
    assert paths(path, level_column=["L1 de", "L2 de"]) == german


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("term_id,name,parent\n1,Kid&#039;s &amp; co,0\n2,b,1\n", "Kid's & co"),
        ("SKU,Name,Categories\nx,b,Kid&#039;s &amp; co\n", "Kid's & co"),
        ("id,name,parent\n1,&amp;,0\n2,b,1\n", "&amp;"),
    ],
)
def test_only_wordpress_has_its_escapes_undone(write, content, name):
    assert paths(write("t.csv", content)) == [name, f"{name} > b"]


def test_a_path_of_records_says_where_its_steps_belong(write, caplog):
    a, b, c, x = ({"id": name, "name": name} for name in "abcx")
    records = [x | {"path": [x], "subCategories": [b]}, c | {"path": [a, b, c]}]
    assert paths(write("t.json", json.dumps(records))) == ["a", "a > b", "a > b > c", "x"]
    assert "1 nodes are also listed under others" in caplog.text


OWN = {
    "t.csv": ",id,name,parent_id,Owner,gold,kind,Owner\n0,1,a,,Ann,no,x,\n1,2,b,1,=Bo,no,,Cy\n",
    "levels.csv": "L1,L2,Owner,gold,kind,Owner\na,,Ann,no,x,\n,b,=Bo,no,,Cy\n",
    "t.yaml": "name: a\nOwner: Ann\ngold: no\nkind: x\n"
    "children: [{name: b, Owner: =Bo, gold: no, Owner (6): Cy}]",
}


@pytest.mark.parametrize("kind", ["csv", "xlsx", "json", "parquet"])
@pytest.mark.parametrize("name", OWN)
def test_other_columns_stay_with_their_nodes_through_an_export(write, tmp_path, name, kind):
    tree = arborvec.read_csv(write(name, OWN[name]))
    cells = [["Ann", "no", "x", ""], ["=Bo", "no", "", "Cy"]]
    assert [list(each.values()) for each in tree.own_cells] == cells
    assert list(tree.own_cells[0])[:3] == ["Owner", "gold", "own kind"]
    export(Export("t", tree), tmp_path / f"out.{kind}", kind)
    assert arborvec.read_csv(tmp_path / f"out.{kind}").own_cells == tree.own_cells
    assert arborvec.read_csv(tree.to_pandas()).own_cells == tree.own_cells


@pytest.mark.slow
def test_other_columns_are_stored_and_follow_their_source(db, write, tmp_path):
    text = "id,name,parent_id,Owner\n1,a,,Ann\n2,b,1,Bo\n"
    arborvec.import_tree(write("t.csv", text), "t", db=db)
    write("t.csv", text.replace("Bo", "Cy"))
    arborvec.update(db=db)
    out = arborvec.export(tmp_path / "out.csv", db=db)
    assert pd.read_csv(out)["Owner"].tolist() == ["Ann", "Cy"]
    assert not arborvec.update(out, dry_run=True, db=db)["changes"]


SKOS = "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "id,name,parent_id\n1,a,\n2,b,1\n3,c,9\n"),
        ("t.csv", "name,parent\na,\nb,a\nc,x\n"),
        ("t.json", '{"id": 2, "parent_id": 1, "name": "a", "children": [{"id": 3, "name": "b"}]}'),
        ("t.obo", "[Term]\nid: a\nis_a: x\n[Term]\nid: b\nis_a: a\n"),
        (
            "t.ttl",
            SKOS
            + '<u:a> s:prefLabel "a"; s:broader <u:x>. <u:b> s:prefLabel "b"; s:broader <u:a>.',
        ),
    ],
)
def test_a_parent_that_is_not_defined_is_counted(write, caplog, name, content):
    assert "a > b" in paths(write(name, content))
    assert "names 1 parent that it does not define" in caplog.text


def test_owl_keeps_a_lone_class(write):
    start = "@prefix o: <http://www.w3.org/2002/07/owl#> .\n"
    start += "@prefix r: <http://www.w3.org/2000/01/rdf-schema#> .\n"
    classes = "".join(f'<u:{name}> a o:Class; r:label "{name}".\n' for name in "abc")
    assert paths(write("t.owl", start + classes + "<u:b> r:subClassOf <u:a>.")) == [
        "a",
        "a > b",
        "c",
    ]


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("t.txt", "Python 3.11\nUSB 3.0\n", ["Python 3.11", "USB 3.0"]),
        ("t.txt", "red wine\nred tea\ncider\n", ["red wine", "red tea", "cider"]),
        ("t.txt", "a\nFamily, Genus\nb\n", ["a", "Family, Genus", "b"]),
        ("t.csv", "a\nFamily, Genus\nb\n", ["a", "Family, Genus", "b"]),
        ("t.csv", pd.Series(["a", "b"]).to_csv(), ["a", "b"]),
        ("t.csv", pd.Series(["a", "b"]).to_csv(index=False), ["a", "b"]),
        ("t.csv", pd.Series(["a", "b"], name="fruit").to_csv(), ["a", "b"]),
        ("t.csv", "name,x\na,0.5\nb,1.5\n", ["a", "b"]),
        ("t.csv", "uri,label_en\nurn:1,a\nurn:2,b\n", ["a", "b"]),
        ("t.tsv", "<urn:1>\ta\n<urn:2>\tb\n", ["a", "b"]),
        ("t.json", '[{"name": "a", "ok": true}, {"name": "b", "ok": false}]', ["a", "b"]),
        ("t.yaml", "- no\n- 007\n", ["no", "007"]),
    ],
)
def test_terms_stay_whole_and_get_no_vector(write, name, content, names):
    found = read_source(write(name, content))
    assert (found.names, found.vectors.shape[1]) == (names, 0)
    assert arborvec.inspect(write(name, content))["first"] == names


def test_counts_may_follow_a_blank(write):
    counts = write("counts.txt", "cat 3\nsea cow 2\n")
    assert read_embeddings({"cat": [1.0], "sea cow": [2.0]}, counts=counts).counts.tolist() == [
        3,
        2,
    ]


def test_a_column_flag_is_refused_where_there_are_no_columns(write, tmp_path):
    np.savez(tmp_path / "v.npz", names=["a"], vectors=[[1.0]])
    for source in (write("v.vec", "a 1 2\n"), tmp_path / "v.npz", {"a": [1.0]}, write("t", "a\n")):
        with pytest.raises(InputError, match="--key-column does not fit"):
            read_source(source, columns=ColumnChoice(key="id"))


def test_a_folder_has_the_columns_of_every_part_unless_it_is_a_delta_table(tmp_path):
    pd.DataFrame({"name": ["a"]}).to_parquet(tmp_path / "0.parquet")
    pd.DataFrame({"name": ["b"], "definition": ["bee"]}).to_parquet(tmp_path / "1.parquet")
    assert read_source(tmp_path).definitions == [None, "bee"]
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta Lake"):
        read_source(tmp_path)


def test_every_row_can_be_had_with_its_cells(write):
    terms, cells = read_rows(write("t.csv", "title,kind,price\na,Item,1\na,,2\n,item,3\n"))
    assert (terms.names, terms.kinds) == (["a", "a", ""], ["item", "", "item"])
    assert cells == {"title": ["a", "a", ""], "kind": ["Item", "", "item"], "price": [*"123"]}


def test_a_read_says_what_it_took_and_what_looks_wrong(write, caplog):
    caplog.set_level("INFO", "arborvec")
    arborvec.read_csv(write("t.csv", "id,parent,trail\nurn:1,,a > b\nurn:2,urn:1,a > c\n"))
    assert "name 'id'; key 'id'; parent 'parent'; unused but kept 'trail'." in caplog.text
    assert "are URIs" in caplog.text and "'trail' holds paths, and is not used" in caplog.text


def test_inspect_prints_the_layout_the_counts_and_the_first_paths(write):
    path = str(write("products.csv", SHOPS["woocommerce"]))
    text = CliRunner().invoke(cli.arborvec, ["inspect", path]).stdout
    assert "path        'Categories'" in text and "Boats > Canoes > Otter > Otter - Red" in text
    found = json.loads(CliRunner().invoke(cli.arborvec, ["inspect", path, "--json"]).stdout)
    assert (found["counts"]["nodes"], found["unused"][:2]) == (8, ["Type", "SKU"])
    assert arborvec.inspect(path, read_as="terms")["counts"]["entities"] == 3
    assert arborvec.inspect(write("l.txt", "a b\n"), read_as="links")["first"] == ["a -> b"]


@pytest.mark.slow
def test_a_recipe_remembers_the_flags(db, write, tmp_path):
    text = "Ware;Über\nGréement;\nNœuds;Gréement\n"
    path = write("t.csv", text.encode("cp1252"))
    arborvec.import_tree(path, "t", encoding="cp1252", parent_column="Über", db=db)
    write("t.csv", (text + "Épissures;Nœuds\n").encode("cp1252"))
    assert arborvec.update(db=db)["added"] == 1
    assert len(arborvec.import_tree(path, "t", db=db)) == 3
    assert arborvec.update(arborvec.export(tmp_path / "out.csv", db=db), db=db)["added"] == 0
    assert arborvec.diff("t", path, encoding="cp1252", parent_column="Über", db=db) == []


def test_a_recipe_comes_back_as_it_was_saved():
    recipe = Recipe(reading=Reading(columns=ColumnChoice(level=("a", "b"), sheet=("S",))))
    assert Recipe.restore(recipe.saved()) == recipe
    for text in (None, "about"):
        recipe = Recipe(arborvec.Nodes("Product", definition_property=text))
        assert Recipe.restore(recipe.saved()) == recipe

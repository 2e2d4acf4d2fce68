"""No command may lose a decision. Each test is a short story in which one could."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from public import (
    cli,
    cli_json,
    command,
    edit_sheet,
    family_rows,
    graph,
    paths,
    read_sheet,
    train_small_model,
    ups,
    whole,
    write_sheet,
)
from rdflib import SKOS, Graph, URIRef

import arborvec

SHOP = """id,name,parent_id,definition
1,Office,,
2,Paper,1,Sheets and pads
3,Writing,1,
4,Cards,2,
5,Notebooks,2,
6,Notepads,2,
7,Pens,3,
8,Pencils,3,
9,Chalk,3,
10,Sports,,
11,Balls,10,
"""
PAPER = """Office > Paper > Cards
Office > Paper > Envelopes
Office > Paper > Notebooks
Office > Paper > Notepads
"""
MUSIC = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix : <http://example.org/> .
:scheme a skos:ConceptScheme .
:keys a skos:Concept; skos:prefLabel "Keyboards"@en; skos:topConceptOf :scheme .
:strings a skos:Concept; skos:prefLabel "Strings"@en, "Saiten"@de; skos:topConceptOf :scheme .
:winds a skos:Concept; skos:prefLabel "Winds"@en; skos:topConceptOf :scheme .
:piano a skos:Concept; skos:prefLabel "Piano"@en; skos:broader :keys, :strings .
:flute a skos:Concept; skos:prefLabel "Flute"@en; skos:broader :winds; skos:related :piano .
:violin a skos:Concept; skos:prefLabel "Violin"@en, "Geige"@de; skos:broader :strings .
:fiddle a skos:Concept; skos:prefLabel "Fiddle"@en; skos:broader :strings .
"""
FOOD = [
    *("apple", "pear", "plum", "peach", "lemon", "lime", "orange", "grapefruit"),
    *("salmon", "cod", "tuna", "trout", "crab", "lobster", "shrimp", "mussels"),
    *("chicken", "duck", "turkey", "beef", "pork", "lamb"),
    *("brie", "cheddar", "parmesan", "ricotta", "breakfast", "lunch", "dinner", "brunch"),
]
ROWS = family_rows(6, 8)[0]


@pytest.fixture(autouse=True)
def folder(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def model(home, tmp_path_factory):
    return train_small_model(tmp_path_factory.mktemp("model"))


@pytest.fixture
def shop(db, write):
    source = write("shop.csv", SHOP)
    arborvec.import_tree(source, "t", db=db)
    return source


@pytest.fixture
def plain(db, tmp_path):
    source = write_sheet(tmp_path / "rows.csv", ROWS)
    arborvec.load(source, "t", search="exact", db=db)
    return source


@pytest.fixture
def food(db, write):
    source = write("food.txt", "\n".join(FOOD))
    arborvec.load(source, "t", categories=True, db=db)
    return source


def run(*lines):
    return [cli(f"{line} --tree t") for line in lines][-1]


def named(db, tree="t"):
    """The nodes by name, with their parent's name as `under`."""
    nodes = whole(db, tree)
    return {
        node["name"]: node | {"key": key, "under": node["parent"] and nodes[node["parent"]]["name"]}
        for key, node in nodes.items()
    }


def entries(db, tree="t"):
    return len(arborvec.history(tree, db=db))


def write_cypher(db, text):
    return arborvec.query(text, write=True, db=db)


def newcomer(name, like):
    vector = json.loads(next(row["vector"] for row in ROWS if row["name"] == like))
    return {"name": name, "count": 5, "vector": json.dumps([x + 0.01 for x in vector])}


def decide_in_shop():
    run(
        "move Cards --under Writing",
        "rename Pens Biros",
        "merge Notepads --into Notebooks",
        "remove Chalk",
        "reject Balls --under Sports",
    )


# Keys and names


def test_remove_spares_a_category_named_like_a_merged_key(db, write):
    write("paper.txt", PAPER)
    run(
        "import tree paper.txt",
        "merge Notepads --into Notebooks",
        "category Notepads --under Paper --member Cards",
    )
    before = paths(db, "t")
    assert named(db)["Notepads"]["key"] != "Notepads"
    run("remove Notebooks", "export --out out.csv", "update")
    assert paths(db, "t") == [path for path in before if not path.endswith("Notebooks")]


def test_a_namesake_in_the_next_file_changes_no_key(db, write):
    first = "Office > Paper > Cards\nOffice > Extras > Clips\nOffice > Other\n"
    first += "Sports > Balls > Footballs\nSports > Balls > Baseballs\nSports > Nets\n"
    write("first.txt", first)
    write("next.txt", first + "Sports > Extras\nSports > Other\n")
    run("import tree first.txt", "remove Other", "rename Extras Bits", "move Cards --under Bits")
    before, old = paths(db, "t"), graph(db, "t")
    run("update next.txt")
    assert paths(db, "t") == sorted([*before, "Sports > Extras", "Sports > Other"])
    now = graph(db, "t")
    assert all(now[key]["name"] == node["name"] for key, node in old.items())
    assert "Other" not in now


def test_a_name_means_the_node_that_has_it_now(db, write):
    write("paths.txt", "Office > Pens\nSports > Bags > Rucksacks\n")
    run("import tree paths.txt", "rename Bags Luggage", "category Bags --under Office")
    run("move Pens --under Bags")
    assert "Office > Bags > Pens" in paths(db, "t")
    run("remove Bags")
    assert named(db).keys() == {"Office", "Pens", "Sports", "Luggage", "Rucksacks"}


@pytest.mark.parametrize("edit", ["merge Notepads --into Notebooks", "remove Notepads"])
def test_a_rename_to_a_name_that_left_adds_no_duplicate(db, write, edit):
    write("paper.txt", PAPER)
    run("import tree paper.txt", edit, "rename Notebooks Notepads")
    before = graph(db, "t")
    assert cli_json("update --tree t")["changes"] == []
    assert whole(db, "t") == before


# A publisher's next file


def test_importing_the_next_file_keeps_every_decision(db, shop, write):
    decide_in_shop()
    before = paths(db, "t")
    write("next.csv", SHOP + "12,Nets,10,\n")
    said = run("import tree next.csv")
    assert paths(db, "t") == sorted([*before, "Sports > Nets"])
    assert "Notepads" in named(db)["Notebooks"]["aliases"]
    assert named(db)["Balls"]["rejected"] == ["10"]
    assert "Cards" in said.stdout + said.stderr


def test_with_replace_the_next_file_wins(db, shop, write):
    decide_in_shop()
    before, source = graph(db, "t"), write("next.csv", SHOP + "12,Nets,10,\n")
    run("import tree next.csv --replace")
    assert arborvec.diff(source, "t", db=db) == [] and len(whole(db, "t")) == 12
    run("undo")
    assert graph(db, "t") == before


# Sheets


def test_the_same_sheet_again_changes_nothing(db, shop, tmp_path):
    run("export --out sheet.csv")
    added = [{"name": "Nets", "parent": "Sports"}, {"name": "Ink", "parent": "Writing"}]
    edit_sheet(tmp_path / "sheet.csv", {}, added)
    run("import tree sheet.csv")
    assert {"Sports > Nets", "Office > Writing > Ink"} < set(paths(db, "t"))
    run("rename Nets 'Goal nets'", "remove Ink")
    before, count = graph(db, "t"), entries(db)
    run("import tree sheet.csv")
    assert whole(db, "t") == before and entries(db) == count


def test_a_sheets_own_move_is_no_change_since_the_export(db, shop, tmp_path):
    run("export --out sheet.csv")
    edit_sheet(tmp_path / "sheet.csv", {"Writing": {"parent": "Sports"}})
    assert "1 edge was edited" in run("import tree sheet.csv").stderr
    assert "Warning" not in run("import tree sheet.csv").stderr


@pytest.mark.parametrize("again", ["update", "update --rebuild", "import tree shop.csv"])
@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [
        ("definition", "My own words", "My own words"),
        ("definition", "", None),
        ("aliases", '["Stationery"]', ["Stationery"]),
        ("kind", "item", "item"),
    ],
)
def test_an_edited_cell_outlasts_the_source(db, write, tmp_path, again, column, cell, value):
    source = write("shop.csv", SHOP)
    rows = [row | {"aliases": '["Pulp"]' * (row["id"] == "2")} for row in read_sheet(source)]
    write_sheet(source, [row | {"kind": "category"} for row in rows])
    run("import tree shop.csv", "export --out sheet.csv")
    edit_sheet(tmp_path / "sheet.csv", {"Paper": {column: cell}})
    run("import tree sheet.csv")
    assert named(db)["Paper"][column] == value
    run(again)
    assert named(db)["Paper"][column] == value


def test_a_sheet_from_before_a_rebuild_deletes_only_its_deleted_row(db, plain, tmp_path):
    run("export --out sheet.csv")
    write_sheet(plain, [*ROWS, newcomer("popular", "hub0") | {"count": 5000}])
    run("update --rebuild")
    before, last = graph(db, "t"), ROWS[-1]["name"]
    edit_sheet(tmp_path / "sheet.csv", {last: None})
    run("import tree sheet.csv --replace")
    assert whole(db, "t").keys() == before.keys() - {last}


@pytest.mark.parametrize("flag", ["", "--replace"])
@pytest.mark.parametrize("part", ["--under Paper", "--under Office --depth 1"])
def test_an_edited_part_goes_back_in_and_touches_nothing_else(db, shop, tmp_path, part, flag):
    before = graph(db, "t")
    run(f"export {part} --out part.csv")
    edit_sheet(tmp_path / "part.csv", {"Paper": {"name": "Stationery"}})
    before["2"]["name"] = "Stationery"
    run(f"import tree part.csv {flag}")
    assert whole(db, "t") == before
    run("update")
    assert whole(db, "t") == before


def test_a_row_deleted_from_a_part_is_the_only_one_to_go(db, shop, tmp_path):
    before = graph(db, "t")
    run("export --under Paper --out part.csv")
    edit_sheet(tmp_path / "part.csv", {"Cards": None})
    refusal = command("import tree part.csv --tree t")
    assert refusal.returncode and "--replace" in refusal.stderr and graph(db, "t") == before
    run("import tree part.csv --replace", "update")
    assert whole(db, "t") == {key: node for key, node in before.items() if key != "4"}


def test_an_edited_path_cell_is_obeyed_or_reported(db, shop, tmp_path):
    run("export --out sheet.csv")
    edit_sheet(tmp_path / "sheet.csv", {"Cards": {"path": "Office > Writing > Cards"}})
    done = command("import tree sheet.csv --tree t")
    reported = any("path" in line and "Cards" in line for line in done.stderr.splitlines())
    assert reported or named(db)["Cards"]["under"] == "Writing"


# SKOS


@pytest.mark.parametrize("parent", ["Keyboards", "Strings"])
def test_a_cycle_through_either_parent_is_refused(db, write, parent):
    write("music.ttl", MUSIC)
    run("import tree music.ttl", "merge Fiddle --into Violin")
    before = graph(db, "t")
    refusal = command(f"move {parent} --under Piano --tree t")
    assert refusal.returncode and "cycle" in refusal.stderr
    assert whole(db, "t") == before


@pytest.mark.parametrize("parent", ["Keyboards", "Strings"])
def test_a_skos_rejection_merge_and_removal_outlast_an_update(db, write, tmp_path, parent):
    write("music.ttl", MUSIC)
    run("import tree music.ttl", f"reject Piano --under {parent}")
    run("merge Fiddle --into Violin", "remove Flute", "update", "export --out out.ttl")
    nodes = named(db)
    assert nodes.keys() == {"Keyboards", "Strings", "Winds", "Piano", "Violin"}
    assert nodes[parent]["key"] not in ups(nodes["Piano"])
    assert "Fiddle" in nodes["Violin"]["aliases"]
    rdf = Graph().parse(tmp_path / "out.ttl")
    broader = rdf.objects(URIRef("http://example.org/piano"), SKOS.broader)
    assert parent not in {str(label) for up in broader for label in rdf.objects(up, SKOS.prefLabel)}


# Categories


def test_a_rebuild_keeps_categories_removed_and_merged(db, food):
    before = named(db)
    removed, merged, survivor = (before[item]["under"] for item in ("duck", "crab", "cod"))
    assert len({removed, merged, survivor}) == 3
    arborvec.remove(removed, db=db)
    arborvec.merge(merged, survivor, db=db)
    for _ in range(2):
        run("update --rebuild")
        nodes = named(db)
        assert not {removed, merged} & nodes.keys() and set(FOOD) <= nodes.keys()
        assert nodes["crab"]["under"] == survivor and merged in nodes[survivor]["aliases"]


def test_a_rebuild_folds_no_pair_that_is_kept_apart(db, food):
    arborvec.add(["lemons"], db=db)
    arborvec.keep_apart("lemon", "lemons", db=db)
    run("update --rebuild")
    assert {"lemon", "lemons"} <= named(db).keys()


def test_a_rebuild_folds_no_item_into_one_that_was_moved(db, food):
    arborvec.add(["limes"], db=db)
    run("move limes --under dinner", "update --rebuild")
    nodes = named(db)
    assert nodes["limes"]["under"] == "dinner"
    assert "lime" in nodes and nodes["lime"]["under"] == nodes["lemon"]["under"]


@pytest.fixture
def twice_salmon(db, tmp_path):
    rows = [{"sku": f"S{place}", "name": name} for place, name in enumerate(FOOD)]
    source = write_sheet(tmp_path / "food.csv", [*rows, {"sku": "X2", "name": "salmon"}])
    arborvec.load(source, "t", categories=True, db=db)
    return source, rows


@pytest.mark.parametrize("flag", ["", "--rebuild"])
def test_a_folded_row_that_becomes_another_thing_is_an_entity_again(db, twice_salmon, flag):
    source, rows = twice_salmon
    write_sheet(source, [*rows, {"sku": "X2", "name": "walnut oil"}])
    run(f"update {flag}")
    nodes = named(db)
    assert "walnut oil" in nodes and nodes["walnut oil"]["key"] == "X2"
    assert nodes["salmon"]["key"] == f"S{FOOD.index('salmon')}"


@pytest.mark.parametrize("kind", ["csv", "json", "ttl", "graphml"])
def test_an_export_has_the_id_of_every_row(twice_salmon, tmp_path, kind):
    run(f"export --out out.{kind}")
    assert "X2" in (tmp_path / f"out.{kind}").read_text("utf-8")


# Undo and merge


def take_away(edit, source):
    """Make m0x0 lose its place."""
    if edit.startswith("update"):
        write_sheet(source, [row for row in ROWS if row["name"] != "m0x0"])
    run(edit)


LOSSES = ["remove m0x0", "merge m0x0 --into m1x0", "update", "update --rebuild"]
LOSSES += ["load rows.csv --replace --p 1 --search exact"]


@pytest.mark.parametrize("edit", LOSSES)
def test_undo_brings_back_predictions(db, plain, model, edit):
    arborvec.predict(model, top=3, db=db)
    before, scores = graph(db, "t"), arborvec.trees(db=db)[0]["models"]
    assert len(before["m0x0"]["guesses"]) == 3
    take_away(edit, plain)
    run("undo")
    assert whole(db, "t") == before and arborvec.trees(db=db)[0]["models"] == scores


@pytest.mark.parametrize("edit", [*LOSSES, "move m0x0 --under hub3"])
def test_undo_brings_back_your_properties_on_edges(db, plain, edit):
    notes = "MATCH (e:Entity)-[r:PARENT]->() RETURN e.key AS key, r.note AS note ORDER BY key"
    write_cypher(db, "MATCH (e:Entity)-[r:PARENT]->() SET r.note = 'checked ' + e.key")
    before = arborvec.query(notes, db=db)
    take_away(edit, plain)
    run("undo")
    assert arborvec.query(notes, db=db) == before


def test_merge_hands_your_relationships_to_the_survivor(db, shop):
    write_cypher(
        db,
        """MATCH (e:Entity {name: 'Notepads'})
        CREATE (:Product {sku: 1})-[:FILED_IN {since: 2020}]->(e)-[:OWNED_BY]->(:Team {sku: 2})""",
    )
    yours = """MATCH (mine:Product|Team)-[r]-(e)
        RETURN e:Entity AS filed, e.name AS name, type(r) AS type, properties(r) AS properties,
          startNode(r) = mine AS inward ORDER BY mine.sku"""
    before = arborvec.query(yours, db=db)
    run("merge Notepads --into Notebooks")
    assert arborvec.query(yours, db=db) == [row | {"name": "Notebooks"} for row in before]
    run("undo")
    assert arborvec.query(yours, db=db) == before


@pytest.mark.parametrize(
    ("rejection", "merge", "child", "parent"),
    [
        ("Cards --under Writing", "Paper --into Writing", "Cards", "Writing"),
        ("Cards --under Paper", "Paper --into Writing", "Cards", "Writing"),
        ("Cards --under Sports", "Cards --into Notepads", "Notepads", "Sports"),
    ],
    ids=["the survivor was rejected", "the merged one was rejected", "the merged one rejected"],
)
def test_merge_keeps_rejections_in_force(db, shop, write, rejection, merge, child, parent):
    run(f"reject {rejection}", f"merge {merge}")
    write("next.csv", SHOP.replace("6,Notepads,2", "6,Notepads,10"))
    for _ in range(2):
        nodes = named(db)
        assert nodes[child]["under"] != parent and nodes[parent]["key"] in nodes[child]["rejected"]
        run("update next.csv")


# Rows that come and go


@pytest.mark.parametrize("missing", ["Cards", "Writing", "Pens", "Notebooks", "Notepads", "Chalk"])
def test_a_decision_outlasts_a_run_without_its_row(db, shop, tmp_path, missing):
    decide_in_shop()
    before, rows = graph(db, "t"), read_sheet(shop)
    (gone,) = [row for row in rows if row["name"] == missing]
    risen = {"parent_id": gone["parent_id"]}
    rest = [row | (risen if row["parent_id"] == gone["id"] else {}) for row in rows if row != gone]
    write_sheet(tmp_path / "short.csv", rest)
    run("update short.csv", "update shop.csv")
    fields = ("name", "parent", "aliases", "rejected")
    after = whole(db, "t")
    assert after.keys() == before.keys() and after["4"]["pinned"]
    assert all(after[key][field] == before[key][field] for key in before for field in fields)


@pytest.mark.parametrize("flag", ["", "--rebuild"])
@pytest.mark.parametrize("missing", ["m0x0", "hub3", "m1x0"])
def test_a_decision_on_a_computed_tree_outlasts_a_run_without_its_row(db, plain, missing, flag):
    rejected = graph(db, "t")["m1x0"]["parent"]
    run("move m0x0 --under hub3", "rename m0x0 mine", f"reject m1x0 --under {rejected}")
    write_sheet(plain, [row for row in ROWS if row["name"] != missing])
    run(f"update {flag}")
    assert missing not in whole(db, "t")
    write_sheet(plain, ROWS)
    run(f"update {flag}")
    nodes = whole(db, "t")
    assert [nodes["m0x0"][field] for field in ("name", "parent", "pinned")] == [
        "mine",
        "hub3",
        True,
    ]
    assert nodes["m1x0"]["rejected"] == [rejected]


@pytest.mark.parametrize("flag", ["", "--rebuild"])
def test_a_waiting_newcomer_keeps_its_decisions_when_the_source_gains_it(db, plain, flag):
    write_sheet(Path("new.csv"), [newcomer("new", "hub2")])
    run("add new.csv --confidence 1")
    best = arborvec.waiting(db=db)[0]["suggestions"][0]["parent_key"]
    run(f"reject new --under {best}", "rename new mine")
    write_sheet(plain, [*ROWS, newcomer("new", "hub2")])
    run(f"update {flag}")
    node = whole(db, "t")["new"]
    assert (node["name"], node["rejected"]) == ("mine", [best])


@pytest.mark.parametrize("flag", ["", "--rebuild"])
def test_a_waiting_newcomer_keeps_its_decisions_when_the_taxonomy_gains_it(db, shop, write, flag):
    write("new.csv", "id,name\n12,Nets\n")
    run("add new.csv --confidence 1", "reject Nets --under Sports", "rename Nets Goals")
    shop.write_text(SHOP + "12,Nets,10,\n")
    run(f"update {flag}")
    node = whole(db, "t")["12"]
    assert (node["name"], node["rejected"]) == ("Goals", ["10"])


def test_a_removed_key_that_is_added_again_keeps_its_rejection(db, plain):
    rejected = graph(db, "t")["m1x0"]["parent"]
    write_sheet(Path("again.csv"), [newcomer("m1x0", rejected)])
    run(f"reject m1x0 --under {rejected}", "remove m1x0", "add again.csv")
    for _ in range(2):
        assert whole(db, "t")["m1x0"]["rejected"] == [rejected]
        run("update --rebuild")


def test_a_replacing_load_keeps_pins_under_your_categories(db, plain):
    run("category Shelf --under hub0 --member m1x0", "category Box --under Shelf --member m2x0")
    run("load rows.csv --replace --search exact")
    nodes = named(db)
    wanted = {"Shelf": "hub0", "m1x0": "Shelf", "Box": "Shelf", "m2x0": "Box"}
    assert {name: nodes[name]["under"] for name in wanted if name in nodes} == wanted
    assert nodes["m1x0"]["pinned"] and nodes["Shelf"]["kind"] == "category"


@pytest.mark.parametrize("flag", ["", "--rebuild"])
def test_a_corrected_known_file_is_followed(db, write, flag):
    write_sheet(Path("rows.csv"), ROWS)
    known = write("known.csv", "child,parent\nm0x0,hub1\nm1x0,hub2\nm2x0,hub3\n")
    run("load rows.csv --known known.csv --search exact", "move m2x0 --under hub5")
    known.write_text("child,parent\nm0x0,hub4\nm2x0,hub4\nm3x0,hub0\n")
    run(f"update {flag}")
    nodes = whole(db, "t")
    assert {key: node["parent"] for key, node in nodes.items() if node["known"]} == {
        "m0x0": "hub4",
        "m3x0": "hub0",
    }
    assert nodes["m2x0"]["parent"] == "hub5"


@pytest.mark.parametrize("kind", ["taxonomy", "vectors"])
def test_a_dry_run_lists_every_change_of_the_real_run(db, write, kind):
    if kind == "taxonomy":
        rows = [row | {"kind": "category"} for row in read_sheet(write("rows.csv", SHOP))]
        edits = [{"name": "Desk"}, {"definition": "New"}, {"kind": "item"}, {"parent_id": "10"}]
        edits += [{"aliases": '["Jotters"]'}]
    else:
        rows = [row | {"id": f"k{place}"} for place, row in enumerate(ROWS)]
        edits = [{"name": "peak"}, {"definition": "New"}, {"count": 7}, {"aliases": '["hub"]'}]
        edits += [{"vector": ROWS[-1]["vector"]}]
    write_sheet(Path("rows.csv"), rows)
    run("import tree rows.csv" if kind == "taxonomy" else "load rows.csv --search exact")
    changed = [row | edit for row, edit in zip(rows, edits, strict=False)]
    write_sheet(Path("rows.csv"), [*changed, *rows[len(edits) : -1], rows[-1] | {"id": "fresh"}])
    before, count = graph(db, "t"), entries(db)
    preview = arborvec.update(dry_run=True, db=db)
    assert graph(db, "t") == before and entries(db) == count
    assert arborvec.update(db=db) == preview
    listed = {row["key"] for row in preview["changes"]}
    assert listed >= {row["id"] for row in changed} | {rows[-1]["id"], "fresh"}


# Backup, restore and drop


def empty(db):
    write_cypher(db, "MATCH (n) DETACH DELETE n")


@pytest.mark.parametrize("name", [None, "copy"])
def test_a_backup_restores_the_whole_tree_in_an_empty_database(db, plain, model, tmp_path, name):
    write_sheet(Path("new.csv"), [newcomer("new", "hub2")])
    arborvec.predict(model, top=3, db=db)
    states = []
    for edit in (
        "move m0x0 --under hub3",
        "rename m1x0 mine",
        "merge m2x0 --into m2x1",
        "remove m3x0",
        "reject m4x0 --under hub4",
        "category Shelf --member m5x0",
        "add new.csv --confidence 1",
        "clusters",
    ):
        states.append(graph(db, "t"))
        run(edit)

    def seen(tree):
        asked = {"asked": json.loads(newcomer("asked", "m3x3")["vector"])}
        (listed,) = arborvec.trees(db=db)
        looks = (arborvec.history(tree, db=db), arborvec.waiting(tree, db=db))
        return whole(db, tree), *looks, arborvec.suggest(asked, tree, db=db), listed | {"name": ""}

    before = seen("t")
    arborvec.backup("t", tmp_path / "t.backup", db=db)
    assert seen("t") == before
    empty(db)
    arborvec.restore(tmp_path / "t.backup", tree=name, db=db)
    tree = name or "t"
    assert seen(tree) == before
    assert arborvec.update(tree=tree, db=db)["changes"] == []
    while entries(db, tree) > len(states) + 1:
        arborvec.undo(tree, db=db)
    for state in reversed(states):
        arborvec.undo(tree, db=db)
        assert whole(db, tree) == state


def test_a_restored_tree_keeps_its_decisions_through_an_update(db, shop):
    decide_in_shop()
    run("category Gifts --under Office --member Biros", "backup --out t.backup")
    before = graph(db, "t")
    cli("drop t --no-backup")
    cli("restore t.backup")
    run("update shop.csv")
    assert whole(db, "t") == before


def test_a_copy_beside_the_original_is_a_tree_of_its_own(db, shop):
    decide_in_shop()
    before = graph(db, "t")
    run("backup --out t.backup")
    cli("restore t.backup --tree copy")
    cli("undo --tree copy")
    cli("drop copy --no-backup")
    assert whole(db, "t") == before and entries(db) == 6


def test_restoring_over_a_tree_needs_replace(db, shop, tmp_path):
    saved = graph(db, "t")
    arborvec.backup("t", tmp_path / "t.backup", db=db)
    decide_in_shop()
    before = graph(db, "t")
    with pytest.raises(arborvec.StateError, match="replace"):
        arborvec.restore(tmp_path / "t.backup", db=db)
    assert graph(db, "t") == before
    arborvec.restore(tmp_path / "t.backup", replace=True, db=db)
    assert whole(db, "t") == saved


@pytest.mark.parametrize("share", [0, 0.5, 0.97])
def test_a_backup_that_is_cut_short_leaves_the_old_state(db, shop, tmp_path, share):
    file = tmp_path / "t.backup"
    arborvec.backup("t", file, db=db)
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    decide_in_shop()
    before = graph(db, "t"), arborvec.history(db=db)
    with pytest.raises(arborvec.ArborvecError):
        arborvec.restore(file, replace=True, db=db)
    assert [tree["name"] for tree in arborvec.trees(db=db)] == ["t"]
    assert (whole(db, "t"), arborvec.history(db=db)) == before


@pytest.mark.slow
def test_a_restore_that_is_killed_leaves_the_old_state_or_the_new(db, write, tmp_path):
    def size():
        return arborvec.query("RETURN COUNT { (n:Entity) } AS n", db=db)[0]["n"]

    arborvec.import_tree(write("big.txt", "".join(f"A > {n}\n" for n in range(6000))), "t", db=db)
    arborvec.backup("t", tmp_path / "t.backup", db=db)
    new = graph(db, "t")
    empty(db)
    arborvec.import_tree(write("shop.csv", SHOP), "t", db=db)
    old, first = graph(db, "t"), size()
    restoring = [sys.executable, "-m", "arborvec", "restore", "t.backup", "--replace"]
    with subprocess.Popen(restoring) as process:
        while process.poll() is None and size() == first:
            time.sleep(0.01)
        process.kill()
    # A commit that was on its way may still land.
    time.sleep(0.5)
    assert [tree["state"] for tree in arborvec.trees(db=db)] == ["ready"]
    assert whole(db, "t") in (old, new)
    arborvec.restore(tmp_path / "t.backup", replace=True, db=db)
    assert whole(db, "t") == new and size() == len(new) + 1


def test_drop_first_saves_a_tree_with_decisions(db, shop):
    decide_in_shop()
    before = graph(db, "t"), arborvec.history(db=db)
    saved = arborvec.drop("t", db=db)["backup"]
    assert arborvec.trees(db=db) == []
    arborvec.restore(saved, db=db)
    assert (whole(db, "t"), arborvec.history(db=db)) == before
    done = cli("drop t")
    assert str(Path(saved).parent) in done.stdout + done.stderr and Path(saved).is_file()


@pytest.mark.parametrize("decided", [False, True])
def test_drop_saves_nothing_when_told_not_to_or_when_nothing_was_decided(db, shop, decided):
    if decided:
        run("rename Pens Biros")
    assert not arborvec.drop("t", backup=not decided, db=db).get("backup")
    assert arborvec.trees(db=db) == []

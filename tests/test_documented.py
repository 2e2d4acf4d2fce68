"""What the user docs show keeps working as shown: its names, fields, counts and columns."""

import dataclasses
import json
import re
from pathlib import Path

import numpy as np
import pandas
import pytest
from public import cli, cli_json, command, family_rows, graph, read_sheet, write_sheet

import arborvec

COLUMNS = ["name", "parent", "key", "parent_key", "distance", "score", "power", "rank", "depth"]
COLUMNS += ["pinned", "path", "kind", "aliases", "definition"]
COUNTS = ["added", "removed", "moved", "renamed", "changed"]
ENTRY = ["number", "time", "action", "summary", *COUNTS]
EDITS = [
    "move Woks --under 'Kitchen appliances'",
    "rename Mugs 'Mugs and cups'",
    "merge Stockpots --into Saucepans",
    "remove 'Rolling pins'",
    "category 'Hot drinks' --under 'Kitchen appliances' --member Kettles --member 'Coffee makers'",
]


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("sample")


@pytest.fixture
def shop(db):
    return cli("import tree taxonomy.txt --tree shop")


@pytest.fixture(scope="module")
def words():
    return arborvec.build(arborvec.sample_path())


def table(text, first):
    """The header and the rows of the printed table whose first column is `first`."""
    lines = text.splitlines()
    start = next(at for at, line in enumerate(lines) if line.split()[:1] == [first])
    end = next((at for at in range(start, len(lines)) if not lines[at].strip()), None)
    header, _, *rows = (re.split(r" {2,}", line.strip()) for line in lines[start:end])
    return header, rows


def said(done):
    return done.stdout + done.stderr


def test_the_functions_and_types_of_the_python_page_exist():
    names = """build load import_tree read read_csv suggest add waiting accept move rename merge
        remove reject category keep_apart update diff history undo trees query clusters show browse
        review export report evaluate_edges evaluate_paths evaluate_lca evaluate_hypernyms
        evaluate_placement train predict poster import_wordnet import_links connect LocalServer
        drop demo sample_path Hierarchy Rows Nodes Database"""
    assert [name for name in names.split() if not callable(getattr(arborvec, name, None))] == []
    errors = (arborvec.InputError, arborvec.DatabaseError, arborvec.StateError)
    assert all(issubclass(error, arborvec.ArborvecError) for error in errors)


def test_the_readmes_categories(db):
    done = cli("load tags.txt --categories --tree tags")
    filed = "Filed 106 items under 27 categories, 13 of them at the top. Folded 7 variants."
    assert f"{filed} 2 are in 'Other'." in said(done)
    nodes = graph(db, "tags")
    assert {"Tomatoes", "tomatos"} == set(nodes["tomato"]["aliases"])
    assert nodes["fruit"]["kind"] == "category" and {"pear", "peas"} < nodes.keys()
    assert nodes[nodes["green tea"]["parent"]]["name"] == "herbs"
    cli("export --tree tags --out tags.html")
    assert "nutmeg" in Path("tags.html").read_text("utf-8")


def test_suggestions_with_no_database():
    lines = cli("suggest newcomers.txt --taxonomy taxonomy.txt --top 2").stdout.splitlines()
    assert lines[0] == "Air fryers" and lines[2] == (
        '          beside "Toasters", "Food processors", "Blenders"'
    )
    assert re.fullmatch(r"  0\.9\d  Kitchen > Kitchen appliances", lines[1])
    assert re.fullmatch(r"  0\.0\d  Kitchen > Cookware", lines[3])
    rows = arborvec.suggest("newcomers.txt", taxonomy="taxonomy.txt", out="suggestions.csv")
    fields = "name rank parent parent_key score distance key path reason duplicate duplicate_key"
    assert len(rows) == 60 and rows[0].keys() >= set(fields.split())
    assert max(row["score"] for row in rows if row["name"] == "Gift cards") < 0.2
    first, *others = read_sheet(Path("suggestions.csv"))
    assert len(others) == 11 and first["parent_2"] == "Kitchen > Cookware"


def test_what_to_expect_of_placement():
    printed = cli("evaluate placement --taxonomy taxonomy.txt").stdout
    assert "Hid 66 leaves of 88 nodes, and placed them again." in printed
    header, rows = table(printed, "method")
    assert header == ["method", "first_guess", "top_five", "mrr", "wu_palmer"]
    assert {row[0]: float(row[1]) for row in rows} == pytest.approx(
        {
            "learnt ranker": 0.7727,
            "nearest node": 0.2576,
            "nearest inner node": 0.5152,
            "neighbours' vote": 0.3939,
        },
        abs=0.035,
    )


def test_filing_newcomers_in_a_stored_tree(db, shop):
    assert "The taxonomy has 88 nodes, 6 of them at the top, 82 edges and 3 levels." in said(shop)
    printed = cli("add newcomers.txt --tree shop --confidence 0.7").stdout
    assert table(printed, "added") == (["added", "skipped", "waiting"], [["8", "0", "4"]])
    header, rows = table(cli("waiting --tree shop").stdout, "name")
    assert header == ["name", "parent", "score", "parent_key"]
    assert {row[0]: row[1] for row in rows} == {
        "Teacups": "Tableware",
        "Chisels": "Hand tools",
        "Lavender": "Bedding",
        "Gift cards": "Storage",
    }
    first = arborvec.waiting("shop", db=db)[0]
    assert first["name"] == "Teacups" and len(first["suggestions"]) == 5
    assert first["suggestions"][0].keys() >= {"parent", "parent_key", "score"}
    assert cli_json("accept --confidence 0.5 --tree shop") == {"added": 1, "waiting": 3}
    cli("move Lavender --under Garden --tree shop")
    cli("reject 'Gift cards' --under Storage --tree shop")
    nodes = graph(db, "shop")
    assert [nodes[key]["parent"] for key in ("Teacups", "Lavender")] == ["Tableware", "Garden"]
    assert nodes["Gift cards"]["rejected"] == ["Storage"] and nodes["Teacups"]["pinned"]
    assert "Storage" not in [guess[1] for guess in nodes["Gift cards"]["guesses"]]
    cli("export --out shop.csv")
    assert len(read_sheet(Path("shop.csv"))) == 88 + 10


def test_keeping_a_tree(shop):
    assert [cli_json(line) for line in EDITS] == [
        {"name": "Woks", "parent": "Kitchen appliances"},
        {"key": "Mugs", "before": "Mugs", "name": "Mugs and cups"},
        {"name": "Stockpots", "into": "Saucepans", "children_moved": 0},
        {"name": "Rolling pins", "children_moved": 0},
        {"name": "Hot drinks", "key": "Hot drinks", "parent": "Kitchen appliances"},
    ]
    header, rows = table(cli("history --limit 2").stdout, "number")
    assert header == ENTRY and re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", rows[0][1])
    assert [[row[0], *row[2:]] for row in rows] == [
        ["6", "category", "'Hot drinks' under 'Kitchen appliances'", "1", "0", "2", "0", "0"],
        ["5", "remove", "'Rolling pins'", "0", "1", "0", "0", "0"],
    ]
    may = Path("taxonomy.txt").read_text().replace("Tableware > Bowls", "Cookware > Bowls")
    Path("may.txt").write_text(
        may.replace("Kitchen appliances > Toasters", "Bakeware > Pie dishes")
    )
    done = cli("update may.txt --dry-run")
    assert all(name in done.stderr for name in ("'Woks'", "'Kettles'", "'Coffee makers'"))
    assert "1 added, 1 removed, 1 moved, 0 renamed" in said(done) and "dry run" in said(done)
    assert table(done.stdout, "change") == (
        ["change", "name", "before", "after"],
        [
            ["added", "Pie dishes", "-", "Bakeware"],
            ["removed", "Toasters", "Kitchen appliances", "-"],
            ["moved", "Bowls", "Tableware", "Cookware"],
        ],
    )
    assert cli_json("update may.txt").keys() >= {"tree", "changes", *COUNTS}
    assert "2 added, 3 removed, 4 moved, 1 renamed." in said(cli("diff taxonomy.txt shop"))
    rows = cli_json("diff taxonomy.txt shop")
    rows = [[row[field] for field in ("change", "key", "before", "after")] for row in rows]
    assert ["renamed", "Mugs", "Mugs", "Mugs and cups"] in rows
    assert ["removed", "Stockpots", "Cookware", None] in rows
    assert cli_json("trees")[0]["stale"] is False
    Path("may.txt").write_text(may)
    assert cli_json("trees")[0]["stale"] is True
    undone = cli_json("undo")
    assert list(undone) == ENTRY and (undone["number"], undone["action"]) == (7, "update")
    assert cli_json("query changes")[0]["action"] == "category"
    cli("history --clear")
    assert cli_json("history") == []


def test_an_entity_is_named_by_key_name_path_or_alias(db, shop):
    cli(EDITS[1])
    cli(EDITS[2])
    for name, key in (
        ("Mugs", "Mugs"),
        ("Mugs and cups", "Mugs"),
        ("Kitchen > Cookware", "Cookware"),
        ("Stockpots", "Saucepans"),
    ):
        cli(f"move '{name}' --under Garden")
        assert graph(db, "shop")[key]["parent"] == "Garden"
        cli(f"move '{key}' --under ''")
        assert graph(db, "shop")[key]["parent"] == ""


def test_exports(db, shop):
    cli(EDITS[2])
    cli("export --tree shop --under Kitchen --depth 1 --out rules.txt")
    stamp, *rules = Path("rules.txt").read_text().splitlines()
    assert re.fullmatch(r"# arborvec format \d: a term => itself and the terms below it", stamp)
    assert "Kitchen => Kitchen, Cookware, Bakeware, Kitchen appliances, Tableware" in rules
    assert "Saucepans => Saucepans, Stockpots" in rules
    cli("export --tree shop --under Kitchen --out kitchen.png")
    assert Path("kitchen.png").read_bytes().startswith(b"\x89PNG")
    for out in ("shop.csv", "shop.xlsx", "shop.parquet", "shop.txt --format paths"):
        cli(f"export --tree shop --out {out}")
    assert "Kitchen > Cookware > Woks" in Path("shop.txt").read_text()
    rows = {row["name"]: row for row in read_sheet(Path("shop.csv"))}
    assert len(rows) == 87 and rows["Woks"].keys() >= {*COLUMNS, "format", "origin"}
    assert list(rows["Woks"])[:2] == ["name", "parent"] and rows["Kitchen"]["parent"] == ""
    cells = [rows["Saucepans"][column] for column in ("path", "kind", "aliases", "depth")]
    assert cells == ["Kitchen > Cookware > Saucepans", "category", '["Stockpots"]', "3"]
    assert set(pandas.read_parquet("shop.parquet")) >= set(COLUMNS)
    before = graph(db, "shop")
    cli("import tree shop.xlsx --tree shop")
    assert graph(db, "shop") == before


def test_looking_at_a_tree(db, shop):
    assert cli("show Cookware").stdout.splitlines()[:4] == [
        "(root)",
        "└─ Kitchen",
        "   └─ Cookware  ◀",
        "      ├─ Casserole dishes",
    ]
    assert "/browser/" in arborvec.browse("Cookware", db=db).url
    (tree,) = cli_json("trees")
    fields = "name state entities height power p metric order search lang format models waiting"
    assert tree.keys() >= {*fields.split(), "stale"}
    assert [tree[field] for field in ("name", "entities", "height")] == ["shop", 88, 3]
    stored = "ancestors breadcrumb changes children disagreements discoveries hypernyms lca path"
    assert all(name in cli("query").stdout for name in [*stored.split(), "rollup", "siblings"])
    ancestors = cli_json("query ancestors name=Woks --tree shop")
    assert [row["name"] for row in ancestors][:2] == ["Cookware", "Kitchen"]
    assert cli_json("query lca a=Woks b=Mugs --tree shop")[0]["name"] == "Kitchen"
    assert "Kitchen > Cookware > Woks" in cli("query breadcrumb name=Woks").stdout
    tops = "query 'MATCH (e:Entity {tree: $tree, depth: $d}) RETURN e.name' tree=shop d:=1"
    assert len(cli_json(tops)) == 6
    cli("drop shop")
    assert cli_json("trees") == []


def test_the_python_page_on_a_stored_tree(db):
    tree = arborvec.load(arborvec.sample_path(), "words", p=0.6, limit=3000)
    assert isinstance(tree, arborvec.Hierarchy) and len(tree) == 3000
    rows = arborvec.query("children", tree="words", name="food", limit=2)
    assert isinstance(rows, arborvec.Rows) and isinstance(rows, list) and len(rows) == 2
    assert all(tree.ancestors(row["name"])[0] == "food" and row["distance"] > 0 for row in rows)
    assert arborvec.move("fruit", "food", "words") == {"name": "fruit", "parent": "food"}
    history = arborvec.history("words").to_pandas()
    assert list(history) == ENTRY and list(history["action"]) == ["move", "load"]


def test_the_python_page_on_a_tree_in_memory(words):
    assert len(words) == len(words.keys) == len(words.names) == 10_000
    for column in ("parents", "distance", "score", "power", "depth"):
        assert getattr(words, column).shape == (10_000,)
    assert ((words.parents == -1) == (words.depth == 1)).all()
    assert words.ancestors("violin")[:4] == ["piano", "guitar", "music", "live"]
    assert words.ancestors("banana")[:3] == ["fruit", "apple", "sweet"]
    assert "banana" in words.children("fruit")
    part = words.subtree("fruit", depth=2)
    assert isinstance(part, arborvec.Hierarchy) and {"fruit", "banana"} < set(part.names)
    common = words.lca(["violin", "soup"], ["drum", "potato"])
    assert len(common) == 2 and common[0] in words.ancestors("violin")
    assert sum(row["size"] for row in words.cut(percentile=90)) == 10_000
    assert set(words.to_pandas()) >= set(COLUMNS)
    assert words.to_networkx().has_edge("banana", "fruit")
    first, second = np.random.default_rng(0).integers(len(words), size=(2, 1_000_000))
    assert words.lca_rows(first, second).shape == (1_000_000,)
    assert "<details" in words._repr_html_()


def test_the_sources_that_python_takes():
    vectors = {"cat": [1.0, 0.1], "kitten": [1.0, 0.2], "rock": [-1.0, 0.3]}
    counts = {"cat": 9, "kitten": 3, "rock": 5}
    frame = pandas.DataFrame({"name": list(vectors), "vector": list(vectors.values())})
    for tree in (
        arborvec.build(vectors, counts=counts),
        arborvec.build(frame, counts=counts),
        arborvec.build(np.array(list(vectors.values())), names=list(vectors), counts=counts),
    ):
        assert list(tree.names) == ["cat", "rock", "kitten"] and "kitten" in tree.children("cat")
    for known in (
        [("kitten", "rock")],
        pandas.DataFrame({"child": ["kitten"], "parent": ["rock"]}),
    ):
        assert arborvec.build(vectors, known=known).ancestors("kitten")[0] == "rock"


def test_a_column_in_doubt_is_asked_for():
    rows = [{"title": f"Book {row % 2}", "heading": f"Part {row}"} for row in range(6)]
    write_sheet(Path("sections.csv"), rows)
    done = command("build sections.csv --out tree.csv")
    assert done.returncode and "only 2 different values in 6 rows" in done.stderr
    assert "--name-column" in done.stderr and "'heading'" in done.stderr


def test_several_parents_and_clusters(db):
    write_sheet(Path("rows.csv"), family_rows()[0])
    cli("load rows.csv --tree t --parents 3 --metric l2 --p 0.9 --search exact")
    clusters = cli_json("clusters --tree t --percentile 80")
    assert sum(row["size"] for row in clusters) == 16
    nodes = graph(db, "t")
    assert [guess[0] for guess in nodes["m2x3"]["guesses"]] == ["RUNNER_UP"] * 2
    assert {node["cluster_key"] for node in nodes.values()} == {row["key"] for row in clusters}
    cli("export --out t.csv")
    assert read_sheet(Path("t.csv"))[0].keys() >= {"cluster", "parent_key_2", "parent_key_3"}


def test_your_own_nodes(db):
    rows = [row | {"vector": json.loads(row["vector"])} for row in family_rows()[0]]
    made = """UNWIND $rows AS row
        CREATE (:Product {title: row.name, embedding: row.vector, price: 2})"""
    arborvec.query(made, {"rows": rows[:-1]}, write=True, db=db)
    cli("load --from-label Product --vector-property embedding --name-property title --tree p")
    arborvec.query(made, {"rows": rows[-1:]}, write=True, db=db)
    assert cli_json("trees")[0]["stale"] and cli_json("update")["added"] == 1
    matches = "MATCH (e:Entity)-[:MATCHES]->(p:Product) WHERE e.name = p.title RETURN e.key"
    assert len(arborvec.query(matches, db=db)) == 16
    cli("drop p")
    assert arborvec.query("MATCH (p:Product) RETURN count(p) AS n", db=db) == [{"n": 16}]


def test_scores_against_your_own_taxonomy():
    rows, pairs = family_rows()
    write_sheet(Path("rows.csv"), rows)
    write_sheet(Path("gold.csv"), [{"child": low, "parent": high} for low, high in pairs])
    cli("build rows.csv --search exact --out tree.csv")
    printed = cli("evaluate edges --file tree.csv --gold gold.csv").stdout
    header, rows = table(printed, "parent")
    measures = ["edges", "directed", "one_hop", "reversed", "undirected", "synonym"]
    assert header == ["parent", *measures]
    assert [row[0] for row in rows] == ["the tree's", "always 'top'", "random"]
    header, rows = table(printed, "pairs")
    assert header == ["pairs", "precision", "recall", "f1"]
    assert [row[0] for row in rows] == ["edge", "ancestor"]
    scores = arborvec.evaluate_edges(arborvec.read_csv("tree.csv"), gold=pairs)
    assert dataclasses.is_dataclass(scores) and len(scores.to_pandas()) == 3
    assert scores.baselines["constant"].one_hop == pytest.approx(3 / 15)
    as_json = cli_json("evaluate edges --file tree.csv --gold gold.csv")
    assert as_json["one_hop"] == scores.one_hop and as_json.keys() >= {*measures, "baselines", "f1"}
    assert "Wrote report.html and report.csv." in said(
        cli("report --file tree.csv --gold gold.csv --out report.html")
    )
    assert list(read_sheet(Path("report.csv"))[0]) == ["section", "x", "measure", "value"]


def test_a_link_graph(db):
    pairs = family_rows()[1]
    Path("links.tsv").write_text("".join(f"{low}\t{high}\n" for low, high in pairs))
    names = [{"id": row["name"], "name": row["name"].upper()} for row in family_rows()[0]]
    write_sheet(Path("people.csv"), names)
    imported = cli_json("import links links.tsv --graph people --names people.csv")
    assert imported == {"graph": "people", "pages": 16, "links": 15}
    cli("load --graph people --tree people")
    assert graph(db, "people")["hub0"]["name"] == "HUB0"
    header, rows = table(cli("evaluate paths --tree people").stdout, "step")
    assert header == ["step", "edges", "directed", "reversed", "undirected", "one_hop", "synonym"]
    assert [row[0] for row in rows] == ["parent", "grandparent", "great_grandparent"]
    cli("drop --graph people")
    assert arborvec.query("MATCH (p:Page) RETURN p", db=db) == []


def test_training_predicting_and_scoring_a_model(db, home):
    rows, pairs = family_rows(6, 8)
    write_sheet(Path("rows.csv"), rows)
    write_sheet(Path("pairs.csv"), [{"hyponym": low, "hypernym": high} for low, high in pairs])
    cli("load rows.csv --tree words")
    trained = cli_json("train --tree words --model is-a --pairs pairs.csv --networks 1 --epochs 1")
    assert trained.keys() >= {"model", "pairs", "hyponyms", "held_out", "path"}
    assert Path(trained["path"]) == home / "models" / "is-a.safetensors"
    assert cli_json("predict --tree words --model is-a")["edges"] == 15 * len(rows)
    printed = cli("evaluate hypernyms --tree words --model is-a --gold pairs.csv").stdout
    header, scored = table(printed, "truth")
    assert header == ["truth", "method", "entities", "p_at_1", "mrr", "map"]
    assert [row[1] for row in scored[:3]] == ["model 'is-a'", "most_frequent", "vote"]
    assert {row[0] for row in scored} == {"one_hop", "five_hop"}
    assert cli_json("load rows.csv --tree taxonomy --guide is-a")["entities"] == len(rows)
    cli("drop --model is-a")
    assert not Path(trained["path"]).exists()
    assert not any(node["guesses"] for node in graph(db, "words").values())


def test_a_list_with_no_taxonomy():
    Path("terms.txt").write_text("animal\ndog\npoodle\nfruit\napple\ngreen apple\n")
    cli("build terms.txt --guide general --out draft.xlsx")
    tree = arborvec.read_csv("draft.xlsx")
    assert "animal" in tree.ancestors("poodle") and tree.ancestors("green apple")[0] == "apple"

"""Trees that a release stored with long histories must open, update and undo in every later one.

make_histories.py wrote the fixtures. Never make them anew.
"""

import base64
import gzip
import json
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from public import edit_sheet, graph, read_sheet, ups, whole, write_sheet

import arborvec

HISTORIES = Path(__file__).parent / "fixtures" / "format2" / "histories"
TREES = ["plain", "paths", "ids", "skos", "replaced", "tags", "skus"]


def decoded(value):
    if "datetime" in value:
        return datetime.fromisoformat(value["datetime"])
    return base64.b64decode(value["bytes"]) if "bytes" in value else value


@pytest.fixture(params=TREES)
def old(request, db, tmp_path):
    """The stored tree, with its source files in `tmp_path`."""
    text = gzip.decompress((HISTORIES / f"{request.param}.json.gz").read_bytes()).decode()
    frozen = json.loads(text.replace("<folder>", tmp_path.as_posix()), object_hook=decoded)
    for name, content in frozen["files"].items():
        (tmp_path / name).write_text(content, "utf-8")
    made = arborvec.query(
        "UNWIND $nodes AS x CREATE (n:$(x.labels)) SET n = x.properties RETURN elementId(n) AS id",
        {"nodes": frozen["nodes"]},
        write=True,
        db=db,
    )
    arborvec.query(
        """UNWIND $edges AS edge
        MATCH (a) WHERE elementId(a) = edge[0] MATCH (b) WHERE elementId(b) = edge[1]
        CREATE (a)-[r:$(edge[2])]->(b) SET r = edge[3]""",
        {"edges": [[made[a]["id"], made[b]["id"], *rest] for a, b, *rest in frozen["edges"]]},
        write=True,
        db=db,
    )
    last = frozen["states"][str(frozen["history"][0]["number"])]
    return SimpleNamespace(name=request.param, last=last, **frozen)


def check_decisions(db, old):
    nodes = whole(db, old.name)
    for key, parent in old.decided["pins"].items():
        assert (nodes[key]["parent"], nodes[key]["pinned"]) == (parent, True), key
    for key, parent in old.decided.get("known", {}).items():
        assert (nodes[key]["parent"], nodes[key]["known"]) == (parent, True), key
    for key, name in old.decided.get("names", {}).items():
        assert nodes[key]["name"] == name
    for key, alias in old.decided.get("aliases", {}).items():
        assert alias in nodes[key]["aliases"]
    for key, parent in old.decided.get("rejected", {}).items():
        assert parent not in ups(nodes[key]), key
        assert parent in nodes[key]["rejected"] or parent not in nodes, key
    assert not nodes.keys() & old.decided.get("gone", [])
    assert nodes.keys() >= set(old.decided.get("present", []))


def undo_to_the_start(db, old):
    while arborvec.history(old.name, db=db)[0]["number"] > old.history[0]["number"]:
        arborvec.undo(old.name, db=db)
    assert graph(db, old.name) == old.last
    for entry in old.history[:-1]:
        assert arborvec.undo(old.name, db=db) == entry
        assert graph(db, old.name) == old.states[str(entry["number"] - 1)], entry
    with pytest.raises(arborvec.StateError, match="no change to undo"):
        arborvec.undo(old.name, db=db)


def test_it_opens_and_is_undone_entry_by_entry(db, old):
    assert arborvec.history(old.name, db=db) == old.history
    for now, frozen in zip(arborvec.waiting(old.name, db=db), old.waiting, strict=True):
        assert {field: now[field] for field in frozen} == frozen
    tree = arborvec.read(old.name, db=db)
    filed = {key: node["name"] for key, node in old.last.items() if node["kind"] != "newcomer"}
    assert dict(zip(tree.keys, tree.names, strict=True)) == filed
    check_decisions(db, old)
    undo_to_the_start(db, old)


# What the first update mends: rows with ids that were folded, and an edge that the source has too.
MENDED = {"skus": {"S0", "S5", "S20", "S21"}, "skos": {"http://example.org/c14"}}


def mended(db, old):
    """The nodes once that is done."""
    if old.name not in MENDED:
        return old.last
    changes = arborvec.update(tree=old.name, db=db)["changes"]
    assert {row["key"] for row in changes} == MENDED[old.name]
    assert MENDED[old.name] <= whole(db, old.name).keys()
    return whole(db, old.name)


def test_its_unchanged_source_changes_nothing(db, old):
    def unmeasured(nodes):
        """An update may measure the edge of a category that was renamed."""
        return {key: node | {"distance": None} for key, node in nodes.items()}

    before = mended(db, old)
    for dry_run in (True, False):
        assert arborvec.update(tree=old.name, dry_run=dry_run, db=db)["changes"] == []
        assert unmeasured(whole(db, old.name)) == unmeasured(before)


def test_its_decisions_outlast_an_update_and_a_rebuild_and_all_is_undone(db, old, tmp_path):
    mended(db, old)
    (source,) = tmp_path.glob("source.*")
    if source.suffix == ".csv":
        rows = read_sheet(source)
        ids = {column: "99" for column in ("id", "sku") if column in rows[-1]}
        write_sheet(source, [*rows, rows[-1] | ids | {"name": "peach"}])
    else:
        concept = ':c99 a skos:Concept; skos:prefLabel "peach"@en; skos:broader :c1 .'
        with source.open("a", encoding="utf-8") as stream:
            stream.write(concept if source.suffix == ".ttl" else "Office > peach")
    changes = arborvec.update(tree=old.name, db=db)["changes"]
    assert [row["change"] for row in changes] == ["added"]
    check_decisions(db, old)
    arborvec.update(tree=old.name, rebuild=True, db=db)
    check_decisions(db, old)
    undo_to_the_start(db, old)


def test_a_sheet_that_it_exported_goes_back_in(db, old, tmp_path):
    key = next(iter(old.decided["pins"]))
    sheet = edit_sheet(tmp_path / "sheet.csv", {old.last[key]["name"]: {"name": "Edited"}})
    arborvec.import_tree(sheet, old.name, db=db)
    assert whole(db, old.name) == old.last | {key: old.last[key] | {"name": "Edited"}}


def test_its_backup_keeps_its_history(db, old, tmp_path):
    arborvec.backup(old.name, tmp_path / "old.backup", db=db)
    arborvec.query("MATCH (n) DETACH DELETE n", write=True, db=db)
    arborvec.restore(tmp_path / "old.backup", db=db)
    undo_to_the_start(db, old)

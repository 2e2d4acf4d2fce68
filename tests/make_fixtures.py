"""Freeze what this release stores: `python tests/make_fixtures.py`, once for each new format."""

import base64
import gzip
import json
import os
import shutil
import tempfile
from pathlib import Path

import pandas
from neo4j.time import DateTime
from support import families, lexicon_of, snapshot

import arborvec
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.store.wordnet import write_wordnet


def as_json(value):
    if isinstance(value, DateTime):
        return {"datetime": value.iso_format()}
    return {"bytes": base64.b64encode(value).decode()}


def freeze_decisions(db, data, pairs, target):
    """A taxonomy with one entry of each kind in its history, and a newcomer that waits."""
    parents = dict(pairs)
    table = pandas.DataFrame({"name": data.names, "vector": list(data.vectors)})
    table["parent"] = [parents.get(name, "") for name in data.names]
    arborvec.import_tree(table, "kept", db=db)
    arborvec.export(target / "imported.csv", "kept", db=db)
    arborvec.category("shelf", "top", "kept", definition="Made later.", members=["hub0"], db=db)
    arborvec.move("m1x0", "hub2", "kept", db=db)
    arborvec.rename("m2x0", "renamed", "kept", db=db)
    arborvec.merge("m3x0", "m3x1", "kept", db=db)
    arborvec.remove("m4x0", "kept", db=db)
    arborvec.add({"newcomer": data.vectors[30] + 0.1}, "kept", confidence=1, db=db)
    arborvec.reject("newcomer", "hub5", "kept", db=db)
    for kind in ("csv", "json", "ttl", "xlsx"):
        arborvec.export(target / f"kept.{kind}", "kept", db=db)
    arborvec.backup("kept", target / "kept.arborvec", db=db)
    return {
        "history": arborvec.history("kept", db=db),
        "waiting": arborvec.waiting("kept", db=db),
    }


def freeze(db, home, target):
    data, pairs = families(groups=6, size=8, width=6)
    write_wordnet(
        db, lexicon_of({"top": None} | dict(pairs), {n: n for n in data.names}), partial=False
    )
    (home / "links.tsv").write_text("".join(f"{low}\t{high}\n" for low, high in pairs))
    arborvec.import_links(home / "links.tsv", "links", db=db)
    arborvec.load(data, "old", power="pca", parents=2, db=db)
    arborvec.add({"added": data.vectors[9] + 0.1}, db=db)
    arborvec.move("m0x0", "hub0", db=db)
    arborvec.clusters(db=db)
    shutil.copy(arborvec.train("old", networks=1, db=db)["path"], target)
    arborvec.predict("old", top=3, db=db)
    arborvec.export(target / "tree.csv", db=db)
    vector = (data.vectors[20] + 0.2).tolist()
    expected = {
        name: arborvec.evaluate_edges(against=name, db=db).directed for name in ("wordnet", "links")
    }
    expected |= {"mrr": arborvec.evaluate_hypernyms(db=db).one_hop.mrr, "vector": vector}
    expected["parent"] = arborvec.suggest({"new": vector}, db=db)[0]["parent"]
    expected |= freeze_decisions(db, data, pairs, target)
    (target / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")
    nodes = snapshot(db)
    places = {node["id"]: place for place, node in enumerate(nodes)}
    graph = {
        "nodes": [{"labels": node["labels"], "properties": node["properties"]} for node in nodes],
        "edges": [
            [places[n["id"]], places[end], kind, values]
            for n in nodes
            for kind, values, end in n["out"]
        ],
    }
    text = json.dumps(graph, default=as_json)
    (target / "graph.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    folder = Path(__file__).parent / "fixtures" / f"format{TreeRecord.FORMAT}"
    folder.mkdir(parents=True)
    os.environ.pop("NEO4J_URI", None)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARBORVEC_HOME"] = scratch
        try:
            with arborvec.connect() as connection:
                freeze(connection, Path(scratch), folder)
        finally:
            arborvec.LocalServer().stop()
